//! Some state under a lock, with two queues of coroutines that wait on it. Channels, semaphores and
//! wakers are built on this in safe code.
//!
//! An operation's first phase reads a hint, and takes the lock only if it expects to finish. Otherwise
//! it leaves that to its second phase, which has the continuation, and tries once more before it queues.
#![allow(unsafe_code)]

use std::mem::{self, ManuallyDrop};
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use corobench_continuation::{Caller, Current, Exception, Result, Runnable};

use super::list::List;
use super::waiter::{Claim, Link, Seat, Source, SourceId, Waiter, Wakeup};
use crate::sync::{AtomicU8, Guard, SpinLock};
use crate::{Job, resume_cancellable_with};

/// What a [`Monitor`] guards. The default is what is left in a monitor that has been dropped.
pub(crate) trait State: Default + Send + 'static {
    /// What takers wait for, and givers wait to hand over.
    type Item: Send + 'static;
    /// What a taker queues with.
    type Request: Default + Send + 'static;

    /// Whether a taker would get an answer at once, even with no giver waiting.
    fn can_take(&self) -> bool;

    /// Whether a giver would get an answer at once, even with no taker waiting.
    fn can_give(&self) -> bool {
        false
    }

    /// What waiters are resumed with if the monitor is dropped. Givers have the default `request`.
    fn gone(_request: Self::Request) -> Exception {
        Exception::cancellation()
    }
}

const TAKERS: u8 = 0;
const GIVERS: u8 = 1;

pub(crate) struct Monitor<S: State>(Arc<Core<S>>);

/// What links keep alive after the monitor has gone.
struct Core<S> {
    inner: SpinLock<Inner<S>>,
    /// A bit for each queue: whether one who came now would not have to join it.
    ready: AtomicU8,
    id: SourceId,
}

struct Inner<S> {
    state: S,
    queues: [List<Waiter>; 2],
    is_gone: bool,
}

impl<S: State> Monitor<S> {
    pub fn new(state: S) -> Self {
        let inner = SpinLock::new(Inner { state, queues: [List::EMPTY; 2], is_gone: false });
        let monitor = Self(Arc::new(Core { inner, ready: AtomicU8::new(0), id: SourceId::new() }));
        drop(monitor.lock());
        monitor
    }

    #[inline(always)]
    pub fn lock(&self) -> Locked<'_, S> {
        self.0.lock()
    }

    /// The lock, unless a taker would only find that it must wait.
    #[inline(always)]
    pub fn lock_to_take(&self) -> Option<Locked<'_, S>> {
        (self.0.ready.load(Relaxed) & 1 << TAKERS != 0).then(|| self.lock())
    }

    /// The lock, unless a giver would only find that it must wait.
    #[inline(always)]
    pub fn lock_to_give(&self) -> Option<Locked<'_, S>> {
        (self.0.ready.load(Relaxed) & 1 << GIVERS != 0).then(|| self.lock())
    }

    /// What the second phase needs to find its way here.
    #[inline(always)]
    pub fn visit(&self, current: &Current<'_>) -> Visit<S> {
        let is_linked = |id: &SourceId| {
            current.context().get::<Job>().is_some_and(|job| job.is_linked(current.id(), *id))
        };
        let link = Some(self.0.id).filter(is_linked);
        if link.is_none() {
            mem::forget(self.0.clone());
        }
        Visit {
            core: NonNull::new(Arc::as_ptr(&self.0).cast_mut()).expect("an Arc is not null"),
            link,
        }
    }
}

impl<S: State> Drop for Monitor<S> {
    fn drop(&mut self) {
        let mut locked = self.lock();
        locked.inner.is_gone = true;
        let _state = mem::take(&mut *locked);
        loop {
            if let Some((request, taker)) = locked.next_taker() {
                drop(locked);
                taker.resume(Err(S::gone(request)));
            } else if let Some((_item, giver)) = locked.next_giver() {
                drop(locked);
                giver.resume(Err(S::gone(S::Request::default())));
            } else {
                return drop(locked);
            }
            locked = self.lock();
        }
    }
}

impl<S: State> Core<S> {
    #[inline(always)]
    fn lock(&self) -> Locked<'_, S> {
        Locked { inner: self.inner.lock(), ready: &self.ready }
    }
}

impl<S: State> Source for Core<S> {
    unsafe fn withdraw(&self, waiter: NonNull<Waiter>) -> Option<Claim> {
        let mut locked = self.lock();
        // SAFETY: we hold the lock, and a waiter that can be claimed is on the list that it names.
        unsafe {
            let claim = Waiter::claim(waiter)?;
            locked.inner.queues[usize::from(waiter.as_ref().list.get())].remove(waiter);
            Some(claim)
        }
    }
}

pub(crate) struct Locked<'a, S: State> {
    inner: Guard<'a, Inner<S>>,
    ready: &'a AtomicU8,
}

