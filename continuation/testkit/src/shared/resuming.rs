//! Starting, resuming and ending.

use corobench_continuation::{
    Begin, Caller, Context, Continuation, block_on, call, create_coroutine_unintercepted, inspect,
    park, start_coroutine_unintercepted_or_return, suspend_coroutine, suspend_or_return,
};

use crate::{Adapted, Backend, Log, Slot, boom, elsewhere, on_small_thread};

pub fn nothing_runs_before_the_first_resume<B: Backend>() {
    let (log, k) = (Log::new(), Slot::new());
    let body = B::body(log.script("a").suspend(inspect(|_| Ok(1))).suspend(k.park()));
    let start = create_coroutine_unintercepted(body, log.completion(Context::empty()));
    log.expect(&[]);
    start.resume(());
    log.expect(&["a got 1"]);
    k.take().resume(2);
    log.expect(&["a got 2", "drop a", "done 3"]);
}

pub fn an_exception_at_the_start_skips_the_body<B: Backend>() {
    let log = Log::new();
    let script = || log.script("a").run(|| unreachable!());
    let starts = [
        create_coroutine_unintercepted(B::body(script()), log.completion(Context::empty())),
        create_coroutine_unintercepted(B::local(script()), log.completion(Context::empty())),
    ];
    for start in starts {
        start.resume_with_exception(boom());
        log.expect(&["drop a", "failed: boom"]);
    }
}

pub fn an_exception_passes_through_each_caller<B: Backend>() {
    let (log, k) = (Log::new(), Slot::new());
    log.start::<B>(log.script("a").call(log.script("b").suspend(k.park())));
    k.take().resume_with_exception(boom());
    log.expect(&["b caught boom", "drop b", "a caught boom", "drop a", "failed: boom"]);
}

pub fn calls_and_ready_operations_are_not_suspensions<B: Backend>() {
    let log = Log::new();
    let other = Adapted::body(log.script("c").suspend(inspect(|_| Ok(1))));
    let body = B::body(log.script("a").call(log.script("b").suspend(call(other))));
    let returned = start_coroutine_unintercepted_or_return(body, log.completion(Context::empty()));
    assert_eq!(returned, Some(Ok(1)));
    log.expect(&["c got 1", "drop c", "b got 1", "drop b", "a got 1", "drop a", "drop completion"]);
}

pub fn resuming_inside_the_wait_is_a_suspension<B: Backend>() {
    let log = Log::new();
    let body = B::body(log.script("a").suspend(park(|k| k.resume(1))));
    let returned = start_coroutine_unintercepted_or_return(body, log.completion(Context::empty()));
    assert_eq!(returned, None);
    log.expect(&["a got 1", "drop a", "done 1"]);
}

pub fn another_coroutine_can_be_resumed_inside_an_operation<B: Backend>() {
    let (log, k) = (Log::new(), Slot::new());
    log.start::<B>(log.script("a").suspend(k.park()).suspend(k.park()));
    let resume = |k: Slot<_>, value| {
        inspect(move |_| {
            Continuation::resume(k.take(), value);
            Ok(0)
        })
    };
    log.start::<B>(log.script("b").suspend(resume(k.clone(), 1)).suspend(resume(k, 2)));
    log.expect(&[
        "a got 1", "b got 0", "a got 2", "drop a", "done 3", "b got 0", "drop b", "done 0",
    ]);
}

pub fn waits_that_proceed_do_not_grow_the_stack<B: Backend>() {
    let proceed =
        || suspend_or_return(|_| Begin::Wait(|caller: Caller<u32>| Some(caller.proceed(Ok(1)))));
    let script = (0..10_000).fold(Log::new().script("a"), |script, _| script.suspend(proceed()));
    assert_eq!(on_small_thread(|| block_on(B::body(script))), Ok(10_000));
}

pub fn a_callback_from_a_plain_thread_completes<B: Backend>() {
    let (log, thread) = (Log::new(), Slot::new());
    let spawned = thread.clone();
    let callback = park(move |k| spawned.put(std::thread::spawn(|| k.resume(7))));
    assert_eq!(block_on(B::body(log.script("a").suspend(callback))), Ok(7));
    thread.take().join().unwrap();
    log.expect(&["a got 7", "drop a"]);
}

pub fn an_early_callback_from_another_thread_goes_on_here<B: Backend>() {
    let log = Log::new();
    let callback = suspend_coroutine(|k| {
        elsewhere(|| k.resume(7));
        Ok(())
    });
    log.start::<B>(log.script("a").suspend(callback));
    log.expect(&["a got 7", "drop a", "done 7"]);
}
