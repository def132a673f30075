//! The pool's thieves use `membarrier` if they can. It belongs to the process, so each test has its own.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W};

use crate::prelude::*;

/// Makes `membarrier` fail on this thread, and on those that it starts from now on.
fn refuse_membarrier() {
    let line = |code: u32, k, jf| libc::sock_filter { code: code as u16, jt: 0, jf, k };
    let mut lines = [
        line(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        line(BPF_JMP | BPF_JEQ | BPF_K, libc::SYS_membarrier as u32, 1),
        line(BPF_RET | BPF_K, libc::SECCOMP_RET_ERRNO | libc::EPERM as u32, 0),
        line(BPF_RET | BPF_K, libc::SECCOMP_RET_ALLOW, 0),
    ];
    let filter = libc::sock_fprog { len: lines.len() as u16, filter: lines.as_mut_ptr() };
    let (on, unused): (libc::c_ulong, libc::c_ulong) = (1, 0);
    // SAFETY: the filter is valid, and the kernel copies it.
    unsafe {
        assert_eq!(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, on, unused, unused, unused), 0);
        let mode = libc::c_ulong::from(libc::SECCOMP_MODE_FILTER);
        assert_eq!(libc::prctl(libc::PR_SET_SECCOMP, mode, &raw const filter), 0);
    }
}

/// A coroutine blocks its worker until its child has run, which takes a theft.
fn a_blocked_worker_is_robbed(pool: &Pool) {
    let job = pool
        .dispatcher()
        .launch(body!(Style::Async, { outcome(&here!().launch(from_function(yield_now))) }));
    assert_eq!(outcome(&job), Ok(()));
}

#[test]
fn thieves_do_without_it_if_it_is_refused_from_the_start() {
    isolated(|| {
        refuse_membarrier();
        a_blocked_worker_is_robbed(&Pool::new(2));
    });
}

#[test]
fn thieves_do_without_it_in_a_pool_that_is_started_after_it_was_refused() {
    isolated(|| {
        on_every_worker(&Pool::new(2), 2, || ());
        refuse_membarrier();
        a_blocked_worker_is_robbed(&Pool::new(2));
    });
}

#[test]
fn thieves_come_back_if_it_is_refused_later_once_the_worker_has_come_by() {
    isolated(|| {
        let pool = Pool::new(2);
        on_every_worker(&pool, 2, refuse_membarrier);
        let job = pool.dispatcher().launch(body!(Style::Async, {
            // It never lets the child run here, but each launch takes it past its queues.
            let child = here!().launch(from_function(yield_now));
            eventually(|| {
                here!().launch(from_function(yield_now));
                child.is_completed()
            });
            Ok(())
        }));
        assert_eq!(outcome(&job), Ok(()));
    });
}

#[test]
fn every_task_runs_once_if_it_is_refused_while_the_pool_is_at_work() {
    isolated(|| {
        let (pool, runs) = (Pool::new(2), Arc::new(AtomicUsize::new(0)));
        on_every_worker(&pool, 2, refuse_membarrier);
        let job = pool.dispatcher().launch(body!(Style::Async, [runs], {
            for _ in 0..10_000 {
                here!().launch(body!(Style::Async, [runs], {
                    wait!(yield_now()).map(|()| _ = runs.fetch_add(1, Relaxed))
                }));
            }
            Ok(())
        }));
        assert_eq!((outcome(&job), runs.load(Relaxed)), (Ok(()), 10_000));
    });
}

#[test]
fn a_forked_process_can_start_a_pool_of_its_own() {
    isolated(|| {
        a_blocked_worker_is_robbed(&Pool::new(2));
        let mut status = -1;
        // SAFETY: the pool's threads have ended, and the harness's only waits, so no lock is held.
        unsafe {
            let child = libc::fork();
            if child == 0 {
                let robbed = std::panic::catch_unwind(|| a_blocked_worker_is_robbed(&Pool::new(2)));
                libc::_exit(robbed.is_err().into());
            }
            assert_eq!(libc::waitpid(child, &mut status, 0), child);
        }
        assert_eq!(status, 0);
    });
}
