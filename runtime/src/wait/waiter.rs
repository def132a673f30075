//! The race between resuming and cancelling.
//!
//! A coroutine waits at a *source*, such as a channel, in a [`Waiter`] on the source's list. Whoever
//! takes it off, under the source's lock, resumes it. So a hand-off is two atomic operations: the lock
//! to sit down, and the lock to be taken off.
//!
//! A job has a waiter built in for its own coroutine, and keeps a [`Link`] to the source, by which it
//! cancels the wait. It keeps the link afterwards too, so waiting there again counts no reference. Any
//! other coroutine gets a *guest* on the heap.
//!
//! ```text
//!  waiting                                      cancelling
//!  job's lock: set the link, unless it is set   job's lock: mark it cancelled, and copy the link
//!  source's lock: sit, unless cancelled         source's lock: take the waiter off, if it is there
//! ```
//!
//! Either the canceller has the right link and comes second to the source's lock, or the coroutine
//! sees the mark.
//!
//! # Rules
//!
//! 1. A waiter has a continuation exactly while it is on a list, and both change under that list's lock.
//! 2. A waiter on a list is valid, and so is the list: the suspended coroutine keeps its job, a guest
//!    holds a count of itself, and either has a link.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::num::NonZeroU64;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use corobench_continuation::raw::Parcel;
use corobench_continuation::{
    Continuation, Exception, Result, ResumeKind, Suspended, contain_panic,
};

use crate::job::{Job, Listener, Watch, Watcher};
use crate::sync::{Cell, SpinLock};
use crate::{dispatch, resume_cancellable_with};

/// Something with a list of waiters.
pub(crate) trait Source: Send + Sync {
    /// Takes `waiter` off the list, if it is there.
    ///
    /// # Safety
    /// The waiter is valid, and is on no other source's list.
    unsafe fn withdraw(&self, waiter: NonNull<Waiter>) -> Option<Claim>;
}

/// Names a source that links may be kept to. It is never used again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct SourceId(pub NonZeroU64);

impl SourceId {
    pub fn new() -> Self {
        static ISSUED: AtomicU64 = AtomicU64::new(0);
        Self(NonZeroU64::MIN.saturating_add(ISSUED.fetch_add(1, Relaxed)))
    }
}

/// Keeps a source alive for whoever may have to cancel a wait there.
#[derive(Clone)]
pub(crate) enum Link {
    Shared(Arc<dyn Source>),
    /// This one is not kept after the wait, since a chain of jobs would keep each other.
    Join(Job),
    /// The same, and the cancelled wait throws that job's exception if it has one.
    Await(Job),
}

impl Link {
    /// Ends the wait of `waiter`, if it is not over, with `cancellation`.
    ///
    /// # Safety
    /// The waiter is valid, this is its latest link, and its job is marked as cancelled.
    pub unsafe fn cancel(&self, waiter: NonNull<Waiter>, cancellation: &Exception) {
        // SAFETY: once the job is marked, the waiter sits nowhere else. Any waiter accepts an exception.
        unsafe {
            let claim = match self {
                Link::Shared(source) => source.withdraw(waiter),
                Link::Join(job) | Link::Await(job) => job.withdraw(waiter),
            };
            let Some(claim) = claim else { return };
            cancellation.mark_delivered();
            let exception = self.exception(cancellation);
            let payload = waiter.as_ref().take_payload();
            contain_panic(|| drop(payload));
            contain_panic(|| Wakeup::<()>(claim, PhantomData).resume(Err(exception)));
        }
    }

    /// What a wait here throws when its job is cancelled.
    pub fn exception(&self, cancellation: &Exception) -> Exception {
        match self {
            Link::Await(job) => job.failure().unwrap_or_else(|| cancellation.clone()),
            _ => cancellation.clone(),
        }
    }
}

#[repr(C)]
pub(crate) struct Waiter {
    listener: Listener,
    continuation: Cell<Option<NonNull<()>>>,
    /// What the source needs to know, such as the value to send.
    payload: UnsafeCell<MaybeUninit<Parcel>>,
    afterwards: Cell<Afterwards>,
    /// Which of its lists the source has put it on.
    pub list: Cell<u8>,
    /// Whether a channel operation has begun in the job that this is part of. Here it takes only padding.
    pub has_channel_call: AtomicBool,
}

#[derive(Clone, Copy)]
enum Afterwards {
    KeepLink,
    DropLink,
    DropGuest,
}

