//! The interface through which an implementation has its iterations measured.

use std::time::{Duration, Instant};

use corobench_reports::Metric;

use super::live_set::LiveSet;
use super::sampling::Runner;
use super::stopwatch::{Counter, ResourceUsage, Stopwatch, install_counters};
use super::work_counts::count_work;
use crate::checksum::Checksum;
use crate::outcome::{MeasureResult, ProcessResult};
use crate::protocol::{Mode, Request};
use crate::workload::Method;
use crate::{allocator, system};

/// How long the work of each thread is counted: several scheduling periods.
const WORK_COUNT_TIME: Duration = Duration::from_millis(15);

/// Runs and measures the iterations of one case. Whatever an implementation does before it calls
/// one of the `iter` methods is set-up, and is not measured.
///
/// In a timed process those methods do not return: the process is killed after its last sample.
#[derive(Clone, Debug)]
pub struct Bencher {
    request: Request,
    min_warm_up_count: u64,
    min_warm_up_time: Duration,
}

impl Bencher {
    /// Prepares this process for `request`. `counters` are the contender's for its mode.
    pub(crate) fn new(request: Request, mut counters: Vec<Counter>) -> Self {
        if let Some(cpu) = request.cpu {
            system::set_allowed_cpus(&[cpu]);
        }
        match request.mode {
            Mode::Sample { .. } | Mode::Criterion { .. } => system::disable_malloc_trim(),
            Mode::CountPools => install_counters(counters),
            Mode::Count => {
                system::disable_huge_pages();
                counters.splice(
                    ..0,
                    [
                        Counter { metric: Metric::ALLOCS, read: allocator::read_call_count },
                        Counter { metric: Metric::ALLOC_BYTES, read: allocator::read_byte_count },
                    ],
                );
                let metric = Metric::PAGE_FAULTS;
                counters.extend(system::READ_PAGE_FAULTS.map(|read| Counter { metric, read }));
                install_counters(counters);
                allocator::set_counting(true);
            }
        }
        Self { request, min_warm_up_count: 0, min_warm_up_time: Duration::ZERO }
    }

    /// A bencher that runs at least `iterations` untimed iterations at the start of each slice.
    /// Use it if one iteration does not touch the whole working set.
    #[must_use]
    pub fn with_min_warm_up(&self, iterations: u64) -> Self {
        Self { min_warm_up_count: iterations, ..self.clone() }
    }

    /// A bencher that runs untimed iterations for at least `time` at the start of each slice. Use
    /// it if one pass does not bring the working set back into the last-level cache.
    #[must_use]
    pub fn with_min_warm_up_time(&self, time: Duration) -> Self {
        Self { min_warm_up_time: time, ..self.clone() }
    }

    /// Calls `create` for each of `0..requested_count`, or until a limit of the system is near.
    pub fn create_live_set<C>(
        &self,
        requested_count: u64,
        create: impl FnMut(u64) -> C,
    ) -> LiveSet<C> {
        let is_measured = matches!(self.request.mode, Mode::Count | Mode::CountPools);
        LiveSet::create(requested_count, self.request.memory_limit, is_measured, create)
    }

    /// Measures the whole of `iteration`.
    pub fn iter(&self, mut iteration: impl FnMut() -> Checksum) -> MeasureResult {
        self.iter_dyn(&mut iteration)
    }

    // Not generic, so that each implementation compiles only its own iteration.
    fn iter_dyn(&self, iteration: &mut dyn FnMut() -> Checksum) -> MeasureResult {
        self.iter_custom(&mut |iterations| {
            let stopwatch = Stopwatch::start();
            let checksum = (0..iterations).map(|_| iteration()).sum();
            (stopwatch.stop(), checksum)
        })
    }

    /// Measures the part of `iteration` that it encloses in a [`Stopwatch`].
    pub fn iter_with_stopwatch(
        &self,
        mut iteration: impl FnMut() -> (ResourceUsage, Checksum),
    ) -> MeasureResult {
        self.iter_custom(&mut |iterations| {
            let mut total = (ResourceUsage::default(), Checksum::default());
            for _ in 0..iterations {
                let (usage, checksum) = iteration();
                total.0 += usage;
                total.1 += checksum;
            }
            total
        })
    }

    /// Measures `routine`, which runs the given number of iterations under a [`Stopwatch`].
    pub fn iter_custom(
        &self,
        routine: &mut dyn FnMut(u64) -> (ResourceUsage, Checksum),
    ) -> MeasureResult {
        let Request { operation_count, method, .. } = self.request;
        let mut runner = Runner {
            routine,
            operation_count,
            min_warm_up_time: self.min_warm_up_time,
            result: ProcessResult::default(),
        };
        match &self.request.mode {
            Mode::Sample { .. } if method == Method::Cold => runner.sample_cold(),
            &Mode::Sample { slice_time, slice_count } => {
                runner.sample(slice_time, slice_count, self.min_warm_up_count)
            }
            Mode::Count | Mode::CountPools => self.count(&mut runner),
            Mode::Criterion { workload_name, .. } => {
                runner.run_criterion(workload_name, &self.request.contender);
            }
        }
        Ok(runner.result)
    }

    fn count(&self, runner: &mut Runner) {
        if self.request.method != Method::Cold && self.request.mode == Mode::Count {
            // Not earlier, because the padding would be attributed to a live set.
            system::disable_malloc_trim();
            // The second iteration fills the pools that the first only sized.
            if !runner.fill_pools() {
                runner.run(1);
            }
        }
        let counts = runner.run(1).counts();
        let samples = counts
            .map(|(metric, count)| (metric, vec![count as f64 / self.request.operation_count]));
        runner.result.samples = samples.collect();
        runner.result.total_allocator_calls = allocator::read_call_count();

        if self.request.thread_count > 1 && self.request.mode == Mode::Count {
            // Contention on the allocator's counters would change the schedule.
            allocator::set_counting(false);
            let start = Instant::now();
            // Summed by rank within each iteration. Workers that take whole iterations in turn
            // would otherwise appear to share the work.
            let mut totals = Vec::new();
            loop {
                let counts = count_work(|| _ = runner.run(1));
                totals.resize(counts.len(), 0);
                totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
                if start.elapsed() > WORK_COUNT_TIME {
                    break;
                }
            }
            runner.result.work_counts = totals;
        }
    }
}
