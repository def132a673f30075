//! Channels.

use super::Structured;
use super::jobs::{Dependent, JobId};
use super::scheduler::Task;
use super::waits::{Reason, WaitId};
use crate::model::Departure;
use crate::model::ledger::{Exception, Kind, Outcome};
use crate::scenario::{Capacity, Close, Name};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::task::Poll;

/// Waits are numbered in order, so the first in a map has waited longest.
#[derive(Default)]
pub(super) struct Channel {
    capacity: u64,
    buffer: VecDeque<i64>,
    senders: BTreeMap<WaitId, i64>,
    receivers: BTreeSet<WaitId>,
    closed: bool,
    close_error: Option<Exception>,
    /// Whether a `receive` is resuming the sender whose value it has moved into the buffer.
    refilling: bool,
}

impl Channel {
    pub fn new(capacity: Capacity) -> Channel {
        let capacity = match capacity {
            Capacity::Rendezvous => 0,
            Capacity::Buffered(size) => size.get(),
            Capacity::Unlimited => u64::MAX,
        };
        Channel { capacity, ..Channel::default() }
    }

    pub fn withdraw(&mut self, wait: WaitId) {
        self.senders.remove(&wait);
        self.receivers.remove(&wait);
    }
}

impl<'s> Structured<'s> {
    pub(super) fn channel(&mut self, name: &Name) -> &mut Channel {
        self.channels.get_mut(name).expect("a valid scenario declares its channels")
    }

    pub(super) fn send(&mut self, job: JobId, name: &'s Name, value: i64) -> Poll<Outcome> {
        self.jobs[job].has_channel_call = true;
        let channel = self.channel(name);
        if channel.closed {
            self.ensure_active(job)?;
            return Poll::Ready(Err(self.closed_exception(name)));
        }
        if let Some(receiver) = channel.receivers.pop_first() {
            self.settle(receiver, Ok(value));
        } else if (channel.buffer.len() as u64) < channel.capacity {
            channel.buffer.push_back(value);
        } else {
            return self
                .wait_in(job, name, |channel, wait| _ = channel.senders.insert(wait, value));
        }
        Poll::Ready(Ok(0))
    }

    pub(super) fn receive(&mut self, job: JobId, name: &'s Name) -> Poll<Outcome> {
        self.jobs[job].has_channel_call = true;
        let was_refilling = self.channel(name).refilling;
        if was_refilling {
            self.ledger.depart(Departure::Livelock);
        }
        let channel = self.channel(name);
        let sender = channel.senders.pop_first();
        channel.buffer.extend(sender.map(|(_, value)| value));
        let Some(value) = channel.buffer.pop_front() else {
            if channel.closed {
                return Poll::Ready(Err(self.closed_exception(name)));
            }
            return self.wait_in(job, name, |channel, wait| _ = channel.receivers.insert(wait));
        };
        if let Some((sender, _)) = sender {
            channel.refilling = channel.capacity > 0;
            self.settle(sender, Ok(0));
            self.channel(name).refilling = was_refilling;
        }
        Poll::Ready(Ok(value))
    }

    pub(super) fn close(&mut self, close: &'s Close) {
        let name = &close.channel;
        let was_open = !std::mem::replace(&mut self.channel(name).closed, true);
        if was_open {
            self.channel(name).close_error =
                close.error.as_ref().map(|error| self.ledger.named_exception(error));
            for receiver in std::mem::take(&mut self.channel(name).receivers) {
                let exception = self.closed_exception(name);
                self.settle(receiver, Err(exception));
            }
        }
        self.ledger.trace(format_args!("close {name} {was_open}"));
    }

    fn closed_exception(&mut self, name: &Name) -> Exception {
        self.channel(name).close_error.unwrap_or_else(|| self.ledger.exception(Kind::Closed))
    }

    /// Unlike other waits, this one suspends even in a job that has a cause.
    fn wait_in(
        &mut self,
        job: JobId,
        name: &'s Name,
        queue_up: impl FnOnce(&mut Channel, WaitId),
    ) -> Poll<Outcome> {
        if let Err(cancellation) = self.ensure_active(job) {
            if self.would_run_at_once(job) {
                self.ledger.depart(Departure::Reentry);
            }
            self.jobs[job].rebound = Some(Task::checked(job, Err(cancellation)));
            return Poll::Pending;
        }
        let wait = self.begin_wait(job, Reason::Channel(name));
        self.jobs[job].first_channel_wait =
            self.jobs[job].first_channel_wait.or(self.waits[wait].key);
        queue_up(self.channel(name), wait);
        self.end_setup(wait)
    }

    /// Notes when a job that is being cancelled has a child that came between two of its waits in channels.
    pub(super) fn note_reused_continuation(&mut self, job: JobId) {
        let Some(first) = self.jobs[job].first_channel_wait else { return };
        let in_channel = |dependent: &Dependent| match *dependent {
            Dependent::Wait(wait) => matches!(self.waits[wait].reason, Reason::Channel(_)),
            Dependent::Child(_) => false,
        };
        if self.jobs[job]
            .dependents
            .range(first..)
            .skip(1)
            .any(|(_, dependent)| in_channel(dependent))
        {
            self.ledger.depart(Departure::Frames);
        }
    }
}
