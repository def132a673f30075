//! Deciding where and when a resumed coroutine runs.

use std::any::Any;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use crate::raw::runnable::Courier;
use crate::{Context, CoroutineId, Element, Runnable};

/// Kotlin's `ContinuationInterceptor`. Put one in a context with [`Interception::new`].
///
/// It is asked once per coroutine, not once per frame: [`intercept`](Self::intercept) comes before
/// the first intercepted resume, and [`release`](Self::release) before the completion.
pub trait Interceptor: Any + Send + Sync {
    /// Takes an intercepted resume. Keep it to [run](Runnable::run) later or elsewhere, or return it
    /// to have it run now, without growing the stack.
    fn resume(&self, runnable: Runnable, kind: ResumeKind) -> Option<Runnable>;

    /// The coroutine's continuation is intercepted for the first time.
    fn intercept(&self, _coroutine: CoroutineId, _context: &Context) {}

    /// A coroutine that was intercepted is about to complete, or is being destroyed.
    fn release(&self, _coroutine: CoroutineId, _context: &Context) {}

    /// Return false to be spared the calls to `intercept` and `release`.
    fn follows_lifecycle() -> bool
    where
        Self: Sized,
    {
        true
    }

    /// Whether a coroutine pinned to this thread could go on running under this interceptor.
    fn owns_current_thread(&self) -> bool {
        true
    }

    /// A function to call in place of [`resume`](Self::resume), such as a push to a thread-local queue.
    ///
    /// The coroutine that `resume` is given may hold the last reference to the interceptor, so each
    /// call must take another: two atomic operations. A plain function needs none.
    fn shortcut(&self) -> Option<fn(Runnable, ResumeKind)> {
        None
    }
}

/// Why a coroutine is being resumed. Plain interceptors can ignore this; schedulers act on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResumeKind {
    /// Deliver the result as it is.
    Plain,
    /// If the coroutine's job is cancelled by the time it runs, deliver that instead of a value.
    Cancellable,
    /// Cancellable, and the coroutine has not run yet.
    Start,
    /// Cancellable, and the coroutine wants others to run first.
    Yield,
}

/// The context element that holds an [`Interceptor`]. Two are equal if they hold the same one.
#[derive(Clone)]
pub struct Interception {
    interceptor: Arc<dyn Interceptor>,
    pub(crate) follows_lifecycle: bool,
    pub(crate) courier: Courier,
}

impl Interception {
    /// Makes `interceptor` a context element.
    pub fn new(interceptor: impl Interceptor) -> Self {
        Arc::new(interceptor).into()
    }

    /// The interceptor, if it is an `I`.
    pub fn downcast_ref<I: Interceptor>(&self) -> Option<&I> {
        (&*self.interceptor as &dyn Any).downcast_ref()
    }
}

impl<I: Interceptor> From<Arc<I>> for Interception {
    fn from(interceptor: Arc<I>) -> Self {
        Self {
            follows_lifecycle: I::follows_lifecycle(),
            courier: Courier::to(&interceptor),
            interceptor,
        }
    }
}

impl Element for Interception {}

impl Deref for Interception {
    type Target = dyn Interceptor;

    #[inline]
    fn deref(&self) -> &dyn Interceptor {
        &*self.interceptor
    }
}

impl PartialEq for Interception {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.interceptor, &other.interceptor)
    }
}

impl Eq for Interception {}

impl fmt::Debug for Interception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Interception({:p})", Arc::as_ptr(&self.interceptor).cast::<()>())
    }
}
