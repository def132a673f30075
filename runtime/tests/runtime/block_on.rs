//! `block_on` on threads that have other duties.

use std::cell::Cell;

use corobench_continuation::block_on;
use corobench_testkit::OnDrop;

use crate::prelude::*;

#[test]
fn the_body_stays_on_the_calling_thread() {
    for style in STYLES {
        let thread_ids = block_on(body!(style, {
            wait!(delay(ms(1)))?;
            let after_delay = thread::current().id();
            wait!(with_context(dispatch::io(), from_function(yield_now)))?;
            Ok([after_delay, thread::current().id()])
        }));
        assert_eq!(thread_ids, Ok([thread::current().id(); 2]));
    }
}

#[test]
fn a_pool_worker_runs_its_pinned_stacks_meanwhile() {
    let pool = Pool::new(1);
    let sum = pool.dispatcher().async_(body!(Style::Stackful, {
        let child = here!().async_with(
            Context::empty(),
            Start::Undispatched,
            body!(Style::Stackful, {
                wait!(yield_now())?;
                wait!(yield_now()).map(|()| 2)
            }),
        );
        Ok(block_on(from_function(|| child.await_()))? + 1)
    }));
    assert_eq!(result(sum), Ok(3));
}

#[test]
fn the_tasks_of_an_enclosing_call_run_meanwhile() {
    let wait_for_child = || {
        body!(Style::Async, {
            let child = here!().async_(body!(Style::Async, { Ok(2) }));
            block_on(from_function(|| child.await_()))
        })
    };
    assert_eq!(run_blocking(wait_for_child()), Ok(2));
    assert_eq!(result(unconfined().async_(wait_for_child())), Ok(2));
}

#[test]
fn the_timers_fire_while_their_own_thread_is_blocked() {
    let nested = on_the_timer_thread(body!(Style::Async, {
        block_on(body!(Style::Stackful, { wait!(delay(ms(5))).map(|()| thread_name()) }))
    }));
    assert_eq!(result(nested).unwrap(), "corobench-timer");
}

#[test]
fn a_blocking_call_completes_in_a_thread_local_destructor() {
    thread_local!(static AT_EXIT: Cell<Option<OnDrop>> = const { Cell::new(None) });
    let log = Log::default();
    let create_body = |style| {
        body!(style, {
            let child = from_function(|| delay(ms(1)));
            wait!(with_context(dispatch::io(), child))?;
            let sibling = here!().async_(body!(style, { wait!(delay(ms(1))).map(|()| 1) }));
            block_on(from_function(|| sibling.await_()))
        })
    };
    let exit_log = log.clone();
    elsewhere(|| {
        // First used before the thread has a mailbox, so destroyed after that has been closed.
        AT_EXIT.set(Some(OnDrop::new(move || {
            for style in STYLES {
                exit_log.push(format!(
                    "{:?}",
                    [block_on(create_body(style)), run_blocking(create_body(style))]
                ));
            }
        })));
        run_blocking(create_body(Style::Stackful)).unwrap();
    });
    assert_eq!(log.take(), "[Ok(1), Ok(1)], [Ok(1), Ok(1)]");
}
