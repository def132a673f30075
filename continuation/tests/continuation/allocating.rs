//! The blocks that frames are made of.

use std::cell::Cell;

use corobench_continuation::raw::blocks;
use corobench_continuation::{Callback, Result, from_function, inspect, start_coroutine};
use corobench_testkit::{OnDrop, Slot, allocations, bytes_kept, elsewhere};

/// Allocates `count` blocks for a `T`, and frees them.
#[allow(unsafe_code)]
fn cycle<T: Copy + PartialEq>(value: T, count: usize) {
    let taken: Vec<_> = (0..count).map(|_| blocks::boxed(value)).collect();
    for block in taken {
        // SAFETY: it came from `boxed`, and is used once.
        assert!(block.is_aligned() && unsafe { blocks::unbox(block) } == value);
    }
}

/// The allocator's calls for the blocks of a [`cycle`].
fn fresh_blocks<T: Copy + PartialEq>(value: T, count: usize) -> u64 {
    allocations(|| cycle(value, count)) - 1
}

#[test]
fn a_coroutine_is_one_allocation_and_the_next_reuses_it() {
    let run = || {
        let completion = Callback(|result: Result<u32>| assert_eq!(result, Ok(1)));
        start_coroutine(from_function(|| inspect(|_| Ok(1))), completion);
    };
    assert_eq!([allocations(run), allocations(run)], [1, 0]);
    blocks::trim();
    assert_eq!(allocations(run), 1);
}

#[test]
fn types_share_blocks_only_within_a_class() {
    assert_eq!(fresh_blocks((), 2), 2);
    assert_eq!(fresh_blocks([1u8; 24], 3), 1);
    assert_eq!(fresh_blocks([2u8; 25], 3), 3);
    assert_eq!(fresh_blocks([3u8; 40], 3), 0);
    assert_eq!(fresh_blocks([4u8; 41], 3), 3);
}

#[test]
fn large_and_overaligned_types_are_never_kept() {
    #[derive(Clone, Copy, PartialEq)]
    #[repr(align(32))]
    struct Aligned;
    assert_eq!(bytes_kept(|| cycle(Aligned, 4)), 0);
    assert_eq!(bytes_kept(|| cycle([0u8; 2041], 1)), 0);
    assert_eq!(bytes_kept(|| cycle([0u8; 2040], 1)), 2040);
}

#[test]
fn a_thread_keeps_at_most_8_mib_and_a_new_phase_displaces_the_old() {
    let fitting = |size: i64| (8 << 20) / size * size;
    assert_eq!(bytes_kept(|| cycle([0u8; 2040], 5000)), fitting(2040));
    assert_eq!(bytes_kept(|| cycle([0u8; 2040], 5000)), 0);
    assert_eq!(bytes_kept(|| cycle([0u8; 1000], 9000)), fitting(1000) - fitting(2040));
    assert_eq!(bytes_kept(blocks::trim), -fitting(1000));
}

#[test]
fn a_thread_that_has_closed_its_cache_keeps_nothing() {
    thread_local! {
        static OLDER: Cell<Option<OnDrop>> = const { Cell::new(None) };
        static NEWER: Cell<Option<OnDrop>> = const { Cell::new(None) };
    }
    let results = [Slot::new(), Slot::new()];
    let measure = |result: &Slot<u64>| {
        let result = result.clone();
        Some(OnDrop::new(move || {
            cycle(0u8, 1);
            result.put(fresh_blocks(0u8, 1));
        }))
    };
    // One of the two destructors runs before the cache closes, and one after.
    elsewhere(|| {
        OLDER.set(measure(&results[0]));
        cycle(0u8, 1);
        NEWER.set(measure(&results[1]));
    });
    assert_eq!(results[0].take() + results[1].take(), 1);
}
