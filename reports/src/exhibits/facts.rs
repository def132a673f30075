//! How, where and on what a run was made.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::analysis::MachineSpeed;
use crate::document::{Cell, Table, Tone};
use crate::wording::{format_contention, format_speed};
use crate::{Results, Role};

pub const METHOD: [&str; 4] = [
    "Every contender does the same work, and proves it with a checksum and a count of suspensions or tasks.",
    "Contenders run in fresh processes, and a 95% interval is over those. Unless they are unpaired, \
     the processes take short time slices in turn, and a ratio comes from neighbouring slices. If \
     the machine had two speeds, a time is midway between them.",
    "A verdict sets the best stackless backend against the best stackful one. It is a tie if the \
     interval of their ratio lies within 5%, a win if it lies beyond 5% and the ratio is over 1.1, \
     and otherwise inconclusive.",
    "The backends marked as ours were written and tuned by corobench's authors, who also wrote the \
     peers' benchmarks. Read the comparison with the peers in that light.",
];

/// A column for each run.
pub fn machine_table(runs: &[(&str, &Results)]) -> Table {
    let columns: Vec<_> = runs.iter().map(|(_, results)| facts(results)).collect();
    let mut table = Table::new([""].into_iter().chain(runs.iter().map(|(label, _)| *label)));
    for (row, (label, _)) in columns.first().into_iter().flatten().enumerate() {
        let values = || columns.iter().map(|facts| &facts[row].1);
        if values().any(|value| !value.is_empty()) {
            table.row(
                [Cell::text(*label).tone(Tone::Strong)].into_iter().chain(values().map(Cell::text)),
            );
        }
    }
    table
}

fn facts(results: &Results) -> Vec<(&'static str, String)> {
    let (run, environment) = (&results.run, &results.environment);
    let duration = Duration::from_secs(run.seconds.ceil() as u64);
    let known = |known: bool, text: String| if known { text } else { String::new() };
    let conditions = [
        (
            "Load at the start",
            environment.load.map(|load| format!("{load:.2}")).unwrap_or_default(),
        ),
        ("Reference loop", MachineSpeed::new(results).map(format_speed).unwrap_or_default()),
        ("Contention", environment.contention.map(format_contention).unwrap_or_default()),
        ("Started", known(run.started > 0, run.timestamp())),
        ("Took", known(!duration.is_zero(), humantime::format_duration(duration).to_string())),
        ("Command", run.command.clone()),
        ("corobench", run.version.clone()),
    ];
    environment.facts().into_iter().chain(conditions).collect()
}

pub fn contender_table(results: &Results) -> Table {
    let mut table =
        Table::new(["contender", "design", "role", "language", "version", "what it is"]);
    for it in &results.contenders {
        let role = match it.role {
            Role::Ours => "ours",
            Role::Guest => "guest backend",
            Role::Peer => "peer",
        };
        table.row(
            [&it.name, it.design.name(), role, &it.language, &it.version, &it.description]
                .map(Cell::text),
        );
    }
    table.without_empty_columns()
}

/// Every case without figures, failures first, and those with one reason in one row.
pub fn unmeasured_table(results: &Results) -> Table {
    let mut rows = BTreeMap::<_, Vec<&str>>::new();
    for case in results.cases.iter().filter(|case| !case.is_measured()) {
        let key = (!case.outcome.is_failure(), &case.contender, case.outcome.name(), &case.note);
        rows.entry(key).or_default().push(&case.workload);
    }
    let mut table = Table::new(["contender", "outcome", "reason", "workloads"]);
    for ((skipped, contender, outcome, reason), workloads) in rows {
        let outcome = Cell::text(outcome).tone(if skipped { Tone::Muted } else { Tone::Bad });
        table.row([
            Cell::text(contender),
            outcome,
            Cell::text(reason),
            Cell::text(workloads.join(", ")),
        ]);
    }
    table
}
