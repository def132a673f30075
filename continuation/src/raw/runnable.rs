//! Running a coroutine that has its result, or destroying it.

use std::cell::Cell;
use std::fmt;
use std::mem::{self, ManuallyDrop};
use std::num::NonZeroUsize;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::Arc;

use super::current::contexts_of;
use super::header::{Coroutine, Header, flags};
use super::parcel::{Kind, Parcel};
use super::{inline, prefetch};
use crate::home::{Home, LostCoroutine, RemoteMessage, background};
use crate::{Context, CoroutineId, Exception, Interceptor, ProbeEvent};
use crate::{ResumeKind, contain_panic, warn};

/// A coroutine together with the result that it will go on with. One word, and all that an
/// interceptor sees. Dropping it destroys the coroutine.
#[must_use = "dropping a runnable destroys its coroutine"]
pub struct Runnable(
    /// The header, with the [`Kind`] of its result in the low bits.
    NonNull<Header>,
);

const KIND_BITS: usize = 3;

// SAFETY: by rule 3, whatever in the coroutine or its result is not `Send` is only touched at its home.
unsafe impl Send for Runnable {}
// SAFETY: a shared reference gives the context, which is `Sync`, and the home. It leads to a frame only
// for a prefetch, on the one thread that is that home.
unsafe impl Sync for Runnable {}

impl Runnable {
    /// # Safety
    /// The caller gives up `coroutine`, whose top link expects `result`.
    #[inline(always)]
    pub(super) unsafe fn new(coroutine: Coroutine, result: Parcel) -> Self {
        let result = ManuallyDrop::new(result);
        coroutine.result.set(result.word);
        Self(coroutine.0.map_addr(|address| address | result.kind as usize))
    }

    #[inline(always)]
    fn coroutine(&self) -> Coroutine {
        // SAFETY: this only undoes `new`, which started from a pointer that is not null.
        Coroutine(
            self.0.map_addr(|address| unsafe {
                NonZeroUsize::new_unchecked(address.get() & !KIND_BITS)
            }),
        )
    }

    #[inline(always)]
    fn header(&self) -> &Header {
        // SAFETY: we own the coroutine.
        unsafe { self.coroutine().0.as_ref() }
    }

    #[inline(always)]
    fn kind(&self) -> Kind {
        // SAFETY: all four values of the two bits are kinds.
        unsafe { mem::transmute(self.0.addr().get() & KIND_BITS) }
    }

    #[inline(always)]
    fn open(self) -> (Coroutine, Parcel) {
        let this = ManuallyDrop::new(self);
        (this.coroutine(), Parcel { word: this.header().result.get(), kind: this.kind() })
    }

    /// Runs the coroutine until it suspends or ends, and then whatever that hands over to. One that
    /// is pinned to another thread is posted there instead.
    #[inline]
    pub fn run(mut self) {
        loop {
            if !self.header().is_open() {
                let Some(admitted) = self.admit() else { return };
                self = admitted;
            }
            let (coroutine, result) = self.open();
            // SAFETY: we own the coroutine, which expects this result and may run here.
            let Some(next) = (unsafe { coroutine.enter(result) }) else { return };
            self = next;
        }
    }

    #[inline(never)]
    pub(super) fn run_out_of_line(self) {
        self.run();
    }

    #[cold]
    fn admit(self) -> Option<Self> {
        if let Some(home) = self.header().distant_home() {
            home.post(RemoteMessage::Run(self, Self::run));
            return None;
        }
        if self.header().has(flags::CHECKS_INLINE) {
            if !inline::is_allowed(self.context()) {
                self.defer(Self::run);
                return None;
            }
            self.coroutine().set_inline_check(false);
        }
        if self.header().has(flags::ASLEEP) {
            self.header().set(flags::ASLEEP, false);
            self.coroutine().report(ProbeEvent::Resumed);
        }
        Some(self)
    }

    /// Has `run` called with this on the thread that it is pinned to, when that next serves its
    /// mailbox. If it is not pinned, `run` is called now.
    pub fn post_home(self, run: fn(Runnable)) {
        match self.home() {
            Some(home) => home.post(RemoteMessage::Run(self, run)),
            None => run(self),
        }
    }

