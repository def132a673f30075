//! Seeded random scenarios that are valid, small, and dense in interactions.
//!
//! Names come from small pools, so that coroutines keep running into each other's slots, jobs and channels.
//!
//! ```
//! use corobench_conformance::scenario::Layer;
//! use corobench_conformance::{generate, model};
//! use proptest::prelude::*;
//!
//! proptest!(|(scenario in generate::Scenarios(Layer::Core))| {
//!     prop_assert!(model::run(&scenario).trace.lines().count() > 0);
//! });
//! ```

mod core_layer;
mod structured;

use crate::model;
use crate::scenario::{
    Block, Callback, Filter, Layer, Name, Repeat, Resume, Scenario, Statement, Try,
};
use crate::shrink::Shrinker;
use proptest::prelude::{Rng as _, Strategy};
use proptest::strategy::NewTree;
use proptest::test_runner::TestRunner;
use std::sync::Arc;

/// Scenario number `index` of the series that `seed` stands for. It has no `expect`.
pub fn scenario(layer: Layer, seed: u64, index: u64) -> Scenario {
    // Hashing the seed first keeps the series of neighbouring seeds apart.
    let rng = fastrand::Rng::with_seed(fastrand::Rng::with_seed(seed).u64(..) ^ index);
    let mut generator =
        Generator { rng, budget: 0, labels: 0, slots: Vec::new(), names: Default::default() };
    generator.budget = generator.rng.usize(4..26);
    let mut scenario = Scenario::new(format!("{layer}-{seed}-{index}"), layer);
    match layer {
        Layer::Core => generator.core(&mut scenario),
        Layer::Structured => generator.structured(&mut scenario),
    }
    scenario
}

/// A proptest strategy for the scenarios of a layer, which shrinks them structurally.
///
/// It leaves out those whose trace the format does not fix.
#[derive(Clone, Copy, Debug)]
pub struct Scenarios(pub Layer);

impl Strategy for Scenarios {
    type Tree = Shrinker;
    type Value = Scenario;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let seed = runner.rng().next_u64();
        let mut series = (0..).map(|index| scenario(self.0, seed, index));
        let specified = series.find(|scenario| model::run(scenario).into_specified().is_some());
        Ok(Shrinker::new(specified.expect("the series is endless")))
    }
}

macro_rules! names {
    ($($name:ident)*) => { &[$($crate::scenario::Name::literal(stringify!($name))),*] };
}
use names;

const LABELS: &[Name] =
    names!(p1 p2 p3 p4 p5 p6 p7 p8 p9 p10 p11 p12 p13 p14 p15 p16 p17 p18 p19 p20);
const ERRORS: &[Name] = names!(e1 e2 e3 e4 e5 cancellation);
const SLOTS: &[Name] = names!(k1 k2 k3);

/// Deeper than this, a list holds only a `log`.
const MAX_DEPTH: u8 = 6;

/// A kind of statement: its weight in a draw, and how to make one.
type Recipe = (u32, fn(&mut Generator, Place) -> Statement);

/// Where a statement will stand, which decides what it may be.
#[derive(Clone, Copy)]
struct Place {
    layer: Layer,
    depth: u8,
    may_suspend: bool,
    in_catch: bool,
    /// In a coroutine that sets `lifecycle`, whose calls must not suspend.
    single_frame: bool,
}

impl Place {
    fn main(layer: Layer) -> Place {
        Place {
            layer,
            depth: 0,
            may_suspend: layer == Layer::Structured,
            in_catch: false,
            single_frame: false,
        }
    }

    fn body(self) -> Place {
        Place { may_suspend: true, in_catch: false, single_frame: false, ..self }
    }

    fn plain(self) -> Place {
        Place { may_suspend: false, ..self.body() }
    }
}

struct Generator {
    rng: fastrand::Rng,
    /// How many more statements to draw.
    budget: usize,
    labels: usize,
    /// The slots that some statement binds, once for each such statement.
    slots: Vec<Name>,
    names: structured::Names,
}

const ANYWHERE: &[Recipe] = &[
    (3, |generator, _| Statement::Add(generator.value())),
    (
        3,
        |generator, place| {
            if place.in_catch { Statement::Rethrow } else { Statement::Throw(generator.error()) }
        },
    ),
    (9, Generator::attempt),
    (2, |generator, place| {
        Statement::Repeat(Repeat {
            times: generator.rng.u64(0..4),
            body: generator.block(place, 2),
        })
    }),
];

const SUSPENDING: &[Recipe] = &[(6, |generator, place| {
    Statement::Call(
        generator.block(if place.single_frame { place.plain() } else { place.body() }, 3),
    )
})];

