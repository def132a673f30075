//! What a worker does when it has nothing to do: watch the others' backlogs, or sleep.

use std::mem;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use corobench_continuation::lock;
use rayon_core::Yield;

use super::worker::Worker;

/// An idle worker spins this long first, since waking it would take about as long.
const SPIN: Duration = Duration::from_micros(20);
/// A task that takes less than this is not worth moving to another core for its own sake.
const SMALL_TASK: Duration = Duration::from_nanos(400);
/// The count of turns that an idle worker shows.
const IDLE: usize = 0;

pub(super) struct Watch<'w> {
    worker: &'w Worker,
    me: Thread,
    /// Of each worker at the last look: its turns, and the length of its backlog.
    readings: Vec<(usize, usize)>,
    read_at: Instant,
    /// The turn in which this worker last ran out of tasks.
    turn: usize,
    /// What it has run since began with a sample of small tasks.
    has_sample: bool,
}

#[derive(PartialEq)]
enum Finding {
    Nothing,
    /// A worker is still in the same task, which may be waiting for help with a parallel iterator.
    LongTask,
    Stolen,
}

impl<'w> Watch<'w> {
    pub fn new(worker: &'w Worker) -> Self {
        Self {
            worker,
            me: thread::current(),
            readings: vec![(IDLE, 0); worker.pool.backlogs.len()],
            read_at: Instant::now(),
            turn: 0,
            has_sample: false,
        }
    }

    /// Returns when the worker has something to do, or may have.
    #[cold]
    pub fn wait_for_work(&mut self, turn: usize) {
        let was_in_vain = self.judge_sample(turn);
        if self.is_called() {
            return;
        }
        if rayon_core::yield_now() == Some(Yield::Executed) {
            return self.look_again_soon();
        }
        self.worker.queues.show_turn(IDLE);
        self.read_afresh();
        // No spin after a sample in vain: its owner has just been held up, and would seem worth robbing.
        if was_in_vain || !self.spin() {
            self.rest();
        }
    }

    /// Returns whether the tasks that have just run out were a sample, and in vain.
    fn judge_sample(&mut self, turn: usize) -> bool {
        let turns = turn.wrapping_sub(mem::replace(&mut self.turn, turn));
        mem::take(&mut self.has_sample)
            && lock(&self.worker.pool.state).roster.judge_sample(turns, Instant::now())
    }

    /// Returns whether work came up.
    fn spin(&mut self) -> bool {
        while self.read_at.elapsed() < SPIN {
            if self.is_called() {
                return true;
            }
            std::hint::spin_loop();
        }
        self.look(0) == Finding::Stolen
    }

    /// Sleeps or watches, as the roster says, until there is work.
    fn rest(&mut self) {
        let pool = &*self.worker.pool;
        let mut state = lock(&pool.state);
        loop {
            let shift = state.roster.rest(&self.me);
            drop(state);
            if !self.is_called() {
                shift.as_ref().map_or_else(thread::park, |shift| thread::park_timeout(shift.pause));
            }
            if shift.is_none() {
                self.read_afresh();
            }
            let sample = shift.map(|shift| shift.sample_at(Instant::now()));
            let has_work =
                self.is_called() || sample.is_some_and(|size| self.look(size) != Finding::Nothing);
            state = lock(&pool.state);
            if has_work || !state.gifts.is_empty() {
                break;
            }
        }
        self.worker.queues.add_new(mem::take(&mut state.gifts));
        let watcher = state.roster.rise(&self.me);
        drop(state);
        watcher.inspect(|watcher| watcher.unpark());
    }

    fn is_called(&self) -> bool {
        self.worker.pool.needs_attention.load(Relaxed) || self.worker.mailbox.has_mail()
    }

    fn look_again_soon(&self) {
        lock(&self.worker.pool.state).roster.look_again_soon();
    }

    fn read_afresh(&mut self) {
        self.readings.clear();
        self.readings.extend(
            self.worker.pool.backlogs.iter().map(|backlog| (backlog.turns(), backlog.len())),
        );
        self.read_at = Instant::now();
    }

    /// Takes half of the first backlog that has lasted since the last look, or of one made of small
    /// tasks at most `sample`.
    fn look(&mut self, sample: usize) -> Finding {
        let elapsed = mem::replace(&mut self.read_at, Instant::now()).elapsed();
        let (backlogs, mut finding) = (&self.worker.pool.backlogs, Finding::Nothing);
        for index in (1..backlogs.len()).map(|offset| (self.worker.index + offset) % backlogs.len())
        {
            let (turns, len) = (backlogs[index].turns(), backlogs[index].len());
            let (turns_before, len_before) = mem::replace(&mut self.readings[index], (turns, len));
            if turns == IDLE || turns_before == IDLE {
                continue;
            }
            let is_stalled = turns == turns_before;
            let activity =
                turns.wrapping_sub(turns_before).saturating_add(len.abs_diff(len_before));
            let is_slow = (activity as u128) * SMALL_TASK.as_nanos() < elapsed.as_nanos();
            let half = if len_before == 0 { 0 } else { (len + usize::from(is_stalled)) / 2 };
            if backlogs[index]
                .surrender(if is_slow { half } else { half.min(sample) }, &self.worker.queues)
            {
                self.has_sample = !is_slow;
                if is_slow {
                    self.look_again_soon();
                }
                return Finding::Stolen;
            } else if is_stalled && is_slow {
                finding = Finding::LongTask;
            }
        }
        finding
    }
}
