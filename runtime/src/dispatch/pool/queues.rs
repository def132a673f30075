//! One worker's queues, and the order in which it takes from them.
#![allow(unsafe_code)]

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use corobench_continuation::raw::prefetch::Queue;
use corobench_continuation::{ResumeKind, Runnable};
use crossbeam_utils::CachePadded;

use super::biased::{Biased, Owner};
use crate::dispatch::Task;

/// Once in this many turns the *oldest* new task starts, so that newer ones cannot starve it.
const FAIRNESS_PERIOD: usize = 256;

/// A new task starts at least once in this many turns.
const MAX_ROUND: usize = 64;

/// With this many stacks waiting to run, a worker has enough to do without starting more.
const BUSY_STACKS: usize = 4;

/// New tasks start newest first, which walks a tree of tasks depth first and keeps few alive. Resumed
/// tasks go on oldest first. The kinds take turns.
#[derive(Default)]
struct Lanes {
    new: Queue<Task>,
    resumed: Queue<Task>,
    /// No other worker can take these.
    pinned: Queue<Task>,
}

/// The worker's own side.
pub(super) struct Queues {
    lanes: Owner<Lanes>,
    gauges: Arc<CachePadded<Gauges>>,
}

/// What the other workers see of a worker.
pub(super) struct Backlog {
    lanes: Option<Arc<CachePadded<Biased<Lanes>>>>,
    gauges: Arc<CachePadded<Gauges>>,
}

#[derive(Default)]
struct Gauges {
    turns: AtomicUsize,
    /// How many tasks could be stolen.
    len: AtomicUsize,
}

impl Lanes {
    #[inline(always)]
    fn pop(&mut self, turn: usize) -> Option<Task> {
        let has_old = !(self.resumed.is_empty() && self.pinned.is_empty());
        // Starting a stack pins it. So while many are pinned, new tasks wait for their turn in that
        // round, and can still be stolen meanwhile.
        let is_turn_of_new =
            || turn & (self.pinned.len().clamp(2, MAX_ROUND).next_power_of_two() - 1) == 0;
        if !self.new.is_empty() && (!has_old || is_turn_of_new()) {
            if turn.is_multiple_of(FAIRNESS_PERIOD) {
                self.new.pop_front()
            } else {
                self.new.take_newest()
            }
        } else if self.pinned.is_empty() {
            self.resumed.take_oldest()
        } else if self.resumed.is_empty() {
            self.pinned.take_oldest()
        } else {
            // Also keeps the two cases above as branches, which are predicted.
            std::hint::cold_path();
            if turn & 2 == 0 { self.resumed.take_oldest() } else { self.pinned.take_oldest() }
        }
    }

    #[inline(always)]
    fn show_on(&self, gauges: &Gauges) {
        gauges.len.store(self.new.len() + self.resumed.len(), Relaxed);
    }
}

/// The oldest tasks of `lane`.
fn take_up_to(count: usize, lane: &mut Queue<Task>) -> Vec<Task> {
    let count = count.min(lane.len());
    lane.drain(..count).collect()
}

impl Queues {
    pub fn new(has_company: bool) -> (Self, Backlog) {
        let ((lanes, shared), gauges) = (Owner::new(Lanes::default(), has_company), Arc::default());
        (Self { lanes, gauges: Arc::clone(&gauges) }, Backlog { lanes: shared, gauges })
    }

    #[inline(always)]
    fn change<R>(&self, change: impl FnOnce(&mut Lanes) -> R) -> R {
        // SAFETY: every change in this file only moves tasks, or prefetches for them, which by the
        // contract of `Body` calls no dispatcher and does not panic.
        unsafe {
            self.lanes.with(
                #[inline(always)]
                |lanes| {
                    let result = change(lanes);
                    lanes.show_on(&self.gauges);
                    result
                },
            )
        }
    }

    #[inline(always)]
    pub fn push(&self, runnable: Runnable, kind: ResumeKind) {
        let (home, task) = (runnable.home(), Task::new(runnable, kind));
        if home.is_some_and(|home| !home.is_current()) {
            return task.post_home();
        }
        match (home, kind) {
            (Some(_), _) => self.push_to(task, |lanes| &mut lanes.pinned),
            (None, ResumeKind::Start) => self.push_to(task, |lanes| &mut lanes.new),
            (None, _) => self.push_to(task, |lanes| &mut lanes.resumed),
        }
    }

    /// One function for each lane. Merged, they compute the lane from the task, and the push waits for that.
    #[inline(never)]
    fn push_to(&self, task: Task, lane: impl FnOnce(&mut Lanes) -> &mut Queue<Task>) {
        self.change(|lanes| lane(lanes).push_back(task));
    }

    /// Queues a task that is not pinned behind those that have been resumed.
    pub fn push_last(&self, task: Task) {
        self.push_to(task, |lanes| &mut lanes.resumed);
    }

    #[inline(always)]
    pub fn pop(&self, turn: usize) -> Option<Task> {
        self.change(
            #[inline(always)]
            |lanes| lanes.pop(turn),
        )
    }

    /// How many new tasks another worker should have, so that the two end up with as many stacks each.
    pub fn surplus(&self) -> usize {
        self.change(|lanes| match (lanes.pinned.len(), lanes.new.len()) {
            (BUSY_STACKS.., new) => new.min((lanes.pinned.len() + new) / 2),
            _ => 0,
        })
    }

    pub fn take_oldest_new(&self, count: usize) -> Vec<Task> {
        self.change(|lanes| take_up_to(count, &mut lanes.new))
    }

    /// Queues new tasks so that the first starts first.
    pub fn add_new(&self, tasks: Vec<Task>) {
        self.change(|lanes| lanes.new.extend(tasks.into_iter().rev()));
    }

    /// Shows the watcher how far the worker has come.
    #[inline(always)]
    pub fn show_turn(&self, turn: usize) {
        self.gauges.turns.store(turn, Relaxed);
    }
}

impl Backlog {
    pub fn len(&self) -> usize {
        self.gauges.len.load(Relaxed)
    }

    /// See [`Biased::spare_owner_its_fences`].
    pub fn spare_owner_its_fences(&self) {
        self.lanes.iter().for_each(|lanes| lanes.spare_owner_its_fences());
    }

    pub fn turns(&self) -> usize {
        self.gauges.turns.load(Relaxed)
    }

    /// Moves up to `count` of the oldest tasks, new ones first, to `thief`. Returns whether there were any.
    pub fn surrender(&self, count: usize, thief: &Queues) -> bool {
        let Some(lanes) = self.lanes.as_ref().filter(|_| count > 0) else { return false };
        let stolen = lanes.steal(|lanes| {
            let new = take_up_to(count, &mut lanes.new);
            let resumed = take_up_to(count - new.len(), &mut lanes.resumed);
            lanes.show_on(&self.gauges);
            (new, resumed)
        });
        let (new, resumed) = stolen.unwrap_or_default();
        let any = !new.is_empty() || !resumed.is_empty();
        thief.add_new(new);
        thief.change(|lanes| lanes.resumed.extend(resumed));
        any
    }
}
