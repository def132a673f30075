//! Frames: entering them, leaving them, and what happens when they panic.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;

use super::header::Coroutine;
use super::parcel::{Kind, Parcel, Word};
use super::{Request, RequestSlot, adapter, blocks};
use crate::{Current, Exception, Result, Runnable, Wait, contain_panic};

/// Suspendable code that has not started: Kotlin's `suspend () -> T`. Backends make these.
///
/// # Safety
/// Unless it is [`LOCAL`](Self::LOCAL), the body is `Send` in fact, and pins the coroutine before it
/// keeps, or waits for, anything that is not. Its [`prefetch`](Self::prefetch) only reads its frame and
/// gives hints: it does not panic, block, or call a dispatcher.
#[must_use = "a body does nothing until it is started or called"]
pub unsafe trait Body: Sized + 'static {
    /// The value that it ends with.
    type Output: 'static;

    /// Whether it pins its coroutine at once, to the thread that creates or calls it.
    const LOCAL: bool = false;

    /// Whether it is a body of the [`adapter`], which replaces the thread's session by itself.
    #[doc(hidden)]
    const IS_ADAPTED: bool = false;

    /// The resume point [`Start`]. Its first result is `()`, or an exception that the body must
    /// [end with](Exit::unless_failed) before any of its code runs.
    ///
    /// # Safety
    /// As [`ResumePoint::resume`].
    unsafe fn start(frame: FramePtr<Self>, result: Parcel, turn: Turn<'_>) -> Exit<Self::Output>;

    /// [Prefetches](super::prefetch) what a resume will touch outside the frame, such as a stack. It is
    /// called under a queue's lock.
    ///
    /// # Safety
    /// Only this crate calls it, on the top frame of a coroutine that is at its home and not running.
    #[inline(always)]
    unsafe fn prefetch(_frame: FramePtr<Self>) {}
}

/// A place where a body `B` goes on after a wait. It is a type so that a [`Link`] to it is a plain
/// function, which knows the type of the result.
pub trait ResumePoint<B: Body> {
    /// Runs the body until it ends or waits. Before it waits, it makes the [top link](Turn::top)
    /// one that expects what the wait delivers.
    ///
    /// # Safety
    /// Only this crate calls it, when `frame` is the running frame, and with the result that was
    /// waited for.
    unsafe fn resume(frame: FramePtr<B>, result: Parcel, turn: Turn<'_>) -> Exit<B::Output>;
}

/// How a frame gives up control.
pub enum Exit<T> {
    /// It has ended, and is to be dropped.
    Finished(Result<T>),
    /// It is to be kept, and this request run.
    Waiting(Request),
    /// It caught its own panic, which is to end the coroutine.
    Panicked(Exception),
}

impl<T> Exit<T> {
    /// Goes on to `start` a body, or finishes it with the exception that it was started with.
    ///
    /// # Safety
    /// `result` is the body's first.
    #[inline(always)]
    pub unsafe fn unless_failed(result: Parcel, start: impl FnOnce() -> Self) -> Self {
        // SAFETY: a body that has not started expects `()`.
        match unsafe { result.unpack::<()>() } {
            Ok(()) => start(),
            Err(exception) => Self::Finished(Err(exception)),
        }
    }
}

/// The resume point at the beginning of every body.
pub struct Start;

impl<B: Body> ResumePoint<B> for Start {
    #[inline(always)]
    unsafe fn resume(frame: FramePtr<B>, result: Parcel, turn: Turn<'_>) -> Exit<B::Output> {
        // SAFETY: by the contract.
        unsafe { B::start(frame, result, turn) }
    }
}

/// The running frame's means to wait.
pub struct Turn<'a> {
    /// The coroutine.
    pub current: Current<'a>,
    slot: NonNull<RequestSlot>,
}

