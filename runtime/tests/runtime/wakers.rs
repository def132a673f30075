//! `Waker::wake` runs no code of the coroutine, since its caller may hold a lock.

use std::cell::Cell;
use std::future::poll_fn;
use std::mem::DropGuard;
use std::pin::Pin;
use std::task::{self, Poll, Wake, Waker};

use corobench_continuation::{AnyBody, completion, erase_body, start_coroutine};

use crate::prelude::*;

thread_local!(static IS_WAKING: Cell<bool> = const { Cell::new(false) });

fn wake(waker: Waker) {
    IS_WAKING.set(true);
    waker.wake();
    IS_WAKING.set(false);
}

/// A future that is pending once. It reports its waker, and whether it is dropped inside [`wake`].
#[derive(Clone)]
struct Observer {
    waker: Slot<Waker>,
    was_inline: Slot<bool>,
}

impl Observer {
    fn new() -> Self {
        Self { waker: Slot::new(), was_inline: Slot::new() }
    }

    /// `uses_operation` chooses between the two wakers of the library.
    fn create_body(&self, uses_operation: bool) -> AnyBody<()> {
        let Self { waker, was_inline } = self.clone();
        let future = async move {
            let _report = DropGuard::new((), |()| was_inline.put(IS_WAKING.get()));
            let mut slot = Some(waker);
            poll_fn(|context| match slot.take() {
                Some(slot) => {
                    slot.put(context.waker().clone());
                    Poll::Pending
                }
                None => Poll::Ready(Ok(())),
            })
            .await
        };
        if uses_operation {
            erase_body(from_function(|| await_future(future).map_result(Result::flatten)))
        } else {
            erase_body(corobench_async::body(future))
        }
    }
}

#[test]
fn a_dispatcher_that_runs_tasks_inline_does_not_do_so_in_wake() {
    struct Inline;
    impl dispatch::Dispatcher for Inline {
        fn dispatch(&self, task: dispatch::Task) {
            task.run();
        }
    }
    for context in [Context::empty(), unconfined(), dispatch::Dispatcher::into_context(Inline)] {
        for uses_operation in [false, true] {
            let observer = Observer::new();
            start_coroutine(
                observer.create_body(uses_operation),
                completion(&context, Result::unwrap),
            );
            wake(observer.waker.take());
            assert!(!observer.was_inline.take_when_full());
        }
    }
}

#[test]
fn a_closed_dispatcher_does_not_drop_the_coroutine_in_wake() {
    for uses_operation in [false, true] {
        for (context, owner) in threaded(1) {
            let observer = Observer::new();
            let job = context.launch(observer.create_body(uses_operation));
            let waker = observer.waker.take_when_full();
            drop(owner);
            wake(waker);
            assert!(!observer.was_inline.take_when_full());
            assert!(is_cancellation(outcome(&job)));
        }
    }
}

#[test]
fn an_immediate_dispatcher_queues_a_wake_on_its_own_thread() {
    let (main_loop, observer) = (MainLoop::new(), Observer::new());
    let job = main_loop.immediate().launch(observer.create_body(false));
    wake(observer.waker.take());
    assert_eq!((job.state(), main_loop.pump()), (JobState::Active, 1));
    assert_eq!((job.state(), observer.was_inline.take()), (JobState::Completed, false));
}

#[test]
fn a_test_scheduler_queues_the_wake_of_an_unconfined_coroutine() {
    let (scheduler, observer) = (TestScheduler::new(), Observer::new());
    let job = scheduler.unconfined().launch(observer.create_body(true));
    wake(observer.waker.take());
    assert_eq!(job.state(), JobState::Active);
    scheduler.run_current();
    assert_eq!((job.state(), observer.was_inline.take()), (JobState::Completed, false));
}

#[test]
fn the_job_of_a_lost_coroutine_does_not_complete_in_wake() {
    let (observer, was_inline) = (Observer::new(), Slot::new());
    let callee = observer.create_body(true);
    let job = elsewhere(|| {
        unconfined().launch(body!(Style::Stackful, { wait!(corobench_continuation::call(callee)) }))
    });
    let report = was_inline.clone();
    job.invoke_on_completion(move |_| report.put(IS_WAKING.get()));
    wake(observer.waker.take());
    assert!(!was_inline.take_when_full());
}

#[test]
fn a_woken_coroutine_that_blocks_does_not_hold_up_another() {
    let both_running = Latch::new(2);
    let jobs = [(); 2].map(|()| {
        let observer = Observer::new();
        let callee = observer.create_body(false);
        let job = unconfined().launch(body!(Style::Async, [both_running], {
            wait!(corobench_continuation::call(callee)).map(|()| both_running.meet())
        }));
        wake(observer.waker.take());
        job
    });
    assert_eq!(jobs.each_ref().map(outcome), [Ok(()), Ok(())]);
}

#[test]
fn polling_a_deferred_runs_the_coroutines_pinned_to_the_polling_thread() {
    /// Unlike an executor that parks, this one notices nothing but its waker.
    struct Notifier(mpsc::Sender<()>);
    impl Wake for Notifier {
        fn wake(self: Arc<Self>) {
            _ = self.0.send(());
        }
    }
    let mut deferred = unconfined().async_(body!(Style::Stackful, {
        let child = here!().async_(body!(Style::Stackful, { wait!(delay(ms(2))).map(|()| 20) }));
        wait!(delay(ms(1)))?;
        Ok(wait!(child.await_())? + 1)
    }));
    let (sender, wakes) = mpsc::channel();
    let waker = Waker::from(Arc::new(Notifier(sender)));
    loop {
        match Pin::new(&mut deferred).poll(&mut task::Context::from_waker(&waker)) {
            Poll::Ready(value) => break assert_eq!(value, Ok(21)),
            Poll::Pending => wakes.recv_timeout(PATIENCE).unwrap(),
        }
    }
}

#[test]
fn a_woken_coroutine_can_block_until_a_stack_on_a_background_thread_ends() {
    let (parked, stack_ended) = (Slot::new(), Latch::new(1));
    let launch_and_wake = |body: AnyBody<()>| {
        let observer = Observer::new();
        let wait_for_wake = observer.create_body(false);
        let job = unconfined().launch(body!(Style::Async, {
            wait!(corobench_continuation::call(wait_for_wake))?;
            wait!(corobench_continuation::call(body))
        }));
        wake(observer.waker.take());
        job
    };
    launch_and_wake(body!(Style::Stackful, [parked, stack_ended], {
        wait!(parked.park()).map(|()| stack_ended.count_down())
    }));
    let continuation = parked.take_when_full();
    let blocker = launch_and_wake(body!(Style::Async, {
        continuation.resume(());
        stack_ended.wait();
        Ok(())
    }));
    assert_eq!(outcome(&blocker), Ok(()));
}
