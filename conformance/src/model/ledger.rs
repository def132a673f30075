//! What a run of either layer accumulates: its trace, its exceptions, and its use of the limits.

use super::{Departure, Overrun, Run, Semantics};
use crate::Trace;
use crate::scenario::{Dispatcher, Filter, Name, Resume, limits};
use std::collections::BTreeSet;
use std::fmt::Display;

/// An exception, by identity.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Exception(usize);

pub(super) type Outcome = Result<i64, Exception>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind<'s> {
    Error(&'s Name),
    Cancellation,
    Timeout,
    IllegalState,
    Closed,
}

/// What starts each line of the structured layer.
#[derive(Clone, Copy, Default)]
pub(super) struct Clock {
    pub time: u64,
    pub task: u64,
    pub current: Option<Dispatcher>,
}

#[derive(Default)]
pub(super) struct Ledger<'s> {
    trace: Trace,
    /// `None` in the core layer.
    pub clock: Option<Clock>,
    /// The kind and the suppressed list of each exception.
    exceptions: Vec<(Kind<'s>, Vec<Exception>)>,
    pub semantics: Semantics,
    departure: Option<Departure>,
    first_known_difference: Option<Departure>,
    /// Once this is set no statement runs any more, so the run winds down at once.
    overrun: Option<Overrun>,
    steps: u64,
    /// The lists that are running below the current cursor.
    pub depth: usize,
}

impl<'s> Ledger<'s> {
    pub fn close(self) -> Result<Run, Overrun> {
        let Self { trace, departure, first_known_difference, overrun, .. } = self;
        overrun.map_or(Ok(Run { trace, departure, first_known_difference }), Err)
    }

    pub fn trace(&mut self, line: impl Display) {
        match self.clock {
            _ if self.overrun.is_some() => {}
            None => self.trace.push(line),
            Some(Clock { time, task, current: Some(on) }) => {
                self.trace.push(format_args!("t={time} #{task} {on} {line}"))
            }
            Some(Clock { time, task, current: None }) => {
                self.trace.push(format_args!("t={time} #{task} - {line}"))
            }
        }
        self.limit(self.trace.bytes() <= limits::TRACE_BYTES, Overrun::TraceBytes);
    }

    /// Traces `prefix` and then the exception.
    pub fn trace_exception(&mut self, prefix: impl Display, exception: Exception) {
        let mut line = format!("{prefix} ");
        self.describe(exception, 0, &mut line);
        self.trace(line);
    }

    /// Traces `prefix` and then the outcome.
    pub fn trace_outcome(&mut self, prefix: impl Display, outcome: Outcome) {
        match outcome {
            Ok(value) => self.trace(format_args!("{prefix} ok {value}")),
            Err(exception) => self.trace_exception(format_args!("{prefix} failed"), exception),
        }
    }

    pub fn trace_end(&mut self, unfinished: usize) {
        match unfinished {
            0 => self.trace("end"),
            _ => self.trace(format_args!("stuck {unfinished}")),
        }
    }

    fn describe(&mut self, exception: Exception, depth: usize, line: &mut String) {
        if !self.limit(depth < limits::DEPTH, Overrun::Depth)
            || !self.limit(line.len() < limits::TRACE_BYTES, Overrun::TraceBytes)
        {
            return;
        }
        match self.kind(exception) {
            Kind::Error(name) => line.extend(["error(", name, ")"]),
            Kind::Cancellation => line.push_str("cancellation"),
            Kind::Timeout => line.push_str("timeout"),
            Kind::IllegalState => line.push_str("illegal_state"),
            Kind::Closed => line.push_str("closed"),
        }
        let suppressed = self.exceptions[exception.0].1.clone();
        for (index, &inner) in suppressed.iter().enumerate() {
            line.push(if index == 0 { '[' } else { ',' });
            self.describe(inner, depth + 1, line);
        }
        if !suppressed.is_empty() {
            line.push(']');
        }
    }

    pub fn depart(&mut self, departure: Departure) {
        self.departure = self.departure.max(Some(departure));
    }

    /// Returns whether the run takes the deliberate difference `kind`, and records it if so.
    pub fn take_difference(&mut self, kind: Departure) -> bool {
        let is_taken = self.semantics == Semantics::Corobench;
        if is_taken {
            self.first_known_difference.get_or_insert(kind);
            self.depart(kind);
        }
        is_taken
    }

    /// Records an overrun unless `within`, and says whether the run may go on.
    pub fn limit(&mut self, within: bool, overrun: Overrun) -> bool {
        if !within {
            self.overrun.get_or_insert(overrun);
        }
        self.overrun.is_none()
    }

    /// Counts steps, and says whether the run may go on.
    pub fn spend(&mut self, steps: usize) -> bool {
        self.steps += steps as u64;
        self.limit(self.steps <= limits::STEPS, Overrun::Steps)
    }

    pub fn exception(&mut self, kind: Kind<'s>) -> Exception {
        self.exceptions.push((kind, Vec::new()));
        Exception(self.exceptions.len() - 1)
    }

    /// A new exception, as a scenario writes it.
    pub fn named_exception(&mut self, name: &'s Name) -> Exception {
        self.exception(if *name == Name::CANCELLATION {
            Kind::Cancellation
        } else {
            Kind::Error(name)
        })
    }

    /// What a `resume` statement delivers.
    pub fn outcome_of(&mut self, resume: &'s Resume) -> Outcome {
        resume
            .error
            .as_ref()
            .map_or(Ok(resume.value.unwrap_or(0)), |name| Err(self.named_exception(name)))
    }

    pub fn kind(&self, exception: Exception) -> Kind<'s> {
        self.exceptions[exception.0].0
    }

    pub fn is_cancellation(&self, exception: Exception) -> bool {
        matches!(self.kind(exception), Kind::Cancellation | Kind::Timeout)
    }

    pub fn catches(&self, only: Option<Filter>, exception: Exception) -> bool {
        match only {
            None => true,
            Some(Filter::Error) => matches!(self.kind(exception), Kind::Error(_)),
            Some(Filter::Cancellation) => self.is_cancellation(exception),
            Some(Filter::Timeout) => self.kind(exception) == Kind::Timeout,
        }
    }

    /// Appends to the suppressed list of `outer`, unless that would close a cycle.
    pub fn suppress(&mut self, outer: Exception, inner: Exception) {
        let (mut pending, mut seen) = (vec![inner], BTreeSet::new());
        while let Some(reached) = pending.pop() {
            if reached == outer {
                return self.depart(Departure::SuppressionCycle);
            }
            if self.spend(1) && seen.insert(reached) {
                pending.extend(&self.exceptions[reached.0].1);
            }
        }
        self.exceptions[outer.0].1.push(inner);
    }
}
