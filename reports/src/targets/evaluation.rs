//! Whether a run meets one target.

use super::{Limit, Scope, Target};
use crate::analysis::{Measurement, ResultsIndex};
use crate::statistics::{Ratio, geometric_mean};
use crate::units::Unit;
use crate::{Estimate, Metric, Outcome};

/// A workload's one-off set-up, divided among its operations, adds up to this much to a figure.
const SETUP_COUNT: f64 = 0.01;
const SETUP_BYTES: f64 = 0.5;

pub struct Evaluation {
    pub status: Status,
    pub observation: Observation,
    /// The workload of `observation`, unless that is a geometric mean.
    pub workload: Option<&'static str>,
}

/// From best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Met,
    /// Met against the peers that ran, which are not all of the target's.
    PartiallyVerified,
    /// The interval contains the limit, or comes from a single process.
    Inconclusive,
    Missed,
}

pub enum Observation {
    /// The backend failed or gave a wrong answer.
    Failure(Outcome),
    Amount(Estimate, Unit),
    Ratio(TimeRatio),
}

pub struct TimeRatio {
    pub ratio: Ratio,
    pub time_ns: f64,
    pub baseline_ns: f64,
    /// The peer or the workload in the denominator, for each workload.
    pub baseline_names: Vec<String>,
}

impl Evaluation {
    /// `None` if the run lacks a figure that `target` needs.
    pub fn new(index: &ResultsIndex, target: &Target) -> Option<Self> {
        let workloads = target.scope.workloads();
        let failure = workloads.iter().find_map(|&workload| {
            let outcome = index.case(workload, target.backend)?.outcome;
            let observation = Observation::Failure(outcome);
            outcome.is_failure().then_some(Self {
                status: Status::Missed,
                observation,
                workload: Some(workload),
            })
        });
        if failure.is_some() {
            return failure;
        }
        let is_mean = matches!(target.scope, Scope::GeometricMean(_));
        let evaluations =
            workloads.chunks(if is_mean { workloads.len().max(1) } else { 1 }).map(|chunk| {
                let (status, observation) = evaluate_limit(index, target, chunk)?;
                Some(Self { status, observation, workload: (!is_mean).then_some(chunk[0]) })
            });
        let evaluations: Vec<_> = evaluations.collect::<Option<_>>()?;
        evaluations.into_iter().max_by(|a, b| {
            a.status.cmp(&b.status).then(a.observation.value().total_cmp(&b.observation.value()))
        })
    }
}

impl Observation {
    fn value(&self) -> f64 {
        match self {
            Self::Failure(_) => f64::INFINITY,
            Self::Amount(estimate, _) => estimate.value,
            Self::Ratio(time) => time.ratio.estimate.value,
        }
    }
}

/// Evaluates the limit on the geometric mean over `workloads`.
fn evaluate_limit(
    index: &ResultsIndex,
    Target { backend, limit, .. }: &Target,
    workloads: &[&str],
) -> Option<(Status, Observation)> {
    let measure = |metric: &Metric| -> Option<Vec<_>> {
        workloads.iter().map(|workload| index.measurement(workload, backend, metric)).collect()
    };
    let find_time = |workload, contender| index.measurement(workload, contender, &Metric::TIME);
    match limit {
        Limit::AtMost(max, metric) => {
            let (estimate, unit) = (combine_amounts(&measure(metric)?), Unit::of(metric));
            let setup = if unit == Unit::Bytes { SETUP_BYTES } else { SETUP_COUNT };
            Some((check_upper_bound(estimate, max + setup), Observation::Amount(estimate, unit)))
        }
        Limit::MinLive(min) => {
            let measurements = measure(&Metric::MAX_LIVE)?;
            let estimate = combine_amounts(&measurements);
            let status = check_upper_bound(estimate.recip(), (*min as f64).recip());
            // A run that did not try that many has not missed the target.
            (status == Status::Met || measurements.iter().any(|live| live.case.limit_reached))
                .then_some((status, Observation::Amount(estimate, Unit::Count)))
        }
        Limit::RelativeToWorkload(factor, other) => {
            let baselines = vec![find_time(other, backend)?; workloads.len()];
            let names = vec![(*other).to_owned()];
            evaluate_ratio(index, &measure(&Metric::TIME)?, &baselines, names, *factor)
        }
        Limit::RelativeToBest(factor, peers) => {
            let baselines = workloads.iter().map(|workload| {
                Measurement::find_lowest(
                    peers.names.iter().filter_map(|peer| find_time(workload, peer)),
                )
            });
            let baselines: Vec<_> = baselines.collect::<Option<_>>()?;
            let names = baselines.iter().map(|peer| peer.name().to_owned()).collect();
            let (status, observation) =
                evaluate_ratio(index, &measure(&Metric::TIME)?, &baselines, names, *factor)?;
            let all_measured = workloads
                .iter()
                .all(|workload| peers.names.iter().all(|peer| find_time(workload, peer).is_some()));
            Some((
                if all_measured { status } else { status.max(Status::PartiallyVerified) },
                observation,
            ))
        }
    }
}

fn evaluate_ratio(
    index: &ResultsIndex,
    times: &[Measurement],
    baselines: &[Measurement],
    baseline_names: Vec<String>,
    factor: f64,
) -> Option<(Status, Observation)> {
    let ratios =
        times.iter().zip(baselines).map(|(time, baseline)| index.estimate_ratio(time, baseline));
    let ratio = Ratio::geometric_mean(&Vec::from_iter(ratios))?;
    let status = if ratio.is_replicated {
        check_upper_bound(ratio.estimate, factor)
    } else {
        Status::Inconclusive
    };
    let [time_ns, baseline_ns] = [times, baselines].map(Measurement::geometric_mean);
    Some((status, Observation::Ratio(TimeRatio { ratio, time_ns, baseline_ns, baseline_names })))
}

/// The geometric means of the values and of the bounds, which is conservative for several.
fn combine_amounts(measurements: &[Measurement]) -> Estimate {
    let combine = |field: fn(&Estimate) -> f64| {
        geometric_mean(measurements.iter().map(|amount| field(&amount.estimate)))
    };
    Estimate {
        value: combine(|estimate| estimate.value),
        low: combine(|estimate| estimate.low),
        high: combine(|estimate| estimate.high),
    }
}

fn check_upper_bound(estimate: Estimate, max: f64) -> Status {
    if estimate.high <= max {
        Status::Met
    } else if estimate.low > max {
        Status::Missed
    } else {
        Status::Inconclusive
    }
}