impl Generator {
    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(0..100) < percent
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())].clone()
    }

    fn maybe<T: Clone>(&mut self, percent: u32, options: &[T]) -> Option<T> {
        (!options.is_empty() && self.chance(percent)).then(|| self.pick(options))
    }

    /// Mostly a single digit in one decimal place, so that a sum shows its parts.
    fn value(&mut self) -> i64 {
        self.maybe(2, &[i64::MAX, i64::MIN, -1])
            .unwrap_or_else(|| self.rng.i64(1..10) * self.pick(&[1, 10, 100]))
    }

    fn error(&mut self) -> Name {
        self.pick(ERRORS)
    }

    fn log(&mut self) -> Statement {
        self.labels += 1;
        Statement::Log(LABELS[(self.labels - 1) % LABELS.len()].clone())
    }

    fn statement(&mut self, place: Place) -> Statement {
        let (plain, suspending) = match place.layer {
            Layer::Core => (core_layer::PLAIN, core_layer::SUSPENDING),
            Layer::Structured => (structured::PLAIN, structured::SUSPENDING),
        };
        let tables = [ANYWHERE, plain, SUSPENDING, suspending];
        let mut recipes = tables[..if place.may_suspend { 4 } else { 2 }].iter().copied().flatten();
        let mut draw = self.rng.u32(..recipes.clone().map(|(weight, _)| weight).sum::<u32>());
        let make = loop {
            let (weight, make) = recipes.next().expect("the draw is below the sum");
            match draw.checked_sub(*weight) {
                Some(rest) => draw = rest,
                None => break make,
            }
        };
        self.budget = self.budget.saturating_sub(1);
        make(self, place)
    }

    /// From one to `most` statements while the budget lasts, with logs that show what became of them.
    fn statements(&mut self, place: Place, most: usize) -> Vec<Statement> {
        let place = Place { depth: place.depth + 1, ..place };
        let mut statements = Vec::new();
        for _ in 0..self.rng.usize(1..=most) {
            if self.budget == 0 || place.depth > MAX_DEPTH {
                break;
            }
            let statement = self.statement(place);
            let (throws, suspends) = (
                matches!(statement, Statement::Throw(_) | Statement::Rethrow),
                statement.suspends(),
            );
            statements.push(statement);
            if throws {
                break;
            }
            if self.chance(if suspends { 60 } else { 15 }) {
                statements.push(self.log());
            }
        }
        if statements.is_empty() {
            statements.push(self.log());
        }
        statements
    }

    fn block(&mut self, place: Place, most: usize) -> Block {
        self.statements(place, most).into()
    }

    fn attempt(&mut self, place: Place) -> Statement {
        let mut attempt = Try { body: self.block(place, 3), ..Try::default() };
        if self.chance(70) {
            attempt.only = self.maybe(25, &[Filter::Error, Filter::Cancellation, Filter::Timeout]);
            attempt.catch = Some(if self.chance(50) {
                Block::default()
            } else {
                self.block(Place { in_catch: true, ..place }, 2)
            });
        }
        if attempt.catch.is_none() || self.chance(20) {
            attempt.finally = self.block(place, 2);
        }
        Statement::Try(Arc::new(attempt))
    }

    /// Most of the time catches what the statement throws, so that the run goes on to more of the program.
    fn guarded(&mut self, percent: u32, statement: Statement) -> Statement {
        if self.chance(percent) { catching(vec![statement].into()) } else { statement }
    }

    fn bind_slot(&mut self) -> Name {
        let slot = self.pick(SLOTS);
        self.slots.push(slot.clone());
        slot
    }

    fn callback(&mut self, place: Place) -> Callback {
        let slot = self.bind_slot();
        let block = match self.rng.u32(0..10) {
            0..2 => vec![self.resume_of(slot.clone(), place)].into(),
            2..5 => self.block(place.plain(), 2),
            _ => Block::default(),
        };
        Callback { slot, block }
    }

    fn resume_of(&mut self, slot: Name, place: Place) -> Statement {
        let error = self.maybe(20, ERRORS);
        let value = error.is_none().then(|| self.value());
        Statement::Resume(Arc::new(Resume {
            slot,
            value,
            error,
            intercepted: place.layer == Layer::Core && self.chance(50),
        }))
    }

    /// Favours the slots that were bound last.
    fn resume(&mut self, place: Place) -> Statement {
        let recent = self.slots.iter().rev().nth(self.rng.usize(0..3)).or(self.slots.last());
        let slot = recent.unwrap_or(&SLOTS[0]).clone();
        let resume = self.resume_of(slot, place);
        self.guarded(85, resume)
    }
}

fn catching(body: Block) -> Statement {
    Statement::Try(Arc::new(Try { body, catch: Some(Block::default()), ..Try::default() }))
}
