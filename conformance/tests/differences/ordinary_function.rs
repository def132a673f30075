//! Suspending in the closure of an iterator adaptor.

use crate::support::{Program, start};

#[test]
fn stackless() {
    let source = "
        fn step<'c, F: Frame<Label = Result<u32>>>(co: Co<'c, F>) {
            (1..=3).for_each(|n| drop(co.suspend(park(move |k| k.resume(n)), |n| n)));
        }
        fn main() {}";
    Program::new(module_path!(), "stackless", source).is_refused("E0507]: cannot move out of `co`");
}

#[test]
fn stackful() {
    let coroutine = start(|gate| {
        corobench_stackful::body(move |co| {
            (1..=3).map(|n| co.suspend(gate.wait()).map(|()| n)).sum()
        })
    });
    assert_eq!(coroutine.value(), None::<u32>);
    assert_eq!(coroutine.finish(), 6);
}

#[test]
fn r#async() {
    let source = "
        async fn each() {
            (1..=3).for_each(|n: u32| drop(suspend(park(move |k| k.resume(n))).await));
        }
        fn main() {}";
    Program::new(module_path!(), "async", source).is_refused("E0728]: `await` is only allowed");
}
