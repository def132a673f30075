//! Dispatchers that users write, well or badly.

use corobench_continuation::home;
use corobench_runtime::dispatch::{Dispatcher, Task};

use crate::prelude::*;

#[test]
fn is_dispatch_needed_decides_for_all_but_a_yield() {
    struct UnlessNamed(Held);
    impl Dispatcher for UnlessNamed {
        fn dispatch(&self, task: Task) {
            assert!(task.context().job().is_some());
            self.0.dispatch(task);
        }

        fn is_dispatch_needed(&self, context: &Context) -> bool {
            context.get::<CoroutineName>().is_none()
        }
    }
    let held = Held::default();
    let context = UnlessNamed(held.clone()).into_context();
    context.launch(from_function(yield_now));
    assert_eq!(held.run_all(), 2);
    (context + CoroutineName::new("in place")).launch(from_function(yield_now));
    assert_eq!(held.run_all(), 1);
}

#[test]
fn a_dropped_task_destroys_its_coroutine_and_ends_its_jobs() {
    for style in STYLES {
        let (log, (held, context)) = (Log::default(), Held::new());
        let job = context.launch(body!(style, [log], {
            let _outer = log.value("outer");
            let scoped = body!(style, [log], {
                let _inner = log.value("inner");
                here!().launch_with(
                    unconfined(),
                    Start::Default,
                    from_function(await_cancellation),
                );
                wait!(yield_now())
            });
            let _ = wait!(with_timeout(AGES).around(scoped));
            log.push("went on");
            Ok(())
        }));
        held.take().unwrap().run();
        drop(held.take());
        assert_eq!(
            (job.state(), log.take()),
            (JobState::Cancelled, "drop inner, drop outer".into())
        );
    }
}

#[test]
fn a_stacks_task_that_is_run_or_dropped_on_the_wrong_thread_goes_home() {
    let fates: [(fn(Task), _, _); 3] = [
        (Task::run, JobState::Completed, "cancelled: false, drop local"),
        (drop, JobState::Cancelled, "drop local"),
        (
            |task| {
                let job = task.context().job().unwrap().clone();
                task.run();
                job.cancel();
            },
            JobState::Cancelled,
            "cancelled: true, drop local",
        ),
    ];
    for (fate, state, events) in fates {
        let (log, (held, context)) = (Log::default(), Held::new());
        let job = context.launch(body!(Style::Stackful, [log], {
            let _local = log.value("local");
            log.push(format!("cancelled: {}", is_cancellation(wait!(yield_now()))));
            Ok(())
        }));
        held.take().unwrap().run();
        elsewhere(|| fate(held.take().unwrap()));
        assert_eq!((job.is_completed(), log.take()), (false, "".into()));
        assert_eq!((home::run_pending(), job.state(), log.take()), (1, state, events.into()));
    }
}

/// Runs a stack's first task on a thread that then exits, and checks that its parent ends all the same.
fn lose_a_stack_within(scope: fn() -> InPlace) {
    let stderr = isolated(|| {
        let (log, (held, context)) = (Log::default(), Held::new());
        let parent = OwnedScope::new(context);
        let job = parent.launch(corobench_stackful::body({
            let log = log.clone();
            move |co| {
                let _local = log.value("local");
                co.within(scope(), |co| co.suspend(yield_now()))
            }
        }));
        elsewhere(|| held.take().unwrap().run());
        held.run_all();
        assert_eq!((job.state(), log.take()), (JobState::Cancelled, "".into()));
        assert_eq!(parent.job().children(), []);
    });
    assert_eq!(stderr.matches("a thread that has exited").count(), 1, "{stderr}");
}

#[test]
fn a_stack_whose_home_has_exited_is_reported_and_its_jobs_end() {
    lose_a_stack_within(coroutine_scope);
}

#[test]
fn a_lost_stacks_job_ends_even_if_it_was_not_cancellable() {
    lose_a_stack_within(|| with_elements(NonCancellable));
}

#[test]
fn a_dispatchers_panic_costs_only_its_own_coroutines() {
    struct Broken;
    impl Dispatcher for Broken {
        fn dispatch(&self, _: Task) {
            panic!("broken");
        }
    }
    let channel = Channel::<()>::new(Capacity::Rendezvous);
    let receivers = [
        (Broken.into_context(), Style::Stackful),
        (Broken.into_context(), Style::Async),
        (unconfined(), Style::Async),
    ];
    let receivers = receivers.map(|(place, style)| {
        GlobalScope.async_with(
            place,
            Start::Undispatched,
            body!(style, [channel], { wait!(channel.next()) }),
        )
    });
    channel.close();
    assert_eq!(
        receivers.map(|job| job.state()),
        [JobState::Cancelled, JobState::Cancelled, JobState::Completed]
    );
}
