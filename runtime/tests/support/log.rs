//! The order of events. Unlike the testkit's, this log does not say which thread they were on.

use std::mem;
use std::sync::{Arc, Mutex};

use corobench_continuation::lock;
use corobench_runtime::ExceptionHandler;

/// What happened, in order.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    pub fn push(&self, event: impl ToString) {
        lock(&self.0).push(event.to_string());
    }

    /// The events since the last call, separated by commas.
    pub fn take(&self) -> String {
        mem::take(&mut *lock(&self.0)).join(", ")
    }

    /// A value that logs `drop NAME`.
    pub fn value(&self, name: impl ToString) -> Value {
        Value { name: name.to_string(), log: self.clone() }
    }

    /// A handler that logs `unhandled MESSAGE`.
    pub fn handler(&self) -> ExceptionHandler {
        let log = self.clone();
        ExceptionHandler::new(move |_, failure| log.push(format!("unhandled {failure}")))
    }
}

pub struct Value {
    pub name: String,
    log: Log,
}

impl Drop for Value {
    fn drop(&mut self) {
        self.log.push(format!("drop {}", self.name));
    }
}
