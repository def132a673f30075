//! A document as Markdown.

use super::{Block, Cell, Document, Table, Tone};
use crate::words::printable;

impl Document {
    /// The document as GitHub's Markdown.
    pub fn markdown(&self) -> String {
        let block = |block: &Block| match block {
            Block::Heading(level, text) => format!("{} {}\n", "#".repeat(*level), escape(text)),
            Block::Paragraph(_, text) => format!("{}\n", escape(text)),
            Block::List(items) => {
                items.iter().map(|item| format!("- {}\n", escape(item))).collect()
            }
            Block::Table(table) => markdown_table(table),
        };
        self.blocks.iter().map(block).collect::<Vec<String>>().join("\n")
    }
}

fn markdown_table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let cell = |cell: &Cell| match (cell.tone, escape(&cell.on_one_line())) {
        (Tone::Strong | Tone::Bad, text) if !text.is_empty() => format!("**{text}**"),
        (_, text) => text,
    };
    let rule = |numeric| if numeric { "---:" } else { "---" }.to_owned();
    let mut text = line(table.header.iter().map(|title| escape(title)).collect());
    text += &line(table.numeric_columns().into_iter().map(rule).collect());
    text.extend(table.rows.iter().map(|row| line(row.iter().map(cell).collect())));
    text
}

/// `text` as Markdown that renders as itself: no emphasis, link, HTML, list or table cell.
fn escape(text: &str) -> String {
    let text = printable(text);
    let text = text.trim();
    let mut escaped = String::new();
    for (index, c) in text.char_indices() {
        let (before, after) = (&text[..index], &text[index + c.len_utf8()..]);
        let special = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '#' | '$' | '@' => true,
            '_' => {
                !(before.ends_with(char::is_alphanumeric)
                    && after.starts_with(char::is_alphanumeric))
            }
            ':' => after.starts_with("//"),
            '-' | '+' | '=' => before.is_empty(),
            '.' | ')' => {
                before.ends_with("www")
                    || after.starts_with(' ') && before.bytes().all(|byte| byte.is_ascii_digit())
            }
            _ => false,
        };
        escaped.extend(special.then_some('\\').into_iter().chain([c]));
    }
    escaped
}
