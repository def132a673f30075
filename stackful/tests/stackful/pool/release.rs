//! When memory goes back to the system.

use corobench_stackful::{GuardKind, guard_kind, trim};
use corobench_testkit::{eventually, isolated};
use seccompiler::SeccompAction;

use super::system::intercept_advice;
use super::{MIB, finish, park_many, status};
use crate::overflowing::death;

fn resident() -> usize {
    status("VmRSS")
}

#[test]
fn trim_frees_memory_around_live_stacks_and_unmaps_empty_slabs() {
    isolated(|| {
        let (parked, _) = park_many::<{ 64 << 10 }>(1024);
        // Every slab keeps a live stack, although the first four have only eight slots in all.
        let (live, free): (Vec<_>, Vec<_>) =
            parked.into_iter().enumerate().partition(|(n, _)| *n < 8 || n % 8 == 3);
        let full = resident();
        finish(free.into_iter().map(|(_, k)| k));
        trim();
        assert!(resident() < full - 50 * MIB);

        let mapped = status("VmSize");
        let (refilled, distinct) = park_many::<1>(889);
        assert_eq!(distinct.len(), 889);
        assert!(status("VmSize") < mapped + 32 * MIB, "released stacks were not reused");
        finish(live.into_iter().map(|(_, k)| k).chain(refilled));
        trim();
        assert!(status("VmSize") < mapped - 250 * MIB);
    });
}

#[test]
fn an_idle_pool_gives_memory_back_each_time_and_its_thread_ends() {
    isolated(|| {
        let (before, threads) = (resident(), status("Threads"));
        for _ in 0..2 {
            let (parked, _) = park_many::<{ 64 << 10 }>(1000);
            assert!(resident() > before + 60 * MIB);
            finish(parked);
            eventually(|| status("Threads") == threads);
            assert!(resident() < before + 16 * MIB);
        }
    });
}

#[test]
fn a_burst_leaves_only_so_many_stacks_warm() {
    isolated(|| {
        let before = resident();
        let (parked, _) = park_many::<1>(20_000);
        let burst = resident() - before;
        finish(parked);
        assert!(resident() - before < burst * 2 / 3);
    });
}

/// Recent kernels infer this from `MAP_STACK`, so only the system call shows the difference.
#[test]
fn a_slab_is_excluded_from_transparent_huge_pages() {
    let (signal, _) = death(&[], || {
        intercept_advice(libc::MADV_NOHUGEPAGE, SeccompAction::KillProcess);
        park_many::<1>(1);
    });
    assert_eq!(signal, Some(libc::SIGSYS));
}

#[test]
#[ignore = "needs guard regions and 5 GiB of memory"]
fn a_million_stacks_fit_and_their_memory_comes_back() {
    isolated(|| {
        assert_eq!(guard_kind(), GuardKind::Region, "this kernel has no guard regions");
        let (before, threads) = (resident(), status("Threads"));
        let (parked, distinct) = park_many::<1>(1_000_000);
        assert_eq!(distinct.len(), 1_000_000);
        drop(distinct);
        finish(parked);
        eventually(|| status("Threads") == threads);
        let kept = resident().saturating_sub(before) / MIB;
        assert!(kept < 64, "{kept} MiB");
    });
}
