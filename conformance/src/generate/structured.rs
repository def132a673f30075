//! Programs of the structured layer: a tree of jobs that wait for, cancel and fail one another.

use super::{ERRORS, Generator, Place, Recipe, catching, names};
use crate::scenario::{
    Block, Builder, Capacity, Close, Dispatcher, Key, Layer, Name, Query, Repeat, Scenario, Scope,
    SendValue, StartMode, Statement, Try, WithContext, WithTimeout,
};
use std::num::NonZeroU64;
use std::sync::Arc;

const LAUNCHES: &[Name] = names!(j1 j2 j3 j4 j5 j6);
const ASYNCS: &[Name] = names!(d1 d2 d3 d4);
const SCOPES: &[Name] = names!(s1 s2);
const CHANNELS: &[Name] = names!(c1 c2);
const COROUTINE_NAMES: &[Name] = names!(n1 n2);
const HANDLERS: &[Name] = names!(h1 h2);
const DISPATCHERS: &[Dispatcher] =
    &[Dispatcher::A, Dispatcher::B, Dispatcher::Immediate, Dispatcher::Unconfined];
/// Few and round, so that timers often fall due together.
const TIMES: &[u64] = &[0, 10, 10, 10, 20, 20, 30, 50];

/// The names that a scenario has so far.
#[derive(Default)]
pub(super) struct Names {
    scopes: &'static [Name],
    channels: &'static [Name],
    launches: usize,
    asyncs: usize,
    /// Whether a statement names the next `launch`, which must therefore follow.
    launch_promised: bool,
    /// The share of contexts that set a dispatcher: some programs should be nearly all in place, and some not at all.
    switching: u32,
}

impl Names {
    fn jobs(&self) -> impl Iterator<Item = &'static Name> + use<> {
        self.scopes.iter().chain(&LAUNCHES[..self.launches]).chain(&ASYNCS[..self.asyncs])
    }
}

fn in_global(body: Vec<Statement>) -> Statement {
    Statement::Launch(Arc::new(Builder {
        scope: Some(Name::GLOBAL),
        body: body.into(),
        ..Builder::default()
    }))
}

pub(super) const PLAIN: &[Recipe] = &[
    (24, Generator::builder),
    (9, |generator, _| Statement::Cancel(generator.job(15))),
    (2, |generator, _| Statement::Start(generator.job(5))),
    (3, |generator, _| Statement::Probe(generator.job(20))),
    (3, |generator, _| Statement::OnCompletion(generator.job(25))),
    (1, |_, _| Statement::EnsureActive),
    (4, |generator, place| {
        if generator.slots.is_empty() { generator.builder(place) } else { generator.resume(place) }
    }),
    (2, |generator, _| match generator.maybe(100, generator.names.channels) {
        Some(channel) => Statement::Close(Close { channel, error: generator.maybe(35, ERRORS) }),
        None => Statement::Throw(generator.error()),
    }),
];

pub(super) const SUSPENDING: &[Recipe] = &[
    (9, |_, _| Statement::Yield),
    (9, Generator::delay),
    (5, Generator::delay_with_cleanup),
    (5, |generator, _| Statement::Join(generator.job(2))),
    (6, |generator, place| match generator.maybe(100, &ASYNCS[..generator.names.asyncs]) {
        Some(deferred) => generator.guarded(50, Statement::Await(deferred)),
        None => generator.builder(place),
    }),
    (15, Generator::scoped),
    (5, Generator::wait_for_callback),
    (20, |generator, place| match generator.maybe(100, generator.names.channels) {
        Some(channel) => generator.transfers(channel, place),
        None => generator.statement(place),
    }),
    (2, |generator, _| {
        let get = Some(generator.pick(&[Key::Name, Key::Dispatcher, Key::Handler]));
        Statement::Context(Arc::new(Query { get, ..Query::default() }))
    }),
];

impl Generator {
    pub(super) fn structured(&mut self, scenario: &mut Scenario) {
        self.names.switching = self.pick(&[0, 25, 25, 70]);
        self.names.scopes = &SCOPES[..self.pick(&[0, 0, 0, 1, 1, 2])];
        self.names.channels = &CHANNELS[..self.pick(&[0, 0, 0, 1, 1, 2])];
        for name in self.names.scopes {
            let (on, coroutine_name, handler) = self.context_fields();
            scenario.scopes.insert(
                name.clone(),
                Scope { supervisor: self.chance(50), on, name: coroutine_name, handler },
            );
        }
        for name in self.names.channels {
            let buffered = Capacity::Buffered(NonZeroU64::MIN.saturating_add(self.rng.u64(0..2)));
            scenario.channels.insert(
                name.clone(),
                self.pick(&[
                    Capacity::Rendezvous,
                    Capacity::Rendezvous,
                    buffered,
                    buffered,
                    Capacity::Unlimited,
                ]),
            );
        }

        let place = Place::main(Layer::Structured);
        let mut main = Vec::new();
        while self.budget > 0 || self.names.launch_promised {
            if self.budget == 0 || main.is_empty() || self.chance(35) {
                self.budget = self.budget.saturating_sub(1);
                main.push(self.builder(place));
            } else {
                // A `main` that threw early would cancel the whole program before it has run.
                let statements = self.block(place, 2);
                main.push(catching(statements));
            }
        }
        if self.chance(75) {
            main.insert(0, self.rescuer());
        }
        scenario.main = main.into();
    }

