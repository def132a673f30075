//! Whatever ends the process, each in a child.
#![allow(unsafe_code)]

use std::hint::black_box;
use std::os::fd::AsRawFd;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{mem, ptr};

use corobench_continuation::{adapter, block_on};
use corobench_stackful::sequence::{scoped, sequence};
use corobench_stackful::{Builder, StackSize, body, on_large_stack, trim};
use corobench_testkit::{Adapted, Log, Slot, elsewhere, in_child};

use crate::Stackful;
use crate::overflowing::{death, default_stack, expect_report, recurse};

#[test]
fn an_overflow_on_a_std_thread_is_reported() {
    expect_report(&[], 256, default_stack);
}

#[test]
fn an_overflow_on_a_raw_pthread_is_reported() {
    extern "C" fn start(_: *mut libc::c_void) -> *mut libc::c_void {
        default_stack();
        ptr::null_mut()
    }
    // SAFETY: the thread is created with valid arguments, and joined once.
    expect_report(&[], 256, || unsafe {
        let mut thread = mem::zeroed();
        assert_eq!(libc::pthread_create(&mut thread, ptr::null(), start, ptr::null_mut()), 0);
        libc::pthread_join(thread, ptr::null_mut());
    });
}

#[test]
fn an_overflow_into_an_mprotect_guard_is_reported() {
    expect_report(&[("COROBENCH_GUARD", "mprotect")], 256, default_stack);
}

#[test]
fn the_report_names_the_size_of_the_stack_that_overflowed() {
    expect_report(&[], 32, || {
        let small = Builder::new().stack_size(StackSize::MIN).body(|_| Ok(recurse()));
        block_on(body(|_| on_large_stack(|| block_on(small))?)).unwrap();
    });
}

#[test]
fn an_overflow_of_the_large_stack_is_reported() {
    expect_report(&[], 8192, || drop(on_large_stack(recurse)));
}

#[test]
fn an_overflow_in_a_sequence_is_reported() {
    expect_report(&[], 256, || sequence(|out| out.yield_(recurse())).for_each(drop));
}

#[test]
fn one_frame_that_is_larger_than_the_stack_does_not_jump_the_guard() {
    #[inline(never)]
    fn huge() -> u8 {
        black_box(&mut [0u8; 300 << 10])[0]
    }
    expect_report(&[], 256, || {
        // A neighbour below, for the frame to land in.
        block_on(body(|_| block_on(body(|_| Ok(huge()))))).unwrap();
    });
}

#[test]
fn a_stack_keeps_its_guard_when_its_memory_is_given_back() {
    expect_report(&[], 256, || {
        let (log, k) = (Log::new(), Slot::new());
        // This one keeps the slab mapped.
        log.start::<Stackful>(log.script("a").suspend(k.park()));
        log.start::<Stackful>(log.script("b"));
        trim();
        default_stack();
    });
}

#[test]
fn a_slab_that_replaces_an_unmapped_one_is_watched() {
    expect_report(&[], 256, || {
        on_large_stack(|| ()).unwrap();
        trim();
        default_stack();
    });
}

fn write_wildly() {
    // SAFETY: none; this process is meant to die of it.
    let write = || unsafe { ptr::without_provenance_mut::<u8>(black_box(16)).write_volatile(1) };
    block_on(body(move |_| {
        write();
        Ok(())
    }))
    .unwrap();
}

#[test]
fn a_wild_pointer_is_still_a_segmentation_fault() {
    assert_eq!(death(&[], write_wildly), (Some(libc::SIGSEGV), String::new()));
}

#[test]
fn a_wild_pointer_is_a_segmentation_fault_with_no_earlier_handler() {
    let code = || {
        // SAFETY: the default action is always valid.
        unsafe { libc::signal(libc::SIGSEGV, libc::SIG_DFL) };
        write_wildly();
    };
    assert_eq!(death(&[], code), (Some(libc::SIGSEGV), String::new()));
}

#[test]
fn other_faults_go_to_the_programs_own_handler() {
    extern "C" fn exit_with(signal: libc::c_int) {
        // SAFETY: `_exit` is async-signal-safe.
        unsafe { libc::_exit(signal) }
    }
    let output = in_child(&[], || {
        // SAFETY: the handler has the signature that `signal` expects.
        unsafe { libc::signal(libc::SIGSEGV, exit_with as *const () as usize) };
        write_wildly();
    });
    assert_eq!(output.status.code(), Some(libc::SIGSEGV));
}

#[test]
fn a_threads_own_overflow_keeps_the_message_of_std() {
    let (signal, stderr) = death(&[], || {
        block_on(body(|_| Ok(()))).unwrap();
        elsewhere(recurse);
    });
    assert_eq!(signal, Some(libc::SIGABRT));
    assert!(
        stderr.contains("has overflowed its stack") && !stderr.contains("corobench"),
        "{stderr}"
    );
}

#[test]
fn a_borrowing_sequence_that_refuses_to_end_aborts() {
    let (signal, stderr) = death(&[], || {
        scoped(
            |out| loop {
                let _ = catch_unwind(AssertUnwindSafe(|| out.yield_(())));
            },
            |items| items.next(),
        );
    });
    assert_eq!(signal, Some(libc::SIGABRT));
    assert!(stderr.contains("keeps catching the unwind that destroys it"), "{stderr}");
}

fn switch_out_while_borrowing_another_coroutine() {
    let log = Log::new();
    log.start::<Adapted>(log.script("outer").run(|| {
        let mut inner = sequence(|out| adapter::with_current(|_| out.yield_(())).unwrap());
        inner.next();
        mem::forget(inner);
    }));
}

#[test]
fn switching_out_while_borrowing_another_coroutine_aborts() {
    let (signal, stderr) = death(&[], switch_out_while_borrowing_another_coroutine);
    assert_eq!(signal, Some(libc::SIGABRT));
    assert!(stderr.contains("switched out in the middle of an operation"), "{stderr}");
}

#[test]
fn switching_out_while_borrowing_aborts_even_if_stderr_is_a_closed_pipe() {
    let death = death(&[], || {
        let (_, closed) = std::io::pipe().unwrap();
        // SAFETY: both are open descriptors.
        unsafe { libc::dup2(closed.as_raw_fd(), libc::STDERR_FILENO) };
        switch_out_while_borrowing_another_coroutine();
    });
    assert_eq!(death, (Some(libc::SIGABRT), String::new()));
}