    /// Has `run` called with this, but never before this call returns on the same thread: on the thread
    /// that it is pinned to, when that next serves its mailbox, or else on a background thread.
    #[cold]
    pub fn defer(self, run: fn(Runnable)) {
        // The thread that takes it may have a filter too, which must not defer it again.
        self.coroutine().set_inline_check(false);
        match self.home() {
            Some(home) => home.post(RemoteMessage::Run(self, run)),
            None => background::submit(self, run),
        }
    }

    /// Makes an attempt to run the coroutine here [defer](Self::defer) it, if it may not run inline.
    #[inline(always)]
    fn apply_inline_filter(&self) {
        if !inline::is_allowed(self.context()) {
            self.coroutine().set_inline_check(true);
        }
    }

    /// The coroutine's context.
    #[inline(always)]
    pub fn context(&self) -> &Context {
        self.header().context()
    }

    /// The thread that the coroutine is pinned to.
    #[inline(always)]
    pub fn home(&self) -> Option<Home> {
        self.header().home()
    }

    /// Which coroutine this is.
    #[inline]
    pub fn id(&self) -> CoroutineId {
        self.coroutine().id()
    }

    /// Whether the stored result is an exception.
    #[inline(always)]
    pub fn is_failure(&self) -> bool {
        self.kind() == Kind::Failure
    }

    /// Replaces the stored result with `exception`.
    pub fn fail(&mut self, exception: Exception) {
        let old = Undelivered(Parcel { word: self.header().result.get(), kind: self.kind() });
        // SAFETY: any link accepts a failure. `write` forgets the old handle, whose result we now own.
        unsafe {
            std::ptr::write(self, Self::new(self.coroutine(), Parcel::pack::<()>(Err(exception))))
        };
        match self.header().distant_home() {
            Some(home) if old.0.kind == Kind::Boxed => home.post(RemoteMessage::Discard(old)),
            _ => contain_panic(|| drop(old)),
        }
    }

    /// Passes this resume to the coroutine's interceptor. Returns it if it should run now, as it
    /// should if there is no interceptor.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[must_use = "dropping a runnable destroys its coroutine"]
    pub fn dispatch(self, kind: ResumeKind) -> Option<Runnable> {
        let Some(interception) = self.context().interception() else {
            return self.dispatch_without_interceptor();
        };
        let Courier { deliver, interceptor } = interception.courier;
        // SAFETY: both come from this runnable's own context.
        unsafe { deliver(self, kind, interceptor) }
    }

    /// Not inlined, so that the dispatch to an interceptor needs no stack frame.
    #[inline(never)]
    fn dispatch_without_interceptor(self) -> Option<Runnable> {
        self.apply_inline_filter();
        Some(self)
    }

    /// The first link of the chain: the header, and the job and the frame that lie around it.
    #[inline(always)]
    pub(super) fn header_lines(&self) -> impl Iterator<Item = *const u8> {
        const AROUND_HEADER: Range<isize> = -256..128;
        prefetch::lines(self.0.as_ptr().cast(), AROUND_HEADER)
    }

    /// The second link: what the top frame of a coroutine that is pinned here leads to.
    #[inline(always)]
    pub(super) fn prefetch_frame(&self) {
        if self.home().is_some_and(Home::is_current) && self.header().top.get().frame.is_some() {
            // SAFETY: this order only reads a frame, and leaves the coroutine with us. We are at its home.
            unsafe { self.coroutine().enter(Parcel::PREFETCH) };
        }
    }

    /// Gives up on a coroutine whose home has exited. Its memory and stacks are never used again.
    pub(crate) fn lose(self) {
        let this = ManuallyDrop::new(self);
        warn(format_args!(
            "{:?} is pinned to a thread that has exited, so it is leaked and its destructors will not run",
            this.id()
        ));
        if this.header().has(flags::PROBED) {
            this.coroutine().report(ProbeEvent::Completed);
        }
        for element in contexts_of(this.coroutine()).iter().flat_map(Context::iter) {
            contain_panic(|| element.coroutine_lost(&LostCoroutine(this.id())));
        }
    }

