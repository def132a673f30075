//! A coroutine with a receiver and no dispatcher, resumed from a plain thread. A state machine goes
//! on in that thread. A stack is posted to its home, which runs it when it looks at its mailbox.
//!
//! ```text
//! stackless
//! the till opens with 100 on the main thread
//! the till closes with 125 on the customer's thread
//! completed with Ok(125)
//! the main thread looks at its mailbox
//! stackful
//! the till opens with 100 on the main thread
//! the main thread looks at its mailbox
//! the till closes with 125 on the main thread
//! completed with Ok(125)
//! ```

use std::sync::mpsc::{Sender, channel};
use std::thread;

use corobench_continuation::{
    Body, Callback, Continuation, Operation, Result, Suspended,
    create_coroutine_unintercepted_with, home, park,
};
use corobench_stackless::{Co, Frame, Step};

/// The receiver: `this` in Kotlin's `suspend Till.() -> Int`.
struct Till {
    cash: u32,
    counter: Sender<Suspended<u32>>,
}

impl Till {
    fn payment(&self) -> impl Operation<Output = u32> + use<> {
        let counter = self.counter.clone();
        park(move |k| counter.send(k).expect("the shop is open"))
    }

    fn log(&self, event: &str) {
        let is_customer = thread::current().name() == Some("customer");
        let place = if is_customer { "the customer's" } else { "the main" };
        println!("the till {event} with {} on {place} thread", self.cash);
    }
}

fn serve(co: &mut corobench_stackful::Co<'_>, mut till: Till) -> Result<u32> {
    till.log("opens");
    till.cash += co.suspend(till.payment())?;
    till.log("closes");
    Ok(till.cash)
}

/// [`serve`] as a state machine.
struct Serve(Till);

enum Label {
    Start,
    Paid(Result<u32>),
}

impl Frame for Serve {
    type Label = Label;
    type Output = u32;
    const START: Label = Label::Start;

    fn step<'c>(&mut self, co: Co<'c, Self>, label: Label) -> Step<'c, Self> {
        let Serve(till) = self;
        match label {
            Label::Start => {
                till.log("opens");
                co.suspend(till.payment(), Label::Paid)
            }
            Label::Paid(payment) => {
                till.cash += payment?;
                till.log("closes");
                co.finish(till.cash)
            }
        }
    }
}

fn show<B: Body<Output = u32>>(style: &str, serve: impl FnOnce(Till) -> B) -> Result<()> {
    println!("{style}");
    let (counter, waiting) = channel();
    let completion = Callback(|result| println!("completed with {result:?}"));
    create_coroutine_unintercepted_with(serve, Till { cash: 100, counter }, completion).resume(());

    let k = waiting.recv()?;
    let customer = thread::Builder::new().name("customer".into()).spawn(|| k.resume(25))?;
    customer.join().expect("the customer does not panic");
    println!("the main thread looks at its mailbox");
    home::run_pending();
    Ok(())
}

pub(crate) fn main() -> Result<()> {
    show("stackless", |till| corobench_stackless::body(Serve(till)))?;
    show("stackful", |till| corobench_stackful::body(|co| serve(co, till)))
}
