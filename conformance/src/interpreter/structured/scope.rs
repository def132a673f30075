//! The scope statements, as one type.

use crate::interpreter::run::Run;
use corobench_continuation::{Begin, Context, Current, Exception, Result, Scope};
use corobench_runtime::{InPlace, OrNone, Timeout};
use std::sync::Arc;

/// Any of the runtime's scopes, so that each style enters them in one place. `None` is a timeout that was absorbed.
pub(in crate::interpreter) enum AnyScope {
    InPlace(InPlace),
    Timeout(Timeout),
    OrNone(OrNone, Arc<Run>),
}

impl Scope for AnyScope {
    type Output<T> = Option<T>;
    type Wait = <InPlace as Scope>::Wait;

    fn enter(&mut self, current: &mut Current<'_>) -> Result<Context> {
        match self {
            AnyScope::InPlace(scope) => scope.enter(current),
            AnyScope::Timeout(scope) => scope.enter(current),
            AnyScope::OrNone(scope, _) => scope.enter(current),
        }
    }

    fn exit(
        &mut self,
        failure: Option<Exception>,
        current: &mut Current<'_>,
    ) -> Begin<(), Self::Wait> {
        match self {
            AnyScope::InPlace(scope) => scope.exit(failure, current),
            AnyScope::Timeout(scope) => scope.exit(failure, current),
            AnyScope::OrNone(scope, _) => scope.exit(failure, current),
        }
    }

    fn conclude<T>(self, result: Result<T>) -> Result<Option<T>> {
        match self {
            AnyScope::InPlace(scope) => scope.conclude(result).map(Some),
            AnyScope::Timeout(scope) => scope.conclude(result).map(Some),
            AnyScope::OrNone(scope, run) => scope.conclude(result).inspect(|value| {
                if value.is_none() {
                    run.trace("timed_out");
                }
            }),
        }
    }
}
