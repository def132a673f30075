//! The handles that own a coroutine which is waiting for its result.

use std::fmt;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use super::header::{Coroutine, flags};
use super::parcel::Parcel;
use super::then::{Receive, Then};
use super::{FramePtr, Resume, ResumePoint, Start};
use crate::home::Home;
use crate::{Begin, Body, Context, Continuation, CoroutineId, Current, Intercepted};
use crate::{ProbeEvent, Result, Runnable, Wait};

/// A suspended coroutine of any backend, waiting for a `T`. One word.
///
/// This is Kotlin's raw continuation: resuming it runs the coroutine in place, with no interceptor.
/// If it is pinned to another thread, it is posted there instead.
///
/// Dropping it destroys the coroutine. It is `Send` only if `T` is:
///
/// ```compile_fail,E0277
/// fn send(k: corobench_continuation::Suspended<std::rc::Rc<u8>>) {
///     std::thread::spawn(move || drop(k));
/// }
/// ```
#[must_use = "dropping a continuation destroys its coroutine"]
#[repr(transparent)]
pub struct Suspended<T> {
    coroutine: Coroutine,
    expects: PhantomData<fn(T) -> T>,
}

// SAFETY: by rule 3, whatever in the coroutine is not `Send` is only touched at its home.
unsafe impl<T: Send> Send for Suspended<T> {}
// SAFETY: a shared reference gives only the context, which is `Sync`, and the home.
unsafe impl<T> Sync for Suspended<T> {}

impl<T: 'static> Suspended<T> {
    /// # Safety
    /// The caller gives up `coroutine`, whose top link expects a `T`.
    #[inline(always)]
    pub(super) unsafe fn new(coroutine: Coroutine) -> Self {
        Self { coroutine, expects: PhantomData }
    }

    #[inline(always)]
    fn release(self) -> Coroutine {
        ManuallyDrop::new(self).coroutine
    }

    /// Stores the result, for the coroutine to go on with when it is run.
    #[inline(always)]
    pub fn prepare(self, result: Result<T>) -> Runnable {
        // SAFETY: we own the coroutine, which expects a `T`.
        unsafe { Runnable::new(self.release(), Parcel::pack(result)) }
    }

    /// The same continuation, to be resumed through the context's interceptor.
    #[inline]
    pub fn intercepted(self) -> Intercepted<T> {
        self.coroutine.intercept();
        Intercepted(self)
    }

    /// Resumes the coroutine here.
    ///
    /// # Errors
    /// Hands both arguments back if it is pinned to another thread.
    #[inline]
    pub fn try_resume(self, result: Result<T>) -> Result<(), (Self, Result<T>)> {
        if self.coroutine.distant_home().is_some() {
            return Err((self, result));
        }
        self.resume_with(result);
        Ok(())
    }

    /// Pins a coroutine that was created on this thread, and has not started.
    pub(crate) fn pin_to_current_thread(&mut self) {
        self.coroutine.pin();
    }

    /// The thread that the coroutine is pinned to.
    #[inline]
    pub fn home(&self) -> Option<Home> {
        self.coroutine.home()
    }

    /// Which coroutine this is.
    #[inline]
    pub fn id(&self) -> CoroutineId {
        self.coroutine.id()
    }

    /// The handle as a pointer, for a list of coroutines that wait for different types.
    #[inline(always)]
    pub fn into_raw(self) -> NonNull<()> {
        self.release().0.cast()
    }

    /// The inverse of [`into_raw`](Self::into_raw).
    ///
    /// # Safety
    /// `raw` came from there, and is used once. If it came from another `T`, the result is only
    /// dropped or resumed with an exception.
    #[inline(always)]
    pub unsafe fn from_raw(raw: NonNull<()>) -> Self {
        // SAFETY: by the contract.
        unsafe { Self::new(Coroutine(raw.cast())) }
    }
}

impl<T: 'static> Continuation<T> for Suspended<T> {
    #[inline(always)]
    fn context(&self) -> &Context {
        self.coroutine.context()
    }

    #[inline(always)]
    fn transfer(self, result: Result<T>) -> Option<Runnable> {
        Some(self.prepare(result))
    }

    #[inline(always)]
    fn resume_with(self, result: Result<T>) {
        let next = if self.coroutine.is_open() {
            // SAFETY: we own the coroutine, which expects a `T` and may run here.
            unsafe { self.release().enter(Parcel::pack(result)) }
        } else {
            std::hint::cold_path();
            self.transfer(result)
        };
        if let Some(next) = next {
            next.run_out_of_line();
        }
    }
}

