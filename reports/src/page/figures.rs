//! The sections of charts.

use maud::{Markup, PreEscaped, html};

use super::{RunView, parts};
use crate::exhibits::{Exhibit, Section};
use crate::order::grouped;
use crate::words::printable;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Charts {
    Drawn,
    /// Their tables are shown open instead.
    LeftOut,
}

/// `None` if no run has an exhibit for the section.
pub fn section(runs: &[RunView], section: &Section, charts: Charts) -> Option<Markup> {
    let all = runs.iter().flat_map(|run| run.exhibits.iter().map(move |it| (run.label, it)));
    let members = all.filter(|(_, exhibit)| exhibit.group == section.group);
    let by_name = Vec::from_iter(grouped(members.map(|it| (&it.1.name, it))).into_values());
    // Several runs get a row for each exhibit, so that like stands beside like.
    let rows = by_name.chunks(if runs.len() > 1 { 1 } else { usize::MAX });
    (!by_name.is_empty()).then(|| {
        html! {
            p.introduction { (section.introduction) }
            @for row in rows {
                div.exhibits {
                    @for (label, exhibit) in row.iter().flatten() { (figure(label, exhibit, charts)) }
                }
            }
        }
    })
}

fn figure(label: &str, exhibit: &Exhibit, charts: Charts) -> Markup {
    let chart = exhibit.chart.as_ref().filter(|_| charts == Charts::Drawn);
    let name = printable(&exhibit.name);
    html! {
        figure {
            figcaption {
                @if !label.is_empty() { p.run { (printable(label)) } }
                h3 { code { (name) } " " span { (printable(&exhibit.title)) } }
                @for finding in &exhibit.findings { p { (printable(finding)) } }
            }
            @if let Some(chart) = chart {
                div.chart role="img" aria-label={ "Chart of " (name) "; its table follows" } {
                    (PreEscaped(chart.inline()))
                }
            }
            div.notes {
                p { (parts::prose(&exhibit.operation)) }
                @for note in &exhibit.notes { p { (parts::prose(note)) } }
            }
            details open[chart.is_none()] {
                summary { "Table" }
                (parts::table(&exhibit.table))
            }
        }
    }
}
