//! A thread that does nothing but run coroutines.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};

use corobench_continuation::Context;

use super::event_loop::EventLoop;
use super::thread_group::ThreadGroup;

/// A dispatcher with one thread of its own, first in first out: Kotlin's `newSingleThreadContext`.
pub struct SingleThread {
    dispatcher: Context,
    must_stop: Arc<AtomicBool>,
    thread_group: ThreadGroup,
}

impl SingleThread {
    /// Starts a thread called `name`.
    ///
    /// # Panics
    /// If the system will not start it.
    pub fn new(name: impl Into<String>) -> Self {
        let (thread_group, must_stop) = (ThreadGroup::default(), Arc::new(AtomicBool::new(false)));
        let (sender, receiver) = mpsc::channel();
        let stop = must_stop.clone();
        let serve = move || {
            let event_loop = EventLoop::new(None);
            let _ = sender.send(event_loop.dispatcher());
            event_loop.run_until(|| stop.load(Relaxed));
        };
        thread_group.spawn(name.into(), serve).expect("the dispatcher's thread can be started");
        Self {
            dispatcher: receiver.recv().expect("the thread has started"),
            must_stop,
            thread_group,
        }
    }

    /// The context that holds this dispatcher.
    pub fn dispatcher(&self) -> Context {
        self.dispatcher.clone()
    }
}

impl Drop for SingleThread {
    fn drop(&mut self) {
        self.must_stop.store(true, Relaxed);
        self.thread_group.join();
    }
}
