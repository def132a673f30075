//! Measures the time and the counters of a part of an iteration.

use std::array;
use std::ops::AddAssign;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use corobench_reports::Metric;

const MAX_COUNTERS: usize = 8;

/// The counters of this process. There are none while it times anything.
static COUNTERS: OnceLock<Vec<Counter>> = OnceLock::new();

/// A process-wide count that never decreases, whose increase per operation is a metric.
#[derive(Clone, Debug)]
pub struct Counter {
    /// The name under which it is reported.
    pub metric: Metric,
    /// Returns the current count. It must not allocate.
    pub read: fn() -> u64,
}

/// Makes every [`Stopwatch`] of this process read `counters`.
pub(super) fn install_counters(counters: Vec<Counter>) {
    assert!(counters.len() <= MAX_COUNTERS, "{} counters; at most {MAX_COUNTERS}", counters.len());
    COUNTERS.set(counters).expect("a process measures one case");
}

fn get_counters() -> &'static [Counter] {
    COUNTERS.get().map_or(&[], Vec::as_slice)
}

fn read_counts() -> [u64; MAX_COUNTERS] {
    array::from_fn(|index| get_counters().get(index).map_or(0, |counter| (counter.read)()))
}

/// The elapsed time and the counter increases of some work.
#[derive(Clone, Copy, Debug, Default)]
pub struct ResourceUsage {
    pub(super) time: Duration,
    counts: [u64; MAX_COUNTERS],
}

impl ResourceUsage {
    pub(super) fn counts(self) -> impl Iterator<Item = (Metric, u64)> {
        get_counters().iter().map(|counter| counter.metric.clone()).zip(self.counts)
    }
}

impl AddAssign for ResourceUsage {
    fn add_assign(&mut self, other: Self) {
        self.time += other.time;
        self.counts = array::from_fn(|index| self.counts[index] + other.counts[index]);
    }
}

/// Measures the whole process, so it may be stopped on another thread than it was started on.
#[derive(Debug)]
pub struct Stopwatch {
    start_counts: [u64; MAX_COUNTERS],
    start: Instant,
}

impl Stopwatch {
    /// Starts measuring.
    pub fn start() -> Self {
        Self { start_counts: read_counts(), start: Instant::now() }
    }

    /// Returns the usage since [`Stopwatch::start`].
    pub fn stop(self) -> ResourceUsage {
        let (time, counts) = (self.start.elapsed(), read_counts());
        let counts = array::from_fn(|index| counts[index] - self.start_counts[index]);
        ResourceUsage { time, counts }
    }
}
