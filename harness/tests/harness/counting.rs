//! Allocator calls, pool counters and worker shares.

use std::hint::black_box;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::mpsc;
use std::thread;

use corobench_harness::*;
use corobench_reports::Metric;

use crate::fixtures::*;

fn counting_effort() -> Effort {
    Effort { processes: 0, ..Effort::at(Scale::Small) }
}

#[test]
fn allocations_and_pool_counters_are_per_operation() {
    static IS_ENABLED: AtomicBool = AtomicBool::new(false);
    static BLOCK_COUNT: AtomicU64 = AtomicU64::new(0);
    let allocate: Measure = |probe, bencher| {
        bencher.iter(|| {
            (0..20).for_each(|_| drop(black_box(Box::new([0_u8; 24]))));
            BLOCK_COUNT.fetch_add(if IS_ENABLED.load(Relaxed) { 30 } else { 0 }, Relaxed);
            probe.expected()
        })
    };
    let counter = Counter { metric: Metric::POOLED_BLOCKS, read: || BLOCK_COUNT.load(Relaxed) };
    let contender = create_backend("a", allocate)
        .with_pool_counter(|| IS_ENABLED.store(true, Relaxed), counter);
    let results = measure_probe(&[contender], counting_effort());
    let values = [Metric::ALLOCS, Metric::ALLOC_BYTES, Metric::POOLED_BLOCKS]
        .map(|metric| get_value(&results.cases[0], &metric));
    assert_eq!(values, [2.0, 48.0, 3.0]);
    assert!(results.cases[0].figure(&Metric::TIME).is_none());
}

#[test]
fn worker_shares_include_idle_threads() {
    let split_work: Measure = |probe, bencher| {
        let ((request, requests), (response, responses)) = (mpsc::channel(), mpsc::channel());
        thread::spawn(move || {
            for count in requests {
                (0..count).for_each(|_| record_work());
                response.send(()).unwrap();
            }
        });
        let mut own_count = 1;
        bencher.iter(|| {
            // The threads alternate between a quarter and three quarters of an iteration.
            own_count = 4 - own_count;
            (0..own_count).for_each(|_| record_work());
            request.send(4 - own_count).unwrap();
            responses.recv().unwrap();
            probe.expected()
        })
    };
    let plan = create_plan([Probe { threads: 3, ..Probe::new("probe", 1) }], counting_effort());
    let results = measure(&[create_backend("a", split_work)], &plan);
    assert_eq!(results.cases[0].worker_shares, [0.75, 0.25, 0.0]);
}
