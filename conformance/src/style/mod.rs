//! The three ways to write coroutine code. The scenario interpreter and the workloads are written once
//! for each, so a backend picks its style and supplies only the means to create and to suspend.
//! [`corobench_continuation::adapter`] turns any library's coroutine into the body that these ask for.

mod direct;
mod futures;
mod steps;

// A `Stepper` names it, and its author should not need our stackless backend for that.
pub use corobench_stackless::ResumeAt;
pub use direct::Direct;
pub use futures::Futures;
pub use steps::{Routine, Stepper, Steps};

const OUTSIDE: &str = "a backend whose body is not made by `adapter` must implement `scope`";
