//! The expected accumulates are the published ones, and every contender produces them.

use std::collections::HashSet;

use corobench_harness::Workload;
use corobench_reports::Outcome;

use super::{counting, plan, served, timing};
use crate::workloads::*;
use crate::{Effort, Plan, Scale, Suite};

#[track_caller]
fn assert_gives(workload: impl Workload, sum: u64, count: u64) {
    let checksum = workload.expected();
    assert_eq!((checksum.sum, checksum.count), (sum, count), "{}", workload.name());
}

#[test]
fn effect_handlers_bench_has_its_published_outputs() {
    assert_gives(Countdown { n: 5 }, 0, 11);
    assert_gives(FlatIterator { n: 5 }, 15, 6);
    assert_gives(FlatIterator { n: 40_000_000 }, 800_000_020_000_000, 40_000_001);
    assert_gives(TreeGenerator { height: 5 }, 57, 31);
    assert_gives(TreeGenerator { height: 25 }, 67_108_837, 33_554_431);
    assert_gives(ProductEarly { n: 5 }, 0, 5);
    assert_gives(ParsingDollars { n: 10 }, 55, 67 + 11);
    assert_eq!(ParsingDollars { n: 20_000 }.expected().sum, 200_010_000);
    assert_gives(ResumeNontail { n: 5 }, 37, 5000);
    assert_gives(ResumeNontail { n: 10_000 }, 860, 10_000_000);
    assert_gives(HandlerSieve { n: 10 }, 17, 21);
    assert_gives(HandlerSieve { n: 1000 }, 76_127, 77_378);
    assert_gives(FibonacciRecursive { n: 5 }, 5, 0);
    assert_gives(FibonacciRecursive { n: 42 }, 267_914_296, 0);
}

#[test]
fn the_other_programs_have_their_published_outputs() {
    assert_gives(Skynet { threads: 1, leaves: 1_000_000 }, 499_999_500_000, 1_111_111);
    assert_gives(Hanoi { disks: 3 }, 45_198_347, 7);
    assert_gives(Hanoi { disks: 20 }, 6_760_811_697_130, (1 << 20) - 1);
    assert_gives(WriteFully { bytes: 100_000_000 }, 1_000_000_000, 1_250_000);
    assert_gives(C10m { slots: 10_000, turns: 10_000_000 }, 10_010_000, 10_010_000);
    assert_gives(Pipeline { depth: 10, values: 10_000 }, 12_505_000, 2500);
    assert_eq!(Sieve { primes: 8100 }.expected().sum, 317_911_727);
    let hits = |bytes, keys, repeats| BinarySearch { bytes, keys, repeats }.expected().sum;
    assert_eq!(hits(16 << 10, 1024, 1), 505);
    assert_eq!(hits(200 << 10, 1 << 20, 50), 26_225_050);
}

#[test]
fn names_are_unique() {
    for scale in [Scale::Small, Scale::Default, Scale::Full] {
        let mut seen = HashSet::new();
        for workload in list_all(scale) {
            assert!(seen.insert(workload.name().to_owned()), "{workload:?} is repeated");
        }
    }
}

#[test]
fn every_rust_contender_gives_every_answer() {
    let suite = served(Suite::standard());
    let native = suite.contenders.iter().filter(|contender| contender.as_external().is_none());
    let mut plan = Plan::new(list_all(Scale::Small), counting());
    plan.selection.enabled_contenders = native.map(|contender| contender.name().into()).collect();
    let results = suite.measure(&plan).unwrap();
    let bad: Vec<_> =
        results.cases.iter().filter(|case| case.outcome != Outcome::Measured).collect();
    assert!(bad.is_empty(), "{bad:#?}");
    for workload in &plan.workloads {
        for backend in ["stackless", "stackful", "async"] {
            super::case(&results, workload.name(), backend);
        }
    }
}

/// The pilot runs each variant, and fails the case if one gives a wrong checksum.
#[test]
fn every_variant_gives_every_answer() {
    let effort = Effort { pilot: true, ..timing() };
    let results =
        served(Suite::standard()).measure(&plan(".*", "tokio|may|async-task", effort)).unwrap();
    for case in &results.cases {
        assert_eq!(case.outcome, Outcome::Measured, "{case:?}");
    }
}
