//! The typed fields of the results, and the cases that are selected.

use corobench_reports::{Metric, Outcome};

use super::{case, counting, plan, served, timing, value};
use crate::workloads::{Parked, Ring};
use crate::{Effort, Plan, Scale, Suite, Workload};

#[test]
fn workloads_have_their_family_and_swept_parameters() {
    let workloads = Workload::all(Scale::Default);
    for (name, family, swept) in [
        ("switch", "switch", &[][..]),
        ("create/cold", "create", &[]),
        ("throw/16", "throw", &[]),
        ("depth/16", "depth", &[("depth", 16)]),
        ("ring/100", "ring", &[("live", 100)]),
        ("yield/2t", "yield", &[("threads", 2)]),
        ("shape/frame-bytes/128", "shape", &[("frame-bytes", 128)]),
        ("shape/calls/4/live/100", "shape", &[("calls", 4), ("live", 100)]),
    ] {
        let workload =
            workloads.iter().find(|workload| workload.name() == name).unwrap().description();
        let actual: Vec<_> =
            workload.swept.iter().map(|key| (key.as_str(), workload.parameters[key])).collect();
        assert_eq!((workload.family.as_str(), actual.as_slice()), (family, swept));
        assert!(!workload.size.contains("rounds"), "{workload:?}");
    }
}

#[test]
fn workloads_that_are_compared_share_rotations() {
    let names =
        ["depth/1", "depth/256", "skynet/1t", "skynet/2t", "shape/calls/0", "shape/calls/8"];
    let plan = plan(&(names.join("|") + "|shape/live/1"), "stackless", timing());
    let results = served(Suite::standard()).measure(&plan).unwrap();
    let get_times = |name| case(&results, name, "stackless").figure(&Metric::TIME).unwrap();
    for &[a, b] in names.as_chunks().0 {
        assert_eq!(get_times(a).rotations[0][0], get_times(b).rotations[0][0], "{a} and {b}");
    }
    assert_eq!(get_times("shape/calls/0"), get_times("shape/live/1"));
}

#[test]
fn every_case_on_two_threads_has_worker_shares() {
    let plan = plan(".*/2t|shape/threads/2", "stackless|stackful|async|tokio|smol|may", counting());
    for case in served(Suite::standard()).measure(&plan).unwrap().cases {
        let total: f64 = case.worker_shares.iter().sum();
        assert!(case.worker_shares.len() == 2 && (total - 1.0).abs() < 1e-9, "{case:?}");
    }
}

#[test]
fn rust_peer_runs_the_sweep_of_depth_only_when_it_is_named() {
    let suite = served(Suite::standard());
    let mut plan = plan("shape/(depth/2|calls/1/live/1|frame-bytes/16)", "bare-async", counting());
    let named = suite.measure(&plan).unwrap();
    assert_eq!(named.cases.len(), 1);
    assert_eq!(case(&named, "shape/depth/2", "bare-async").outcome, Outcome::Measured);

    plan.selection.contenders = None;
    assert_eq!(suite.measure(&plan).unwrap().contenders.len(), 3);
}

#[test]
#[cfg(target_os = "linux")]
fn reached_limit_is_reported_with_its_cause() {
    let workloads = vec![Parked { live: 30_000 }.into(), Ring { live: 30_000, laps: 1 }.into()];
    let effort = Effort { memory_limit: 100 << 20, ..timing() };
    let plan = Plan { workloads, ..plan(".*", "stackless|corosensei", effort) };
    let results = served(Suite::standard()).measure(&plan).unwrap();
    let [parked, ring] = ["parked", "ring/30000"].map(|name| case(&results, name, "corosensei"));
    assert!((1000.0..30_000.0).contains(&value(parked, &Metric::MAX_LIVE)));
    assert!(parked.limit_reached && !case(&results, "parked", "stackless").limit_reached);
    assert_eq!(ring.outcome, Outcome::Skipped);
    for case in [parked, ring] {
        assert!(case.note.contains("would not fit in the memory limit of 100 MiB"), "{case:?}");
    }
}

#[test]
fn build_and_peer_versions_are_recorded() {
    let results =
        served(Suite::standard()).measure(&plan("switch", "corosensei", timing())).unwrap();
    assert!(results.environment.compiler.starts_with("rustc 1."));
    assert!(results.environment.flags.contains("opt-level="));
    assert!(results.contenders[0].version.starts_with("0.3."));
}
