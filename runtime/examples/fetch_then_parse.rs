//! One suspending function after another, each on the dispatcher that suits it.
//!
//! ```text
//! stackless
//! fetched "3 14 25"
//! parsed [3, 14, 25]
//! stackful
//! fetched "3 14 25"
//! parsed [3, 14, 25]
//! ```

use std::thread;
use std::time::Duration;

use corobench_continuation::{Context, Operation, Result, from_function, inspect};
use corobench_runtime::{dispatch, run_blocking, with_context};
use corobench_stackless::{Co, Frame, Step};

/// Runs code that never suspends on `dispatcher`. It needs no backend.
fn compute_on<T: Send + 'static>(
    dispatcher: Context,
    code: impl FnOnce() -> Result<T> + Send + 'static,
) -> impl Operation<Output = T> {
    with_context(dispatcher, from_function(|| inspect(|_| code())))
}

fn fetch() -> impl Operation<Output = String> {
    compute_on(dispatch::io(), || {
        // A blocking call.
        thread::sleep(Duration::from_millis(10));
        Ok("3 14 25".into())
    })
}

fn parse(text: String) -> impl Operation<Output = Vec<u32>> {
    compute_on(dispatch::default(), move || text.split(' ').map(|word| Ok(word.parse()?)).collect())
}

fn load(co: &mut corobench_stackful::Co<'_>) -> Result<Vec<u32>> {
    let text = co.suspend(fetch())?;
    println!("fetched {text:?}");
    co.suspend(parse(text))
}

/// [`load`] as a state machine.
struct Load;

enum Label {
    Start,
    Fetched(Result<String>),
    Parsed(Result<Vec<u32>>),
}

impl Frame for Load {
    type Label = Label;
    type Output = Vec<u32>;
    const START: Label = Label::Start;

    fn step<'c>(&mut self, co: Co<'c, Self>, label: Label) -> Step<'c, Self> {
        match label {
            Label::Start => co.suspend(fetch(), Label::Fetched),
            Label::Fetched(text) => {
                let text = text?;
                println!("fetched {text:?}");
                co.suspend(parse(text), Label::Parsed)
            }
            Label::Parsed(numbers) => co.finish(numbers?),
        }
    }
}

pub(crate) fn main() -> Result<()> {
    println!("stackless");
    println!("parsed {:?}", run_blocking(corobench_stackless::body(Load))?);
    println!("stackful");
    println!("parsed {:?}", run_blocking(corobench_stackful::body(load))?);
    Ok(())
}
