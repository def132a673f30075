//! Where a coroutine goes on when another thread resumes it.

use std::thread::{self, ThreadId};

use corobench_async::suspend;
use corobench_continuation::{Body, home};

use crate::support::{AfterGate, Gate, start};

#[inline(never)]
fn here() -> ThreadId {
    thread::current().id()
}

fn follows_its_resumer<B: Body<Output = ThreadId>>(body: impl FnOnce(Gate) -> B) {
    let coroutine = start(body);
    let resumer = coroutine.resume_elsewhere();
    assert_eq!(coroutine.value(), Some(resumer));
}

#[test]
fn stackless() {
    follows_its_resumer(|gate| corobench_stackless::body(AfterGate(gate, here)));
}

#[test]
#[allow(unsafe_code)]
fn stackful() {
    let coroutine =
        start(|gate| corobench_stackful::body(move |co| co.suspend(gate.wait()).map(|()| here())));
    coroutine.resume_elsewhere();
    assert_eq!(coroutine.value(), None);
    assert_eq!(home::run_pending(), 1);
    assert_eq!(coroutine.value(), Some(here()));

    // SAFETY: only the gate is alive across the suspension, and `here` is not inlined.
    follows_its_resumer(|gate| unsafe {
        corobench_stackful::migrating(move |co| co.suspend(gate.wait()).map(|()| here()))
    });
}

#[test]
fn r#async() {
    follows_its_resumer(|gate| {
        corobench_async::body(async move { suspend(gate.wait()).await.map(|()| here()) })
    });
}
