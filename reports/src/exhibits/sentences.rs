//! What each kind of chart shows, in words.

use super::charts::UNPAIRED_MARK;
use crate::analysis::{Conclusion, Grid, Measurement, ResultsIndex, Verdict, group_by_conclusion};
use crate::names::Parameter;
use crate::order::grouped;
use crate::units::Unit;
use crate::wording::{format_clause, format_margin, format_peer_sentence, format_quantity};
use crate::words::{counted, from_clauses, list, sentence};
use crate::{Case, Metric, Workload};

/// What one operation is, and the parts of the size that all of `workloads` share.
pub fn on_operation(workloads: &[&Workload]) -> String {
    let shared = |part: &&str| workloads.iter().all(|it| it.size.split(", ").any(|it| it == *part));
    let size = workloads[0].size.split(", ").filter(shared).collect::<Vec<_>>().join(", ");
    let operation = sentence(&workloads[0].operation);
    if size.is_empty() { operation } else { format!("{operation} Size: {}", sentence(&size)) }
}

pub fn on_workload(data: &ResultsIndex, workload: &Workload) -> Option<String> {
    let verdict = Verdict::for_workload(data, workload);
    let metric = data.main_metric(workload);
    let Some(comparison) = verdict.comparison else { return on_values(data, workload, &metric) };
    let percentile = if metric == Metric::P99 { "At p99, " } else { "" };
    let peer = format_peer_sentence(&verdict).map(|text| format!(" {text}")).unwrap_or_default();
    Some(format!("{percentile}{}.{peer}", format_clause(&comparison)))
}

/// The backends' figures, or the peers' if no backend has one.
pub fn on_values(data: &ResultsIndex, workload: &Workload, metric: &Metric) -> Option<String> {
    let mut readings = data.measurements(&workload.name, metric);
    if readings.iter().any(|reading| reading.contender.is_backend()) {
        readings.retain(|reading| reading.contender.is_backend());
    }
    let shown = |reading: &Measurement| {
        let bound = *metric == Metric::MAX_LIVE && !reading.case.limit_reached;
        format!(
            "{}{}",
            if bound { "at least " } else { "" },
            Unit::of(metric).show(reading.value())
        )
    };
    let alike = grouped(readings.iter().map(|reading| (shown(reading), reading.name())));
    from_clauses(alike.iter().map(|(value, names)| format!("{value} for {}", list(names, "and"))))
}

pub fn on_threads(data: &ResultsIndex, points: &[(u64, &Workload)]) -> Vec<String> {
    let sentences = points.iter().filter_map(|&(threads, workload)| {
        let finding = on_workload(data, workload)?;
        Some(format!("On {}, {finding}", Parameter::Threads.quantity(threads)))
    });
    sentences.collect()
}

/// `None` if the designs meet in no cell.
pub fn on_grid(grid: &Grid) -> Option<String> {
    let comparisons =
        || grid.cells.iter().filter_map(|(at, (_, comparison))| Some((*at, (*comparison)?)));
    let shares: Vec<_> = (group_by_conclusion(comparisons()).into_iter())
        .map(|(conclusion, cells)| match conclusion {
            Conclusion::Win(winner) => format!("{} wins {}", winner.name, cells.len()),
            Conclusion::Tie => format!("the designs tie in {}", cells.len()),
            Conclusion::Inconclusive => format!("the run is inconclusive in {}", cells.len()),
        })
        .collect();
    if shares.is_empty() {
        return None;
    }
    let mut text =
        format!("Of {}, {}.", counted(comparisons().count(), "cell"), list(&shares, "and"));
    let wins = comparisons().filter(|(_, comparison)| comparison.winner().is_some());
    if let Some(((x, y), comparison)) =
        wins.max_by(|(_, a), (_, b)| a.ratio.value.total_cmp(&b.ratio.value))
    {
        let [x_name, y_name] = grid.parameter_names;
        let (x, y) = (format_quantity(x_name, x), format_quantity(y_name, y));
        let (winner, margin) = (comparison.lower.name(), format_margin(&comparison));
        text += &format!(" The widest gap is at {x} and {y}, where {winner} is {margin}.");
    }
    Some(text)
}

