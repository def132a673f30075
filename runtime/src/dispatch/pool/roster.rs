//! Who is idle, which of those watches the busy, and how eagerly.
//!
//! Whenever some worker is busy and some is idle, one of the idle is the watcher. It looks less often the
//! longer that brings nothing, because each look costs the owner of a backlog a cache miss.

use std::collections::VecDeque;
use std::thread::Thread;
use std::time::{Duration, Instant};

const MIN_PAUSE: Duration = Duration::from_micros(50);
pub(super) const MAX_PAUSE: Duration = Duration::from_millis(1);
/// How many small tasks are taken all the same: the oldest may be the roots of large trees.
const SAMPLE: usize = 32;
/// A sample that lasts fewer turns was in vain: it has cost its owner more than it saved.
const WORTHWHILE_TURNS: usize = 4 * SAMPLE;
const MAX_RESTRAINT: Duration = Duration::from_millis(4);

/// Guarded by the pool's lock.
pub(super) struct Roster {
    busy: usize,
    watcher: Option<Thread>,
    /// The last has worked most recently, so its caches are the warmest.
    sleepers: VecDeque<Thread>,
    /// Between two looks.
    pause: Duration,
    /// Between two samples of small tasks. Unlike the pause, it outlasts a rest of the whole pool.
    restraint: Duration,
    next_sample: Instant,
}

/// What the watcher is to do next.
pub(super) struct Shift {
    pub pause: Duration,
    next_sample: Instant,
}

impl Shift {
    /// How many small tasks it may take.
    pub fn sample_at(&self, now: Instant) -> usize {
        if now < self.next_sample { 0 } else { SAMPLE }
    }
}

impl Roster {
    pub fn all_busy(workers: usize) -> Self {
        Self {
            busy: workers,
            watcher: None,
            sleepers: VecDeque::new(),
            pause: MIN_PAUSE,
            restraint: Duration::ZERO,
            next_sample: Instant::now(),
        }
    }

    /// The idle workers, best to wake first.
    pub fn idle(&self) -> impl Iterator<Item = &Thread> {
        self.sleepers.iter().rev().chain(&self.watcher)
    }

    /// Returns whether `me` was idle.
    fn strike_off(&mut self, me: &Thread) -> bool {
        let is_me = |thread: &Thread| thread.id() == me.id();
        let place = self.sleepers.iter().position(is_me);
        place.and_then(|place| self.sleepers.remove(place)).is_some()
            || self.watcher.take_if(|watcher| is_me(watcher)).is_some()
    }

    /// Lists `me` as idle. Returns its shift, if it is the watcher.
    pub fn rest(&mut self, me: &Thread) -> Option<Shift> {
        let has_just_worked = !self.strike_off(me);
        self.busy -= usize::from(has_just_worked);
        if self.busy == 0 {
            self.pause = MIN_PAUSE;
        } else if self.watcher.is_none() {
            self.watcher = Some(me.clone());
            let pause = self.pause;
            self.pause = MAX_PAUSE.min(pause * 2);
            return Some(Shift { pause, next_sample: self.next_sample });
        }
        self.sleepers.insert(if has_just_worked { self.sleepers.len() } else { 0 }, me.clone());
        None
    }

    /// Lists `me` as busy. Returns the new watcher, which must be unparked.
    pub fn rise(&mut self, me: &Thread) -> Option<Thread> {
        self.strike_off(me);
        self.busy += 1;
        if self.watcher.is_some() {
            return None;
        }
        self.watcher = self.sleepers.pop_front();
        self.watcher.clone()
    }

    pub fn look_again_soon(&mut self) {
        self.pause = MIN_PAUSE;
    }

    /// Returns whether a sample that lasted `turns` was in vain. Each such in a row doubles the wait for the next.
    pub fn judge_sample(&mut self, turns: usize, now: Instant) -> bool {
        let was_in_vain = turns < WORTHWHILE_TURNS;
        self.restraint = match was_in_vain {
            true => (self.restraint * 2).clamp(MIN_PAUSE, MAX_RESTRAINT),
            false => Duration::ZERO,
        };
        self.next_sample = now + self.restraint;
        was_in_vain
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    fn threads<const N: usize>() -> [Thread; N] {
        [(); N].map(|()| thread::spawn(thread::current).join().unwrap())
    }

    #[test]
    fn the_worker_that_worked_last_is_woken_first_and_the_coldest_watches() {
        let ([cold, cool, warm], mut roster) = (threads(), Roster::all_busy(3));
        let first = |roster: &Roster| roster.idle().next().map(Thread::id);
        let watches = [&cold, &cool, &warm].map(|worker| roster.rest(worker).is_some());
        assert_eq!((watches, first(&roster)), ([true, false, false], Some(warm.id())));

        // The watcher finds nobody to watch, and goes to sleep last.
        assert!(roster.rest(&cold).is_none());
        assert_eq!(first(&roster), Some(warm.id()));
        assert_eq!(roster.rise(&warm).map(|watcher| watcher.id()), Some(cold.id()));
    }

    #[test]
    fn samples_in_vain_grow_rarer_until_one_pays() {
        let ([watcher], mut roster, now) = (threads(), Roster::all_busy(2), Instant::now());
        let mut micros_after = |turns| {
            assert_eq!(roster.judge_sample(turns, now), turns == SAMPLE);
            let shift = roster.rest(&watcher).unwrap();
            (0..).find(|&micros| shift.sample_at(now + Duration::from_micros(micros)) > 0).unwrap()
        };
        let waits = [SAMPLE; 9].map(&mut micros_after);
        assert_eq!(waits, [50, 100, 200, 400, 800, 1600, 3200, 4000, 4000]);
        assert_eq!([1000, SAMPLE].map(micros_after), [0, 50]);
    }
}
