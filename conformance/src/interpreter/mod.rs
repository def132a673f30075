//! Runs scenarios on a real backend, through public API alone.
//!
//! What a statement *does* is written once, in [`frame`] and the two layers. What differs between backends is how
//! code is shaped around a suspension, so the control flow is written once for each of the [`styles`].

mod core_layer;
mod courier;
mod exceptions;
mod frame;
mod run;
mod structured;
pub(crate) mod styles;

pub(crate) use core_layer::{Done, Start, Started};
pub(crate) use frame::Frame;
pub(crate) use run::{Observation, Threads};
pub(crate) use structured::{Handle, Spawn};

use crate::scenario::{Layer, Scenario};
use corobench_continuation::{Begin, Body, Caller, Context, Current, Operation, Runnable, Wait};
use corobench_runtime::{CoroutineScope, with_context};
use run::Run;
use std::sync::Arc;
use structured::SpawnKind;

/// The second phase of any operation that gives a number.
pub(crate) type AnyWait = Box<dyn FnOnce(Caller<i64>) -> Option<Runnable>>;

pub(crate) fn begin(
    operation: impl Operation<Output = i64>,
    current: &mut Current<'_>,
) -> Begin<i64, AnyWait> {
    match operation.begin(current) {
        Begin::Ready(result) => Begin::Ready(result),
        Begin::Wait(wait) => Begin::Wait(Box::new(|caller| wait.wait(caller))),
    }
}

/// A backend with the interpreter of its style.
pub(crate) trait Interpreter: Send + Sync + 'static {
    /// The backend's own kind of body, which runs the frame.
    fn body<T: Returned>(frame: Frame) -> impl Body<Output = T> + Send;
}

/// What a body makes of its final `acc`: only that of a `launch` drops it.
pub(crate) trait Returned: Send + 'static {
    fn of(acc: i64) -> Self;
}

impl Returned for i64 {
    fn of(acc: i64) -> i64 {
        acc
    }
}

impl Returned for () {
    fn of(_: i64) {}
}

/// Everything that takes a body, so that the rest of the interpreter need not be generic.
pub(crate) trait Backend: Send + Sync {
    fn start(&self, how: Start, frame: Frame, completion: Done) -> Started;

    /// Calls the frame from a coroutine of any backend.
    fn call(&self, frame: Frame) -> AnyWait;

    fn spawn(&self, spawn: Spawn, frame: Frame) -> Handle;

    fn with_context(
        &self,
        elements: Context,
        frame: Frame,
        current: &mut Current<'_>,
    ) -> Begin<i64, AnyWait>;
}

impl<I: Interpreter> Backend for I {
    fn start(&self, how: Start, frame: Frame, completion: Done) -> Started {
        how.apply(I::body(frame), completion)
    }

    fn call(&self, frame: Frame) -> AnyWait {
        Box::new(|caller| Some(caller.call(I::body(frame))))
    }

    fn spawn(&self, Spawn { kind, scope, elements, start }: Spawn, frame: Frame) -> Handle {
        let body = I::body::<i64>;
        // The short forms are the ones that programs use most, and have a path of their own.
        match (kind, elements.is_empty() && start == Default::default()) {
            (SpawnKind::Launch, true) => Handle::Job(scope.launch(I::body(frame))),
            (SpawnKind::Launch, false) => {
                Handle::Job(scope.launch_with(elements, start, I::body(frame)))
            }
            (SpawnKind::Async, true) => Handle::Deferred(scope.async_(body(frame)).share()),
            (SpawnKind::Async, false) => {
                Handle::Deferred(scope.async_with(elements, start, body(frame)).share())
            }
        }
    }

    fn with_context(
        &self,
        elements: Context,
        frame: Frame,
        current: &mut Current<'_>,
    ) -> Begin<i64, AnyWait> {
        begin(with_context(elements, I::body(frame)), current)
    }
}

/// Runs a valid scenario, and then destroys whatever is left of it. With several backends, each new coroutine or call
/// takes the next.
pub(crate) fn observe(
    backends: &[Arc<dyn Backend>],
    scenario: &Scenario,
    threads: Threads,
) -> Observation {
    let run = Run::new(backends, scenario.layer, threads);
    match scenario.layer {
        Layer::Core => core_layer::run(&run, scenario),
        Layer::Structured => structured::run(&run, scenario),
    }
    run.conclude()
}
