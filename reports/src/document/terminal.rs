//! A document for a terminal, with ANSI colours.

use std::fmt::{self, Write};

use anstyle::{AnsiColor, Style};
use comfy_table::{CellAlignment, presets};

use super::{Block, Cell, Document, Table, Tone};
use crate::words::printable;

impl fmt::Display for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, block) in self.blocks.iter().enumerate() {
            if index > 0 && !matches!(self.blocks[index - 1], Block::Heading(..)) {
                f.write_char('\n')?;
            }
            match block {
                Block::Heading(_, text) => {
                    writeln!(f, "{}", paint(Tone::Strong, &printable(text)))?
                }
                Block::Paragraph(tone, text) => writeln!(f, "{}", paint(*tone, &printable(text)))?,
                Block::List(items) => {
                    items.iter().try_for_each(|item| writeln!(f, "- {}", printable(item)))?;
                }
                Block::Table(table) => terminal_table(f, table)?,
            }
        }
        Ok(())
    }
}

fn paint(tone: Tone, text: &str) -> String {
    let style = match tone {
        Tone::Plain => Style::new(),
        Tone::Strong => Style::new().bold(),
        Tone::Muted => Style::new().dimmed(),
        Tone::Good => AnsiColor::Green.on_default(),
        Tone::Caution => AnsiColor::Yellow.on_default(),
        Tone::Bad => AnsiColor::Red.on_default().bold(),
    };
    if text.is_empty() { String::new() } else { format!("{style}{text}{style:#}") }
}

fn terminal_table(f: &mut fmt::Formatter<'_>, table: &Table) -> fmt::Result {
    let header: Vec<_> = table.header.iter().map(|it| Cell::text(it).tone(Tone::Strong)).collect();
    let rows = || std::iter::once(&header).chain(&table.rows);
    let mut layout = comfy_table::Table::new();
    layout.load_style(presets::NOTHING);
    layout.add_rows(rows().map(|row| row.iter().map(|cell| paint(cell.tone, &cell.on_one_line()))));
    for (column, is_numeric) in layout.column_iter_mut().zip(table.numeric_columns()) {
        column.set_padding((0, 2));
        column.set_cell_alignment(if is_numeric {
            CellAlignment::Right
        } else {
            CellAlignment::Left
        });
    }
    writeln!(f, "{}", layout.trim_fmt())
}
