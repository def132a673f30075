//! Timers, in real or virtual time.
#![allow(unsafe_code)]

mod driver;

use std::collections::BTreeMap;
use std::fmt;
use std::ptr::NonNull;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use corobench_continuation::{
    Begin, Caller, Context, Element, Exception, Operation, Runnable, contain_panic, lock,
    suspend_or_return,
};
pub(crate) use driver::{NestedDriver, ensure_driver};

use crate::unhandled::FailureSink;
use crate::wait::{Claim, Link, Seat, Source, SourceId, Waiter, Wakeup};
use crate::{CoroutineScope, Job, TimedOut, resume_cancellable_with};

/// Suspends for `duration`, and can be cancelled. Zero does nothing at all.
pub fn delay(duration: Duration) -> impl Operation<Output = ()> + Send {
    suspend_or_return(move |current| {
        if duration.is_zero() {
            return Begin::Ready(Ok(()));
        }
        match current.ensure_active().and_then(|()| ensure_driver(current.context())) {
            Ok(()) => Begin::Wait(move |caller: Caller<()>| {
                Clock::of(caller.context()).clone().resume_after(duration, caller)
            }),
            failed => Begin::Ready(failed),
        }
    })
}

/// The timers that a coroutine uses. Without this element they are the process's, in real time.
#[derive(Clone)]
pub(crate) struct Clock(Arc<Shared>);

struct Shared {
    timers: Mutex<Timers>,
    /// `None` in virtual time.
    epoch: Option<Instant>,
    /// The thread that fires the timers, and is unparked for one that it would sleep through.
    keeper: OnceLock<Thread>,
    id: SourceId,
    /// It is kept here because the clock is the one element that every context of a test scheduler has.
    failure_sink: FailureSink,
}

#[derive(Default)]
struct Timers {
    pending: BTreeMap<Key, Timer>,
    created: u64,
    virtual_now: Duration,
    /// When the keeper will look again. `None` if only when it is unparked.
    next_look: Option<Duration>,
    is_closed: bool,
}

/// The deadline, then the order of creation.
type Key = (Duration, u64);

enum Timer {
    Resume(NonNull<Waiter>),
    Cancel(Arc<Deadline>),
}

// SAFETY: waiters are `Sync`.
unsafe impl Send for Timer {}

struct Deadline {
    job: Job,
    limit: Duration,
    thrown: OnceLock<Exception>,
}

/// A timer that is due, to be fired outside the lock.
enum Due {
    Resume(Wakeup<()>),
    Cancel(Arc<Deadline>),
}

/// A timeout's timer, which is removed when this is dropped.
pub(crate) struct Alarm {
    clock: Clock,
    key: Key,
    deadline: Arc<Deadline>,
}

impl Alarm {
    pub fn has_thrown(&self, exception: &Exception) -> bool {
        self.deadline.thrown.get() == Some(exception)
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        let _timer = self.clock.timers().pending.remove(&self.key);
    }
}

impl Clock {
    pub fn of(context: &Context) -> &Clock {
        context.get().unwrap_or_else(|| &*driver::REAL_CLOCK)
    }

    /// A clock that moves only in [`fire_next`](Self::fire_next), which this thread will call.
    pub fn new_virtual() -> Self {
        let clock = Self::new(None);
        clock.0.keeper.get_or_init(thread::current);
        clock
    }

    fn new(epoch: Option<Instant>) -> Self {
        Self(Arc::new(Shared {
            timers: Mutex::default(),
            epoch,
            keeper: OnceLock::new(),
            id: SourceId::new(),
            failure_sink: FailureSink::default(),
        }))
    }

    pub fn failure_sink(&self) -> &FailureSink {
        &self.0.failure_sink
    }

