//! Makes a failing scenario small, one structural edit at a time.

use crate::model;
use crate::scenario::{Block, Builder, Capacity, Coroutine, Scenario, Statement, Suspend};
use proptest::strategy::ValueTree;
use std::sync::Arc;

/// A scenario that still `fails`, and that no single edit makes smaller without curing it. It has no `expect`.
pub fn minimize(scenario: Scenario, mut fails: impl FnMut(&Scenario) -> bool) -> Scenario {
    let mut shrinker = Shrinker::new(scenario);
    let mut more = shrinker.simplify();
    while more {
        more = if fails(&shrinker.current()) { shrinker.simplify() } else { shrinker.complicate() };
    }
    shrinker.current()
}

/// The search behind [`minimize`], as a proptest value tree. Every scenario that it offers is valid.
#[derive(Debug)]
pub struct Shrinker {
    /// The smallest scenario known to fail.
    best: Scenario,
    /// The edits of `best` that are still to try, last first.
    untried: Vec<Scenario>,
    /// The edit on trial.
    trial: Option<Scenario>,
    /// How many edits of `best` have been tried.
    tried: usize,
}

impl Shrinker {
    pub(crate) fn new(scenario: Scenario) -> Shrinker {
        Shrinker {
            best: Scenario { expect: None, ..scenario },
            untried: Vec::new(),
            trial: None,
            tried: 0,
        }
    }
}

impl ValueTree for Shrinker {
    type Value = Scenario;

    fn current(&self) -> Scenario {
        self.trial.as_ref().unwrap_or(&self.best).clone()
    }

    fn simplify(&mut self) -> bool {
        if let Some(smaller) = self.trial.take() {
            self.best = smaller;
            self.tried -= 1;
        }
        self.untried = scenario_edits(&self.best);
        // Going on from the same place, and coming round to the start, spares retrying early edits after every success.
        self.tried %= self.untried.len().max(1);
        self.untried.rotate_left(self.tried);
        self.untried.reverse();
        self.complicate()
    }

    fn complicate(&mut self) -> bool {
        self.trial = std::iter::from_fn(|| self.untried.pop())
            .inspect(|_| self.tried += 1)
            .find(has_one_right_trace);
        self.trial.is_some()
    }
}

fn has_one_right_trace(scenario: &Scenario) -> bool {
    scenario.validate().is_ok()
        && model::try_run(scenario).is_ok_and(|run| run.into_specified().is_some())
}

/// Copies of `$original`, each with one of the edits applied, without those that the edit leaves as they were.
macro_rules! edited {
    ($original:expr, |$copy:ident| $($edit:expr),+) => {
        [$({
            let mut $copy = $original.clone();
            $edit;
            $copy
        }),+].into_iter().filter(|copy| *copy != $original)
    };
}

fn scenario_edits(scenario: &Scenario) -> Vec<Scenario> {
    let mut edits: Vec<_> = block_edits(&scenario.main)
        .into_iter()
        .map(|main| Scenario { main, ..scenario.clone() })
        .collect();
    for name in scenario.scopes.keys() {
        edits.extend(edited!(
            *scenario,
            |copy| copy.scopes.remove(name),
            copy.scopes.insert(name.clone(), Default::default())
        ));
    }
    for name in scenario.channels.keys() {
        edits.extend(edited!(
            *scenario,
            |copy| copy.channels.remove(name),
            copy.channels.insert(name.clone(), Capacity::Rendezvous)
        ));
    }
    edits
}

/// Boldest first: without a statement, with one of its lists in its place, and then with it changed.
fn block_edits(block: &Block) -> Vec<Block> {
    let splice = |index: usize, with: &[Statement]| {
        Block::from([&block[..index], with, &block[index + 1..]].concat())
    };
    let mut edits: Vec<_> = (0..block.len()).map(|index| splice(index, &[])).collect();
    for (index, statement) in block.iter().enumerate() {
        edits.extend(
            statement.blocks().filter(|inner| !inner.is_empty()).map(|inner| splice(index, inner)),
        );
    }
    for (index, statement) in block.iter().enumerate() {
        for (position, inner) in statement.blocks().enumerate() {
            edits.extend(block_edits(inner).into_iter().map(|smaller| {
                let mut changed = statement.clone();
                *changed.blocks_mut()[position] = smaller;
                splice(index, &[changed])
            }));
        }
        edits.extend(plainer(statement).into_iter().map(|changed| splice(index, &[changed])));
    }
    edits
}

/// The statement `$wrap(operand)` for each of the [`edited!`] copies of an operand, shared or not.
macro_rules! restated {
    ($wrap:expr, $original:expr, $($edits:tt)+) => {
        edited!($original, $($edits)+).map(|operand| $wrap(operand.into())).collect()
    };
}

/// The statement with one option put back to its default.
fn plainer(statement: &Statement) -> Vec<Statement> {
    use Statement::*;
    let job = |wrap: fn(Arc<Builder>) -> Statement, builder: &Arc<Builder>| {
        restated!(
            wrap,
            **builder,
            |copy| copy.id = None,
            copy.scope = None,
            copy.start = Default::default(),
            copy.on = None,
            copy.name = None,
            copy.handler = None
        )
    };
    let coroutine = |wrap: fn(Arc<Coroutine>) -> Statement, coroutine: &Arc<Coroutine>| {
        restated!(
            wrap,
            **coroutine,
            |copy| copy.form = Default::default(),
            copy.receiver = None,
            copy.lifecycle = false,
            copy.safe = false,
            copy.context.pop(),
            copy.context.drain(..copy.context.len().min(1))
        )
    };
    match statement {
        Launch(builder) => job(Launch, builder),
        Async(builder) => [vec![Launch(builder.clone())], job(Async, builder)].concat(),
        Create(source) => coroutine(Create, source),
        StartOrReturn(source) => coroutine(StartOrReturn, source),
        Try(attempt) => restated!(Try, **attempt, |copy| copy.only = None, copy.catch = None),
        Repeat(repeat) => {
            restated!(
                Repeat,
                *repeat,
                |copy| copy.times /= 2,
                copy.times = copy.times.saturating_sub(1)
            )
        }
        Resume(resume) => {
            restated!(
                Resume,
                **resume,
                |copy| copy.value = None,
                copy.error = None,
                copy.intercepted = false
            )
        }
        Context(query) => {
            restated!(Context, **query, |copy| copy.plus.pop(), copy.minus.pop(), copy.get = None)
        }
        WithContext(scope) => restated!(
            WithContext,
            **scope,
            |copy| copy.on = None,
            copy.name = None,
            copy.handler = None,
            copy.non_cancellable = false
        ),
        WithTimeout(scope) => {
            restated!(WithTimeout, *scope, |copy| copy.or_null = false)
        }
        SuspendCoroutine(callback) => vec![Suspend(self::Suspend::Park(callback.slot.clone()))],
        SupervisorScope(body) => vec![CoroutineScope(body.clone())],
        Delay(_) => vec![Yield],
        _ => Vec::new(),
    }
}
