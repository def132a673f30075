//! `suspend_coroutine` and its continuation.

use std::thread;

use corobench_continuation::errors::AlreadyResumed;
use corobench_continuation::{
    Context, Continuation, Result, SafeContinuation, block_on, create_coroutine_unintercepted,
    from_function, suspend_coroutine,
};
use corobench_testkit::{Log, Name, Queue, Slot, boom, elsewhere, panic_message};

/// Runs `block` in a coroutine with `context`, and returns a copy of the continuation.
fn run(
    log: &Log,
    context: Context,
    block: impl FnOnce(SafeContinuation<u32>) -> Result<()> + Send + 'static,
) -> SafeContinuation<u32> {
    let copy = Slot::new();
    let keep = copy.clone();
    let operation = suspend_coroutine(move |k| {
        keep.put(k.clone());
        block(k)
    });
    create_coroutine_unintercepted(from_function(|| operation), log.completion(context)).resume(());
    copy.take()
}

#[test]
fn a_late_resume_goes_through_the_interceptor() {
    let log = Log::new();
    let queue = Queue::new(&log);
    let k = run(&log, Context::from(Name("root")) + queue.interception(), |_| Ok(()));
    assert_eq!(Name::of(k.context()), "root");
    log.expect(&["intercept"]);
    elsewhere(|| k.resume(1));
    log.expect(&["queue elsewhere"]);
    queue.pop().run();
    log.expect(&["release", "done 1"]);
}

#[test]
fn an_early_resume_goes_on_without_the_interceptor() {
    let log = Log::new();
    let context = Queue::new(&log).interception().into();
    let k = run(&log, context, |k| Ok(k.try_resume_with(Err(boom()))?));
    log.expect(&["intercept", "release", "failed: boom"]);
    assert_eq!(k.try_resume_with(Ok(2)), Err(AlreadyResumed));
}

#[test]
fn a_second_early_resume_is_an_error_and_the_first_counts() {
    let log = Log::new();
    run(&log, Context::empty(), |k| {
        k.try_resume_with(Ok(1))?;
        assert_eq!(k.try_resume_with(Ok(2)), Err(AlreadyResumed));
        Ok(())
    });
    log.expect(&["done 1"]);
}

#[test]
fn a_second_late_resume_is_an_error_or_a_panic() {
    let log = Log::new();
    let k = run(&log, Context::empty(), |_| Ok(()));
    assert_eq!(k.try_resume_with(Ok(1)), Ok(()));
    assert_eq!(k.try_resume_with(Ok(2)), Err(AlreadyResumed));
    assert_eq!(panic_message(|| k.resume(3)), AlreadyResumed.to_string());
    log.expect(&["done 1"]);
}

#[test]
fn a_block_that_fails_throws_and_its_resume_is_ignored() {
    let log = Log::new();
    let k = run(&log, Context::empty(), |_| Err(boom()));
    log.expect(&["failed: boom"]);
    assert_eq!(k.try_resume_with(Ok(1)), Ok(()));
    log.expect(&[]);
}

#[test]
fn dropping_the_last_handle_destroys_the_coroutine() {
    let log = Log::new();
    let k = run(&log, Context::empty(), |_| Ok(()));
    drop(k.clone());
    log.expect(&[]);
    drop(k);
    log.expect(&["drop completion"]);
}

#[test]
fn of_two_threads_that_race_the_suspension_exactly_one_wins() {
    for _ in 0..200 {
        let racers = Slot::new();
        let keep = racers.clone();
        let operation = suspend_coroutine(move |k: SafeContinuation<usize>| {
            let race = |(n, k): (usize, SafeContinuation<usize>)| {
                thread::spawn(move || k.try_resume_with(Ok(n)).is_ok())
            };
            keep.put([(0, k.clone()), (1, k)].map(race));
            Ok(())
        });
        let winner = block_on(from_function(|| operation)).unwrap();
        assert_eq!(racers.take().map(|racer| racer.join().unwrap()), [winner == 0, winner == 1]);
    }
}
