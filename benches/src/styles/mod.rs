//! The three ways to write a coroutine, as the workloads see them.
//!
//! A workload that is resumed by hand needs one thing from a contender: a coroutine that can
//! *ask*, which is to suspend with a `u64` and be resumed with another. Peers and backends supply
//! that through the same traits, so they run the same bodies under the same drivers.

mod asking;
mod coroutine;
mod inlining;
mod steps;
mod styled;
pub(crate) mod tasks;

pub(crate) use asking::{Created, Handle, ask};
pub(crate) use coroutine::{Coroutine, Event, Resume, Unstarted, put, take_turns};
pub(crate) use inlining::{keep_frame, not_inlined};
pub(crate) use steps::{Label, Routine, Stepper, Steps, create};
pub(crate) use styled::Backend;

use corobench_conformance::style;
use corobench_harness::{Bencher, MeasureResult};

/// A workload that is resumed by hand, written once in each style.
pub(crate) trait Forms {
    fn direct<D: Direct>(self, bencher: &Bencher) -> MeasureResult;
    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult;
    fn futures<F: Futures>(self, bencher: &Bencher) -> MeasureResult;
}

/// A workload that needs more of a backend than asking, written once in each style.
pub(crate) trait BackendForms {
    fn direct<D: style::Direct>(self, bencher: &Bencher) -> MeasureResult;
    fn steps<S: style::Steps>(self, bencher: &Bencher) -> MeasureResult;
    fn futures<F: style::Futures>(self, bencher: &Bencher) -> MeasureResult;
}

/// What all styles have in common.
pub(crate) trait Style: 'static {
    /// Whether this is a backend behind `Continuation`, not a peer.
    const IS_BACKEND: bool = false;

    /// Whether it runs the published programs. Among peers, only the bare mechanism of each design does.
    const RUNS_PROGRAMS: bool = Self::IS_BACKEND;

    /// What a coroutine can be resumed with in place of a value. A peer has `!` here,
    /// and so pays for errors only in the workloads that ask for its `Fallible` twin.
    type Error: 'static;
}

/// What a suspendable function returns.
pub(crate) type Returned<S> = Result<u64, <S as Style>::Error>;

/// An error that can really be thrown: one shared word.
pub(crate) trait Fault: Clone + 'static {
    fn make() -> Self;
}

/// Ordinary functions, which suspend from any depth.
pub(crate) trait Direct: Style {
    /// The capability to suspend.
    type Co<'a>;
    type Fallible: Direct<Error: Fault>;

    fn create(
        body: impl FnOnce(&mut Self::Co<'_>) -> Returned<Self> + Send + 'static,
    ) -> impl Coroutine<Error = Self::Error>;

    /// Like `create`, for a body that needs at least `bytes` of stack. No workload requests more
    /// than 1 MiB of a peer, so one whose stacks are that large need not override this.
    fn create_with_stack(
        _bytes: usize,
        body: impl FnOnce(&mut Self::Co<'_>) -> Returned<Self> + Send + 'static,
    ) -> impl Coroutine<Error = Self::Error> {
        Self::create(body)
    }

    fn ask(co: &mut Self::Co<'_>, value: u64) -> Returned<Self>;
}

/// `async` functions.
pub(crate) trait Futures: Style {
    /// The capability to suspend.
    type Co: 'static;
    type Fallible: Futures<Error: Fault>;

    fn create<F: Future<Output = Returned<Self>> + 'static>(
        body: impl FnOnce(Self::Co) -> F + 'static,
    ) -> impl Coroutine<Error = Self::Error>;

    /// The future must be awaited at once.
    fn ask(co: &Self::Co, value: u64) -> impl Future<Output = Returned<Self>>;
}
