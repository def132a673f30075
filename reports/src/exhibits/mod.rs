//! The body of a report: for each subject a sentence, a chart and a table, sorted into sections.

mod allocation;
mod charts;
mod facts;
mod sections;
mod sentences;
mod tables;

pub use facts::{METHOD, contender_table, machine_table, unmeasured_table};
pub use sections::{SECTIONS, Section};
pub use tables::{measurement_cell, verdict_table};

use crate::analysis::{ChartGroup, ResultsIndex};
use crate::charts::{Chart, Palette, Rows};
use crate::document::Table;
use crate::names::Parameter;
use crate::wording::{format_axis_title, format_sweep};
use crate::words::{capitalised, printable};
use crate::{Error, Group, Metric, Results, Workload};

/// One chart with its words and its table.
pub struct Exhibit {
    /// The workload or family.
    pub name: String,
    pub group: Group,
    /// What the chart shows, in a phrase.
    pub title: String,
    /// What one operation is.
    pub operation: String,
    /// What the figures say, a paragraph each.
    pub findings: Vec<String>,
    pub chart: Option<Chart>,
    pub table: Table,
    /// Remarks on single cases.
    pub notes: Vec<String>,
}

pub fn exhibits(data: &ResultsIndex, palette: &Palette) -> Vec<Exhibit> {
    let mut exhibits = Vec::new();
    for subject in ChartGroup::group_workloads(data, data.measured_workloads()) {
        exhibits.push(Exhibit::of(data, palette, &subject));
        if let ChartGroup::Single(workload) = subject {
            exhibits.extend(allocation::build_exhibits(data, palette, workload));
            if data.metrics(&workload.name).contains(&&Metric::MAX_LIVE)
                && data.main_metric(workload) != Metric::MAX_LIVE
            {
                exhibits.push(Exhibit::of_live_counts(data, palette, workload));
            }
        }
    }
    exhibits
}

impl Exhibit {
    fn of(data: &ResultsIndex, palette: &Palette, subject: &ChartGroup) -> Self {
        let workloads = subject.workloads();
        let first = workloads[0];
        let (name, title, findings, chart, table) = match subject {
            ChartGroup::Single(workload) => {
                let (title, metrics) = charted_metrics(data, workload);
                let columns: Vec<_> =
                    metrics.iter().map(|it| (it.title().to_owned(), first, it)).collect();
                (
                    workload.name.clone(),
                    title.clone(),
                    Vec::from_iter(sentences::on_workload(data, workload)),
                    Some(charts::rows(data, palette, &title, &columns)),
                    tables::by_metric(data, workload, &data.metrics(&workload.name)),
                )
            }
            ChartGroup::Sweep(sweep) => (
                match first.group {
                    // Its family has a sweep for each parameter.
                    Group::Shape => format!("{}/{}", first.family, sweep.parameter_name),
                    _ => first.family.clone(),
                },
                format!("time by {}", format_axis_title(sweep.parameter_name)),
                Vec::from_iter(format_sweep(sweep)),
                Some(charts::lines(data, palette, sweep)),
                tables::by_setting(data, format_axis_title(sweep.parameter_name), &sweep.points),
            ),
            ChartGroup::Threads(points) => {
                // The fewest threads and the most, where not all fit.
                let shown = points.iter().enumerate().filter(|(index, _)| {
                    *index < Rows::MAX_COLUMNS - 1 || *index == points.len() - 1
                });
                let time = Metric::TIME;
                let columns: Vec<_> =
                    shown.map(|(_, &(n, it))| (format!("{n}t"), it, &time)).collect();
                (
                    first.family.clone(),
                    "time by number of threads".to_owned(),
                    sentences::on_threads(data, points),
                    Some(charts::rows(data, palette, "time per operation", &columns)),
                    tables::by_setting(data, Parameter::Threads.title(), points),
                )
            }
            ChartGroup::Grid(grid) => (
                format!("{}/map", first.family),
                format!(
                    "the winner by {}",
                    grid.parameter_names.map(format_axis_title).join(" and ")
                ),
                Vec::from_iter(sentences::on_grid(grid)),
                charts::map(palette, grid),
                tables::by_cell(data, grid),
            ),
        };
        Self {
            name,
            group: first.group,
            title,
            operation: sentences::on_operation(&workloads),
            findings,
            chart,
            table,
            notes: sentences::format_notes(data, &workloads),
        }
    }

    fn of_live_counts(data: &ResultsIndex, palette: &Palette, workload: &Workload) -> Self {
        let (title, metric) = ("most coroutines alive at once", &Metric::MAX_LIVE);
        // It starts with a figure, never with a contender's name.
        let finding = sentences::on_values(data, workload, metric).map(|it| capitalised(&it));
        Self {
            name: format!("{}/{metric}", workload.name),
            group: workload.group,
            title: title.to_owned(),
            operation: String::new(),
            findings: Vec::from_iter(finding),
            chart: Some(charts::rows(data, palette, title, &[(String::new(), workload, metric)])),
            table: tables::by_metric(data, workload, &[metric]),
            notes: sentences::on_ceilings(data, workload),
        }
    }
}

/// The title of a workload's chart, and the metrics on it.
fn charted_metrics(data: &ResultsIndex, workload: &Workload) -> (String, Vec<Metric>) {
    let (title, mut metrics) = match data.main_metric(workload) {
        main if main == Metric::P99 => {
            ("latency from wake-up to running", vec![Metric::P50, main, Metric::P999])
        }
        main if main == Metric::RESIDENT_BYTES => {
            ("memory per coroutine", vec![main, Metric::ALLOC_BYTES, Metric::RESERVED_BYTES])
        }
        main => return (format!("{} per operation", main.title()), vec![main]),
    };
    let present = data.metrics(&workload.name);
    metrics.retain(|metric| present.contains(&metric));
    (title.to_owned(), metrics)
}

/// The chart of that name as a file of its own.
pub fn poster(results: &Results, name: &str) -> Result<String, Error> {
    let exhibits = exhibits(&ResultsIndex::new(results), &Palette::new(&results.contenders));
    let charted = || exhibits.iter().filter_map(|exhibit| Some((exhibit, exhibit.chart.as_ref()?)));
    let (exhibit, chart) =
        charted().find(|(exhibit, _)| exhibit.name == name).ok_or_else(|| {
            let available = charted().map(|(exhibit, _)| printable(&exhibit.name)).collect();
            Error::NoChart { name: name.to_owned(), available }
        })?;
    let notes = [&exhibit.findings[..], &[results.environment.machine()]].concat();
    Ok(chart.poster(&format!("{name}: {}", exhibit.title), &notes))
}
