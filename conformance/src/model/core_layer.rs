//! The core layer: coroutines, slots, interceptors and contexts.

use super::Overrun;
use super::cursor::{Cursor, Layer};
use super::ledger::{Kind, Ledger, Outcome};
use crate::scenario::{
    self, Callback, Element, Form, Key, Name, Query, Resume, Scenario, Statement, Suspend, limits,
};
use std::collections::{BTreeMap, VecDeque};
use std::task::Poll;

type CoroutineId = usize;

struct Coroutine<'s> {
    source: &'s scenario::Coroutine,
    interceptor: Option<Element>,
    /// `None` while it runs, and when it has ended.
    cursor: Option<Cursor<'s>>,
    started: bool,
    traced_intercept: bool,
}

#[derive(Clone, Copy)]
enum Slot {
    Raw(CoroutineId),
    /// An index into `Core::safe`, because a block may bind the name again before its statement reads the result.
    Safe(usize),
}

#[derive(Clone, Copy)]
enum Safe {
    /// Its block is still running, or has thrown: the first resume is only stored.
    Storing,
    Suspended(CoroutineId),
    Resumed(Outcome),
}

#[derive(Default)]
struct Core<'s> {
    ledger: Ledger<'s>,
    coroutines: Vec<Coroutine<'s>>,
    ended: usize,
    slots: BTreeMap<&'s Name, Slot>,
    safe: Vec<Safe>,
    queue: VecDeque<(CoroutineId, Outcome)>,
}

pub(super) fn run(scenario: &Scenario) -> Ledger<'_> {
    let mut core = Core::default();
    if let Err(exception) = Cursor::run_plain(&scenario.main, &mut core, None) {
        core.ledger.trace_exception("main failed", exception);
    }
    core.drain();
    core.ledger.trace_end(core.coroutines.len() - core.ended);
    core.ledger
}

impl<'s> Layer<'s> for Core<'s> {
    /// `None` in `main` and in a block.
    type Owner = Option<CoroutineId>;

    fn ledger(&mut self) -> &mut Ledger<'s> {
        &mut self.ledger
    }

    fn execute(
        &mut self,
        statement: &'s Statement,
        owner: Option<CoroutineId>,
        acc: &mut i64,
    ) -> Poll<Outcome> {
        match (statement, owner) {
            (Statement::Create(source), _) => self.create(source),
            (Statement::StartOrReturn(source), _) => {
                return Poll::Ready(self.start_or_return(source));
            }
            (Statement::Resume(resume), _) => return Poll::Ready(self.resume_slot(resume)),
            (Statement::Drain, _) => self.drain(),
            (Statement::Context(query), Some(id)) => self.query(id, query),
            (Statement::Suspend(suspend), Some(id)) => return self.suspend(id, suspend, acc),
            (Statement::SuspendCoroutine(callback), Some(id)) => {
                return self.suspend_coroutine(id, callback);
            }
            _ => unreachable!("`{}` is not valid here", statement.keyword()),
        }
        Poll::Ready(Ok(0))
    }
}

impl<'s> Core<'s> {
    fn new_coroutine(&mut self, source: &'s scenario::Coroutine) -> CoroutineId {
        self.coroutines.push(Coroutine {
            source,
            interceptor: source
                .context
                .iter()
                .copied()
                .rfind(|element| element.key() == Key::Interceptor),
            cursor: Some(Cursor::new(&source.body, source.receiver.unwrap_or(0))),
            started: false,
            traced_intercept: false,
        });
        self.ledger.spend(source.context.len());
        self.ledger.limit(self.coroutines.len() <= limits::COROUTINES, Overrun::Coroutines);
        self.coroutines.len() - 1
    }

    fn create(&mut self, source: &'s scenario::Coroutine) {
        let id = self.new_coroutine(source);
        if source.safe {
            self.intercept(id);
            self.bind_safe(&source.id, Safe::Suspended(id));
        } else {
            self.slots.insert(&source.id, Slot::Raw(id));
        }
    }

    fn start_or_return(&mut self, source: &'s scenario::Coroutine) -> Outcome {
        let id = self.new_coroutine(source);
        let Poll::Ready(outcome) = self.enter(id, Ok(0)) else {
            self.ledger.trace(format_args!("suspended {}", source.id));
            return Ok(0);
        };
        outcome.inspect(|value| self.ledger.trace(format_args!("returned {} {value}", source.id)))
    }

    /// Runs a coroutine until it suspends or ends.
    fn enter(&mut self, id: CoroutineId, outcome: Outcome) -> Poll<Outcome> {
        let coroutine = &mut self.coroutines[id];
        let outcome = if coroutine.started { outcome } else { outcome.map(|_| 0) };
        coroutine.started = true;
        let mut cursor = coroutine.cursor.take().expect("a continuation is resumed once");
        let result = cursor.run(outcome, self, Some(id));
        match result {
            Poll::Ready(_) => self.ended += 1,
            Poll::Pending => self.coroutines[id].cursor = Some(cursor),
        }
        result
    }

