//! `run_blocking`, wherever it is called from.

use std::cell::Cell;

use corobench_testkit::OnDrop;

use crate::prelude::*;

#[test]
fn it_runs_children_in_order_on_the_calling_thread() {
    let (log, caller) = (Log::default(), thread::current().id());
    let value = run_blocking(body!(Style::Async, [log], {
        for (n, style) in STYLES.repeat(2).into_iter().enumerate() {
            here!().launch(body!(style, [log], {
                log.push(n);
                wait!(yield_now())?;
                log.push(thread::current().id() == caller);
                Ok(())
            }));
        }
        Ok(7)
    }));
    assert_eq!((value, log.take()), (Ok(7), "0, 1, 2, 3, true, true, true, true".into()));
}

#[test]
fn a_nested_call_runs_the_tasks_of_the_outer_one() {
    for style in STYLES {
        let sum = run_blocking(body!(style, {
            let [first, second] = [1, 2].map(|n| {
                here!().async_with(
                    Context::empty(),
                    Start::Lazy,
                    body!(style, { wait!(delay(ms(1))).map(|()| n) }),
                )
            });
            Ok(run_blocking(from_function(|| first.await_()))?
                + run_blocking(from_function(|| second.await_()))?)
        }));
        assert_eq!(sum, Ok(3));
    }
}

#[test]
fn its_dispatcher_is_closed_once_the_outermost_call_returns() {
    let escaped = run_blocking(body!(Style::Async, { Ok(here!().minus_key::<Job>()) })).unwrap();
    assert_eq!(escaped.launch(from_function(yield_now)).state(), JobState::Cancelled);
}

#[test]
fn on_a_worker_it_strands_neither_queued_tasks_nor_pinned_ones() {
    for style in STYLES {
        let pool = Pool::new(2);
        let dispatcher = pool.dispatcher();
        let sum = pool.dispatcher().async_(body!(style, {
            let yielding = |n| body!(Style::Stackful, { wait!(yield_now()).map(|()| n) });
            let pinned = here!().async_with(Context::empty(), Start::Undispatched, yielding(1));
            let queued = here!().async_(yielding(2));
            run_blocking(body!(style, {
                let later = wait!(with_context(dispatcher, yielding(4)))?;
                Ok(wait!(pinned.await_())? + wait!(queued.await_())? + later)
            }))
        }));
        assert_eq!(result(sum), Ok(7));
    }
}

#[test]
fn inside_an_unconfined_coroutine_it_can_wait_for_others() {
    for style in STYLES {
        let log = Log::default();
        let say = |text: &'static str, log: &Log| {
            unconfined()
                .launch(body!(Style::Async, [log], { wait!(yield_now()).map(|()| log.push(text)) }))
        };
        unconfined().launch(body!(style, [log], {
            say("queued before", &log);
            run_blocking(body!(style, [log], {
                let job = say("inside", &log);
                wait!(job.join())
            }))?;
            say("queued after", &log);
            log.push("returned");
            Ok(())
        }));
        assert_eq!(log.take(), "queued before, inside, returned, queued after");
    }
}

#[test]
fn on_the_thread_of_the_timers_it_keeps_them_going() {
    // Alone, because a failure would stop the timers of every other test.
    isolated(|| {
        let blocks = body!(Style::Async, { run_blocking(from_function(|| delay(ms(1)))) });
        assert_eq!(result(on_the_timer_thread(blocks)), Ok(()));
    });
}

#[test]
fn on_the_thread_of_the_timers_it_fires_them_even_if_it_is_never_idle() {
    isolated(|| {
        let spins = body!(Style::Async, {
            loop {
                wait!(yield_now())?;
            }
        });
        let limited = from_function(|| with_timeout_or_none(ms(1)).around(spins));
        let blocks = body!(Style::Async, { run_blocking(limited) });
        assert_eq!(result(on_the_timer_thread(blocks)), Ok(None::<()>));
    });
}

#[test]
fn on_the_thread_of_the_timers_brief_calls_do_not_nest() {
    isolated(|| {
        let all_due = std::time::Instant::now() + ms(500);
        let blocks_when_due = move || {
            body!(Style::Async, {
                wait!(delay(all_due.saturating_duration_since(std::time::Instant::now())))?;
                run_blocking(body!(Style::Async, { Ok(()) }))
            })
        };
        let jobs: Vec<_> = (0..20_000).map(|_| unconfined().launch(blocks_when_due())).collect();
        assert!(jobs.iter().all(|job| outcome(job).is_ok()));
    });
}

#[test]
fn it_works_in_the_destructor_of_a_thread_local() {
    thread_local!(static FAREWELL: Cell<Option<OnDrop>> = const { Cell::new(None) });

    let (sender, results) = mpsc::channel();
    thread::spawn(|| {
        // First, so that the runtime's thread-locals are destroyed before it.
        let blocks = move || sender.send(run_blocking(from_function(|| delay(ms(1))))).unwrap();
        FAREWELL.set(Some(OnDrop::new(blocks)));
        run_blocking(from_function(yield_now))
    });
    assert_eq!(results.recv_timeout(PATIENCE), Ok(Ok(())));
}

#[test]
fn on_a_pools_only_worker_it_still_serves_the_stacks_that_are_pinned_there() {
    let pool = Pool::new(1);
    let job = pool.dispatcher().launch(body!(Style::Async, {
        let yielding = body!(Style::Stackful, { wait!(yield_now()).and(wait!(yield_now())) });
        let pinned = here!().async_with(Context::empty(), Start::Undispatched, yielding);
        run_blocking(from_function(|| pinned.await_()))
    }));
    assert_eq!(outcome(&job), Ok(()));
}
