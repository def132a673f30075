//! A thread that cannot be started fails the call that needed it, and no later one.
#![allow(unsafe_code)]

use corobench_runtime::dispatch::ThreadSpawnError;
use corobench_testkit::process_status;

use crate::prelude::*;

fn set_address_space_limit(limit_bytes: libc::rlim_t) {
    let limit = libc::rlimit { rlim_cur: limit_bytes, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: `limit` is a valid `rlimit`, which the call only reads.
    assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_AS, &limit) }, 0);
}

/// Calls `action` with too little address space for a thread's stack, and then with no limit.
fn assert_fails_then_recovers(mut action: impl FnMut() -> Result<()>) {
    isolated(|| {
        set_address_space_limit(process_status("VmSize").unwrap() as libc::rlim_t + (1 << 20));
        let first_result = action();
        set_address_space_limit(libc::RLIM_INFINITY);
        let failure = first_result.unwrap_err();
        assert!(failure.is::<ThreadSpawnError>() && failure.source().is_some(), "{failure:?}");
        assert_eq!(action(), Ok(()));
    });
}

#[test]
fn delay_recovers() {
    assert_fails_then_recovers(|| run_blocking(from_function(|| delay(ms(1)))));
}

#[test]
fn a_timeout_is_not_mistaken_for_the_failure() {
    assert_fails_then_recovers(|| {
        let timeout = || with_timeout_or_none(AGES).around(from_function(yield_now));
        run_blocking(from_function(timeout)).map(drop)
    });
}

#[test]
fn the_default_dispatcher_recovers_even_in_a_context_from_before() {
    let mut context = None;
    assert_fails_then_recovers(|| {
        run_blocking_with(&*context.get_or_insert_with(dispatch::default), from_function(yield_now))
    });
}

#[test]
fn a_blocking_task_does_not_wait_for_a_busy_thread_instead() {
    isolated(|| {
        let (started, release) = (Latch::new(1), Latch::new(1));
        dispatch::io().launch(body!(Style::Async, [started, release], {
            started.count_down();
            release.wait();
            Ok(())
        }));
        started.wait();
        set_address_space_limit(process_status("VmSize").unwrap() as libc::rlim_t + (1 << 20));
        let failure = run_blocking_with(dispatch::io(), from_function(yield_now)).unwrap_err();
        assert!(failure.is::<ThreadSpawnError>(), "{failure:?}");
    });
}

#[test]
fn the_io_dispatcher_recovers() {
    assert_fails_then_recovers(|| run_blocking_with(dispatch::io(), from_function(yield_now)));
}
