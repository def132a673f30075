//! What is pinned runs and drops only at its home.

use std::cell::Cell;

use corobench_continuation::errors::{ForeignThread, Lost};
use corobench_continuation::home::{Home, run_pending};
use corobench_continuation::{
    Context, Continuation, Interception, Interceptor, ResumeKind, Runnable, Suspended, block_on,
    block_on_with, call, create_coroutine_unintercepted, from_function, park, start_coroutine,
};

use crate::{Adapted, Backend, Log, OnDrop, Queue, Slot, elsewhere, isolated};

pub fn a_body_moves_freely_until_it_starts<B: Backend>() {
    let log = Log::new();
    let start =
        create_coroutine_unintercepted(B::body(log.script("a")), log.completion(Context::empty()));
    assert_eq!(start.home(), None);
    elsewhere(|| start.resume(()));
    log.expect(&["drop a elsewhere", "done 0 elsewhere"]);
}

pub fn only_a_stack_is_pinned_by_starting<B: Backend>() {
    let (log, k) = (Log::new(), Slot::new());
    log.start::<B>(log.script("a").call(log.script("b").suspend(k.park())));
    assert_eq!(k.take().home(), B::PINS_AT_START.then(Home::current));
}

pub fn a_local_body_is_pinned_at_creation<B: Backend>() {
    let log = Log::new();
    let start =
        create_coroutine_unintercepted(B::local(log.script("a")), log.completion(Context::empty()));
    assert_eq!(start.home(), Some(Home::current()));
    elsewhere(|| start.resume(()));
    log.expect(&[]);
    assert_eq!(run_pending(), 1);
    log.expect(&["drop a", "done 0"]);
}

/// A coroutine that is pinned to this thread, by as little as the backend needs.
fn pinned<B: Backend>(log: &Log) -> Suspended<u32> {
    let k = Slot::new();
    let (script, completion) = (log.script("a").suspend(k.park()), log.completion(log.clone()));
    if B::PINS_AT_START {
        start_coroutine(B::body(script), completion);
    } else {
        start_coroutine(B::local(script), completion);
    }
    k.take()
}

pub fn a_resume_elsewhere_is_posted_home<B: Backend>() {
    let log = Log::new();
    let k = pinned::<B>(&log);
    elsewhere(|| k.resume(1));
    log.expect(&[]);
    assert_eq!(run_pending(), 1);
    log.expect(&["a got 1", "drop a", "done 1"]);
    assert_eq!(run_pending(), 0);
}

pub fn a_drop_elsewhere_is_posted_home<B: Backend>() {
    let log = Log::new();
    let k = pinned::<B>(&log);
    elsewhere(|| drop(k));
    log.expect(&[]);
    assert_eq!(run_pending(), 1);
    log.expect(&["drop a", "drop completion"]);
}

pub fn try_resume_elsewhere_hands_it_back<B: Backend>() {
    let log = Log::new();
    let k = pinned::<B>(&log);
    let (k, result) = elsewhere(|| k.try_resume(Ok(1)).unwrap_err());
    assert_eq!(run_pending(), 0);
    k.try_resume(result).unwrap();
    log.expect(&["a got 1", "drop a", "done 1"]);
}

pub fn a_local_callee_pins_its_caller_for_good<B: Backend>() {
    let (log, k) = (Log::new(), Slot::new());
    let b = log.script("b");
    let b = from_function(|| call(B::local(b)));
    log.start::<B>(log.script("a").suspend(call(b)).suspend(k.park()));
    log.expect(&["drop b", "a got 0"]);
    assert_eq!(k.take().home(), Some(Home::current()));
}

pub fn an_interceptor_is_not_trusted_to_find_the_home<B: Backend>() {
    let log = Log::new();
    let queue = Queue::new(&log);
    start_coroutine(B::local(log.script("a")), log.completion(queue.interception()));
    log.expect(&["intercept", "queue"]);
    elsewhere(|| queue.pop().run());
    log.expect(&[]);
    assert_eq!(run_pending(), 1);
    log.expect(&["drop a", "release", "done 0"]);
}

