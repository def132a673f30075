//! Dropping a continuation destroys its coroutine.

use corobench_continuation::errors::Destroyed;
use corobench_continuation::raw::blocks;
use corobench_continuation::{
    Context, Continuation, Suspended, block_on, call, create_coroutine_unintercepted, inspect, park,
};

use crate::{Adapted, Backend, Log, Slot, boom, bytes_kept, on_small_thread};

pub fn locals_drop_innermost_first_and_nothing_else_runs<B: Backend>() {
    let (log, k) = (Log::new(), Slot::new());
    let d = B::body(log.script("d").suspend(k.park()));
    let c = Adapted::body(log.script("c").suspend(call(d)));
    log.start::<B>(log.script("a").call(log.script("b").suspend(call(c))));
    log.expect(&[]);
    drop(k.take());
    log.expect(&["drop d", "drop c", "drop b", "drop a", "drop completion"]);
}

pub fn before_the_start<B: Backend>() {
    let log = Log::new();
    let body = B::body(log.script("a").suspend(inspect(|_| Ok(1))));
    drop(create_coroutine_unintercepted(body, log.completion(Context::empty())));
    log.expect(&["drop a", "drop completion"]);
}

pub fn inside_its_own_wait<B: Backend>() {
    let log = Log::new();
    let body = B::body(log.script("a").call(log.script("b").suspend(park(drop))));
    assert!(block_on(body).unwrap_err().is::<Destroyed>());
    log.expect(&["drop b", "drop a"]);
}

pub fn inside_the_operation_of_another_coroutine<B: Backend>() {
    let (log, k) = (Log::new(), Slot::new());
    log.start::<B>(log.script("a").suspend(k.park()));
    log.start::<B>(log.script("b").suspend(inspect(move |_| {
        drop(k.take());
        Ok(1)
    })));
    log.expect(&["drop a", "drop completion", "b got 1", "drop b", "done 1"]);
}

pub fn a_destructor_can_resume_another_coroutine<B: Backend>() {
    let (log, k) = (Log::new(), Slot::new());
    log.start::<B>(log.script("a").suspend(k.park()).suspend(k.park()));
    let first = k.take();
    log.start::<B>(log.script("b").on_drop(|| first.resume(1)).suspend(park(drop)));
    log.expect(&["drop b", "a got 1", "drop completion"]);
    k.take().resume(2);
    log.expect(&["a got 2", "drop a", "done 3"]);
}

pub fn a_forgotten_coroutine_is_left_alone<B: Backend>() {
    let log = Log::new();
    log.start::<B>(log.script("a").suspend(park(std::mem::forget)));
    log.start::<B>(log.script("b").suspend(park(|k| k.resume(1))));
    log.expect(&["b got 1", "drop b", "done 1"]);
}

pub fn coroutines_that_own_each_other_drop_without_recursion<B: Backend>() {
    const LENGTH: usize = 3000;
    on_small_thread(|| {
        let (log, k) = (Log::new(), Slot::new());
        let mut last: Option<Suspended<u32>> = None;
        for _ in 0..LENGTH {
            log.start::<B>(log.script("a").on_drop(|| drop(last)).suspend(k.park()));
            last = Some(k.take());
        }
        drop(last);
        let mut events = log.take();
        events.sort();
        assert_eq!(events, [["drop a"; LENGTH], ["drop completion"; LENGTH]].concat());
    });
}

pub fn no_ending_leaks<B: Backend>() {
    let endings: [fn(Suspended<u32>); 4] = [
        |k| k.resume(1),
        |k| k.resume_with_exception(boom()),
        drop,
        |k| drop(k.prepare(Err(boom()))),
    ];
    let run = || {
        for end in endings {
            let log = Log::new();
            log.start::<B>(log.script("a").call(log.script("b").suspend(park(end))));
        }
        blocks::trim();
    };
    // The first run sets up what lasts as long as the thread.
    run();
    assert_eq!(bytes_kept(run), 0);
}
