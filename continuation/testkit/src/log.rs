//! The order of events, as text.

use std::fmt::{self, Debug, Display};
use std::mem;
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};

use corobench_continuation::{
    Body, Context, Continuation, Result, completion, lock, start_coroutine,
};

use crate::{Backend, Script};

/// Events in order. One from any thread but the log's own ends in ` elsewhere`. Clones share them.
#[derive(Clone, Debug)]
pub struct Log {
    events: Arc<Mutex<Vec<String>>>,
    thread: ThreadId,
}

impl Log {
    /// An empty log that belongs to this thread.
    #[expect(clippy::new_without_default)]
    pub fn new() -> Self {
        Self { events: Arc::default(), thread: thread::current().id() }
    }

    /// Records `event`.
    pub fn push(&self, event: impl Display) {
        let place = if thread::current().id() == self.thread { "" } else { " elsewhere" };
        lock(&self.events).push(format!("{event}{place}"));
    }

    /// Removes the events so far.
    pub fn take(&self) -> Vec<String> {
        mem::take(&mut lock(&self.events))
    }

    /// Asserts that exactly `events` have happened since the last call.
    #[track_caller]
    pub fn expect(&self, events: &[&str]) {
        assert_eq!(self.take(), events);
    }

    /// A value that records `drop NAME`.
    pub fn local(&self, name: impl Display) -> OnDrop {
        let (log, event) = (self.clone(), format!("drop {name}"));
        OnDrop::new(move || log.push(event))
    }

    /// A function that does nothing yet.
    pub fn script(&self, name: &'static str) -> Script {
        Script::new(self, name)
    }

    /// A completion that records `done VALUE`, `failed: MESSAGE` or `drop completion`.
    pub fn completion<T: Debug + 'static, C: Into<Context>>(
        &self,
        context: C,
    ) -> impl Continuation<T> + Send + use<T, C> {
        let (log, mut unused) = (self.clone(), self.local("completion"));
        completion(context, move |result: Result<T>| {
            unused.disarm();
            match result {
                Ok(value) => log.push(format!("done {value:?}")),
                Err(exception) => log.push(format!("failed: {exception}")),
            }
        })
    }

    /// Starts `body` with an empty context and a [completion](Self::completion).
    pub fn start_body(&self, body: impl Body<Output: Debug>) {
        start_coroutine(body, self.completion(Context::empty()));
    }

    /// Starts `script` on the backend `B`.
    pub fn start<B: Backend>(&self, script: Script) {
        self.start_body(B::body(script));
    }
}

/// Runs a closure as its destructor.
pub struct OnDrop(Option<Box<dyn FnOnce() + Send>>);

impl OnDrop {
    /// The value whose destructor is `code`.
    pub fn new(code: impl FnOnce() + Send + 'static) -> Self {
        Self(Some(Box::new(code)))
    }

    fn disarm(&mut self) {
        self.0 = None;
    }
}

impl Drop for OnDrop {
    fn drop(&mut self) {
        if let Some(code) = self.0.take() {
            code();
        }
    }
}

impl Debug for OnDrop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("OnDrop")
    }
}
