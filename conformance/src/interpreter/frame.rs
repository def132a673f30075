//! A frame's variables, and what each statement asks of the code that runs it.

use super::exceptions::{self, Described};
use super::run::{FrameId, Run, Slot};
use super::structured::{self, AnyScope};
use super::styles::run_plain;
use super::{AnyWait, Start, begin, core_layer};
use crate::scenario::{Block, Callback, Layer, Name, Repeat, Resume, Statement, Try};
use corobench_continuation::{
    Begin, Context, Continuation, Current, Exception, Operation, Result, Suspended, lock,
    suspend_coroutine,
};
use std::sync::Arc;

/// The locals of one activation of a body. It tells its run when it is dropped.
pub(crate) struct Frame {
    pub(super) run: Arc<Run>,
    id: FrameId,
    pub body: Block,
    pub acc: i64,
    /// Whether it is a `non_cancellable` body that has yet to tell the run its job.
    pub(super) is_detached: bool,
}

/// What is left of a statement for a style to do.
pub(super) enum Action<'a> {
    /// Nothing: this is its outcome.
    Done(Result<i64>),
    Rethrow,
    Try(&'a Arc<Try>),
    Repeat(&'a Repeat),
    /// Call this frame, in the backend's own way.
    Call(Frame),
    /// Call this frame within the scope. If that gives no value, the statement gives 0.
    Within(AnyScope, Frame),
    /// Suspend on [`Frame::operation`].
    Suspend,
}

impl Frame {
    pub(super) fn root(run: &Arc<Run>, body: &Block) -> Frame {
        Frame::new(run, None, body)
    }

    pub(super) fn callee(&self, body: &Block) -> Frame {
        Frame::new(&self.run, Some(self.id), body)
    }

    fn new(run: &Arc<Run>, caller: Option<FrameId>, body: &Block) -> Frame {
        Frame {
            run: run.clone(),
            id: run.frame_made(caller),
            body: body.clone(),
            acc: 0,
            is_detached: false,
        }
    }

    pub(super) fn add(&mut self, value: i64) {
        self.acc = self.acc.wrapping_add(value);
    }

    /// Does the statement if it is plain and has no list of this frame's inside.
    pub(super) fn act<'a>(&mut self, statement: &'a Statement, context: &Context) -> Action<'a> {
        if std::mem::take(&mut self.is_detached) {
            self.run.note_detached(context);
        }
        let run = &self.run;
        match statement {
            _ if run.has_ended() && run.layer() == Layer::Structured => {
                return Action::Done(Err(Exception::cancellation()));
            }
            Statement::Log(label) => run.trace(format_args!("log {label} {}", self.acc)),
            Statement::Add(value) => return Action::Done(Ok(*value)),
            // Unlike `panic!`, this prints nothing.
            Statement::Throw(name) if *name == Name::PANIC => {
                std::panic::resume_unwind(Box::new(name.to_string()))
            }
            Statement::Throw(name) => return Action::Done(Err(run.exception(name))),
            Statement::Rethrow => return Action::Rethrow,
            Statement::Try(attempt) => return Action::Try(attempt),
            Statement::Repeat(repeat) => return Action::Repeat(repeat),
            Statement::Call(body) if !run.is_mixed() => return Action::Call(self.callee(body)),
            Statement::Resume(resume) => return Action::Done(self.resume(resume).map(|()| 0)),
            Statement::Create(source) => {
                let how = if source.safe { Start::Safe } else { Start::Unintercepted };
                return Action::Done(core_layer::start(run, source, how));
            }
            Statement::StartOrReturn(source) => {
                return Action::Done(core_layer::start(run, source, Start::OrReturn));
            }
            Statement::Drain => core_layer::drain(run),
            _ => return structured::act(self, statement, context),
        }
        Action::Done(Ok(0))
    }

    /// The operation of a statement that may suspend.
    pub(super) fn operation<'a>(
        &'a self,
        statement: &'a Statement,
    ) -> impl Operation<Output = i64> + Send {
        Pending(self, statement)
    }

    fn begin(&self, statement: &Statement, current: &mut Current<'_>) -> Begin<i64, AnyWait> {
        match statement {
            Statement::Call(body) => Begin::Wait(self.run.next_backend().call(self.callee(body))),
            Statement::SuspendCoroutine(callback) => {
                let context = current.context().clone();
                begin(
                    suspend_coroutine(|k| self.run_block(callback, Slot::Safe(k), &context)),
                    current,
                )
            }
            Statement::Suspend(suspend) => core_layer::suspend(&self.run, suspend, current),
            Statement::Context(query) => {
                match (self.run.layer(), query.get) {
                    (Layer::Structured, Some(key)) => {
                        structured::query(&self.run, key, current.context())
                    }
                    _ => core_layer::query(&self.run, query, current.context()),
                }
                Begin::Ready(Ok(0))
            }
            _ => structured::suspend(self, statement, current),
        }
    }

    pub(super) fn run_block(
        &self,
        callback: &Callback,
        slot: Slot,
        context: &Context,
    ) -> Result<()> {
        self.run.bind(&callback.slot, slot);
        run_plain(&mut self.callee(&callback.block), &callback.block, context)
    }

    /// The catch clause, traced as entered, if it takes the exception.
    pub(super) fn catcher<'a>(&self, attempt: &'a Try, exception: &Exception) -> Option<&'a Block> {
        let catch = attempt
            .catch
            .as_ref()
            .filter(|_| attempt.only.is_none_or(|only| exceptions::matches(only, exception)))?;
        self.run.trace(format_args!("caught {}", Described(exception)));
        Some(catch)
    }

    fn resume(&self, resume: &Resume) -> Result<()> {
        let slot = {
            let slots = &mut lock(&self.run.held).slots;
            match slots.get(&resume.slot) {
                Some(Slot::SafeStart(k)) => Some(Slot::SafeStart(k.clone())),
                Some(Slot::Safe(k)) => Some(Slot::Safe(k.clone())),
                Some(Slot::Cancellable(k)) => Some(Slot::Cancellable(k.clone())),
                _ => slots.remove(&resume.slot),
            }
        };
        let Some(slot) = slot else {
            self.run.trace(format_args!("unbound {}", resume.slot));
            return Ok(());
        };
        let (outcome, intercepted) = (self.run.outcome_of(resume), resume.intercepted);
        core_layer::on_some_thread(&self.run, move || {
            match slot {
                Slot::Start(k) => resume_raw(k, outcome.map(drop), intercepted),
                Slot::Raw(k) => resume_raw(k, outcome, intercepted),
                Slot::SafeStart(k) => k.try_resume_with(outcome.map(drop))?,
                Slot::Safe(k) => k.try_resume_with(outcome)?,
                Slot::Cancellable(k) => k.try_resume_with(outcome)?,
            }
            Ok(())
        })
    }
}

fn resume_raw<T: 'static>(k: Suspended<T>, outcome: Result<T>, intercepted: bool) {
    if intercepted { k.intercepted().resume_with(outcome) } else { k.resume_with(outcome) }
}

impl Drop for Frame {
    fn drop(&mut self) {
        self.run.frame_dropped(self.id);
    }
}

struct Pending<'a>(&'a Frame, &'a Statement);

impl Operation for Pending<'_> {
    type Output = i64;
    type Wait = AnyWait;

    fn begin(self, current: &mut Current<'_>) -> Begin<i64, AnyWait> {
        self.0.begin(self.1, current)
    }
}
