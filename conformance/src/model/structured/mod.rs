//! The structured layer: its state, and what each statement does to it.

mod channels;
mod jobs;
mod scheduler;
mod waits;

use super::cursor::Layer;
use super::ledger::{Clock, Exception, Kind, Ledger, Outcome};
use super::{Departure, Semantics};
use crate::scenario::{
    Block, Builder, Key, Name, Resume, Scenario, StartMode, Statement, WithContext, WithTimeout,
};
use channels::Channel;
use jobs::{Context, Job, JobId, JobKind, Listener, Phase};
use scheduler::{Scheduler, Task, Timer};
use std::collections::{BTreeMap, BTreeSet};
use std::task::Poll;
use waits::{Wait, WaitId};

#[derive(Default)]
struct Structured<'s> {
    ledger: Ledger<'s>,
    scheduler: Scheduler,
    jobs: Vec<Job<'s>>,
    waits: Vec<Wait<'s>>,
    /// Declared scopes, and the `as` names that are bound.
    named_jobs: BTreeMap<&'s Name, JobId>,
    slots: BTreeMap<&'s Name, WaitId>,
    channels: BTreeMap<&'s Name, Channel>,
    /// The cancellations that an operation has thrown, or that have reached a child coroutine.
    delivered: BTreeSet<Exception>,
    /// Numbers listeners and timers in order of creation.
    sequence: u64,
}

pub(super) fn run(scenario: &Scenario, semantics: Semantics) -> Ledger<'_> {
    let mut run = Structured::default();
    run.ledger.semantics = semantics;
    run.ledger.clock = Some(Clock::default());
    for (name, scope) in &scenario.scopes {
        let context = Context::GLOBAL.plus(scope.on, &scope.name, &scope.handler);
        let job = run.new_job(JobKind::Declared, context, None, &[], Phase::Bodiless);
        run.jobs[job].supervisor = scope.supervisor;
        run.named_jobs.insert(name, job);
    }
    run.channels
        .extend(scenario.channels.iter().map(|(name, &capacity)| (name, Channel::new(capacity))));

    let main = run.new_job(JobKind::Async, Context::GLOBAL, None, &scenario.main, Phase::Running);
    run.listen(main, Listener::Main);
    run.post(Task::checked(main, Ok(0)));
    run.run_until_idle();

    let coroutines =
        run.jobs.iter().filter(|job| matches!(job.kind, JobKind::Launch | JobKind::Async));
    run.ledger.trace_end(coroutines.filter(|job| job.outcome().is_none()).count());
    run.ledger
}

impl<'s> Layer<'s> for Structured<'s> {
    /// The innermost job.
    type Owner = JobId;

    fn ledger(&mut self) -> &mut Ledger<'s> {
        &mut self.ledger
    }

    fn execute(&mut self, statement: &'s Statement, job: JobId, acc: &mut i64) -> Poll<Outcome> {
        use Statement::*;
        match statement {
            Launch(builder) => self.build(job, JobKind::Launch, builder),
            Async(builder) => self.build(job, JobKind::Async, builder),
            Join(name) | Await(name) | Start(name) | Cancel(name) | Probe(name)
            | OnCompletion(name) => {
                let target = if *name == Name::SELF {
                    Some(job)
                } else {
                    self.named_jobs.get(name).copied()
                };
                match target {
                    Some(target) => return self.operate(job, statement, name, target),
                    None => self.ledger.trace(format_args!("unbound {name}")),
                }
            }
            Yield => return self.yield_now(job),
            Delay(0) => {}
            Delay(ms) => return self.delay(job, *ms),
            EnsureActive => return Poll::Ready(self.ensure_active(job)),
            CoroutineScope(body) | SupervisorScope(body) => {
                let scoped = self.new_scoped(job, body);
                self.jobs[scoped].supervisor = matches!(statement, SupervisorScope(_));
                return self.call_scoped(job, scoped);
            }
            WithContext(scope) => return self.with_context(job, scope),
            WithTimeout(scope) => return self.with_timeout(job, scope),
            SuspendCoroutine(callback) => return self.suspend_coroutine(job, callback),
            SuspendCancellable(callback) => return self.suspend_cancellable(job, callback),
            Resume(resume) => return Poll::Ready(self.resume_slot(resume)),
            Send(send) => return self.send(job, &send.channel, send.value.unwrap_or(*acc)),
            Receive(channel) => return self.receive(job, channel),
            Close(close) => self.close(close),
            Context(query) => self.query(job, query.get.expect("a valid `context` has `get`")),
            _ => unreachable!("`{}` is not valid here", statement.keyword()),
        }
        Poll::Ready(Ok(0))
    }
}

