//! Measures one shape of program, and the shapes near it, for a recommendation.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use corobench_harness::{Effort, Plan, Scale, Selection, read_usable_memory};
use corobench_reports::names::Parameter;
use corobench_reports::{Advice, Metric, Outcome, Question, Results, advise};

use super::signals::stop_on_signals;
use crate::error::Error;
use crate::suite::Suite;
use crate::workloads::Shape;

/// When the measuring stops, whatever is left.
const DEADLINE: Duration = Duration::from_secs(17);

/// Past this many live coroutines, or this much memory, every resume misses the caches already,
/// and making more would only use up the time.
const MAX_LIVE: u64 = 100_000;
const MAX_BYTES: u64 = 512 << 20;

/// Enough coroutines to show the memory of each.
const MEMORY_SAMPLE_COUNT: u64 = 10_000;

impl Suite {
    /// Measures the shape in `question` on each backend, and recommends one, within 20 seconds.
    /// A parameter that the question leaves out has its default.
    ///
    /// # Errors
    /// If the suite has no backend, or the user interrupts.
    pub fn advise(&self, question: &Question) -> Result<Advice, Error> {
        let adviser = Adviser::new(self)?;
        let requested = question
            .shape
            .iter()
            .fold(Shape::default(), |shape, &(parameter, value)| shape.with(parameter, value));
        let shape = requested
            .with(Parameter::Live, requested.get(Parameter::Live).min(compute_max_live(requested)));

        let mut results = adviser.measure(shape, 11)?;
        adviser.measure_memory(shape, &mut results)?;
        for variation in list_variations(shape) {
            let mut varied = adviser.measure(variation, 5)?;
            if question.memory_cap.is_some() && count_frames(variation) != count_frames(shape) {
                adviser.measure_memory(variation, &mut varied)?;
            }
            if adviser.stop.load(Ordering::Relaxed) {
                break;
            }
            append_results(&mut results, varied);
        }
        // Whatever the deadline cut short was optional, unless a backend has no row at all.
        results.run.interrupted = false;

        let shape_measured =
            Parameter::ALL.map(|parameter| (parameter, requested.get(parameter))).into();
        let mut advice = advise(&results, &Question { shape: shape_measured, ..question.clone() });
        if shape != requested {
            advice.warnings.push(format!(
                "Times were taken with {} live coroutines, which is past the caches already. Memory is \
                 scaled up to {}.",
                shape.get(Parameter::Live),
                requested.get(Parameter::Live)
            ));
        }
        Ok(advice)
    }
}

struct Adviser<'a> {
    suite: &'a Suite,
    started: Instant,
    /// Set by the deadline, or by the user.
    stop: Arc<AtomicBool>,
}

impl<'a> Adviser<'a> {
    fn new(suite: &'a Suite) -> Result<Self, Error> {
        let adviser = Self { suite, started: Instant::now(), stop: Arc::default() };
        stop_on_signals(&adviser.stop)?;
        let stop = adviser.stop.clone();
        std::thread::spawn(move || {
            std::thread::sleep(DEADLINE);
            stop.store(true, Ordering::Relaxed);
        });
        Ok(adviser)
    }

    /// Times `shape` in at most `processes` processes on each backend. With none, counts its memory.
    fn measure(&self, shape: Shape, processes: usize) -> Result<Results, Error> {
        let effort = Effort {
            processes,
            min_processes: 2,
            case_time: Duration::from_millis(200),
            count: processes == 0,
            timeout: DEADLINE / 3,
            memory_limit: read_usable_memory(),
            // Leaves time to measure its memory, however slow it is.
            total_time_limit: Some(DEADLINE / 2),
            ..Effort::at(Scale::Default)
        };
        let results = self.suite.measure(&Plan {
            selection: Selection { backends_only: true, ..Selection::default() },
            stop: self.stop.clone(),
            ..Plan::new(vec![shape.into()], effort)
        })?;
        if results.run.interrupted && self.started.elapsed() < DEADLINE {
            return Err(Error::Interrupted);
        }
        Ok(results)
    }

    /// Adds the memory of one coroutine to each case of `results`.
    fn measure_memory(&self, shape: Shape, results: &mut Results) -> Result<(), Error> {
        let idle = shape.with(Parameter::Threads, 1).with(Parameter::WorkNs, 0);
        let memory_shape =
            idle.with(Parameter::Live, MEMORY_SAMPLE_COUNT.min(compute_max_live(idle)));
        for counted in self.measure(memory_shape, 0)?.cases {
            let timed = (results.cases.iter_mut()).find(|case| {
                case.contender == counted.contender && case.outcome == Outcome::Measured
            });
            if let Some(timed) = timed {
                timed.figures.extend(counted.figure(&Metric::RESIDENT_BYTES).cloned());
            }
        }
        Ok(())
    }
}

/// Appends a later session's results, renumbering its rotations so that they stay distinct.
fn append_results(results: &mut Results, mut later: Results) {
    if let Some((reference_loop, later_loop)) =
        results.reference_loop.as_mut().zip(later.reference_loop.as_mut())
    {
        let offset = reference_loop.rotations.iter().flatten().max().map_or(0, |last| last + 1);
        let figures = later.cases.iter_mut().flat_map(|case| &mut case.figures);
        for figure in figures.chain([&mut *later_loop]) {
            figure.rotations.iter_mut().flatten().for_each(|rotation| *rotation += offset);
        }
        reference_loop.samples.append(&mut later_loop.samples);
        reference_loop.rotations.append(&mut later_loop.rotations);
    }
    results.workloads.append(&mut later.workloads);
    results.cases.append(&mut later.cases);
}

fn count_frames(shape: Shape) -> u64 {
    shape.get(Parameter::Depth) + shape.get(Parameter::Calls)
}

fn compute_max_live(shape: Shape) -> u64 {
    let guessed_bytes = 4096 + count_frames(shape) * (shape.get(Parameter::FrameBytes) + 64);
    (MAX_BYTES / guessed_bytes).clamp(1, MAX_LIVE)
}

/// `shape` with one parameter changed, the likeliest to change the winner first.
fn list_variations(shape: Shape) -> impl Iterator<Item = Shape> {
    let values: [(Parameter, &[u64]); 5] = [
        (Parameter::Calls, &[0, 1, 2, 4, 16]),
        (Parameter::Suspensions, &[1, 10, 1000]),
        (Parameter::Depth, &[1, 16, 256]),
        (Parameter::WorkNs, &[0, 100, 1000]),
        (Parameter::Live, &[1, 1000, 10_000, 100_000]),
    ];
    let changes = values
        .into_iter()
        .flat_map(|(parameter, values)| values.iter().map(move |&value| (parameter, value)));
    changes
        .filter(move |&(parameter, value)| shape.get(parameter) != value)
        .map(move |(parameter, value)| shape.swept(parameter, value))
        .filter(|&varied| varied.get(Parameter::Live) <= compute_max_live(varied))
}
