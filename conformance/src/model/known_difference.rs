//! The scenarios for which the backends deliberately print another trace than Kotlin.
//!
//! The model can follow either behaviour. So Kotlin's trace for such a scenario is still checked line by line,
//! against the model, while the backends are checked against the model's own trace.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use super::{Departure, Semantics, run, run_with};
use crate::Trace;
use crate::scenario::Scenario;

/// The names of some scenarios, by their known difference. It displays as a count and a line for each kind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KnownDifferences(pub BTreeMap<Departure, Vec<String>>);

impl KnownDifferences {
    /// Those among `scenarios`.
    pub fn find_in<'a>(scenarios: impl IntoIterator<Item = &'a Scenario>) -> Self {
        let mut names = BTreeMap::<_, Vec<_>>::new();
        for scenario in scenarios {
            if let Some(kind) = find_known_difference(scenario) {
                names.entry(kind).or_default().push(scenario.name.clone());
            }
        }
        Self(names)
    }

    /// The number of scenarios.
    pub fn count(&self) -> usize {
        self.0.values().map(Vec::len).sum()
    }
}

impl Display for KnownDifferences {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_LISTED_NAMES: usize = 10;
        write!(f, "Scenarios with a known difference from Kotlin: {}", self.count())?;
        for (kind, names) in &self.0 {
            let listed_names =
                Vec::from_iter(names.iter().take(MAX_LISTED_NAMES).map(|name| format!("{name:?}")));
            let ellipsis = if names.len() > MAX_LISTED_NAMES { ", …" } else { "" };
            write!(f, "\n{:>6}  {kind}: {}{ellipsis}", names.len(), listed_names.join(", "))?;
        }
        Ok(())
    }
}

/// The trace that Kotlin prints for a valid `scenario`.
///
/// # Errors
/// The case in which the model cannot predict Kotlin, or `None` if Kotlin's run would pass a limit.
pub fn predict_kotlin_trace(scenario: &Scenario) -> Result<Trace, Option<Departure>> {
    let run = run_with(scenario, Semantics::Kotlin).map_err(|_| None)?;
    run.departure.map_or(Ok(run.trace), |departure| Err(Some(departure)))
}

/// The first deliberate difference that `scenario` meets, unless Kotlin's trace is the same all the same.
///
/// # Panics
/// As [`run`].
pub fn find_known_difference(scenario: &Scenario) -> Option<Departure> {
    let run = run(scenario);
    run.first_known_difference.filter(|_| predict_kotlin_trace(scenario) != Ok(run.trace))
}

/// The trace that a backend must print, or `None` if any is accepted. It is the scenario's `expect`, unless
/// there is none or it is Kotlin's trace for a known difference.
///
/// # Panics
/// As [`run`].
pub fn get_expected_trace(scenario: &Scenario) -> Option<Trace> {
    let run = run(scenario);
    let is_kotlin_trace = |expect: &Trace| {
        run.first_known_difference.is_some()
            && predict_kotlin_trace(scenario).ok().is_none_or(|predicted| predicted == *expect)
    };
    match &scenario.expect {
        Some(expect) if !is_kotlin_trace(expect) => Some(expect.clone()),
        _ => run.into_specified(),
    }
}
