//! An interceptor that logs every resume, and hops to a new thread for it. A state machine follows
//! it. A stack goes back to the thread that first ran it, unless it was made by the `unsafe`
//! constructor.
//!
//! ```text
//! stackless
//! resume goes to hop 1
//! running on hop 1
//! resume goes to hop 2
//! running on hop 2
//! stackful
//! resume goes to hop 1
//! running on hop 1
//! resume goes to hop 2
//! running on hop 1
//! stackful, migrating
//! resume goes to hop 1
//! running on hop 1
//! resume goes to hop 2
//! running on hop 2
//! ```

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::thread;

use corobench_continuation::{
    Body, Continuation, Interception, Interceptor, Operation, Result, ResumeKind, Runnable,
    block_on_with, home, park,
};
use corobench_stackless::{Co, Frame, Step};

#[derive(Default)]
struct Hopper {
    hops: AtomicU32,
}

impl Interceptor for Hopper {
    fn resume(&self, runnable: Runnable, _: ResumeKind) -> Option<Runnable> {
        let name = format!("hop {}", self.hops.fetch_add(1, Relaxed) + 1);
        println!("resume goes to {name}");
        let hop = || {
            home::keep_census();
            runnable.run();
            // A stack that started here can run nowhere else, so the thread stays until it has ended.
            while home::resident_count() > 0 {
                if home::run_pending() == 0 {
                    thread::park();
                }
            }
        };
        thread::Builder::new().name(name).spawn(hop).expect("a thread can be started");
        None
    }
}

/// Suspends, and resumes at once through the interceptor.
fn pause() -> impl Operation<Output = ()> {
    park(|k| k.intercepted().resume(()))
}

// It reads thread-locals, which a function that migrates must not do itself.
#[inline(never)]
fn log() {
    println!("running on {}", thread::current().name().unwrap_or("?"));
}

fn travel(co: &mut corobench_stackful::Co<'_>) -> Result<()> {
    log();
    co.suspend(pause())?;
    log();
    Ok(())
}

/// [`travel`] on a stack that follows the interceptor.
#[allow(unsafe_code)]
fn migrating_travel() -> impl Body<Output = ()> {
    // SAFETY: no value is alive across the suspension, and only `log` uses thread-locals.
    unsafe {
        corobench_stackful::migrating(|co| {
            log();
            co.suspend(pause())?;
            log();
            Ok(())
        })
    }
}

/// [`travel`] as a state machine.
struct Travel;

enum Label {
    Start,
    Paused(Result<()>),
}

impl Frame for Travel {
    type Label = Label;
    type Output = ();
    const START: Label = Label::Start;

    fn step<'c>(&mut self, co: Co<'c, Self>, label: Label) -> Step<'c, Self> {
        match label {
            Label::Start => {
                log();
                co.suspend(pause(), Label::Paused)
            }
            Label::Paused(paused) => {
                paused?;
                log();
                co.finish(())
            }
        }
    }
}

fn show(style: &str, travel: impl Body<Output = ()>) -> Result<()> {
    println!("{style}");
    block_on_with(Interception::new(Hopper::default()), travel)
}

pub(crate) fn main() -> Result<()> {
    show("stackless", corobench_stackless::body(Travel))?;
    show("stackful", corobench_stackful::body(travel))?;
    show("stackful, migrating", migrating_travel())
}
