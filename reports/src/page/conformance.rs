//! Conformance, counterexamples, and what cannot be the same.

use maud::{Markup, html};

use super::parts;
use crate::analysis::Standing;
use crate::document::{Cell, Table, Tone};
use crate::order::{grouped, unique};
use crate::units::whole;
use crate::words::{capitalised, counted, printable};
use crate::{
    Conformance, Counterexample, KnownDifference, Results, RuleOutcome, RuleStatus, Tally,
};

/// Lines shown on either side of a trace's first difference.
const CONTEXT: usize = 12;

pub fn outcome(results: &Results) -> Option<Markup> {
    let conformance = results.conformance.as_ref()?;
    let backends: Vec<_> = conformance.backends.iter().map(|it| it.backend.as_str()).collect();
    let groups = grouped(conformance.rules.iter().map(|rule| (&rule.group, rule)));
    Some(html! {
        p.introduction {
            (printable(&Standing::of(results).sentence))
            " Kotlin is the specification: a backend must give its traces line for line, "
            "except where Kotlin would lose a failure or a value. "
            "The generated scenarios come from seed " (conformance.seed) "."
        }
        (parts::prose_table(&totals(conformance)))
        @if !conformance.known_differences.is_empty() {
            h3 { "Known differences from Kotlin" }
            (parts::prose_table(&build_known_difference_table(conformance)))
        }
        @for example in &conformance.counterexamples { (counterexample(example)) }
        @if !groups.is_empty() { h3 { "Rule by backend" } }
        @for (group, rules) in groups {
            @let tally = Tally::of(rules.iter().flat_map(|rule| rule.backends.values()));
            details.rules open[tally.failed > 0] {
                summary {
                    strong { (printable(&capitalised(group))) } ": " (counted(rules.len(), "rule")) ", "
                    @let cell = tally_cell(tally);
                    span class=[parts::class(cell.tone)] {
                        @if tally.failed + tally.skipped == 0 && tally.passed > 0 { "all passed" }
                        @else { "checks: " (cell.text) }
                    }
                }
                (parts::prose_table(&rule_table(&rules, &backends)))
            }
        }
    })
}

fn tally_cell(Tally { passed, failed, skipped }: Tally) -> Cell {
    let parts = [
        (failed, "failed", Tone::Bad),
        (skipped, "skipped", Tone::Caution),
        (passed, "passed", Tone::Good),
    ];
    let present = || parts.iter().filter(|(count, ..)| *count > 0);
    let texts: Vec<_> =
        present().rev().map(|(count, word, _)| format!("{} {word}", whole(*count))).collect();
    match present().next() {
        Some((.., tone)) => Cell::text(texts.join(", ")).tone(*tone),
        None => Cell::text("none run").tone(Tone::Muted),
    }
}

fn totals(conformance: &Conformance) -> Table {
    let mut table = Table::new(["backend", "rules", "traces from Kotlin", "generated scenarios"]);
    for outcome in &conformance.backends {
        let tallies = conformance.tallies(outcome).map(tally_cell);
        table.row([Cell::text(&outcome.backend).tone(Tone::Strong)].into_iter().chain(tallies));
    }
    table
}

fn build_known_difference_table(conformance: &Conformance) -> Table {
    let mut table = Table::new(["the backends keep", "count", "scenarios"]);
    for KnownDifference { description, scenarios } in &conformance.known_differences {
        let count = whole(scenarios.len() as u64);
        table.row([description, &count, &scenarios.join(", ")].map(Cell::text));
    }
    table
}

fn rule_table(rules: &[&RuleOutcome], backends: &[&str]) -> Table {
    let mut table = Table::new(["rule", "statement"].iter().chain(backends).copied());
    for rule in rules {
        let statuses = backends.iter().map(|backend| match rule.backends.get(*backend) {
            Some(RuleStatus::Passed) => Cell::text("passed").tone(Tone::Good),
            Some(RuleStatus::Failed(why)) => Cell::text("failed").detail(why).tone(Tone::Bad),
            Some(RuleStatus::Skipped(why)) => Cell::text("skipped").detail(why).tone(Tone::Caution),
            None => Cell::text("not run").tone(Tone::Muted),
        });
        table.row([&rule.id, &rule.statement].map(Cell::text).into_iter().chain(statuses));
    }
    table
}

fn counterexample(example: &Counterexample) -> Markup {
    let Counterexample { backend, case, rule, message, source, expected, actual, replay } = example;
    let same = expected.iter().zip(actual).take_while(|(a, b)| a == b).count();
    let length = expected.len().max(actual.len());
    let line = |trace: &[String], index: usize| match trace.get(index) {
        Some(line) => html! { code { (printable(line)) } },
        None => html! { @if index == trace.len() { span.muted { "(the trace has ended)" } } },
    };
    html! {
        article.counterexample {
            h3 {
                (printable(backend)) " fails " code { (printable(case)) }
                @if let Some(rule) = rule { ", rule " (printable(rule)) }
            }
            p { (printable(message)) }
            div.halves {
                @if !source.is_empty() { pre { @for line in source.lines() { (printable(line)) "\n" } } }
                @if length > 0 {
                    div.scroll { table.prose {
                        thead { tr { th.n { "line" } th { "expected" } th { (printable(backend)) } } }
                        tbody {
                            @for index in same.saturating_sub(CONTEXT)..length.min(same + CONTEXT + 1) {
                                tr.differs[index == same] {
                                    td.n { @if index == same { "▸ " } (index + 1) }
                                    td { (line(expected, index)) }
                                    td { (line(actual, index)) }
                                }
                            }
                        }
                    } }
                }
            }
            @if !replay.is_empty() { p { "Replay it with " code { (printable(replay)) } } }
        }
    }
}

pub fn differences(results: &Results) -> Option<Markup> {
    let mut backends = unique(results.differences.iter().flat_map(|row| row.backends.keys()));
    // In the contenders' order, and then any that this run did not measure.
    backends.sort_by_cached_key(|&name| {
        (results.contenders.iter().position(|it| it.name == *name).unwrap_or(usize::MAX), name)
    });
    let mut table = Table::new([""].into_iter().chain(backends.iter().map(|name| name.as_str())));
    for row in &results.differences {
        let cells =
            backends.iter().map(|name| row.backends.get(*name).map(Cell::text).unwrap_or_default());
        table.row([Cell::text(&row.topic).tone(Tone::Strong)].into_iter().chain(cells));
    }
    (!table.rows.is_empty()).then(|| {
        html! {
            p.introduction { "Speed aside, any one of these can settle the choice." }
            (parts::wide_table(&table))
        }
    })
}
