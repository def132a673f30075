//! The statements of the core layer, on `corobench_continuation`.

use super::exceptions::Described;
use super::run::{Run, Slot, Threads};
use super::styles::run_plain;
use super::{AnyWait, Frame, begin};
use crate::scenario::{self, Coroutine, Form, Key, Name, Query, Scenario, Statement, Suspend};
use corobench_continuation::{
    Begin, Body, Context, Continuation, CoroutineId, Current, Element, Interception, Interceptor,
    Result, ResumeKind, Runnable, SafeContinuation, Suspended, create_coroutine,
    create_coroutine_unintercepted, from_cps, from_function, lock, park,
    start_coroutine_unintercepted_or_return, suspend_coroutine, suspend_or_return,
};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};

pub(super) fn run(run: &Arc<Run>, scenario: &Scenario) {
    if let Err(exception) =
        run_plain(&mut Frame::root(run, &scenario.main), &scenario.main, Context::empty_ref())
    {
        run.trace(format_args!("main failed {}", Described(&exception)));
    }
    drain(run);
    run.trace_end(run.unfinished.load(Relaxed));
    let held = run.take_held();
    on_some_thread(run, || drop(held));
}

/// Does `work` here or, in a run with two threads, on the one whose turn it is.
pub(super) fn on_some_thread<T: Send + 'static>(
    run: &Run,
    work: impl FnOnce() -> T + Send + 'static,
) -> T {
    let Some(courier) = &run.courier else { return work() };
    let (reply, result) = mpsc::channel();
    courier.take_turn(move || _ = reply.send(work()));
    result.recv().expect("the turn is over")
}

/// The three ways to make a coroutine of a body.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Start {
    Unintercepted,
    Safe,
    OrReturn,
}

/// What each of them gives.
pub(crate) enum Started {
    Unintercepted(Suspended<()>),
    Safe(SafeContinuation<()>),
    Returned(Result<i64>),
    Suspended,
}

impl Start {
    pub fn apply(
        self,
        body: impl Body<Output = i64>,
        completion: impl Continuation<i64> + Send,
    ) -> Started {
        match self {
            Start::Unintercepted => {
                Started::Unintercepted(create_coroutine_unintercepted(body, completion))
            }
            Start::Safe => Started::Safe(create_coroutine(body, completion)),
            Start::OrReturn => start_coroutine_unintercepted_or_return(body, completion)
                .map_or(Started::Suspended, Started::Returned),
        }
    }
}

/// The completion of a coroutine.
#[derive(Clone)]
pub(crate) struct Done {
    run: Arc<Run>,
    id: Name,
    pub context: Context,
}

impl Continuation<i64> for Done {
    fn context(&self) -> &Context {
        &self.context
    }

    fn transfer(self, result: Result<i64>) -> Option<Runnable> {
        self.run.unfinished.fetch_sub(1, Relaxed);
        self.run.trace_outcome(format_args!("done {}", self.id), &result);
        None
    }
}

/// `create` and `start_or_return`.
pub(super) fn start(run: &Arc<Run>, source: &Coroutine, how: Start) -> Result<i64> {
    let id = &source.id;
    let context = plus(Context::empty(), &source.context, |element| Tracer {
        run: run.clone(),
        id: id.clone(),
        lifecycle: source.lifecycle,
        element,
    });
    let completion = Done { run: run.clone(), id: id.clone(), context };
    let mut frame = Frame::root(run, &source.body);
    frame.acc = source.receiver.unwrap_or(0);
    run.unfinished.fetch_add(1, Relaxed);
    let backend = run.next_backend();
    let started = match source.form {
        Form::Lambda => backend.start(how, frame, completion),
        Form::Reference => {
            let backend = backend.clone();
            how.apply(
                from_function(move || suspend_or_return(move |_| Begin::Wait(backend.call(frame)))),
                completion,
            )
        }
        Form::Cps => how.apply(from_cps(|current| hand_written(frame, current)), completion),
    };
    match started {
        Started::Unintercepted(k) => run.bind(id, Slot::Start(k)),
        Started::Safe(k) => run.bind(id, Slot::SafeStart(k)),
        Started::Suspended => run.trace(format_args!("suspended {id}")),
        Started::Returned(result) => {
            run.unfinished.fetch_sub(1, Relaxed);
            return result.inspect(|value| run.trace(format_args!("returned {id} {value}")));
        }
    }
    Ok(0)
}

fn hand_written(mut frame: Frame, current: &mut Current<'_>) -> Begin<i64, AnyWait> {
    let body = frame.body.clone();
    let (plain, tail_call) = match &*body {
        [plain @ .., Statement::Suspend(tail_call)] => (plain, Some(tail_call)),
        plain => (plain, None),
    };
    match (run_plain(&mut frame, plain, current.context()), tail_call) {
        (Ok(()), Some(tail_call)) => suspend(&frame.run, tail_call, current),
        (outcome, _) => Begin::Ready(outcome.map(|()| frame.acc)),
    }
}

