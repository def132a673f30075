//! What a check found, for a terminal.

use std::io::{self, Write};

use clap::builder::styling::{AnsiColor, Style};
use corobench_conformance::check::{BackendOutcome, Outcome, RuleStatus, Selection, Tally};

const GOOD: Style = AnsiColor::Green.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();

/// Each failure, and then a line of totals for each backend.
pub fn print(outcome: &Outcome, selection: &Selection, out: &mut dyn Write) -> io::Result<()> {
    // Scenarios from a file or an oracle do not cover a rule.
    let by_rule = !matches!(selection, Selection::Scenarios(_));
    for failure in outcome.failures() {
        writeln!(out, "{BAD}FAILED{BAD:#} {failure}")?;
        if let Some(replay) = &failure.replay {
            writeln!(out, "  Replay: {replay}")?;
        }
        writeln!(out)?;
    }
    for BackendOutcome { backend, recorded, generated, properties, rules, failures } in
        &outcome.backends
    {
        let (style, verdict) = if failures.is_empty() { (GOOD, "ok") } else { (BAD, "FAILED") };
        let count = |of: fn(&RuleStatus) -> bool| {
            rules.values().filter(|status| by_rule && of(status)).count() as u64
        };
        let rule_tally = Tally {
            passed: count(|status| matches!(status, RuleStatus::Passed)),
            failed: count(|status| matches!(status, RuleStatus::Failed(_))),
            skipped: count(|status| matches!(status, RuleStatus::Skipped(_))),
        };
        let tallies = [
            ("rules", rule_tally),
            ("recorded", *recorded),
            ("generated", *generated),
            ("properties", *properties),
        ];
        let parts: Vec<_> =
            tallies.into_iter().filter_map(|(what, tally)| describe(what, tally)).collect();
        writeln!(out, "{backend:<10} {style}{verdict:<6}{style:#} {}", parts.join(", "))?;
        for (number, status) in rules {
            if let RuleStatus::Skipped(reason) = status {
                writeln!(out, "{:<17} skipped rule {number}: {reason}", "")?;
            }
        }
    }
    if outcome.known_differences.count() > 0 {
        writeln!(out, "{}", outcome.known_differences)?;
    }
    Ok(())
}

/// Such as `recorded 750/754 (4 skipped)`, or nothing if there were no such cases.
fn describe(what: &str, Tally { passed, failed, skipped }: Tally) -> Option<String> {
    let total = passed + failed + skipped;
    let note = if skipped > 0 { format!(" ({skipped} skipped)") } else { String::new() };
    (total > 0).then(|| format!("{what} {passed}/{total}{note}"))
}
