//! A deterministic dispatcher in virtual time, for tests.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use corobench_continuation::home::Mailbox;
use corobench_continuation::{Body, Context, Result, lock};

use super::{Dispatcher, Task, in_place};
use crate::Start;
use crate::job::{self, Role};
use crate::time::Clock;

/// How long [`TestScheduler::run`] waits in real time for other threads.
const PATIENCE: Duration = Duration::from_secs(10);

/// [`TestScheduler::run`] had nothing left to run, and its body had not ended.
#[derive(thiserror::Error, Debug, Clone, Copy, PartialEq, Eq)]
#[error(
    "the test is stuck: its coroutines are waiting, and nothing has resumed them for {} seconds", PATIENCE.as_secs()
)]
pub struct Stuck;

/// One first-in, first-out queue of tasks and one virtual clock, shared by any number of named
/// dispatchers: Kotlin's `TestCoroutineScheduler`. The thread that makes it drives it.
///
/// `delay` and `with_timeout` use its clock in every coroutine that inherits one of its contexts. A
/// clone is another handle, and dropping the last one [closes](Self::close) it.
///
/// ```
/// use corobench_runtime::delay;
/// use corobench_runtime::dispatch::TestScheduler;
/// use std::time::Duration;
///
/// let scheduler = TestScheduler::new();
/// let a_year = Duration::from_secs(365 * 24 * 3600);
/// scheduler.run(corobench_stackful::body(move |co| co.suspend(delay(a_year)))).unwrap();
/// assert_eq!(scheduler.now(), a_year);
/// ```
#[derive(Clone)]
pub struct TestScheduler(Arc<Owner>);

struct Owner {
    queue: Arc<Queue>,
    clock: Clock,
    unconfined: Context,
    /// By name and immediacy, so that `with_context` sees the same dispatcher for the same name.
    dispatchers: Mutex<BTreeMap<(&'static str, bool), Context>>,
}

struct Queue {
    state: Mutex<State>,
    driver: Thread,
}

#[derive(Default)]
struct State {
    tasks: VecDeque<(&'static str, Task)>,
    current: Option<&'static str>,
    tasks_taken: u64,
    is_closed: bool,
}

struct Named {
    queue: Arc<Queue>,
    name: &'static str,
    is_immediate: bool,
}

impl Dispatcher for Named {
    fn dispatch(&self, task: Task) {
        let mut state = lock(&self.queue.state);
        if !state.is_closed {
            state.tasks.push_back((self.name, task));
            self.queue.driver.unpark();
        }
    }

    fn is_dispatch_needed(&self, _: &Context) -> bool {
        !self.is_immediate
            || lock(&self.queue.state).current != Some(self.name)
            || !self.owns_current_thread()
    }

    fn owns_current_thread(&self) -> bool {
        thread::current().id() == self.queue.driver.id()
    }
}

impl TestScheduler {
    /// A scheduler at time zero.
    pub fn new() -> Self {
        let queue = Arc::new(Queue { state: Mutex::default(), driver: thread::current() });
        let clock = Clock::new_virtual();
        clock.failure_sink().open();
        // A background thread would make the order of tasks depend on real time.
        let fallback = Named { queue: queue.clone(), name: "unconfined", is_immediate: false };
        let unconfined =
            in_place::create_unconfined(move |task| fallback.dispatch(task)) + clock.clone();
        Self(Arc::new(Owner { queue, clock, unconfined, dispatchers: Mutex::default() }))
    }

    /// The dispatcher called `name`, which always queues.
    pub fn dispatcher(&self, name: &'static str) -> Context {
        self.named(name, false)
    }

    /// The dispatcher that runs in place inside a task of `name`, and otherwise queues as that one does.
    pub fn immediate(&self, name: &'static str) -> Context {
        self.named(name, true)
    }

    /// [`unconfined`](super::unconfined), in this scheduler's time. A resume from `Waker::wake` is queued.
    pub fn unconfined(&self) -> Context {
        self.0.unconfined.clone()
    }

