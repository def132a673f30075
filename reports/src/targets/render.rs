//! A target report as a table.

use super::evaluation::{Evaluation, Observation, Status};
use super::{Limit, Scope, TargetReport};
use crate::document::{Cell, Document, Table, Tone};
use crate::order::unique;
use crate::units::{Unit, times, times_interval, whole};
use crate::wording::UNPAIRED;
use crate::words::{counted, list};

impl TargetReport {
    /// The measured targets as a table, with a count of the rest.
    pub fn document(&self) -> Document {
        let mut document = Document::default();
        document.table(self.to_table());
        let tone = if self.unmet_count() == 0 { Tone::Good } else { Tone::Bad };
        document.paragraph(tone, self.format_counts());
        for warning in &self.warnings {
            document.paragraph(Tone::Caution, warning);
        }
        document
    }

    pub(crate) fn to_table(&self) -> Table {
        let mut table = Table::new(["workload", "backend", "target", "measured", "status", "from"]);
        for (target, evaluation) in &self.evaluations {
            let status = match evaluation.status {
                Status::Met => Cell::text("met").tone(Tone::Good),
                Status::PartiallyVerified => Cell::text("met so far").tone(Tone::Caution),
                Status::Inconclusive => Cell::text("inconclusive").tone(Tone::Caution),
                Status::Missed => Cell::text("missed").tone(Tone::Bad),
            };
            table.row([
                Cell::text(format_scope(target.scope)),
                Cell::text(target.backend),
                Cell::text(format_limit(&target.limit)),
                to_cell(&evaluation.observation),
                status,
                Cell::text(format_source(target.scope, evaluation)),
            ]);
        }
        table
    }

    pub(crate) fn format_counts(&self) -> String {
        let parts: Vec<_> = [
            (self.count_status(Status::Met), "met"),
            (
                self.count_status(Status::PartiallyVerified),
                "met so far (some of their peers did not run)",
            ),
            (self.count_status(Status::Inconclusive), "inconclusive"),
            (self.count_status(Status::Missed), "missed"),
            (self.target_count - self.measured_count(), "not measured"),
        ]
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, label)| format!("{count} {label}"))
        .collect();
        format!("Of {}: {}.", counted(self.target_count, "target"), list(&parts, "and"))
    }
}

fn format_scope(scope: Scope) -> String {
    match scope {
        Scope::Workload(name) => name.to_owned(),
        Scope::GeometricMean(set) => format!("{}, geomean", set.label),
        Scope::Each(set) => format!("{}, worst", set.label),
    }
}

fn format_limit(limit: &Limit) -> String {
    match limit {
        Limit::RelativeToBest(factor, peers) => format!("≤ {factor} × {}", peers.label),
        Limit::RelativeToWorkload(factor, workload) => format!("≤ {factor} × its {workload}"),
        Limit::AtMost(max, metric) => {
            format!("{} ≤ {}", metric.title(), Unit::of(metric).show(*max))
        }
        Limit::MinLive(min) => format!("≥ {} alive at once", whole(*min)),
    }
}

fn to_cell(observation: &Observation) -> Cell {
    match observation {
        Observation::Failure(outcome) => Cell::text(outcome.name()),
        Observation::Amount(estimate, unit) => Cell::estimate(*estimate, *unit),
        Observation::Ratio(time) => {
            let estimate = time.ratio.estimate;
            Cell::number(times(estimate.value)).detail(times_interval(estimate))
        }
    }
}

/// The workload that was picked from a set, and the times behind a ratio.
fn format_source(scope: Scope, evaluation: &Evaluation) -> String {
    let workload = evaluation.workload.filter(|_| !matches!(scope, Scope::Workload(_)));
    let mut parts = Vec::from_iter(workload.map(str::to_owned));
    if let Observation::Ratio(time) = &evaluation.observation {
        let [own, baseline] = [time.time_ns, time.baseline_ns].map(|ns| Unit::Nanoseconds.show(ns));
        let names = unique(time.baseline_names.iter().map(String::as_str));
        parts.push(format!("{own} / {baseline} {}", list(&names, "or")));
        parts.extend((!time.ratio.is_paired).then(|| UNPAIRED.to_owned()));
    }
    parts.join(", ")
}
