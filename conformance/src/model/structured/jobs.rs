//! Jobs: how they start, are cancelled and complete.
//!
//! ```text
//! New ──start──▶ Running ──body ends──▶ Completing ──no child left──▶ Finishing ──▶ Complete
//!  │                                        ▲
//!  └──────────cancel──────── Bodiless ──────┘
//! ```
//!
//! Cancellation is not a phase: a job in any phase before `Finishing` may record exceptions, the first being its cause.

use super::Structured;
use super::scheduler::{Task, TimerId};
use super::waits::WaitId;
use crate::model::Overrun;
use crate::model::cursor::Cursor;
use crate::model::ledger::{Exception, Kind, Outcome};
use crate::scenario::{Dispatcher, Name, Statement, limits};
use std::collections::{BTreeMap, BTreeSet};
use std::task::Poll;

pub(super) type JobId = usize;

#[derive(Clone, Copy)]
pub(super) struct Context<'s> {
    pub on: Dispatcher,
    pub name: Option<&'s Name>,
    pub handler: Option<&'s Name>,
}

impl<'s> Context<'s> {
    pub const GLOBAL: Self = Context { on: Dispatcher::A, name: None, handler: None };

    pub fn plus(
        self,
        on: Option<Dispatcher>,
        name: &'s Option<Name>,
        handler: &'s Option<Name>,
    ) -> Self {
        Context {
            on: on.unwrap_or(self.on),
            name: name.as_ref().or(self.name),
            handler: handler.as_ref().or(self.handler),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum JobKind {
    Launch,
    Async,
    Scoped,
    Declared,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    /// Lazy, and not started.
    New,
    /// A declared scope that is not cancelled.
    Bodiless,
    Running,
    /// The body has ended, with this value unless it threw, and the job waits for its children.
    Completing(i64),
    /// The outcome is being settled, and cancellation has no effect any more.
    Finishing,
    Complete(Outcome),
}

/// What a job cancels when it gets a cause.
#[derive(Clone, Copy)]
pub(super) enum Dependent {
    Child(JobId),
    Wait(WaitId),
}

/// What a job runs when it is complete.
#[derive(Clone, Copy)]
pub(super) enum Listener<'s> {
    Main,
    Trace(&'s Name),
    Join(WaitId),
    Await(WaitId),
    WaitingParent(JobId),
    RemoveTimer(TimerId),
}

pub(super) struct Job<'s> {
    pub kind: JobKind,
    pub supervisor: bool,
    pub context: Context<'s>,
    phase: Phase,
    /// The parent, and the key of this job among its dependents.
    parent: Option<(JobId, u64)>,
    recorded: Vec<Exception>,
    pub dependents: BTreeMap<u64, Dependent>,
    listeners: Vec<Listener<'s>>,
    /// `None` while the body runs.
    cursor: Option<Cursor<'s>>,
    /// For a scoped job.
    pub suspended_caller: Option<JobId>,
    /// Whether this is a scoped job whose body runs as part of its caller's coroutine.
    pub is_in_place: bool,
    /// The value that the body has ended with.
    pub body_value: Option<i64>,
    pub is_timeout_scope: bool,
    /// Whether the body, or a scope in it, has made a channel call.
    pub has_channel_call: bool,
    /// Whether it has cancelled a child coroutine.
    pub has_cancelled_child: bool,
    /// The timeout of the `or_null` statement that the body is in.
    pub absorbs: Option<Exception>,
    /// What is posted once the body has suspended: to itself, or to a scope that it has entered in place.
    pub rebound: Option<Task>,
    /// The key of its first wait in a channel.
    pub first_channel_wait: Option<u64>,
}

impl Job<'_> {
    pub fn cause(&self) -> Option<Exception> {
        self.recorded.first().copied()
    }

    pub fn outcome(&self) -> Option<Outcome> {
        match self.phase {
            Phase::Complete(outcome) => Some(outcome),
            _ => None,
        }
    }

    pub fn is_cancelling(&self) -> bool {
        self.cause().is_some() && self.outcome().is_none()
    }

    /// As `probe` prints it.
    pub fn state(&self) -> &'static str {
        match (self.phase, self.cause()) {
            (Phase::New, _) => "new",
            (Phase::Complete(_), None) => "completed",
            (Phase::Complete(_), Some(_)) => "cancelled",
            (_, None) => "active",
            (_, Some(_)) => "cancelling",
        }
    }
}

