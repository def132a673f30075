//! What a scenario's names stand for in the runtime: scopes, jobs, channels and the elements of contexts.

use crate::interpreter::exceptions::Described;
use crate::interpreter::run::Run;
use crate::scenario::{self, Dispatcher, Key, Name, Scenario};
use corobench_continuation::{Context, Element, lock};
use corobench_runtime::{
    Capacity, Channel, CoroutineName, CoroutineScope, ExceptionHandler, Job, OwnedScope,
    SharedDeferred,
};
use std::collections::BTreeMap;
use std::sync::Arc;

/// What the names of a run stand for.
#[derive(Default)]
pub(in crate::interpreter) struct Tables {
    /// The context of `global`, and of each declared scope.
    pub(super) scopes: BTreeMap<Name, Context>,
    /// Dropping one would cancel its scope.
    owners: Vec<OwnedScope>,
    pub(super) jobs: BTreeMap<Name, Handle>,
    channels: BTreeMap<Name, Channel<i64>>,
    /// Of every builder, to count those that are stuck.
    pub(super) built: Vec<Job>,
    /// Of every `non_cancellable` body, which cancelling the others would not reach.
    pub(super) detached: Vec<Job>,
}

/// What a builder returns.
#[derive(Clone)]
pub(crate) enum Handle {
    Job(Job),
    Deferred(SharedDeferred<i64>),
}

impl Handle {
    pub(super) fn job(&self) -> &Job {
        match self {
            Handle::Job(job) => job,
            Handle::Deferred(deferred) => deferred,
        }
    }
}

/// The name under which a trace shows the context's exception handler.
#[derive(Debug)]
struct HandlerLabel(Name);

impl Element for HandlerLabel {}

pub(super) fn declare(run: &Arc<Run>, scenario: &Scenario, global: &Context) -> Tables {
    let mut tables = Tables::default();
    tables.scopes.insert(Name::GLOBAL, global.clone());
    for (name, scope) in &scenario.scopes {
        let context = global.plus(run.elements(scope.on, &scope.name, &scope.handler));
        let owner = if scope.supervisor {
            OwnedScope::supervisor(context)
        } else {
            OwnedScope::new(context)
        };
        tables.scopes.insert(name.clone(), owner.as_ref().clone());
        tables.jobs.insert(name.clone(), Handle::Job(owner.job().clone()));
        tables.owners.push(owner);
    }
    for (name, capacity) in &scenario.channels {
        let capacity = match *capacity {
            scenario::Capacity::Rendezvous => Capacity::Rendezvous,
            scenario::Capacity::Buffered(size) => {
                Capacity::Buffered(size.get().try_into().unwrap_or(usize::MAX))
            }
            scenario::Capacity::Unlimited => Capacity::Unlimited,
        };
        tables.channels.insert(name.clone(), Channel::new(capacity));
    }
    tables
}

impl Run {
    pub(super) fn dispatcher(&self, on: Dispatcher) -> Context {
        match on {
            Dispatcher::A => self.scheduler().dispatcher("a"),
            Dispatcher::B => self.scheduler().dispatcher("b"),
            Dispatcher::Immediate => self.scheduler().immediate("a"),
            Dispatcher::Unconfined => self.scheduler().unconfined(),
        }
    }

    pub(super) fn handler(self: &Arc<Run>, prefix: String) -> ExceptionHandler {
        let run = self.clone();
        ExceptionHandler::new(move |_, exception| {
            run.trace(format_args!("{prefix} {}", Described(exception)))
        })
    }

    /// The context fields of a scope, a builder or `with_context`.
    pub(super) fn elements(
        self: &Arc<Run>,
        on: Option<Dispatcher>,
        name: &Option<Name>,
        handler: &Option<Name>,
    ) -> Context {
        let mut elements = on.map_or_else(Context::empty, |on| self.dispatcher(on));
        if let Some(name) = name {
            elements = elements + CoroutineName::new(&**name);
        }
        if let Some(label) = handler {
            elements =
                elements + self.handler(format!("handled {label}")) + HandlerLabel(label.clone());
        }
        elements
    }

    pub(super) fn channel(&self, name: &Name) -> Channel<i64> {
        lock(&self.tables).channels[name].clone()
    }

    /// Traces `unbound` if there is none.
    pub(super) fn job(&self, name: &Name, context: &Context) -> Option<Handle> {
        let found = if *name == Name::SELF {
            context.job().cloned().map(Handle::Job)
        } else {
            lock(&self.tables).jobs.get(name).cloned()
        };
        if found.is_none() {
            self.trace(format_args!("unbound {name}"));
        }
        found
    }

    pub(in crate::interpreter) fn note_detached(&self, context: &Context) {
        lock(&self.tables).detached.extend(context.job().cloned());
    }
}

/// The statement `context`.
pub(in crate::interpreter) fn query(run: &Run, key: Key, context: &Context) {
    let dispatchers = [Dispatcher::A, Dispatcher::B, Dispatcher::Immediate, Dispatcher::Unconfined];
    let value = match key {
        Key::Name => context.get::<CoroutineName>().map(|name| name.as_str().to_owned()),
        Key::Handler => context.get::<HandlerLabel>().map(|label| label.0.to_string()),
        _ => dispatchers
            .iter()
            .find(|&&on| run.dispatcher(on).interception() == context.interception())
            .map(Dispatcher::to_string),
    };
    match value {
        Some(value) => run.trace(format_args!("context {key}={value}")),
        None => run.trace("context none"),
    }
}
