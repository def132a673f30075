//! Control flow: the position in a body, and the statements that only move it.

use super::Overrun;
use super::ledger::{Exception, Ledger, Outcome};
use crate::scenario::{Name, Statement, Try, limits};
use std::task::Poll;

/// The statements that differ between the layers.
pub(super) trait Layer<'s> {
    /// Whose code is running.
    type Owner: Copy;

    fn ledger(&mut self) -> &mut Ledger<'s>;

    /// Gives the value that the statement adds to `acc`, or `Pending` if the owner suspends.
    fn execute(
        &mut self,
        statement: &'s Statement,
        owner: Self::Owner,
        acc: &mut i64,
    ) -> Poll<Outcome>;
}

/// A body's stack: every list of statements that it has entered and not left.
pub(super) struct Cursor<'s> {
    lists: Vec<List<'s>>,
    /// The variable of the innermost frame.
    acc: i64,
}

struct List<'s> {
    rest: &'s [Statement],
    role: Role<'s>,
}

/// What happens when a list ends.
#[derive(Clone, Copy)]
enum Role<'s> {
    Frame { callers_acc: i64 },
    Round { body: &'s [Statement], left: u64 },
    Guarded(&'s Try),
    Catch(&'s Try, Exception),
    Finally { pending: Option<Exception> },
}

impl<'s> Cursor<'s> {
    pub fn new(body: &'s [Statement], acc: i64) -> Cursor<'s> {
        Cursor { lists: vec![List { rest: body, role: Role::Frame { callers_acc: 0 } }], acc }
    }

    /// Runs plain code to its end.
    pub fn run_plain<L: Layer<'s>>(
        body: &'s [Statement],
        layer: &mut L,
        owner: L::Owner,
    ) -> Outcome {
        match Cursor::new(body, 0).run(Ok(0), layer, owner) {
            Poll::Ready(outcome) => outcome,
            // Only an overrun stops plain code, and then the trace is thrown away.
            Poll::Pending => Ok(0),
        }
    }

    /// Continues with the outcome of the last statement, until the body suspends or ends. A new body takes `Ok(0)`.
    pub fn run<L: Layer<'s>>(
        &mut self,
        mut outcome: Outcome,
        layer: &mut L,
        owner: L::Owner,
    ) -> Poll<Outcome> {
        loop {
            let ledger = layer.ledger();
            let (below, depth) = (ledger.depth, ledger.depth + self.lists.len());
            if !ledger.limit(depth <= limits::DEPTH, Overrun::Depth) {
                return Poll::Pending;
            }
            let Some(list) = self.lists.last_mut() else { return Poll::Ready(outcome) };
            self.acc = self.acc.wrapping_add(outcome.unwrap_or(0));
            let (Ok(_), Some(statement)) = (outcome, list.rest.split_off_first()) else {
                outcome = self.leave(outcome.err(), ledger);
                continue;
            };
            ledger.spend(1);
            ledger.depth = depth;
            let executed = self.execute(statement, layer, owner);
            layer.ledger().depth = below;
            outcome = std::task::ready!(executed);
        }
    }

    fn execute<L: Layer<'s>>(
        &mut self,
        statement: &'s Statement,
        layer: &mut L,
        owner: L::Owner,
    ) -> Poll<Outcome> {
        match statement {
            Statement::Log(label) => layer.ledger().trace(format_args!("log {label} {}", self.acc)),
            Statement::Add(n) => return Poll::Ready(Ok(*n)),
            Statement::Throw(name) => {
                if *name == Name::PANIC {
                    // No `catch` or `finally` sees a panic.
                    self.lists.truncate(1);
                }
                return Poll::Ready(Err(layer.ledger().named_exception(name)));
            }
            Statement::Rethrow => return Poll::Ready(Err(self.caught())),
            Statement::Try(attempt) => self.enter(&attempt.body, Role::Guarded(attempt)),
            Statement::Repeat(repeat) => {
                self.enter(&[], Role::Round { body: &repeat.body, left: repeat.times })
            }
            Statement::Call(body) => {
                let callers_acc = std::mem::take(&mut self.acc);
                self.enter(body, Role::Frame { callers_acc });
            }
            _ => return layer.execute(statement, owner, &mut self.acc),
        }
        Poll::Ready(Ok(0))
    }

    fn enter(&mut self, rest: &'s [Statement], role: Role<'s>) {
        self.lists.push(List { rest, role });
    }

    /// Leaves the innermost list, which has ended or thrown.
    fn leave(&mut self, thrown: Option<Exception>, ledger: &mut Ledger<'s>) -> Outcome {
        match (self.lists.pop().expect("a list is running").role, thrown) {
            (Role::Frame { callers_acc }, _) => {
                let result = std::mem::replace(&mut self.acc, callers_acc);
                return thrown.map_or(Ok(result), Err);
            }
            (Role::Round { body, left: left @ 1.. }, None) => {
                ledger.spend(1);
                self.enter(body, Role::Round { body, left: left - 1 });
            }
            (Role::Round { .. }, _) => return thrown.map_or(Ok(0), Err),
            (Role::Guarded(attempt @ Try { catch: Some(catch), only, .. }), Some(exception))
                if ledger.catches(*only, exception) =>
            {
                ledger.trace_exception("caught", exception);
                self.enter(catch, Role::Catch(attempt, exception));
            }
            (Role::Guarded(attempt) | Role::Catch(attempt, _), pending) => {
                self.enter(&attempt.finally, Role::Finally { pending })
            }
            (Role::Finally { pending }, _) => return thrown.or(pending).map_or(Ok(0), Err),
        }
        Ok(0)
    }

    fn caught(&self) -> Exception {
        let innermost = self.lists.iter().rev().find_map(|list| match list.role {
            Role::Catch(_, exception) => Some(exception),
            _ => None,
        });
        innermost.expect("a valid `rethrow` is inside a `catch` list")
    }
}
