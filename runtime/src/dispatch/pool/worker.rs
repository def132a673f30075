//! The loop that each of the pool's threads runs.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::DropGuard;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, Thread};

use corobench_continuation::home::Mailbox;
use corobench_continuation::{ResumeKind, Runnable, lock};
use rayon_core::Yield;

use super::queues::{Backlog, Queues};
use super::roster::MAX_PAUSE;
use super::watch::Watch;
use super::{Shared, State};
use crate::dispatch::{serve_mail, thread_group};

/// Once in this many turns a busy worker sees whether it should give tasks away.
const CHORE_PERIOD: usize = 64;
/// Once in this many turns it runs a job of rayon's, if there is one.
const RAYON_PERIOD: usize = 1024;
/// The most tasks from outside that a worker takes at once.
const BATCH: usize = 64;

pub(super) struct Worker {
    pub pool: Arc<Shared>,
    pub index: usize,
    pub queues: Queues,
    pub mailbox: Arc<Mailbox>,
}

/// What a thread knows of its pool. It has no destructor, so that using it needs no check.
struct Membership {
    /// The pool that this thread belongs to.
    pool: Cell<*const Shared>,
    /// The same, but null while the loop would not get to what is queued here.
    serving: Cell<*const Shared>,
    /// Null outside [`serve`].
    worker: Cell<*const Worker>,
}

thread_local! {
    static THREAD: Membership = const {
        Membership { pool: Cell::new(ptr::null()), serving: Cell::new(ptr::null()), worker: Cell::new(ptr::null()) }
    };
}

#[inline(always)]
pub(super) fn belongs_to(pool: &Shared) -> bool {
    THREAD.with(|thread| ptr::eq(thread.pool.get(), pool))
}

#[inline(always)]
pub(super) fn is_serving(pool: &Shared) -> bool {
    THREAD.with(|thread| ptr::eq(thread.serving.get(), pool))
}

#[inline(always)]
fn with_worker(action: impl FnOnce(&Worker)) {
    // SAFETY: `serve` clears the pointer before its worker goes, and is further down this thread's calls.
    if let Some(worker) = unsafe { THREAD.with(|thread| thread.worker.get()).as_ref() } {
        action(worker);
    }
}

#[inline(always)]
pub(super) fn push(runnable: Runnable, kind: ResumeKind) {
    with_worker(
        #[inline(always)]
        |worker| worker.queues.push(runnable, kind),
    );
}

pub(super) fn serve(pool: &Arc<Shared>, index: usize, queues: Queues) {
    // The first worker starts at once, and a lone one has no need of this.
    if index == 1 {
        pool.backlogs.iter().for_each(Backlog::spare_owner_its_fences);
    }
    let worker = Worker { pool: pool.clone(), index, queues, mailbox: Mailbox::current() };
    let resign = DropGuard::new((), |()| {
        set_serving(ptr::null());
        THREAD.with(|thread| thread.worker.set(ptr::null()));
    });
    THREAD.with(|thread| {
        thread.pool.set(Arc::as_ptr(pool));
        thread.worker.set(&worker);
    });
    set_serving(Arc::as_ptr(pool));
    worker.run_until_closed();
    drop(resign);
    worker.hand_over();
    worker.wait_for_the_others();
    // The thread may linger, and another pool may get this address.
    THREAD.with(|thread| thread.pool.set(ptr::null()));
}

fn set_serving(pool: *const Shared) -> *const Shared {
    THREAD.with(|thread| thread.serving.replace(pool))
}

/// Runs `block`, which may block this thread for long, without stranding tasks behind it.
pub(in crate::dispatch) fn outside<R>(block: impl FnOnce() -> R) -> R {
    let served = DropGuard::new(set_serving(ptr::null()), |pool| _ = set_serving(pool));
    if !served.is_null() {
        // Pinned tasks go to the mailbox, which a blocking loop serves.
        with_worker(Worker::hand_over);
    }
    block()
}

impl Worker {
    fn run_until_closed(&self) {
        let (pool, mut watch) = (&*self.pool, Watch::new(self));
        let mut turn = 0usize;
        loop {
            turn = turn.wrapping_add(1);
            self.queues.show_turn(turn);
            if pool.needs_attention.load(Relaxed) && !self.take_from_outside() {
                return;
            }
            serve_mail(&self.mailbox);
            if turn.is_multiple_of(CHORE_PERIOD) {
                self.do_chores(turn);
            }
            match self.queues.pop(turn) {
                Some(task) => task.run_here(),
                None => watch.wait_for_work(turn),
            }
        }
    }

    #[cold]
    fn do_chores(&self, turn: usize) {
        if turn.is_multiple_of(RAYON_PERIOD) {
            rayon_core::yield_now();
        }
        // A stack is pinned as it starts, and a thief may come too late for all of them.
        let surplus = self.queues.surplus();
        if surplus > 0 && self.pool.backlogs.len() > 1 {
            let mut state = lock(&self.pool.state);
            let Some(idle) = state.roster.idle().next().filter(|_| state.gifts.is_empty()).cloned()
            else {
                return;
            };
            state.gifts = self.queues.take_oldest_new(surplus);
            drop(state);
            idle.unpark();
        }
    }

    /// rayon keeps every thread until all have left their loops, and one that is still blocked may be
    /// waiting for a coroutine that is pinned here, or for a job of rayon's.
    fn wait_for_the_others(&self) {
        let have_all_left = |state: &State| state.leavers.len() == self.pool.backlogs.len();
        let mut state = lock(&self.pool.state);
        state.leavers.push(thread::current());
        if have_all_left(&state) {
            state.leavers.iter().for_each(Thread::unpark);
        }
        drop(state);
        let help_rayon = || {
            if rayon_core::yield_now() != Some(Yield::Executed) {
                thread::park_timeout(MAX_PAUSE);
            }
        };
        thread_group::destroy_pinned_until(|| have_all_left(&lock(&self.pool.state)), help_rayon);
    }

    /// Gives all its tasks back to the pool, which destroys them if it is closed.
    fn hand_over(&self) {
        while let Some(task) = self.queues.pop(0) {
            self.pool.inject(task);
        }
    }

    /// Takes a fair share of the tasks from outside. Returns false if the pool is closed.
    #[cold]
    fn take_from_outside(&self) -> bool {
        let mut state = lock(&self.pool.state);
        let share = state.from_outside.len().div_ceil(self.pool.backlogs.len()).min(BATCH);
        state.from_outside.drain(..share).for_each(|task| self.queues.push_last(task));
        self.pool.needs_attention.store(state.is_closed || !state.from_outside.is_empty(), Relaxed);
        if !state.from_outside.is_empty() {
            state.roster.idle().take(1).for_each(Thread::unpark);
        }
        !state.is_closed
    }
}
