//! `Start::Undispatched` on a thread that the coroutine's dispatcher does not own.

use std::thread::{self, ThreadId};

use corobench_async::suspend;
use corobench_continuation::errors::ForeignThread;
use corobench_continuation::{Body, Result, block_on, from_function};
use corobench_runtime::dispatch::SingleThread;
use corobench_runtime::{CoroutineScope, GlobalScope, Start, yield_now};
use corobench_stackless::{Co, Frame, Step};

use crate::support::Label;

/// The thread before a yield, and the name of the thread after it.
type Journey = (ThreadId, String);

fn name() -> String {
    thread::current().name().unwrap().to_owned()
}

fn start_undispatched(body: impl Body<Output = Journey>) -> Result<Journey> {
    let foreign = SingleThread::new("foreign");
    let journey = GlobalScope.async_with(foreign.dispatcher(), Start::Undispatched, body);
    block_on(from_function(|| journey.await_()))
}

#[test]
fn stackless() {
    struct Travel(Option<ThreadId>);

    impl Frame for Travel {
        type Label = Label;
        type Output = Journey;
        const START: Label = Label::Start;

        fn step<'c>(&mut self, co: Co<'c, Self>, label: Label) -> Step<'c, Self> {
            let first = *self.0.get_or_insert(thread::current().id());
            match label {
                Label::Start => co.suspend(yield_now(), Label::Resumed),
                Label::Resumed(resumed) => resumed.and_then(|()| co.finish((first, name()))),
            }
        }
    }
    let journey = start_undispatched(corobench_stackless::body(Travel(None)));
    assert_eq!(journey, Ok((thread::current().id(), "foreign".into())));
}

#[test]
fn stackful() {
    let journey = start_undispatched(corobench_stackful::body(|_| panic!("the body ran")));
    assert!(journey.unwrap_err().is::<ForeignThread>());
}

#[test]
fn r#async() {
    let journey = start_undispatched(corobench_async::body(async {
        let first = thread::current().id();
        suspend(yield_now()).await?;
        Ok((first, name()))
    }));
    assert_eq!(journey, Ok((thread::current().id(), "foreign".into())));
}