// SAFETY: the fields are used under the source's lock, or by the owner of the waiter's coroutine.
// Payloads and what the coroutine waits for are `Send`.
unsafe impl Send for Waiter {}
// SAFETY: as above.
unsafe impl Sync for Waiter {}

#[repr(C)]
struct Guest {
    waiter: Waiter,
    link: Link,
    watch: SpinLock<Option<Watch>>,
}

impl Watcher for Guest {
    fn cancel(&self, cancellation: &Exception) {
        // SAFETY: a guest starts with its waiter and has one link, and a job tells its watchers once marked.
        unsafe { self.link.cancel(NonNull::from(self).cast(), cancellation) }
    }
}

impl Waiter {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            listener: Listener::new(true),
            continuation: Cell::new(None),
            payload: UnsafeCell::new(MaybeUninit::uninit()),
            afterwards: Cell::new(Afterwards::KeepLink),
            list: Cell::new(0),
            has_channel_call: AtomicBool::new(false),
        }
    }

    /// Takes the continuation, if the waiter is on the list. The caller then takes it off.
    ///
    /// # Safety
    /// The waiter is valid, and the caller holds the lock of its source.
    #[inline(always)]
    pub unsafe fn claim(this: NonNull<Self>) -> Option<Claim> {
        // SAFETY: by the contract.
        Some(Claim { waiter: this, continuation: unsafe { this.as_ref() }.continuation.take()? })
    }

    /// # Safety
    /// The caller has claimed the waiter, and takes the payload once.
    #[inline(always)]
    unsafe fn take_payload(&self) -> Parcel {
        // SAFETY: by the contract.
        unsafe { (*self.payload.get()).assume_init_read() }
    }

    /// # Safety
    /// The wait of `k` in this waiter is over, and no lock is held.
    #[inline(always)]
    unsafe fn vacate<T: 'static>(this: NonNull<Self>, k: &Suspended<T>) {
        #[cold]
        fn dismiss(guest: Arc<Guest>) {
            let _watch = guest.watch.lock().take();
        }
        // SAFETY: rule 2. A guest's waiter is the start of an `Arc<Guest>`, of which the wait has a count.
        match unsafe { this.as_ref() }.afterwards.get() {
            Afterwards::KeepLink => {}
            Afterwards::DropLink => k.context().get::<Job>().into_iter().for_each(Job::drop_link),
            // SAFETY: as above.
            Afterwards::DropGuest => dismiss(unsafe { Arc::from_raw(this.as_ptr().cast()) }),
        }
    }
}

/// The right, and the duty, to resume a waiter.
#[must_use]
pub(crate) struct Claim {
    waiter: NonNull<Waiter>,
    continuation: NonNull<()>,
}

impl Claim {
    /// A copy of what the waiter sat down with.
    ///
    /// # Safety
    /// That was a `P`.
    #[inline(always)]
    pub unsafe fn peek<P: Copy + 'static>(&self) -> P {
        // SAFETY: the claim makes the payload ours, and it was packed as a value.
        unsafe {
            let payload: P = self.waiter.as_ref().take_payload().unpack().unwrap_unchecked();
            (*self.waiter.as_ref().payload.get()).write(Parcel::pack(Ok(payload)));
            payload
        }
    }

    /// Takes what the waiter sat down with.
    ///
    /// # Safety
    /// That was a `P`, and the waiter expects a `T`.
    #[inline(always)]
    pub unsafe fn open<P, T: 'static>(self) -> (P, Wakeup<T>) {
        // SAFETY: as in `peek`.
        (
            unsafe { self.waiter.as_ref().take_payload().unpack().unwrap_unchecked() },
            Wakeup(self, PhantomData),
        )
    }
}

/// A [`Claim`] whose waiter is known to expect a `T`. Use it after the source's lock has been released.
/// Dropping it destroys the coroutine.
#[must_use]
pub(crate) struct Wakeup<T: 'static>(Claim, PhantomData<fn(T)>);