impl<'s> Structured<'s> {
    pub(super) fn new_job(
        &mut self,
        kind: JobKind,
        context: Context<'s>,
        parent: Option<JobId>,
        body: &'s [Statement],
        phase: Phase,
    ) -> JobId {
        let id = self.jobs.len();
        self.ledger.limit(id < limits::COROUTINES, Overrun::Coroutines);
        self.jobs.push(Job {
            kind,
            supervisor: false,
            context,
            phase,
            parent: None,
            recorded: Vec::new(),
            dependents: BTreeMap::new(),
            listeners: Vec::new(),
            cursor: Some(Cursor::new(body, 0)),
            suspended_caller: None,
            is_in_place: kind == JobKind::Scoped
                && parent.is_some_and(|parent| self.jobs[parent].context.on == context.on),
            body_value: None,
            is_timeout_scope: false,
            has_channel_call: false,
            has_cancelled_child: false,
            absorbs: None,
            rebound: None,
            first_channel_wait: None,
        });
        if let Some(parent) = parent {
            if self.jobs[parent].outcome().is_none() {
                self.jobs[id].parent =
                    Some((parent, self.add_dependent(parent, Dependent::Child(id))));
            }
            if let Some(cancellation) = self.get_cancellation(parent) {
                self.cancel_child(parent, id, cancellation);
            }
        }
        id
    }

    pub(super) fn add_dependent(&mut self, job: JobId, dependent: Dependent) -> u64 {
        let key = self.next_in_sequence();
        self.jobs[job].dependents.insert(key, dependent);
        key
    }

    /// Throws the job's cancellation exception if it has a cause. Only such a job can be complete when this is asked.
    pub(super) fn ensure_active(&mut self, job: JobId) -> Outcome {
        let Some(cancellation) = self.get_cancellation(job) else { return Ok(0) };
        self.delivered.insert(cancellation);
        Err(cancellation)
    }

    /// The exception that `job` passes to its waits and children, without marking it as delivered.
    pub(super) fn get_cancellation(&mut self, job: JobId) -> Option<Exception> {
        let cause = self.jobs[job].cause()?;
        let is_cancellation = self.ledger.is_cancellation(cause);
        Some(if is_cancellation { cause } else { self.ledger.exception(Kind::Cancellation) })
    }

    pub(super) fn start(&mut self, job: JobId) -> bool {
        let is_new = self.jobs[job].phase == Phase::New;
        if is_new {
            self.jobs[job].phase = Phase::Running;
            self.post(Task::checked(job, Ok(0)));
        }
        is_new
    }

    /// Runs the body from where it stands, until it suspends or ends.
    pub(super) fn continue_body(&mut self, job: JobId, outcome: Outcome) {
        self.run_body(job, outcome);
        if let Some(task) = self.jobs[job].rebound.take() {
            self.post(task);
        }
    }

    /// [`continue_body`](Self::continue_body), without posting the job's `rebound`.
    pub(super) fn run_body(&mut self, job: JobId, outcome: Outcome) {
        let outcome = self.absorb_timeout(job, outcome);
        let mut cursor = self.jobs[job].cursor.take().expect("a continuation is resumed once");
        if let Poll::Ready(outcome) = cursor.run(outcome, self, job) {
            return self.end_body(job, outcome);
        }
        self.jobs[job].cursor = Some(cursor);
    }

    /// Says whether it had any effect.
    pub(super) fn cancel(&mut self, job: JobId, exception: Exception) -> bool {
        if !self.jobs[job].is_in_place {
            self.delivered.insert(exception);
        }
        match self.jobs[job].phase {
            Phase::Finishing | Phase::Complete(_) => return false,
            Phase::New | Phase::Bodiless => self.end_body(job, Err(exception)),
            Phase::Running | Phase::Completing(_) => self.record(job, exception),
        }
        true
    }

    fn cancel_child(&mut self, parent: JobId, child: JobId, cancellation: Exception) {
        self.jobs[parent].has_cancelled_child |= !self.jobs[child].is_in_place;
        self.cancel(child, cancellation);
    }

    fn record(&mut self, job: JobId, exception: Exception) {
        self.jobs[job].recorded.push(exception);
        if self.jobs[job].recorded.len() > 1 {
            return;
        }
        self.note_reused_continuation(job);
        let cancellation = self.get_cancellation(job).expect("the job has a cause");
        for dependent in self.jobs[job].dependents.clone().into_values() {
            match dependent {
                Dependent::Child(child) => self.cancel_child(job, child, cancellation),
                Dependent::Wait(wait) => self.cancel_wait(wait, cancellation),
            }
        }
        self.tell_parent(job, exception);
    }

