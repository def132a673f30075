//! Whether every backend conformed, in a sentence.

use crate::document::Tone;
use crate::order::unique;
use crate::units::whole;
use crate::words::list;
use crate::{Results, Tally};

pub struct Standing {
    pub tone: Tone,
    pub sentence: String,
}

/// A backend that passed something.
struct Checked<'a> {
    name: &'a str,
    /// Of rules, recorded traces and generated scenarios.
    tallies: [Tally; 3],
}

impl Standing {
    pub fn of(results: &Results) -> Self {
        let unchecked =
            || Self { tone: Tone::Muted, sentence: "Conformance was not checked.".into() };
        let Some(conformance) = &results.conformance else { return unchecked() };
        let failing = Vec::from_iter(conformance.failing());
        if !failing.is_empty() {
            let sentence = format!("{} failed the conformance check.", list(&failing, "and"));
            return Self { tone: Tone::Bad, sentence };
        }
        let checked: Vec<_> = (conformance.backends.iter())
            .map(|it| Checked { name: &it.backend, tallies: conformance.tallies(it) })
            .filter(|it| it.tallies.iter().any(|tally| tally.passed > 0))
            .collect();
        if checked.is_empty() {
            return unchecked();
        }
        let names: Vec<_> = checked.iter().map(|it| it.name).collect();
        let [rules, recorded, generated] =
            [0, 1, 2].map(|kind| span(checked.iter().map(|it| it.tallies[kind].passed)));
        let mut sentence = format!(
            "{} conformed: {rules} rules, {recorded} traces recorded from Kotlin and {generated} \
             generated scenarios.",
            list(&names, "and"),
        );
        let difference_count: usize =
            conformance.known_differences.iter().map(|difference| difference.scenarios.len()).sum();
        if difference_count > 0 {
            sentence +=
                &format!(" Traces that differ from Kotlin's by design: {difference_count}.");
        }
        let skipping: Vec<_> = (checked.iter())
            .filter(|it| it.tallies.iter().any(|tally| tally.skipped > 0))
            .map(|it| it.name)
            .collect();
        if !skipping.is_empty() {
            sentence += &format!(" Some checks were skipped for {}.", list(&skipping, "and"));
        }
        let missed: Vec<_> = (results.contenders.iter())
            .filter(|contender| contender.is_backend() && !names.contains(&&*contender.name))
            .map(|contender| &*contender.name)
            .collect();
        if !missed.is_empty() {
            sentence += &format!(" Not checked: {}.", list(&missed, "and"));
        }
        Self { tone: Tone::Good, sentence }
    }
}

/// `60`, or `58 to 60` if the backends differ.
fn span(counts: impl Iterator<Item = u64> + Clone) -> String {
    unique([counts.clone().min(), counts.max()].into_iter().flatten().map(whole)).join(" to ")
}
