//! The statements of the structured layer, on `corobench_runtime` and its virtual-time scheduler.

mod names;
mod scope;

pub(crate) use names::Handle;
pub(super) use names::{Tables, query};
pub(super) use scope::AnyScope;

use super::exceptions::Described;
use super::frame::Action;
use super::run::{Run, Slot};
use super::{AnyWait, Frame, begin};
use crate::scenario::{
    Builder, Callback, Dispatcher, Name, Scenario, StartMode, Statement, WithContext,
};
use corobench_continuation::{
    Begin, Context, Current, Operation, Result, completion, from_cps, lock, start_coroutine,
};
use corobench_runtime::{
    CancellableContinuation, CoroutineScope, Job, NonCancellable, Start, coroutine_scope, delay,
    supervisor_scope, suspend_cancellable, with_elements, with_timeout, with_timeout_or_none,
    yield_now,
};
use std::mem;
use std::sync::Arc;
use std::time::Duration;

/// The two builders.
#[derive(Clone, Copy)]
pub(crate) enum SpawnKind {
    Launch,
    Async,
}

/// The arguments of `launch` or `async`, but for the body.
pub(crate) struct Spawn {
    pub kind: SpawnKind,
    pub scope: Context,
    pub elements: Context,
    pub start: Start,
}

pub(super) fn run(run: &Arc<Run>, scenario: &Scenario) {
    let global = run.dispatcher(Dispatcher::A) + run.handler("unhandled".into());
    *lock(&run.tables) = names::declare(run, scenario, &global);

    let spawn = Spawn {
        kind: SpawnKind::Async,
        scope: global,
        elements: Context::empty(),
        start: Start::Default,
    };
    let main = run.next_backend().spawn(spawn, Frame::root(run, &scenario.main));
    lock(&run.tables).built.push(main.job().clone());
    trace_outcome_of_main(run, main);
    run.scheduler().run_until_idle();

    let incomplete = || lock(&run.tables).built.iter().filter(|job| !job.is_completed()).count();
    run.trace_end(incomplete());

    // From here on every statement throws, so whatever is woken runs straight to its end.
    drop(run.take_held());
    let stuck = {
        let tables = lock(&run.tables);
        [&tables.built[..], &tables.detached].concat()
    };
    stuck.iter().for_each(Job::cancel);
    run.scheduler().run_until_idle();
    let endless_jobs = incomplete();
    run.observe(|observation| observation.endless_jobs = endless_jobs);
    let tables = mem::take(&mut *lock(&run.tables));
    drop(tables);
    run.scheduler().close();
}

/// A completion handler is not given the value, but awaiting a complete job has it at once.
fn trace_outcome_of_main(run: &Arc<Run>, main: Handle) {
    let Handle::Deferred(main) = main else { unreachable!("`main` is an `async`") };
    let (run, deferred) = (run.clone(), main.clone());
    main.invoke_on_completion(move |_| {
        let read = from_cps(move |current| begin(deferred.await_(), current));
        start_coroutine(
            read,
            completion(Context::empty(), move |outcome| run.trace_outcome("main", &outcome)),
        );
    });
}

/// [`Frame::act`] for the statements of this layer alone.
pub(super) fn act<'a>(frame: &Frame, statement: &Statement, context: &Context) -> Action<'a> {
    let run = &frame.run;
    let within = |scope, body| Action::Within(scope, frame.callee(body));
    match statement {
        Statement::Launch(builder) => build(run, builder, SpawnKind::Launch, context),
        Statement::Async(builder) => build(run, builder, SpawnKind::Async, context),
        Statement::Start(name)
        | Statement::Cancel(name)
        | Statement::Probe(name)
        | Statement::OnCompletion(name) => {
            if let Some(handle) = run.job(name, context) {
                operate(run, statement, name, handle.job());
            }
        }
        Statement::EnsureActive => return Action::Done(context.ensure_active().map(|()| 0)),
        Statement::Close(close) => {
            let channel = run.channel(&close.channel);
            let was_open = close
                .error
                .as_ref()
                .map_or_else(|| channel.close(), |name| channel.close_with(run.exception(name)));
            run.trace(format_args!("close {} {was_open}", close.channel));
        }
        Statement::CoroutineScope(body) => {
            return within(AnyScope::InPlace(coroutine_scope()), body);
        }
        Statement::SupervisorScope(body) => {
            return within(AnyScope::InPlace(supervisor_scope()), body);
        }
        Statement::WithTimeout(scope) => {
            let limit = Duration::from_millis(scope.ms);
            let timeout = match scope.or_null {
                true => AnyScope::OrNone(with_timeout_or_none(limit), run.clone()),
                false => AnyScope::Timeout(with_timeout(limit)),
            };
            return within(timeout, &scope.body);
        }
        Statement::WithContext(scope) if scope.on.is_none() => {
            let (elements, inner) = with_context(frame.callee(&scope.body), scope);
            return Action::Within(AnyScope::InPlace(with_elements(elements)), inner);
        }
        _ => return Action::Suspend,
    }
    Action::Done(Ok(0))
}

