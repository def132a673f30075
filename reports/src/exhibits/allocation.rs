//! The charts of what creating a coroutine allocates, warm and cold.
//!
//! A backend with its own pool makes no allocator call once the pool is warm, so allocator calls
//! are shown beside pooled blocks and stacks, and the cold figures beside the warm ones.

use super::{Exhibit, charts, sentences, tables};
use crate::analysis::ResultsIndex;
use crate::charts::Palette;
use crate::order::grouped;
use crate::units::Unit;
use crate::words::{from_clauses, list};
use crate::{Metric, Workload};

/// The families that can get these charts, in order of preference.
const FAMILIES: [&str; 2] = ["create", "switch"];

/// Each metric with the noun for one unit of it and for several.
const BLOCK_METRICS: [(Metric, &str, &str); 3] = [
    (Metric::ALLOCS, "allocator call", "allocator calls"),
    (Metric::POOLED_BLOCKS, "pooled block", "pooled blocks"),
    (Metric::STACKS, "stack", "stacks"),
];
const BYTE_METRICS: [(Metric, &str, &str); 2] = [
    (Metric::ALLOC_BYTES, "from the allocator", "from the allocator"),
    (Metric::POOLED_BYTES, "from the pool", "from the pool"),
];

const COLD_POOL_NOTE: &str =
    "An empty pool gets its blocks from the allocator, so both columns count the same memory.";

/// The allocation charts that follow the main chart of `workload`, if any do.
pub fn build_exhibits(
    index: &ResultsIndex,
    palette: &Palette,
    workload: &Workload,
) -> Vec<Exhibit> {
    let has_counts = |other: &Workload| index.metrics(&other.name).contains(&&Metric::ALLOCS);
    let charted_family = FAMILIES.into_iter().find(|family| {
        index.results.workloads.iter().any(|other| other.family == *family && has_counts(other))
    });
    if charted_family != Some(&workload.family) {
        return Vec::new();
    }
    let counts = [("blocks", &BLOCK_METRICS[..]), ("bytes", &BYTE_METRICS[..])]
        .map(|(noun, metrics)| build_count_exhibit(index, palette, workload, noun, metrics));
    counts.into_iter().chain([build_time_exhibit(index, palette, workload)]).flatten().collect()
}

fn build_count_exhibit(
    index: &ResultsIndex,
    palette: &Palette,
    workload: &Workload,
    noun: &str,
    labelled_metrics: &[(Metric, &str, &str)],
) -> Option<Exhibit> {
    let present = index.metrics(&workload.name);
    let metrics = labelled_metrics.iter().map(|(metric, ..)| metric);
    let metrics: Vec<_> = metrics.filter(|metric| present.contains(metric)).collect();
    let columns: Vec<_> = metrics
        .iter()
        .map(|&metric| (metric.column_title().to_owned(), workload, metric))
        .collect();
    // A file without pool counts must not claim to show every block.
    let noun = if metrics == [&Metric::ALLOCS] {
        Metric::ALLOCS.title().to_owned()
    } else {
        noun.to_owned()
    };
    let title = format!("{noun} per operation, {}", if workload.cold { "cold" } else { "warm" });
    Some(Exhibit {
        name: format!("{}/{}", workload.name, metrics.first()?),
        group: workload.group,
        operation: String::new(),
        findings: Vec::from_iter(format_counts(index, workload, labelled_metrics)),
        chart: Some(charts::rows(index, palette, &title, &columns)),
        table: tables::by_metric(index, workload, &metrics),
        notes: Vec::from_iter(
            (workload.cold && present.contains(&&Metric::POOLED_BLOCKS))
                .then(|| COLD_POOL_NOTE.to_owned()),
        ),
        title,
    })
}

/// `stackless and async: 1 pooled block; stackful: 1 pooled block and 1 stack.`
fn format_counts(
    index: &ResultsIndex,
    workload: &Workload,
    labelled_metrics: &[(Metric, &str, &str)],
) -> Option<String> {
    let descriptions = index.backends().filter_map(|backend| {
        let amounts = labelled_metrics.iter().filter_map(|(metric, singular, plural)| {
            let value = index.measurement(&workload.name, &backend.name, metric)?.value();
            let amount = Unit::of(metric).show(value);
            Some((value, format!("{amount} {}", if amount == "1" { singular } else { plural })))
        });
        let amounts: Vec<_> = amounts.collect();
        let has_nonzero = amounts.iter().any(|(value, _)| *value > 0.0);
        let shown = amounts.into_iter().filter(|(value, _)| *value > 0.0 || !has_nonzero);
        let texts: Vec<_> = shown.map(|(_, text)| text).collect();
        (!texts.is_empty()).then(|| (list(&texts, "and"), backend.name.as_str()))
    });
    let groups = grouped(descriptions);
    from_clauses(groups.iter().map(|(amounts, names)| format!("{}: {amounts}", list(names, "and"))))
}

/// `None` unless `cold` is a cold workload whose family has a warm one, and both have times.
fn build_time_exhibit(index: &ResultsIndex, palette: &Palette, cold: &Workload) -> Option<Exhibit> {
    let is_timed = |workload: &Workload| index.main_metric(workload) == Metric::TIME;
    let warm = (index.measured_workloads())
        .find(|other| other.family == cold.family && !other.cold && is_timed(other))
        .filter(|_| cold.cold && is_timed(cold))?;
    let (time, rows) = (Metric::TIME, [("warm", warm), ("cold", cold)]);
    let columns = rows.map(|(label, workload)| (label.to_owned(), workload, &time));
    let findings = rows.iter().filter_map(|(label, workload)| {
        Some(format!("When {label}, {}", sentences::on_values(index, workload, &time)?))
    });
    Some(Exhibit {
        name: format!("{}/warm-cold", cold.family),
        group: cold.group,
        title: "time with warm pools and on new memory".to_owned(),
        operation: String::new(),
        findings: findings.collect(),
        chart: Some(charts::rows(index, palette, "time per operation", &columns)),
        table: tables::by_label(index, "pools", &rows),
        notes: sentences::format_unpaired_note(index, &[warm, cold]).into_iter().collect(),
    })
}
