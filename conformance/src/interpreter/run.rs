//! The state that all the code of one run shares.
//!
//! Every frame, completion, interceptor and error holds a reference to it, so its count shows any leak. No lock is
//! held while a coroutine is resumed or dropped.

use super::Backend;
use super::courier::Courier;
use super::exceptions::Described;
use super::structured::Tables;
use crate::Trace;
use crate::scenario::{Layer, Name};
use corobench_continuation::{Result, Runnable, SafeContinuation, Suspended, lock};
use corobench_runtime::CancellableContinuation;
use corobench_runtime::dispatch::TestScheduler;
use std::collections::{BTreeMap, VecDeque};
use std::fmt::{self, Display};
use std::mem;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// Which threads resume coroutines.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Threads {
    /// The calling thread, as the format says.
    One,
    /// That and a second one, in turns. Only `main` may resume.
    Alternating,
    /// As well as that, a `suspend` with a result waits for the second thread to deliver it, which it does at once.
    Racing,
}

/// What a run showed.
#[derive(Debug, Default)]
pub(crate) struct Observation {
    pub trace: Trace,
    /// What was printed while the remains were destroyed.
    pub after_the_end: Trace,
    /// Frames that were not dropped exactly once.
    pub misdropped: usize,
    /// Frames that were dropped before a frame that they had called.
    pub dropped_early: usize,
    /// Times that a frame on a stack found itself on another thread.
    pub migrations: usize,
    /// Frames, completions, interceptors and errors that outlived the run.
    pub leaked: usize,
    /// Jobs that stayed incomplete when every continuation had been dropped and every job cancelled.
    pub endless_jobs: usize,
}

pub(super) enum Slot {
    Start(Suspended<()>),
    Raw(Suspended<i64>),
    SafeStart(SafeContinuation<()>),
    Safe(SafeContinuation<i64>),
    Cancellable(CancellableContinuation<i64>),
}

/// Identifies a frame in its run.
#[derive(Clone, Copy)]
pub(super) struct FrameId(usize);

struct FrameRecord {
    caller: Option<FrameId>,
    drops: usize,
}

pub(super) struct Run {
    backends: Vec<Arc<dyn Backend>>,
    turn: AtomicUsize,
    pub threads: Threads,
    pub courier: Option<Courier>,
    /// `None` in the core layer.
    scheduler: Option<TestScheduler>,
    ended: AtomicBool,
    /// Of the core layer's coroutines, those that have not ended.
    pub unfinished: AtomicUsize,
    log: Mutex<Log>,
    pub tables: Mutex<Tables>,
    pub held: Mutex<Held>,
}

#[derive(Default)]
struct Log {
    observation: Observation,
    frames: Vec<FrameRecord>,
}

/// Everything that keeps a coroutine alive.
#[derive(Default)]
pub(super) struct Held {
    pub slots: BTreeMap<Name, Slot>,
    /// Dropping a continuation would destroy its coroutine, where Kotlin only abandons it.
    replaced: Vec<Slot>,
    /// The core layer's interceptor queue, with the name of each coroutine.
    pub queue: VecDeque<(Name, Runnable)>,
}

impl Run {
    pub fn new(backends: &[Arc<dyn Backend>], layer: Layer, threads: Threads) -> Arc<Run> {
        Arc::new(Run {
            backends: backends.to_vec(),
            turn: AtomicUsize::new(0),
            threads,
            courier: (threads != Threads::One).then(Courier::start),
            scheduler: (layer == Layer::Structured).then(TestScheduler::new),
            ended: AtomicBool::new(false),
            unfinished: AtomicUsize::new(0),
            log: Mutex::default(),
            tables: Mutex::default(),
            held: Mutex::default(),
        })
    }

    pub fn conclude(self: Arc<Run>) -> Observation {
        if let Some(courier) = &self.courier {
            courier.dismiss();
        }
        let Log { observation, frames } = mem::take(&mut *lock(&self.log));
        let misdropped = frames.iter().filter(|frame| frame.drops != 1).count();
        Observation { misdropped, leaked: Arc::strong_count(&self) - 1, ..observation }
    }

    pub fn next_backend(&self) -> &Arc<dyn Backend> {
        &self.backends[self.turn.fetch_add(1, Relaxed) % self.backends.len()]
    }

    pub fn layer(&self) -> Layer {
        if self.scheduler.is_some() { Layer::Structured } else { Layer::Core }
    }

    pub fn scheduler(&self) -> &TestScheduler {
        self.scheduler.as_ref().expect("only the structured layer has dispatchers")
    }

    pub fn is_mixed(&self) -> bool {
        self.backends.len() > 1
    }

    pub fn trace(&self, line: impl Display) {
        let log = &mut *lock(&self.log);
        let trace = if self.has_ended() {
            &mut log.observation.after_the_end
        } else {
            &mut log.observation.trace
        };
        match &self.scheduler {
            None => trace.push(line),
            Some(scheduler) => {
                let (time, task) = (scheduler.now().as_millis(), scheduler.tasks_taken());
                trace.push(format_args!(
                    "t={time} #{task} {} {line}",
                    scheduler.current().unwrap_or("-")
                ));
            }
        }
    }

    /// Traces `prefix` and then the outcome.
    pub fn trace_outcome(&self, prefix: impl Display, outcome: &Result<i64>) {
        match outcome {
            Ok(value) => self.trace(format_args!("{prefix} ok {value}")),
            Err(exception) => self.trace(format_args!("{prefix} failed {}", Described(exception))),
        }
    }

    pub fn trace_end(&self, unfinished: usize) {
        match unfinished {
            0 => self.trace("end"),
            _ => self.trace(format_args!("stuck {unfinished}")),
        }
        self.ended.store(true, Relaxed);
    }

    pub fn has_ended(&self) -> bool {
        self.ended.load(Relaxed)
    }

    pub fn bind(&self, name: &Name, slot: Slot) {
        let mut held = lock(&self.held);
        let replaced = held.slots.insert(name.clone(), slot);
        held.replaced.extend(replaced);
    }

    /// Gives up every continuation that the run holds.
    pub fn take_held(&self) -> Held {
        mem::take(&mut lock(&self.held))
    }

    pub fn frame_made(&self, caller: Option<FrameId>) -> FrameId {
        let frames = &mut lock(&self.log).frames;
        frames.push(FrameRecord { caller, drops: 0 });
        FrameId(frames.len() - 1)
    }

    pub fn frame_dropped(&self, FrameId(index): FrameId) {
        let log = &mut *lock(&self.log);
        // A frame that outlives its run finds no record, and has been counted as leaked.
        let Some(frame) = log.frames.get_mut(index) else { return };
        frame.drops += 1;
        if frame.caller.is_some_and(|FrameId(caller)| log.frames[caller].drops > 0) {
            log.observation.dropped_early += 1;
        }
    }

    pub fn observe(&self, note: impl FnOnce(&mut Observation)) {
        note(&mut lock(&self.log).observation);
    }
}

impl fmt::Debug for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run").finish_non_exhaustive()
    }
}
