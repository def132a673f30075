//! The few lines that end a run in the terminal.

use std::collections::HashSet;

use crate::Results;
use crate::analysis::{Overview, ResultsIndex, Verdict};
use crate::document::{Cell, Document, Table, Tone};
use crate::exhibits::{measurement_cell, verdict_table};
use crate::wording::{format_crossovers, format_machine_state, format_warnings};
use crate::words::{counted, sentence};

/// A run of up to this many workloads lists them all; a larger one gives the main verdicts.
const SHORT_RUN: usize = 16;

/// Failed cases that are named before the rest are only counted.
const NAMED_FAILURES: usize = 5;

/// The verdicts, crossovers, conformance and failures of a run, in a screenful.
pub fn summary(results: &Results) -> Document {
    let data = ResultsIndex::new(results);
    let answer = Overview::new(&data);
    let mut document = Document::default();
    let workloads: Vec<_> = data.measured_workloads().collect();
    let backends: HashSet<_> = data.backends().map(|backend| &backend.name).collect();
    if !results.cases.iter().any(|it| it.is_measured() && backends.contains(&it.contender)) {
        document.table(peer_table(&data));
    } else if workloads.len() <= SHORT_RUN || answer.verdicts.is_empty() {
        let verdicts: Vec<_> =
            workloads.into_iter().map(|it| Verdict::for_workload(&data, it)).collect();
        document.table(verdict_table(&data, &verdicts));
    } else {
        document.table(verdict_table(&data, &answer.verdicts));
    }
    document
        .list(format_crossovers(&answer.sweeps).iter().map(|clause| sentence(clause)).collect());
    document.paragraph(answer.conformance.tone, &answer.conformance.sentence);

    let failures = results.cases.iter().filter(|case| case.outcome.is_failure());
    let mut notes: Vec<_> = (failures.clone().take(NAMED_FAILURES))
        .map(|it| format!("{} on {}: {}", it.contender, it.workload, it.outcome_with_reason()))
        .collect();
    let unnamed = failures.count() - notes.len();
    let skipped = results.cases.iter().filter(|case| !case.was_tried()).count();
    for (count, noun) in [(unnamed, "more failed case"), (skipped, "skipped case")] {
        if count > 0 {
            notes.push(format!("{}; the report gives each reason.", counted(count, noun)));
        }
    }
    document.list(notes);
    if let Some(state) = format_machine_state(results) {
        document.paragraph(Tone::Plain, state);
    }
    for caution in format_warnings(&data) {
        document.paragraph(Tone::Caution, caution);
    }
    document
}

/// A row for each case, for a run without backends and so without verdicts.
fn peer_table(data: &ResultsIndex) -> Table {
    let mut table = Table::new(["workload", "contender", "figure (95% interval)"]);
    for workload in data.measured_workloads() {
        let metric = data.main_metric(workload);
        for reading in data.measurements(&workload.name, &metric) {
            let figure = measurement_cell(data, &reading);
            table.row([Cell::text(&workload.name), Cell::text(reading.name()), figure]);
        }
    }
    table
}
