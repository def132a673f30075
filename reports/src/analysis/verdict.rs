//! The comparison of the two designs on one topic.

use super::{Measurement, PairComparison, ResultsIndex, Side};
use crate::units::Unit;
use crate::{Group, Metric, Workload};

/// The headline topics that one workload decides, with that workload's name.
const HEADLINE_WORKLOADS: [(Topic, &str); 4] = [
    (Topic::Switching, "switch"),
    (Topic::Creation, "create"),
    (Topic::Calls, "call"),
    (Topic::Memory, "parked"),
];

/// The task family whose time is all arithmetic, and so does not depend on the design.
const COMPUTE_FAMILY: &str = "compute";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Topic<'a> {
    Switching,
    Creation,
    Calls,
    Memory,
    Tasks,
    /// The workload of this name.
    Workload(&'a str),
}

pub struct Verdict<'a> {
    pub topic: Topic<'a>,
    /// Values are geometric means over these.
    pub workloads: Vec<&'a Workload>,
    pub unit: Unit,
    pub backends: Vec<Side<'a>>,
    /// `None` unless a peer ran each of `workloads`.
    pub best_peer: Option<BestPeer<'a>>,
    /// `None` unless both designs were measured.
    pub comparison: Option<PairComparison<'a>>,
}

pub struct BestPeer<'a> {
    /// The best for each workload, which need not be the same peer for all.
    pub measurements: Vec<Measurement<'a>>,
    /// Against the best backend.
    pub comparison: Option<PairComparison<'a>>,
}

impl<'a> Verdict<'a> {
    /// The headline topics on which any backend was measured.
    pub fn headlines(index: &ResultsIndex<'a>) -> Vec<Self> {
        let verdicts = HEADLINE_WORKLOADS.into_iter().filter_map(|(topic, name)| {
            Some(Self { topic, ..Self::for_workload(index, index.workload(name)?) })
        });
        let verdicts = verdicts.chain(Self::for_tasks(index));
        verdicts.filter(|verdict| !verdict.backends.is_empty()).collect()
    }

    pub fn for_workload(index: &ResultsIndex<'a>, workload: &'a Workload) -> Self {
        let topic = Topic::Workload(&workload.name);
        Self::new(index, topic, vec![workload], &index.main_metric(workload))
    }

    /// Over the task workloads that were finished by every backend that finished any.
    fn for_tasks(index: &ResultsIndex<'a>) -> Option<Self> {
        let has_time = |workload: &Workload, backend: &str| {
            index.measurement(&workload.name, backend, &Metric::TIME).is_some()
        };
        let mut workloads: Vec<_> = (index.measured_workloads())
            .filter(|workload| workload.group == Group::Tasks && workload.sweeps_threads())
            .filter(|workload| workload.family != COMPUTE_FAMILY)
            .filter(|workload| index.main_metric(workload) == Metric::TIME)
            .collect();
        let backends: Vec<_> = (index.backends())
            .filter(|backend| workloads.iter().any(|workload| has_time(workload, &backend.name)))
            .collect();
        workloads
            .retain(|workload| backends.iter().all(|backend| has_time(workload, &backend.name)));
        (!workloads.is_empty()).then(|| Self::new(index, Topic::Tasks, workloads, &Metric::TIME))
    }

    fn new(
        index: &ResultsIndex<'a>,
        topic: Topic<'a>,
        workloads: Vec<&'a Workload>,
        metric: &Metric,
    ) -> Self {
        let backends = index.backends().filter_map(|backend| {
            let find =
                |workload: &&Workload| index.measurement(&workload.name, &backend.name, metric);
            workloads.iter().map(find).collect::<Option<Vec<_>>>()
        });
        let backends: Vec<_> = backends.collect();
        let best_backend =
            backends.iter().min_by(|a, b| Side::new(a).value.total_cmp(&Side::new(b).value));
        let best_peers: Option<Vec<_>> =
            workloads.iter().map(|workload| index.find_best_peer(workload, metric)).collect();
        Self {
            topic,
            workloads,
            unit: Unit::of(metric),
            backends: backends.iter().map(|measurements| Side::new(measurements)).collect(),
            best_peer: best_peers.map(|measurements| BestPeer {
                comparison: best_backend
                    .and_then(|backend| PairComparison::new(index, backend, &measurements)),
                measurements,
            }),
            comparison: PairComparison::between_designs(index, &backends),
        }
    }
}