impl Turn<'_> {
    /// Keeps `wait` until the frame has been left.
    ///
    /// # Safety
    /// Any earlier request of this turn has been discarded or forgotten.
    #[inline(always)]
    pub unsafe fn request<T: 'static, W: Wait<T>>(&mut self, wait: W) -> Request {
        // SAFETY: the slot outlives the turn; the rest is the contract.
        unsafe { RequestSlot::fill(self.slot, wait) }
    }

    /// Where the link that takes the next result is kept.
    #[inline(always)]
    pub fn top(&self) -> NonNull<Link> {
        // The link is the first field of the header.
        self.current.coroutine.0.cast()
    }

    /// The latest [request](Self::request) of this turn, again.
    ///
    /// # Safety
    /// There was one, and it was forgotten.
    #[inline(always)]
    pub unsafe fn recall_request(&mut self) -> Request {
        // SAFETY: by the contract.
        unsafe { Request::from_filled(self.slot) }
    }

    /// Drops the frames from the top down to the one whose link is at `last`.
    ///
    /// # Safety
    /// They were linked in during this turn, and do not include the running frame.
    #[cold]
    pub unsafe fn destroy_callees(&mut self, last: NonNull<Link>) {
        let coroutine = self.current.coroutine;
        let mut destroyed = self.top();
        while destroyed != last {
            // SAFETY: by the contract the top is such a frame, and frames start with their link.
            unsafe {
                destroyed = coroutine.top.get().frame.unwrap_unchecked();
                coroutine.enter(Parcel::DESTROY);
            }
        }
    }
}

pub(super) type Entry = unsafe fn(Coroutine, Option<NonNull<Link>>, Word, Kind) -> Option<Runnable>;

/// A frame, and the function that resumes it: a return address.
#[derive(Clone, Copy)]
pub struct Link {
    pub(super) entry: Entry,
    /// `None` in the link to the root.
    pub(super) frame: Option<NonNull<Link>>,
}

/// A [`ResumePoint`] of `B`, chosen before it is known where the frame will be.
pub struct Resume<B>(Entry, PhantomData<fn(B)>);

impl<B> Clone for Resume<B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<B> Copy for Resume<B> {}

impl<B: Body> Resume<B> {
    /// The resume point `P`.
    #[inline(always)]
    pub fn at<P: ResumePoint<B>>() -> Self {
        Self(enter::<B, P>, PhantomData)
    }
}

#[repr(C)]
pub(super) struct Frame<B> {
    /// Where the result goes. The frame that links to the root shares the root's allocation.
    pub caller: Link,
    pub body: B,
}

/// A pointer to the frame of a body.
pub struct FramePtr<B>(pub(super) NonNull<Frame<B>>);

impl<B> Clone for FramePtr<B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<B> Copy for FramePtr<B> {}

impl<B: Body> FramePtr<B> {
    /// Moves `body` into a new frame, whose [caller](Self::caller) is yet to be written.
    #[inline(always)]
    pub fn allocate(body: B) -> Self {
        let caller = Link {
            entry: |_, _, _, _| unreachable!("the frame has no caller"),
            frame: Some(NonNull::dangling()),
        };
        Self(blocks::boxed(Frame { caller, body }))
    }

    /// The body.
    #[inline(always)]
    pub fn body(self) -> *mut B {
        self.0.as_ptr().wrapping_byte_add(std::mem::offset_of!(Frame<B>, body)).cast()
    }

    /// The same frame, as that of the body which `B` wraps.
    ///
    /// # Safety
    /// `B` is a transparent wrapper of `Inner`, with no destructor of its own.
    #[inline(always)]
    pub unsafe fn unwrap<Inner: Body<Output = B::Output>>(self) -> FramePtr<Inner> {
        FramePtr(self.0.cast())
    }

    /// Where the link that takes this frame's result is kept.
    #[inline(always)]
    pub fn caller(self) -> NonNull<Link> {
        self.0.cast()
    }

    /// The link that resumes this frame at `point`.
    #[inline(always)]
    pub fn link(self, point: Resume<B>) -> Link {
        Link { entry: point.0, frame: Some(self.0.cast()) }
    }

    /// Makes this frame's caller the top, and drops and frees the frame.
    ///
    /// # Safety
    /// The caller owns the coroutine, and this is its innermost frame.
    #[inline(always)]
    unsafe fn pop(self, coroutine: Coroutine) -> Result<()> {
        // SAFETY: by the contract.
        unsafe {
            // Word by word, as it was written: one wide load would wait for those stores to retire.
            let caller = self.caller().as_ptr();
            let caller = Link {
                entry: (&raw const (*caller).entry).read_volatile(),
                frame: (*caller).frame,
            };
            coroutine.top.set(caller);
            let dropped = catch_unwind(AssertUnwindSafe(|| self.body().drop_in_place()));
            if caller.frame.is_some() {
                blocks::free(self.0);
            }
            dropped.map_err(Exception::from_panic)
        }
    }

