//! Ordinary recursive functions. Plain code, which has no coroutine, runs on them too.

use crate::interpreter::frame::Action;
use crate::interpreter::structured::AnyScope;
use crate::interpreter::{Frame, Interpreter, Returned};
use crate::scenario::Statement;
use crate::style::Direct;
use corobench_continuation::{Body, Context, Exception, Result};
use std::marker::PhantomData;
use std::thread::{self, ThreadId};

/// Room for [`DEPTH`](crate::scenario::limits::DEPTH) lists, with a wide margin. Only what is touched costs memory.
const STACK_BYTES: usize = if cfg!(debug_assertions) { 16 << 20 } else { 2 << 20 };

pub(crate) struct InDirectStyle<D>(pub PhantomData<fn() -> D>);

impl<D: Direct> Interpreter for InDirectStyle<D> {
    fn body<T: Returned>(frame: Frame) -> impl Body<Output = T> + Send {
        D::body_on_stack(STACK_BYTES, |co| function(&mut Coroutine::<D>(co), frame).map(T::of))
    }
}

/// What the code runs in.
trait Host {
    fn context(&mut self) -> Context;
    fn suspend(&mut self, frame: &Frame, statement: &Statement) -> Result<i64>;
    fn within(&mut self, scope: AnyScope, frame: Frame) -> Result<Option<i64>>;
}

struct Coroutine<'a, 'co, D: Direct>(&'a mut D::Co<'co>);

impl<D: Direct> Host for Coroutine<'_, '_, D> {
    fn context(&mut self) -> Context {
        D::scope(self.0, Context::clone)
    }

    fn suspend(&mut self, frame: &Frame, statement: &Statement) -> Result<i64> {
        let home = this_thread();
        let result = D::suspend(self.0, frame.operation(statement));
        if this_thread() != home {
            frame.run.observe(|observation| observation.migrations += 1);
        }
        result
    }

    fn within(&mut self, scope: AnyScope, frame: Frame) -> Result<Option<i64>> {
        D::within(self.0, scope, |co| function(&mut Coroutine::<D>(co), frame))
    }
}

/// Out of line, or the compiler could reuse its answer across the suspension.
#[inline(never)]
fn this_thread() -> ThreadId {
    thread::current().id()
}

struct Plain<'a>(&'a Context);

impl Host for Plain<'_> {
    fn context(&mut self) -> Context {
        self.0.clone()
    }

    fn suspend(&mut self, _: &Frame, statement: &Statement) -> Result<i64> {
        unreachable!("`{}` is not valid in plain code", statement.keyword())
    }

    fn within(&mut self, _: AnyScope, _: Frame) -> Result<Option<i64>> {
        unreachable!("a scope is not valid in plain code")
    }
}

pub(in crate::interpreter) fn run_plain(
    frame: &mut Frame,
    statements: &[Statement],
    context: &Context,
) -> Result<()> {
    list(&mut Plain(context), frame, statements, None)
}

fn function(host: &mut impl Host, mut frame: Frame) -> Result<i64> {
    let body = frame.body.clone();
    list(host, &mut frame, &body, None)?;
    Ok(frame.acc)
}

fn list(
    host: &mut impl Host,
    frame: &mut Frame,
    statements: &[Statement],
    caught: Option<&Exception>,
) -> Result<()> {
    for statement in statements {
        let action = frame.act(statement, &host.context());
        let value = match action {
            Action::Done(outcome) => outcome?,
            Action::Rethrow => return Err(caught.expect(super::RETHROW).clone()),
            Action::Call(callee) => function(host, callee)?,
            Action::Within(scope, callee) => host.within(scope, callee)?.unwrap_or(0),
            Action::Suspend => host.suspend(frame, statement)?,
            Action::Repeat(repeat) => {
                (0..repeat.times).try_for_each(|_| list(host, frame, &repeat.body, caught))?;
                0
            }
            Action::Try(attempt) => {
                let mut outcome = list(host, frame, &attempt.body, caught);
                if let Err(exception) = &outcome
                    && let Some(catch) = frame.catcher(attempt, exception)
                {
                    outcome = list(host, frame, catch, Some(exception));
                }
                list(host, frame, &attempt.finally, caught).and(outcome)?;
                0
            }
        };
        frame.add(value);
    }
    Ok(())
}
