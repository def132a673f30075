//! Dropping the owner of a dispatcher with work pending.

use corobench_testkit::OnDrop;

use crate::prelude::*;

/// Logs whether it is dropped on the thread that made it.
struct Resident(Log, thread::ThreadId);

impl Resident {
    fn new(log: Log) -> Self {
        Self(log, thread::current().id())
    }
}

impl Drop for Resident {
    fn drop(&mut self) {
        self.0.push(if thread::current().id() == self.1 { "at home" } else { "abroad" });
    }
}

/// Three stacks that wait in different ways, and would log it if they went on.
fn settle(place: &Context, log: &Log, started: &Latch) -> [Job; 3] {
    [0, 1, 2].map(|way| {
        place.launch(body!(Style::Stackful, [log, started], {
            let _resident = Resident::new(log.clone());
            started.count_down();
            let _ = match way {
                0 => wait!(delay(AGES)),
                1 => wait!(with_context(NonCancellable, from_function(await_cancellation))),
                _ => loop {
                    wait!(yield_now())?;
                },
            };
            log.push("went on");
            Ok(())
        }))
    })
}

#[test]
fn pinned_stacks_are_destroyed_at_home_before_the_drop_returns() {
    for (place, owner) in threaded(2) {
        let (log, started) = (Log::default(), Latch::new(3));
        let jobs = settle(&place, &log, &started);
        started.wait();
        drop(owner);
        assert_eq!(log.take(), "at home, at home, at home");
        assert_eq!(jobs.map(|job| job.state()), [JobState::Cancelled; 3]);
    }
}

#[test]
fn a_main_loop_destroys_its_own_stacks_and_no_others() {
    let (log, started, main) = (Log::default(), Latch::new(6), MainLoop::new());
    let jobs = [main.dispatcher(), main.immediate()].map(|place| settle(&place, &log, &started));
    let bystander = unconfined().launch(body!(Style::Stackful, { wait!(await_cancellation()) }));
    main.pump();
    drop(main);
    assert_eq!(log.take(), ["at home"; 6].join(", "));
    assert!(jobs.as_flattened().iter().all(|job| job.state() == JobState::Cancelled));
    assert_eq!(bystander.state(), JobState::Active);
    bystander.cancel();
}

#[test]
fn a_test_scheduler_destroys_what_is_queued_or_delayed() {
    for is_dropped in [false, true] {
        let scheduler = TestScheduler::new();
        let place = scheduler.dispatcher("main");
        let delayed = STYLES.map(|style| place.launch(body!(style, { wait!(delay(AGES)) })));
        scheduler.run_current();
        let queued = place.launch(from_function(yield_now));
        if is_dropped {
            drop(scheduler)
        } else {
            scheduler.close()
        }
        let late = place.launch(from_function(yield_now));
        assert!(
            delayed.iter().chain([&queued, &late]).all(|job| job.state() == JobState::Cancelled)
        );
    }
}

#[test]
fn a_closed_test_scheduler_destroys_a_coroutine_that_delays_later() {
    let place = TestScheduler::new().unconfined();
    assert_eq!(place.launch(from_function(|| delay(ms(1)))).state(), JobState::Cancelled);
}

#[test]
fn later_tasks_are_destroyed_and_their_callers_go_on() {
    for (place, owner) in threaded(1) {
        let (log, channel) = (Log::default(), Channel::new(Capacity::Rendezvous));
        let receive = body!(Style::Async, [channel], { wait!(channel.receive()) });
        let waiting = GlobalScope.async_with(&place, Start::Undispatched, receive);
        drop(owner);
        assert!(channel.try_send(log.value("sent")).is_ok());
        assert_eq!((waiting.state(), log.take()), (JobState::Cancelled, "drop sent".into()));

        let never = body!(Style::Stackful, { fail::<()>("it ran") });
        assert!(is_cancellation(run_blocking(from_function(|| with_context(place, never)))));
    }
}

