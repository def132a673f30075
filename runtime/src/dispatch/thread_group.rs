//! The threads of a dispatcher, and the destruction of their stacks when it shuts down.

use std::cell::Cell;
use std::error::Error;
use std::io;
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use corobench_continuation::home::{self, Mailbox};
use corobench_continuation::raw::thread_hooks;
use corobench_continuation::{Context, contain_panic, lock};

use crate::CoroutineScope;

/// The system would not start a thread that a dispatcher or the timers needed. A later call tries again.
#[derive(thiserror::Error, Debug)]
#[error("cannot start a thread for {owner}: {source}")]
pub struct ThreadSpawnError {
    owner: &'static str,
    source: Box<dyn Error + Send + Sync>,
}

impl ThreadSpawnError {
    pub(crate) fn new(owner: &'static str, source: impl Error + Send + Sync + 'static) -> Self {
        Self { owner, source: Box::new(source) }
    }
}

#[derive(Default)]
pub(super) struct ThreadGroup(Mutex<Vec<WorkerThread>>);

struct WorkerThread {
    handle: JoinHandle<()>,
    /// Receives whether the thread is about to exit, once it has destroyed all that it can.
    is_exiting: Receiver<bool>,
}

thread_local!(static EXIT_SENDER: Cell<Option<Sender<bool>>> = const { Cell::new(None) });

impl ThreadGroup {
    /// Starts a thread that calls `run`, and then [`shut_down_current_thread`].
    pub fn spawn(&self, name: String, run: impl FnOnce() + Send + 'static) -> io::Result<()> {
        let (exit_sender, is_exiting) = mpsc::channel();
        let mut threads = lock(&self.0);
        // A scan for each spawn would be quadratic in the number of threads.
        if threads.len().is_power_of_two() {
            threads.retain(|thread| !thread.handle.is_finished());
        }
        let handle = thread::Builder::new().name(name).spawn(move || {
            EXIT_SENDER.set(Some(exit_sender));
            home::keep_census();
            run();
            shut_down_current_thread();
        })?;
        threads.push(WorkerThread { handle, is_exiting });
        Ok(())
    }

    /// Waits for the threads, which have been told to stop. One of them cannot wait for the others,
    /// which may be waiting for it.
    pub fn join(&self) {
        let threads = std::mem::take(&mut *lock(&self.0));
        threads.iter().for_each(|thread| thread.handle.thread().unpark());
        if threads.iter().any(|thread| thread.handle.thread().id() == thread::current().id()) {
            return;
        }
        for thread in threads {
            if thread.is_exiting.recv() != Ok(false) {
                let _ = thread.handle.join();
            }
        }
    }
}

/// Cancels the coroutines that are pinned to this thread and whose context satisfies `should_cancel`.
/// Their dispatcher is closed, so each that this resumes is destroyed.
pub(super) fn cancel_pinned(should_cancel: impl Fn(&Context) -> bool) {
    for (_, context) in home::resident_contexts() {
        context.job().filter(|_| should_cancel(&context)).inspect(|job| job.cancel());
    }
}

/// Unwinds every stack of a [`ThreadGroup`]'s thread. It is called from the thread's outermost loop, before
/// any per-thread state that a stack could borrow is destroyed. A second call does nothing.
///
/// A continuation that a callback holds cannot be taken from it. The thread is then detached, and runs
/// until each such coroutine has been posted to its mailbox and destroyed.
pub(super) fn shut_down_current_thread() {
    let Some(exit_sender) = EXIT_SENDER.take() else { return };
    let has_no_pinned = || home::resident_count() == 0;
    destroy_pinned_until(|| true, thread::park);
    // Destructors can start further coroutines and generators.
    while !has_no_pinned() || thread_hooks::has_unmanaged_stacks() {
        if !has_no_pinned() {
            _ = exit_sender.send(false);
            destroy_pinned_until(has_no_pinned, thread::park);
        }
        // SAFETY: both callers are at the base of the thread's own stack, so no other stack is running.
        #[allow(unsafe_code)]
        unsafe {
            thread_hooks::unwind_unmanaged_stacks()
        };
        destroy_pinned_until(|| true, thread::park);
    }
    _ = exit_sender.send(true);
}

/// Destroys what it can of the coroutines pinned to this thread, and then each that is posted here, until
/// `is_done`. In between it calls `wait`, which must return if the thread is unparked.
pub(super) fn destroy_pinned_until(is_done: impl Fn() -> bool, wait: impl Fn()) {
    let mailbox = Mailbox::current();
    let destroy_posted = || {
        while mailbox.has_mail() {
            contain_panic(|| _ = mailbox.destroy_all());
        }
    };
    destroy_posted();
    cancel_pinned(|_| true);
    destroy_posted();
    while !is_done() {
        wait();
        destroy_posted();
    }
}
