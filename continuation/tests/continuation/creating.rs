//! The ways to make and start a coroutine.

use std::cell::Cell;
use std::rc::Rc;

use corobench_continuation::errors::AlreadyResumed;
use corobench_continuation::home::{Home, run_pending};
use corobench_continuation::{
    Begin, Callback, Context, Continuation, Exception, Park, Result, block_on, block_on_with, call,
    create_coroutine, create_coroutine_unintercepted, create_coroutine_unintercepted_with,
    create_local_coroutine, erase_body, from_cps, from_function, inspect, start_coroutine,
    start_coroutine_unintercepted_or_return, suspend_coroutine,
};
use corobench_testkit::{
    Adapted, Backend, Log, Name, Queue, Slot, boom, elsewhere, on_small_thread,
};

use crate::waiting;

#[test]
fn a_receiver_gives_a_fresh_machine_each_time() {
    let log = Log::new();
    let double = |n: u32| from_function(move || inspect(move |_| Ok(2 * n)));
    let [first, second] = [1, 2]
        .map(|n| create_coroutine_unintercepted_with(double, n, log.completion(Context::empty())));
    assert_ne!(first.id(), second.id());
    second.resume(());
    first.resume(());
    log.expect(&["done 4", "done 2"]);
}

#[test]
fn a_function_reference_is_lazy_and_intercepted() {
    let log = Log::new();
    let (queue, inside) = (Queue::new(&log), log.clone());
    let function = move || {
        inside.push("called");
        inspect(|context| Ok(Name::of(context)))
    };
    let context = Context::from(Name("root")) + queue.interception();
    start_coroutine(from_function(function), log.completion(context));
    log.expect(&["intercept", "queue"]);
    queue.pop().run();
    log.expect(&["called", "release", "done \"root\""]);
}

#[test]
fn a_hand_written_function_is_lazy_and_intercepted() {
    let (log, k) = (Log::new(), Slot::new());
    let (queue, inside, keep) = (Queue::new(&log), log.clone(), k.clone());
    let body = from_cps(move |_| {
        inside.push("called");
        Begin::<u32, _>::Wait(Park(move |k| keep.put(k)))
    });
    start_coroutine(body, log.completion(queue.interception()));
    log.expect(&["intercept", "queue"]);
    queue.pop().run();
    log.expect(&["called"]);
    k.take().intercepted().resume(5);
    queue.pop().run();
    log.expect(&["queue", "release", "done 5"]);
}

#[test]
fn an_exception_at_the_start_skips_a_hand_written_function() {
    let log = Log::new();
    let body = from_cps(|_| -> Begin<u32, !> { unreachable!() });
    create_coroutine_unintercepted(body, log.completion(Context::empty()))
        .resume_with_exception(boom());
    log.expect(&["failed: boom"]);
}

#[test]
fn create_coroutine_starts_once_through_the_interceptor() {
    let log = Log::new();
    let queue = Queue::new(&log);
    let context = Context::from(Name("root")) + queue.interception();
    let start = create_coroutine(Adapted::body(log.script("a")), log.completion(context));
    assert_eq!(Name::of(start.context()), "root");
    log.expect(&["intercept"]);
    assert_eq!(start.try_resume_with(Ok(())), Ok(()));
    assert_eq!(start.try_resume_with(Ok(())), Err(AlreadyResumed));
    queue.pop().run();
    log.expect(&["queue", "drop a", "release", "done 0"]);
}

#[test]
fn start_or_return_gives_an_exception_back_and_has_the_completions_context() {
    let log = Log::new();
    let body =
        from_function(|| inspect::<u32>(|context| Err(Exception::message(Name::of(context)))));
    let returned = start_coroutine_unintercepted_or_return(body, log.completion(Name("root")));
    assert_eq!(returned.unwrap().unwrap_err().to_string(), "root");
    log.expect(&["drop completion"]);
}

#[test]
fn start_or_return_releases_the_interceptor_only_if_it_suspends() {
    let (log, k) = (Log::new(), Slot::new());
    let completion = || log.completion(Queue::new(&log).interception());
    let early = suspend_coroutine(|k| {
        k.resume(1);
        Ok(())
    });
    let returned = start_coroutine_unintercepted_or_return(from_function(|| early), completion());
    assert_eq!(returned, Some(Ok(1)));
    log.expect(&["intercept", "drop completion"]);

    assert_eq!(start_coroutine_unintercepted_or_return(k.body(), completion()), None);
    drop(k.take().intercepted());
    log.expect(&["intercept", "release", "drop completion"]);
}

#[test]
fn a_completion_that_is_not_send_is_called_at_home() {
    let seen = Rc::new(Cell::new(None));
    let report = seen.clone();
    let completion = Callback(move |result: Result<Home>| report.set(result.ok()));
    let body = from_function(|| inspect(|_| Ok(Home::current())));
    let start = create_local_coroutine(body, completion);
    elsewhere(|| start.resume(()));
    assert_eq!((run_pending(), seen.get()), (1, Some(Home::current())));
}

#[test]
fn a_chain_of_completions_uses_no_stack() {
    on_small_thread(|| {
        let log = Log::new();
        let mut next = waiting::<u32>(&log, Context::empty());
        for _ in 0..100_000 {
            let k = Slot::new();
            create_coroutine_unintercepted(k.body(), next).resume(());
            next = k.take();
        }
        next.resume(7);
        log.expect(&["done 7"]);
    });
}

#[test]
fn an_erased_continuation_keeps_its_context_and_its_target() {
    let log = Log::new();
    let k = waiting::<u32>(&log, Name("root")).erase().erase();
    assert_eq!(size_of_val(&k), 2 * size_of::<usize>());
    assert_eq!(Name::of(k.context()), "root");
    k.resume(3);
    log.expect(&["done 3"]);
}

#[test]
fn erased_bodies_share_a_type() {
    let log = Log::new();
    let machine = Adapted::body(log.script("a").suspend(inspect(|_| Ok(1))));
    let nested = from_function(|| call(from_function(|| inspect(|_| Ok(2)))));
    assert_eq!([erase_body(machine), erase_body(nested)].map(block_on), [Ok(1), Ok(2)]);
}

#[test]
fn block_on_has_the_given_context_and_otherwise_none() {
    let count = || from_function(|| inspect(|context| Ok(context.iter().count())));
    assert_eq!(block_on(count()), Ok(0));
    assert_eq!(block_on_with(Name("root"), count()), Ok(1));
}
