//! A backend, as the kit sees it.

use crate::backends::{Async, Stackful, Stackless};
use crate::interpreter::styles::{InDirectStyle, InFutures, InSteps};
use crate::interpreter::{self, Backend, Observation, Threads};
use crate::rules::{self, Rule};
use crate::scenario::Scenario;
use crate::style::{Direct, Futures, Steps};
use crate::{Trace, model};
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

/// A backend under test: its name, the interpreter of its [style](crate::style), and what it cannot do.
#[derive(Clone)]
pub struct Subject {
    name: &'static str,
    /// Empty for the model, and several for a mixture.
    backends: Vec<Arc<dyn Backend>>,
    inabilities: Vec<Inability>,
    /// Whether the `corobench` command has it.
    is_built_in: bool,
}

#[derive(Clone)]
struct Inability {
    /// The number or name of a rule, or a group of them.
    rules: &'static str,
    reason: &'static str,
}

impl Subject {
    pub(crate) fn new(name: &'static str, backend: impl Backend + 'static) -> Subject {
        Subject {
            name,
            backends: vec![Arc::new(backend)],
            inabilities: Vec::new(),
            is_built_in: false,
        }
    }

    /// A backend whose code is in direct style.
    pub fn direct<D: Direct>(name: &'static str) -> Subject {
        Subject::new(name, InDirectStyle::<D>(PhantomData))
    }

    /// A backend whose code is written as steps.
    pub fn steps<S: Steps>(name: &'static str) -> Subject {
        Subject::new(name, InSteps::<S>(PhantomData))
    }

    /// A backend whose code is written as futures.
    pub fn futures<F: Futures>(name: &'static str) -> Subject {
        Subject::new(name, InFutures::<F>(PhantomData))
    }

    /// Several backends in one program: each new coroutine, and each call, takes the next. It cannot do what any of
    /// them cannot.
    ///
    /// # Panics
    ///
    /// If there is no backend among the parts.
    pub fn mixed(name: &'static str, parts: impl IntoIterator<Item = Subject>) -> Subject {
        let (backends, inabilities): (Vec<_>, Vec<_>) =
            parts.into_iter().map(|part| (part.backends, part.inabilities)).unzip();
        let mixture = Subject {
            name,
            backends: backends.concat(),
            inabilities: inabilities.concat(),
            is_built_in: false,
        };
        assert!(!mixture.backends.is_empty(), "a mixture needs at least one backend");
        mixture
    }

    /// `stackless`, `stackful` and `async`, and the three of them `mixed`.
    pub fn built_in() -> Vec<Subject> {
        let each = [
            Subject::steps::<Stackless>("stackless"),
            Subject::direct::<Stackful>("stackful"),
            Subject::futures::<Async>("async"),
        ];
        let mixed = Subject::mixed("mixed", each.clone());
        each.into_iter()
            .chain([mixed])
            .map(|subject| Subject { is_built_in: true, ..subject })
            .collect()
    }

    /// The reference model, to compare it with Kotlin as any backend is.
    pub fn model() -> Subject {
        let model = Subject {
            name: "model",
            backends: Vec::new(),
            inabilities: Vec::new(),
            is_built_in: true,
        };
        model
            .cannot("drop and panic", "the model has no coroutines to drop")
            .cannot("threads", "the model has no threads")
    }

    /// Declares that the backend cannot keep a rule, or a group of them, which checks then show as skipped.
    ///
    /// # Panics
    ///
    /// If `rule` is not the number, name or group of any rule.
    #[must_use]
    pub fn cannot(mut self, rule: &'static str, reason: &'static str) -> Subject {
        assert!(rules::find(rule).is_some(), "`{rule}` is not the number, name or group of a rule");
        self.inabilities.push(Inability { rules: rule, reason });
        self
    }

    /// Its name in messages and reports.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The reason, if it has declared that it cannot keep the rule.
    pub(crate) fn excuse(&self, rule: &Rule) -> Option<&'static str> {
        self.inabilities
            .iter()
            .find(|inability| rule.matches(inability.rules))
            .map(|inability| inability.reason)
    }

    /// Runs a valid scenario on this thread.
    pub fn trace(&self, scenario: &Scenario) -> Trace {
        self.observe(scenario, Threads::One).trace
    }

    pub(crate) fn is_built_in(&self) -> bool {
        self.is_built_in
    }

    pub(crate) fn observe(&self, scenario: &Scenario, threads: Threads) -> Observation {
        if self.backends.is_empty() {
            return Observation { trace: model::run(scenario).trace, ..Observation::default() };
        }
        interpreter::observe(&self.backends, scenario, threads)
    }
}

impl fmt::Debug for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Subject").field(&self.name).finish()
    }
}
