//! Context elements other than jobs and dispatchers.

use std::fmt;
use std::sync::Arc;

use corobench_continuation::raw::LentContext;
use corobench_continuation::{Context, Element, Exception};

use crate::Job;

/// A name for messages and [dumps](crate::DebugProbes). Children inherit it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CoroutineName(Arc<str>);

impl CoroutineName {
    /// The element for `name`.
    pub fn new(name: impl Into<Arc<str>>) -> Self {
        Self(name.into())
    }

    /// The name.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Element for CoroutineName {}

/// Receives the failures of `launch`ed coroutines that no parent takes: Kotlin's
/// `CoroutineExceptionHandler`. Without one they are printed to stderr.
#[derive(Clone)]
pub struct ExceptionHandler(Arc<Handle>);

type Handle = dyn Fn(&Context, &Exception) + Send + Sync;

impl ExceptionHandler {
    /// The element that calls `handle` with the failed coroutine's context and its exception.
    pub fn new(handle: impl Fn(&Context, &Exception) + Send + Sync + 'static) -> Self {
        Self(Arc::new(handle))
    }

    pub(crate) fn handle(&self, context: &Context, failure: &Exception) {
        self.0(context, failure);
    }
}

impl Element for ExceptionHandler {}

impl fmt::Debug for ExceptionHandler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ExceptionHandler")
    }
}

/// Given to [`with_context`](crate::with_context) or [`with_elements`](crate::with_elements), cuts the
/// code off from its caller's job, so that cleanup can suspend in a coroutine that has been cancelled.
#[derive(Clone, Copy, Debug)]
pub struct NonCancellable;

impl Element for NonCancellable {}

/// What a child's context starts from: `inherited + added`, with no job if that is [`NonCancellable`].
pub(crate) fn inherit(inherited: &Context, added: &Context) -> Context {
    match added.get::<NonCancellable>() {
        Some(_) => inherited.plus(added).minus_key::<NonCancellable>().minus_key::<Job>(),
        None => LentContext::base(inherited, added),
    }
}