    /// Says whether the parent has taken the exception.
    fn tell_parent(&mut self, job: JobId, exception: Exception) -> bool {
        let Some((parent, _)) = self.jobs[job].parent else { return false };
        if self.ledger.is_cancellation(exception)
            || self.jobs[job].kind == JobKind::Scoped
            || self.jobs[parent].supervisor
        {
            return false;
        }
        self.cancel(parent, exception) && self.jobs[parent].kind != JobKind::Declared
    }

    fn end_body(&mut self, job: JobId, outcome: Outcome) {
        self.jobs[job].phase = Phase::Completing(outcome.unwrap_or(0));
        self.jobs[job].body_value = outcome.ok();
        if let Err(exception) = outcome {
            self.record(job, exception);
        }
        self.wait_for_children(job, true);
    }

    fn wait_for_children(&mut self, job: JobId, body_ended_last: bool) {
        // The body has ended, so it has no wait left.
        match self.jobs[job].dependents.values().next() {
            Some(&Dependent::Child(child)) => self.listen(child, Listener::WaitingParent(job)),
            _ => self.complete(job, body_ended_last),
        }
    }

    fn complete(&mut self, job: JobId, body_ended_last: bool) {
        let Phase::Completing(value) =
            std::mem::replace(&mut self.jobs[job].phase, Phase::Finishing)
        else {
            unreachable!("a job completes once, after its body");
        };
        let outcome = self.final_exception(job).map_or(Ok(value), Err);
        if let Err(exception) = outcome
            && !self.tell_parent(job, exception)
            && self.jobs[job].kind == JobKind::Launch
            && !self.ledger.is_cancellation(exception)
        {
            match self.jobs[job].context.handler {
                Some(handler) => {
                    self.ledger.trace_exception(format_args!("handled {handler}"), exception)
                }
                None => self.ledger.trace_exception("unhandled", exception),
            }
        }
        self.jobs[job].phase = Phase::Complete(outcome);
        if let Some((parent, key)) = self.jobs[job].parent.take() {
            self.jobs[parent].dependents.remove(&key);
        }
        for listener in std::mem::take(&mut self.jobs[job].listeners) {
            self.notify(listener, outcome);
        }
        if let Some(caller) = self.jobs[job].suspended_caller {
            self.return_to_caller(job, caller, outcome, body_ended_last);
        }
    }

    /// Picks one of the recorded exceptions, and suppresses the other failures in it.
    fn final_exception(&mut self, job: JobId) -> Option<Exception> {
        let cause = self.jobs[job].cause()?;
        let recorded = self.jobs[job].recorded.clone().into_iter();
        let mut seen = BTreeSet::new();
        let failures: Vec<_> = recorded
            .clone()
            .filter(|&e| !self.ledger.is_cancellation(e) && seen.insert(e))
            .collect();
        if let Some((&first, others)) = failures.split_first() {
            others.iter().for_each(|&other| self.ledger.suppress(first, other));
            return Some(first);
        }
        let is_timeout = |exception| self.ledger.kind(exception) == Kind::Timeout;
        let mut timeouts = recorded.filter(|&other| is_timeout(cause) && is_timeout(other));
        Some(timeouts.find(|&other| other != cause).unwrap_or(cause))
    }

    /// Adds a completion listener, which runs at once if the job is complete.
    pub(super) fn listen(&mut self, job: JobId, listener: Listener<'s>) {
        match self.jobs[job].outcome() {
            Some(outcome) => self.notify(listener, outcome),
            None => self.jobs[job].listeners.push(listener),
        }
    }

    fn notify(&mut self, listener: Listener<'s>, outcome: Outcome) {
        match (listener, outcome) {
            (Listener::Main, _) => self.ledger.trace_outcome("main", outcome),
            (Listener::Trace(name), Ok(_)) => {
                self.ledger.trace(format_args!("completed {name} ok"))
            }
            (Listener::Trace(name), Err(_)) => {
                self.ledger.trace_outcome(format_args!("completed {name}"), outcome)
            }
            (Listener::Join(wait), _) => self.settle(wait, Ok(0)),
            (Listener::Await(wait), _) => self.settle(wait, outcome),
            (Listener::WaitingParent(parent), _) => self.wait_for_children(parent, false),
            (Listener::RemoveTimer(timer), _) => self.remove_timer(timer),
        }
    }
}
