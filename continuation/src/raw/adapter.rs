//! Makes a backend of any coroutine library, in safe code.
//!
//! The library supplies three things: a way to *create* a coroutine, to *resume* it
//! ([`Resumable`]), and to *suspend* it from inside (the argument of [`suspend`]). No value has to
//! pass through it. Contexts, exceptions, interception and pinning come from here.
//!
//! ```
//! use corobench_continuation::adapter::{self, Resumable, Started, Ticket};
//! use corobench_continuation::{Continuation, Result, block_on, park};
//! use std::{pin::Pin, task::Poll};
//!
//! /// Waits for a number, and doubles it.
//! struct Doubler(Option<Ticket<u32>>);
//!
//! impl Resumable for Doubler {
//!     type Output = u32;
//!
//!     fn resume(mut self: Pin<&mut Self>) -> Poll<Result<u32>> {
//!         let number = match self.0.take() {
//!             Some(ticket) => ticket.redeem(),
//!             None => match adapter::begin(park(|k| k.resume(21))) {
//!                 Started::Ready(number) => number,
//!                 Started::Waiting(ticket) => {
//!                     self.0 = Some(ticket);
//!                     return Poll::Pending;
//!                 }
//!             },
//!         };
//!         Poll::Ready(Ok(number? * 2))
//!     }
//! }
//! assert_eq!(block_on(adapter::movable(Doubler(None))), Ok(42));
//! ```

use std::any::TypeId;
use std::cell::Cell;
use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop};
use std::pin::Pin;
use std::ptr::NonNull;
use std::task::Poll;

use super::{Exit, FramePtr, Parcel, Request, Turn};
use crate::{Begin, Body, Current, Operation, Result};

/// A coroutine of some other library.
pub trait Resumable: 'static {
    /// The value that it ends with.
    type Output: 'static;

    /// Runs it until it ends, or until it has [begun](begin) an operation that must wait.
    /// Dropping it must drop its locals.
    fn resume(self: Pin<&mut Self>) -> Poll<Result<Self::Output>>;
}

/// The body of a coroutine that may move between threads while it is suspended.
#[inline]
pub fn movable<R: Resumable + Send>(coroutine: R) -> impl Body<Output = R::Output> + Send {
    Adapted::<R, false>::new(coroutine)
}

/// The body of a coroutine that is not `Send`. It is pinned at once, to the thread that creates or calls it.
#[inline]
pub fn local<R: Resumable>(coroutine: R) -> impl Body<Output = R::Output> {
    Adapted::<R, true>::new(coroutine)
}

/// The body of a coroutine that is made by `create` at its first resume, and pinned from then on.
/// Anything with a stack of its own needs this.
pub fn pinned<R: Resumable<Output: Send>>(
    create: impl FnOnce() -> R + Send + 'static,
) -> impl Body<Output = R::Output> + Send {
    crate::from_function(|| {
        crate::home::guard_thread_exit();
        crate::call(local(create()))
    })
}

/// Runs `operation` from direct-style code. If it must wait, calls `switch_out`, which makes
/// [`Resumable::resume`] return `Pending`, and itself returns at the next resume.
///
/// # Errors
/// The operation's exception.
///
/// # Panics
/// As [`begin`].
#[inline]
pub fn suspend<O: Operation<Output: Send>>(
    operation: O,
    switch_out: impl FnOnce(),
) -> Result<O::Output> {
    match begin(operation) {
        Started::Ready(result) => result,
        Started::Waiting(ticket) => {
            switch_out();
            ticket.redeem()
        }
    }
}

/// The answer of [`begin`].
#[must_use]
pub enum Started<T> {
    /// Go on with this.
    Ready(Result<T>),
    /// Return `Pending` from [`Resumable::resume`], and redeem this in the next.
    Waiting(Ticket<T>),
}

