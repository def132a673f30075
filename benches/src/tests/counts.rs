//! Allocations are counted exactly, and memory includes what no allocator sees.

use corobench_reports::Metric;

use super::{case, counting, plan, served, value};
use crate::Suite;

#[test]
fn peers_allocate_what_their_code_says() {
    let plan = plan(
        "switch|create|descend/16|login",
        "plain|corosensei|bare-async|genawaiter",
        counting(),
    );
    let results = served(Suite::standard()).measure(&plan).unwrap();
    for (workload, contender, allocations) in [
        ("switch", "bare-async", 0.0),
        ("create", "bare-async", 1.0),
        ("create", "genawaiter", 2.0),
        ("create", "corosensei", 0.0),
        ("descend/16", "bare-async", 15.0),
        ("login", "plain", 2.0),
        ("login", "bare-async", 1.0),
    ] {
        let case = case(&results, workload, contender);
        assert_eq!(value(case, &Metric::ALLOCS), allocations, "{workload} {contender}");
    }
    // Each of the two callbacks captures one `u64`.
    assert_eq!(value(case(&results, "login", "plain"), &Metric::ALLOC_BYTES), 16.0);
}

#[test]
fn pooled_blocks_and_stacks_are_counted_warm_and_cold() {
    let contenders = "stackless|stackful|async|corosensei-pooled";
    let plan = plan("switch|create|create/cold", contenders, counting());
    let results = served(Suite::standard()).measure(&plan).unwrap();
    for (contender, block_count, stack_count) in
        [("stackless", 1.0, 0.0), ("stackful", 1.0, 1.0), ("async", 1.0, 0.0)]
    {
        let get_counts = |workload| {
            [Metric::POOLED_BLOCKS, Metric::STACKS]
                .map(|metric| value(case(&results, workload, contender), &metric))
        };
        assert_eq!(get_counts("switch"), [0.0, 0.0], "{contender}");
        assert_eq!(get_counts("create"), [block_count, stack_count], "{contender}");
        assert_eq!(get_counts("create/cold"), [block_count, stack_count], "{contender}");
        let [warm, cold] = ["create", "create/cold"].map(|name| case(&results, name, contender));
        assert!(value(warm, &Metric::POOLED_BYTES) >= 24.0, "{contender}");
        assert!(value(warm, &Metric::ALLOCS) == 0.0 && value(cold, &Metric::ALLOCS) >= 1.0);
    }
    assert_eq!(value(case(&results, "create", "corosensei-pooled"), &Metric::STACKS), 1.0);
}

#[test]
fn shape_boxes_only_recursion() {
    let plan = plan("shape/(calls/(0|1|8|12|16|64)|depth/(4|16))", "bare-async", counting());
    let results = served(Suite::standard()).measure(&plan).unwrap();
    // A coroutine suspends 100 times, so its own allocation adds 0.01 to each suspension.
    for (workload, expected_count) in [
        ("shape/calls/0", 0.01),
        ("shape/calls/1", 0.01),
        ("shape/calls/8", 0.01),
        ("shape/calls/12", 1.01),
        ("shape/calls/16", 1.01),
        ("shape/calls/64", 7.01),
        ("shape/depth/4", 0.01),
        ("shape/depth/16", 0.02),
    ] {
        let count = value(case(&results, workload, "bare-async"), &Metric::ALLOCS);
        assert!((count - expected_count).abs() < 0.004, "{workload}: {count} allocations");
    }
}

#[test]
fn backends_allocate_nothing_per_switch_or_yield_and_once_per_task() {
    let plan = plan(
        "switch|intercept|depth/16|(yield|ping_pong|spawn_join)/1t",
        "stackless|stackful|async",
        counting(),
    );
    let plan = crate::Plan { workloads: crate::Workload::all(crate::Scale::Default), ..plan };
    let results = served(Suite::standard()).measure(&plan).unwrap();
    assert_eq!(results.cases.len(), 18);
    for case in &results.cases {
        // A task workload also sets up its tasks and channels once in each iteration.
        let most = match case.workload.as_str() {
            "spawn_join/1t" => 1.01,
            "yield/1t" | "ping_pong/1t" => 0.01,
            _ => 0.0,
        };
        assert!(value(case, &Metric::ALLOCS) <= most, "{case:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_stack_is_weighed_although_no_allocator_sees_it() {
    let plan = plan("parked", "corosensei|bare-async", super::timing());
    let results = served(Suite::standard()).measure(&plan).unwrap();
    let stack = |metric| value(case(&results, "parked", "corosensei"), &metric);
    assert_eq!(stack(Metric::ALLOCS), 0.0);
    assert_eq!(stack(Metric::MAX_LIVE), 1000.0);
    assert!(stack(Metric::RESIDENT_BYTES) >= 4096.0 + stack(Metric::PAGE_TABLE_BYTES));
    assert!(stack(Metric::PAGE_TABLE_BYTES) > 0.0);
    assert!(stack(Metric::RESERVED_BYTES) > f64::from(1 << 20));
    assert!(stack(Metric::PAGE_FAULTS) >= 1.0);
    assert_eq!(stack(Metric::MAPPINGS).round(), 2.0);

    let future = |metric| value(case(&results, "parked", "bare-async"), &metric);
    assert_eq!(future(Metric::ALLOCS), 1.0);
    assert!(future(Metric::RESIDENT_BYTES) < 1000.0);
}
