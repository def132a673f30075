//! A state machine for each frame, which keeps its place in `try` and `repeat` as data.

use crate::interpreter::frame::Action;
use crate::interpreter::{Frame, Interpreter, Returned};
use crate::scenario::{Block, Try};
use crate::style::{Routine, Stepper, Steps};
use corobench_continuation::{Body, Exception, Result};
use std::marker::PhantomData;
use std::sync::Arc;

pub(crate) struct InSteps<S>(pub PhantomData<fn() -> S>);

impl<S: Steps> Interpreter for InSteps<S> {
    fn body<T: Returned>(frame: Frame) -> impl Body<Output = T> + Send {
        S::body(Function::new(frame, T::of))
    }
}

struct Function<T> {
    frame: Frame,
    /// The lists that it is in, innermost last.
    open: Vec<Position>,
    returned: fn(i64) -> T,
}

struct Position {
    list: Block,
    next: usize,
    part: Part,
}

enum Part {
    Body,
    Rounds { left: u64 },
    Guarded(Arc<Try>),
    Catch(Arc<Try>, Exception),
    Finally(Result<()>),
}

enum Label {
    Start,
    /// A statement has this outcome.
    After(Result<i64>),
}

impl<T: Returned> Routine for Function<T> {
    type Label = Label;
    type Output = T;
    const START: Label = Label::Start;

    fn step<C: Stepper<Self>>(&mut self, co: C, label: Label) -> Result<C::Next> {
        let mut flow = match label {
            Label::Start => Ok(()),
            Label::After(outcome) => outcome.map(|value| self.frame.add(value)),
        };
        let (list, index) = loop {
            match self.open.last_mut() {
                None => return co.finish(flow.map(|()| (self.returned)(self.frame.acc))?),
                Some(position) if flow.is_ok() && position.next < position.list.len() => {
                    position.next += 1;
                    break (position.list.clone(), position.next - 1);
                }
                Some(_) => flow = self.close(flow),
            }
        };
        let outcome = match self.frame.act(&list[index], co.as_ref()) {
            Action::Done(outcome) => outcome,
            Action::Rethrow => Err(self.caught()),
            Action::Call(callee) => return co.call(Function::new(callee, i64::of), Label::After),
            Action::Within(scope, callee) => {
                let after = |outcome: Result<Option<i64>>| {
                    Label::After(outcome.map(|value| value.unwrap_or(0)))
                };
                return co.within(scope, Function::new(callee, i64::of), after);
            }
            Action::Suspend => return co.suspend(self.frame.operation(&list[index]), Label::After),
            Action::Try(attempt) => {
                self.enter(&attempt.body, Part::Guarded(attempt.clone())).map(|()| 0)
            }
            Action::Repeat(repeat) => self.next_round(&repeat.body, repeat.times).map(|()| 0),
        };
        co.goto(Label::After(outcome))
    }
}

impl<T> Function<T> {
    fn new(frame: Frame, returned: fn(i64) -> T) -> Self {
        Function {
            open: vec![Position { list: frame.body.clone(), next: 0, part: Part::Body }],
            frame,
            returned,
        }
    }

    fn enter(&mut self, list: &Block, part: Part) -> Result<()> {
        self.open.push(Position { list: list.clone(), next: 0, part });
        Ok(())
    }

    fn next_round(&mut self, body: &Block, rounds: u64) -> Result<()> {
        rounds.checked_sub(1).map_or(Ok(()), |left| self.enter(body, Part::Rounds { left }))
    }

    /// Leaves the innermost list, which has ended or thrown.
    fn close(&mut self, flow: Result<()>) -> Result<()> {
        let Position { list, part, .. } = self.open.pop().expect("a list is open");
        match (part, flow) {
            (Part::Rounds { left }, Ok(())) => self.next_round(&list, left),
            (Part::Body | Part::Rounds { .. }, flow) => flow,
            (Part::Guarded(attempt), Err(exception))
                if let Some(catch) = self.frame.catcher(&attempt, &exception).cloned() =>
            {
                self.enter(&catch, Part::Catch(attempt, exception))
            }
            (Part::Guarded(attempt) | Part::Catch(attempt, _), flow) => {
                self.enter(&attempt.finally, Part::Finally(flow))
            }
            (Part::Finally(pending), flow) => flow.and(pending),
        }
    }

    fn caught(&self) -> Exception {
        let mut catches = self.open.iter().filter_map(|position| match &position.part {
            Part::Catch(_, exception) => Some(exception),
            _ => None,
        });
        catches.next_back().expect(super::RETHROW).clone()
    }
}
