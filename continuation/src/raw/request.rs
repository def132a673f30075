//! A `Wait` with its type erased, kept while its coroutine leaves its frames.

use std::mem::MaybeUninit;
use std::ptr::NonNull;

use super::blocks;
use super::header::Coroutine;
use crate::{Caller, Runnable, Wait};

type Inline = [usize; 5];
type Consume = unsafe fn(NonNull<Inline>, Option<Coroutine>) -> Option<Runnable>;

/// Room for one [`Wait`].
#[repr(C)]
pub struct RequestSlot {
    /// Moves the wait out, and runs it or, given no coroutine, drops it.
    consume: MaybeUninit<Consume>,
    wait: MaybeUninit<Inline>,
}

/// A [`RequestSlot`] that has been filled. Forgetting it leaks the wait.
#[must_use]
#[repr(transparent)]
pub struct Request(NonNull<RequestSlot>);

const fn fits<W>() -> bool {
    size_of::<W>() <= size_of::<Inline>() && align_of::<W>() <= align_of::<Inline>()
}

impl RequestSlot {
    /// A slot with nothing in it.
    #[inline(always)]
    pub const fn empty() -> Self {
        Self { consume: MaybeUninit::uninit(), wait: MaybeUninit::uninit() }
    }

    /// Stores `wait`.
    ///
    /// # Safety
    /// The slot is neither moved nor filled again until the request has been used or forgotten.
    #[inline(always)]
    pub unsafe fn fill<T: 'static, W: Wait<T>>(slot: NonNull<Self>, wait: W) -> Request {
        // SAFETY: the slot is ours to write, and the wait or a pointer to it fits.
        unsafe {
            (*slot.as_ptr()).consume.write(consume::<T, W>);
            let room = &raw mut (*slot.as_ptr()).wait;
            if fits::<W>() {
                room.cast::<W>().write(wait)
            } else {
                room.cast::<NonNull<W>>().write(blocks::boxed(wait))
            }
        }
        Request(slot)
    }
}

#[inline(always)]
unsafe fn consume<T: 'static, W: Wait<T>>(
    room: NonNull<Inline>,
    coroutine: Option<Coroutine>,
) -> Option<Runnable> {
    // SAFETY: this reads what `fill::<T, W>` wrote, before the wait can free the stack that it is on.
    let wait = unsafe {
        if fits::<W>() {
            room.cast::<W>().read()
        } else {
            blocks::unbox(room.cast::<NonNull<W>>().read())
        }
    };
    // SAFETY: `Request::run` passes on a coroutine that expects a `T`.
    wait.wait(unsafe { Caller::new(coroutine?) })
}

impl Request {
    /// The request in `slot`.
    ///
    /// # Safety
    /// The slot has been [filled](RequestSlot::fill), and the request from that was forgotten.
    #[inline(always)]
    pub unsafe fn from_filled(slot: NonNull<RequestSlot>) -> Self {
        Self(slot)
    }

    /// # Safety
    /// The caller gives up `coroutine`, whose top link expects what the wait delivers.
    #[inline(always)]
    pub(super) unsafe fn run(self, coroutine: Option<Coroutine>) -> Option<Runnable> {
        let slot = self.0.as_ptr();
        // SAFETY: the slot was filled and has not been used; the rest is the contract.
        unsafe {
            (*slot).consume.assume_init()(
                NonNull::new_unchecked(&raw mut (*slot).wait).cast(),
                coroutine,
            )
        }
    }

    /// Drops the wait without running it.
    #[inline]
    pub fn discard(self) {
        // SAFETY: no coroutine is passed.
        unsafe { self.run(None) };
    }
}
