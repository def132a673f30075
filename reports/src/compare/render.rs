//! A comparison of two runs as text.

use super::{Comparison, Finding, FindingDetail, FindingKind};
use crate::Results;
use crate::document::{Cell, Document, Table, Tone};
use crate::units::{Unit, times, times_interval};
use crate::words::{counted, list};

/// The table shows this many undecided findings, those with the highest ratios.
const MAX_UNDECIDED_ROWS: usize = 20;

impl Comparison {
    /// The findings as a table, most severe first, and a summary.
    pub fn document(&self) -> Document {
        let mut document = Document::default();
        for warning in &self.warnings {
            document.paragraph(Tone::Caution, warning);
        }
        document.table(self.to_table());
        document.paragraph(if self.passed { Tone::Good } else { Tone::Bad }, self.format_summary());
        document.list(self.format_notes());
        document
    }

    fn to_table(&self) -> Table {
        let ratio_title = format!("new / old ({}%)", Unit::Count.show(self.confidence * 100.0));
        let mut table = Table::new([
            "workload",
            "contender",
            "metric",
            "old",
            "new",
            &ratio_title,
            "relative to",
            "change",
        ]);
        for group in self.findings.chunk_by(|a, b| a.kind == b.kind) {
            let mut findings: Vec<_> = group.iter().collect();
            if group[0].kind == FindingKind::Undecided {
                findings.sort_by(|a, b| get_ratio(b).total_cmp(&get_ratio(a)));
                findings.truncate(MAX_UNDECIDED_ROWS);
            }
            findings.into_iter().for_each(|finding| table.row(to_cells(finding)));
        }
        table.without_empty_columns()
    }

    fn format_summary(&self) -> String {
        let count = |kind| self.count_findings(kind);
        format!(
            "{} compared: {} past {}%, {} missing, {} undecided, {} worse and {} better.",
            counted(self.case_counts.compared, "case"),
            counted(count(FindingKind::Regression), "regression"),
            Unit::Count.show(self.threshold * 100.0),
            count(FindingKind::Missing),
            count(FindingKind::Undecided),
            count(FindingKind::Worse),
            count(FindingKind::Better),
        )
    }

    fn format_notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.count_findings(FindingKind::Missing) > 0 {
            notes.push(
                "A missing case fails the comparison unless --workload or --contender excludes it."
                    .to_owned(),
            );
        }
        let undecided_count = self.count_findings(FindingKind::Undecided);
        if undecided_count > 0 {
            notes.push(
                "Undecided: the runs neither show a regression nor exclude one. More --processes \
                 in both runs narrows the intervals, but on several threads they always span 2× each way."
                    .to_owned(),
            );
        }
        if undecided_count > MAX_UNDECIDED_ROWS {
            notes.push(format!(
                "The table has the {MAX_UNDECIDED_ROWS} undecided figures with the highest ratios; --json lists all."
            ));
        }
        let excluded: Vec<_> = [
            (self.case_counts.only_old, "only in the old run"),
            (self.case_counts.only_new, "only in the new run"),
            (self.case_counts.resized, "of different sizes"),
        ]
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, reason)| format!("{} {reason}", counted(count, "case")))
        .collect();
        if !excluded.is_empty() {
            notes.push(format!("Not compared: {}.", list(&excluded, "and")));
        }
        notes
    }
}

/// The point estimate, or 0 for a finding that is not about a figure.
fn get_ratio(finding: &Finding) -> f64 {
    match &finding.detail {
        FindingDetail::Figure { ratio, .. } => ratio.value,
        FindingDetail::Outcome { .. } | FindingDetail::Size { .. } => 0.0,
    }
}

fn to_cells(finding: &Finding) -> impl Iterator<Item = Cell> {
    let details = match &finding.detail {
        FindingDetail::Figure { metric, old, new, ratio, controls } => [
            Cell::text(metric.name()),
            Cell::number(Unit::of(metric).show(*old)),
            Cell::number(Unit::of(metric).show(*new)),
            Cell::number(times(ratio.value)).detail(times_interval(*ratio)),
            Cell::text(match controls.len() {
                ..=2 => controls.join(", "),
                count => counted(count, "contender"),
            }),
        ],
        FindingDetail::Outcome { old, new, .. } => ["outcome", old, new, "", ""].map(Cell::text),
        FindingDetail::Size { .. } => ["size", "", "differs", "", ""].map(Cell::text),
    };
    let kind = match finding.kind {
        FindingKind::Regression => Cell::text("regression").tone(Tone::Bad),
        FindingKind::Missing => Cell::text("missing").tone(Tone::Bad),
        FindingKind::Undecided => Cell::text("undecided").tone(Tone::Muted),
        FindingKind::Worse => Cell::text("worse").tone(Tone::Caution),
        FindingKind::Better => Cell::text("better").tone(Tone::Good),
    };
    [&finding.workload, &finding.contender].map(Cell::text).into_iter().chain(details).chain([kind])
}

/// `None` if the machines and builds are the same.
pub fn format_environment_change(old: &Results, new: &Results) -> Option<String> {
    let differences: Vec<_> = (old.environment.facts().into_iter().zip(new.environment.facts()))
        .filter(|(old, new)| old != new)
        .map(|((label, old), (_, new))| {
            format!("{} was \"{old}\" and is \"{new}\"", label.to_lowercase())
        })
        .collect();
    (!differences.is_empty()).then(|| {
        format!(
            "The machines or builds differ, which may explain any change: {}.",
            differences.join("; ")
        )
    })
}
