//! What a check found, as plain data.

use super::plan::{Origin, Series};
use crate::Subject;
use crate::model::KnownDifferences;
use crate::property::Fault;
use crate::rules;
use crate::scenario::Scenario;
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::ops::AddAssign;

/// The result of a check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The seed of its generated scenarios.
    pub seed: u64,
    /// In the order that they were given.
    pub backends: Vec<BackendOutcome>,
    /// The recorded or given scenarios for which the backends deliberately differ from Kotlin.
    pub known_differences: KnownDifferences,
}

impl Outcome {
    /// The failures of all backends.
    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.backends.iter().flat_map(|backend| &backend.failures)
    }

    /// Whether no case failed.
    pub fn passed(&self) -> bool {
        self.failures().next().is_none()
    }
}

/// How one backend fared.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BackendOutcome {
    /// The backend's name.
    pub backend: String,
    /// Scenarios that came with their trace.
    pub recorded: Tally,
    /// Scenarios that were compared with the model.
    pub generated: Tally,
    /// Cases of the other properties.
    pub properties: Tally,
    /// The status of each rule that was selected, by its [number](rules::Rule::number).
    pub rules: BTreeMap<String, RuleStatus>,
    /// In the order of the rules. Of many failures among the same kind of cases of a rule, only the first is here.
    pub failures: Vec<Failure>,
}

impl BackendOutcome {
    pub(super) fn sum<'a>(
        subject: &Subject,
        results: impl Iterator<Item = (&'a Series, (Tally, Option<Failure>))>,
    ) -> BackendOutcome {
        let mut sum =
            BackendOutcome { backend: subject.name().into(), ..BackendOutcome::default() };
        for (series, (tally, failure)) in results {
            match series.origin {
                Origin::Recorded => sum.recorded += tally,
                Origin::Generated => sum.generated += tally,
                Origin::Property => sum.properties += tally,
            }
            let so_far = subject
                .excuse(series.rule)
                .map_or(RuleStatus::Passed, |reason| RuleStatus::Skipped(reason.into()));
            let status = sum.rules.entry(series.rule.number()).or_insert(so_far);
            if let (RuleStatus::Passed, Some(failure)) = (&status, &failure) {
                *status = RuleStatus::Failed(format!("{}: {}", failure.case, failure.fault));
            }
            sum.failures.extend(failure);
        }
        sum
    }
}

/// Counts of cases.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Those that the backend got right.
    pub passed: u64,
    /// Those that it got wrong, or crashed or hung on.
    pub failed: u64,
    /// Those of a rule that it declares it cannot keep, and those that follow a hang in the same rule.
    pub skipped: u64,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        self.passed += other.passed;
        self.failed += other.failed;
        self.skipped += other.skipped;
    }
}

/// How a backend fared on a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RuleStatus {
    /// Every case passed.
    Passed,
    /// The name and fault of the first case that failed.
    Failed(String),
    /// The backend's reason for not keeping the rule.
    Skipped(String),
}

/// A case that a backend got wrong. It displays as several lines, with everything but how to replay it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// The backend's name.
    pub backend: String,
    /// The case's name.
    pub case: String,
    /// The [number](rules::Rule::number) of the rule that the case checks.
    pub rule: String,
    /// What went wrong in the case itself.
    pub fault: Fault,
    /// The case, shrunk as far as possible.
    pub smallest: Counterexample,
    /// The `corobench` command that runs the case again. There is none for a backend that is not built in, or for
    /// [given scenarios](super::Selection::Scenarios).
    pub replay: Option<String>,
}

/// A scenario, and how a backend fails on it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counterexample {
    /// The program.
    pub scenario: Scenario,
    /// What goes wrong.
    pub fault: Fault,
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Counterexample { scenario, fault } = &self.smallest;
        writeln!(f, "{} fails {:?}: {}", self.backend, self.case, self.fault)?;
        if let Some(rule) = rules::find(&self.rule) {
            writeln!(f, "  It breaks {rule}")?;
            if let Some(explanation) = rule.property().variation.explanation() {
                writeln!(f, "  For this rule, {explanation}.")?;
            }
        }
        writeln!(
            f,
            "  The smallest scenario that fails:\n\n    {}\n",
            Scenario { expect: None, ..scenario.clone() }
        )?;
        crate::kotlin::source(scenario).lines().try_for_each(|line| writeln!(f, "    {line}"))?;
        write!(f, "\n  There, {fault}")
    }
}
