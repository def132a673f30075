//! A dispatcher that only keeps its tasks, so that a test decides their fate.

use std::collections::VecDeque;
use std::sync::Arc;
#[cfg(not(corobench_loom))]
use std::sync::Mutex;

use corobench_continuation::Context;
use corobench_runtime::dispatch::{Dispatcher, Task};
#[cfg(corobench_loom)]
use loom::sync::Mutex;

#[derive(Clone, Default)]
pub struct Held(Arc<Mutex<VecDeque<Task>>>);

impl Dispatcher for Held {
    fn dispatch(&self, task: Task) {
        self.0.lock().unwrap().push_back(task);
    }
}

impl Held {
    pub fn new() -> (Self, Context) {
        let held = Self::default();
        (held.clone(), held.into_context())
    }

    pub fn take(&self) -> Option<Task> {
        self.0.lock().unwrap().pop_front()
    }

    /// Runs tasks until there are none, and returns how many that was.
    pub fn run_all(&self) -> usize {
        std::iter::from_fn(|| self.take()).map(Task::run).count()
    }
}
