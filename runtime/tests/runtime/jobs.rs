//! A job's states, and what travels up and down the tree.

use crate::prelude::*;

/// The state, then `is_active`, `is_completed` and `is_cancelled`.
fn view(job: &Job) -> (JobState, bool, bool, bool) {
    (job.state(), job.is_active(), job.is_completed(), job.is_cancelled())
}

#[test]
fn a_job_goes_from_new_to_completed() {
    for style in STYLES {
        let (held, context) = Held::new();
        let parent = body!(style, {
            here!().launch(from_function(yield_now));
            Ok(())
        });
        let job = context.launch_with(Context::empty(), Start::Lazy, parent);
        assert_eq!((held.run_all(), view(&job)), (0, (JobState::New, false, false, false)));
        assert_eq!([job.start(), job.start()], [true, false]);
        assert_eq!(view(&job), (JobState::Active, true, false, false));
        held.take().unwrap().run();
        assert_eq!(view(&job), (JobState::Completing, true, false, false));
        assert_eq!(held.run_all(), 2);
        job.cancel();
        assert_eq!(view(&job), (JobState::Completed, false, true, false));
    }
}

#[test]
fn a_cancelled_job_is_cancelling_until_its_body_has_ended() {
    for style in STYLES {
        let (held, context) = Held::new();
        let job = context.launch(body!(style, {
            let cancellation = wait!(await_cancellation::<()>());
            assert!(!here!().is_active());
            assert_eq!(here!().ensure_active(), cancellation);
            cancellation
        }));
        held.run_all();
        let cause = Exception::cancellation();
        job.cancel_with(cause.clone());
        assert_eq!(view(&job), (JobState::Cancelling, false, false, true));
        assert_eq!(held.run_all(), 1);
        assert_eq!(view(&job), (JobState::Cancelled, false, true, true));
        assert_eq!((job.cancellation(), outcome(&job)), (cause.clone(), Err(cause)));
    }
}

#[test]
fn a_job_is_an_element_that_knows_its_family() {
    let (held, context) = Held::new();
    let scope = OwnedScope::new(context + CoroutineName::new("family"));
    let own_job = || corobench_continuation::inspect(|context| Ok(context.get::<Job>().cloned()));
    let [first, second] = [(); 2].map(|()| scope.async_(from_function(own_job)));
    let job = Job::clone(&first);
    assert_eq!(scope.job().children(), [job.clone(), second.clone()]);
    assert_eq!(job.parent().as_ref(), Some(scope.job()));
    assert_eq!(job.name().unwrap().as_str(), "family");
    assert!(format!("{first:?}").ends_with(" \"family\" Active"));

    held.run_all();
    assert_eq!(result(first), Ok(Some(job.clone())));
    assert_eq!((job.parent(), job.name(), scope.job().children()), (None, None, vec![]));
}

#[test]
fn handlers_and_joiners_hear_of_completion_in_order() {
    for style in STYLES {
        let (log, (held, context)) = (Log::default(), Held::new());
        let job = context.launch(body!(style, { Ok(()) }));
        let handler = |name: &'static str| {
            let log = log.clone();
            move |failure: Option<Exception>| log.push(format!("{name} {failure:?}"))
        };
        job.invoke_on_completion(handler("first"));
        unconfined()
            .launch(body!(style, [log, job], { wait!(job.join()).map(|()| log.push("joined")) }));
        job.invoke_on_completion(handler("third"));
        assert_eq!(log.take(), "");
        held.run_all();
        job.invoke_on_completion(handler("late"));
        assert_eq!(log.take(), "first None, joined, third None, late None");
    }
}

#[test]
fn a_parent_takes_its_turn_among_the_handlers_of_the_child_that_it_waits_for() {
    let (log, (held, context)) = (Log::default(), Held::new());
    let listen = |job: &Job, name: &'static str| {
        let log = log.clone();
        job.invoke_on_completion(move |_| log.push(name));
    };
    let parent = context.launch(body!(Style::Async, {
        for _ in 0..2 {
            here!().launch(body!(Style::Async, { Ok(()) }));
        }
        Ok(())
    }));
    listen(&parent, "parent");
    held.take().unwrap().run();
    let second = parent.children().remove(1);
    listen(&second, "before it waits");
    held.take().unwrap().run();
    listen(&second, "after it waits");
    held.run_all();
    assert_eq!(log.take(), "before it waits, parent, after it waits");
}

