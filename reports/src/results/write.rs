//! Writing a results file with one case to a line, so that `grep` and `diff` work on it.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use super::Results;

impl Results {
    /// The text of `results.json`.
    pub fn to_json(&self) -> String {
        let mut bytes = Vec::new();
        self.serialize(&mut Serializer::with_formatter(&mut bytes, Shallow::default()))
            .expect("results have only text for keys, and a vector takes every write");
        bytes.push(b'\n');
        String::from_utf8(bytes).expect("JSON is UTF-8")
    }
}

/// Indents the outer levels and leaves the inner ones on one line.
#[derive(Default)]
struct Shallow {
    /// For each open array or object, whether its entries get a line each.
    open: Vec<bool>,
}

impl Shallow {
    /// Opens a container, whose entries get a line each if it is among the outer `levels`.
    fn begin<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        bracket: &str,
        levels: usize,
    ) -> io::Result<()> {
        self.open.push(self.open.len() < levels);
        write!(out, "{bracket}")
    }

    fn entry<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        write!(out, "{}", if first { "" } else { "," })?;
        self.break_line(out, self.open.last() == Some(&true))
    }

    fn end<W: Write + ?Sized>(&mut self, out: &mut W, bracket: &str) -> io::Result<()> {
        let broken = self.open.pop() == Some(true);
        self.break_line(out, broken)?;
        write!(out, "{bracket}")
    }

    fn break_line<W: Write + ?Sized>(&self, out: &mut W, wanted: bool) -> io::Result<()> {
        if wanted { write!(out, "\n{}", "  ".repeat(self.open.len())) } else { Ok(()) }
    }
}

impl Formatter for Shallow {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.begin(out, "[", 3)
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.entry(out, first)
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.end(out, "]")
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.begin(out, "{", 2)
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.entry(out, first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        write!(out, ": ")
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.end(out, "}")
    }
}