impl<S: State> Locked<'_, S> {
    /// The taker that has waited longest, and its request.
    #[inline(always)]
    pub fn next_taker(&mut self) -> Option<(S::Request, Wakeup<S::Item>)> {
        // SAFETY: these are the types of `Visit::take`.
        Some(unsafe { self.claim(TAKERS)?.open() })
    }

    /// The giver that has waited longest, and its item.
    #[inline(always)]
    pub fn next_giver(&mut self) -> Option<(S::Item, Wakeup<()>)> {
        // SAFETY: these are the types of `Visit::give`.
        Some(unsafe { self.claim(GIVERS)?.open() })
    }

    #[inline(always)]
    fn claim(&mut self, queue: u8) -> Option<Claim> {
        let queue = &mut self.inner.queues[usize::from(queue)];
        let waiter = queue.iter().next()?;
        // SAFETY: we hold the lock, and by the waiter's rule 1 one on the list can be claimed.
        unsafe {
            queue.remove(waiter);
            Some(Waiter::claim(waiter).unwrap_unchecked())
        }
    }
}

impl<S: State> Deref for Locked<'_, S> {
    type Target = S;

    #[inline(always)]
    fn deref(&self) -> &S {
        &self.inner.state
    }
}

impl<S: State> DerefMut for Locked<'_, S> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut S {
        &mut self.inner.state
    }
}

impl<S: State> Drop for Locked<'_, S> {
    #[inline(always)]
    fn drop(&mut self) {
        let Inner { state, queues: [takers, givers], .. } = &*self.inner;
        let (can_take, can_give) =
            (state.can_take() | !givers.is_empty(), state.can_give() | !takers.is_empty());
        self.ready.store(u8::from(can_take) << TAKERS | u8::from(can_give) << GIVERS, Relaxed);
    }
}

/// A monitor, between the two phases of an operation on it.
pub(crate) struct Visit<S> {
    core: NonNull<Core<S>>,
    /// The link of the coroutine's job that keeps the core alive. If `None`, this owns a count.
    link: Option<SourceId>,
}

impl<S> Drop for Visit<S> {
    fn drop(&mut self) {
        if self.link.is_none() {
            // SAFETY: we own a count.
            drop(unsafe { Arc::from_raw(self.core.as_ptr()) });
        }
    }
}

/// The outcome of trying an operation under the lock: its result, or the lock and its payload back.
pub(crate) type Attempt<'a, S, P, T> = Result<Result<T>, (Locked<'a, S>, P)>;

impl<S: State> Visit<S> {
    /// Queues the coroutine to be given an item, unless `attempt` gets one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn take(
        self,
        caller: Caller<S::Item>,
        request: S::Request,
        attempt: impl FnOnce(Locked<'_, S>, S::Request) -> Attempt<'_, S, S::Request, S::Item>,
    ) -> Option<Runnable> {
        self.queue(TAKERS, caller, request, attempt, S::gone)
    }

    /// Queues the coroutine until `item` is taken, unless `attempt` gets rid of it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn give(
        self,
        caller: Caller<()>,
        item: S::Item,
        attempt: impl FnOnce(Locked<'_, S>, S::Item) -> Attempt<'_, S, S::Item, ()>,
    ) -> Option<Runnable> {
        self.queue(GIVERS, caller, item, attempt, |_| S::gone(S::Request::default()))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn queue<P: Send + 'static, T: Send + 'static>(
        self,
        queue: u8,
        caller: Caller<T>,
        payload: P,
        attempt: impl FnOnce(Locked<'_, S>, P) -> Attempt<'_, S, P, T>,
        create_dropped_error: impl FnOnce(P) -> Exception,
    ) -> Option<Runnable> {
        let Self { core, link } = *ManuallyDrop::new(self);
        let seat = match link {
            Some(id) => Seat::again(caller.suspend(), id)
                .expect("a wait must directly follow its own first phase"),
            None => {
                // SAFETY: we own a count.
                let core = unsafe { Arc::from_raw(core.as_ptr()) };
                let id = core.id;
                Seat::new(caller.suspend(), Link::Shared(core), Some(id))
            }
        };
        // SAFETY: the seat's link keeps the core until we leave, or until the lock is released.
        let locked = unsafe { core.as_ref() }.lock();
        if locked.inner.is_gone {
            drop(locked);
            return Some(seat.leave().prepare(Err(create_dropped_error(payload))));
        }
        let (mut locked, payload) = match attempt(locked, payload) {
            Ok(result) => return Some(seat.leave().prepare(result)),
            Err(unfinished) => unfinished,
        };
        if let Some(cancellation) = seat.cancellation() {
            drop((locked, payload));
            resume_cancellable_with(seat.leave(), Err(cancellation));
            return None;
        }
        // SAFETY: we hold the lock, and `take` and `give` fix the types of each queue.
        unsafe {
            let waiter = seat.sit(payload);
            waiter.as_ref().list.set(queue);
            locked.inner.queues[usize::from(queue)].push(waiter);
        }
        None
    }
}
