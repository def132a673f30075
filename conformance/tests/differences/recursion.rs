//! A function that calls itself `depth` times, suspends at the bottom, and counts on the way back.

use std::hint::black_box;
use std::pin::Pin;
use std::thread;

use corobench_async::suspend;
use corobench_continuation::{AnyBody, Result, call, erase_body};
use corobench_stackful::{Builder, StackSize};
use corobench_stackless::{Co, Frame, Step};

use crate::support::{Gate, Label, aborts, start};

const MILLION: u32 = 1_000_000;

/// Whatever `RUST_MIN_STACK` says.
fn on_a_small_thread(code: fn() -> u32) -> u32 {
    thread::Builder::new().stack_size(256 << 10).spawn(code).unwrap().join().unwrap()
}

#[test]
fn stackless() {
    struct Descend(Gate, u32);

    impl Frame for Descend {
        type Label = Label<u32>;
        type Output = u32;
        const START: Label<u32> = Label::Start;

        fn step<'c>(&mut self, co: Co<'c, Self>, label: Label<u32>) -> Step<'c, Self> {
            match label {
                Label::Start if self.1 == 0 => co.suspend(self.0.wait(), |resumed: Result<()>| {
                    Label::Resumed(resumed.map(|()| 0))
                }),
                Label::Start => co
                    .call(Descend(self.0.clone(), self.1 - 1), |below: Result<u32>| {
                        Label::Resumed(below.map(|count| count + 1))
                    }),
                Label::Resumed(count) => co.finish(count?),
            }
        }
    }
    let count = || start(|gate| corobench_stackless::body(Descend(gate, MILLION))).finish();
    assert_eq!(on_a_small_thread(count), MILLION);
}

#[test]
fn stackful() {
    fn descend(co: &mut corobench_stackful::Co<'_>, gate: &Gate, depth: u32) -> Result<u32> {
        match depth {
            0 => co.suspend(gate.wait()).map(|()| 0),
            _ => Ok(black_box(descend(co, gate, depth - 1))? + 1),
        }
    }
    const DEPTH: u32 = 50_000;
    let count =
        |stack: Builder| start(|gate| stack.body(move |co| descend(co, &gate, DEPTH))).finish();

    let stderr = aborts("recursion::stackful", || _ = count(Builder::new()));
    assert!(stderr.contains("stack overflow") && stderr.contains("256 KiB"), "{stderr}");
    assert_eq!(count(Builder::new().stack_size(StackSize::at_least(64 << 20))), DEPTH);
}

#[test]
fn r#async() {
    fn boxed(gate: Gate, depth: u32) -> Pin<Box<dyn Future<Output = Result<u32>> + Send>> {
        Box::pin(async move {
            match depth {
                0 => suspend(gate.wait()).await.map(|()| 0),
                _ => Ok(boxed(gate, depth - 1).await? + 1),
            }
        })
    }
    fn called(gate: Gate, depth: u32) -> AnyBody<u32> {
        erase_body(corobench_async::body(async move {
            match depth {
                0 => suspend(gate.wait()).await.map(|()| 0),
                _ => Ok(suspend(call(called(gate, depth - 1))).await? + 1),
            }
        }))
    }
    const DEPTH: u32 = 100_000;

    let stderr = aborts("recursion::r#async", || {
        on_a_small_thread(|| start(|gate| corobench_async::body(boxed(gate, DEPTH))).finish());
    });
    assert!(stderr.contains("has overflowed its stack"), "{stderr}");
    assert_eq!(on_a_small_thread(|| start(|gate| called(gate, DEPTH)).finish()), DEPTH);
}
