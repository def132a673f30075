//! A fiber as the frame of a coroutine.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::ptr;

use corobench_continuation::raw::{
    Exit, FramePtr, Parcel, Request, RequestSlot, Resume, ResumePoint, Turn,
};
use corobench_continuation::{Body, Exception, Result};

use crate::fiber::{Event, Fiber, Inside};
use crate::stack::Stack;
use crate::{Builder, Co};

pub(crate) const PINS_AT_ONCE: u8 = 0;
pub(crate) const PINS_AT_START: u8 = 1;
pub(crate) const NEVER_PINS: u8 = 2;

pub(crate) enum Stackful<F, const PINNING: u8> {
    Fresh(F, Builder),
    /// With no fiber while it is starting, or if it could not.
    Started(Option<Fiber>),
}

// SAFETY: one that has started is inside a coroutine, which has its own rules for moving.
unsafe impl<F: Send, const PINNING: u8> Send for Stackful<F, PINNING> {}

impl<T: 'static, F: FnOnce(&mut Co<'_>) -> Result<T> + 'static, const PINNING: u8>
    Stackful<F, PINNING>
{
    /// # Safety
    /// `frame` is the running frame, and has not started.
    #[inline(always)]
    unsafe fn take_stack_and_run(frame: FramePtr<Self>, mut turn: Turn<'_>) -> Exit<T> {
        if PINNING == PINS_AT_START
            && let Err(exception) = turn.current.pin()
        {
            return Exit::Finished(Err(exception));
        }
        // SAFETY: by the contract. The fiber is resumed at once, and only
        // runs while the coroutine does. `Wake` takes a result of any type.
        unsafe {
            // Field by field: a copy of the whole would wait for the stores that have just made it.
            let Self::Fresh(code, options) = &*frame.body() else {
                std::hint::unreachable_unchecked()
            };
            let (code, options) = (ptr::read(code), *options);
            frame.body().write(Self::Started(None));
            let stack = match Stack::take(options.size()) {
                Ok(stack) => stack,
                Err(error) => return Exit::Finished(Err(error.into())),
            };
            let gauge = if options.is_measured() { stack.gauge() } else { None };
            let current = turn.current.duplicate();
            let mut code = ManuallyDrop::new(move |inside: &mut Inside| {
                code(&mut Co::new(inside, current, gauge))
            });
            frame.body().write(Self::Started(Some(Fiber::new(stack, &mut code))));
            turn.top().write(frame.link(Resume::at::<Wake>()));
            Self::run(frame, Parcel::pack(Ok(())))
        }
    }

    /// # Safety
    /// `frame` is the running frame, and has started.
    #[inline(always)]
    unsafe fn run(frame: FramePtr<Self>, parcel: Parcel) -> Exit<T> {
        // SAFETY: by the contract. `Co` switches out only with a slot that it has filled.
        unsafe {
            let Self::Started(Some(fiber)) = &mut *frame.body() else {
                std::hint::unreachable_unchecked()
            };
            match fiber.resume::<RequestSlot, Result<T>>(parcel) {
                Event::Paused(slot) => Exit::Waiting(Request::from_filled(slot)),
                Event::Ended(Ok(result)) => Exit::Finished(result),
                Event::Ended(Err(payload)) => Exit::Panicked(Exception::from_panic(payload)),
            }
        }
    }
}

// SAFETY: it pins before its code runs, unless the caller of `migrating` has vouched for the code.
// Until then it holds only the closure, which is `Send` unless it is `LOCAL`.
unsafe impl<T: 'static, F: FnOnce(&mut Co<'_>) -> Result<T> + 'static, const PINNING: u8> Body
    for Stackful<F, PINNING>
{
    type Output = T;
    const LOCAL: bool = PINNING == PINS_AT_ONCE;

    #[inline(always)]
    unsafe fn start(frame: FramePtr<Self>, result: Parcel, turn: Turn<'_>) -> Exit<T> {
        // SAFETY: this is the running frame, and nothing links back to its start.
        unsafe {
            Exit::unless_failed(
                result,
                #[inline(always)]
                || Self::take_stack_and_run(frame, turn),
            )
        }
    }

    #[inline(always)]
    unsafe fn prefetch(frame: FramePtr<Self>) {
        // SAFETY: by the contract nothing else is using the frame.
        if let Self::Started(Some(fiber)) = unsafe { &*frame.body() } {
            fiber.prefetch();
        }
    }
}

/// Passes the result, of whatever type, to the `suspend` that is waiting for it.
struct Wake;

impl<T: 'static, F: FnOnce(&mut Co<'_>) -> Result<T> + 'static, const PINNING: u8>
    ResumePoint<Stackful<F, PINNING>> for Wake
{
    #[inline(always)]
    unsafe fn resume(
        frame: FramePtr<Stackful<F, PINNING>>,
        result: Parcel,
        _: Turn<'_>,
    ) -> Exit<T> {
        // SAFETY: only a frame that has started links to this point.
        unsafe { Stackful::run(frame, result) }
    }
}