fn build(run: &Arc<Run>, builder: &Builder, kind: SpawnKind, context: &Context) {
    let scope = builder
        .scope
        .as_ref()
        .map_or_else(|| context.clone(), |name| lock(&run.tables).scopes[name].clone());
    let start = match builder.start {
        StartMode::Default => Start::Default,
        StartMode::Lazy => Start::Lazy,
        StartMode::Atomic => Start::Atomic,
        StartMode::Undispatched => Start::Undispatched,
    };
    let spawn = Spawn {
        kind,
        scope,
        elements: run.elements(builder.on, &builder.name, &builder.handler),
        start,
    };
    let handle = run.next_backend().spawn(spawn, Frame::root(run, &builder.body));
    let mut tables = lock(&run.tables);
    tables.built.push(handle.job().clone());
    if let Some(id) = &builder.id {
        tables.jobs.insert(id.clone(), handle);
    }
}

fn operate(run: &Arc<Run>, statement: &Statement, name: &Name, job: &Job) {
    match statement {
        Statement::Start(_) => {
            let started = job.start();
            run.trace(format_args!("start {name} {started}"));
        }
        Statement::Cancel(_) => job.cancel(),
        Statement::Probe(_) => {
            let state = match (job.is_active(), job.is_completed(), job.is_cancelled()) {
                (false, false, false) => "new",
                (true, false, false) => "active",
                (false, true, false) => "completed",
                (false, false, true) => "cancelling",
                (false, true, true) => "cancelled",
                (true, ..) => "contradictory",
            };
            run.trace(format_args!("probe {name} {state}"));
        }
        _ => {
            let (run, name) = (run.clone(), name.clone());
            job.invoke_on_completion(move |failure| match failure {
                None => run.trace(format_args!("completed {name} ok")),
                Some(exception) => {
                    run.trace_outcome(format_args!("completed {name}"), &Err(exception))
                }
            });
        }
    }
}

fn with_context(mut inner: Frame, scope: &WithContext) -> (Context, Frame) {
    let elements = inner.run.elements(scope.on, &scope.name, &scope.handler);
    inner.is_detached = scope.non_cancellable;
    (if scope.non_cancellable { elements + NonCancellable } else { elements }, inner)
}

/// The first phase of the statements of this layer that [`act`] leaves to suspend.
pub(super) fn suspend(
    frame: &Frame,
    statement: &Statement,
    current: &mut Current<'_>,
) -> Begin<i64, AnyWait> {
    fn valueless(
        operation: impl Operation<Output = ()>,
        current: &mut Current<'_>,
    ) -> Begin<i64, AnyWait> {
        begin(operation.map_result(|result| result.map(|()| 0)), current)
    }
    let run = &frame.run;
    match statement {
        Statement::Yield => valueless(yield_now(), current),
        Statement::Delay(ms) => valueless(delay(Duration::from_millis(*ms)), current),
        Statement::Join(name) | Statement::Await(name) => {
            match (statement, run.job(name, current.context())) {
                (_, None) => Begin::Ready(Ok(0)),
                (Statement::Await(_), Some(Handle::Deferred(deferred))) => {
                    begin(deferred.await_(), current)
                }
                (_, Some(handle)) => valueless(handle.job().join(), current),
            }
        }
        Statement::Send(send) => {
            valueless(run.channel(&send.channel).send(send.value.unwrap_or(frame.acc)), current)
        }
        Statement::Receive(name) => begin(run.channel(name).receive(), current),
        Statement::WithContext(scope) => {
            // On another dispatcher it is a coroutine of its own, with no caller whose locals must outlive it.
            let (elements, inner) = with_context(Frame::root(run, &scope.body), scope);
            run.next_backend().with_context(elements, inner, current)
        }
        Statement::SuspendCancellable(callback) => {
            let context = current.context().clone();
            begin(suspend_cancellable(|k| cancellable_block(frame, callback, k, &context)), current)
        }
        _ => unreachable!("`{}` is not valid here", statement.keyword()),
    }
}

fn cancellable_block(
    frame: &Frame,
    callback: &Callback,
    k: CancellableContinuation<i64>,
    context: &Context,
) -> Result<()> {
    let (run, slot) = (frame.run.clone(), callback.slot.clone());
    k.invoke_on_cancellation(move |exception| {
        run.trace(format_args!("cancelled {slot} {}", Described(exception)))
    });
    frame.run_block(callback, Slot::Cancellable(k), context)
}