    /// Cancels or closes everything in turn after a while, so that a program that is stuck goes on to show more.
    fn rescuer(&mut self) -> Statement {
        let mut body: Vec<_> = self.names.jobs().cloned().map(Statement::Cancel).collect();
        body.extend(
            self.names
                .channels
                .iter()
                .map(|channel| Statement::Close(Close { channel: channel.clone(), error: None })),
        );
        self.rng.shuffle(&mut body);
        body.insert(0, Statement::Delay(self.pick(&[10, 20, 100, 100])));
        in_global(body)
    }

    fn context_fields(&mut self) -> (Option<Dispatcher>, Option<Name>, Option<Name>) {
        (
            self.maybe(self.names.switching, DISPATCHERS),
            self.maybe(15, COROUTINE_NAMES),
            self.maybe(20, HANDLERS),
        )
    }

    /// A job operand, which is `self` in the given share of draws.
    fn job(&mut self, own: u32) -> Name {
        if self.chance(own) {
            return Name::SELF;
        }
        let launches = self.names.launches;
        let known = self.names.jobs().nth(self.rng.usize(0..=self.names.jobs().count()));
        known.cloned().unwrap_or_else(|| {
            self.names.launch_promised |= launches < LAUNCHES.len();
            LAUNCHES[launches.min(LAUNCHES.len() - 1)].clone()
        })
    }

    fn builder(&mut self, place: Place) -> Statement {
        let is_async = self.chance(35);
        let (pool, used) = if is_async {
            (ASYNCS, &mut self.names.asyncs)
        } else {
            (LAUNCHES, &mut self.names.launches)
        };
        *used = pool.len().min(*used + 1);
        let id = Some(pool[*used - 1].clone());
        self.names.launch_promised &= is_async;

        let scope = self.maybe(40, self.names.scopes).or_else(|| self.maybe(12, &[Name::GLOBAL]));
        let modes = [
            StartMode::Lazy,
            StartMode::Atomic,
            StartMode::Atomic,
            StartMode::Undispatched,
            StartMode::Undispatched,
        ];
        let start = self.maybe(35, &modes).unwrap_or_default();
        let (on, name, handler) = self.context_fields();
        let mut body = self.statements(place.body(), 4);
        if self.chance(45) {
            body.insert(0, Statement::OnCompletion(Name::SELF));
        }
        let builder = Arc::new(Builder { id, scope, start, on, name, handler, body: body.into() });
        if is_async { Statement::Async(builder) } else { Statement::Launch(builder) }
    }

    fn delay(&mut self, _: Place) -> Statement {
        Statement::Delay(self.pick(TIMES))
    }

    /// What makes cancellation interesting: a wait whose `finally` does more, and often fails.
    fn delay_with_cleanup(&mut self, place: Place) -> Statement {
        let finally = if self.chance(50) {
            vec![Statement::Throw(self.error())].into()
        } else {
            self.block(place, 2)
        };
        Statement::Try(Arc::new(Try {
            body: vec![self.delay(place)].into(),
            finally,
            ..Try::default()
        }))
    }

    fn scoped(&mut self, place: Place) -> Statement {
        let body = self.block(place.body(), 3);
        let statement = match self.rng.u32(0..10) {
            0..2 => Statement::CoroutineScope(body),
            2..4 => Statement::SupervisorScope(body),
            4..7 => Statement::WithTimeout(WithTimeout {
                ms: self.pick(TIMES),
                or_null: self.chance(50),
                body,
            }),
            _ => {
                let (on, name, handler) = self.context_fields();
                let on = on.or_else(|| self.maybe(40, DISPATCHERS));
                Statement::WithContext(Arc::new(WithContext {
                    on,
                    name,
                    handler,
                    non_cancellable: self.chance(30),
                    body,
                }))
            }
        };
        self.guarded(60, statement)
    }

    /// Mostly with a coroutine that calls back, since a wait that nobody ends shows little.
    fn wait_for_callback(&mut self, place: Place) -> Statement {
        let mut callback = self.callback(place);
        if callback.block.is_empty() && self.chance(70) {
            let resume = self.resume_of(callback.slot.clone(), place);
            callback.block =
                vec![in_global(vec![self.delay(place), catching(vec![resume].into())])].into();
        }
        if self.chance(35) {
            return Statement::SuspendCoroutine(callback);
        }
        // The format leaves open what happens when this kind of block throws.
        if !matches!(*callback.block, [] | [Statement::Launch(_)]) {
            callback.block = Block::from(vec![catching(callback.block)]);
        }
        Statement::SuspendCancellable(callback)
    }

    /// A few calls on one end of a channel, often with a partner at the other.
    fn transfers(&mut self, channel: Name, place: Place) -> Statement {
        let sends = self.chance(50);
        let mut statements = vec![self.transfer(channel.clone(), sends)];
        if self.chance(50) {
            let mut body = vec![self.transfer(channel, !sends)];
            body.extend(self.statements(place.body(), 1));
            let partner = Builder {
                on: self.maybe(self.names.switching, DISPATCHERS),
                body: body.into(),
                ..Builder::default()
            };
            statements.insert(0, Statement::Launch(Arc::new(partner)));
        }
        if self.chance(40) {
            catching(statements.into())
        } else {
            Statement::Repeat(Repeat { times: 1, body: statements.into() })
        }
    }

    fn transfer(&mut self, channel: Name, sends: bool) -> Statement {
        let call = match sends {
            true => {
                Statement::Send(SendValue { channel, value: self.chance(70).then(|| self.value()) })
            }
            false => Statement::Receive(channel),
        };
        Statement::Repeat(Repeat {
            times: self.pick(&[1, 1, 2, 3]),
            body: vec![call, self.log()].into(),
        })
    }
}