impl<'s> Structured<'s> {
    fn next_in_sequence(&mut self) -> u64 {
        self.sequence += 1;
        self.sequence
    }

    fn build(&mut self, current: JobId, kind: JobKind, builder: &'s Builder) {
        let parent = builder
            .scope
            .as_ref()
            .map_or(Some(current), |scope| self.named_jobs.get(scope).copied());
        if parent
            .map(|parent| &self.jobs[parent])
            .is_some_and(|job| job.kind == JobKind::Declared && job.is_cancelling())
        {
            self.ledger.depart(Departure::Version);
        }
        let inherited = parent.map_or(Context::GLOBAL, |parent| self.jobs[parent].context);
        let context = inherited.plus(builder.on, &builder.name, &builder.handler);
        let phase = if builder.start == StartMode::Lazy { Phase::New } else { Phase::Running };
        let job = self.new_job(kind, context, parent, &builder.body, phase);
        match builder.start {
            StartMode::Default => self.post(Task::checked(job, Ok(0))),
            StartMode::Atomic => self.post(Task::unchecked(job, Ok(0))),
            StartMode::Undispatched => self.continue_body(job, Ok(0)),
            StartMode::Lazy => {}
        }
        if let Some(id) = &builder.id {
            self.named_jobs.insert(id, job);
        }
    }

    /// The statements whose operand is a job.
    fn operate(
        &mut self,
        job: JobId,
        statement: &Statement,
        name: &'s Name,
        target: JobId,
    ) -> Poll<Outcome> {
        match statement {
            Statement::Join(_) => return self.join(job, target),
            Statement::Await(_) => return self.await_value(job, target),
            Statement::Start(_) => {
                let started = self.start(target);
                self.ledger.trace(format_args!("start {name} {started}"));
            }
            Statement::Cancel(_) => {
                let cancellation = self.ledger.exception(Kind::Cancellation);
                self.cancel(target, cancellation);
            }
            Statement::Probe(_) => {
                self.ledger.trace(format_args!("probe {name} {}", self.jobs[target].state()))
            }
            _ => self.listen(target, Listener::Trace(name)),
        }
        Poll::Ready(Ok(0))
    }

    fn new_scoped(&mut self, caller: JobId, body: &'s Block) -> JobId {
        self.new_job(JobKind::Scoped, self.jobs[caller].context, Some(caller), body, Phase::Running)
    }

    fn with_context(&mut self, caller: JobId, scope: &'s WithContext) -> Poll<Outcome> {
        let parent = (!scope.non_cancellable).then_some(caller);
        if parent.is_some() {
            self.ensure_active(caller)?;
        }
        let context = self.jobs[caller].context.plus(scope.on, &scope.name, &scope.handler);
        let scoped = self.new_job(JobKind::Scoped, context, parent, &scope.body, Phase::Running);
        self.call_scoped(caller, scoped)
    }

    fn with_timeout(&mut self, caller: JobId, scope: &'s WithTimeout) -> Poll<Outcome> {
        let timeout = self.ledger.exception(Kind::Timeout);
        self.jobs[caller].absorbs = scope.or_null.then_some(timeout);
        let outcome = if scope.ms == 0 {
            Err(timeout)
        } else {
            let scoped = self.new_scoped(caller, &scope.body);
            self.jobs[scoped].is_timeout_scope = true;
            let timer = self.set_timer(scope.ms, Timer::Timeout(scoped, timeout));
            self.listen(scoped, Listener::RemoveTimer(timer));
            std::task::ready!(self.call_scoped(caller, scoped))
        };
        Poll::Ready(self.absorb_timeout(caller, outcome))
    }

    /// What `or_null` makes of the outcome, if that is the statement that the job is in.
    fn absorb_timeout(&mut self, job: JobId, outcome: Outcome) -> Outcome {
        if self.jobs[job].absorbs.take().is_some_and(|timeout| outcome == Err(timeout)) {
            self.ledger.trace("timed_out");
            return Ok(0);
        }
        outcome
    }