/// Begins `operation` in the coroutine that is being resumed.
///
/// # Panics
/// Outside [`Resumable::resume`], inside another operation, or if another is already waiting.
#[inline(always)]
pub fn begin<O: Operation<Output: Send>>(operation: O) -> Started<O::Output> {
    let mut lease = Lease::take().expect(NO_COROUTINE);
    let session = lease.session();
    assert!(
        session.request.is_none(),
        "a coroutine waits for one operation at a time: launch a child to overlap two"
    );
    match operation.begin(&mut session.turn.current) {
        Begin::Ready(result) => Started::Ready(result),
        Begin::Wait(wait) => {
            session.reply = None;
            // SAFETY: the turn has no other request, as asserted above.
            session.request = Some(unsafe { session.turn.request(wait) });
            *session.awaited = Awaited::of::<O::Output>(session.awaited.serial.wrapping_add(1));
            Started::Waiting(Ticket { serial: session.awaited.serial, of: PhantomData })
        }
    }
}

/// Calls `code` with the coroutine that is being resumed, if there is one.
#[inline(always)]
pub fn with_current<R>(code: impl FnOnce(&mut Current<'_>) -> R) -> Option<R> {
    Some(code(&mut Lease::take()?.session().turn.current))
}

/// Whether the caller is in the body of an adapted coroutine, outside any operation.
#[inline(always)]
pub fn has_session() -> bool {
    SESSION.get().is_some()
}

/// Whether an operation has been begun in this resume, and must wait.
#[inline(always)]
pub fn is_waiting() -> bool {
    Lease::briefly().is_some_and(|mut lease| lease.session().request.is_some())
}

/// The claim to an operation's result. Dropping it before the coroutine has suspended withdraws the
/// operation.
#[must_use]
pub struct Ticket<T> {
    serial: u32,
    of: PhantomData<fn() -> T>,
}

impl<T: 'static> Ticket<T> {
    /// The result.
    ///
    /// # Errors
    /// The operation's exception.
    ///
    /// # Panics
    /// Unless this is the resume that follows the operation's wait.
    #[inline(always)]
    pub fn redeem(self) -> Result<T> {
        self.try_redeem()
            .unwrap_or_else(|_| panic!("the coroutine did not suspend for its operation"))
    }

    /// The result.
    ///
    /// # Errors
    /// The ticket, if the coroutine has not suspended for it yet.
    ///
    /// # Panics
    /// If the resume that delivered the result has passed.
    #[inline(always)]
    pub fn try_redeem(self) -> Result<Result<T>, Self> {
        let mut lease = Lease::briefly().expect(NO_COROUTINE);
        let session = lease.session();
        let is_ours = session.awaited.serial == self.serial
            && session.awaited.key == Some(&TypeId::of::<T>());
        assert!(is_ours, "an operation's result was not taken when the coroutine resumed with it");
        let Some(reply) = session.reply.take() else { return Err(self) };
        mem::forget(self);
        // SAFETY: the reply is to the operation that `awaited` describes, which produces a `T`.
        Ok(unsafe { reply.unpack() })
    }
}

impl<T> Drop for Ticket<T> {
    #[cold]
    fn drop(&mut self) {
        let take = |mut lease: Lease| {
            let session = lease.session();
            session.request.take_if(|_| session.awaited.serial == self.serial)
        };
        if let Some(request) = Lease::take().and_then(take) {
            request.discard();
        }
    }
}

const NO_COROUTINE: &str =
    "no coroutine can suspend here: this is outside its body, or inside another operation";

/// The latest operation that had to wait.
struct Awaited {
    /// The type of its result, or `None` if there has been no such operation.
    key: Option<&'static TypeId>,
    serial: u32,
}

impl Awaited {
    #[inline(always)]
    fn of<T: 'static>(serial: u32) -> Self {
        Self { key: Some(const { &TypeId::of::<T>() }), serial }
    }
}

