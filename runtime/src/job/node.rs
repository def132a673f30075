//! A job's memory, and who may touch it when.
//!
//! # Rules
//!
//! 1. A job holds a count of itself until it has completed and run its listeners.
//! 2. A job completes only after each child has left its list. So a job that is not `COMPLETE` may use
//!    its parent, and the context that it has borrowed from there.
//! 3. `flags` change only under the lock. `cause` is written once, before `CANCELLING` is set.
//! 4. No job's lock is held while taking another's, and no user code runs under it.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::collections::BTreeMap;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use corobench_continuation::raw::{LentContext, blocks};
use corobench_continuation::{Context, CoroutineId, Exception, Suspended};
use flags::{CANCELLED_CHILD, CANCELLING, COMPLETE, NEW, SEALED};

use super::Watcher;
use super::listeners::{Handler, Listener, Poller, Turn};
use super::own_wait::OwnWait;
use crate::sync::{AtomicU8, AtomicUsize, Cell, Guard, SpinLock, fence};
use crate::unhandled::FailureSink;
use crate::wait::Waiter;
use crate::wait::list::{Links, List};

pub(super) mod flags {
    /// Lazy, and not started.
    pub const NEW: u8 = 1;
    /// It has a cause.
    pub const CANCELLING: u8 = 2;
    /// It is waiting only for its children.
    pub const BODY_ENDED: u8 = 4;
    /// Its outcome is fixed: it takes no more exceptions or children.
    pub const SEALED: u8 = 8;
    pub const COMPLETE: u8 = 16;
    /// It is cancelling children that it knows only by address.
    pub const NOTIFYING: u8 = 32;
    /// Its body has ended, and its first child is to advance it.
    pub const AWAITING: u8 = 64;
    /// It has cancelled a child that has a coroutine of its own, or is an owned scope.
    pub const CANCELLED_CHILD: u8 = 128;
}

/// What kind of job it is, which decides where its failure goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// To the parent, and to the exception handler if the parent does not take it.
    Launch,
    /// To the parent, and to whoever awaits it.
    Async,
    /// Only to the caller, who waits for the job's coroutine.
    Awaited,
    /// Only to the caller, whose coroutine runs the body.
    Scoped { is_supervisor: bool },
    /// The job of an owned scope, which has no body.
    Owned { is_supervisor: bool },
}

/// A unit of work that can be cancelled and waited for: Kotlin's `Job`. It is a handle, and an element
/// of its coroutine's context.
///
/// A job waits for its children. Cancellation goes down the tree; a failure goes up, unless the
/// parent is a supervisor, and from there down to the siblings. Dropping a handle does not cancel it.
#[derive(PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Job(pub(super) NonNull<Node>);

// SAFETY: the rules above synchronise every field, and all that a job holds is `Send`.
unsafe impl Send for Job {}
// SAFETY: as above.
unsafe impl Sync for Job {}

#[repr(C)]
pub(super) struct Node {
    /// Guarded by the parent's lock, as is `place`.
    siblings: Links,
    pub place: Cell<u64>,
    pub parent: Cell<Option<NonNull<Node>>>,
    counts: AtomicUsize,
    pub flags: AtomicU8,
    pub role: Role,
    /// Whether a child's failure that it takes will be reported by someone.
    pub answers_for_children: bool,
    /// While `AWAITING`, its turn among that child's listeners. Guarded by the lock.
    pub turn: Cell<Turn>,
    pub inner: SpinLock<Inner>,
    pub cause: UnsafeCell<Option<Exception>>,
    /// Frees the allocation that this is the start of.
    free: unsafe fn(NonNull<Node>),
    pub context: UnsafeCell<LentContext>,
    /// The coroutine that may use `waiter`.
    pub owner: Option<CoroutineId>,
    /// The id of the source that `own_wait` is linked to, or 0.
    pub linked: AtomicU64,
    /// Children, waits and listeners are told in the order in which they came. Changed under the lock.
    pub next_place: AtomicU64,
    pub waiter_place: AtomicU64,
    pub waiter: Waiter,
}

