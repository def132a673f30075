//! Jobs with a result.

use std::fmt;
use std::ops::Deref;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::AcqRel};
use std::task::{self, Poll};

use corobench_continuation::home::Mailbox;
use corobench_continuation::{Begin, Operation, Result, adapter, suspend_or_return};

use crate::job::{Outcome, Poller, SharedOutcome};
use crate::{Job, dispatch, suspend_cancellable};

/// A [`Job`] with a result: Kotlin's `Deferred<T>`. Dropping it does not cancel the job.
///
/// It is also a [`Future`], for other executors. Polling it runs the coroutines that are pinned to the polling
/// thread. In a coroutine, suspend on [`await_`](Self::await_), which can be cancelled.
#[must_use = "use `launch` if the result is not needed"]
pub struct Deferred<T>(pub(crate) Outcome<T>);

impl<T: Send + 'static> Deferred<T> {
    /// Starts the job, waits until it is complete, and returns its value or throws its exception.
    #[inline]
    pub fn await_(self) -> impl Operation<Output = T> + Send {
        suspend_or_return(|current| self.0.begin_await(current))
    }

    /// A handle that can be cloned, and awaited any number of times.
    pub fn share(self) -> SharedDeferred<T>
    where
        T: Clone + Sync,
    {
        SharedDeferred(self.0.share())
    }
}

impl<T: Send + 'static> Deref for Deferred<T> {
    type Target = Job;

    #[inline]
    fn deref(&self) -> &Job {
        self.0.job()
    }
}

impl<T: Send + 'static> Future for Deferred<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut task::Context<'_>) -> Poll<Result<T>> {
        self.start();
        if !self.is_completed() {
            // A coroutine's thread has a loop that serves its mailbox. Another executor's thread does not.
            let subscription = (!adapter::has_session()).then(|| {
                let mailbox = Mailbox::current();
                dispatch::block_in_place(|| dispatch::serve_mail(&mailbox));
                mailbox.subscribe(cx.waker().clone())
            });
            if self.set_poller(Poller { waker: cx.waker().clone(), _subscription: subscription }) {
                return Poll::Pending;
            }
        }
        self.0.take().map_or(Poll::Pending, Poll::Ready)
    }
}

impl<T: Send + 'static> fmt::Debug for Deferred<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.job().fmt(f)
    }
}

/// See [`Deferred::share`].
#[derive(Clone)]
pub struct SharedDeferred<T>(SharedOutcome<T>);

impl<T: Clone + Send + Sync + 'static> SharedDeferred<T> {
    /// As [`Deferred::await_`], with a clone of the value.
    pub fn await_(&self) -> impl Operation<Output = T> + Send {
        suspend_or_return(|current| self.0.begin_await(current))
    }
}

impl<T: Clone + Send + Sync + 'static> Deref for SharedDeferred<T> {
    type Target = Job;

    fn deref(&self) -> &Job {
        self.0.job()
    }
}

impl<T: Clone + Send + Sync + 'static> fmt::Debug for SharedDeferred<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.job().fmt(f)
    }
}

/// Starts all the jobs and returns their values in order, or throws as soon as any of them fails.
pub fn await_all<T: Send + 'static>(
    deferreds: impl IntoIterator<Item = Deferred<T>>,
) -> impl Operation<Output = Vec<T>> + Send {
    let deferreds: Vec<_> = deferreds.into_iter().collect();
    suspend_or_return(|current| {
        if deferreds.is_empty() {
            return Begin::Ready(Ok(Vec::new()));
        }
        let jobs: Vec<Job> = deferreds.iter().map(|deferred| Job::clone(deferred)).collect();
        let all_done = suspend_cancellable(move |k| {
            let shared = Arc::new((k, AtomicUsize::new(jobs.len())));
            for job in jobs {
                job.start();
                let shared = shared.clone();
                job.when_complete(move |job| {
                    let (k, remaining) = &*shared;
                    // Only the first failure is thrown. A later one stays unobserved, and so is reported.
                    if (job.is_cancelled() || remaining.fetch_sub(1, AcqRel) == 1) && k.is_waiting()
                    {
                        let _ = k.try_resume_with(job.status());
                    }
                });
            }
            Ok(())
        });
        all_done.begin(current).map_result(|done| {
            done?;
            deferreds
                .into_iter()
                .map(|mut deferred| deferred.0.take().expect("all are complete"))
                .collect()
        })
    })
}
