//! An interceptor is asked once per coroutine, and released before the completion.

use corobench_continuation::{Continuation, create_coroutine_unintercepted, start_coroutine};

use crate::{Backend, Log, PANICKED, Queue, Slot};

pub fn once_for_all_frames_and_resumes<B: Backend>() {
    let (log, k) = (Log::new(), Slot::new());
    let queue = Queue::new(&log);
    let script = log.script("a").call(log.script("b").suspend(k.park())).suspend(k.park());
    start_coroutine(B::body(script), log.completion(queue.interception()));
    log.expect(&["intercept", "queue"]);
    queue.pop().run();
    k.take().intercepted().resume(1);
    log.expect(&["queue"]);
    queue.pop().run();
    log.expect(&["b got 1", "drop b", "a got 1"]);
    k.take().resume(2);
    log.expect(&["a got 2", "drop a", "release", "done 3"]);
}

pub fn never_if_no_resume_is_intercepted<B: Backend>() {
    let (log, k) = (Log::new(), Slot::new());
    let completion = log.completion(Queue::new(&log).interception());
    create_coroutine_unintercepted(B::body(log.script("a").suspend(k.park())), completion)
        .resume(());
    k.take().resume(1);
    log.expect(&["a got 1", "drop a", "done 1"]);
}

pub fn a_task_that_is_dropped_destroys_its_coroutine<B: Backend>() {
    let (log, k) = (Log::new(), Slot::new());
    let queue = Queue::new(&log);
    let script = log.script("a").call(log.script("b").suspend(k.park()));
    start_coroutine(B::body(script), log.completion(queue.interception()));
    queue.pop().run();
    k.take().intercepted().resume(1);
    log.expect(&["intercept", "queue", "queue"]);
    drop(queue.pop());
    log.expect(&["drop b", "drop a", "release", "drop completion"]);
}

pub fn a_panic_releases_it<B: Backend>() {
    let log = Log::new();
    let queue = Queue::new(&log);
    let body = B::body(log.script("a").run(|| panic!("oops")));
    start_coroutine(body, log.completion(queue.interception()));
    log.expect(&["intercept", "queue"]);
    queue.pop().run();
    log.expect(&["drop a", "release", PANICKED]);
}
