//! What a run of a scenario prints, and where two runs part.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::fmt::{self, Display, Write};

/// The lines that a run of a scenario prints. In JSON it is a list of strings.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Trace {
    /// Every line with its newline: one buffer, because a check makes millions of lines.
    text: String,
}

impl Trace {
    /// Appends a line, which must not contain a newline.
    pub(crate) fn push(&mut self, line: impl Display) {
        writeln!(self.text, "{line}").expect("a string accepts any text");
    }

    /// The lines, without their newlines.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.text.split_terminator('\n')
    }

    pub(crate) fn bytes(&self) -> usize {
        self.text.len()
    }

    /// The first line at which `actual` departs from this trace.
    pub fn difference(&self, actual: &Trace) -> Option<Difference> {
        if self == actual {
            return None;
        }
        let common =
            self.lines().zip(actual.lines()).take_while(|(left, right)| left == right).count();
        let line_of = |trace: &Trace| trace.lines().nth(common).map(str::to_owned);
        Some(Difference { line: common + 1, expected: line_of(self), actual: line_of(actual) })
    }
}

impl<Line: Display> FromIterator<Line> for Trace {
    fn from_iter<Lines: IntoIterator<Item = Line>>(lines: Lines) -> Self {
        let mut trace = Trace::default();
        lines.into_iter().for_each(|line| trace.push(line));
        trace
    }
}

/// Every line, each followed by a newline.
impl Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.lines()).finish()
    }
}

impl Serialize for Trace {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.lines())
    }
}

impl<'de> Deserialize<'de> for Trace {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let lines = Vec::<String>::deserialize(deserializer)?;
        if lines.iter().any(|line| line.contains(char::is_control)) {
            return Err(de::Error::custom(
                "a line of a trace cannot contain a line break or other control character",
            ));
        }
        Ok(lines.iter().collect())
    }
}

/// The first line at which two traces differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// The line's number, from 1.
    pub line: usize,
    /// What it should be, or `None` if the trace should have ended.
    pub expected: Option<String>,
    /// What it is, or `None` if the trace has ended.
    pub actual: Option<String>,
}

impl Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quote = |line: &Option<String>| {
            line.as_ref().map_or("no more lines".into(), |line| format!("`{line}`"))
        };
        write!(
            f,
            "line {} of the trace: expected {}, got {}",
            self.line,
            quote(&self.expected),
            quote(&self.actual)
        )
    }
}
