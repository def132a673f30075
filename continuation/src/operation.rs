//! Suspending operations, written once for every backend.

use std::marker::PhantomData;

use crate::{Body, Caller, Context, Current, Result, Runnable, Suspended};

/// Something that a coroutine can wait for: a delay, a join, a callback.
///
/// It has two phases. [`begin`](Self::begin) runs inside the coroutine, may borrow from it, and runs
/// any user code. If it answers [`Begin::Wait`], the coroutine leaves its frame or stack, and only
/// then is the [`Wait`] given the continuation. So nobody can resume a coroutine that is still running.
#[must_use = "an operation does nothing until a coroutine suspends on it"]
pub trait Operation: Sized {
    /// What the coroutine goes on with.
    type Output: 'static;
    /// The second phase.
    type Wait: Wait<Self::Output>;

    /// The first phase.
    fn begin(self, current: &mut Current<'_>) -> Begin<Self::Output, Self::Wait>;

    /// Passes the result, failure included, through `convert` before the coroutine sees it.
    fn map_result<T, F: FnOnce(Result<Self::Output>) -> Result<T>>(
        self,
        convert: F,
    ) -> Mapped<Self, F, Self::Output> {
        Mapped(self, convert, PhantomData)
    }
}

/// An operation, or its wait, whose result of type `T` is converted. See [`Operation::map_result`].
#[must_use = "an operation does nothing until a coroutine suspends on it"]
pub struct Mapped<Inner, F, T>(Inner, F, PhantomData<fn(T)>);

impl<O: Operation<Output = T>, F, T: Send + 'static, U: 'static> Operation for Mapped<O, F, T>
where
    F: FnOnce(Result<T>) -> Result<U> + Send + 'static,
{
    type Output = U;
    type Wait = Mapped<O::Wait, F, T>;

    fn begin(self, current: &mut Current<'_>) -> Begin<U, Self::Wait> {
        self.0.begin(current).map_result(self.1)
    }
}

impl<W: Wait<T>, F, T: Send + 'static, U: 'static> Wait<U> for Mapped<W, F, T>
where
    F: FnOnce(Result<T>) -> Result<U> + Send + 'static,
{
    fn wait(self, caller: Caller<U>) -> Option<Runnable> {
        let Mapped(wait, convert, _) = self;
        wait.wait(caller.then(|result, _| Begin::<U, !>::Ready(convert(result))))
    }
}

/// The answer of [`Operation::begin`].
#[must_use]
pub enum Begin<T, W> {
    /// Go on at once with this result.
    Ready(Result<T>),
    /// Leave the coroutine and run this: Kotlin's `COROUTINE_SUSPENDED`.
    Wait(W),
}

impl<T, W> Begin<T, W> {
    /// Passes the result, now or when it comes, through `convert`.
    pub fn map_result<U, F: FnOnce(Result<T>) -> Result<U>>(
        self,
        convert: F,
    ) -> Begin<U, Mapped<W, F, T>> {
        match self {
            Self::Ready(result) => Begin::Ready(convert(result)),
            Self::Wait(wait) => Begin::Wait(Mapped(wait, convert, PhantomData)),
        }
    }
}

/// The second phase of an [`Operation`]. It runs outside the coroutine, so a panic in it goes to
/// whoever resumed the coroutine last. Closures of the same signature implement it.
pub trait Wait<T>: 'static {
    /// Takes the coroutine, and returns whatever should run next on this thread.
    fn wait(self, caller: Caller<T>) -> Option<Runnable>;
}

impl<T, F: FnOnce(Caller<T>) -> Option<Runnable> + 'static> Wait<T> for F {
    #[inline(always)]
    fn wait(self, caller: Caller<T>) -> Option<Runnable> {
        self(caller)
    }
}

/// For operations that never wait.
impl<T> Wait<T> for ! {
    fn wait(self, _: Caller<T>) -> Option<Runnable> {
        match self {}
    }
}

/// The operation whose first phase is `begin`: Kotlin's `suspendCoroutineUninterceptedOrReturn`.
///
/// ```
/// use corobench_continuation::{Begin, Continuation, Operation, Park, Suspended, suspend_or_return};
///
/// fn cached_or_fetched(cached: Option<u32>) -> impl Operation<Output = u32> {
///     suspend_or_return(move |_| match cached {
///         Some(value) => Begin::Ready(Ok(value)),
///         None => Begin::Wait(Park(|k: Suspended<u32>| drop(std::thread::spawn(|| k.resume(7))))),
///     })
/// }
/// ```
#[inline(always)]
pub fn suspend_or_return<T: 'static, W: Wait<T>>(
    begin: impl FnOnce(&mut Current<'_>) -> Begin<T, W>,
) -> impl Operation<Output = T> {
    FromFn(begin, PhantomData)
}

struct FromFn<F, B>(F, PhantomData<fn() -> B>);

impl<T: 'static, W: Wait<T>, F: FnOnce(&mut Current<'_>) -> Begin<T, W>> Operation
    for FromFn<F, Begin<T, W>>
{
    type Output = T;
    type Wait = W;

    #[inline(always)]
    fn begin(self, current: &mut Current<'_>) -> Begin<T, W> {
        (self.0)(current)
    }
}

/// The [`Wait`] that suspends, and gives the raw continuation to a closure.
pub struct Park<F>(pub F);

impl<T: 'static, F: FnOnce(Suspended<T>) + 'static> Wait<T> for Park<F> {
    #[inline(always)]
    fn wait(self, caller: Caller<T>) -> Option<Runnable> {
        (self.0)(caller.suspend());
        None
    }
}

/// Always suspends, and gives the raw continuation to `keep`.
#[inline(always)]
pub fn park<T: 'static>(keep: impl FnOnce(Suspended<T>) + 'static) -> impl Operation<Output = T> {
    suspend_or_return(|_| Begin::Wait(Park(keep)))
}

/// Never suspends: computes a result from the coroutine's context.
#[inline(always)]
pub fn inspect<T: 'static>(
    compute: impl FnOnce(&Context) -> Result<T>,
) -> impl Operation<Output = T> {
    suspend_or_return(|current| Begin::<T, !>::Ready(compute(current.context())))
}

/// Calls `body`, which may be of any backend, as part of the same coroutine. A call is not a
/// suspension. A stackful or `local` callee pins the coroutine for good.
#[inline]
pub fn call<B: Body>(body: B) -> impl Operation<Output = B::Output> {
    suspend_or_return(|_| Begin::Wait(|caller: Caller<B::Output>| Some(caller.call(body))))
}