impl<T> Drop for Suspended<T> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: we own the coroutine, and a runnable that is dropped delivers nothing.
        drop(unsafe { Runnable::new(self.coroutine, Parcel::pack(Ok(()))) });
    }
}

impl<T> fmt::Debug for Suspended<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Suspended").field(&self.coroutine.id()).finish()
    }
}

/// A coroutine that has just left its frames to [`Wait`] for a `T`. It does not count as suspended
/// until [`suspend`](Self::suspend) is called.
#[must_use = "dropping the caller destroys its coroutine"]
pub struct Caller<T> {
    coroutine: Suspended<T>,
    on_this_thread: PhantomData<*const ()>,
}

impl<T: 'static> Caller<T> {
    /// # Safety
    /// As [`Suspended::new`], and the coroutine may run on this thread.
    #[inline(always)]
    pub(super) unsafe fn new(coroutine: Coroutine) -> Self {
        // SAFETY: by the contract.
        Self { coroutine: unsafe { Suspended::new(coroutine) }, on_this_thread: PhantomData }
    }

    /// The coroutine's context.
    #[inline(always)]
    pub fn context(&self) -> &Context {
        self.coroutine.context()
    }

    pub(crate) fn current(&mut self) -> Current<'_> {
        // SAFETY: we own the coroutine on a thread where it may run, and its frames are waiting.
        unsafe { Current::new(self.coroutine.coroutine) }
    }

    /// Suspends the coroutine.
    #[inline(always)]
    pub fn suspend(self) -> Suspended<T> {
        #[cold]
        fn note_suspension(coroutine: Coroutine) {
            coroutine.set(flags::MAY_RETURN, false);
            if coroutine.has(flags::PROBED) {
                coroutine.set(flags::ASLEEP, true);
                coroutine.report(ProbeEvent::Suspended);
            }
        }
        let coroutine = self.coroutine.release();
        if coroutine.has(flags::PROBED | flags::MAY_RETURN) {
            note_suspension(coroutine);
        }
        // SAFETY: it is the handle that we have just released.
        unsafe { Suspended::new(coroutine) }
    }

    /// Goes on with `result`, without having suspended.
    #[inline(always)]
    pub fn proceed(self, result: Result<T>) -> Runnable {
        self.coroutine.prepare(result)
    }

    /// Goes on by calling `body`, whose result the coroutine then receives.
    #[inline]
    pub fn call<B: Body<Output = T>>(self, body: B) -> Runnable {
        if B::LOCAL
            && let Err(exception) = self.coroutine.coroutine.try_pin()
        {
            return self.proceed(Err(exception));
        }
        // SAFETY: `Start` expects `()`, and the body is `Send` or has just pinned the coroutine.
        unsafe { self.push::<B, Start, ()>(body) }.proceed(Ok(()))
    }

    /// Waits for a `U` instead, and runs `next` inside the coroutine to get from that to the `T`.
    #[inline]
    pub fn then<U: Send + 'static, W: Wait<T>>(
        self,
        next: impl FnOnce(Result<U>, &mut Current<'_>) -> Begin<T, W> + Send + 'static,
    ) -> Caller<U> {
        // SAFETY: `Receive` expects a `U`, and both that and the closure are `Send`.
        unsafe { self.push::<_, Receive, U>(Then::new(next)) }
    }

    /// # Safety
    /// `P` expects a `U`, and rule 3 holds with `body` added.
    #[inline(always)]
    unsafe fn push<B: Body<Output = T>, P: ResumePoint<B>, U: 'static>(self, body: B) -> Caller<U> {
        let coroutine = self.coroutine.release();
        let frame = FramePtr::allocate(body);
        // SAFETY: the old top expects the body's output; the rest is the contract.
        unsafe {
            frame.caller().write(coroutine.top.replace(frame.link(Resume::at::<P>())));
            Caller::new(coroutine)
        }
    }
}
