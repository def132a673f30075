//! The smallest frame: one closure, which may wait once.

use std::marker::PhantomData;

use super::{Exit, FramePtr, Parcel, Resume, ResumePoint, Turn};
use crate::{Begin, Body, Caller, Current, Result, Runnable, Wait};

/// Takes a `U`, calls a closure with it, and ends with the `T` that the closure returns or waits for.
pub struct Then<F, U, T, W>(Option<F>, Invariant<(U, T, W)>);

type Invariant<T> = PhantomData<fn(T) -> T>;

impl<F, U, T, W> Then<F, U, T, W> {
    #[inline]
    pub(crate) fn new(next: F) -> Self
    where
        F: FnOnce(Result<U>, &mut Current<'_>) -> Begin<T, W>,
    {
        Self(Some(next), PhantomData)
    }
}

// SAFETY: the closure is `Send`. `T` is too, or is what the frame below was already waiting for.
unsafe impl<F, U: 'static, T: 'static, W: Wait<T>> Body for Then<F, U, T, W>
where
    F: FnOnce(Result<U>, &mut Current<'_>) -> Begin<T, W> + Send + 'static,
{
    type Output = T;

    #[inline]
    unsafe fn start(frame: FramePtr<Self>, result: Parcel, turn: Turn<'_>) -> Exit<T> {
        // SAFETY: the only `Then`s that are given out as bodies take `()`.
        unsafe {
            Exit::unless_failed(result, || Receive::resume(frame, Parcel::pack(Ok(())), turn))
        }
    }
}

/// Expects the `U`.
pub(super) struct Receive;

impl<F, U: 'static, T: 'static, W: Wait<T>> ResumePoint<Then<F, U, T, W>> for Receive
where
    F: FnOnce(Result<U>, &mut Current<'_>) -> Begin<T, W> + Send + 'static,
{
    #[inline]
    unsafe fn resume(
        frame: FramePtr<Then<F, U, T, W>>,
        result: Parcel,
        mut turn: Turn<'_>,
    ) -> Exit<T> {
        // SAFETY: this point is reached once, with a `U`, and `Forward` expects the wait's `T`.
        unsafe {
            let next = (*frame.body()).0.take().unwrap_unchecked();
            match next(result.unpack(), &mut turn.current) {
                Begin::Ready(result) => Exit::Finished(result),
                Begin::Wait(wait) => {
                    turn.top().write(frame.link(Resume::at::<Forward>()));
                    Exit::Waiting(turn.request(wait))
                }
            }
        }
    }
}

/// Expects the body's own output, and ends with it.
struct Forward;

impl<B: Body> ResumePoint<B> for Forward {
    #[inline]
    unsafe fn resume(_: FramePtr<B>, result: Parcel, _: Turn<'_>) -> Exit<B::Output> {
        // SAFETY: it is what this point expects.
        Exit::Finished(unsafe { result.unpack() })
    }
}

/// A body of any backend. See [`erase_body`](crate::erase_body).
// Not an alias: inside a future, rustc forgets that the boxes are `'static`, and `Then` needs that.
#[repr(transparent)]
pub struct AnyBody<T>(Then<BoxedBegin<T>, (), T, BoxedCall<T>>);

type BoxedCall<T> = Box<dyn FnOnce(Caller<T>) -> Option<Runnable> + Send>;
type BoxedBegin<T> = Box<dyn FnOnce(Result<()>, &mut Current<'_>) -> Begin<T, BoxedCall<T>> + Send>;

impl<T: Send + 'static> AnyBody<T> {
    pub(crate) fn new(call: BoxedCall<T>) -> Self {
        Self(Then::new(Box::new(|_, _| Begin::Wait(call))))
    }
}

// SAFETY: as for the `Then` that it is.
unsafe impl<T: 'static> Body for AnyBody<T> {
    type Output = T;

    #[inline]
    unsafe fn start(frame: FramePtr<Self>, result: Parcel, turn: Turn<'_>) -> Exit<T> {
        // SAFETY: this is the running frame, and a transparent wrapper.
        unsafe { Then::<BoxedBegin<T>, (), T, BoxedCall<T>>::start(frame.unwrap(), result, turn) }
    }
}
