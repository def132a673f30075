//! How a property runs a scenario: rewritten to suit it, and on which threads.
//!
//! Rewriting comes after shrinking, so it cannot be undone by it.

use crate::interpreter::Threads;
use crate::scenario::{Block, Coroutine, Key, Layer, Name, Scenario, Statement, Suspend};
use std::borrow::Cow;
use std::sync::Arc;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Variation {
    AsWritten,
    Panicking,
    TwoThreads,
    Racing,
}

impl Variation {
    pub(super) fn rewrite(self, scenario: &Scenario) -> Cow<'_, Scenario> {
        match self {
            Variation::AsWritten => Cow::Borrowed(scenario),
            Variation::Panicking => Cow::Owned(with_panics(scenario)),
            Variation::TwoThreads => Cow::Owned(independent(scenario)),
            Variation::Racing => Cow::Owned(racing(scenario)),
        }
    }

    pub(super) fn threads(self) -> Threads {
        match self {
            Variation::AsWritten | Variation::Panicking => Threads::One,
            Variation::TwoThreads => Threads::Alternating,
            Variation::Racing => Threads::Racing,
        }
    }

    /// What a counterexample does not show, and without which it may well pass.
    pub fn explanation(self) -> Option<&'static str> {
        match self {
            Variation::AsWritten => None,
            Variation::Panicking => Some("each error that a coroutine throws is a panic"),
            Variation::TwoThreads => Some("two threads take turns at resuming and dropping"),
            Variation::Racing => {
                Some("another thread delivers a result just as each suspension begins")
            }
        }
    }
}

/// The block with `edit` applied to each statement, outermost first. A statement goes if `edit` gives `None`, and
/// otherwise its lists are rewritten with the state that `edit` gives.
fn rewrite<State: Copy>(
    block: &Block,
    state: State,
    edit: &impl Fn(&mut Statement, State) -> Option<State>,
) -> Block {
    let rewritten = |mut statement: Statement| {
        let inner = edit(&mut statement, state)?;
        statement.blocks_mut().into_iter().for_each(|list| *list = rewrite(list, inner, edit));
        Some(statement)
    };
    block.iter().cloned().filter_map(rewritten).collect()
}

fn with_main(scenario: &Scenario, main: Block) -> Scenario {
    Scenario { main, expect: None, ..scenario.clone() }
}

/// Each `throw` of an error is a panic, if it stands in a coroutine's own frames and outside any block or scope.
fn with_panics(scenario: &Scenario) -> Scenario {
    let edit = |statement: &mut Statement, in_coroutine: bool| {
        use Statement::*;
        Some(match statement {
            Throw(name) if in_coroutine && *name != Name::CANCELLATION => {
                *name = Name::PANIC;
                true
            }
            Create(_) | StartOrReturn(_) | Launch(_) | Async(_) => true,
            Try(_) | Repeat(_) | Call(_) => in_coroutine,
            _ => false,
        })
    };
    with_main(scenario, rewrite(&scenario.main, scenario.layer == Layer::Structured, &edit))
}

/// No coroutine starts or resumes another, so the order of the trace does not depend on where each runs.
fn independent(scenario: &Scenario) -> Scenario {
    let edit = |statement: &mut Statement, in_main: bool| {
        use Statement::*;
        match statement {
            Create(_) | StartOrReturn(_) => in_main.then_some(false),
            Resume(_) | Drain => in_main.then_some(true),
            _ => Some(in_main),
        }
    };
    with_main(scenario, rewrite(&scenario.main, true, &edit))
}

/// As [`independent`], and every suspension has its result at once. Whether it then suspends is up to the race, so
/// what would show that goes: interceptors and `start_or_return`.
fn racing(scenario: &Scenario) -> Scenario {
    let edit = |statement: &mut Statement, ()| {
        match statement {
            Statement::Suspend(Suspend::Park(_)) | Statement::SuspendCoroutine(_) => {
                *statement = Statement::Suspend(Suspend::Return(1))
            }
            Statement::StartOrReturn(_) => return None,
            Statement::Create(source) => {
                let Coroutine { context, .. } = Arc::make_mut(source);
                context.retain(|element| element.key() != Key::Interceptor);
            }
            _ => {}
        }
        Some(())
    };
    with_main(scenario, rewrite(&independent(scenario).main, (), &edit))
}
