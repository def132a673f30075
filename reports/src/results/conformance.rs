//! What the conformance check found, as plain data.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// The outcome of checking the backends.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conformance {
    /// The seed of the generated scenarios.
    pub seed: u64,
    /// Each backend's totals.
    pub backends: Vec<BackendOutcome>,
    /// Each rule's status on each backend.
    pub rules: Vec<RuleOutcome>,
    /// The failures, shrunk.
    pub counterexamples: Vec<Counterexample>,
    /// The recorded scenarios for which the backends deliberately differ from Kotlin.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub known_differences: Vec<KnownDifference>,
}

impl Conformance {
    /// The backends that failed anything.
    pub(crate) fn failing(&self) -> BTreeSet<&str> {
        let by_scenario = self
            .backends
            .iter()
            .filter(|outcome| outcome.recorded.failed > 0 || outcome.generated.failed > 0)
            .map(|outcome| &outcome.backend);
        let by_rule = (self.rules.iter().flat_map(|rule| &rule.backends))
            .filter(|(_, status)| matches!(status, RuleStatus::Failed(_)))
            .map(|(backend, _)| backend);
        let by_example = self.counterexamples.iter().map(|example| &example.backend);
        by_scenario.chain(by_rule).chain(by_example).map(String::as_str).collect()
    }

    /// A backend's tallies of rules, recorded traces and generated scenarios.
    pub(crate) fn tallies(&self, outcome: &BackendOutcome) -> [Tally; 3] {
        let rules = self.rules.iter().filter_map(|rule| rule.backends.get(&outcome.backend));
        [Tally::of(rules), outcome.recorded, outcome.generated]
    }
}

/// One way in which the backends deliberately differ from Kotlin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KnownDifference {
    /// The case, in a phrase.
    pub description: String,
    /// The names of the scenarios that meet it.
    pub scenarios: Vec<String>,
}

/// One backend's totals.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BackendOutcome {
    /// The backend's name.
    pub backend: String,
    /// Scenarios whose traces were recorded from Kotlin.
    pub recorded: Tally,
    /// Generated scenarios, compared with the reference model.
    pub generated: Tally,
}

/// Counts of scenarios.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    /// Those with the expected trace.
    pub passed: u64,
    /// Those with another trace, a crash or a hang.
    pub failed: u64,
    /// Those that need something that the backend declares it cannot do.
    pub skipped: u64,
}

impl Tally {
    pub(crate) fn of<'a>(statuses: impl IntoIterator<Item = &'a RuleStatus>) -> Self {
        let mut tally = Self::default();
        for status in statuses {
            match status {
                RuleStatus::Passed => tally.passed += 1,
                RuleStatus::Failed(_) => tally.failed += 1,
                RuleStatus::Skipped(_) => tally.skipped += 1,
            }
        }
        tally
    }
}

/// One numbered rule on every backend.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleOutcome {
    /// Its number, such as `3.2`.
    pub id: String,
    /// Its group, such as `exceptions`.
    pub group: String,
    /// The rule, in one sentence.
    pub statement: String,
    /// Its status by the backend's name.
    pub backends: BTreeMap<String, RuleStatus>,
}

/// How a backend fared on a rule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RuleStatus {
    /// Every check of the rule passed.
    Passed,
    /// A check failed, with this message.
    Failed(String),
    /// The backend cannot be held to the rule, for this reason.
    Skipped(String),
}

/// A case that a backend got wrong.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counterexample {
    /// The backend's name.
    pub backend: String,
    /// The name of the scenario or property.
    pub case: String,
    /// The number of the rule that it breaks, if known.
    pub rule: Option<String>,
    /// What went wrong, in a sentence.
    pub message: String,
    /// The scenario as readable source.
    pub source: String,
    /// The right trace. Empty, like `actual`, if the failure is not a difference of traces.
    pub expected: Vec<String>,
    /// The backend's trace.
    pub actual: Vec<String>,
    /// A command that replays it.
    pub replay: String,
}

/// One row of the table of what cannot be the same on every backend.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// What the row is about, such as "Moving between threads".
    pub topic: String,
    /// The answer by the backend's name, as plain text.
    pub backends: BTreeMap<String, String>,
}
