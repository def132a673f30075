//! The speed and memory that corobench requires of its own backends, within one run.

use std::collections::BTreeSet;

use corobench_reports::{Limit, Metric, NamedSet, Scope, Target};

const STACKLESS: &str = "stackless";
const STACKFUL: &str = "stackful";
const ASYNC: &str = "async";

const BARE_ASYNC: NamedSet = NamedSet { label: "bare-async", names: &["bare-async"] };
const COROSENSEI: NamedSet = NamedSet { label: "corosensei", names: &["corosensei"] };
const REUSED: NamedSet = NamedSet { label: "corosensei-reused", names: &["corosensei-reused"] };
const POOLED: NamedSet = NamedSet { label: "corosensei-pooled", names: &["corosensei-pooled"] };
const RUNTIMES: NamedSet = NamedSet { label: "best runtime", names: &["tokio", "smol", "may"] };
/// These have one thread and no job tree.
const EXECUTORS: NamedSet =
    NamedSet { label: "best bare executor", names: &["async-task", "compio"] };

const TASKS: NamedSet = NamedSet {
    label: "tasks/1t",
    names: &["spawn_join/1t", "yield/1t", "ping_pong/1t", "skynet/1t", "cancel_tree/1t"],
};

/// The published programs that a driver resumes manually, with no scheduler.
const MANUAL_PROGRAMS: NamedSet = NamedSet {
    label: "programs",
    names: &[
        "countdown",
        "iterator",
        "generator",
        "product_early",
        "parsing_dollars",
        "resume_nontail",
        "handler_sieve",
        "fibonacci_recursive",
        "hanoi",
        "write_fully",
        "binary_search",
        "c10m",
        "sieve",
    ],
};

/// Every target of the backends `stackless`, `stackful` and `async`, in display order.
pub fn define_targets() -> Vec<Target> {
    use Limit::{AtMost, MinLive, RelativeToBest, RelativeToWorkload};
    use Scope::{Each, GeometricMean, Workload};

    // Each of these gives the limits of `stackless`, `stackful` and `async`, in that order.
    let to_bare_peers = |[stackless, stackful, futures]: [f64; 3], stackful_peer| {
        [
            RelativeToBest(stackless, BARE_ASYNC),
            RelativeToBest(stackful, stackful_peer),
            RelativeToBest(futures, BARE_ASYNC),
        ]
    };
    let to_workload =
        |factors: [f64; 3], name| factors.map(|factor| RelativeToWorkload(factor, name));
    let at_most = |values: [f64; 3], metric: Metric| values.map(|max| AtMost(max, metric.clone()));

    let for_every_backend = [
        (Workload("switch"), to_bare_peers([1.2, 1.9, 1.5], COROSENSEI)),
        (Workload("depth/256"), to_workload([1.2, 1.2, 1.3], "depth/1")),
        (Workload("create"), to_bare_peers([0.8, 2.0, 1.0], REUSED)),
        (Workload("ring/100"), to_bare_peers([1.25, 1.0, 1.5], COROSENSEI)),
        (Workload("ring/10000"), to_bare_peers([1.25, 1.0, 1.5], COROSENSEI)),
        (Workload("generator"), to_bare_peers([0.2, 1.5, 0.3], POOLED)),
        (Workload("hanoi"), to_bare_peers([0.2, 1.5, 0.3], POOLED)),
        (Workload("fibonacci_recursive"), to_bare_peers([0.3, 1.15, 0.5], POOLED)),
        (GeometricMean(TASKS), [0.5, 0.8, 0.6].map(|factor| RelativeToBest(factor, RUNTIMES))),
        (Workload("skynet/2t"), to_workload([0.6; 3], "skynet/1t")),
        (Workload("compute/2t"), to_workload([0.55; 3], "compute/1t")),
        (Workload("parked"), at_most([96.0, 4710.0, 136.0], Metric::RESIDENT_BYTES)),
        (Workload("switch"), at_most([0.0; 3], Metric::ALLOCS)),
        (Workload("yield/1t"), at_most([0.0; 3], Metric::ALLOCS)),
        (Workload("ping_pong/1t"), at_most([0.0; 3], Metric::ALLOCS)),
        (Workload("spawn_join/1t"), at_most([1.0; 3], Metric::ALLOCS)),
    ];
    let for_one_backend = [
        (GeometricMean(TASKS), STACKLESS, RelativeToBest(1.0, EXECUTORS)),
        (GeometricMean(MANUAL_PROGRAMS), STACKFUL, RelativeToBest(1.5, POOLED)),
        (Each(MANUAL_PROGRAMS), STACKFUL, RelativeToBest(2.0, POOLED)),
        (Workload("parked"), STACKFUL, MinLive(1_000_000)),
        (Workload("call"), ASYNC, AtMost(0.0, Metric::ALLOCS)),
        (Workload("fibonacci_recursive"), ASYNC, AtMost(0.0, Metric::ALLOCS)),
    ];
    let rows = for_every_backend.into_iter().flat_map(|(scope, limits)| {
        let backends = [STACKLESS, STACKFUL, ASYNC].into_iter();
        backends.zip(limits).map(move |(backend, limit)| (scope, backend, limit))
    });
    rows.chain(for_one_backend)
        .map(|(scope, backend, limit)| Target { backend, scope, limit })
        .collect()
}

/// The workload and contender of every case that the targets read.
pub(crate) fn list_target_cases() -> BTreeSet<(String, &'static str)> {
    let cases = define_targets().into_iter().flat_map(|target| target.cases());
    cases.map(|(workload, contender)| (workload.to_owned(), contender)).collect()
}

#[cfg(test)]
mod tests {
    use corobench_reports::Group;

    use super::*;
    use crate::{Scale, Suite, Workload};

    /// The workloads of a default run that the contender `name` implements.
    fn list_supported_workloads(name: &str) -> Vec<corobench_reports::Workload> {
        let suite = Suite::standard();
        let contender = suite.contenders.iter().find(|contender| contender.name() == name).unwrap();
        let workloads = Workload::all(Scale::Default).into_iter();
        let supported = workloads.filter(|workload| contender.supports(workload));
        supported.map(|workload| workload.description().clone()).collect()
    }

    #[test]
    fn every_case_of_a_target_is_implemented() {
        for (name, contender) in list_target_cases() {
            let workloads = list_supported_workloads(contender);
            assert!(
                workloads.iter().any(|workload| workload.name == name),
                "{contender} on {name}"
            );
        }
    }

    #[test]
    fn the_mean_over_manual_programs_omits_none() {
        let mut programs = list_supported_workloads(POOLED.label);
        programs.retain(|workload| workload.group == Group::Programs);
        assert_eq!(
            Vec::from_iter(programs.iter().map(|workload| &workload.name)),
            MANUAL_PROGRAMS.names
        );
    }
}