    fn resume_raw(&mut self, id: CoroutineId, outcome: Outcome) {
        if let Poll::Ready(outcome) = self.enter(id, outcome) {
            let Coroutine { source, traced_intercept, .. } = self.coroutines[id];
            if traced_intercept {
                self.ledger.trace(format_args!("release {}", source.id));
            }
            self.ledger.trace_outcome(format_args!("done {}", source.id), outcome);
        }
    }

    fn intercept(&mut self, id: CoroutineId) {
        let coroutine = &mut self.coroutines[id];
        if coroutine.source.lifecycle
            && coroutine.interceptor.is_some()
            && !coroutine.traced_intercept
        {
            coroutine.traced_intercept = true;
            self.ledger.trace(format_args!("intercept {}", coroutine.source.id));
        }
    }

    fn resume_intercepted(&mut self, id: CoroutineId, outcome: Outcome) {
        self.intercept(id);
        let Coroutine { source, interceptor, .. } = self.coroutines[id];
        if interceptor.is_some() {
            self.ledger.trace(format_args!("dispatch {}", source.id));
        }
        match interceptor {
            Some(Element::Queue) => self.queue.push_back((id, outcome)),
            _ => self.resume_raw(id, outcome),
        }
    }

    fn drain(&mut self) {
        while let Some((id, outcome)) = self.queue.pop_front() {
            self.ledger.trace(format_args!("run {}", self.coroutines[id].source.id));
            self.resume_raw(id, outcome);
        }
    }

    fn resume_slot(&mut self, resume: &'s Resume) -> Outcome {
        let outcome = self.ledger.outcome_of(resume);
        match self.slots.get(&resume.slot).copied() {
            None => self.ledger.trace(format_args!("unbound {}", resume.slot)),
            Some(Slot::Raw(id)) => {
                self.slots.remove(&resume.slot);
                if resume.intercepted {
                    self.resume_intercepted(id, outcome)
                } else {
                    self.resume_raw(id, outcome)
                }
            }
            Some(Slot::Safe(index)) => match self.safe[index] {
                Safe::Resumed(_) => return Err(self.ledger.exception(Kind::IllegalState)),
                Safe::Storing => self.safe[index] = Safe::Resumed(outcome),
                Safe::Suspended(id) => {
                    self.safe[index] = Safe::Resumed(outcome);
                    self.resume_intercepted(id, outcome);
                }
            },
        }
        Ok(0)
    }

    fn suspend(&mut self, id: CoroutineId, suspend: &'s Suspend, acc: &mut i64) -> Poll<Outcome> {
        if self.coroutines[id].source.form == Form::Cps {
            // A tail call: its outcome is the coroutine's, with nothing added.
            *acc = 0;
        }
        match suspend {
            Suspend::Return(value) => Poll::Ready(Ok(*value)),
            Suspend::Throw(name) => Poll::Ready(Err(self.ledger.named_exception(name))),
            Suspend::Park(slot) => {
                self.slots.insert(slot, Slot::Raw(id));
                Poll::Pending
            }
        }
    }

    fn bind_safe(&mut self, slot: &'s Name, state: Safe) -> usize {
        let index = self.safe.len();
        self.safe.push(state);
        self.slots.insert(slot, Slot::Safe(index));
        index
    }

    fn suspend_coroutine(&mut self, id: CoroutineId, callback: &'s Callback) -> Poll<Outcome> {
        self.intercept(id);
        let index = self.bind_safe(&callback.slot, Safe::Storing);
        Cursor::run_plain(&callback.block, self, None)?;
        if let Safe::Resumed(outcome) = self.safe[index] {
            return Poll::Ready(outcome);
        }
        self.safe[index] = Safe::Suspended(id);
        Poll::Pending
    }

    fn query(&mut self, id: CoroutineId, query: &Query) {
        let own = &self.coroutines[id].source.context;
        self.ledger.spend(own.len() + query.plus.len() + query.minus.len());
        let mut context: Vec<Element> = Vec::new();
        for &element in own.iter().chain(&query.plus) {
            context.retain(|old| old.key() != element.key());
            context.push(element);
        }
        context.sort_by_key(|element| element.key() == Key::Interceptor);
        for &key in &query.minus {
            context.retain(|element| element.key() != key);
        }
        context.retain(|element| query.get.is_none_or(|key| key == element.key()));
        let elements: String = context.iter().map(|element| format!(" {element}")).collect();
        self.ledger.trace(format_args!(
            "context{}",
            if elements.is_empty() { " none" } else { &elements }
        ));
    }
}
