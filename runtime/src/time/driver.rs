//! The thread that fires the timers of real time.
#![deny(unsafe_code)]

use std::cell::Cell;
use std::sync::{LazyLock, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use corobench_continuation::home::Mailbox;
use corobench_continuation::raw::inline;
use corobench_continuation::{Context, Result, lock};

use super::Clock;
use crate::dispatch::{self, ThreadSpawnError};
use crate::hooks;

pub(super) static REAL_CLOCK: LazyLock<Clock> = LazyLock::new(|| Clock::new(Some(Instant::now())));

thread_local!(static IS_TIMER_THREAD: Cell<bool> = const { Cell::new(false) });

/// Starts the timer thread, if `context` uses real time and the thread is not running yet.
#[inline]
pub(crate) fn ensure_driver(context: &Context) -> Result<()> {
    if REAL_CLOCK.0.keeper.get().is_some() || context.get::<Clock>().is_some() {
        return Ok(());
    }
    spawn_timer_thread()
}

#[cold]
fn spawn_timer_thread() -> Result<()> {
    static SPAWN_LOCK: Mutex<()> = Mutex::new(());
    let _guard = lock(&SPAWN_LOCK);
    if REAL_CLOCK.0.keeper.get().is_none() {
        hooks::install();
        let handle = thread::Builder::new()
            .name("corobench-timer".into())
            .spawn(run_timer_thread)
            .map_err(|error| ThreadSpawnError::new("the timers", error))?;
        REAL_CLOCK.0.keeper.get_or_init(|| handle.thread().clone());
    }
    Ok(())
}

fn run_timer_thread() {
    IS_TIMER_THREAD.set(true);
    // An unconfined coroutine may start a stack here.
    let mailbox = Mailbox::current();
    loop {
        if run_only_unconfined(|| dispatch::serve_mail(&mailbox)) > 0 {
            fire_due(REAL_CLOCK.now());
        } else {
            fire_or_park();
        }
    }
}

/// A coroutine that runs here delays every timer of the process, so it must have asked for that.
fn run_only_unconfined<R>(code: impl FnOnce() -> R) -> R {
    inline::with_filter(Some(dispatch::is_unconfined), code)
}

fn fire_due(now: Duration) {
    run_only_unconfined(|| REAL_CLOCK.fire_due(now));
}

/// Fires the timers that are due or, if none is, parks until one may be.
fn fire_or_park() {
    let now = REAL_CLOCK.now();
    let mut timers = REAL_CLOCK.timers();
    let next_deadline = timers.pending.first_key_value().map(|(key, _)| key.0);
    timers.next_look = next_deadline;
    drop(timers);
    match next_deadline {
        Some(deadline) if deadline <= now => fire_due(now),
        Some(deadline) => thread::park_timeout(deadline - now),
        None => thread::park(),
    }
}

/// Keeps the timers firing during a blocking call that an unconfined coroutine makes on the timer thread.
pub(crate) struct NestedDriver {
    /// A call that returns before this fires no timer. Many such calls, each run by a timer, would nest.
    start_time: Duration,
}

const NESTED_DRIVER_DELAY: Duration = Duration::from_millis(1);

impl NestedDriver {
    /// `None` on any thread but the timer thread.
    pub fn get_current() -> Option<Self> {
        IS_TIMER_THREAD.get().then(|| Self { start_time: REAL_CLOCK.now() + NESTED_DRIVER_DELAY })
    }

    pub fn fire_due(&self) {
        let now = REAL_CLOCK.now();
        if now >= self.start_time {
            fire_due(now);
        }
    }

    /// [`thread::park`], but not past the next deadline.
    pub fn park(&self) {
        fire_or_park();
    }
}