    fn named(&self, name: &'static str, is_immediate: bool) -> Context {
        let make = || {
            Named { queue: self.0.queue.clone(), name, is_immediate }.into_context()
                + self.0.clock.clone()
        };
        lock(&self.0.dispatchers).entry((name, is_immediate)).or_insert_with(make).clone()
    }

    /// The virtual time.
    pub fn now(&self) -> Duration {
        self.0.clock.now()
    }

    /// The name of the dispatcher whose task is running.
    pub fn current(&self) -> Option<&'static str> {
        lock(&self.0.queue.state).current
    }

    /// How many tasks have been taken from the queue, the running one included.
    pub fn tasks_taken(&self) -> u64 {
        lock(&self.0.queue.state).tasks_taken
    }

    /// Runs tasks until there are none, without moving the clock.
    pub fn run_current(&self) {
        let mailbox = Mailbox::current();
        loop {
            let mut state = lock(&self.0.queue.state);
            let Some((name, task)) = state.tasks.pop_front() else {
                drop(state);
                if super::serve_mail(&mailbox) > 0 {
                    continue;
                }
                return;
            };
            let outer = state.current.replace(name);
            state.tasks_taken += 1;
            drop(state);
            task.run();
            lock(&self.0.queue.state).current = outer;
        }
    }

    /// Runs tasks and timers until the clock has moved on by `duration`.
    pub fn advance_time_by(&self, duration: Duration) {
        let end = self.now().saturating_add(duration);
        self.run_up_to(end);
        self.0.clock.advance_to(end);
    }

    /// Runs tasks, and whenever there are none jumps to the next timer, until there is nothing left.
    pub fn run_until_idle(&self) {
        self.run_up_to(Duration::MAX);
    }

    fn run_up_to(&self, end: Duration) {
        self.run_current();
        while self.0.clock.fire_next(end) {
            self.run_current();
        }
    }

    /// Runs `body` on the dispatcher called `test`, until it and its children have ended: Kotlin's `runTest`.
    ///
    /// # Errors
    /// Their exception, or [`Stuck`], in which case they are cancelled. Also any failure since the last call
    /// that no parent, [`ExceptionHandler`](crate::ExceptionHandler) or `await_` took, in a coroutine that
    /// inherits one of this scheduler's contexts or in one of its handlers. Further failures are suppressed in the first.
    pub fn run<B: Body<Output: Send>>(&self, body: B) -> Result<B::Output> {
        self.0.clock.failure_sink().collect(|| self.run_to_completion(body))
    }

    fn run_to_completion<B: Body<Output: Send>>(&self, body: B) -> Result<B::Output> {
        let mut outcome = job::spawn(&self.dispatcher("test"), Role::Awaited, Start::Default, body);
        let driver = thread::current();
        outcome.job().when_complete(move |_| driver.unpark());
        let mut last_progress = (self.tasks_taken(), Instant::now());
        loop {
            self.run_current();
            if let Some(result) = outcome.take() {
                return result;
            } else if self.0.clock.fire_next(Duration::MAX) || self.tasks_taken() != last_progress.0
            {
                last_progress = (self.tasks_taken(), Instant::now());
            } else if let Some(left) = PATIENCE.checked_sub(last_progress.1.elapsed()) {
                thread::park_timeout(left);
            } else {
                outcome.job().cancel();
                self.run_current();
                return Err(Stuck.into());
            }
        }
    }

    /// Destroys the coroutines that are queued or in a delay, and any that are dispatched later.
    pub fn close(&self) {
        self.0.close();
    }
}

impl Default for TestScheduler {
    fn default() -> Self {
        Self::new()
    }
}

impl Owner {
    fn close(&self) {
        let mut state = lock(&self.queue.state);
        (state.is_closed, state.current) = (true, None);
        let tasks = std::mem::take(&mut state.tasks);
        drop(state);
        drop(tasks);
        self.clock.close();
        self.clock.failure_sink().close();
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        self.close();
    }
}
