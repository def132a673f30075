//! Faults that take a stack.
#![allow(unsafe_code)]

use super::{Flaw, cast, has};
use crate::interpreter::AnyWait;
use crate::style::Direct;
use corobench_continuation::{
    Begin, Body, Context, Current, Exception, Operation, Result, suspend_or_return,
};
use corobench_stackful::Migrant;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// Stacks that are never pinned.
pub(super) struct FaultyStack;

/// A [`Migrant`] with its lifetimes hidden.
pub(super) trait Stack {
    fn context(&self) -> &Context;
    fn suspend(
        &mut self,
        begin: &mut dyn FnMut(&mut Current<'_>) -> Begin<i64, AnyWait>,
    ) -> Result<i64>;
}

impl Stack for Migrant<'_, '_> {
    fn context(&self) -> &Context {
        self.context()
    }

    fn suspend(
        &mut self,
        begin: &mut dyn FnMut(&mut Current<'_>) -> Begin<i64, AnyWait>,
    ) -> Result<i64> {
        match catch_unwind(AssertUnwindSafe(|| self.suspend(suspend_or_return(begin)))) {
            Ok(result) => result,
            Err(_) if has(Flaw::DropRunsCatch) => Err(Exception::cancellation()),
            Err(payload) => resume_unwind(payload),
        }
    }
}

impl Direct for FaultyStack {
    type Co<'a> = &'a mut dyn Stack;

    fn local<T: Send + 'static>(
        _: impl FnOnce(&mut Self::Co<'_>) -> Result<T> + 'static,
    ) -> impl Body<Output = T> {
        corobench_stackful::local(|_| {
            unreachable!("the interpreter makes only bodies that are `Send`")
        })
    }

    fn body<T: Send + 'static>(
        code: impl FnOnce(&mut Self::Co<'_>) -> Result<T> + Send + 'static,
    ) -> impl Body<Output = T> + Send {
        // SAFETY: the interpreter keeps only `Send` values across a suspension, and reads thread-locals out of line.
        unsafe { corobench_stackful::migrating(|stack| code(&mut (stack as &mut dyn Stack))) }
    }

    fn suspend<O: Operation<Output: Send>>(
        stack: &mut Self::Co<'_>,
        operation: O,
    ) -> Result<O::Output> {
        let mut operation = Some(operation.map_result(|result| result.map(cast)));
        stack
            .suspend(&mut |current| {
                crate::interpreter::begin(operation.take().expect("it begins once"), current)
            })
            .map(cast)
    }

    fn scope<R>(stack: &mut Self::Co<'_>, code: impl FnOnce(&Context) -> R) -> R {
        code(stack.context())
    }
}
