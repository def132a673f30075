//! Three concurrent requests, merged. In virtual time, they take exactly as long as the slowest.
//!
//! ```text
//! stackless
//! friends answered
//! photos answered
//! profile answered
//! profile + friends + photos after 300ms
//! stackful
//! friends answered
//! photos answered
//! profile answered
//! profile + friends + photos after 300ms
//! ```

use std::time::Duration;

use corobench_continuation::{Body, Result};
use corobench_runtime::dispatch::TestScheduler;
use corobench_runtime::{CoroutineScope, await_all, delay};

#[derive(Clone, Copy)]
struct Request {
    name: &'static str,
    latency: Duration,
}

const REQUESTS: [Request; 3] = [
    Request { name: "profile", latency: Duration::from_millis(300) },
    Request { name: "friends", latency: Duration::from_millis(100) },
    Request { name: "photos", latency: Duration::from_millis(200) },
];

mod stackful {
    use corobench_stackful::{Co, body};

    use super::*;

    fn send(co: &mut Co<'_>, request: Request) -> Result<&'static str> {
        co.suspend(delay(request.latency))?;
        println!("{} answered", request.name);
        Ok(request.name)
    }

    pub fn merge(co: &mut Co<'_>) -> Result<String> {
        let pending = REQUESTS.map(|request| co.async_(body(move |co| send(co, request))));
        Ok(co.suspend(await_all(pending))?.join(" + "))
    }
}

mod stackless {
    use corobench_stackless::{Co, Frame, Step, body};

    use super::*;

    struct Sending(Request);

    enum SendingLabel {
        Start,
        Delayed(Result<()>),
    }

    impl Frame for Sending {
        type Label = SendingLabel;
        type Output = &'static str;
        const START: SendingLabel = SendingLabel::Start;

        fn step<'c>(&mut self, co: Co<'c, Self>, label: SendingLabel) -> Step<'c, Self> {
            match label {
                SendingLabel::Start => co.suspend(delay(self.0.latency), SendingLabel::Delayed),
                SendingLabel::Delayed(delayed) => {
                    delayed?;
                    println!("{} answered", self.0.name);
                    co.finish(self.0.name)
                }
            }
        }
    }

    pub struct Merge;

    pub enum MergeLabel {
        Start,
        Answered(Result<Vec<&'static str>>),
    }

    impl Frame for Merge {
        type Label = MergeLabel;
        type Output = String;
        const START: MergeLabel = MergeLabel::Start;

        fn step<'c>(&mut self, co: Co<'c, Self>, label: MergeLabel) -> Step<'c, Self> {
            match label {
                MergeLabel::Start => {
                    let pending = REQUESTS.map(|request| co.async_(body(Sending(request))));
                    co.suspend(await_all(pending), MergeLabel::Answered)
                }
                MergeLabel::Answered(answers) => co.finish(answers?.join(" + ")),
            }
        }
    }
}

fn show(style: &str, merge: impl Body<Output = String>) -> Result<()> {
    println!("{style}");
    let scheduler = TestScheduler::new();
    let merged = scheduler.run(merge)?;
    println!("{merged} after {:?}", scheduler.now());
    Ok(())
}

pub(crate) fn main() -> Result<()> {
    show("stackless", corobench_stackless::body(stackless::Merge))?;
    show("stackful", corobench_stackful::body(stackful::merge))
}
