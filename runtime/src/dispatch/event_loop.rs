//! One thread's first-in, first-out queue of tasks. `run_blocking`, `MainLoop` and `SingleThread` are
//! three ways to drive it.

use std::cell::{Cell, RefCell};
use std::mem::{DropGuard, ManuallyDrop};
use std::ptr;
use std::rc::Rc;
use std::sync::Arc;
use std::task::Waker;
use std::thread::{self, Thread};

use corobench_continuation::home::{Home, Mailbox};
use corobench_continuation::raw::{prefetch, thread_hooks};
use corobench_continuation::{Context, Interception, Interceptor, ResumeKind, Runnable};

use super::{Task, block_in_place, serve_mail};
use crate::sync::SpinLock;
use crate::{Job, hooks, time};

/// The side of the loop that any thread may use.
pub(super) struct Queue {
    /// `None` once it is closed.
    tasks: SpinLock<Option<prefetch::Queue<Task>>>,
    home: Home,
    thread: Thread,
    /// For a host that sleeps in some other way than `park`.
    waker: Option<Waker>,
}

thread_local! {
    /// The queue whose tasks this thread is running, and its address, which is quicker to read.
    static RUNNING: RefCell<Option<Arc<Queue>>> = const { RefCell::new(None) };
    static RUNNING_ADDRESS: Cell<*const Queue> = const { Cell::new(ptr::null()) };
    /// The loop of the outermost `run_blocking`. It has no destructor, so that it works in those of others.
    static BLOCKING: RefCell<ManuallyDrop<Option<Rc<EventLoop>>>> = const { RefCell::new(ManuallyDrop::new(None)) };
}

impl Queue {
    pub fn push(&self, task: Task) {
        if self.enqueue(task).is_ok_and(|was_empty| was_empty) {
            if !self.home.is_current() {
                self.thread.unpark();
            }
            self.waker.iter().for_each(Waker::wake_by_ref);
        }
    }

    /// Returns whether the queue was empty. If it is closed, hands the task back.
    #[inline(always)]
    fn enqueue(&self, task: Task) -> Result<bool, Task> {
        let mut tasks = self.tasks.lock();
        let Some(tasks) = &mut *tasks else { return Err(task) };
        tasks.push_back(task);
        Ok(tasks.len() == 1)
    }

    pub fn is_closed(&self) -> bool {
        self.tasks.lock().is_none()
    }

    /// Refuses further tasks, and destroys those that are queued.
    pub fn close(&self) {
        let tasks = self.tasks.lock().take();
        drop(tasks);
        self.thread.unpark();
    }

    fn len(&self) -> usize {
        self.tasks.lock().as_ref().map_or(0, |tasks| tasks.len())
    }
}

impl Interceptor for Queue {
    fn resume(&self, runnable: Runnable, kind: ResumeKind) -> Option<Runnable> {
        self.push(Task::new(runnable, kind));
        None
    }

    fn follows_lifecycle() -> bool {
        false
    }

    fn owns_current_thread(&self) -> bool {
        self.home.is_current()
    }

    fn shortcut(&self) -> Option<fn(Runnable, ResumeKind)> {
        ptr::eq(RUNNING_ADDRESS.get(), self).then_some(|runnable, kind| {
            let queue_here = |queue: &RefCell<Option<Arc<Queue>>>| {
                queue.borrow().as_ref().map(|queue| queue.enqueue(Task::new(runnable, kind)))
            };
            let _ = RUNNING.try_with(queue_here);
        })
    }
}

/// The side that belongs to the thread. Dropping it closes the queue.
pub(crate) struct EventLoop {
    pub(super) queue: Arc<Queue>,
    dispatcher: Context,
    mailbox: Arc<Mailbox>,
    stays_on_its_thread: std::marker::PhantomData<*const ()>,
}

impl EventLoop {
    pub(super) fn new(waker: Option<Waker>) -> Self {
        hooks::install();
        let tasks = SpinLock::new(Some(prefetch::Queue::default()));
        let queue =
            Arc::new(Queue { tasks, home: Home::current(), thread: thread::current(), waker });
        let dispatcher = Interception::from(queue.clone()).into();
        Self {
            queue,
            dispatcher,
            mailbox: Mailbox::current(),
            stays_on_its_thread: std::marker::PhantomData,
        }
    }

    pub fn dispatcher(&self) -> Context {
        self.dispatcher.clone()
    }

    /// Runs tasks and mail while there are any and `go_on` says so. Returns how many.
    fn run_while(&self, mut go_on: impl FnMut() -> bool) -> usize {
        let _restore = RUNNING.try_with(|running| {
            let outer = running.replace(Some(self.queue.clone()));
            let outer_address = RUNNING_ADDRESS.replace(Arc::as_ptr(&self.queue));
            DropGuard::new(outer, move |outer| {
                let _ours = RUNNING.try_with(|running| running.replace(outer));
                RUNNING_ADDRESS.set(outer_address);
            })
        });

        let mut count = 0;
        while go_on() {
            let mail = serve_mail(&self.mailbox);
            let task = self.queue.tasks.lock().as_mut().and_then(prefetch::Queue::take_oldest);
            count += mail + usize::from(task.is_some());
            match task {
                Some(task) => task.run(),
                None if mail == 0 => break,
                None => {}
            }
        }
        count
    }

    /// Runs what is waiting now, and leaves what that queues for the next call.
    pub(super) fn run_once(&self) -> usize {
        let mut turns = 0..self.queue.len().max(self.mailbox.has_mail().into());
        let count = self.run_while(|| turns.next().is_some());
        self.remind_host();
        count
    }

    /// A push wakes the host only if the queue was empty, so whoever leaves tasks behind must do so.
    pub(super) fn remind_host(&self) {
        if self.queue.len() > 0 || self.mailbox.has_mail() {
            self.queue.waker.iter().for_each(Waker::wake_by_ref);
        }
    }

    /// Runs until `is_done`, which must unpark this thread when it becomes true.
    pub fn run_until(&self, is_done: impl Fn() -> bool) {
        let timers = time::NestedDriver::get_current();
        let go_on = || {
            timers.iter().for_each(time::NestedDriver::fire_due);
            !is_done()
        };
        while !is_done() {
            // A task may have used up the unpark, so we park only after finding nothing to do.
            if self.run_while(go_on) == 0 && !is_done() {
                timers.as_ref().map_or_else(thread::park, time::NestedDriver::park);
            }
        }
    }

    pub fn run_until_complete(&self, job: &Job) {
        let thread = thread::current();
        job.start();
        job.when_complete(move |_| thread.unpark());
        self.run_until(|| job.is_completed());
    }
}

impl Drop for EventLoop {
    fn drop(&mut self) {
        self.queue.close();
    }
}

/// Lends this thread's blocking loop to `wait`, and sets aside whatever else the thread was running.
pub(crate) fn block<R>(wait: impl FnOnce(&EventLoop) -> R) -> R {
    thread_hooks::run_blocking_call(|| {
        let shared = BLOCKING.with_borrow(|shared| Option::clone(shared));
        let clear_shared = |()| drop(BLOCKING.with_borrow_mut(|shared| shared.take()));
        let _outermost = shared.is_none().then(|| DropGuard::new((), clear_shared));
        let event_loop = shared.unwrap_or_else(|| Rc::new(EventLoop::new(None)));
        BLOCKING.with_borrow_mut(|shared| **shared = Some(event_loop.clone()));
        block_in_place(|| wait(&event_loop))
    })
}
