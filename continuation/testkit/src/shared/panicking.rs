//! A panic ends its coroutine alone.

use corobench_continuation::{
    Callback, Continuation, Result, call, inspect, park, start_coroutine,
};

use crate::{Adapted, Backend, Log, PANICKED, Slot, panic_message};

pub fn no_frame_catches_it_and_locals_drop_innermost_first<B: Backend>() {
    let (log, k, bystander) = (Log::new(), Slot::new(), Slot::new());
    log.start::<B>(log.script("bystander").suspend(bystander.park()));
    let c = log.script("c").suspend(k.park()).run(|| panic!("oops"));
    log.start::<B>(log.script("a").call(log.script("b").call(c)));
    k.take().resume(1);
    log.expect(&["c got 1", "drop c", "drop b", "drop a", PANICKED]);
    bystander.take().resume(2);
    log.expect(&["bystander got 2", "drop bystander", "done 2"]);
}

pub fn before_any_suspension<B: Backend>() {
    let log = Log::new();
    log.start::<B>(log.script("a").call(log.script("b").run(|| panic!("oops"))));
    log.expect(&["drop b", "drop a", PANICKED]);
}

pub fn through_the_frames_of_another_backend<B: Backend>() {
    let log = Log::new();
    let c = B::body(log.script("c").run(|| panic!("oops")));
    let b = Adapted::body(log.script("b").suspend(call(c)));
    log.start::<B>(log.script("a").suspend(call(b)));
    log.expect(&["drop c", "drop b", "drop a", PANICKED]);
}

pub fn in_the_first_phase_of_an_operation<B: Backend>() {
    let log = Log::new();
    log.start::<B>(log.script("a").suspend(inspect(|_| panic!("oops"))));
    log.expect(&["drop a", PANICKED]);
}

pub fn in_a_wait_goes_to_the_resumer_and_destroys_the_coroutine<B: Backend>() {
    let log = Log::new();
    let script = log.script("a").call(log.script("b").suspend(park(|_k| panic!("oops"))));
    assert_eq!(panic_message(|| log.start::<B>(script)), "oops");
    log.expect(&["drop b", "drop a", "drop completion"]);
}

pub fn in_the_completion_goes_to_the_resumer<B: Backend>() {
    let (log, k) = (Log::new(), Slot::new());
    let completion = Callback(|_: Result<u32>| panic!("oops"));
    start_coroutine(B::body(log.script("a").suspend(k.park())), completion);
    assert_eq!(panic_message(|| k.take().resume(1)), "oops");
    log.expect(&["a got 1", "drop a"]);
}

pub fn in_the_destructor_of_a_callee_that_returns<B: Backend>() {
    let (log, k) = (Log::new(), Slot::new());
    let b = log.script("b").suspend(k.park()).on_drop(|| panic!("oops"));
    log.start::<B>(log.script("a").call(b));
    k.take().resume(1);
    log.expect(&["b got 1", "drop b", "drop a", PANICKED]);
}

pub fn in_a_destructor_during_destruction_spares_the_other_frames<B: Backend>() {
    let (log, k) = (Log::new(), Slot::new());
    let b = Adapted::body(log.script("b").suspend(k.park()).on_drop(|| panic!("oops")));
    log.start::<B>(log.script("a").suspend(call(b)));
    drop(k.take());
    log.expect(&["drop b", "drop a", "drop completion"]);
}

pub fn a_resumer_that_is_unwinding_does_not_disturb_the_coroutine<B: Backend>() {
    let (log, k) = (Log::new(), Slot::new());
    log.start::<B>(log.script("a").suspend(k.park()).suspend(k.park()));
    let first = k.take();
    let resumer = log.script("resumer").on_drop(|| first.resume(1)).run(|| panic!("oops"));
    log.start::<B>(resumer);
    log.expect(&["drop resumer", "a got 1", PANICKED]);
    k.take().resume(2);
    log.expect(&["a got 2", "drop a", "done 3"]);
}
