//! A program whose profile says `panic = "abort"`.

use crate::support::Program;

/// Needs `waiting(action)`: a body that gives `action` its continuation, and divides 49 by what it
/// is resumed with.
const MAIN: &str = r#"
    fn main() {
        eprintln!("{:?}", block_on(waiting(|k| k.resume(7))).ok());
        eprintln!("{}", block_on(waiting(drop)).unwrap_err().is::<errors::Destroyed>());
        let _ = block_on(waiting(|k| k.resume(0)));
    }"#;

fn works_until_it_panics(backend: &str, waiting: &str) {
    let program = Program::new(module_path!(), backend, &[waiting, MAIN].concat());
    let stderr = program.with_panic_abort().aborts();
    assert!(stderr.contains("Some(7)\ntrue\n") && stderr.contains("divide by zero"), "{stderr}");
}

#[test]
fn stackless() {
    let waiting = "
        struct Waiting(fn(Suspended<u8>));

        impl Frame for Waiting {
            type Label = Option<Result<u8>>;
            type Output = u8;
            const START: Self::Label = None;

            fn step<'c>(&mut self, co: Co<'c, Self>, label: Self::Label) -> Step<'c, Self> {
                match label {
                    None => co.suspend(park(self.0), Some),
                    Some(number) => co.finish(49 / number?),
                }
            }
        }
        fn waiting(action: fn(Suspended<u8>)) -> impl Body<Output = u8> { body(Waiting(action)) }";
    works_until_it_panics("stackless", waiting);
}

#[test]
fn stackful() {
    let program = Program::new(module_path!(), "stackful", "fn main() {}");
    program.with_panic_abort().is_refused(r#"corobench-stackful needs `panic = "unwind"`"#);
}

#[test]
fn r#async() {
    let waiting = "
        fn waiting(action: fn(Suspended<u8>)) -> impl Body<Output = u8> {
            body(async move { Ok(49 / suspend(park(action)).await?) })
        }";
    works_until_it_panics("async", waiting);
}
