//! The first screen.

use maud::{Markup, html};

use super::{RunView, parts};
use crate::analysis::{Conclusion, Overview, PairComparison, Sweep, Verdict};
use crate::charts::Palette;
use crate::document::{Cell, Table, Tone};
use crate::order::unique;
use crate::units::Unit;
use crate::wording::{
    self, format_clause, format_crossovers, format_interval, format_topic, format_winners,
};
use crate::words::{capitalised, printable};

pub fn section(runs: &[RunView], palette: &Palette) -> Markup {
    html! {
        section #answer {
            @if runs.len() > 1 { (parts::wide_table(&across_runs(runs))) }
            @for run in runs { (answer(run, palette)) }
        }
    }
}

/// Each verdict, with a column for each run.
fn across_runs(runs: &[RunView]) -> Table {
    let mut table = Table::new([""].into_iter().chain(runs.iter().map(|run| run.label)));
    let mut row = |title: &str, cell: &dyn Fn(&RunView) -> Option<Cell>| {
        let cells = runs.iter().map(|run| cell(run).unwrap_or_else(|| Cell::text("–")));
        table.row([Cell::text(capitalised(title)).tone(Tone::Strong)].into_iter().chain(cells));
    };
    row("machine", &|run| Some(Cell::text(run.data.results.environment.machine())));
    for topic in unique(runs.iter().flat_map(|run| &run.answer.verdicts).map(|it| it.topic)) {
        row(format_topic(topic), &|run| {
            let comparison = run.answer.verdicts.iter().find(|it| it.topic == topic)?.comparison?;
            Some(wording::to_cell(&comparison))
        });
    }
    row("conformance", &|run| {
        Some(Cell::text(&run.answer.conformance.sentence).tone(run.answer.conformance.tone))
    });
    row("crossovers", &|run| {
        Some(format_crossovers(&run.answer.sweeps).join("; "))
            .filter(|text| !text.is_empty())
            .map(Cell::text)
    });
    table
}

fn answer(run: &RunView, palette: &Palette) -> Markup {
    let (answer, results) = (&run.answer, run.data.results);
    let nothing = "This run does not set the two designs against each other on switching, \
                   creation, calls, memory or tasks. What it measured follows.";
    html! {
        @if !run.label.is_empty() { h2 { (printable(run.label)) } }
        p.machine {
            "corobench on " (printable(&results.environment.machine()))
            @if results.run.started > 0 { ", " (results.run.timestamp()[..10]) }
        }
        @match format_winners(&answer.verdicts) {
            Some(headline) => p.headline { (printable(&headline)) },
            None => p { (nothing) },
        }
        @if let Some(turns) = turns(answer) { p.turns { (printable(&turns)) } }
        p.standing.(parts::class(answer.conformance.tone).unwrap_or_default()) {
            (printable(&answer.conformance.sentence))
        }
        @if let Some(state) = wording::format_machine_state(results) { p.standing { (state) } }
        @for warning in wording::format_warnings(&run.data) {
            p.standing.caution { (printable(&warning)) }
        }
        @if !answer.verdicts.is_empty() {
            div.verdicts { @for verdict in &answer.verdicts { (card(verdict, palette)) } }
            (legend(run, palette))
        }
        @for alternative in wording::format_alternatives(&answer.alternatives) {
            p.alternative { (printable(&alternative)) }
        }
        @if !answer.sweeps.is_empty() || !answer.programs.is_empty() {
            h2.minor { "Where the winner changes" }
            div.crossovers {
                @for sweep in &answer.sweeps { (sweep_strip(sweep, palette)) }
                (programs(answer, palette))
            }
        }
    }
}

/// The first two crossovers, which qualify the headline and so must be on the same screen.
fn turns(answer: &Overview) -> Option<String> {
    let first: Vec<_> = format_crossovers(&answer.sweeps).into_iter().take(2).collect();
    (!first.is_empty()).then(|| format!("It depends on the program: {}.", first.join("; ")))
}

