//! How many stacks there can be, and running out.

use std::assert_matches;
use std::fs;

use corobench_continuation::{block_on, call};
use corobench_stackful::sequence::sequence;
use corobench_stackful::{GuardKind, NoStack, StackSize, body, guard_kind, on_large_stack, trim};
use corobench_testkit::{Adapted, Log, elsewhere, isolated, isolated_with, panic_message};

use super::system::limit_address_space;
use super::{MIB, addresses, finish, park_many, parked_on};

#[test]
fn mprotect_runs_out_with_an_exception_and_recovers() {
    let limit = fs::read_to_string("/proc/sys/vm/max_map_count").unwrap();
    let limit = (limit.trim().parse::<usize>().unwrap() - 4096) / 2;
    if limit > 600_000 {
        return eprintln!("skipped: vm.max_map_count allows more stacks than a test should take");
    }
    isolated_with(&[("COROBENCH_GUARD", "mprotect")], || {
        assert_eq!(guard_kind(), GuardKind::Mprotect);
        let take = || parked_on::<1>(StackSize::MIN).map(|(k, _)| k);
        let mut parked: Vec<_> = std::iter::from_fn(|| take().ok()).collect();
        assert_eq!(parked.len(), limit);
        let refusal = take().unwrap_err();
        assert_matches!(refusal.downcast_ref(), Some(&NoStack::MappingLimit(n)) if n == limit);
        // The process can still map what it needs.
        assert_eq!(elsewhere(|| vec![1u8; 8 * MIB].len()), 8 * MIB);

        // Released stacks are found again, although the newest slab can guard no more.
        finish(parked.drain(..10));
        trim();
        parked.extend(std::iter::from_fn(|| take().ok()));
        assert_eq!(parked.len(), limit);

        finish(parked);
        trim();
        assert_eq!(addresses(300).len(), 300);
    });
}

#[test]
fn stacks_fill_the_address_space_that_is_left() {
    isolated(|| {
        limit_address_space(48 * MIB);
        let parked: Vec<_> =
            std::iter::from_fn(|| parked_on::<1>(StackSize::DEFAULT).ok()).collect();
        // 48 MiB hold 189 stacks with guards of 4 KiB, and 153 with guards of 64 KiB.
        assert!((150..=192).contains(&parked.len()), "{} stacks", parked.len());
    });
}

#[test]
fn with_no_address_space_left_every_user_of_a_stack_is_told() {
    isolated(|| {
        limit_address_space(StackSize::DEFAULT.bytes() / 2);

        let log = Log::new();
        let refusal = on_large_stack(|| ()).unwrap_err();
        assert_matches!(refusal, NoStack::System(_));
        let local = log.local("capture");
        assert!(block_on(body(|_| Ok(local))).unwrap_err().is::<NoStack>());
        log.expect(&["drop capture"]);

        log.start::<Adapted>(log.script("a").suspend(call(body(|_| Ok(1)))));
        log.expect(&[&format!("a caught {refusal}"), "drop a", &format!("failed: {refusal}")]);
        assert_eq!(panic_message(|| sequence(|out| out.yield_(1)).next()), refusal.to_string());
    });
}

#[test]
fn guard_regions_are_used_where_the_kernel_has_them() {
    isolated_with(&[("COROBENCH_GUARD", "")], || {
        let release = fs::read_to_string("/proc/sys/kernel/osrelease").unwrap();
        let version: Vec<u32> = release.split('.').map_while(|part| part.parse().ok()).collect();
        if version >= vec![6, 13] {
            assert_eq!(guard_kind(), GuardKind::Region);
        }
        let mappings = || fs::read_to_string("/proc/self/maps").unwrap().lines().count();
        let before = mappings();
        let _parked = park_many::<1>(1000);
        assert_eq!(mappings() - before < 100, guard_kind() == GuardKind::Region);
    });
}
