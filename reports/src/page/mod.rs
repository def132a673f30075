//! `index.html`: one file, with no script and no request. maud escapes every value; only our own
//! markup, style sheet and plotters' SVG, which escapes its text, go in as they are.

mod answer;
mod conformance;
mod figures;
mod parts;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::analysis::{Overview, ResultsIndex};
use crate::charts::Palette;
use crate::exhibits::{self, Exhibit, METHOD, SECTIONS};
use crate::order::grouped;
use crate::words::printable;
use crate::{Results, Target, evaluate_targets};
use figures::Charts;

/// Marks a page as ours to replace.
pub const SIGNATURE: &str = r#"<meta name="generator" content="corobench">"#;

const MAX_BYTES: usize = 2_000_000;

/// One run, ready to show.
struct RunView<'a> {
    /// Empty if the page has only this run.
    label: &'a str,
    data: ResultsIndex<'a>,
    answer: Overview<'a>,
    exhibits: Vec<Exhibit>,
}

struct PageSection {
    /// Its anchor, and its name in the navigation bar.
    id: &'static str,
    title: &'static str,
    body: Markup,
}

pub fn render(labelled: &[(&str, &Results)], targets: &[Target]) -> String {
    let palette = Palette::new(labelled.iter().flat_map(|(_, results)| &results.contenders));
    let runs: Vec<_> = (labelled.iter())
        .map(|&(label, results)| {
            let data = ResultsIndex::new(results);
            let (answer, exhibits) = (Overview::new(&data), exhibits::exhibits(&data, &palette));
            RunView { label, data, answer, exhibits }
        })
        .collect();
    let answer = answer::section(&runs, &palette);
    let (mut charted, mut sections) = (Vec::new(), Vec::new());
    for section in &SECTIONS {
        if let Some(body) = figures::section(&runs, section, Charts::Drawn) {
            charted.push(section);
            sections.push(PageSection { id: section.id, title: section.title, body });
        }
    }
    sections.extend(closing_sections(&runs, labelled, targets));

    // A page of many runs gives up charts, last section first, to stay small. Tables always stay.
    loop {
        let page = page(&answer, &sections).into_string();
        let Some(section) = charted.pop().filter(|_| page.len() >= MAX_BYTES) else { return page };
        sections[charted.len()].body =
            figures::section(&runs, section, Charts::LeftOut).unwrap_or_default();
    }
}

/// The sections after the charts, as far as the runs have anything for them.
fn closing_sections(
    runs: &[RunView],
    labelled: &[(&str, &Results)],
    targets: &[Target],
) -> impl Iterator<Item = PageSection> {
    [
        ("conformance", "Conformance", for_each_run(runs, conformance::outcome)),
        ("trade-offs", "What cannot be the same", for_each_run(runs, conformance::differences)),
        (
            "targets",
            "Our own targets",
            for_each_run(runs, |results| target_table(results, targets)),
        ),
        ("method", "Method and machine", Some(method(runs, labelled))),
        ("skipped", "Skipped and failed cases", for_each_run(runs, unmeasured)),
    ]
    .into_iter()
    .filter_map(|(id, title, body)| Some(PageSection { id, title, body: body? }))
}

fn page(answer: &Markup, sections: &[PageSection]) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                (PreEscaped(SIGNATURE))
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:";
                link rel="icon" href="data:,";
                title { "corobench: stackless or stackful?" }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                header {
                    h1 { "Stackless or stackful?" }
                    nav { @for section in sections { a href={ "#" (section.id) } { (section.id) } } }
                }
                main {
                    (answer)
                    @for PageSection { id, title, body } in sections {
                        section id=(id) { h2 { (title) } (body) }
                    }
                }
            }
        }
    }
}

/// What `body` makes of each run, once for the runs that agree; `None` if it makes nothing of any.
fn for_each_run(runs: &[RunView], body: impl Fn(&Results) -> Option<Markup>) -> Option<Markup> {
    let bodies =
        runs.iter().filter_map(|run| Some((body(run.data.results)?.into_string(), run.label)));
    let bodies = grouped(bodies);
    (!bodies.is_empty()).then(|| {
        html! {
            @for (body, labels) in &bodies {
                @if runs.len() > 1 { h3 { (printable(&labels.join(", "))) } }
                (PreEscaped(body))
            }
        }
    })
}

fn target_table(results: &Results, targets: &[Target]) -> Option<Markup> {
    let targets = evaluate_targets(results, targets);
    (targets.measured_count() > 0).then(|| {
        html! {
            p.introduction {
                "A comparison of designs is fair only if each is near the best of its kind, so the "
                "backends are held to ratios against their peers. " (targets.format_counts())
            }
            details { summary { "Every target" } (parts::table(&targets.to_table())) }
        }
    })
}

fn method(runs: &[RunView], labelled: &[(&str, &Results)]) -> Markup {
    let contenders =
        |results: &Results| Some(parts::wide_table(&exhibits::contender_table(results)));
    html! {
        div.halves {
            ul.method { @for point in METHOD { li { (point) } } }
            (parts::prose_table(&exhibits::machine_table(labelled)))
        }
        details { summary { "The contenders" } (for_each_run(runs, contenders).unwrap_or_default()) }
    }
}

fn unmeasured(results: &Results) -> Option<Markup> {
    let table = exhibits::unmeasured_table(results);
    (!table.rows.is_empty()).then(|| parts::wide_table(&table))
}
