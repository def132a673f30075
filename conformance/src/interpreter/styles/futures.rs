//! Recursive `async` functions: [`direct`](super::direct), with `await`.

use crate::interpreter::frame::Action;
use crate::interpreter::{Frame, Interpreter, Returned};
use crate::scenario::Statement;
use crate::style::Futures;
use corobench_continuation::{Body, Context, Exception, Result};
use std::marker::PhantomData;
use std::pin::Pin;

pub(crate) struct InFutures<F>(pub PhantomData<fn() -> F>);

impl<F: Futures> Interpreter for InFutures<F> {
    fn body<T: Returned>(frame: Frame) -> impl Body<Output = T> + Send {
        F::body(|co| async move { function::<F>(&co, frame).await.map(T::of) })
    }
}

async fn function<F: Futures>(co: &F::Co, mut frame: Frame) -> Result<i64> {
    let body = frame.body.clone();
    list::<F>(co, &mut frame, &body, None).await?;
    Ok(frame.acc)
}

fn list<'a, F: Futures>(
    co: &'a F::Co,
    frame: &'a mut Frame,
    statements: &'a [Statement],
    caught: Option<&'a Exception>,
) -> Pin<Box<dyn Future<Output = Result<()>> + Send + 'a>> {
    Box::pin(async move {
        for statement in statements {
            let action = frame.act(statement, &F::scope(co, Context::clone));
            let value = match action {
                Action::Done(outcome) => outcome?,
                Action::Rethrow => return Err(caught.expect(super::RETHROW).clone()),
                Action::Call(callee) => function::<F>(co, callee).await?,
                Action::Within(scope, callee) => {
                    F::within(co, scope, |co| async move { function::<F>(&co, callee).await })
                        .await?
                        .unwrap_or(0)
                }
                Action::Suspend => F::suspend(co, frame.operation(statement)).await?,
                Action::Repeat(repeat) => {
                    for _ in 0..repeat.times {
                        list::<F>(co, frame, &repeat.body, caught).await?;
                    }
                    0
                }
                Action::Try(attempt) => {
                    let mut outcome = list::<F>(co, frame, &attempt.body, caught).await;
                    if let Err(exception) = &outcome
                        && let Some(catch) = frame.catcher(attempt, exception)
                    {
                        outcome = list::<F>(co, frame, catch, Some(exception)).await;
                    }
                    list::<F>(co, frame, &attempt.finally, caught).await.and(outcome)?;
                    0
                }
            };
            frame.add(value);
        }
        Ok(())
    })
}
