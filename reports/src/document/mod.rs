//! Short documents of sentences and tables, for a terminal or as Markdown.

mod markdown;
mod table;
mod terminal;

pub(crate) use table::{Cell, Table};

/// Sentences and tables. It displays for a terminal, with ANSI colours; text from a results file
/// stays text there and in [`markdown`](Self::markdown).
#[derive(Default)]
pub struct Document {
    blocks: Vec<Block>,
}

enum Block {
    Heading(usize, String),
    Paragraph(Tone, String),
    List(Vec<String>),
    Table(Table),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Tone {
    #[default]
    Plain,
    Strong,
    Muted,
    Good,
    Caution,
    Bad,
}

impl Document {
    pub(crate) fn heading(&mut self, level: usize, text: impl Into<String>) {
        self.blocks.push(Block::Heading(level, text.into()));
    }

    pub(crate) fn paragraph(&mut self, tone: Tone, text: impl Into<String>) {
        self.blocks.push(Block::Paragraph(tone, text.into()));
    }

    /// Adds nothing for no items.
    pub(crate) fn list(&mut self, items: Vec<String>) {
        self.blocks.extend((!items.is_empty()).then_some(Block::List(items)));
    }

    /// Adds nothing for a table without rows.
    pub(crate) fn table(&mut self, table: Table) {
        self.blocks.extend((!table.rows.is_empty()).then_some(Block::Table(table)));
    }
}
