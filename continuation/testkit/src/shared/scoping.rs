//! Code within a scope.

use std::sync::Arc;

use corobench_continuation::errors::InterceptorChanged;
use corobench_continuation::{Continuation, Exception, start_coroutine};

use crate::{Backend, Enclosure, Holds, Log, Name, Queue, Slot, boom};

pub fn each_scope_has_its_context_until_it_exits<B: Backend>() {
    let (log, k) = (Log::new(), Slot::new());
    let c = log.script("c").suspend(k.park());
    let b = log.script("b").within(Enclosure::new(&log, Name("inner")), c).suspend(k.park());
    let a = log.script("a").within(Enclosure::new(&log, Name("outer")), b).suspend(k.park());
    start_coroutine(B::body(a), log.completion(Name("root")));
    let resume_in = |name| {
        let k = k.take();
        assert_eq!(Name::of(k.context()), name);
        k.resume(1);
    };
    resume_in("inner");
    log.expect(&["c got 1", "drop c", "exit to outer", "conclude", "b got 1"]);
    resume_in("outer");
    log.expect(&["b got 1", "drop b", "exit to root", "conclude", "a got 2"]);
    resume_in("root");
    log.expect(&["a got 1", "drop a", "done 3"]);
}

pub fn the_exit_can_wait_and_replace_the_result<B: Backend>() {
    let (log, k, exit) = (Log::new(), Slot::new(), Slot::new());
    let scope = Enclosure::new(&log, Name("inner")).exiting(exit.park());
    log.start::<B>(log.script("a").within(scope, log.script("b").suspend(k.park())));
    k.take().resume_with_exception(boom());
    log.expect(&["b caught boom", "drop b", "exit to nameless with boom"]);
    exit.take().resume_with_exception(Exception::message("late"));
    log.expect(&["conclude", "a caught late", "drop a", "failed: late"]);
}

pub fn a_scope_that_refuses_skips_its_code_and_its_exit<B: Backend>() {
    let log = Log::new();
    let b = log.script("b").run(|| unreachable!());
    log.start::<B>(log.script("a").within(Enclosure::refusing(&log, boom()), b));
    log.expect(&["conclude", "drop b", "a caught boom", "drop a", "failed: boom"]);
}

pub fn a_scope_cannot_change_the_interceptor<B: Backend>() {
    let log = Log::new();
    let scope = Enclosure::new(&log, Queue::new(&log).interception());
    log.start::<B>(log.script("a").within(scope, log.script("b").run(|| unreachable!())));
    let (caught, failed) =
        (format!("a caught {InterceptorChanged}"), format!("failed: {InterceptorChanged}"));
    log.expect(&["conclude", "drop b", &caught, "drop a", &failed]);
}

pub fn destruction_skips_the_exits_and_frees_the_contexts<B: Backend>() {
    let (log, k, count) = (Log::new(), Slot::new(), Arc::new(()));
    let scope = || Enclosure::new(&log, Holds(count.clone()));
    let b = log.script("b").within(scope(), log.script("c").suspend(k.park()));
    log.start::<B>(log.script("a").within(scope(), b));
    assert_eq!(Arc::strong_count(&count), 3);
    drop(k.take());
    log.expect(&["drop c", "drop b", "drop a", "drop completion"]);
    assert_eq!(Arc::strong_count(&count), 1);
}
