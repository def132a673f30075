//! The control flow of a frame, once for each [style](crate::style). A `call` is a real call in each.

mod direct;
mod futures;
mod steps;

pub(crate) use direct::InDirectStyle;
pub(super) use direct::run_plain;
pub(crate) use futures::InFutures;
pub(crate) use steps::InSteps;

const RETHROW: &str = "a valid `rethrow` is inside a `catch` list";
