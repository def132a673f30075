//! What the forms that are written as steps have in common. Only backends have this style.

pub(crate) use corobench_conformance::style::{Routine, Stepper, Steps};
use corobench_continuation::Result;

use super::asking::Created;

/// The labels of a routine that waits in one place.
pub(crate) enum Label<T = u64> {
    Start,
    Resumed(Result<T>),
}

impl<T> Label<T> {
    /// Throws what the routine was resumed with, if that is an exception.
    #[inline(always)]
    pub fn check(self) -> Result<()> {
        match self {
            Self::Start => Ok(()),
            Self::Resumed(result) => result.map(drop),
        }
    }
}

/// A new coroutine that runs `routine`.
#[inline(always)]
pub(crate) fn create<S: Steps>(routine: impl Routine<Output = u64>) -> Created {
    Created::new(S::body(routine))
}