#[test]
fn a_cancelled_joiner_leaves_the_job_alone() {
    for style in STYLES {
        let (held, context) = Held::new();
        let job = context.launch(from_function(await_cancellation));
        let joiner = context.launch(body!(style, [job], { wait!(job.join()) }));
        held.run_all();
        joiner.cancel();
        held.run_all();
        assert_eq!([joiner.state(), job.state()], [JobState::Cancelled, JobState::Active]);

        let closer = context.launch(body!(style, [job], { wait!(job.cancel_and_join()) }));
        held.run_all();
        assert_eq!([closer.state(), job.state()], [JobState::Completed, JobState::Cancelled]);
    }
}

#[test]
fn a_failure_cancels_siblings_of_every_backend_and_suppresses_later_ones() {
    let log = Log::default();
    let failure = run_blocking(body!(Style::Async, [log], {
        for style in STYLES {
            here!().launch(body!(style, [log], {
                log.push(is_cancellation(wait!(await_cancellation::<()>())));
                fail(&format!("{style:?}"))
            }));
        }
        here!().launch(corobench_stackless::body(Yields { left: 1, then: || fail("first") }));
        Ok(())
    }))
    .unwrap_err();
    assert_eq!(format!("{failure:?}"), "first\n  suppressed: Stackful\n  suppressed: Async");
    assert_eq!(log.take(), "true, true");
}

#[test]
fn a_parent_waits_for_children_on_other_threads() {
    for style in STYLES {
        let (log, release, started) = (Log::default(), Latch::new(1), Latch::new(1));
        let parent = unconfined().launch(body!(style, [log, release, started], {
            let child = body!(style, [log, release, started], {
                started.count_down();
                release.wait();
                log.push("child");
                Ok(())
            });
            here!().launch_with(dispatch::io(), Start::Default, child);
            Ok(())
        }));
        started.wait();
        assert_eq!(parent.state(), JobState::Completing);
        release.count_down();
        assert_eq!((outcome(&parent), log.take()), (Ok(()), "child".into()));
    }
}

#[test]
fn cancellation_reaches_children_and_waits_in_the_order_in_which_they_came() {
    let log = Log::default();
    let scope = OwnedScope::new(unconfined());
    let waiter = |name: &'static str| {
        body!(Style::Async, [log], {
            wait!(await_cancellation::<()>()).inspect_err(|_| log.push(name))
        })
    };
    let guest = |name| {
        let completion = corobench_continuation::completion(scope.as_ref(), drop);
        start_coroutine_cancellable(waiter(name), completion);
    };
    guest("guest 1");
    scope.launch(waiter("child 2"));
    guest("guest 3");
    guest("guest 4");
    scope.launch(waiter("child 5"));
    guest("guest 6");
    scope.cancel();
    assert_eq!(log.take(), "guest 1, child 2, guest 3, guest 4, child 5, guest 6");
}

#[test]
fn a_child_of_a_finished_parent_is_cancelled_and_keeps_its_context() {
    for style in STYLES {
        let (held, context) = Held::new();
        let named = OwnedScope::new(context + CoroutineName::new("gone"));
        let finished = named.async_(body!(style, { Ok(here!()) }));
        held.run_all();
        let finished = result(finished).unwrap();
        let (sender, names) = mpsc::channel();
        let late = body!(style, {
            sender.send(here!().get::<CoroutineName>().cloned()).unwrap();
            Ok(())
        });
        let late = finished.launch_with(Context::empty(), Start::Atomic, late);
        drop((named, finished));
        assert_eq!((late.state(), late.parent()), (JobState::Cancelling, None));
        held.run_all();
        assert_eq!(names.try_recv(), Ok(Some(CoroutineName::new("gone"))));
    }
}

#[test]
fn a_cancellation_has_the_failure_that_caused_it_as_its_source() {
    for style in STYLES {
        let (log, failure) = (Log::default(), Exception::new(std::fmt::Error));
        let wait_and_log_source = move |log: Log, name: &'static str| {
            body!(style, {
                let cancellation = wait!(delay(AGES)).unwrap_err();
                assert!(cancellation.is_cancellation());
                assert!(cancellation.is::<corobench_continuation::errors::Cancelled>());
                let source = cancellation.error().source();
                log.push(format!(
                    "{name} {}",
                    source.is_some_and(|source| source.is::<std::fmt::Error>())
                ));
                Err::<(), _>(cancellation)
            })
        };
        let outcome = TestScheduler::new().run(body!(style, [log, failure], {
            here!().launch(wait_and_log_source(log.clone(), "sibling"));
            here!().launch(body!(style, [log], {
                here!().launch(wait_and_log_source(log, "nephew"));
                Ok(())
            }));
            here!().launch(body!(style, { wait!(delay(ms(1))).and(Err(failure)) }));
            wait!(corobench_continuation::call(wait_and_log_source(log, "parent")))
        }));
        assert_eq!(outcome, Err(failure));
        assert_eq!(log.take(), "sibling true, nephew true, parent true");
    }
}
