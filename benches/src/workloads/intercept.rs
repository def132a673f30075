//! `intercept`: a switch that goes through a dispatcher.

use std::cell::RefCell;
use std::collections::VecDeque;

use corobench_continuation::{Body, Continuation, Interception, Interceptor, ResumeKind, Runnable};

use super::prelude::*;
use super::switch::{Add, add_direct, add_future};
use crate::styles::{Backend, Created};

/// [`Switch`](super::Switch), with each resume put in a queue by an interceptor and run from there.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Intercept {
    /// Operations in an iteration.
    pub batch: u64,
}

impl Workload for Intercept {
    const GROUP: Group = Group::Core;
    const OPERATION: &str = "A switch through an interceptor that queues.";

    fn list_instances(_: Scale) -> Vec<Self> {
        vec![Self { batch: BATCH }]
    }

    fn name(&self) -> String {
        "intercept".into()
    }

    fn expected(&self) -> Checksum {
        Checksum::one_to(self.batch)
    }
}

thread_local! {
    static QUEUE: RefCell<VecDeque<Runnable>> = const { RefCell::new(VecDeque::new()) };
}

/// The interceptor of an event loop on this thread.
struct Queueing;

fn enqueue(runnable: Runnable, _: ResumeKind) {
    QUEUE.with_borrow_mut(|queue| queue.push_back(runnable));
}

impl Interceptor for Queueing {
    fn resume(&self, runnable: Runnable, kind: ResumeKind) -> Option<Runnable> {
        enqueue(runnable, kind);
        None
    }

    fn shortcut(&self) -> Option<fn(Runnable, ResumeKind)> {
        Some(enqueue)
    }
}

impl Intercept {
    fn drive(self, bencher: &Bencher, body: impl Body<Output = u64>) -> MeasureResult {
        let mut coroutine = Created::in_context(Interception::new(Queueing).into(), body).started();
        let mut round_trip = |x| {
            coroutine.resume_by(|waiting| {
                waiting.intercepted().resume(x);
                QUEUE.with_borrow_mut(VecDeque::pop_front).expect("the resume was queued").run();
            })
        };
        bencher.iter(|| (0..self.batch).map(|x| round_trip(x).asked()).sum())
    }
}

impl BackendForms for Intercept {
    fn direct<D: style::Direct>(self, bencher: &Bencher) -> MeasureResult {
        self.drive(bencher, D::body(|co| add_direct::<Backend<D>>(co, 1)))
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        self.drive(bencher, S::body(Add(1)))
    }

    fn futures<F: style::Futures>(self, bencher: &Bencher) -> MeasureResult {
        self.drive(bencher, F::local(|co| add_future::<Backend<F>>(co, 1)))
    }
}
