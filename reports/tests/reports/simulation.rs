//! A seeded model of a paired run on a machine with two speeds. No figure here was measured.

use std::f64::consts::TAU;

use corobench_reports::{Case, Figure, Group, Metric, Results, Workload};
use fastrand::Rng;

use crate::synthetic;

/// The factor between the machine's two speeds.
const SLOWDOWN: f64 = 2.0;
/// The probability that the speed changes after a slice.
const SPEED_CHANGE_PROBABILITY: f64 = 0.01;
/// The standard deviation of the logarithm that a process's memory layout adds.
const LAYOUT_NOISE: f64 = 0.03;
const SLICE_NOISE: f64 = 0.02;
/// The probability that an interrupt triples one slice.
const SPIKE_PROBABILITY: f64 = 0.02;
const SLICE_COUNT: usize = 8;

/// A contender's true behaviour on one workload.
#[derive(Clone, Copy)]
pub struct Model {
    pub contender: &'static str,
    /// At the fast speed.
    pub time_ns: f64,
    /// Its time at the slow speed is `time_ns * SLOWDOWN ^ sensitivity`.
    pub sensitivity: f64,
}

impl Model {
    pub const fn new(contender: &'static str, time_ns: f64) -> Self {
        Self { contender, time_ns, sensitivity: 1.0 }
    }

    pub const fn with_sensitivity(self, sensitivity: f64) -> Self {
        Self { sensitivity, ..self }
    }
}

pub struct Machine {
    rng: Rng,
    is_slow: bool,
    speed_change_probability: f64,
    rotation: u64,
    pub layout_noise: f64,
}

impl Machine {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self {
            is_slow: rng.bool(),
            rng,
            speed_change_probability: SPEED_CHANGE_PROBABILITY,
            rotation: 0,
            layout_noise: LAYOUT_NOISE,
        }
    }

    pub fn with_constant_speed(self, is_slow: bool) -> Self {
        Self { is_slow, speed_change_probability: 0.0, ..self }
    }

    /// A run of `round_count` rounds of each workload.
    pub fn run(&mut self, workloads: &[(&str, &[Model])], round_count: usize) -> Results {
        let mut results = synthetic::empty();
        results.reference_loop = Some(Figure::new(Metric::TIME, Vec::new()));
        for (name, models) in workloads {
            results.workloads.push(Workload::new(*name, Group::Core));
            results.cases.extend(models.iter().map(|model| {
                Case::measured(name, model.contender, vec![Figure::new(Metric::TIME, Vec::new())])
            }));
        }
        self.add_rounds(&mut results, workloads, round_count);
        results
    }

    /// Appends rounds to the cases of `workloads`, which `results` must have.
    pub fn add_rounds(
        &mut self,
        results: &mut Results,
        workloads: &[(&str, &[Model])],
        round_count: usize,
    ) {
        for (name, models) in workloads.iter().cycle().take(round_count * workloads.len()) {
            let mut rounds = self.run_round(models).into_iter();
            for (model, round) in models.iter().zip(&mut rounds) {
                synthetic::case(results, name, model.contender).figures[0].push_paired_round(round);
            }
            results.reference_loop.as_mut().unwrap().push_paired_round(rounds.next().unwrap());
        }
    }

    /// The slices of each of `models`, and last those of the reference loop.
    fn run_round(&mut self, models: &[Model]) -> Vec<Vec<(u64, f64)>> {
        // Seconds pass between two rounds of a workload.
        self.is_slow ^= self.speed_change_probability > 0.0 && self.rng.bool();
        let mut workers: Vec<Model> = (models.iter())
            .map(|model| Model {
                time_ns: model.time_ns * self.sample_factor(self.layout_noise),
                ..*model
            })
            .collect();
        workers.push(Model::new("reference loop", 1.0));
        let mut rounds = vec![Vec::new(); workers.len()];
        for _ in 0..SLICE_COUNT {
            for (worker, round) in workers.iter().zip(&mut rounds) {
                self.is_slow ^= self.rng.f64() < self.speed_change_probability;
                let speed = if self.is_slow { SLOWDOWN.powf(worker.sensitivity) } else { 1.0 };
                let spike = if self.rng.f64() < SPIKE_PROBABILITY { 3.0 } else { 1.0 };
                round.push((
                    self.rotation,
                    worker.time_ns * speed * spike * self.sample_factor(SLICE_NOISE),
                ));
            }
            self.rotation += 1;
        }
        rounds
    }

    /// A log-normal factor, by the Box-Muller transform.
    fn sample_factor(&mut self, deviation: f64) -> f64 {
        let radius = (-2.0 * (1.0 - self.rng.f64()).ln()).sqrt();
        (deviation * radius * (TAU * self.rng.f64()).cos()).exp()
    }
}

/// Multiplies the samples of every case that satisfies `predicate` by `factor`.
pub fn scale_cases(results: &Results, factor: f64, predicate: impl Fn(&Case) -> bool) -> Results {
    let mut scaled = results.clone();
    let figures =
        scaled.cases.iter_mut().filter(|case| predicate(case)).flat_map(|case| &mut case.figures);
    figures.flat_map(|figure| &mut figure.samples).flatten().for_each(|sample| *sample *= factor);
    scaled
}