pub(super) struct Inner {
    pub children: List<Node>,
    pub listeners: List<Listener>,
    pub own_wait: OwnWait,
    pub rare: Option<Box<Rare>>,
}

/// What most jobs never need.
#[derive(Default)]
pub(super) struct Rare {
    /// A lazy job's coroutine.
    pub start: Option<Suspended<()>>,
    /// What was recorded after the cause, and could change the outcome.
    pub later_exceptions: Vec<Exception>,
    /// The final exception, where it may differ from the cause.
    pub failure: Option<Exception>,
    /// Set while the job has failed and nobody has been told: where to report that when it is freed.
    pub unobserved_sink: Option<FailureSink>,
    pub watchers: BTreeMap<u64, Arc<dyn Watcher>>,
    /// Children that left while the job was `NOTIFYING`, kept alive for it.
    pub departed: Vec<Job>,
    /// Runs after the listeners: resumes the caller of a scope.
    pub epilogue: Option<Handler>,
    /// Of a `Deferred` that is polled as a future.
    pub poller: Option<Poller>,
}

impl Inner {
    const EMPTY: Self = Self {
        children: List::EMPTY,
        listeners: List::EMPTY,
        own_wait: OwnWait::Nowhere,
        rare: None,
    };

    pub fn rare(&mut self) -> &mut Rare {
        self.rare.get_or_insert_default()
    }
}

/// Writes a struct in place, field by field. Built on the stack and copied, a job costs a sixth more to
/// launch, because the copy waits for the stores before it.
macro_rules! write_fields {
    ($place:ident => $type:ident { $($field:ident: $value:expr,)* }) => {
        // This does not compile if a field is missing.
        let _ = |$type { $($field: _),* }: &$type| ();
        $((&raw mut (*$place.as_ptr()).$field).write($value);)*
    };
}

impl Node {
    /// Writes a job whose parent will be the job of `base`, and returns a handle to it.
    ///
    /// # Safety
    /// `place` is unused, and `free` frees it. [`Job::attach`] follows, with the same `base`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn write(
        place: NonNull<Node>,
        base: &Context,
        role: Role,
        owner: Option<CoroutineId>,
        free: unsafe fn(NonNull<Node>),
    ) -> Job {
        let parent = base.get::<Job>().map(Job::node);
        // SAFETY: `attach` stops borrowing from a parent that will not have us; then rule 2 holds. The
        // context is part of the job that it names.
        unsafe {
            let context =
                LentContext::new(base, Job::borrowed(place), parent.map(|p| &*p.context.get()));
            write_fields!(place => Node {
                context: UnsafeCell::new(context),
                siblings: Links::unlinked(),
                place: Cell::new(0),
                parent: Cell::new(None),
                counts: AtomicUsize::new(2),
                flags: AtomicU8::new(0),
                role: role,
                answers_for_children: !matches!(role, Role::Owned { .. })
                    || parent.is_some_and(Node::takes_failures),
                turn: Cell::new(Turn::FIRST),
                inner: SpinLock::new(Inner::EMPTY),
                cause: UnsafeCell::new(None),
                free: free,
                owner: owner,
                linked: AtomicU64::new(0),
                next_place: AtomicU64::new(0),
                waiter_place: AtomicU64::new(0),
                waiter: Waiter::new(),
            });
        }
        Job(place)
    }

    /// Whether its body runs as part of its caller's coroutine.
    #[inline(always)]
    pub fn is_in_place(&self) -> bool {
        matches!(self.role, Role::Scoped { .. })
    }

    pub fn is_supervisor(&self) -> bool {
        matches!(
            self.role,
            Role::Scoped { is_supervisor: true } | Role::Owned { is_supervisor: true }
        )
    }

    fn takes_failures(&self) -> bool {
        self.answers_for_children && !self.is_supervisor()
    }

    #[inline(always)]
    pub fn has(&self, any_of: u8) -> bool {
        self.flags.load(Acquire) & any_of != 0
    }

    /// Sets and clears flags, for a caller that holds the lock.
    #[inline(always)]
    pub fn change(&self, _locked: &Guard<'_, Inner>, set: u8, clear: u8) {
        self.flags.store(self.flags.load(Relaxed) & !clear | set, Release);
    }

    #[inline(always)]
    pub fn take_place(&self, _locked: &Guard<'_, Inner>) -> u64 {
        let place = self.next_place.load(Relaxed);
        self.next_place.store(place + 1, Relaxed);
        place
    }
}

