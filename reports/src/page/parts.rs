//! Tables and text as HTML.

use maud::{Markup, html};

use crate::document::{Cell, Table, Tone};
use crate::words::printable;

pub fn class(tone: Tone) -> Option<&'static str> {
    match tone {
        Tone::Plain => None,
        Tone::Strong => Some("strong"),
        Tone::Muted => Some("muted"),
        Tone::Good => Some("good"),
        Tone::Caution => Some("caution"),
        Tone::Bad => Some("bad"),
    }
}

/// Text in which a pair of backticks marks code.
pub fn prose(text: &str) -> Markup {
    let text = printable(text);
    let paired = text.matches('`').count().is_multiple_of(2);
    html! {
        @if paired {
            @for (index, part) in text.split('`').enumerate() {
                @if index % 2 == 1 { code { (part) } } @else { (part) }
            }
        } @else { (text) }
    }
}

/// A table of figures, whose cells never wrap. It scrolls sideways if it must.
pub fn table(table: &Table) -> Markup {
    styled_table("figures", table)
}

/// A table of sentences.
pub fn prose_table(table: &Table) -> Markup {
    styled_table("prose", table)
}

/// A table of long sentences, whose rows turn into lists on a phone.
pub fn wide_table(table: &Table) -> Markup {
    styled_table(WIDE, table)
}

const WIDE: &str = "wide";

fn styled_table(style: &str, table: &Table) -> Markup {
    let numeric = table.numeric_columns();
    let cell = |column: usize, cell: &Cell| {
        let title = (style == WIDE && column > 0).then(|| printable(&table.header[column]));
        let classes: Vec<_> =
            numeric[column].then_some("n").into_iter().chain(class(cell.tone)).collect();
        html! {
            td class=[(!classes.is_empty()).then(|| classes.join(" "))] data-title=[title] {
                (prose(&cell.text))
                @if !cell.detail.is_empty() { " " small { (prose(&cell.detail)) } }
            }
        }
    };
    html! {
        div.scroll tabindex="0" {
            table class=(style) {
                @if table.header.iter().any(|title| !title.is_empty()) {
                    thead { tr {
                        @for (title, numeric) in table.header.iter().zip(&numeric) {
                            th class=[numeric.then_some("n")] { (printable(title)) }
                        }
                    } }
                }
                tbody {
                    @for row in &table.rows {
                        tr { @for (column, it) in row.iter().enumerate() { (cell(column, it)) } }
                    }
                }
            }
        }
    }
}