/// One resume of an adapted coroutine.
struct Session<'a> {
    turn: Turn<'a>,
    awaited: &'a mut Awaited,
    reply: Option<Parcel>,
    request: Option<Request>,
}

impl Drop for Session<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(request) = self.request.take() {
            request.discard();
        }
    }
}

type SessionPtr = Option<NonNull<Session<'static>>>;

thread_local!(static SESSION: Cell<SessionPtr> = const { Cell::new(None) });

/// Exclusive use of the thread's session, which is hidden meanwhile.
struct Lease(NonNull<Session<'static>>);

impl Lease {
    #[inline(always)]
    fn take() -> Option<Self> {
        SESSION.take().map(Self)
    }

    /// A lease that hides nothing, for a stretch that runs no other code.
    #[inline(always)]
    fn briefly() -> Option<ManuallyDrop<Self>> {
        SESSION.get().map(|session| ManuallyDrop::new(Self(session)))
    }

    #[inline(always)]
    fn session(&mut self) -> &mut Session<'static> {
        // SAFETY: there is one lease at a time, and `Published` lets no session end while it is out.
        unsafe { self.0.as_mut() }
    }
}

impl Drop for Lease {
    #[inline(always)]
    fn drop(&mut self) {
        SESSION.set(Some(self.0));
    }
}

/// Makes a session the thread's for as long as it lives.
struct Published {
    session: SessionPtr,
    outer: SessionPtr,
}

impl Drop for Published {
    #[inline(always)]
    fn drop(&mut self) {
        #[cold]
        fn abort() -> ! {
            crate::warn("a stack was switched out in the middle of an operation's first phase");
            std::process::abort()
        }
        if SESSION.replace(self.outer) != self.session {
            abort();
        }
    }
}

/// Hides the thread's session until the answer is dropped. A coroutine that is destroyed from inside
/// another would otherwise withdraw that one's operation with its own ticket.
#[inline]
pub(super) fn hide_session() -> impl Sized {
    Published { session: None, outer: SESSION.take() }
}

struct Adapted<R, const LOCAL: bool> {
    coroutine: R,
    awaited: Awaited,
}

impl<R: Resumable, const LOCAL: bool> Adapted<R, LOCAL> {
    #[inline(always)]
    fn new(coroutine: R) -> Self {
        Self { coroutine, awaited: Awaited { key: None, serial: 0 } }
    }
}

// SAFETY: only `movable` makes one that is not `LOCAL`, of a `Send` coroutine, and `begin` takes
// only operations whose output is `Send`.
unsafe impl<R: Resumable, const LOCAL: bool> Body for Adapted<R, LOCAL> {
    type Output = R::Output;
    const LOCAL: bool = LOCAL;
    const IS_ADAPTED: bool = true;

    /// Every resume comes here, with a result of any type. With one caller, the compiler inlines the
    /// coroutine's own code, and sees through most of the session.
    #[inline(always)]
    unsafe fn start(frame: FramePtr<Self>, result: Parcel, turn: Turn<'_>) -> Exit<R::Output> {
        // SAFETY: the running frame is ours, and by rule 4 does not move.
        let (coroutine, awaited) = unsafe {
            (Pin::new_unchecked(&mut (*frame.body()).coroutine), &mut (*frame.body()).awaited)
        };
        if result.is_failure() && awaited.key.is_none() {
            std::hint::cold_path();
            // SAFETY: it has never waited, so this is its first result.
            return unsafe { Exit::unless_failed(result, || unreachable!("it has failed")) };
        }
        let mut session = Session { turn, awaited, reply: Some(result), request: None };
        let polled = {
            let session = Some(NonNull::from(&mut session).cast());
            let _published = Published { session, outer: SESSION.replace(session) };
            coroutine.resume()
        };
        match polled {
            Poll::Ready(result) => Exit::Finished(result),
            Poll::Pending => Exit::Waiting(
                session.request.take().expect("the coroutine paused with no operation to wait for"),
            ),
        }
    }
}