    fn timers(&self) -> MutexGuard<'_, Timers> {
        lock(&self.0.timers)
    }

    pub fn now(&self) -> Duration {
        self.0.epoch.map_or_else(|| self.timers().virtual_now, |epoch| epoch.elapsed())
    }

    /// The lock, and the key of a timer that is due `after` now.
    fn next_key(&self, after: Duration) -> (MutexGuard<'_, Timers>, Key) {
        let real_now = self.0.epoch.map(|epoch| epoch.elapsed());
        let mut timers = self.timers();
        timers.created += 1;
        let key = (real_now.unwrap_or(timers.virtual_now).saturating_add(after), timers.created);
        (timers, key)
    }

    fn add(&self, mut timers: MutexGuard<'_, Timers>, key: Key, timer: Timer) {
        timers.pending.insert(key, timer);
        if timers.next_look.is_none_or(|look| key.0 < look) {
            timers.next_look = self.0.epoch.and(Some(key.0));
            drop(timers);
            self.0.keeper.get().inspect(|keeper| keeper.unpark());
        }
    }

    fn resume_after(&self, duration: Duration, caller: Caller<()>) -> Option<Runnable> {
        let seat = Seat::again(caller.suspend(), self.0.id)
            .unwrap_or_else(|k| Seat::new(k, Link::Shared(self.0.clone()), Some(self.0.id)));
        let (timers, key) = self.next_key(duration);
        if timers.is_closed {
            drop(timers);
            drop(seat.leave());
        } else if let Some(cancellation) = seat.cancellation() {
            drop(timers);
            resume_cancellable_with(seat.leave(), Err(cancellation));
        } else {
            // SAFETY: we hold the lock, and `take_due` resumes with `()`.
            self.add(timers, key, Timer::Resume(unsafe { seat.sit(key) }));
        }
        None
    }

    pub fn cancel_after(&self, limit: Duration, job: Job) -> Alarm {
        let deadline = Arc::new(Deadline { job, limit, thrown: OnceLock::new() });
        let (timers, key) = self.next_key(limit);
        self.add(timers, key, Timer::Cancel(deadline.clone()));
        Alarm { clock: self.clone(), key, deadline }
    }

    /// Takes out the first timer that is due by `limit`.
    fn take_due(&self, limit: Duration) -> Option<Due> {
        let mut timers = self.timers();
        Some(match timers.pending.first_entry().filter(|first| first.key().0 <= limit)?.remove() {
            Timer::Cancel(deadline) => Due::Cancel(deadline),
            Timer::Resume(waiter) => {
                // SAFETY: we hold the lock, and these are the types of `resume_after`.
                Due::Resume(unsafe { Waiter::claim(waiter)?.open::<Key, ()>() }.1)
            }
        })
    }

    fn fire_due(&self, now: Duration) {
        while let Some(due) = self.take_due(now) {
            contain_panic(|| match due {
                Due::Resume(wakeup) => wakeup.resume(Ok(())),
                Due::Cancel(deadline) => {
                    let timeout = deadline
                        .thrown
                        .get_or_init(|| Exception::cancellation_with(TimedOut(deadline.limit)));
                    deadline.job.cancel_with(timeout.clone());
                }
            });
        }
    }

    /// Moves virtual time to the earliest timer, and fires all that are due then. Returns false, and
    /// leaves the time alone, if none is due by `limit`.
    pub fn fire_next(&self, limit: Duration) -> bool {
        let next = self
            .timers()
            .pending
            .first_key_value()
            .map(|(key, _)| key.0)
            .filter(|&deadline| deadline <= limit);
        next.inspect(|&now| self.advance_to(now)).inspect(|&now| self.fire_due(now)).is_some()
    }

    pub fn advance_to(&self, now: Duration) {
        let mut timers = self.timers();
        timers.virtual_now = timers.virtual_now.max(now);
    }

    /// Destroys the coroutines that are in a delay, and any that begin one later.
    pub fn close(&self) {
        self.timers().is_closed = true;
        std::iter::from_fn(|| self.take_due(Duration::MAX)).for_each(drop);
    }
}

impl Source for Shared {
    unsafe fn withdraw(&self, waiter: NonNull<Waiter>) -> Option<Claim> {
        let mut timers = lock(&self.timers);
        // SAFETY: we hold the lock, and a waiter that can be claimed sat down with its key.
        unsafe {
            Waiter::claim(waiter).inspect(|claim| _ = timers.pending.remove(&claim.peek::<Key>()))
        }
    }
}

impl Element for Clock {}

impl fmt::Debug for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Clock")
    }
}
