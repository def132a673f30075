//! Resuming a coroutine by hand.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, ThreadId};

use corobench_continuation::{
    Body, Callback, Continuation, Operation, Result, Suspended, park, start_coroutine,
};
use corobench_stackless::{Co, Frame, Step};

/// Where a coroutine waits for its test.
#[derive(Clone)]
pub struct Gate(Sender<Suspended<()>>);

impl Gate {
    pub fn wait(&self) -> impl Operation<Output = ()> + Send + use<> {
        let parked = self.0.clone();
        park(move |k| parked.send(k).unwrap())
    }
}

/// A coroutine that has started.
pub struct Started<T> {
    parked: Receiver<Suspended<()>>,
    ended: Receiver<Result<T>>,
}

/// Starts the body on this thread.
pub fn start<B: Body<Output: Send>>(body: impl FnOnce(Gate) -> B) -> Started<B::Output> {
    let (gate, parked) = channel();
    let (end, ended) = channel();
    start_coroutine(body(Gate(gate)), Callback(move |result| end.send(result).unwrap()));
    Started { parked, ended }
}

impl<T> Started<T> {
    pub fn continuation(&self) -> Suspended<()> {
        self.parked.try_recv().expect("it waits at the gate")
    }

    /// Resumes it from a new thread, and says which that was.
    pub fn resume_elsewhere(&self) -> ThreadId {
        let k = self.continuation();
        let resumer = thread::spawn(|| k.resume(()));
        let id = resumer.thread().id();
        resumer.join().unwrap();
        id
    }

    /// Its value, if it has ended.
    pub fn value(&self) -> Option<T> {
        self.ended.try_recv().ok().map(Result::unwrap)
    }

    /// Resumes it here until it ends.
    pub fn finish(self) -> T {
        loop {
            match self.value() {
                Some(value) => return value,
                None => self.continuation().resume(()),
            }
        }
    }
}

/// The label of a frame that waits once.
pub enum Label<T = ()> {
    Start,
    Resumed(Result<T>),
}

/// The frame of `gate.wait(); return then()`.
pub struct AfterGate<F>(pub Gate, pub F);

impl<T: 'static, F: FnMut() -> T + 'static> Frame for AfterGate<F> {
    type Label = Label;
    type Output = T;
    const START: Label = Label::Start;

    fn step<'c>(&mut self, co: Co<'c, Self>, label: Label) -> Step<'c, Self> {
        match label {
            Label::Start => co.suspend(self.0.wait(), Label::Resumed),
            Label::Resumed(resumed) => resumed.and_then(|()| co.finish(self.1())),
        }
    }
}
