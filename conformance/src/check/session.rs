//! The check of one backend: runs its batches, finds the case that killed a worker, and shrinks failures.

use super::plan::{Batch, Cases, Series};
use super::pool::Pool;
use super::{Check, Counterexample, Error, Failure, Selection, Tally};
use crate::property::{Fault, Property};
use crate::scenario::Scenario;
use crate::{Subject, model, shrink};
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

/// Past this many statements, shrinking would take longer than reading the scenario.
const SHRINKABLE: usize = 300;
/// How long an edit of a scenario that hangs may take. The result is confirmed with the full timeout.
const HASTE: Duration = Duration::from_millis(100);

pub(super) struct Session<'a> {
    check: &'a Check,
    subject: &'a Subject,
    pool: Pool<'a>,
    /// Is told how many more cases are done.
    advance: &'a (dyn Fn(u64) + Sync),
}

/// What came of a batch. The cases after a hang are not run, and count as neither passed nor failed.
#[derive(Default)]
struct Findings {
    passed: u64,
    /// Each with its position in the batch, in order.
    faults: Vec<(u64, Fault)>,
}

impl Findings {
    fn hung(&self) -> bool {
        matches!(self.faults.last(), Some((_, Fault::Hang)))
    }
}

impl<'a> Session<'a> {
    pub fn new(check: &'a Check, subject: &'a Subject, advance: &'a (dyn Fn(u64) + Sync)) -> Self {
        Session { check, subject, pool: Pool::new(subject, &check.worker_arguments), advance }
    }

    /// The tally of the series, and its first failure.
    pub fn run(&self, series: &Series) -> Result<(Tally, Option<Failure>), Error> {
        let (mut tally, mut failure) = (Tally::default(), None);
        for (batch, findings) in series.batches.iter().zip(self.run_until_a_hang(series)?) {
            tally.passed += findings.passed;
            tally.failed += findings.faults.len() as u64;
            if let (None, Some((position, fault))) = (&failure, findings.faults.into_iter().next())
            {
                let scenario = batch.scenario(position);
                failure = Some(Failure {
                    backend: self.subject.name().into(),
                    case: scenario.name.clone(),
                    rule: series.rule.number(),
                    replay: self.replay(&scenario.name),
                    smallest: self.shrink(batch.property(), scenario, fault.clone())?,
                    fault,
                });
            }
        }
        tally.skipped = series.len() - tally.passed - tally.failed;
        Ok((tally, failure))
    }

    /// Every hang costs the whole timeout, so the first one ends the series. What other cores had found beyond it is
    /// dropped, which keeps the outcome the same on any number of them.
    fn run_until_a_hang(&self, series: &Series) -> Result<Vec<Findings>, Error> {
        if self.subject.excuse(series.rule).is_some() {
            (self.advance)(series.len());
            return Ok(Vec::new());
        }
        let wanted = AtomicUsize::new(series.batches.len());
        let findings = series.batches.par_iter().enumerate().map(|(index, batch)| {
            let findings = if index < wanted.load(Relaxed) {
                self.run_batch(batch)?
            } else {
                Findings::default()
            };
            if findings.hung() {
                wanted.fetch_min(index + 1, Relaxed);
            }
            (self.advance)(batch.len());
            Ok(findings)
        });
        let mut findings = findings.collect::<Result<Vec<_>, Error>>()?;
        findings.truncate(wanted.into_inner());
        Ok(findings)
    }

    fn run_batch(&self, batch: &Batch) -> Result<Findings, Error> {
        let death = match self.pool.run_batch(batch, self.check.timeout)? {
            Ok(faults) => {
                return Ok(Findings { passed: batch.len() - faults.len() as u64, faults });
            }
            Err(death) if batch.len() == 1 => {
                return Ok(Findings { passed: 0, faults: vec![(0, death)] });
            }
            Err(death) => death,
        };
        // The worker died without saying where, so each case runs again alone.
        let mut findings = Findings::default();
        for position in 0..batch.len() {
            match self.run_batch(&batch.only(position))?.faults.pop() {
                None => findings.passed += 1,
                Some((_, fault)) => findings.faults.push((position, fault)),
            }
            if findings.hung() {
                break;
            }
        }
        if findings.faults.is_empty() {
            let cases = batch.len();
            let message = format!(
                "{death}, in a run of {cases} cases from this one on, each of which passes alone"
            );
            findings = Findings { passed: cases - 1, faults: vec![(0, Fault::Violation(message))] };
        }
        Ok(findings)
    }

    /// `corobench check` knows only this project's backends and cases.
    fn replay(&self, case: &str) -> Option<String> {
        let is_known =
            self.subject.is_built_in() && !matches!(self.check.selection, Selection::Scenarios(_));
        is_known.then(|| format!("corobench check --backend {} --case {case}", self.subject.name()))
    }

    fn shrink(
        &self,
        property: &Property,
        scenario: Scenario,
        fault: Fault,
    ) -> Result<Counterexample, Error> {
        // The model judges the edits, so it must agree about the original.
        let model_agrees = model::get_expected_trace(&scenario)
            .is_none_or(|expected| expected == model::run(&scenario).trace);
        if !model_agrees || scenario.size() > SHRINKABLE {
            return Ok(Counterexample { scenario, fault });
        }
        let fault_of = |candidate: &Scenario, timeout| -> Result<Option<Fault>, Error> {
            let answer = self
                .pool
                .run_batch(&Batch::new(property, Cases::Given(vec![candidate.clone()])), timeout)?;
            Ok(answer.map_or_else(Some, |faults| faults.into_iter().next().map(|(_, fault)| fault)))
        };
        let timeout =
            if fault == Fault::Hang { HASTE.min(self.check.timeout) } else { self.check.timeout };
        let same_kind =
            |found: Fault| std::mem::discriminant(&found) == std::mem::discriminant(&fault);
        let small = shrink::minimize(scenario.clone(), |candidate| {
            fault_of(candidate, timeout).is_ok_and(|found| found.is_some_and(same_kind))
        });
        Ok(match fault_of(&small, self.check.timeout)? {
            Some(fault) => Counterexample { scenario: small, fault },
            None => Counterexample { scenario, fault },
        })
    }
}
