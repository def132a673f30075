//! A coroutine on a thread of its own awaits a delayed `async_` on the IO dispatcher, and goes on
//! in its own thread.
//!
//! ```text
//! stackless
//! asking on the ui thread
//! answering on another thread
//! got 42 on the ui thread
//! stackful
//! asking on the ui thread
//! answering on another thread
//! got 42 on the ui thread
//! ```

use std::thread;
use std::time::Duration;

use corobench_continuation::{Body, Result};
use corobench_runtime::dispatch::{self, SingleThread};
use corobench_runtime::{CoroutineScope, GlobalScope, Start, delay, run_blocking};

const LATENCY: Duration = Duration::from_millis(10);

fn log(event: &str) {
    let is_ui = thread::current().name() == Some("ui");
    println!("{event} on {} thread", if is_ui { "the ui" } else { "another" });
}

mod stackful {
    use corobench_stackful::{Co, body};

    use super::*;

    fn answer(co: &mut Co<'_>) -> Result<u32> {
        co.suspend(delay(LATENCY))?;
        log("answering");
        Ok(42)
    }

    pub fn ask(co: &mut Co<'_>) -> Result<()> {
        log("asking");
        let pending = co.async_with(dispatch::io(), Start::Default, body(answer));
        log(&format!("got {}", co.suspend(pending.await_())?));
        Ok(())
    }
}

mod stackless {
    use corobench_stackless::{Co, Frame, Step, body};

    use super::*;

    /// The label of a frame that waits once, for a `T`.
    pub enum Label<T> {
        Start,
        Waited(Result<T>),
    }

    struct Answer;

    impl Frame for Answer {
        type Label = Label<()>;
        type Output = u32;
        const START: Label<()> = Label::Start;

        fn step<'c>(&mut self, co: Co<'c, Self>, label: Label<()>) -> Step<'c, Self> {
            match label {
                Label::Start => co.suspend(delay(LATENCY), Label::Waited),
                Label::Waited(delayed) => {
                    delayed?;
                    log("answering");
                    co.finish(42)
                }
            }
        }
    }

    pub struct Ask;

    impl Frame for Ask {
        type Label = Label<u32>;
        type Output = ();
        const START: Label<u32> = Label::Start;

        fn step<'c>(&mut self, co: Co<'c, Self>, label: Label<u32>) -> Step<'c, Self> {
            match label {
                Label::Start => {
                    log("asking");
                    let pending = co.async_with(dispatch::io(), Start::Default, body(Answer));
                    co.suspend(pending.await_(), Label::Waited)
                }
                Label::Waited(answer) => {
                    log(&format!("got {}", answer?));
                    co.finish(())
                }
            }
        }
    }
}

fn show(style: &str, ask: impl Body<Output = ()>) -> Result<()> {
    println!("{style}");
    let ui = SingleThread::new("ui");
    let job = GlobalScope.launch_with(ui.dispatcher(), Start::Default, ask);
    run_blocking(corobench_stackful::body(move |co| co.suspend(job.join())))
}

pub(crate) fn main() -> Result<()> {
    show("stackless", corobench_stackless::body(stackless::Ask))?;
    show("stackful", corobench_stackful::body(stackful::ask))
}