    /// Starts a scoped job. The caller suspends unless it is complete straight away.
    fn call_scoped(&mut self, caller: JobId, scoped: JobId) -> Poll<Outcome> {
        if self.jobs[scoped].context.on == self.jobs[caller].context.on {
            // The caller is part of the same coroutine, so it suspends before anything is posted.
            self.run_body(scoped, Ok(0));
            self.jobs[caller].rebound = self.jobs[scoped].rebound.take();
        } else {
            self.post(Task::checked(scoped, Ok(0)));
        }
        self.jobs[scoped].suspended_caller = Some(caller);
        match self.jobs[scoped].outcome() {
            Some(outcome) => Poll::Ready(self.get_scope_outcome(scoped, caller, outcome)),
            None => Poll::Pending,
        }
    }

    /// What `caller` receives from the job `scoped`, which has completed with `outcome`.
    fn get_scope_outcome(&mut self, scoped: JobId, caller: JobId, outcome: Outcome) -> Outcome {
        let job = &self.jobs[scoped];
        let has_channel_call =
            job.has_channel_call && job.context.on == self.jobs[caller].context.on;
        let keeps_channel_result =
            has_channel_call && job.is_timeout_scope && !job.has_cancelled_child;
        self.jobs[caller].has_channel_call |= has_channel_call;
        let Err(exception) = outcome else { return outcome };
        let is_undelivered =
            self.has_undelivered_timeout(scoped) && self.is_undelivered_timeout(exception);
        let is_left_to_caller = keeps_channel_result
            && self.ledger.is_cancellation(exception)
            && self.jobs[caller].cause().is_some();
        if let Some(value) = self.jobs[scoped].body_value
            && (is_undelivered || is_left_to_caller)
            && self.ledger.take_difference(Departure::UndeliveredTimeout)
        {
            return Ok(value);
        }
        self.delivered.insert(exception);
        outcome
    }

    fn has_undelivered_timeout(&self, job: JobId) -> bool {
        self.jobs[job].cause().is_some_and(|cause| self.is_undelivered_timeout(cause))
    }

    fn is_undelivered_timeout(&self, exception: Exception) -> bool {
        self.ledger.kind(exception) == Kind::Timeout && !self.delivered.contains(&exception)
    }

    /// Hands the outcome of a scoped job to the caller that has suspended for it.
    fn return_to_caller(
        &mut self,
        scoped: JobId,
        caller: JobId,
        outcome: Outcome,
        body_ended_last: bool,
    ) {
        let outcome = self.get_scope_outcome(scoped, caller, outcome);
        if body_ended_last && self.jobs[scoped].context.on == self.jobs[caller].context.on {
            return self.continue_body(caller, outcome);
        }
        if let Err(exception) = outcome
            && self.would_run_at_once(caller)
            && let Some(replacement) = self.get_cancellation(caller)
            && exception != replacement
            && [exception, replacement]
                .iter()
                .any(|&either| self.ledger.kind(either) != Kind::Cancellation)
            && !self.ledger.take_difference(Departure::LostFailure)
        {
            return self.post(Task::checked(caller, Err(replacement)));
        }
        self.post(Task::checked(caller, outcome).returning_from_scope());
    }

    fn resume_slot(&mut self, resume: &'s Resume) -> Outcome {
        let Some(&wait) = self.slots.get(&resume.slot) else {
            self.ledger.trace(format_args!("unbound {}", resume.slot));
            return Ok(0);
        };
        if std::mem::replace(&mut self.waits[wait].slot_was_resumed, true) {
            return Err(self.ledger.exception(Kind::IllegalState));
        }
        let outcome = self.ledger.outcome_of(resume);
        self.settle(wait, outcome);
        Ok(0)
    }

    fn query(&mut self, job: JobId, key: Key) {
        let Context { on, name, handler } = self.jobs[job].context;
        let value = match key {
            Key::Name => name.map(Name::to_string),
            Key::Handler => handler.map(Name::to_string),
            _ => Some(on.to_string()),
        };
        match value {
            Some(value) => self.ledger.trace(format_args!("context {key}={value}")),
            None => self.ledger.trace("context none"),
        }
    }
}