pub(super) fn suspend(
    run: &Arc<Run>,
    suspend: &Suspend,
    current: &mut Current<'_>,
) -> Begin<i64, AnyWait> {
    let result = match suspend {
        Suspend::Return(value) => Ok(*value),
        Suspend::Throw(name) => Err(run.exception(name)),
        Suspend::Park(slot) => {
            let (run, slot) = (run.clone(), slot.clone());
            return begin(park(move |k| run.bind(&slot, Slot::Raw(k))), current);
        }
    };
    let (Threads::Racing, Some(courier)) = (run.threads, &run.courier) else {
        return Begin::Ready(result);
    };
    let race = |k: SafeContinuation<i64>| {
        courier.send(|| k.resume_with(result));
        Ok(())
    };
    begin(suspend_coroutine(race), current)
}

pub(super) fn drain(run: &Run) {
    let next = || lock(&run.held).queue.pop_front();
    while let Some((id, runnable)) = next() {
        run.trace(format_args!("run {id}"));
        on_some_thread(run, || runnable.run());
    }
}

/// The interceptor `inline` or `queue`, for one coroutine.
struct Tracer {
    run: Arc<Run>,
    id: Name,
    lifecycle: bool,
    element: scenario::Element,
}

impl Interceptor for Tracer {
    fn resume(&self, runnable: Runnable, _: ResumeKind) -> Option<Runnable> {
        self.run.trace(format_args!("dispatch {}", self.id));
        if self.element == scenario::Element::Inline {
            return Some(runnable);
        }
        lock(&self.run.held).queue.push_back((self.id.clone(), runnable));
        None
    }

    fn intercept(&self, _: CoroutineId, _: &Context) {
        if self.lifecycle {
            self.run.trace(format_args!("intercept {}", self.id));
        }
    }

    fn release(&self, _: CoroutineId, _: &Context) {
        // A coroutine that is destroyed is released too, which is no code of its own.
        if self.lifecycle && !self.run.has_ended() {
            self.run.trace(format_args!("release {}", self.id));
        }
    }
}

/// A context's key is a type, so each of `x`, `y` and `z` has its own.
#[derive(Debug)]
struct Number<const KEY: char>(scenario::Element);

impl<const KEY: char> Element for Number<KEY> {}

fn plus(
    context: Context,
    elements: &[scenario::Element],
    interceptor: impl Fn(scenario::Element) -> Tracer,
) -> Context {
    elements.iter().fold(context, |context, &element| match element.key() {
        Key::X => context + Number::<'x'>(element),
        Key::Y => context + Number::<'y'>(element),
        Key::Z => context + Number::<'z'>(element),
        _ => context + Interception::new(interceptor(element)),
    })
}

pub(super) fn query(run: &Arc<Run>, query: &Query, context: &Context) {
    let context = plus(context.clone(), &query.plus, |element| Tracer {
        run: run.clone(),
        id: Name::SELF,
        lifecycle: false,
        element,
    });
    let context = query.minus.iter().fold(context, |context, key| match key {
        Key::X => context.minus_key::<Number<'x'>>(),
        Key::Y => context.minus_key::<Number<'y'>>(),
        Key::Z => context.minus_key::<Number<'z'>>(),
        _ => context.minus_key::<Interception>(),
    });
    let shown = match query.get {
        None => context.fold(String::new(), |shown, element| shown + &show(element)),
        Some(Key::X) => show_one::<Number<'x'>>(&context),
        Some(Key::Y) => show_one::<Number<'y'>>(&context),
        Some(Key::Z) => show_one::<Number<'z'>>(&context),
        Some(_) => show_one::<Interception>(&context),
    };
    run.trace(format_args!("context{}", if shown.is_empty() { " none" } else { &shown }));
}

fn show_one<E: Element>(context: &Context) -> String {
    context.get::<E>().map_or_else(String::new, |element| show(element))
}

/// With a space before it.
fn show(element: &dyn Element) -> String {
    let source = (element.downcast_ref::<Number<'x'>>().map(|number| number.0))
        .or_else(|| Some(element.downcast_ref::<Number<'y'>>()?.0))
        .or_else(|| Some(element.downcast_ref::<Number<'z'>>()?.0))
        .or_else(|| {
            Some(element.downcast_ref::<Interception>()?.downcast_ref::<Tracer>()?.element)
        });
    source.map_or_else(|| " unexpected".into(), |source| format!(" {source}"))
}
