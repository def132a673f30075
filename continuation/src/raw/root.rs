//! The two ends of a coroutine's life.

use std::mem::MaybeUninit;
use std::ptr::NonNull;

use super::frame::{Frame, FramePtr, Link, Resume, Start};
use super::header::{Coroutine, Header, flags};
use super::parcel::{Kind, Parcel, Word};
use super::{blocks, census};
use crate::{
    Body, Context, Continuation, CoroutineId, Current, ProbeEvent, Result, Runnable, Suspended,
};
use crate::{contain_panic, probe};

/// A completion, as the root sees it.
pub(crate) trait Finish<T>: 'static {
    /// Whether `finish` needs to know if the coroutine ever suspended.
    const MAY_RETURN: bool = false;

    fn context(&self) -> &Context;
    fn finish(self, result: Result<T>, never_suspended: bool) -> Option<Runnable>;
}

#[repr(transparent)]
pub(crate) struct Complete<C>(pub C);

impl<T, C: Continuation<T>> Finish<T> for Complete<C> {
    #[inline(always)]
    fn context(&self) -> &Context {
        self.0.context()
    }

    #[inline(always)]
    fn finish(self, result: Result<T>, _: bool) -> Option<Runnable> {
        self.0.transfer(result)
    }
}

#[repr(C)]
struct Root<B, F> {
    header: Header,
    frame: Frame<B>,
    finish: F,
}

#[inline(always)]
pub(crate) fn create<B: Body, F: Finish<B::Output> + Send>(body: B, finish: F) -> Suspended<()> {
    // SAFETY: the block is fresh, and the completion is `Send`.
    unsafe { initialise::<B, F, true>(blocks::allocate(), body, finish, B::LOCAL) }
}

pub(crate) fn create_pinned<B: Body, F: Finish<B::Output>>(body: B, finish: F) -> Suspended<()> {
    // SAFETY: the block is fresh, and the coroutine is pinned.
    unsafe { initialise::<B, F, true>(blocks::allocate(), body, finish, true) }
}

/// Room for a coroutine inside a larger allocation, such as a job's.
#[repr(transparent)]
pub struct Storage<B, C>(MaybeUninit<Root<B, Complete<C>>>);

impl<B: Body, C: Continuation<B::Output> + Send> Storage<B, C> {
    /// The id that a coroutine made at `place` will have.
    #[inline(always)]
    pub fn id(place: NonNull<Self>) -> CoroutineId {
        CoroutineId(place.addr())
    }

    /// [`create_coroutine_unintercepted`](crate::create_coroutine_unintercepted), at `place`.
    ///
    /// # Safety
    /// `place` is left to the coroutine until `completion` is called or dropped.
    #[inline(always)]
    pub unsafe fn create(place: NonNull<Self>, body: B, completion: C) -> Suspended<()> {
        // SAFETY: by the contract; the completion is `Send`.
        unsafe { initialise::<B, _, false>(place.cast(), body, Complete(completion), B::LOCAL) }
    }
}

/// # Safety
/// `root` is unused, and is a block if `IS_BLOCK`. If `F` is not `Send`, `pinned` is true.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn initialise<B: Body, F: Finish<B::Output>, const IS_BLOCK: bool>(
    root: NonNull<Root<B, F>>,
    body: B,
    finish: F,
    pinned: bool,
) -> Suspended<()> {
    let coroutine = Coroutine(root.cast());
    let root = root.as_ptr();
    // SAFETY: by the contract. The completion stays where it is, so the context may point into it.
    unsafe {
        let frame = FramePtr(NonNull::new_unchecked(&raw mut (*root).frame));
        frame.caller().write(Link { entry: end::<B, F, IS_BLOCK>, frame: None });
        frame.body().write(body);
        (&raw mut (*root).finish).write(finish);
        let flags = if F::MAY_RETURN { flags::MAY_RETURN } else { 0 };
        (&raw mut (*root).header).write(Header::new(
            frame.link(Resume::at::<Start>()),
            (*root).finish.context(),
            flags,
        ));
        if pinned {
            coroutine.pin();
        }
        if probe::any_installed() {
            coroutine.attach_probes();
        }
        Suspended::new(coroutine)
    }
}

/// The function in the link to the root: frees the coroutine, then calls or drops its completion.
///
/// # Safety
/// As [`Coroutine::enter`], for the link that `initialise` made with these parameters.
#[inline]
unsafe fn end<B: Body, F: Finish<B::Output>, const IS_BLOCK: bool>(
    coroutine: Coroutine,
    _: Option<NonNull<Link>>,
    word: Word,
    kind: Kind,
) -> Option<Runnable> {
    let never_suspended = F::MAY_RETURN && coroutine.has(flags::MAY_RETURN);
    let root = coroutine.0.cast::<Root<B, F>>();
    // SAFETY: `initialise` paired this function with this root, whose frames are gone. We own the
    // coroutine, and the parcel is the body's output.
    unsafe {
        if coroutine.has(flags::INTERCEPTED | flags::PROBED | flags::ENCLOSED | flags::COUNTED) {
            take_leave(coroutine);
        }
        let finish = (&raw const (*root.as_ptr()).finish).read();
        if IS_BLOCK {
            blocks::free(root);
        }
        if kind == Kind::Order {
            return None;
        }
        finish.finish(Parcel { word, kind }.unpack(), never_suspended)
    }
}

/// # Safety
/// The caller owns the coroutine, whose frames are gone.
unsafe fn take_leave(coroutine: Coroutine) {
    // Again for the outer scopes, if an element's destructor panics.
    while coroutine.has(flags::ENCLOSED) {
        // SAFETY: we own the coroutine, and it has no frames left to hold another `Current`.
        contain_panic(|| unsafe { Current::new(coroutine) }.unwind_contexts(0));
    }
    if coroutine.has(flags::COUNTED) {
        census::leave(coroutine);
    }
    // Like Kotlin, which has no completion to do it in, we do not release a coroutine that returns.
    if coroutine.has(flags::INTERCEPTED)
        && !coroutine.has(flags::MAY_RETURN)
        && let Some(interception) = coroutine.context().interception()
    {
        contain_panic(|| interception.release(coroutine.id(), coroutine.context()));
    }
    if coroutine.has(flags::PROBED) {
        coroutine.report(ProbeEvent::Completed);
    }
}
