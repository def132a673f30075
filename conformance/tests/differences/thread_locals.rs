//! Reading a thread-local after another thread has resumed the coroutine.

use std::cell::Cell;

use corobench_async::suspend;
use corobench_continuation::{Body, home};

use crate::support::{AfterGate, Gate, start};

thread_local!(static OWNER: Cell<&'static str> = const { Cell::new("another thread") });

fn owner_seen_by<B: Body<Output = &'static str>>(body: impl FnOnce(Gate) -> B) -> &'static str {
    OWNER.set("the first thread");
    let coroutine = start(body);
    coroutine.resume_elsewhere();
    home::run_pending();
    coroutine.value().unwrap()
}

#[test]
fn stackless() {
    let owner = owner_seen_by(|gate| corobench_stackless::body(AfterGate(gate, || OWNER.get())));
    assert_eq!(owner, "another thread");
}

#[test]
fn stackful() {
    let owner = owner_seen_by(|gate| {
        corobench_stackful::body(move |co| co.suspend(gate.wait()).map(|()| OWNER.get()))
    });
    assert_eq!(owner, "the first thread");
}

#[test]
fn r#async() {
    let owner = owner_seen_by(|gate| {
        corobench_async::body(async move { suspend(gate.wait()).await.map(|()| OWNER.get()) })
    });
    assert_eq!(owner, "another thread");
}
