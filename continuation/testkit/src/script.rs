//! Suspending functions as data, so that one test runs on every backend.

use std::collections::VecDeque;

use corobench_continuation::{Operation, Result};

use crate::{AnyOperation, Enclosure, Log, OnDrop};

/// One call of a function that does its acts in turn, and returns the sum of their values.
///
/// It records `NAME got VALUE` or `NAME caught MESSAGE` after each act, rethrows what it has caught,
/// and records `drop NAME` when it goes away.
pub struct Script {
    locals: Vec<OnDrop>,
    lines: VecDeque<Line>,
    log: Log,
    name: &'static str,
    sum: u32,
}

enum Line {
    Plain(Box<dyn FnOnce() + Send>),
    Act(Act),
}

/// What a [`Backend`](crate::Backend) does in its own way.
pub enum Act {
    /// Suspend on the operation.
    Suspend(AnyOperation),
    /// Call another function.
    Call(Script),
    /// Call another function within the scope.
    Within(Enclosure, Script),
}

impl Script {
    pub(crate) fn new(log: &Log, name: &'static str) -> Self {
        let locals = vec![log.local(name)];
        Self { locals, lines: VecDeque::new(), log: log.clone(), name, sum: 0 }
    }

    fn then(mut self, line: Line) -> Self {
        self.lines.push_back(line);
        self
    }

    /// Adds [`Act::Suspend`].
    pub fn suspend(self, operation: impl Operation<Output = u32> + Send + 'static) -> Self {
        self.then(Line::Act(Act::Suspend(AnyOperation::new(operation))))
    }

    /// Adds [`Act::Call`].
    pub fn call(self, callee: Script) -> Self {
        self.then(Line::Act(Act::Call(callee)))
    }

    /// Adds [`Act::Within`].
    pub fn within(self, scope: Enclosure, callee: Script) -> Self {
        self.then(Line::Act(Act::Within(scope, callee)))
    }

    /// Adds plain code.
    pub fn run(self, code: impl FnOnce() + Send + 'static) -> Self {
        self.then(Line::Plain(Box::new(code)))
    }

    /// Adds a local whose destructor is `code`. It runs after `drop NAME`.
    pub fn on_drop(mut self, code: impl FnOnce() + Send + 'static) -> Self {
        self.locals.push(OnDrop::new(code));
        self
    }

    /// Runs plain code up to the next act.
    pub fn next_act(&mut self) -> Option<Act> {
        loop {
            match self.lines.pop_front()? {
                Line::Plain(code) => code(),
                Line::Act(act) => return Some(act),
            }
        }
    }

    /// Takes the result of an act.
    pub fn accept(&mut self, result: Result<u32>) -> Result<()> {
        match &result {
            Ok(value) => self.log.push(format!("{} got {value}", self.name)),
            Err(exception) => self.log.push(format!("{} caught {exception}", self.name)),
        }
        result.map(|value| self.sum += value)
    }

    /// What the function returns.
    pub fn sum(&self) -> u32 {
        self.sum
    }
}
