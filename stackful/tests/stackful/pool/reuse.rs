//! Which stack a coroutine gets.

use std::collections::HashSet;

use corobench_continuation::{Context, Continuation, create_coroutine_unintercepted};
use corobench_stackful::{Builder, StackSize, enable_stack_counting, read_stack_count, trim};
use corobench_testkit::{Log, elsewhere, isolated};

use super::{MIB, addresses, parked_on, status};

#[test]
fn live_stacks_are_distinct_and_coloured_and_free_ones_are_reused() {
    isolated(|| {
        let first = addresses(600);
        assert_eq!(first.len(), 600);
        assert_eq!(first.iter().map(|address| address % 4096).collect::<HashSet<_>>().len(), 32);
        assert_eq!(addresses(600), first);
    });
}

#[test]
fn colours_continue_across_small_slabs() {
    isolated(|| {
        let offsets: HashSet<_> = addresses(32).iter().map(|address| address % 4096).collect();
        assert_eq!(offsets.len(), 32);
    });
}

#[test]
fn counting_includes_reused_stacks() {
    isolated(|| {
        addresses(5);
        enable_stack_counting();
        for round in 1..=3 {
            addresses(40);
            assert_eq!(read_stack_count(), 40 * round);
        }
    });
}

#[test]
fn a_thread_keeps_a_few_stacks_until_it_exits() {
    isolated(|| {
        let others = elsewhere(|| addresses(100));
        assert_eq!(addresses(100), others);
        let kept = others.difference(&elsewhere(|| addresses(100))).count();
        assert!((17..=32).contains(&kept), "{kept}");
    });
}

#[test]
fn a_thread_keeps_no_stack_larger_than_a_mebibyte() {
    isolated(|| {
        for (bytes, is_shared) in [(MIB, false), (2 * MIB, true)] {
            let address = || parked_on::<1>(StackSize::at_least(bytes)).unwrap().1;
            assert_eq!(address() == elsewhere(address), is_shared, "{bytes}");
        }
    });
}

#[test]
fn sizes_do_not_mix() {
    isolated(|| {
        let sizes = [StackSize::MIN, StackSize::DEFAULT, StackSize::MAX];
        let addresses = || sizes.map(|size| parked_on::<1>(size).unwrap().1);
        let first = addresses();
        assert_eq!(HashSet::from(first).len(), 3);
        assert_eq!(addresses(), first);
    });
}

#[test]
fn a_stack_is_taken_at_the_first_resume() {
    isolated(|| {
        let (before, log) = (status("VmSize"), Log::new());
        let huge = Builder::new().stack_size(StackSize::MAX).body(|_| Ok(status("VmSize")));
        let start = create_coroutine_unintercepted(huge, log.completion(Context::empty()));
        assert!(status("VmSize") < before + 512 * MIB);
        start.resume(());
        assert!(status("VmSize") > before + 1024 * MIB);
    });
}

#[test]
fn the_stack_of_a_forgotten_or_lost_coroutine_is_never_reused() {
    isolated(|| {
        let (forgotten, first) = parked_on::<1>(StackSize::DEFAULT).unwrap();
        let (lost, second) = elsewhere(|| parked_on::<1>(StackSize::DEFAULT).unwrap());
        std::mem::forget(forgotten);
        drop(lost);
        trim();
        assert!(addresses(300).is_disjoint(&[first, second].into()));
    });
}
