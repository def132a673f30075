//! Lending a local to a callee that suspends.

use corobench_async::suspend;
use corobench_continuation::Result;

use crate::support::{Gate, Program, start};

#[test]
fn stackless() {
    let source = "
        struct Append<'a>(&'a mut String);

        // A frame is 'static, so no other lifetime will do.
        impl Frame for Append<'static> {
            type Label = ();
            type Output = ();
            const START: () = ();

            fn step<'c>(&mut self, _: Co<'c, Self>, (): ()) -> Step<'c, Self> { loop {} }
        }

        fn step<'c, F: Frame<Label = Result<()>>>(text: &mut String, co: Co<'c, F>) -> Step<'c, F> {
            co.call(Append(text), |appended| appended)
        }
        fn main() {}";
    Program::new(module_path!(), "stackless", source)
        .is_refused("`text` escapes the function body");
}

#[test]
fn stackful() {
    fn append(co: &mut corobench_stackful::Co<'_>, gate: &Gate, text: &mut String) -> Result<()> {
        co.suspend(gate.wait())?;
        text.push('b');
        Ok(())
    }
    let coroutine = start(|gate| {
        corobench_stackful::body(move |co| {
            let mut text = String::from("a");
            append(co, &gate, &mut text)?;
            Ok(text)
        })
    });
    assert_eq!(coroutine.finish(), "ab");
}

#[test]
fn r#async() {
    async fn append(gate: &Gate, text: &mut String) -> Result<()> {
        suspend(gate.wait()).await?;
        text.push('b');
        Ok(())
    }
    let coroutine = start(|gate| {
        corobench_async::body(async move {
            let mut text = String::from("a");
            append(&gate, &mut text).await?;
            Ok(text)
        })
    });
    assert_eq!(coroutine.finish(), "ab");
}
