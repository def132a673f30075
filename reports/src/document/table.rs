//! Tables, which a document and the page both show.

use super::Tone;
use crate::Estimate;
use crate::units::Unit;
use crate::words::printable;

#[derive(Default)]
pub struct Table {
    pub header: Vec<String>,
    /// Each as long as the header.
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Clone, Default)]
pub struct Cell {
    pub text: String,
    /// Small print, such as an interval.
    pub detail: String,
    pub tone: Tone,
    numeric: bool,
}

impl Cell {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn number(text: impl Into<String>) -> Self {
        Self { numeric: true, ..Self::text(text) }
    }

    pub fn estimate(estimate: Estimate, unit: Unit) -> Self {
        Self::number(unit.show(estimate.value)).detail(unit.interval(estimate))
    }

    pub fn detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    pub fn tone(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }

    pub(super) fn on_one_line(&self) -> String {
        match self.detail.as_str() {
            "" => printable(&self.text),
            detail => printable(&format!("{} ({detail})", self.text)),
        }
    }
}

impl Table {
    pub fn new<S: Into<String>>(header: impl IntoIterator<Item = S>) -> Self {
        Self { header: header.into_iter().map(Into::into).collect(), rows: Vec::new() }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.rows.push(cells.into_iter().collect());
    }

    /// Drops the columns in which no row has anything.
    pub fn without_empty_columns(mut self) -> Self {
        fn keep<T>(row: &mut Vec<T>, used: &[bool]) {
            let mut used = used.iter();
            row.retain(|_| used.next() == Some(&true));
        }
        let used = self.columns_with(|cell| !cell.text.is_empty());
        keep(&mut self.header, &used);
        self.rows.iter_mut().for_each(|row| keep(row, &used));
        self
    }

    /// The first column becomes the header, and the header the first column.
    pub fn transposed(self) -> Self {
        let first = self.rows.iter().map(|row| &row[0].text);
        let mut table = Self::new(self.header.iter().take(1).chain(first));
        for (column, title) in self.header.iter().enumerate().skip(1) {
            table.row(
                [Cell::text(title)]
                    .into_iter()
                    .chain(self.rows.iter().map(|row| row[column].clone())),
            );
        }
        table
    }

    /// For each column, whether it holds numbers and so aligns right.
    pub fn numeric_columns(&self) -> Vec<bool> {
        self.columns_with(|cell| cell.numeric)
    }

    fn columns_with(&self, wanted: fn(&Cell) -> bool) -> Vec<bool> {
        (0..self.header.len())
            .map(|column| self.rows.iter().any(|row| wanted(&row[column])))
            .collect()
    }
}
