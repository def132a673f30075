//! What the rows' tests share.

mod driver;
mod process;

pub use driver::{AfterGate, Gate, Label, start};
pub use process::{Program, aborts, workspace};
