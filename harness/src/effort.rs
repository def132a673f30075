//! How thoroughly a plan is measured.

use std::time::Duration;

use crate::scale::Scale;
use crate::system::read_usable_memory;
use crate::workload::Method;

/// Verdicts rest on the backends, so they get these multiples of `case_time` and `min_processes`.
const BACKEND_TIME_FACTOR: u32 = 5;
const BACKEND_ROUND_FACTOR: usize = 2;

/// A cold process gives one sample, so a cold case gets this many times the rounds, time allowing.
pub(crate) const COLD_ROUND_FACTOR: usize = 3;

/// The number of processes and samples of each case, and their limits.
///
/// In a *round*, each case gets one new process. In a *rotation*, each live process gets one time
/// *slice*, which gives one sample.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// The most rounds of a case. With 0, cases are only counted and verified.
    pub processes: usize,
    /// The fewest rounds of a peer's case that exceeds `case_time`. A backend's gets twice as many.
    pub min_processes: usize,
    /// A peer's case gets as many rounds as fit in this time, judged by the duration of its first.
    /// A backend's gets five times as long.
    pub case_time: Duration,
    /// The timed part of a slice, unless one iteration takes longer.
    pub slice_time: Duration,
    /// The slices of each process.
    pub slice_count: usize,
    /// A process that has had two slices gets no more once they add up to this.
    pub sampling_time: Duration,
    /// Whether a pilot selects each peer's variant and allocator. If not, it uses its default.
    pub pilot: bool,
    /// Whether further processes count each case's allocations.
    pub count: bool,
    /// The most time for extra rounds of the workloads that [`Plan`](crate::Plan) selects.
    pub extra_time: Duration,
    /// After this long, no round is started for a case that has had two.
    pub total_time_limit: Option<Duration>,
    /// After this long without a response, a process counts as hung.
    pub timeout: Duration,
    /// The resident bytes of all live processes together.
    pub memory_limit: u64,
}

impl Effort {
    /// The effort that suits `scale`.
    pub fn at(scale: Scale) -> Self {
        let default = Self {
            processes: 10,
            min_processes: 3,
            case_time: Duration::from_millis(80),
            slice_time: Duration::from_millis(1),
            slice_count: 5,
            sampling_time: Duration::from_millis(16),
            pilot: true,
            count: true,
            extra_time: Duration::from_secs(8),
            // This leaves time to write the report within three minutes.
            total_time_limit: Some(Duration::from_secs(172)),
            timeout: Duration::from_secs(if cfg!(debug_assertions) { 120 } else { 20 }),
            // This leaves room for the parent within 2 GiB.
            memory_limit: read_usable_memory().min(1800 << 20),
        };
        match scale {
            Scale::Small => Self {
                processes: 1,
                slice_time: Duration::from_micros(200),
                slice_count: 3,
                pilot: false,
                extra_time: Duration::ZERO,
                ..default
            },
            Scale::Default => default,
            Scale::Full => Self {
                processes: 11,
                case_time: Duration::from_secs(2),
                slice_count: 30,
                sampling_time: Duration::from_millis(200),
                extra_time: Duration::from_secs(60),
                total_time_limit: None,
                timeout: Duration::from_secs(600),
                memory_limit: read_usable_memory(),
                ..default
            },
        }
    }

    /// This effort with exactly `processes` rounds for every case, however long they take.
    #[must_use]
    pub fn with_exact_processes(self, processes: usize) -> Self {
        let (extra_time, total_time_limit) = (Duration::ZERO, None);
        Self { processes, min_processes: processes, extra_time, total_time_limit, ..self }
    }

    /// The rounds of a case whose first took `round_time`. They depend on no comparison.
    pub(crate) fn compute_round_count(
        &self,
        method: Method,
        is_backend: bool,
        round_time: Duration,
    ) -> usize {
        let min_count = self.min_processes * if is_backend { BACKEND_ROUND_FACTOR } else { 1 };
        let (min_count, max_count) = match method {
            _ if self.min_processes >= self.processes => return self.processes,
            // These figures hardly vary.
            Method::Memory => (if is_backend { 2 } else { 1 }, self.processes.min(3)),
            Method::Cold => (min_count, self.processes * COLD_ROUND_FACTOR),
            Method::Warm | Method::Latency => (min_count, self.processes),
        };
        let case_time = self.case_time * if is_backend { BACKEND_TIME_FACTOR } else { 1 };
        let affordable_count = case_time.div_duration_f64(round_time) as usize;
        affordable_count.max(min_count).min(max_count)
    }
}
