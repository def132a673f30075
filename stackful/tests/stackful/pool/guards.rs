//! Every stack has a guard that faults, whatever the kernel does with `MADV_GUARD_INSTALL`.
#![allow(unsafe_code)]

use std::io;
use std::os::fd::AsRawFd;

use corobench_stackful::{GuardKind, StackSize, guard_kind};
use corobench_testkit::{isolated, isolated_with};
use seccompiler::SeccompAction;

use super::park_many;
use super::system::{MADV_GUARD_INSTALL, intercept_advice};
use crate::overflowing::{default_stack, expect_report};

/// The system call returns 0 without running.
const IGNORE: SeccompAction = SeccompAction::Errno(0);

/// Parks `count` coroutines for good, and asserts that an unreadable page lies at the end of each stack.
#[track_caller]
pub fn assert_new_stacks_are_guarded(count: usize) {
    // SAFETY: `sysconf` has no preconditions.
    let page_bytes = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    let (parked, addresses) = park_many::<1>(count);
    for address in addresses {
        let (_reader, writer) = io::pipe().unwrap();
        // SAFETY: only the kernel reads `address`, and it fails with `EFAULT` if it cannot.
        let is_readable =
            |address: usize| unsafe { libc::write(writer.as_raw_fd(), address as _, 1) == 1 };
        let pages = (address - StackSize::DEFAULT.bytes() - 2 * page_bytes..=address).rev();
        let guard = pages.step_by(page_bytes).find(|&page| !is_readable(page));
        let distance = address - guard.expect("the stack has a guard");
        assert!(
            distance >= StackSize::DEFAULT.bytes() - 2 * page_bytes,
            "the guard is {distance} bytes down"
        );
    }
    std::mem::forget(parked);
}

#[test]
fn every_stack_of_every_slab_is_guarded() {
    isolated(|| assert_new_stacks_are_guarded(600));
}

#[test]
fn mprotect_guards_the_stacks_on_request_and_no_region_is_installed() {
    isolated_with(&[("COROBENCH_GUARD", "mprotect")], || {
        intercept_advice(MADV_GUARD_INSTALL, SeccompAction::KillProcess);
        assert_eq!(guard_kind(), GuardKind::Mprotect);
        assert_new_stacks_are_guarded(100);
    });
}

#[test]
fn an_overflow_is_reported_where_guard_regions_are_ignored() {
    expect_report(&[], 256, || {
        intercept_advice(MADV_GUARD_INSTALL, IGNORE);
        assert_eq!(guard_kind(), GuardKind::Mprotect);
        assert_new_stacks_are_guarded(100);
        default_stack();
    });
}

#[test]
fn stacks_are_guarded_where_the_verification_is_ignored_too() {
    isolated(|| {
        intercept_advice(MADV_GUARD_INSTALL, IGNORE);
        intercept_advice(libc::MADV_POPULATE_READ, IGNORE);
        assert_new_stacks_are_guarded(100);
    });
}

fn assert_guarded_after_change_within_slab(action: SeccompAction) {
    isolated(|| {
        // The last slab then has 64 slots, and 6 are taken.
        assert_new_stacks_are_guarded(70);
        intercept_advice(MADV_GUARD_INSTALL, action);
        assert_new_stacks_are_guarded(100);
        assert_eq!(guard_kind(), GuardKind::Mprotect);
    });
}

#[test]
fn stacks_are_guarded_when_guard_regions_start_to_be_ignored() {
    assert_guarded_after_change_within_slab(IGNORE);
}

#[test]
fn stacks_are_guarded_when_guard_regions_start_to_be_refused() {
    assert_guarded_after_change_within_slab(SeccompAction::Errno(libc::EINVAL as u32));
}