pub fn nothing_is_pinned_where_its_interceptor_cannot_run_it<B: Backend>() {
    let log = Log::new();
    let foreign = Queue::foreign(&log);
    let a = log.script("a").run(|| unreachable!());
    let completion = log.completion(foreign);
    if B::PINS_AT_START {
        create_coroutine_unintercepted(B::body(a), completion).resume(());
    } else {
        create_coroutine_unintercepted(from_function(|| call(B::local(a))), completion).resume(());
    }
    log.expect(&["drop a", &format!("failed: {ForeignThread}")]);
}

pub fn a_coroutine_whose_home_has_exited_is_lost<B: Backend>() {
    let stderr = isolated(|| {
        let log = Log::new();
        let [resumed, dropped] = elsewhere(|| [pinned::<B>(&log), pinned::<B>(&log)]);
        // A new thread often gets the stack and the thread-locals of the last.
        elsewhere(|| {
            assert_ne!(resumed.home(), Some(Home::current()));
            resumed.resume(1);
        });
        log.expect(&["lost elsewhere"]);
        drop(dropped);
        log.expect(&["lost"]);
    });
    assert_eq!(stderr.matches("is pinned to a thread that has exited").count(), 2, "{stderr}");
}

pub fn mail_that_is_left_at_exit_is_lost<B: Backend>() {
    let log = Log::new();
    elsewhere(|| {
        let k = pinned::<B>(&log);
        elsewhere(|| k.resume(1));
        log.expect(&[]);
    });
    log.expect(&["lost elsewhere"]);
}

pub fn block_on_returns_if_its_coroutine_is_lost<B: Backend>() {
    /// With an interceptor, `block_on` does not pin the coroutine.
    struct Inline;
    impl Interceptor for Inline {
        fn resume(&self, runnable: Runnable, _: ResumeKind) -> Option<Runnable> {
            Some(runnable)
        }
    }
    let (log, k) = (Log::new(), Slot::new());
    let b = log.script("b").suspend(k.park());
    let b = from_function(|| call(B::local(b)));
    let hop = park(move |hop| {
        std::thread::spawn(move || {
            elsewhere(|| hop.resume(0));
            k.take().resume(1);
        });
    });
    let body = Adapted::body(log.script("a").suspend(hop).suspend(call(b)));
    assert!(block_on_with(Interception::new(Inline), body).unwrap_err().is::<Lost>());
    log.expect(&["a got 0 elsewhere"]);
}

pub fn one_left_in_a_thread_local_is_destroyed_or_lost<B: Backend>() {
    thread_local! {
        static OLDER: Cell<Option<Suspended<u32>>> = const { Cell::new(None) };
        static NEWER: Cell<Option<Suspended<u32>>> = const { Cell::new(None) };
    }
    let (older, newer) = (Log::new(), Log::new());
    // One is registered before the thread becomes a home and one after, so one outlives the mailbox.
    elsewhere(|| {
        OLDER.set(None);
        OLDER.set(Some(pinned::<B>(&older)));
        NEWER.set(Some(pinned::<B>(&newer)));
    });
    let mut fates = [older.take(), newer.take()];
    fates.sort();
    assert_eq!(
        fates,
        [&["drop a elsewhere", "drop completion elsewhere"][..], &["lost elsewhere"]]
    );
}

pub fn one_can_run_while_its_thread_exits<B: Backend>() {
    thread_local!(static LAST: Cell<Option<OnDrop>> = const { Cell::new(None) });
    let (log, result) = (Log::new(), Slot::new());
    let (script, outcome) = (log.script("late").suspend(park(|k| k.resume(1))), result.clone());
    elsewhere(|| {
        LAST.set(Some(OnDrop::new(move || outcome.put(block_on(B::local(script))))));
        assert_eq!(block_on(B::local(log.script("early"))), Ok(0));
    });
    assert_eq!(result.take(), Ok(1));
    log.expect(&["drop early elsewhere", "late got 1 elsewhere", "drop late elsewhere"]);
}
