//! Async blocks as iterators.

use corobench_async::sequence::{Yielder, sequence};
use corobench_testkit::shared::sequencing::runs_only_as_far_as_it_is_asked;
use corobench_testkit::{Log, allocations, panic_message};

async fn counting(mut out: Yielder<u32>, log: &Log) {
    let _local = log.local("local");
    log.push("started");
    out.yield_(1).await;
    log.push("resumed");
    out.yield_all([2, 3]).await;
}

#[test]
fn it_runs_only_as_far_as_it_is_asked_and_stays_ended() {
    let log = Log::new();
    runs_only_as_far_as_it_is_asked(&log, sequence(|out| counting(out, &log)));
}

#[test]
fn dropping_it_drops_the_locals_and_runs_nothing() {
    let log = Log::new();
    assert_eq!(sequence(|out| counting(out, &log)).next(), Some(1));
    log.expect(&["started", "drop local"]);
}

#[test]
fn awaiting_anything_else_is_a_panic() {
    let mut items = sequence(|_: Yielder<u32>| std::future::pending());
    assert_eq!(panic_message(|| items.next()), "a sequence may suspend only to yield");
}

#[test]
fn a_panic_goes_to_the_consumer_and_ends_it() {
    let mut items = sequence(async |_: Yielder<u32>| panic!("oops"));
    assert_eq!(panic_message(|| items.next()), "oops");
    assert_eq!(items.next(), None);
}

#[test]
fn an_item_allocates_nothing() {
    let items = sequence(async |mut out| out.yield_all(0..100).await);
    assert_eq!(allocations(|| assert!(items.eq(0..100))), 0);
}
