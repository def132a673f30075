//! `results.csv`: every figure without its samples.

use crate::analysis::{Measurement, ResultsIndex};
use crate::wording::UNPAIRED;
use crate::words::printable;
use crate::{Case, Results};

pub const HEADER: &str = "workload,contender,metric,value,low,high,note";

pub fn render(results: &Results) -> Vec<u8> {
    let data = ResultsIndex::new(results);
    let mut writer = csv::Writer::from_writer(format!("{HEADER}\n").into_bytes());
    for case in &results.cases {
        let mut row = |metric: &str, [value, low, high]: [String; 3], note: &str| {
            let [workload, contender, metric, note] =
                [&case.workload, &case.contender, metric, note].map(inert);
            (writer.write_record([workload, contender, metric, value, low, high, note]))
                .expect("rows have one length, and a vector takes every write");
        };
        if case.is_measured() {
            for figure in &case.figures {
                let measurement = data.measurement(&case.workload, &case.contender, &figure.metric);
                let numbers = measurement.map(|Measurement { estimate, .. }| {
                    [estimate.value, estimate.low, estimate.high].map(number)
                });
                let is_unpaired = measurement.is_some_and(|time| data.needs_unpaired_mark(&time));
                row(
                    figure.metric.name(),
                    numbers.unwrap_or_default(),
                    &format_note(case, is_unpaired),
                );
            }
        } else {
            let metric = data.workload(&case.workload).map(|it| data.main_metric(it).to_string());
            row(&metric.unwrap_or_default(), Default::default(), &case.outcome_with_reason());
        }
    }
    writer.into_inner().expect("a vector takes every write")
}

/// The case's typed fields and its own note, separated by semicolons.
fn format_note(case: &Case, is_unpaired: bool) -> String {
    let shares = case.worker_shares.iter().map(|share| format!("{share:.2}"));
    let fields = [
        ("", if is_unpaired { UNPAIRED } else { "" }),
        ("allocator ", &case.allocator),
        ("variant ", &case.variant),
        ("worker shares ", &Vec::from_iter(shares).join(" ")),
        ("", &case.note),
    ];
    let present = fields.iter().filter(|(_, value)| !value.is_empty());
    Vec::from_iter(present.map(|(label, value)| format!("{label}{value}"))).join("; ")
}

/// Four decimals are far below the noise, unless that would turn a rare event into none.
fn number(value: f64) -> String {
    let rounded = (value * 1e4).round() / 1e4;
    if rounded == 0.0 { value } else { rounded }.to_string()
}

/// `text` so that no spreadsheet takes it for a formula.
fn inert(text: &str) -> String {
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}
