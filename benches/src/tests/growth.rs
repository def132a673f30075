//! Time grows with input, so no workload has been optimised away. This says most in a release
//! build, where there is an optimiser.

use corobench_harness::{AnyWorkload, Method};
use corobench_reports::names::Parameter;
use corobench_reports::{Case, Metric};

use super::{plan, served, timing};
use crate::workloads::*;
use crate::{Plan, Scale, Suite, Workload};

/// Two small instances of each timed family, the second with at least 16 times the work.
fn list_scaling_pairs() -> Vec<[AnyWorkload; 2]> {
    vec![
        [30, 480].map(|keys| BinarySearch { keys, bytes: 4096, repeats: 1 }.into()),
        [20, 500].map(|turns| C10m { turns, slots: 10 }.into()),
        [200, 3200].map(|batch| Call { batch }.into()),
        [20, 640].map(|children| CancelTree { children, threads: 1 }.into()),
        [1000, 32_000].map(|rounds| Compute { rounds, tasks: 2, slices: 2, threads: 1 }.into()),
        [100, 1600].map(|n| Countdown { n }.into()),
        [10, 160].map(|batch| Create { batch }.into()),
        [100, 1600].map(|batch| Depth { batch, depth: 4 }.into()),
        [2, 128].map(|depth| Descend { depth, batch: 20 }.into()),
        [2, 64].map(|batch| DropSuspended { batch, depth: 16 }.into()),
        [11, 17].map(|n| FibonacciRecursive { n }.into()),
        [200, 3200].map(|n| FlatIterator { n }.into()),
        [20, 300].map(|n| HandlerSieve { n }.into()),
        [7, 11].map(|disks| Hanoi { disks }.into()),
        [100, 1600].map(|batch| Intercept { batch }.into()),
        [10, 160].map(|batch| Login { batch }.into()),
        [20, 90].map(|n| ParsingDollars { n }.into()),
        [50, 800].map(|trips| PingPong { trips, threads: 1 }.into()),
        [60, 960].map(|values| Pipeline { values, depth: 1 }.into()),
        [1, 16].map(|n| ProductEarly { n }.into()),
        [1, 64].map(|n| ResumeNontail { n }.into()),
        [10, 160].map(|live| Ring { live, laps: 10 }.into()),
        [0, 20_000].map(|ns| Shape::default().with(Parameter::WorkNs, ns).into()),
        [10, 100].map(|primes| Sieve { primes }.into()),
        [10, 1000].map(|leaves| Skynet { leaves, threads: 1 }.into()),
        [50, 800].map(|tasks| SpawnJoin { tasks, threads: 1 }.into()),
        [100, 1600].map(|batch| Switch { batch }.into()),
        [2, 256].map(|depth| Throw { depth, batch: 20 }.into()),
        [7, 11].map(|height| TreeGenerator { height }.into()),
        [16_000, 256_000].map(|bytes| WriteFully { bytes }.into()),
        [20, 400].map(|yields| Yield { yields, tasks: 10, threads: 1 }.into()),
    ]
}

/// The fastest sample, which other load on the machine affects least.
fn iteration_ns(workload: &AnyWorkload, case: &Case) -> f64 {
    let samples =
        case.figure(&Metric::TIME).unwrap_or_else(|| panic!("{case:?}")).samples.iter().flatten();
    // `shape` makes its iterations shorter as its turns get slower.
    let operations =
        if workload.downcast_ref::<Shape>().is_some() { 1.0 } else { workload.operation_count() };
    samples.copied().fold(f64::MAX, f64::min) * operations
}

#[test]
fn every_timed_family_is_covered() {
    let pairs = list_scaling_pairs();
    for workload in Workload::all(Scale::Small) {
        let is_covered = pairs.iter().any(|[small, _]| small.type_name() == workload.type_name());
        assert!(workload.method() != Method::Warm || is_covered, "{workload:?}");
    }
}

#[test]
fn time_grows_with_input() {
    let suite = served(Suite::standard());
    let plan = plan(".*", "stackless|stackful|async|plain|corosensei|bare-async", timing());
    let measure = |workload: &AnyWorkload| {
        suite.measure(&Plan { workloads: vec![workload.clone()], ..plan.clone() }).unwrap().cases
    };
    for [small, large] in &list_scaling_pairs() {
        for (before, after) in measure(small).iter().zip(&measure(large)) {
            let growth = iteration_ns(large, after) / iteration_ns(small, before);
            assert!(
                growth > 2.0,
                "{} grew only {growth:.1} times on {}",
                after.workload,
                after.contender
            );
        }
    }
}
