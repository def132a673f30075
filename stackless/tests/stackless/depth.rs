//! Chains of calls that are far deeper than the native stack.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use corobench_continuation::{Continuation, Result, Suspended};
use corobench_stackless::{Co, Frame, Step, body};
use corobench_testkit::{Log, PANICKED, Slot, allocations, boom, on_small_thread};

const MILLION: u32 = 1_000_000;

/// What the innermost frame is resumed with.
enum Order {
    Return,
    Again,
    Panic,
}

struct Shared {
    /// If there is none, the innermost frame returns at once.
    k: Option<Slot<Suspended<Order>>>,
    steps: AtomicU32,
    /// How many frames have dropped in the right order.
    dropped: AtomicU32,
}

// fun descend(below) = if (below > 0) descend(below - 1) + 1 else { while (park() == Again) {}; 0 }
struct Descend {
    below: u32,
    shared: Arc<Shared>,
}

enum Label {
    Start,
    Returned(Result<u32>),
    Ordered(Result<Order>),
}

impl Frame for Descend {
    type Label = Label;
    type Output = u32;
    const START: Label = Label::Start;

    fn step<'c>(&mut self, co: Co<'c, Self>, label: Label) -> Step<'c, Self> {
        self.shared.steps.fetch_add(1, Relaxed);
        match (label, &self.shared.k) {
            (Label::Start, _) if self.below > 0 => {
                let callee = Self { below: self.below - 1, shared: self.shared.clone() };
                co.call(callee, Label::Returned)
            }
            (Label::Start, Some(k)) => co.suspend(k.park(), Label::Ordered),
            (Label::Start, None) => co.finish(0),
            (Label::Returned(depth), _) => co.finish(depth? + 1),
            (Label::Ordered(order), _) => match order? {
                Order::Return => co.finish(0),
                Order::Again => co.goto(Label::Start),
                Order::Panic => panic!("oops"),
            },
        }
    }
}

impl Drop for Descend {
    fn drop(&mut self) {
        let _ = self.shared.dropped.compare_exchange(self.below, self.below + 1, Relaxed, Relaxed);
    }
}

fn start(log: &Log, depth: u32, k: Option<Slot<Suspended<Order>>>) -> Arc<Shared> {
    let shared = Arc::new(Shared { k, steps: 0.into(), dropped: 0.into() });
    log.start_body(body(Descend { below: depth, shared: shared.clone() }));
    shared
}

/// Has `end` end a chain of a million calls, and returns how many steps that took.
fn end_a_million(end: fn(Suspended<Order>), outcome: &str) -> u32 {
    on_small_thread(|| {
        let (log, k) = (Log::new(), Slot::new());
        let shared = start(&log, MILLION, Some(k.clone()));
        assert_eq!((shared.steps.swap(0, Relaxed), shared.dropped.load(Relaxed)), (MILLION + 1, 0));
        end(k.take());
        log.expect(&[outcome]);
        assert_eq!((shared.dropped.load(Relaxed), Arc::strong_count(&shared)), (MILLION + 1, 1));
        shared.steps.load(Relaxed)
    })
}

#[test]
fn a_million_calls_return() {
    assert_eq!(end_a_million(|k| k.resume(Order::Return), "done 1000000"), MILLION + 1);
}

#[test]
fn a_million_calls_throw() {
    assert_eq!(end_a_million(|k| k.resume_with_exception(boom()), "failed: boom"), MILLION + 1);
}

#[test]
fn a_million_calls_drop() {
    assert_eq!(end_a_million(drop, "drop completion"), 0);
}

#[test]
fn a_million_calls_panic() {
    assert_eq!(end_a_million(|k| k.resume(Order::Panic), PANICKED), 1);
}

#[test]
fn a_million_calls_return_without_ever_suspending() {
    on_small_thread(|| {
        let log = Log::new();
        assert_eq!(start(&log, MILLION, None).dropped.load(Relaxed), MILLION + 1);
        log.expect(&["done 1000000"]);
    });
}

#[test]
fn a_switch_steps_only_the_innermost_frame_and_allocates_nothing() {
    for depth in [0, 1, 1000] {
        let k = Slot::new();
        let shared = start(&Log::new(), depth, Some(k.clone()));
        shared.steps.store(0, Relaxed);
        assert_eq!(allocations(|| (0..100).for_each(|_| k.take().resume(Order::Again))), 0);
        assert_eq!(shared.steps.load(Relaxed), 200);
        drop(k.take());
    }
}

#[test]
fn a_callee_moves_to_the_heap_only_if_it_suspends() {
    let count = |depth, suspends: bool| {
        on_small_thread(|| {
            let (log, k) = (Log::new(), Slot::new());
            let count = allocations(|| drop(start(&log, depth, suspends.then(|| k.clone()))));
            if suspends {
                drop(k.take());
            }
            count
        })
    };
    assert_eq!(count(4, false), count(0, false));
    assert_eq!(count(4, true), count(0, true) + 4);
}
