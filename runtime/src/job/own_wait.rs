//! The one wait of a job's own coroutine. [`crate::wait`] has the protocol.
#![allow(unsafe_code)]

use std::mem;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::Relaxed;

use corobench_continuation::{Continuation, CoroutineId, Exception, Suspended, contain_panic};

use super::node::{Inner, Job};
use crate::sync::Guard;
use crate::wait::{Forever, Link, SourceId, Waiter};

/// Where the coroutine is waiting, or waited last. Only the coroutine replaces a link.
#[derive(Default)]
pub(super) enum OwnWait {
    #[default]
    Nowhere,
    At(Link),
    ForCancellation(Forever),
}

impl Job {
    #[inline(always)]
    pub(crate) fn is_run_by(&self, coroutine: CoroutineId) -> bool {
        self.node().owner == Some(coroutine)
    }

    /// Whether the job is `coroutine`'s, and has kept its link to `source`.
    #[inline(always)]
    pub(crate) fn is_linked(&self, coroutine: CoroutineId, source: SourceId) -> bool {
        self.is_run_by(coroutine) && self.node().linked.load(Relaxed) == source.0.get()
    }

    /// The built-in waiter, which takes the next place among the children.
    #[inline(always)]
    pub(crate) fn own_waiter(&self) -> NonNull<Waiter> {
        let node = self.node();
        node.waiter_place.store(node.next_place.load(Relaxed), Relaxed);
        NonNull::from(&node.waiter)
    }

    pub(crate) fn set_link(&self, link: Link, source: Option<SourceId>) {
        let mut inner = self.node().inner.lock();
        let previous = self.replace_wait(&mut inner, OwnWait::At(link), source);
        drop((inner, previous));
    }

    pub(crate) fn drop_link(&self) {
        let mut inner = self.node().inner.lock();
        let previous = self.replace_wait(&mut inner, OwnWait::Nowhere, None);
        drop((inner, previous));
    }

    #[inline(always)]
    fn replace_wait(&self, inner: &mut Inner, wait: OwnWait, source: Option<SourceId>) -> OwnWait {
        self.node().linked.store(source.map_or(0, |source| source.0.get()), Relaxed);
        mem::replace(&mut inner.own_wait, wait)
    }

    /// Leaves `k` with the job that it runs.
    #[inline]
    pub(crate) fn keep_until_cancelled<T: Send + 'static>(k: Suspended<T>) {
        let job = k.context().get::<Job>().expect("the caller has found it").0;
        // SAFETY: the coroutine keeps its job, and cannot be resumed before the lock is released.
        let job = unsafe { Job::borrowed(job) };
        let mut inner = job.node().inner.lock();
        if !job.is_active() {
            drop(inner);
            return Forever::new(k).throw(job.cancellation());
        }
        job.own_waiter();
        let previous =
            job.replace_wait(&mut inner, OwnWait::ForCancellation(Forever::new(k)), None);
        drop((inner, previous));
    }

    /// Ends the wait, if there is one, of a job that is marked as cancelled.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn cancel_own_wait(&self, mut inner: Guard<'_, Inner>, cancellation: Exception) {
        match mem::take(&mut inner.own_wait) {
            OwnWait::Nowhere => drop(inner),
            OwnWait::ForCancellation(k) => {
                drop(inner);
                k.throw(cancellation);
            }
            OwnWait::At(link) => {
                inner.own_wait = OwnWait::At(link.clone());
                drop(inner);
                // SAFETY: our handle keeps the waiter, and the job is marked.
                unsafe { link.cancel(NonNull::from(&self.node().waiter), &cancellation) };
                // It may be the last handle of a job that has a value.
                contain_panic(|| drop(link));
            }
        }
    }
}
