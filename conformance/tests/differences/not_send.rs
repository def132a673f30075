//! Holding an `Rc` across a suspension.

use std::rc::Rc;

use corobench_async::suspend;
use corobench_continuation::{Body, home};

use crate::support::{AfterGate, Gate, Program, start};

fn is_pinned<B: Body<Output = u8>>(body: impl FnOnce(Gate) -> B) {
    let coroutine = start(body);
    coroutine.resume_elsewhere();
    assert_eq!(coroutine.value(), None);
    home::run_pending();
    assert_eq!(coroutine.value(), Some(7));
}

#[test]
fn stackless() {
    let shared = Rc::new(7);
    is_pinned(|gate| corobench_stackless::local(AfterGate(gate, move || *shared)));

    let source = "
        struct Holder(std::rc::Rc<u8>);

        impl Frame for Holder {
            type Label = ();
            type Output = u8;
            const START: () = ();

            fn step<'c>(&mut self, co: Co<'c, Self>, (): ()) -> Step<'c, Self> { co.finish(*self.0) }
        }
        fn main() { body(Holder(7.into())); }";
    Program::new(module_path!(), "stackless", source)
        .is_refused("`Rc<u8>` cannot be sent between threads");
}

#[test]
fn stackful() {
    is_pinned(|gate| {
        corobench_stackful::body(move |co| {
            let shared = Rc::new(7);
            co.suspend(gate.wait())?;
            Ok(*shared)
        })
    });
}

#[test]
fn r#async() {
    is_pinned(|gate| {
        corobench_async::local(async move {
            let shared = Rc::new(7);
            suspend(gate.wait()).await?;
            Ok(*shared)
        })
    });

    let source = "
        fn main() {
            body(async {
                let shared = std::rc::Rc::new(7);
                suspend(park(|k| k.resume(()))).await?;
                Ok(*shared)
            });
        }";
    Program::new(module_path!(), "async", source)
        .is_refused("future cannot be sent between threads");
}