#[test]
fn a_coroutine_can_drop_its_own_dispatcher() {
    for style in STYLES {
        for (place, owner) in threaded(1) {
            let log = Log::default();
            let job = place.launch(body!(style, [log], {
                here!().launch(body!(style, { fail("the queued task ran") }));
                drop(owner);
                log.push("dropped");
                wait!(yield_now()).map(|()| log.push("went on"))
            }));
            assert!(is_cancellation(outcome(&job)));
            assert_eq!(log.take(), "dropped");
        }
    }
}

#[test]
fn a_destructor_may_launch_on_and_wait_for_the_dispatcher_that_is_shutting_down() {
    for (place, owner) in threaded(2) {
        let (log, started) = (Log::default(), Latch::new(1));
        let (closing, farewell) = (place.clone(), log.clone());
        let local = OnDrop::new(move || {
            let late = closing.launch(from_function(yield_now));
            let waited = run_blocking_with(closing, from_function(yield_now));
            farewell.push(format!("{:?} {}", late.state(), is_cancellation(waited)));
        });
        place.launch(body!(Style::Stackful, [started], {
            let _local = local;
            started.count_down();
            wait!(await_cancellation())
        }));
        started.wait();
        drop(owner);
        assert_eq!(log.take(), "Cancelled true");
    }
}

#[test]
fn a_stack_that_a_callback_holds_is_destroyed_at_home_when_it_comes_back() {
    for (place, owner) in threaded(2) {
        let (log, parked) = (Log::default(), Slot::new());
        let job = place.launch(body!(Style::Stackful, [log, parked], {
            let _resident = Resident::new(log.clone());
            wait!(parked.park()).map(|()| log.push("went on"))
        }));
        let k = parked.take_when_full();
        drop(owner);
        assert_eq!((job.state(), log.take()), (JobState::Cancelling, "".into()));
        k.resume(());
        assert!(is_cancellation(outcome(&job)));
        assert_eq!(log.take(), "at home");
    }
}

#[test]
fn a_worker_in_run_blocking_does_not_wait_for_tasks_of_a_closed_pool() {
    let pool = Pool::new(2);
    let job = pool.dispatcher().launch(body!(Style::Async, {
        drop(pool);
        let child = here!().launch(from_function(await_cancellation));
        run_blocking(body!(Style::Async, { wait!(child.join()) }))
    }));
    assert_eq!(outcome(&job), Ok(()));
}

#[test]
fn a_worker_in_run_blocking_does_not_wait_for_stacks_on_another_worker_of_a_closed_pool() {
    let (pool, on_two_workers) = (Pool::new(2), Latch::new(2));
    let pinned = pool.dispatcher().launch(body!(Style::Stackful, [on_two_workers], {
        on_two_workers.meet();
        wait!(await_cancellation())
    }));
    let blocked = pool.dispatcher().launch(body!(Style::Async, {
        on_two_workers.meet();
        drop(pool);
        run_blocking(body!(Style::Async, { wait!(pinned.join()) }))
    }));
    assert_eq!(outcome(&blocked), Ok(()));
}

#[test]
fn shutting_down_in_the_midst_of_work_ends_every_job() {
    for _ in 0..20 {
        for (place, owner) in threaded(3) {
            let (scope, channel) = (OwnedScope::new(place), Channel::new(Capacity::Rendezvous));
            let (started, witness) = (Latch::new(1), Arc::new(()));
            for (n, style) in STYLES.repeat(6).into_iter().enumerate() {
                scope.launch(body!(style, [channel, started, witness], {
                    if n == 5 {
                        started.count_down();
                    }
                    loop {
                        wait!(yield_now())?;
                        match n % 3 {
                            0 => wait!(channel.send(witness.clone()))?,
                            1 => drop(wait!(channel.receive())?),
                            _ => {
                                wait!(with_context(dispatch::default(), from_function(yield_now)))?
                            }
                        }
                    }
                }));
            }
            started.wait();
            drop(owner);
            scope.cancel();
            assert!(is_cancellation(outcome(scope.job())));
            eventually(|| Arc::strong_count(&witness) == 1);
        }
    }
}