impl Job {
    /// A job with no coroutine of its own, as a child of the job of `base`, and its context.
    pub(crate) fn without_coroutine(
        base: &Context,
        role: Role,
        owner: Option<CoroutineId>,
    ) -> (Job, Context) {
        // SAFETY: the block is fresh. Until it is attached, the context borrows what `base` holds.
        unsafe {
            let job = Node::write(blocks::allocate(), base, role, owner, |node| {
                node.drop_in_place();
                blocks::free(node);
            });
            let context = Context::clone(&*job.node().context.get());
            job.attach(base);
            (job, context)
        }
    }

    /// A handle that owns no count.
    ///
    /// # Safety
    /// The job outlives it.
    #[inline(always)]
    pub(super) unsafe fn borrowed(node: NonNull<Node>) -> ManuallyDrop<Job> {
        ManuallyDrop::new(Job(node))
    }

    #[inline(always)]
    pub(super) fn node(&self) -> &Node {
        // SAFETY: a handle keeps its job alive.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    pub(super) fn flags(&self) -> u8 {
        self.node().flags.load(Acquire)
    }

    pub(crate) fn address(&self) -> usize {
        self.0.addr().get()
    }

    /// Joins the children of the job of `base`, and is cancelled if that is cancelled or complete.
    ///
    /// # Safety
    /// It follows [`Node::write`], once, before anything else knows the job.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn attach(&self, base: &Context) {
        let Some(parent) = base.get::<Job>() else { return };
        let mut family = parent.node().inner.lock();
        let flags = parent.flags();
        if flags & SEALED == 0 {
            self.node().parent.set(Some(parent.0));
            self.node().place.set(parent.node().take_place(&family));
            // SAFETY: by rules 1 and 2 the job leaves the list before it can be freed.
            unsafe { family.children.push(self.0) };
        }
        drop(family);
        if flags & (CANCELLING | SEALED) != 0 {
            // SAFETY: by the contract.
            unsafe { self.arrive_late(base, parent, flags) };
        }
    }

    /// # Safety
    /// As [`attach`](Self::attach).
    #[cold]
    unsafe fn arrive_late(&self, base: &Context, parent: &Job, parent_flags: u8) {
        if parent_flags & SEALED != 0 {
            // SAFETY: the job is on no list, so nobody else is reading its context.
            unsafe {
                *self.node().context.get() = LentContext::new(base, Job::borrowed(self.0), None)
            };
        }
        if !self.node().is_in_place() {
            parent.node().change(&parent.node().inner.lock(), CANCELLED_CHILD, 0);
        }
        self.cancel_with(parent.peek_cancellation());
    }

    /// Its parent, while it is incomplete.
    pub fn parent(&self) -> Option<Job> {
        self.parent_under(&self.node().inner.lock())
    }

    pub(super) fn parent_under(&self, _locked: &Guard<'_, Inner>) -> Option<Job> {
        // SAFETY: rule 2, and the lock keeps the job from completing.
        self.node()
            .parent
            .get()
            .filter(|_| !self.is_completed())
            .map(|parent| Job::clone(&*unsafe { Job::borrowed(parent) }))
    }

    /// Its children that have not completed, oldest first.
    pub fn children(&self) -> Vec<Job> {
        // SAFETY: by rule 1 a job on the list is alive.
        self.node()
            .inner
            .lock()
            .children
            .iter()
            .map(|child| Job::clone(&*unsafe { Job::borrowed(child) }))
            .collect()
    }

    /// Calls `read`, which must run no user code, with the context of a job that is not complete.
    pub(super) fn with_live_context<R>(&self, read: impl FnOnce(&Context) -> R) -> Option<R> {
        let _locked = self.node().inner.lock();
        // SAFETY: rule 2, and the lock keeps the job from completing.
        (!self.is_completed()).then(|| read(unsafe { &*self.node().context.get() }))
    }

    /// The first exception recorded.
    #[inline]
    pub(crate) fn cause(&self) -> Option<&Exception> {
        // SAFETY: rule 3.
        if self.is_cancelled() { unsafe { &*self.node().cause.get() }.as_ref() } else { None }
    }

    /// The final exception if it is complete, and otherwise the cause. It counts as observed.
    #[inline]
    pub(crate) fn failure(&self) -> Option<Exception> {
        self.cause().map(|_| self.failure_of_cancelled())?
    }

    #[inline(never)]
    fn failure_of_cancelled(&self) -> Option<Exception> {
        let mut inner = self.node().inner.lock();
        let settled = inner.rare.as_mut().and_then(|rare| {
            rare.unobserved_sink = None;
            rare.failure.as_ref()
        });
        settled.filter(|_| self.is_completed()).or(self.cause()).cloned()
    }

    #[cold]
    pub(super) fn take_start(&self) -> Option<Suspended<()>> {
        let mut inner = self.node().inner.lock();
        self.node().change(&inner, 0, NEW);
        inner.rare().start.take()
    }

    pub(super) fn add_watcher(&self, watcher: Arc<dyn Watcher>) -> Option<u64> {
        let mut inner = self.node().inner.lock();
        if self.node().has(CANCELLING | COMPLETE) {
            return None;
        }
        let place = self.node().take_place(&inner);
        inner.rare().watchers.insert(place, watcher);
        Some(place)
    }

    pub(super) fn remove_watcher(&self, place: u64) {
        let _watcher = self.node().inner.lock().rare().watchers.remove(&place);
    }

    /// Nobody can start a lazy job that has neither a parent nor a handle, so its last handle cancels it.
    /// The others give up their count here, under the lock so that one of them is last, and return true.
    #[cold]
    fn release_if_lazy(&self) -> bool {
        let (node, locked) = (self.node(), self.node().inner.lock());
        if !node.has(NEW) || node.parent.get().is_some() {
            return false;
        }
        if node.counts.load(Acquire) > 2 {
            node.counts.fetch_sub(1, Release);
            return true;
        }
        drop(locked);
        self.cancel();
        false
    }

    /// # Safety
    /// The caller held the last count.
    #[inline(always)]
    unsafe fn free(node: NonNull<Node>) {
        #[cold]
        fn report_if_unobserved(rare: &Rare) {
            if let (Some(failure), Some(sink)) = (&rare.failure, &rare.unobserved_sink) {
                sink.report("a coroutine whose result nobody awaited", failure);
            }
        }
        // SAFETY: by the contract.
        unsafe {
            if let Some(rare) = &(*node.as_ptr()).inner.get_mut().rare {
                report_if_unobserved(rare);
            }
            (node.as_ref().free)(node);
        }
    }
}

impl Clone for Job {
    #[inline]
    fn clone(&self) -> Self {
        if self.node().counts.fetch_add(1, Relaxed) > isize::MAX as usize {
            std::process::abort();
        }
        Self(self.0)
    }
}

impl Drop for Job {
    #[inline]
    fn drop(&mut self) {
        let node = self.node();
        if node.has(NEW) && self.release_if_lazy() {
            return;
        }
        // By rule 1 the last count belongs to a complete job, which nobody knows by address.
        if node.counts.load(Acquire) != 1 {
            if node.counts.fetch_sub(1, Release) != 1 {
                return;
            }
            fence(Acquire);
        }
        // SAFETY: that was the last count.
        unsafe { Self::free(self.0) }
    }
}
