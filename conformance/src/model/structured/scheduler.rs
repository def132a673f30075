//! The queue of tasks, the in-place queue, and the timers.

use super::Structured;
use super::jobs::JobId;
use super::waits::{Reason, WaitId};
use crate::model::ledger::{Clock, Exception, Outcome};
use crate::model::{Departure, Overrun};
use crate::scenario::{Dispatcher, limits};
use std::collections::{BTreeMap, VecDeque};
use std::task::Poll;

/// A resume that is on its way to a job's body.
#[derive(Clone, Copy)]
pub(super) struct Task {
    job: JobId,
    outcome: Outcome,
    /// Whether a value gives way to the job's cancellation.
    checked: bool,
    /// The wait that it ends, whose cancellation handler may yet have to run.
    wait: Option<WaitId>,
    is_scope_return: bool,
}

impl Task {
    pub fn checked(job: JobId, outcome: Outcome) -> Task {
        Task { job, outcome, checked: true, wait: None, is_scope_return: false }
    }

    pub fn unchecked(job: JobId, outcome: Outcome) -> Task {
        Task { checked: false, ..Task::checked(job, outcome) }
    }

    pub fn returning_from_scope(self) -> Task {
        Task { is_scope_return: true, ..self }
    }

    pub fn ending(self, wait: WaitId) -> Task {
        Task { wait: Some(wait), ..self }
    }
}

/// When it is due, and its place in the order of creation.
pub(super) type TimerId = (u64, u64);

pub(super) enum Timer {
    Delay(WaitId),
    Timeout(JobId, Exception),
}

#[derive(Default)]
pub(super) struct Scheduler {
    queue: VecDeque<(Dispatcher, Task)>,
    in_place: VecDeque<Task>,
    running_in_place: bool,
    timers: BTreeMap<TimerId, Timer>,
}

impl Structured<'_> {
    fn clock(&mut self) -> &mut Clock {
        self.ledger.clock.get_or_insert_default()
    }

    pub(super) fn run_until_idle(&mut self) {
        loop {
            while let Some((mark, task)) = self.scheduler.queue.pop_front() {
                self.clock().task += 1;
                self.clock().current = Some(mark);
                self.run_task(task);
            }
            self.clock().current = None;
            let Some(&(now, _)) = self.scheduler.timers.keys().next() else { return };
            self.ledger.limit(now <= limits::VIRTUAL_MS, Overrun::VirtualTime);
            self.clock().time = now;
            while let Some(due) =
                self.scheduler.timers.first_entry().filter(|timer| timer.key().0 == now)
            {
                match due.remove() {
                    Timer::Delay(wait) => self.settle(wait, Ok(0)),
                    Timer::Timeout(job, timeout) => _ = self.cancel(job, timeout),
                }
            }
        }
    }

    /// What the task delivers now: the prompt cancellation guarantee.
    pub(super) fn check(&mut self, task: Task) -> Outcome {
        if !task.checked || task.outcome.is_err() || self.jobs[task.job].cause().is_none() {
            return task.outcome;
        }
        let reason = task.wait.map(|wait| self.waits[wait].reason);
        if let Some(Reason::Channel(_)) = reason
            && self.ledger.take_difference(Departure::CompletedChannelCall)
        {
            return task.outcome;
        }
        if task.is_scope_return
            && self.has_undelivered_timeout(task.job)
            && self.ledger.take_difference(Departure::UndeliveredTimeout)
        {
            return task.outcome;
        }
        let cancellation = self.ensure_active(task.job).expect_err("the job has a cause");
        if let Some(Reason::Cancellable(slot)) = reason {
            self.trace_cancelled(slot, cancellation);
        }
        Err(cancellation)
    }

    fn run_task(&mut self, task: Task) {
        let outcome = self.check(task);
        self.continue_body(task.job, outcome);
    }

    fn runs_in_place(&mut self, job: JobId) -> bool {
        match self.jobs[job].context.on {
            Dispatcher::A | Dispatcher::B => false,
            Dispatcher::Immediate => self.clock().current == Some(Dispatcher::A),
            Dispatcher::Unconfined => true,
        }
    }

    /// Whether a task posted to the job would run before the post returns.
    pub(super) fn would_run_at_once(&mut self, job: JobId) -> bool {
        self.runs_in_place(job) && !self.scheduler.running_in_place
    }

    pub(super) fn post(&mut self, task: Task) {
        if !self.runs_in_place(task.job) {
            return self.enqueue(task);
        }
        self.scheduler.in_place.push_back(task);
        if !std::mem::replace(&mut self.scheduler.running_in_place, true) {
            while let Some(task) = self.scheduler.in_place.pop_front() {
                self.run_task(task);
            }
            self.scheduler.running_in_place = false;
        }
    }

    fn enqueue(&mut self, task: Task) {
        let mark = if self.jobs[task.job].context.on == Dispatcher::B {
            Dispatcher::B
        } else {
            Dispatcher::A
        };
        self.scheduler.queue.push_back((mark, task));
    }

    pub(super) fn yield_now(&mut self, job: JobId) -> Poll<Outcome> {
        self.ensure_active(job)?;
        let task = Task::checked(job, Ok(0));
        match self.jobs[job].context.on {
            Dispatcher::Unconfined if self.scheduler.in_place.is_empty() => {
                return Poll::Ready(Ok(0));
            }
            Dispatcher::Unconfined => self.scheduler.in_place.push_back(task),
            _ => self.enqueue(task),
        }
        Poll::Pending
    }

    pub(super) fn set_timer(&mut self, ms: u64, timer: Timer) -> TimerId {
        let id = (self.clock().time.saturating_add(ms), self.next_in_sequence());
        self.scheduler.timers.insert(id, timer);
        id
    }

    pub(super) fn remove_timer(&mut self, timer: TimerId) {
        self.scheduler.timers.remove(&timer);
    }
}
