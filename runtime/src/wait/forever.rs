//! The wait that only cancellation ends.

use std::sync::Arc;

use corobench_continuation::{
    Begin, Caller, Continuation, Exception, Operation, Runnable, suspend_or_return,
};

use super::Forever;
use crate::job::Watcher;
use crate::sync::SpinLock;
use crate::{CoroutineScope, Job};

/// Suspends until the coroutine is cancelled, and throws that: Kotlin's `awaitCancellation`.
#[inline]
pub fn await_cancellation<T: Send + 'static>() -> impl Operation<Output = T> + Send {
    suspend_or_return(|current| match current.ensure_active() {
        Ok(()) => Begin::Wait(wait_for_cancellation),
        Err(cancellation) => Begin::Ready(Err(cancellation)),
    })
}

#[inline]
fn wait_for_cancellation<T: Send + 'static>(caller: Caller<T>) -> Option<Runnable> {
    let k = caller.suspend();
    match k.context().get::<Job>() {
        Some(job) if job.is_run_by(k.id()) => Job::keep_until_cancelled(k),
        Some(job) => {
            let job = job.clone();
            let guest = Arc::new(SpinLock::new(Some(Forever::new(k))));
            match job.watch(guest.clone()) {
                // Cancelling takes the watcher out, and nothing else ends this wait.
                Ok(watch) => watch.keep(),
                Err(cancellation) => guest.cancel(&cancellation),
            }
        }
        // Nothing can cancel it, and dropping it would end it.
        None => std::mem::forget(k),
    }
    None
}

impl Watcher for SpinLock<Option<Forever>> {
    fn cancel(&self, cancellation: &Exception) {
        let waiting = self.lock().take();
        waiting.into_iter().for_each(|k| k.throw(cancellation.clone()));
    }
}
