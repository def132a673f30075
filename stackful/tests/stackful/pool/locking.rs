//! Stacks after `mlockall`, which makes all of a new mapping resident and charges it to a limit.

use std::assert_matches;

use corobench_stackful::{GuardKind, NoStack, StackSize, guard_kind};
use corobench_testkit::isolated;

use super::guards::assert_new_stacks_are_guarded;
use super::system::lock_future_mappings;
use super::{MIB, finish, park_many, parked_on, status};

/// The usual `RLIMIT_MEMLOCK`.
const LIMIT_BYTES: usize = 8 * MIB;

fn run_with_locked_memory(test: impl FnOnce()) {
    eprint!(
        "{}",
        isolated(|| if lock_future_mappings(LIMIT_BYTES) {
            test()
        })
    );
}

#[test]
fn locked_memory_is_proportional_to_the_stacks_in_use() {
    run_with_locked_memory(|| {
        let mut parked = Vec::new();
        for count in 1..=12 {
            parked.push(park_many::<1>(1));
            let locked_bytes = status("VmLck");
            let used_bytes = count * StackSize::DEFAULT.bytes();
            assert!(
                (used_bytes..=2 * used_bytes).contains(&locked_bytes),
                "{locked_bytes} bytes for {count} stacks"
            );
        }
    });
}

#[test]
fn stacks_fill_the_limit_and_free_ones_make_way_for_another_size() {
    run_with_locked_memory(|| {
        let take_stack =
            || parked_on::<1>(StackSize::DEFAULT).map(|(continuation, _)| continuation);
        let parked: Vec<_> = std::iter::from_fn(|| take_stack().ok()).collect();
        assert!(
            LIMIT_BYTES - status("VmLck") < 2 * StackSize::DEFAULT.bytes(),
            "{} stacks",
            parked.len()
        );
        assert_matches!(take_stack().unwrap_err().downcast_ref(), Some(NoStack::System(_)));
        finish(parked);
        finish([parked_on::<1>(StackSize::at_least(4 * MIB)).unwrap().0]);
    });
}

#[test]
fn stacks_are_guarded_before_and_after_memory_is_locked() {
    eprint!(
        "{}",
        isolated(|| {
            assert_new_stacks_are_guarded(3);
            if lock_future_mappings(LIMIT_BYTES) {
                assert_new_stacks_are_guarded(10);
                assert_eq!(guard_kind(), GuardKind::Mprotect);
            }
        })
    );
}
