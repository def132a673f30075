//! Waits: suspensions that end with a resume or a cancellation, whichever is first.

use super::Structured;
use super::jobs::{Dependent, JobId, Listener};
use super::scheduler::{Task, Timer, TimerId};
use crate::model::Departure;
use crate::model::cursor::Cursor;
use crate::model::ledger::{Exception, Outcome};
use crate::scenario::{Callback, Name};
use std::task::Poll;

pub(super) type WaitId = usize;

/// What is waited for.
#[derive(Clone, Copy)]
pub(super) enum Reason<'s> {
    Delay(TimerId),
    Join,
    Await(JobId),
    Channel(&'s Name),
    /// `suspend_cancellable`, with its slot.
    Cancellable(&'s Name),
    /// `suspend_coroutine`, which knows nothing of jobs.
    Uncancellable,
}

#[derive(Clone, Copy)]
enum State {
    SettingUp,
    Suspended,
    Settled(Outcome),
}

pub(super) struct Wait<'s> {
    job: JobId,
    pub reason: Reason<'s>,
    state: State,
    /// Its key among the job's dependents.
    pub key: Option<u64>,
    pub slot_was_resumed: bool,
}

impl<'s> Structured<'s> {
    pub(super) fn begin_wait(&mut self, job: JobId, reason: Reason<'s>) -> WaitId {
        let wait = self.waits.len();
        self.waits.push(Wait {
            job,
            reason,
            state: State::SettingUp,
            key: None,
            slot_was_resumed: false,
        });
        if !matches!(reason, Reason::Uncancellable) {
            match self.ensure_active(job) {
                Ok(_) => {
                    self.waits[wait].key = Some(self.add_dependent(job, Dependent::Wait(wait)))
                }
                Err(cancellation) => self.cancel_wait(wait, cancellation),
            }
        }
        wait
    }

    /// Suspends, unless the wait was settled while it was set up.
    pub(super) fn end_setup(&mut self, wait: WaitId) -> Poll<Outcome> {
        if let State::Settled(outcome) = self.waits[wait].state {
            return Poll::Ready(self.check(self.task_for(wait, outcome)));
        }
        self.waits[wait].state = State::Suspended;
        Poll::Pending
    }

    fn task_for(&self, wait: WaitId, outcome: Outcome) -> Task {
        match self.waits[wait] {
            Wait { job, reason: Reason::Uncancellable, .. } => Task::unchecked(job, outcome),
            Wait { job, .. } => Task::checked(job, outcome).ending(wait),
        }
    }

    /// Gives the wait its outcome, unless it has one.
    pub(super) fn settle(&mut self, wait: WaitId, outcome: Outcome) {
        let Wait { job, state, key, .. } = self.waits[wait];
        if let State::Settled(_) = state {
            return;
        }
        self.waits[wait].state = State::Settled(outcome);
        if let Some(key) = key {
            self.jobs[job].dependents.remove(&key);
        }
        if let State::Suspended = state {
            self.post(self.task_for(wait, outcome));
        }
    }

    pub(super) fn cancel_wait(&mut self, wait: WaitId, mut exception: Exception) {
        if let State::Settled(_) = self.waits[wait].state {
            return;
        }
        self.delivered.insert(exception);
        match self.waits[wait].reason {
            Reason::Delay(timer) => self.remove_timer(timer),
            Reason::Await(awaited) => {
                let awaited = &self.jobs[awaited];
                exception = awaited
                    .outcome()
                    .and_then(Result::err)
                    .or(awaited.cause())
                    .unwrap_or(exception);
            }
            Reason::Channel(channel) => self.channel(channel).withdraw(wait),
            Reason::Cancellable(slot) => self.trace_cancelled(slot, exception),
            Reason::Join | Reason::Uncancellable => {}
        }
        self.settle(wait, Err(exception));
    }

    /// The cancellation handler of `suspend_cancellable`.
    pub(super) fn trace_cancelled(&mut self, slot: &Name, exception: Exception) {
        self.ledger.trace_exception(format_args!("cancelled {slot}"), exception);
    }

    pub(super) fn delay(&mut self, job: JobId, ms: u64) -> Poll<Outcome> {
        let timer = self.set_timer(ms, Timer::Delay(self.waits.len()));
        let wait = self.begin_wait(job, Reason::Delay(timer));
        self.end_setup(wait)
    }

    pub(super) fn join(&mut self, job: JobId, target: JobId) -> Poll<Outcome> {
        if self.jobs[target].outcome().is_some() {
            return Poll::Ready(self.ensure_active(job));
        }
        self.start(target);
        let wait = self.begin_wait(job, Reason::Join);
        self.listen(target, Listener::Join(wait));
        self.end_setup(wait)
    }

    pub(super) fn await_value(&mut self, job: JobId, target: JobId) -> Poll<Outcome> {
        if let Some(outcome) = self.jobs[target].outcome() {
            return Poll::Ready(outcome);
        }
        self.start(target);
        let wait = self.begin_wait(job, Reason::Await(target));
        self.listen(target, Listener::Await(wait));
        self.end_setup(wait)
    }

    pub(super) fn suspend_coroutine(
        &mut self,
        job: JobId,
        callback: &'s Callback,
    ) -> Poll<Outcome> {
        let wait = self.begin_wait(job, Reason::Uncancellable);
        self.run_block(wait, callback)?;
        self.end_setup(wait)
    }

    pub(super) fn suspend_cancellable(
        &mut self,
        job: JobId,
        callback: &'s Callback,
    ) -> Poll<Outcome> {
        let wait = self.begin_wait(job, Reason::Cancellable(&callback.slot));
        self.run_block(wait, callback)
            .inspect_err(|_| self.ledger.depart(Departure::EscapedBlock))?;
        self.end_setup(wait)
    }

    /// Binds the slot and runs the block. If that throws, the wait is over.
    fn run_block(&mut self, wait: WaitId, callback: &'s Callback) -> Outcome {
        self.slots.insert(&callback.slot, wait);
        let job = self.waits[wait].job;
        Cursor::run_plain(&callback.block, self, job)
            .inspect_err(|&exception| self.settle(wait, Err(exception)))
    }
}
