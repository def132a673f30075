//! Text for a report's first screen.

use super::sweep::{format_crossover, format_segment};
use crate::analysis::{Alternative, Conclusion, Sweep, Topic, Verdict, group_by_conclusion};
use crate::words::{counted, from_clauses, list};

pub fn format_topic(topic: Topic<'_>) -> &str {
    match topic {
        Topic::Switching => "switching",
        Topic::Creation => "creation",
        Topic::Calls => "calls",
        Topic::Memory => "memory",
        Topic::Tasks => "tasks",
        Topic::Workload(name) => name,
    }
}

/// What the figures of a verdict are.
pub fn format_basis(verdict: &Verdict) -> String {
    match verdict.topic {
        Topic::Switching => "a resume and a suspend".to_owned(),
        Topic::Creation => "a coroutine's whole life".to_owned(),
        Topic::Calls => "a call that never suspends".to_owned(),
        Topic::Memory => "per suspended coroutine".to_owned(),
        Topic::Tasks => format!("geomean of {}", counted(verdict.workloads.len(), "workload")),
        Topic::Workload(_) => verdict.workloads[0].operation.clone(),
    }
}

/// The verdicts in one sentence; `None` if none of them has both designs.
pub fn format_winners(verdicts: &[Verdict]) -> Option<String> {
    let comparisons = verdicts
        .iter()
        .filter_map(|verdict| Some((format_topic(verdict.topic), verdict.comparison?)));
    from_clauses(group_by_conclusion(comparisons).into_iter().map(|(conclusion, topics)| {
        let topics = list(&topics, "and");
        match conclusion {
            Conclusion::Win(winner) => format!("{} wins on {topics}", winner.name),
            Conclusion::Tie => format!("the designs tie on {topics}"),
            Conclusion::Inconclusive => format!("the run is inconclusive on {topics}"),
        }
    }))
}

/// A clause for each crossover of `sweeps`.
pub fn format_crossovers(sweeps: &[Sweep]) -> Vec<String> {
    let clauses = sweeps
        .iter()
        .flat_map(|sweep| sweep.crossovers().map(|crossover| format_crossover(sweep, crossover)));
    clauses.collect()
}

/// A paragraph for each of `alternatives` that has a verdict.
pub fn format_alternatives(alternatives: &[Alternative]) -> Vec<String> {
    let paragraphs =
        alternatives.iter().filter_map(|Alternative { backend, verdicts, calls_sweep }| {
            let (name, design, winners) =
                (&backend.name, backend.design.name(), format_winners(verdicts)?);
            let calls = calls_sweep.as_ref().and_then(|sweep| {
                let last_win = || {
                    let mut segments = sweep.segments.iter();
                    segments.rfind(|segment| matches!(segment.conclusion(), Conclusion::Win(_)))
                };
                let clause = match sweep.crossovers().last() {
                    Some(crossover) => format_crossover(sweep, crossover),
                    None => format_segment(sweep, last_win()?),
                };
                Some(format!(" {clause}."))
            });
            Some(format!(
                "With {name} as the only {design} backend, {winners}{}",
                calls.unwrap_or_default()
            ))
        });
    paragraphs.collect()
}
