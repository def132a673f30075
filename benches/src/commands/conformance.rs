//! The conformance check that a run begins with, and its outcome in the results format.

use std::io::{self, Write};

use corobench_conformance::check::{self, Check};
use corobench_conformance::differences::TOPICS;
use corobench_conformance::property::Fault;
use corobench_conformance::rules::RULES;
use corobench_conformance::{Subject, Trace, kotlin};
use corobench_reports::{
    BackendOutcome, Conformance, Counterexample, Difference, KnownDifference, RuleOutcome,
    RuleStatus, Tally,
};

use crate::{Error, Scale, Suite};

/// Checks `subjects`, if there are any, and prints each failure on standard error.
pub(super) fn check(
    suite: &Suite,
    subjects: &[Subject],
    scale: Scale,
) -> Result<Option<Conformance>, Error> {
    if subjects.is_empty() {
        return Ok(None);
    }
    let names: Vec<&str> = subjects.iter().map(Subject::name).collect();
    _ = writeln!(io::stderr(), "checking {}", names.join(", "));
    let usual = Check::default();
    let cases = scale.pick(usual.cases / 100, usual.cases, usual.cases * 10);
    let check = Check { cases, worker_arguments: suite.worker_arguments.clone(), ..usual };
    let outcome = check.run(subjects, |_| {})?;
    outcome.failures().for_each(|failure| _ = writeln!(io::stderr(), "{failure}\n"));
    Ok(Some(convert(&outcome)))
}

/// What cannot be the same on the built-in backends.
pub(super) fn differences() -> Vec<Difference> {
    let rows = TOPICS.iter().map(|topic| Difference {
        topic: topic.title.to_owned(),
        backends: topic.answers().map(|(name, answer)| (name.into(), answer.into())).into(),
    });
    rows.collect()
}

fn convert(outcome: &check::Outcome) -> Conformance {
    let backends = outcome.backends.iter().map(|backend| {
        let mut generated = backend.generated;
        generated += backend.properties;
        BackendOutcome {
            backend: backend.backend.clone(),
            recorded: tally(backend.recorded),
            generated: tally(generated),
        }
    });
    let rules = RULES.iter().map(|rule| RuleOutcome {
        id: rule.number(),
        group: rule.group(),
        statement: rule.sentence.to_owned(),
        backends: (outcome.backends.iter())
            .filter_map(|it| Some((it.backend.clone(), status(it.rules.get(&rule.number())?))))
            .collect(),
    });
    Conformance {
        seed: outcome.seed,
        backends: backends.collect(),
        rules: rules.collect(),
        counterexamples: outcome.failures().map(counterexample).collect(),
        known_differences: (outcome.known_differences.0.iter())
            .map(|(kind, names)| KnownDifference {
                description: kind.to_string(),
                scenarios: names.clone(),
            })
            .collect(),
    }
}

fn tally(check::Tally { passed, failed, skipped }: check::Tally) -> Tally {
    Tally { passed, failed, skipped }
}

fn status(status: &check::RuleStatus) -> RuleStatus {
    match status {
        check::RuleStatus::Passed => RuleStatus::Passed,
        check::RuleStatus::Failed(message) => RuleStatus::Failed(message.clone()),
        check::RuleStatus::Skipped(reason) => RuleStatus::Skipped(reason.clone()),
    }
}

fn counterexample(failure: &check::Failure) -> Counterexample {
    let lines = |trace: &Trace| trace.lines().map(String::from).collect();
    let smallest = &failure.smallest;
    let (expected, actual) = match &smallest.fault {
        Fault::Trace { expected, actual } => (lines(expected), lines(actual)),
        _ => Default::default(),
    };
    Counterexample {
        backend: failure.backend.clone(),
        case: failure.case.clone(),
        rule: Some(failure.rule.clone()),
        message: smallest.fault.to_string(),
        source: kotlin::source(&smallest.scenario),
        expected,
        actual,
        replay: failure.replay.clone().unwrap_or_default(),
    }
}
