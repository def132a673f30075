//! Stacks as iterators.

use std::mem;

use corobench_continuation::Continuation;
use corobench_stackful::body;
use corobench_stackful::sequence::{Yielder, scoped, sequence};
use corobench_testkit::shared::sequencing::runs_only_as_far_as_it_is_asked;
use corobench_testkit::{Log, OnDrop, Slot, allocations, panic_message};

fn counting(log: &Log) -> impl FnOnce(&mut Yielder<'_, u32>) + use<> {
    let (log, local) = (log.clone(), log.local("local"));
    move |out| {
        let _local = local;
        log.push("started");
        out.yield_(1);
        log.push("resumed");
        out.yield_all([2, 3]);
    }
}

#[test]
fn it_runs_only_as_far_as_it_is_asked_and_stays_ended() {
    let log = Log::new();
    runs_only_as_far_as_it_is_asked(&log, sequence(counting(&log)));
}

#[test]
fn dropping_it_drops_the_locals_and_runs_nothing() {
    let log = Log::new();
    drop(sequence(counting(&log)));
    log.expect(&["drop local"]);
    assert_eq!(sequence(counting(&log)).next(), Some(1));
    log.expect(&["started", "drop local"]);
}

#[test]
fn items_of_any_alignment_arrive_and_drop_once() {
    let log = Log::new();
    assert!(sequence(|out| out.yield_all([(); 3])).eq([(); 3]));
    assert!(sequence(|out| out.yield_all(1..=3u8)).eq(1..=3));
    let item = scoped(|out| out.yield_(log.local("item")), |items| items.next());
    log.expect(&[]);
    drop(item);
    log.expect(&["drop item"]);
}

#[test]
fn a_panic_of_the_block_goes_to_the_consumer_and_ends_it() {
    let mut items = sequence(|_: &mut Yielder<'_, u32>| panic!("oops"));
    assert_eq!(panic_message(|| items.next()), "oops");
    assert_eq!(items.next(), None);
}

#[test]
fn a_panic_of_the_consumer_unwinds_a_borrowing_block() {
    let log = Log::new();
    assert_eq!(
        panic_message(|| scoped(counting(&log), |items| panic!("{:?}", items.next()))),
        "Some(1)"
    );
    log.expect(&["started", "drop local"]);
}

#[test]
fn an_item_that_is_yielded_while_unwinding_is_dropped() {
    struct Last<'a, 's>(&'a mut Yielder<'s, OnDrop>, &'a Log);
    impl Drop for Last<'_, '_> {
        fn drop(&mut self) {
            self.0.yield_(self.1.local("last"));
        }
    }
    let log = Log::new();
    scoped(|out| Last(out, &log).0.yield_(log.local("first")), |items| drop(items.next()));
    log.expect(&["drop first", "drop last"]);
}

#[test]
fn two_lent_sequences_can_be_swapped() {
    let log = Log::new();
    scoped(counting(&log), |outer| {
        assert_eq!(outer.next(), Some(1));
        scoped(counting(&log), |inner| mem::swap(outer, inner));
        log.expect(&["started", "drop local"]);
        assert_eq!(outer.next(), Some(1));
    });
    log.expect(&["started", "drop local"]);
}

#[test]
fn a_block_can_suspend_the_coroutine_that_consumes_it() {
    let (log, k) = (Log::new(), Slot::new());
    let start = || {
        let (inside, k) = (log.clone(), k.clone());
        log.start_body(body(move |co| {
            let _outer = inside.local("outer");
            let block = |out: &mut Yielder<'_, u32>| {
                let _inner = inside.local("inner");
                out.yield_all(co.suspend(k.park()));
            };
            Ok(scoped(block, |items| items.sum::<u32>()))
        }));
    };
    start();
    k.take().resume(7);
    log.expect(&["drop inner", "drop outer", "done 7"]);
    start();
    drop(k.take());
    log.expect(&["drop inner", "drop outer", "drop completion"]);
}

#[test]
fn on_a_pooled_stack_it_allocates_nothing() {
    let run = || assert!(sequence(|out| out.yield_all(0..100)).eq(0..100));
    run();
    assert_eq!(allocations(run), 0);
}
