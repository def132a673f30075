//! The figures behind the verdicts, and behind each kind of chart.

use crate::analysis::{Grid, Measurement, ResultsIndex, Verdict};
use crate::document::{Cell, Table, Tone};
use crate::units::{Unit, whole};
use crate::wording::{UNPAIRED, format_peer_name, format_topic, to_cell};
use crate::{Contender, Metric, Outcome, Workload};

/// A row for each verdict, with every backend's figure and the best peer's.
pub fn verdict_table(data: &ResultsIndex, verdicts: &[Verdict]) -> Table {
    let backends = data.backends().map(|backend| backend.name.as_str());
    let mut table =
        Table::new([""].into_iter().chain(backends).chain(["best peer", "winner (95% interval)"]));
    for verdict in verdicts {
        let backends = data.backends().map(|backend| {
            let side = verdict.backends.iter().find(|side| side.name() == backend.name);
            Cell::number(side.map(|side| verdict.unit.show(side.value)).unwrap_or_default())
        });
        let peer = verdict.best_peer.as_ref().map(|peer| {
            let value = verdict.unit.show(Measurement::geometric_mean(&peer.measurements));
            let is_unpaired = peer.measurements.iter().any(|time| data.needs_unpaired_mark(time));
            Cell::text(format!("{} {value}", format_peer_name(verdict, peer)))
                .detail(if is_unpaired { UNPAIRED } else { "" })
        });
        let winner = verdict.comparison.as_ref().map(to_cell);
        let last = [peer, winner].map(Option::unwrap_or_default);
        table
            .row([Cell::text(format_topic(verdict.topic))].into_iter().chain(backends).chain(last));
    }
    table.without_empty_columns()
}

/// A row for each contender, and a column for each metric.
pub fn by_metric(data: &ResultsIndex, workload: &Workload, metrics: &[&Metric]) -> Table {
    let mut table =
        Table::new(["contender"].into_iter().chain(metrics.iter().map(|it| it.title())));
    for contender in entrants(data, &[workload]) {
        let tone = if contender.is_backend() { Tone::Strong } else { Tone::Plain };
        let name = Cell::text(&contender.name).tone(tone);
        let mut cells: Vec<_> =
            metrics.iter().map(|metric| figure(data, workload, contender, metric)).collect();
        // A case that was not measured says so once.
        cells
            .iter_mut()
            .skip(1)
            .filter(|cell| cell.tone != Tone::Plain)
            .for_each(|cell| *cell = Cell::default());
        if cells.iter().any(|cell| !cell.text.is_empty()) {
            table.row([name].into_iter().chain(cells));
        }
    }
    table
}

/// Settings of a parameter against contenders, with the longer list down the side.
pub fn by_setting(data: &ResultsIndex, title: &str, points: &[(u64, &Workload)]) -> Table {
    let rows: Vec<_> =
        points.iter().map(|&(at, workload)| (vec![Cell::number(whole(at))], workload)).collect();
    let table = by_workload(data, &[title], &rows);
    if table.header.len() > points.len() + 3 { table.transposed() } else { table }
}

/// A column for each labelled workload.
pub fn by_label(data: &ResultsIndex, title: &str, workloads: &[(&str, &Workload)]) -> Table {
    let rows = workloads.iter().map(|&(label, workload)| (vec![Cell::text(label)], workload));
    by_workload(data, &[title], &Vec::from_iter(rows)).transposed()
}

pub fn by_cell(data: &ResultsIndex, grid: &Grid) -> Table {
    let rows = grid.cells.iter().map(|(&(x, y), &(workload, _))| {
        ([x, y].map(|value| Cell::number(whole(value))).into(), workload)
    });
    by_workload(data, &grid.parameter_names, &Vec::from_iter(rows))
}

fn by_workload(data: &ResultsIndex, titles: &[&str], rows: &[(Vec<Cell>, &Workload)]) -> Table {
    let entrants = entrants(data, &Vec::from_iter(rows.iter().map(|(_, workload)| *workload)));
    let names = entrants.iter().map(|contender| contender.name.as_str());
    let mut table = Table::new(titles.iter().copied().chain(["winner"]).chain(names));
    for (settings, workload) in rows {
        let settings = settings.iter().cloned();
        let winner = data.compare_designs(workload).as_ref().map(to_cell);
        let times =
            entrants.iter().map(|contender| figure(data, workload, contender, &Metric::TIME));
        table.row(settings.chain([winner.unwrap_or_default()]).chain(times));
    }
    table.without_empty_columns()
}

/// The contenders that tried any of `workloads`.
fn entrants<'a>(data: &ResultsIndex<'a>, workloads: &[&Workload]) -> Vec<&'a Contender> {
    let tried = |contender: &&Contender| {
        workloads.iter().any(|it| data.attempted_case(&it.name, &contender.name).is_some())
    };
    data.contenders.iter().copied().filter(tried).collect()
}

fn figure(
    data: &ResultsIndex,
    workload: &Workload,
    contender: &Contender,
    metric: &Metric,
) -> Cell {
    match data.case(&workload.name, &contender.name).map(|case| case.outcome) {
        Some(Outcome::Skipped) => Cell::text(Outcome::Skipped.name()).tone(Tone::Muted),
        Some(outcome) if outcome.is_failure() => Cell::text(outcome.name()).tone(Tone::Bad),
        _ => (data.measurement(&workload.name, &contender.name, metric))
            .map_or_else(Cell::default, |measurement| measurement_cell(data, &measurement)),
    }
}

/// The value with its interval, marked if it is unpaired.
pub fn measurement_cell(data: &ResultsIndex, measurement: &Measurement) -> Cell {
    let mut cell = Cell::estimate(measurement.estimate, Unit::of(&measurement.figure.metric));
    if data.needs_unpaired_mark(measurement) {
        cell.detail += if cell.detail.is_empty() { "" } else { ", " };
        cell.detail += UNPAIRED;
    }
    cell
}
