//! Safe code that drives an operation's two phases itself, in ways that no backend would.

use std::any::Any;
use std::cell::RefCell;
use std::mem;

use corobench_continuation::{Begin, Caller, Current, from_cps, suspend_or_return};

use crate::prelude::*;

#[track_caller]
fn begin<O: Operation>(operation: O, current: &mut Current<'_>) -> BoxedWait<O::Output> {
    match boxed(operation.begin(current)) {
        Begin::Wait(wait) => wait,
        Begin::Ready(_) => panic!("the operation did not wait"),
    }
}

fn done() -> Begin<(), !> {
    Begin::Ready(Ok(()))
}

#[test]
fn a_wait_that_is_dropped_or_forgotten_leaves_nothing_at_its_source() {
    type Abandon = fn(Box<dyn Any>);
    let abandons: [(Abandon, _); 2] = [(drop, "drop sent"), (mem::forget, "")];
    for (abandon, dropped) in abandons {
        let (log, scheduler) = (Log::default(), TestScheduler::new());
        let (channel, semaphore) = (Channel::new(Capacity::Rendezvous), Semaphore::new(1));
        let outcome = scheduler.run(from_cps(move |current| {
            abandon(Box::new(begin(channel.send(log.value("sent")), current)));
            assert!(channel.try_receive().is_none());
            assert_eq!(log.take(), dropped);
            abandon(Box::new(begin(channel.receive(), current)));
            assert!(channel.try_send(log.value("refused")).is_err());

            let permit = semaphore.try_acquire();
            abandon(Box::new(begin(semaphore.acquire(), current)));
            drop(permit);
            assert_eq!(semaphore.available_permits(), 1);

            let child = current.launch(from_function(yield_now));
            abandon(Box::new(begin(child.join(), current)));
            abandon(Box::new(begin(delay(AGES), current)));
            delay(ms(1)).begin(current)
        }));
        scheduler.run_until_idle();
        assert_eq!((outcome, scheduler.now()), (Ok(()), ms(1)));
    }
}

#[test]
fn anything_may_happen_between_the_two_phases() {
    type Event = fn(Channel<u32>, &Job) -> Option<Channel<u32>>;
    let cases: [(Event, _); 4] = [
        (|channel, _| channel.try_send(7).ok().map(|()| channel), "Ok(7)"),
        (|channel, _| channel.close().then_some(channel), "Err(the channel is closed)"),
        (|_, _| None, "Err(the channel is closed)"),
        (
            |channel, job| {
                job.cancel();
                Some(channel)
            },
            "Err(the coroutine was cancelled)",
        ),
    ];
    for (style, (event, expected)) in
        STYLES.into_iter().flat_map(|style| cases.map(|case| (style, case)))
    {
        for has_waited_there in [false, true] {
            let (log, channel) = (Log::default(), Channel::new(Capacity::Buffered(1)));
            let _ = run_blocking(body!(style, [log], {
                if has_waited_there {
                    here!().launch(body!(style, [channel], { wait!(channel.send(0)) }));
                    wait!(channel.receive())?;
                }
                let mut kept = None;
                let received = wait!(suspend_or_return(|current| {
                    let wait = begin(channel.receive(), current);
                    kept = event(channel, current.job().unwrap());
                    Begin::Wait(wait)
                }));
                log.push(format!("{received:?}"));
                Ok(())
            }));
            assert_eq!(log.take(), expected);
        }
    }
}

#[test]
fn a_job_may_complete_between_the_two_phases_of_awaiting_it() {
    let (held, context) = Held::new();
    let awaited = context.async_(body!(Style::Async, { Ok(7) }));
    let value = run_blocking(from_cps(move |current| {
        let wait = begin(awaited.await_(), current);
        held.run_all();
        Begin::Wait(wait)
    }));
    assert_eq!(value, Ok(7));
}

thread_local!(static STOLEN: RefCell<Option<BoxedWait<u32>>> = const { RefCell::new(None) });

/// Gives the wait of a coroutine that has ended to another.
fn steal_a_wait(channel: &Channel<u32>, owner_has_waited_there: bool) -> Deferred<u32> {
    let owner = unconfined().launch(body!(Style::Async, [channel], {
        if owner_has_waited_there {
            here!().launch(body!(Style::Async, [channel], { wait!(channel.send(0)) }));
            wait!(channel.receive())?;
        }
        wait!(suspend_or_return(|current| {
            STOLEN.set(Some(begin(channel.receive(), current)));
            done()
        }))
    }));
    assert_eq!(outcome(&owner), Ok(()));
    drop(owner);
    unconfined().async_(from_cps(|_| Begin::Wait(STOLEN.take().unwrap())))
}

#[test]
fn a_wait_may_be_given_the_continuation_of_another_coroutine() {
    let channel = Channel::new(Capacity::Rendezvous);
    let thief = steal_a_wait(&channel, false);
    assert_eq!((channel.try_send(7), result(thief)), (Ok(()), Ok(7)));
}

#[test]
fn a_wait_that_relied_on_its_own_job_refuses_another_coroutine() {
    let channel = Channel::new(Capacity::Rendezvous);
    let thief = steal_a_wait(&channel, true);
    assert_eq!((channel.try_send(7), thief.state()), (Err(7), JobState::Cancelled));
}

#[test]
fn a_second_phase_may_destroy_its_own_coroutine() {
    for style in STYLES {
        let (log, channel) = (Log::default(), Channel::new(Capacity::Rendezvous));
        let job = unconfined().launch(body!(style, [log, channel], {
            let _local = log.value("local");
            wait!(suspend_or_return(|current| {
                let wait = begin(channel.send(log.value("offered")), current);
                Begin::Wait(move |caller: Caller<()>| {
                    drop((caller, wait));
                    None
                })
            }))
        }));
        assert_eq!(
            (job.state(), log.take()),
            (JobState::Cancelled, "drop local, drop offered".into())
        );
        assert!(channel.try_receive().is_none());
    }
}

#[test]
fn destructors_and_handlers_may_use_what_they_are_dropped_by() {
    struct Closes(Channel<Box<dyn Send>>);
    impl Drop for Closes {
        fn drop(&mut self) {
            self.0.close();
        }
    }
    let (scope, channel) =
        (OwnedScope::new(unconfined()), Channel::<Box<dyn Send>>::new(Capacity::Rendezvous));
    let sender = scope.launch(body!(Style::Async, [channel], {
        wait!(channel.send(Box::new(Closes(channel.clone()))))
    }));
    let (context, job, (late, launched)) =
        (scope.as_ref().clone(), sender.clone(), mpsc::channel());
    sender.invoke_on_completion(move |_| {
        job.cancel();
        job.invoke_on_completion(move |_| {
            late.send(context.launch(from_function(yield_now))).unwrap()
        });
    });
    scope.cancel();
    assert!(!channel.close() && channel.try_send(Box::new(Closes(channel.clone()))).is_err());
    assert_eq!(
        [launched.try_recv().unwrap().state(), scope.job().state()],
        [JobState::Cancelled; 2]
    );
}

#[test]
fn a_scope_that_is_entered_and_never_left_ends_when_it_is_dropped() {
    let outcome = run_blocking(from_cps(|current| {
        let mut scope = coroutine_scope();
        let child = scope.enter(current).unwrap().launch(from_function(await_cancellation));
        drop(scope);
        assert!(child.is_cancelled());
        done()
    }));
    assert_eq!(outcome, Ok(()));
}
