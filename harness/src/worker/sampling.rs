//! Runs iterations under criterion.

use std::time::{Duration, Instant};

use corobench_reports::Metric;
use criterion::{Criterion, SamplingMode, Throughput};

use super::stopwatch::ResourceUsage;
use crate::checksum::Checksum;
use crate::outcome::ProcessResult;
use crate::protocol::{Response, wait_for_slice};

/// An iteration that takes longer amortizes its cache misses, and needs no warm-up in each slice.
const SLOW_ITERATION_THRESHOLD: Duration = Duration::from_millis(4);

/// The smallest sample size that criterion accepts.
const MIN_SAMPLE_SIZE: usize = 10;

/// Runs iterations, and accumulates their number and their checksum.
pub(super) struct Runner<'a> {
    pub routine: &'a mut dyn FnMut(u64) -> (ResourceUsage, Checksum),
    pub operation_count: f64,
    /// The least duration of the untimed iterations at the start of each slice.
    pub min_warm_up_time: Duration,
    pub result: ProcessResult,
}

impl Runner<'_> {
    pub fn run(&mut self, iterations: u64) -> ResourceUsage {
        let (usage, checksum) = (self.routine)(iterations);
        self.result.iterations += iterations;
        self.result.checksum += checksum;
        usage
    }

    /// Runs one untimed iteration, which fills the pools, and returns whether it was slow.
    pub fn fill_pools(&mut self) -> bool {
        self.run(1).time > SLOW_ITERATION_THRESHOLD
    }

    /// Waits for a slice, runs `warm_up_count` iterations, and reports the time of `iterations` more.
    fn run_slice(&mut self, warm_up_count: u64, iterations: u64) -> Duration {
        wait_for_slice();
        let start = Instant::now();
        if warm_up_count > 0 {
            self.run(warm_up_count);
        }
        while start.elapsed() < self.min_warm_up_time {
            self.run(1);
        }
        let time = self.run(iterations).time;
        let sample = time.as_nanos() as f64 / iterations as f64 / self.operation_count;
        let samples = vec![(Metric::TIME, vec![sample])];
        Response::Slice(ProcessResult { samples, ..self.result.clone() }).send();
        time
    }

    /// Times the process's first iteration in the one slice that the parent grants.
    pub fn sample_cold(mut self) -> ! {
        Response::Ready.send();
        loop {
            self.run_slice(0, 1);
        }
    }

    /// Has criterion warm up, choose the iteration count and take a sample in each slice. The
    /// parent kills the process before criterion's last sample, so criterion writes no file.
    pub fn sample(mut self, slice_time: Duration, slice_count: usize, min_warm_up_count: u64) -> ! {
        self.fill_pools();
        // One spare sample may be mistaken for the warm-up, and one is never granted.
        let sample_size = (slice_count + 2).max(MIN_SAMPLE_SIZE);
        let mut criterion = Criterion::default()
            .without_plots()
            .sample_size(sample_size)
            .warm_up_time(slice_time / 2)
            .measurement_time(slice_time * sample_size as u32);
        let mut group = criterion.benchmark_group("worker");
        group.sampling_mode(SamplingMode::Flat);

        // criterion doubles the iteration count during its warm-up, and then keeps it constant.
        // Only the samples may wait, since the warm-up's wall time determines that constant.
        let mut next_warm_up_count = Some(1);
        let mut iteration_time = Duration::ZERO;
        let mut routine = |iterations: u64| {
            let time = if next_warm_up_count == Some(iterations) {
                next_warm_up_count = Some(iterations * 2);
                self.run(iterations).time
            } else {
                if next_warm_up_count.take().is_some() {
                    Response::Ready.send();
                }
                let is_slow = iteration_time > SLOW_ITERATION_THRESHOLD;
                let warm_up_count = if is_slow { 0 } else { iterations.div_ceil(4) };
                self.run_slice(warm_up_count.max(min_warm_up_count), iterations)
            };
            iteration_time = time.div_f64(iterations as f64);
            time
        };
        group.bench_function("case", |bencher| bencher.iter_custom(&mut routine));
        unreachable!("the parent granted more than `slice_count` = {slice_count} slices")
    }

    /// Runs criterion as its command line says, with its own analysis and output.
    pub fn run_criterion(&mut self, workload_name: &str, contender: &str) {
        let mut criterion = Criterion::default().configure_from_args();
        let mut group = criterion.benchmark_group(workload_name);
        group.throughput(Throughput::Elements(self.operation_count.round() as u64));
        group.bench_function(contender, |bencher| {
            bencher.iter_custom(|iterations| self.run(iterations).time);
        });
    }
}