    fn destroy(self) {
        let (coroutine, result) = self.open();
        contain_panic(|| drop(result));
        // SAFETY: we own the coroutine, and are at its home.
        unsafe {
            coroutine.destroy_frames();
            contain_panic(|| drop(coroutine.enter(Parcel::DESTROY)));
        }
    }
}

/// The way to an interceptor, made for its type so that a resume is one indirect call.
#[derive(Clone, Copy)]
pub(crate) struct Courier {
    deliver: unsafe fn(Runnable, ResumeKind, *const ()) -> Option<Runnable>,
    interceptor: *const (),
}

// SAFETY: it is only used as a shared reference to an interceptor, which is `Send + Sync`.
unsafe impl Send for Courier {}
// SAFETY: as above.
unsafe impl Sync for Courier {}

impl Courier {
    /// It belongs in the [`Interception`](crate::Interception) that holds `interceptor`.
    pub fn to<I: Interceptor>(interceptor: &Arc<I>) -> Self {
        Self { deliver: deliver::<I>, interceptor: Arc::as_ptr(interceptor).cast() }
    }
}

/// # Safety
/// `interceptor` is an `I`, which the context of `runnable` holds.
unsafe fn deliver<I: Interceptor>(
    runnable: Runnable,
    kind: ResumeKind,
    interceptor: *const (),
) -> Option<Runnable> {
    #[cold]
    fn resume_holding(runnable: Runnable, kind: ResumeKind) -> Option<Runnable> {
        runnable.apply_inline_filter();
        let held = runnable.context().interception().cloned();
        held.expect("it was dispatched to one").resume(runnable, kind)
    }
    if I::follows_lifecycle() {
        runnable.coroutine().intercept();
    }
    // SAFETY: by the contract. The reference is not used once the runnable has been given away.
    let interceptor = unsafe { &*interceptor.cast::<I>() };
    match interceptor.shortcut() {
        Some(take) => {
            take(runnable, kind);
            None
        }
        None => resume_holding(runnable, kind),
    }
}

impl Drop for Runnable {
    #[inline(always)]
    fn drop(&mut self) {
        dispose(Self(self.0));
    }
}

#[inline(never)]
fn dispose(runnable: Runnable) {
    if runnable.header().distant_home().is_none() && !inline::is_allowed(runnable.context()) {
        return runnable.defer(destroy_at_home);
    }
    destroy_at_home(runnable);
}

/// Destroys a coroutine at its home. Coroutines that own each other's continuations can form a
/// chain of any length, so past a small depth the outermost call takes over the work.
fn destroy_at_home(runnable: Runnable) {
    const MAX_DEPTH: usize = 8;
    thread_local! {
        static DEPTH: Cell<usize> = const { Cell::new(0) };
        static DEFERRED: Cell<ManuallyDrop<Vec<Runnable>>> = const { Cell::new(ManuallyDrop::new(Vec::new())) };
    }
    let take_deferred = || ManuallyDrop::into_inner(DEFERRED.take());

    if let Some(home) = runnable.header().distant_home() {
        return home.post(RemoteMessage::Run(runnable, destroy_at_home));
    }
    let depth = DEPTH.get();
    if depth == MAX_DEPTH {
        let mut deferred = take_deferred();
        deferred.push(runnable);
        return DEFERRED.set(ManuallyDrop::new(deferred));
    }
    DEPTH.set(depth + 1);
    runnable.destroy();
    while depth == 0
        && let deferred = take_deferred()
        && !deferred.is_empty()
    {
        deferred.into_iter().for_each(Runnable::destroy);
    }
    DEPTH.set(depth);
}

impl fmt::Debug for Runnable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Runnable").field(&self.id()).finish()
    }
}

/// A result that was replaced, and must be dropped at the home of the coroutine that it was for.
pub(crate) struct Undelivered(Parcel);

// SAFETY: it only travels to that home, and is leaked if the home is gone.
unsafe impl Send for Undelivered {}
