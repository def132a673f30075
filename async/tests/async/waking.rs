//! Awaiting futures that know nothing of coroutines.

use std::future::poll_fn;
use std::task::{Poll, Waker};
use std::thread;

use corobench_async::{body, local, suspend};
use corobench_continuation::home::run_pending;
use corobench_continuation::raw::blocks;
use corobench_continuation::{Continuation, Result, Suspended, block_on, start_coroutine};
use corobench_testkit::{Log, Queue, Slot, bytes_kept, elsewhere, eventually, on_small_thread};

/// Gives the waker to `register` and is pending, once.
async fn pending_once(register: impl FnOnce(&Waker)) {
    let mut register = Some(register);
    poll_fn(|cx| {
        let Some(register) = register.take() else { return Poll::Ready(()) };
        register(cx.waker());
        Poll::Pending
    })
    .await;
}

async fn woken(slot: Slot<Waker>) -> Result<u32> {
    pending_once(|waker| slot.put(waker.clone())).await;
    Ok(1)
}

#[test]
fn a_wake_resumes_and_one_after_the_end_does_nothing() {
    let (log, slot) = (Log::new(), Slot::new());
    log.start_body(body(woken(slot.clone())));
    log.expect(&[]);
    let waker = slot.take();
    waker.wake_by_ref();
    eventually(|| log.take() == ["done 1 elsewhere"]);
    waker.wake();
    log.expect(&[]);
}

#[test]
fn wakes_go_through_the_interceptor_and_count_once() {
    let (log, slot) = (Log::new(), Slot::new());
    let queue = Queue::new(&log);
    start_coroutine(body(woken(slot.clone())), log.completion(queue.interception()));
    queue.pop().run();
    log.expect(&["intercept", "queue"]);
    let waker = slot.take();
    waker.wake_by_ref();
    waker.wake();
    log.expect(&["queue"]);
    queue.pop().run();
    log.expect(&["release", "done 1"]);
}

#[test]
fn a_local_body_is_woken_at_home() {
    let (log, slot) = (Log::new(), Slot::new());
    log.start_body(local(woken(slot.clone())));
    elsewhere(|| slot.take().wake());
    assert_eq!(run_pending(), 1);
    log.expect(&["done 1"]);
}

#[test]
fn a_wake_during_the_poll_is_neither_lost_nor_recursive_nor_used_twice() {
    on_small_thread(|| {
        let (log, slot) = (Log::new(), Slot::new());
        let last = woken(slot.clone());
        log.start_body(local(async {
            for _ in 0..10_000 {
                pending_once(Waker::wake_by_ref).await;
            }
            last.await
        }));
        log.expect(&[]);
        slot.take().wake();
        run_pending();
        log.expect(&["done 1"]);
    });
}

#[test]
fn a_wake_does_not_interrupt_an_operation() {
    let (log, slot, k) = (Log::new(), Slot::new(), Slot::<Suspended<u32>>::new());
    let (first, park) = (woken(slot.clone()), k.park());
    log.start_body(local(async { Ok(first.await? + suspend(park).await?) }));
    let waker = slot.take();
    waker.wake_by_ref();
    assert_eq!(run_pending(), 1);
    waker.wake();
    assert_eq!(run_pending(), 0);
    log.expect(&[]);
    k.take().resume(2);
    log.expect(&["done 3"]);
}

#[test]
fn threads_that_race_to_clone_the_waker_get_the_same() {
    for _ in 0..100 {
        let race = pending_once(|waker| {
            let clone = || waker.clone();
            let [first, second] = thread::scope(|scope| {
                [scope.spawn(clone), scope.spawn(clone)].map(|racer| racer.join().unwrap())
            });
            assert_eq!(first.data(), second.data());
            thread::spawn(|| second.wake());
        });
        let woken = body(async {
            race.await;
            Ok(1)
        });
        assert_eq!(block_on(woken), Ok(1));
    }
}

#[test]
fn the_waker_is_freed_with_its_last_clone() {
    let run = || {
        let slot = Slot::new();
        Log::new().start_body(local(woken(slot.clone())));
        slot.take().wake();
        run_pending();
        blocks::trim();
    };
    // The mailbox's two queues take turns, and each allocates once.
    run();
    run();
    assert_eq!(bytes_kept(run), 0);
}
