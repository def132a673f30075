//! A recommendation for one program, from measurements of its shape.

mod changes;
mod field;
mod question;

use std::fmt;

use serde::Serialize;

use crate::analysis::ResultsIndex;
use crate::document::{Cell, Document, Table, Tone};
use crate::names::SHAPE;
use crate::units::Unit;
use crate::wording::format_warnings;
use crate::{Estimate, Results};
use field::Field;
pub use question::Question;

/// A recommendation with its evidence. It displays for a terminal and serialises for programs.
#[derive(Clone, Debug, Serialize)]
pub struct Advice {
    /// What to use.
    pub recommendation: Recommendation,
    /// Why.
    pub reason: String,
    /// What would change it, a sentence each.
    pub would_change: Vec<String>,
    /// What was asked.
    pub question: Question,
    /// Each backend's figures.
    pub backends: Vec<Candidate>,
    /// Reasons to doubt the figures.
    pub warnings: Vec<String>,
}

/// The outcome of [`advise`]. It displays and serialises as a backend's name, `tie`,
/// `inconclusive` or `none`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Recommendation {
    /// The backend of this name.
    Backend(String),
    /// The two designs are within 5% of each other.
    Tie,
    /// The measurements show neither a winner nor a tie.
    Inconclusive,
    /// Every backend is ruled out.
    None,
}

impl fmt::Display for Recommendation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Backend(name) => name,
            Self::Tie => "tie",
            Self::Inconclusive => "inconclusive",
            Self::None => "none",
        })
    }
}

impl Serialize for Recommendation {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// One backend on the program's shape.
#[derive(Clone, Debug, Serialize)]
pub struct Candidate {
    /// The backend's name.
    pub backend: String,
    /// Time per suspension.
    pub time_ns: Option<Estimate>,
    /// Resident memory per live coroutine.
    pub resident_bytes: Option<f64>,
    /// Resident memory for all the live coroutines.
    pub total_bytes: Option<f64>,
    /// Why it cannot be used, if it cannot.
    pub ruled_out: Option<String>,
}

/// Recommends the fastest backend that meets the hard needs.
///
/// `results` hold the workload [`SHAPE`], with time per suspension and resident bytes per live
/// coroutine. Each workload named by [`sweep`](crate::names::sweep) is the same shape with one
/// parameter changed, and shows what would change the recommendation.
pub fn advise(results: &Results, question: &Question) -> Advice {
    let data = ResultsIndex::new(results);
    let field = Field::new(&data, question, SHAPE);
    let mut would_change = changes::of_shape(&data, question, &field);
    would_change.extend(changes::of_needs(question, &field));
    Advice {
        recommendation: field.recommendation(),
        reason: field.reason(&data),
        would_change,
        question: question.clone(),
        warnings: format_warnings(&data),
        backends: field.candidates,
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut document = Document::default();
        let shape = self.question.shape.iter();
        let shape: Vec<_> = shape.map(|&(it, at)| it.quantity(at)).collect();
        document.paragraph(Tone::Plain, format!("Shape: {}.", shape.join(", ")));

        let mut table =
            Table::new(["backend", "time per suspension", "memory each", "in all", "ruled out"]);
        for candidate in &self.backends {
            let bytes = |bytes: Option<f64>| bytes.map(|it| Cell::number(Unit::Bytes.show(it)));
            let cells = [
                Some(Cell::text(&candidate.backend)),
                candidate.time_ns.map(|time| Cell::estimate(time, Unit::Nanoseconds)),
                bytes(candidate.resident_bytes),
                bytes(candidate.total_bytes),
                candidate.ruled_out.as_ref().map(|why| Cell::text(why).tone(Tone::Caution)),
            ];
            table.row(cells.map(Option::unwrap_or_default));
        }
        document.table(table.without_empty_columns());
        document.heading(2, format!("Recommendation: {}", self.recommendation));
        document.paragraph(Tone::Plain, &self.reason);
        if !self.would_change.is_empty() {
            document.heading(2, "What would change it");
            document.list(self.would_change.clone());
        }
        for warning in &self.warnings {
            document.paragraph(Tone::Caution, warning);
        }
        document.fmt(f)
    }
}