impl<T: 'static> Wakeup<T> {
    #[inline(always)]
    pub fn resume(self, result: Result<T>) {
        // SAFETY: the claim is not used again.
        resume_cancellable_with(unsafe { ManuallyDrop::new(self).redeem() }, result);
    }

    /// [`resume`](Self::resume) for an operation that has taken effect, so that a cancellation before the
    /// coroutine runs must not replace `result`.
    #[inline(always)]
    pub fn complete(self, result: Result<T>) {
        // SAFETY: `ManuallyDrop` prevents the only other use of the claim, in `drop`.
        let continuation = unsafe { ManuallyDrop::new(self).redeem() };
        dispatch::post(continuation.prepare(result), ResumeKind::Plain);
    }

    /// # Safety
    /// The claim is not used again.
    #[inline(always)]
    unsafe fn redeem(&self) -> Suspended<T> {
        // SAFETY: the claim owns the continuation, and the caller redeems it once.
        unsafe {
            let k = Suspended::from_raw(self.0.continuation);
            Waiter::vacate(self.0.waiter, &k);
            k
        }
    }
}

impl<T: 'static> Drop for Wakeup<T> {
    fn drop(&mut self) {
        // SAFETY: the claim is not used again.
        drop(unsafe { self.redeem() });
    }
}

/// A suspended coroutine and a free waiter whose link is set: all that comes before the source's lock.
#[must_use]
pub(crate) struct Seat<T> {
    k: Suspended<T>,
    waiter: NonNull<Waiter>,
    /// In the context of `k`.
    job: Option<NonNull<Job>>,
}

impl<T: Send + 'static> Seat<T> {
    /// The seat of a coroutine whose job still has its link to `source`.
    #[inline(always)]
    pub fn again(k: Suspended<T>, source: SourceId) -> Result<Self, Suspended<T>> {
        match k.context().get::<Job>() {
            Some(job) if job.is_linked(k.id(), source) => {
                Ok(Self { waiter: job.own_waiter(), job: Some(job.into()), k })
            }
            _ => Err(k),
        }
    }

    /// A seat at the source of `link`, which a job keeps afterwards if that has an id.
    pub fn new(k: Suspended<T>, link: Link, source: Option<SourceId>) -> Self {
        let job = k.context().get::<Job>();
        let (waiter, afterwards) = match job {
            Some(job) if job.is_run_by(k.id()) => {
                job.set_link(link, source);
                (
                    job.own_waiter(),
                    if source.is_some() { Afterwards::KeepLink } else { Afterwards::DropLink },
                )
            }
            _ => {
                let guest =
                    Arc::new(Guest { waiter: Waiter::new(), link, watch: SpinLock::new(None) });
                let watch = job.and_then(|job| job.watch(guest.clone()).ok());
                *guest.watch.lock() = watch;
                (
                    NonNull::new(Arc::into_raw(guest).cast_mut().cast())
                        .expect("an Arc is not null"),
                    Afterwards::DropGuest,
                )
            }
        };
        // SAFETY: the waiter is the guest's, or that of the job which `k` runs, so it is on no list.
        unsafe { waiter.as_ref() }.afterwards.set(afterwards);
        Self { waiter, job: job.map(NonNull::from), k }
    }

    /// The job's cancellation. Ask under the source's lock, and sit only if there is none.
    #[inline(always)]
    pub fn cancellation(&self) -> Option<Exception> {
        // SAFETY: the context of a suspended coroutine does not change.
        let job = unsafe { self.job?.as_ref() };
        (!job.is_active()).then(|| job.cancellation())
    }

    /// Returns the waiter, for the caller to put on its list.
    ///
    /// # Safety
    /// The caller holds the lock of the linked source, which will resume the waiter with a `T`.
    #[inline(always)]
    pub unsafe fn sit<P: Send + 'static>(self, payload: P) -> NonNull<Waiter> {
        // SAFETY: rule 1.
        unsafe {
            (*self.waiter.as_ref().payload.get()).write(Parcel::pack(Ok(payload)));
            self.waiter.as_ref().continuation.set(Some(self.k.into_raw()));
        }
        self.waiter
    }

    /// Gives the seat up, after the source's lock has been released.
    #[inline]
    pub fn leave(self) -> Suspended<T> {
        // SAFETY: the wait is over before it began.
        unsafe { Waiter::vacate(self.waiter, &self.k) };
        self.k
    }
}

/// A coroutine that waits for nothing but an exception, whatever type it expects.
pub(crate) struct Forever(Suspended<()>);

impl Forever {
    #[inline(always)]
    pub fn new<T: Send + 'static>(k: Suspended<T>) -> Self {
        // SAFETY: it is only dropped, or resumed with an exception.
        Self(unsafe { Suspended::from_raw(k.into_raw()) })
    }

    #[inline(always)]
    pub fn throw(self, exception: Exception) {
        exception.mark_delivered();
        contain_panic(|| resume_cancellable_with(self.0, Err(exception)));
    }
}
