//! A loop that its host pumps.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::task::Wake;

use corobench_continuation::{Callback, create_local_coroutine};

use crate::prelude::*;

#[derive(Default)]
struct Host(AtomicBool);

impl Wake for Host {
    fn wake(self: Arc<Self>) {
        self.0.store(true, SeqCst);
    }
}

impl Host {
    fn with_loop() -> (Arc<Self>, MainLoop) {
        let host = Arc::<Self>::default();
        (host.clone(), MainLoop::with_waker(host.into()))
    }

    fn was_woken(&self) -> bool {
        self.0.swap(false, SeqCst)
    }
}

#[test]
fn a_pump_runs_what_was_waiting_and_asks_for_another_if_more_came() {
    let (log, (host, main)) = (Log::default(), Host::with_loop());
    assert_eq!((main.pump(), host.was_woken()), (0, false));
    for style in STYLES {
        main.dispatcher().launch(body!(style, [log], {
            log.push(format!("{style:?}"));
            wait!(yield_now()).map(|()| log.push("again"))
        }));
    }
    assert!(host.was_woken());
    assert_eq!((main.pump(), log.take(), host.was_woken()), (2, "Stackful, Async".into(), true));
    assert_eq!((main.pump(), log.take(), host.was_woken()), (2, "again, again".into(), false));
}

#[test]
fn immediate_runs_in_place_only_on_the_loops_thread() {
    for style in STYLES {
        let (log, main) = (Log::default(), MainLoop::default());
        let immediate = main.immediate();
        let launch = |name: &'static str| {
            immediate.launch(body!(style, [log], {
                log.push(name);
                wait!(yield_now()).map(|()| log.push("yielded"))
            }))
        };
        elsewhere(|| launch("far"));
        launch("near");
        assert_eq!(log.take(), "near");
        assert_eq!((main.pump(), log.take()), (2, "far, yielded".into()));
    }
}

#[test]
fn a_stack_that_is_sent_home_wakes_the_host() {
    let ((host, main), parked) = (Host::with_loop(), Slot::new());
    let job = main.immediate().launch(body!(Style::Stackful, [parked], { wait!(parked.park()) }));
    elsewhere(|| parked.take().resume(()));
    assert_eq!((job.state(), host.was_woken()), (JobState::Active, true));
    assert_eq!((main.pump(), job.state()), (1, JobState::Completed));
    drop((main, job));
    assert_eq!(Arc::strong_count(&host), 1);
}

#[test]
fn mail_that_is_left_over_after_a_panic_wakes_the_host() {
    let ((host, main), parked) = (Host::with_loop(), [Slot::new(), Slot::new()]);
    create_local_coroutine(parked[0].body(), Callback(|_| panic!("boom"))).resume(());
    let job =
        main.immediate().launch(body!(Style::Stackful, [parked], { wait!(parked[1].park()) }));
    elsewhere(|| parked.iter().for_each(|k| k.take().resume(())));
    assert!(host.was_woken());
    main.pump();
    assert_eq!((job.state(), host.was_woken()), (JobState::Active, true));
    main.pump();
    assert_eq!((job.state(), host.was_woken()), (JobState::Completed, false));
}

#[test]
fn tasks_left_over_by_run_until_complete_wake_the_host() {
    let (host, main) = Host::with_loop();
    let dispatcher = main.dispatcher();
    let job = main.dispatcher().launch_with(
        Context::empty(),
        Start::Lazy,
        body!(Style::Async, [host], {
            host.was_woken();
            dispatcher.launch(body!(Style::Async, { Ok(()) }));
            Ok(())
        }),
    );
    main.run_until_complete(&job);
    assert_eq!((host.was_woken(), main.pump()), (true, 1));
}
