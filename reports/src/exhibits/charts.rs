//! Chooses what goes on each kind of chart.

use std::collections::BTreeSet;

use crate::analysis::{Grid, Measurement, ResultsIndex, Sweep};
use crate::charts::{Chart, Lines, Map, Palette, Row, RowGroup, Rows, Series, Side, Span, Tile};
use crate::units::Unit;
use crate::wording::{format_axis_title, format_conclusion};
use crate::{Contender, Design, Metric, Workload};

pub const UNPAIRED_MARK: &str = "†";

const DESIGNS: [Design; 3] = [Design::Stackless, Design::Stackful, Design::Baseline];

/// Every contender by design, lowest first. A column is a title and where its figures come from.
pub fn rows(
    data: &ResultsIndex,
    palette: &Palette,
    title: &str,
    columns: &[(String, &Workload, &Metric)],
) -> Chart {
    let row = |contender: &Contender| {
        let measurements: Vec<_> = (columns.iter())
            .map(|(_, workload, metric)| data.measurement(&workload.name, &contender.name, metric))
            .collect();
        Row {
            name: format_label(data, contender, measurements.iter().flatten()),
            colour: palette.of(contender),
            bold: contender.is_backend(),
            figures: measurements
                .iter()
                .map(|measurement| Some(measurement.as_ref()?.estimate))
                .collect(),
        }
    };
    let group = |design: Design| {
        let members = data.contenders.iter().copied().filter(|it| it.design == design);
        let mut rows: Vec<_> =
            members.map(row).filter(|row| row.figures.iter().any(Option::is_some)).collect();
        let first = |row: &Row| row.figures[0].map_or(f64::INFINITY, |it| it.value);
        rows.sort_by(|a, b| first(a).total_cmp(&first(b)));
        let title = match design {
            Design::Stackless => "STACKLESS",
            Design::Stackful => "STACKFUL",
            Design::Baseline => "BASELINE",
        };
        (!rows.is_empty()).then_some(RowGroup { title, rows })
    };
    Chart::Rows(Rows {
        title: title.to_owned(),
        unit: Unit::of(columns[0].2),
        columns: columns.iter().map(|(title, ..)| title.clone()).collect(),
        groups: DESIGNS.into_iter().filter_map(group).collect(),
    })
}

/// The contender's name, with [`UNPAIRED_MARK`] if any of `measurements` needs it.
fn format_label<'a>(
    data: &ResultsIndex,
    contender: &Contender,
    mut measurements: impl Iterator<Item = &'a Measurement<'a>>,
) -> String {
    let is_marked = measurements.any(|measurement| data.needs_unpaired_mark(measurement));
    format!("{}{}", contender.name, if is_marked { UNPAIRED_MARK } else { "" })
}

/// The backends and each design's best peer, since a line for every peer would bury them.
pub fn lines(data: &ResultsIndex, palette: &Palette, sweep: &Sweep) -> Chart {
    let times = |contender: &Contender| -> Vec<(u64, Measurement)> {
        let time =
            |workload: &Workload| data.measurement(&workload.name, &contender.name, &Metric::TIME);
        sweep.points.iter().filter_map(|&(at, workload)| Some((at, time(workload)?))).collect()
    };
    let best_peer = |design| {
        let peers =
            data.contenders.iter().copied().filter(|it| !it.is_backend() && it.design == design);
        let scored = peers.filter_map(|peer| {
            let times: Vec<_> = times(peer).into_iter().map(|(_, time)| time).collect();
            (!times.is_empty()).then(|| (peer, times.len(), Measurement::geometric_mean(&times)))
        });
        // The peer with the most points, and of those the fastest.
        scored.min_by(|a, b| b.1.cmp(&a.1).then(a.2.total_cmp(&b.2))).map(|(peer, ..)| peer)
    };
    let series = (data.backends().chain(DESIGNS.into_iter().filter_map(best_peer)))
        .map(|contender| (contender, times(contender)))
        .map(|(contender, times)| Series {
            name: format_label(data, contender, times.iter().map(|(_, time)| time)),
            colour: palette.of(contender),
            bold: contender.is_backend(),
            points: times.into_iter().map(|(at, time)| (at, time.estimate)).collect(),
        })
        .filter(|series| !series.points.is_empty());

    let spans = sweep.segments.iter().flat_map(|segment| {
        segment.comparisons.chunk_by(|(_, a), (_, b)| a.winner() == b.winner()).map(
            move |comparisons| {
                let ((from, comparison), (to, _)) =
                    (comparisons[0], comparisons[comparisons.len() - 1]);
                Span {
                    from,
                    to,
                    label: format_conclusion(comparison.conclusion).to_owned(),
                    colour: palette.of_conclusion(comparison.conclusion),
                }
            },
        )
    });
    Chart::Lines(Lines {
        x_title: format_axis_title(sweep.parameter_name).to_owned(),
        y_title: "time per operation".to_owned(),
        settings: sweep.points.iter().map(|(at, _)| *at).collect(),
        series: series.take(Lines::MAX_SERIES).collect(),
        spans: spans.collect(),
        crossover_bounds: sweep
            .crossovers()
            .flat_map(|crossover| [crossover.low, crossover.high])
            .collect(),
    })
}

/// `None` if the designs meet in no cell, or there are too many cells to label.
pub fn map(palette: &Palette, grid: &Grid) -> Option<Chart> {
    let (x_values, y_values): (BTreeSet<_>, BTreeSet<_>) = grid.cells.keys().copied().unzip();
    let tiles = grid.cells.iter().filter_map(|(&(x, y), &(_, comparison))| {
        let comparison = comparison?;
        Some(Tile {
            x,
            y,
            label: format_conclusion(comparison.conclusion).to_owned(),
            ratio: comparison.winner().map(|_| comparison.ratio.value),
            colour: palette.of_conclusion(comparison.conclusion),
        })
    });
    let side = |name, values| Side {
        title: format_axis_title(name).to_owned(),
        values: Vec::from_iter(values),
    };
    let [x_name, y_name] = grid.parameter_names;
    Map::new(side(x_name, x_values), side(y_name, y_values), tiles.collect()).map(Chart::Map)
}