/// What each backend is, since one may be named after its design.
fn legend(run: &RunView, palette: &Palette) -> Markup {
    html! {
        p.legend {
            @for backend in run.data.backends() {
                span style={ "--colour:" (palette.of(backend)) } {
                    b { (printable(&backend.name)) }
                    @if backend.name != backend.design.name() { " (" (backend.design.name()) ")" }
                    @if !backend.description.is_empty() { ": " (parts::prose(&backend.description)) }
                } ". "
            }
            "Each verdict sets one design's best backend against the other's."
        }
    }
}

fn card(verdict: &Verdict, palette: &Palette) -> Markup {
    let colour = palette.of_conclusion(
        verdict.comparison.map_or(Conclusion::Inconclusive, |comparison| comparison.conclusion),
    );
    let most = verdict.backends.iter().map(|it| it.value).fold(f64::MIN_POSITIVE, f64::max);
    html! {
        article style={ "--colour:" (colour) } {
            h2 { (capitalised(format_topic(verdict.topic))) }
            small.basis { (wording::format_basis(verdict)) }
            @match verdict.comparison {
                Some(comparison) => {
                    p.winner { (printable(wording::format_conclusion(comparison.conclusion))) }
                    p {
                        @if comparison.winner().is_some() {
                            (printable(&wording::format_margin(&comparison)))
                        } @else {
                            (printable(comparison.lower.name())) " and "
                            (printable(comparison.higher.name()))
                            small { (wording::format_explanation(&comparison)) }
                        }
                        small { (format_interval(&comparison)) }
                    }
                }
                None => { p.winner.muted { "no verdict" } p { "Only one design was measured." } }
            }
            dl {
                @for reading in &verdict.backends {
                    @let share = format!("{:.1}%", 100.0 * reading.value / most);
                    div style={ "--colour:" (palette.of(reading.contender)) ";--share:" (share) } {
                        dt { (printable(reading.name())) }
                        dd { (verdict.unit.show(reading.value)) }
                    }
                }
            }
        }
    }
}

fn sweep_strip(sweep: &Sweep, palette: &Palette) -> Markup {
    let comparisons = sweep.segments.iter().flat_map(|segment| &segment.comparisons);
    let cells = comparisons.map(|(at, comparison)| {
        (Unit::Count.tick(*at as f64), *comparison, format_clause(comparison))
    });
    let words = html! {
        @for (index, segment) in sweep.segments.iter().enumerate() {
            @if index > 0 { "; " }
            span.strong[segment.crossover.is_some()] {
                (printable(&wording::format_segment(sweep, segment)))
            }
        }
        "."
    };
    strip(wording::format_axis_title(sweep.parameter_name), cells.collect(), words, palette)
}

fn programs(answer: &Overview, palette: &Palette) -> Markup {
    let Some(sentence) = format_winners(&answer.programs) else { return Markup::default() };
    let comparisons =
        answer.programs.iter().filter_map(|it| Some((format_topic(it.topic), it.comparison?)));
    let mut cells: Vec<_> = comparisons
        .map(|(name, comparison)| {
            (String::new(), comparison, format!("{name}: {}", format_clause(&comparison)))
        })
        .collect();
    cells.sort_by_key(|(_, comparison, _)| {
        let winner = comparison.winner().map(|winner| (winner.design, &winner.name));
        (winner.is_none(), comparison.conclusion != Conclusion::Tie, winner)
    });
    strip("whole programs", cells, html! { (printable(&sentence)) }, palette)
}

/// A row of cells in their winners' colours. A cell has a label, a comparison and a tooltip.
fn strip(
    title: &str,
    cells: Vec<(String, PairComparison, String)>,
    words: Markup,
    palette: &Palette,
) -> Markup {
    html! {
        div {
            h3 { (printable(&capitalised(title))) }
            ol aria-hidden="true" {
                @for (label, comparison, tooltip) in cells {
                    @let colour = palette.of_conclusion(comparison.conclusion);
                    li style={ "--colour:" (colour) } title=(printable(&tooltip)) { (label) }
                }
            }
            p { (words) }
        }
    }
}
