//! What the guide promises for the child of a `fork`.
#![allow(unsafe_code)]

use std::panic::{AssertUnwindSafe, catch_unwind};

use corobench_continuation::{block_on, home};

use crate::prelude::*;

fn assert_succeeds_after_fork(code: impl FnOnce()) {
    // SAFETY: each caller is alone in its process, whose other threads are idle and hold no lock. The child
    // leaves through `_exit`, and `status` is valid for the write.
    unsafe {
        let child_id = libc::fork();
        if child_id == 0 {
            libc::_exit(catch_unwind(AssertUnwindSafe(code)).is_err().into());
        }
        let mut status = -1;
        assert_eq!((libc::waitpid(child_id, &mut status, 0), status), (child_id, 0));
    }
}

#[test]
fn everything_works_if_no_library_thread_had_started() {
    isolated(|| {
        run_blocking(body!(Style::Stackful, { wait!(yield_now()) })).unwrap();
        assert_succeeds_after_fork(|| {
            for context in [dispatch::default(), dispatch::io()] {
                run_blocking_with(context, body!(Style::Stackful, { wait!(delay(ms(1))) }))
                    .unwrap();
            }
        });
    });
}

#[test]
fn the_calling_threads_coroutines_and_new_dispatchers_work_in_any_case() {
    isolated(|| {
        run_blocking_with(dispatch::default(), from_function(|| delay(ms(1)))).unwrap();
        let parked = Slot::new();
        let suspended =
            unconfined().launch(body!(Style::Stackful, [parked], { wait!(parked.park()) }));
        // Lets the pool's workers finish going to sleep.
        thread::sleep(ms(200));
        assert_succeeds_after_fork(|| {
            elsewhere(|| parked.take().resume(()));
            assert_eq!((home::run_pending(), suspended.state()), (1, JobState::Completed));
            block_on(body!(Style::Stackful, { wait!(yield_now()) })).unwrap();
            TestScheduler::new().run(from_function(|| delay(AGES))).unwrap();
            for (context, _owner) in threaded(2) {
                run_blocking_with(context, body!(Style::Stackful, { wait!(yield_now()) })).unwrap();
            }
        });
    });
}
