//! The dispatcher of a thread that some other loop is in charge of.

use std::sync::Arc;
use std::task::Waker;

use corobench_continuation::home::{self, Mailbox};
use corobench_continuation::{Context, Interceptor};

use super::event_loop::{EventLoop, Queue};
use super::{Dispatcher, Task, thread_group};
use crate::Job;

/// Kotlin's `Dispatchers.Main`: a queue that its host, a window's or a game's loop, [pumps](Self::pump).
/// It belongs to the thread that made it.
pub struct MainLoop {
    event_loop: EventLoop,
    immediate: Context,
    has_waker: bool,
}

impl MainLoop {
    /// A loop for a host that pumps regularly, such as once a frame.
    pub fn new() -> Self {
        Self::build(None)
    }

    /// A loop for a host that sleeps. `waker` is woken, from any thread, when there is something to pump.
    pub fn with_waker(waker: Waker) -> Self {
        Mailbox::current().set_waker(Some(waker.clone()));
        Self::build(Some(waker))
    }

    fn build(waker: Option<Waker>) -> Self {
        home::keep_census();
        let has_waker = waker.is_some();
        let event_loop = EventLoop::new(waker);
        Self {
            immediate: Immediate(event_loop.queue.clone()).into_context(),
            event_loop,
            has_waker,
        }
    }

    /// The dispatcher that always queues.
    pub fn dispatcher(&self) -> Context {
        self.event_loop.dispatcher()
    }

    /// The dispatcher that runs a coroutine in place if it is resumed on this thread: `Main.immediate`.
    pub fn immediate(&self) -> Context {
        self.immediate.clone()
    }

    /// Runs the tasks that are waiting now, and returns how many. Those that they queue wait for the
    /// next call, so a coroutine that keeps yielding cannot hold up a frame.
    pub fn pump(&self) -> usize {
        self.event_loop.run_once()
    }

    /// Pumps, and sleeps in between, until `job` is complete.
    pub fn run_until_complete(&self, job: &Job) {
        self.event_loop.run_until_complete(job);
        self.event_loop.remind_host();
    }
}

impl Default for MainLoop {
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for MainLoop {
    fn drop(&mut self) {
        if self.has_waker {
            Mailbox::current().set_waker(None);
        }
        self.event_loop.queue.close();
        let ours = [self.dispatcher(), self.immediate()];
        thread_group::cancel_pinned(|context| {
            ours.iter().any(|ours| ours.interception() == context.interception())
        });
    }
}

struct Immediate(Arc<Queue>);

impl Dispatcher for Immediate {
    fn dispatch(&self, task: Task) {
        self.0.push(task);
    }

    fn is_dispatch_needed(&self, _: &Context) -> bool {
        !self.0.owns_current_thread() || self.0.is_closed()
    }

    fn owns_current_thread(&self) -> bool {
        self.0.owns_current_thread()
    }
}