/// The small print under the chart of `workloads`.
pub fn format_notes(data: &ResultsIndex, workloads: &[&Workload]) -> Vec<String> {
    let shares = workloads.iter().filter_map(|workload| format_worker_shares(data, workload));
    let allocators = group_case_texts(data, workloads, |case| {
        let is_peer = data.backends().all(|backend| backend.name != case.contender);
        if is_peer { case.allocator.clone() } else { String::new() }
    });
    let allocators = allocators.iter().map(|(allocator, cases)| format!("{allocator} for {cases}"));
    let variants = group_case_texts(data, workloads, |case| case.variant.clone());
    let variants = variants.iter().map(|(variant, cases)| format!("{variant} for {cases}"));
    shares
        .chain(from_clauses(allocators).map(|text| format!("Allocator: {text}")))
        .chain(from_clauses(variants).map(|text| format!("Fastest variant: {text}")))
        .chain(format_remarks(data, workloads, |_| true))
        .chain(format_unpaired_note(data, workloads))
        .collect()
}

/// `None` on one thread, or if no case has its workers' shares.
fn format_worker_shares(data: &ResultsIndex, workload: &Workload) -> Option<String> {
    let cases =
        data.contenders.iter().filter_map(|contender| data.case(&workload.name, &contender.name));
    let shares = cases.filter(|case| !case.worker_shares.is_empty()).map(|case| {
        let percentages = case.worker_shares.iter().map(|share| format!("{:.0}%", share * 100.0));
        (Vec::from_iter(percentages).join("/"), case.contender.as_str())
    });
    let groups = grouped(shares);
    let clauses =
        groups.iter().map(|(shares, names)| format!("{shares} for {}", list(names, "and")));
    let threads = Parameter::Threads.quantity(workload.thread_count());
    let text = from_clauses(clauses).filter(|_| workload.thread_count() > 1)?;
    Some(format!("Each worker's share of the work on {threads}: {text}"))
}

/// Explains the mark on the chart's unpaired times, if it has any.
pub fn format_unpaired_note(data: &ResultsIndex, workloads: &[&Workload]) -> Option<String> {
    let mut times =
        workloads.iter().flat_map(|workload| data.measurements(&workload.name, &Metric::TIME));
    times.any(|time| data.needs_unpaired_mark(&time)).then(|| {
        format!("{UNPAIRED_MARK} Unpaired: timed on its own, perhaps while the machine had another speed.")
    })
}

/// The notes of the attempted cases that satisfy `predicate`, each once.
fn format_remarks(
    data: &ResultsIndex,
    workloads: &[&Workload],
    predicate: impl Fn(&Case) -> bool,
) -> Vec<String> {
    let get_note = |case: &Case| if predicate(case) { case.note.clone() } else { String::new() };
    let notes = group_case_texts(data, workloads, get_note);
    notes.iter().map(|(note, cases)| format!("{cases}: {}", sentence(note))).collect()
}

/// Each distinct, non-empty text of the attempted cases, with a phrase that names those cases.
fn group_case_texts(
    data: &ResultsIndex,
    workloads: &[&Workload],
    get_text: impl Fn(&Case) -> String,
) -> Vec<(String, String)> {
    let entries = data.contenders.iter().flat_map(|contender| {
        let cases: Vec<_> = (workloads.iter())
            .filter_map(|&workload| {
                Some((get_text(data.attempted_case(&workload.name, &contender.name)?), workload))
            })
            .collect();
        let case_count = cases.len();
        grouped(cases).into_iter().map(move |(text, members)| match members.len() == case_count {
            true => (text, contender.name.clone()),
            false => (text, format!("{} ({})", contender.name, format_points(&members))),
        })
    });
    let groups = grouped(entries.filter(|(text, _)| !text.is_empty()));
    groups.into_iter().map(|(text, labels)| (text, list(&labels, "and"))).collect()
}

/// `calls 0, 1, 4` for points of one curve, or else their names.
fn format_points(workloads: &[&Workload]) -> String {
    match &workloads[0].swept[..] {
        [parameter] => {
            let values = workloads.iter().flat_map(|workload| workload.swept_values());
            format!(
                "{parameter} {}",
                Vec::from_iter(values.map(|value| value.to_string())).join(", ")
            )
        }
        _ => Vec::from_iter(workloads.iter().map(|workload| workload.name.as_str())).join(", "),
    }
}

/// Why some contenders had fewer alive than others. A bare count would pass a cap for a ceiling.
pub fn on_ceilings(data: &ResultsIndex, workload: &Workload) -> Vec<String> {
    let readings = data.measurements(&workload.name, &Metric::MAX_LIVE);
    let most = readings.iter().map(Measurement::value).fold(0.0, f64::max);
    format_remarks(data, &[workload], |case| {
        readings.iter().any(|live| live.name() == case.contender && live.value() < most)
    })
}