    /// # Safety
    /// As [`pop`](Self::pop).
    #[cold]
    unsafe fn destroy(self, coroutine: Coroutine) -> Option<Runnable> {
        // SAFETY: as `pop`. A destructor's panic has been reported, and the other frames must go too.
        drop(unsafe { self.pop(coroutine) });
        None
    }

    /// # Safety
    /// `order` is the word of an order. For [`Parcel::DESTROY`], as [`pop`](Self::pop). Otherwise as
    /// [`Body::prefetch`].
    #[cold]
    unsafe fn obey(self, coroutine: Coroutine, order: Word) -> Option<Runnable> {
        // SAFETY: by the contract.
        unsafe {
            if order.assume_init().is_null() {
                return self.destroy(coroutine);
            }
            B::prefetch(self);
        }
        None
    }
}

/// The function in a link to a frame of `B`.
///
/// # Safety
/// As [`Coroutine::enter`], for a link that `FramePtr::link` made with these parameters.
#[inline]
unsafe fn enter<B: Body, P: ResumePoint<B>>(
    coroutine: Coroutine,
    frame: Option<NonNull<Link>>,
    word: Word,
    kind: Kind,
) -> Option<Runnable> {
    // SAFETY: `FramePtr::link` paired this function with a frame of `B`. The coroutine may run on this
    // thread, and comes with an order or with a parcel that `P` expects.
    unsafe {
        let frame = FramePtr::<B>(frame.unwrap_unchecked().cast());
        if kind == Kind::Order {
            return frame.obey(coroutine, word);
        }
        if !B::IS_ADAPTED && adapter::has_session() {
            return enter_without_session(coroutine, word, kind);
        }
        let mut slot = RequestSlot::empty();
        let turn = Turn { current: Current::new(coroutine), slot: NonNull::from(&mut slot) };
        let exit = catch_unwind(AssertUnwindSafe(
            #[inline(always)]
            || P::resume(frame, Parcel { word, kind }, turn),
        ));
        match exit.unwrap_or_else(|payload| Exit::Panicked(Exception::from_panic(payload))) {
            Exit::Waiting(request) => request.run(Some(coroutine)),
            Exit::Finished(result) => finish(coroutine, frame, result),
            Exit::Panicked(panic) => {
                frame.destroy(coroutine);
                fail_outright(coroutine, panic)
            }
        }
    }
}

/// Enters a coroutine from inside an adapted one, whose context and operations its code must not reach.
///
/// # Safety
/// As [`Coroutine::enter`].
#[cold]
#[inline(never)]
unsafe fn enter_without_session(coroutine: Coroutine, word: Word, kind: Kind) -> Option<Runnable> {
    let _hidden = adapter::hide_session();
    // SAFETY: the caller was entered with this coroutine and this parcel, and has changed neither.
    unsafe { coroutine.enter(Parcel { word, kind }) }
}

/// # Safety
/// The caller gives up the coroutine, whose innermost frame has ended.
#[inline(always)]
unsafe fn finish<B: Body>(
    coroutine: Coroutine,
    frame: FramePtr<B>,
    result: Result<B::Output>,
) -> Option<Runnable> {
    let result = ManuallyDrop::new(result);
    // SAFETY: we own the coroutine, and the caller's link expects this frame's output.
    unsafe {
        let is_first = frame.caller().as_ref().frame.is_none();
        match frame.pop(coroutine) {
            Ok(()) => {
                let result = Parcel::pack(ManuallyDrop::into_inner(result));
                // The root enters no frame, so calling it directly cannot build up a recursion.
                if is_first {
                    coroutine.enter(result)
                } else {
                    Some(Runnable::new(coroutine, result))
                }
            }
            Err(panic) => {
                contain_panic(|| drop(ManuallyDrop::into_inner(result)));
                fail_outright(coroutine, panic)
            }
        }
    }
}

/// Delivers `panic` to the completion, past every frame.
///
/// # Safety
/// The caller gives up the coroutine, on a thread where it may run.
#[cold]
unsafe fn fail_outright(coroutine: Coroutine, panic: Exception) -> Option<Runnable> {
    // SAFETY: we own the coroutine, and any link accepts a failure.
    unsafe {
        coroutine.destroy_frames();
        Some(Runnable::new(coroutine, Parcel::pack::<()>(Err(panic))))
    }
}
