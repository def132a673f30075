//! Reads scenario files, and says where a bad one is wrong.

use super::validate::Segment;
use super::{Scenario, limits};
use crate::model;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// How scenarios are laid out in a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// One scenario on each line, as in a `.jsonl` file.
    Lines,
    /// One scenario over any number of lines, as in a `.json` file.
    Single,
}

/// The place and cause of a mistake in a text of scenarios.
#[derive(Debug, thiserror::Error)]
#[error("{line}:{column}: {cause}")]
pub struct Invalid {
    /// From 1.
    pub line: usize,
    /// In bytes, from 1.
    pub column: usize,
    /// What is wrong.
    pub cause: String,
}

/// Why a file gave no scenarios.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// It could not be read as text.
    #[error("{path}: {1}", path = .0.display())]
    Unreadable(PathBuf, io::Error),
    /// It is larger than [`limits::FILE_BYTES`].
    #[error("{}: the file is larger than the limit of {} MiB", .0.display(), limits::FILE_BYTES >> 20)]
    TooLarge(PathBuf),
    /// Its text is wrong.
    #[error("{path}:{1}", path = .0.display())]
    Invalid(PathBuf, Invalid),
}

/// Reads a file with [`parse`]: one scenario if its name ends in `.json`, and otherwise one on each line.
pub fn load(path: &Path) -> Result<Vec<Scenario>, LoadError> {
    let mut bytes = Vec::new();
    let read =
        File::open(path).and_then(|file| file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| LoadError::Unreadable(path.into(), error))? as u64 > limits::FILE_BYTES
    {
        return Err(LoadError::TooLarge(path.into()));
    }
    let single = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    str::from_utf8(&bytes)
        .map_err(|error| {
            Invalid::after(&bytes[..error.valid_up_to()], "the file is not UTF-8 text")
        })
        .and_then(|text| parse(text, if single { Layout::Single } else { Layout::Lines }))
        .map_err(|invalid| LoadError::Invalid(path.into(), invalid))
}

/// Parses a text of at least one scenario, validates each, and checks it against the [`limits`].
pub fn parse(text: &str, layout: Layout) -> Result<Vec<Scenario>, Invalid> {
    let text = Text(text.trim_start_matches('\u{feff}'));
    let scenarios = text.scenarios(layout)?;
    for (source, scenario) in &scenarios {
        model::try_run(scenario).map_err(|overrun| {
            text.invalid(source, format_args!("{:?} {overrun}", scenario.name))
        })?;
    }
    Ok(scenarios.into_iter().map(|(_, scenario)| scenario).collect())
}

impl Invalid {
    /// A mistake just after the text `before`.
    fn after(before: &[u8], cause: impl ToString) -> Invalid {
        let lines = before.split(|&byte| byte == b'\n');
        let (line, column) = lines.fold((0, 0), |(line, _), text| (line + 1, text.len() + 1));
        Invalid { line, column, cause: cause.to_string() }
    }
}

/// What serde says, and the same in the format's words.
const REWORDINGS: &[(&str, &str)] = &[
    ("unknown variant", "unknown statement or option"),
    ("expected value", "not valid JSON: expected a value"),
    ("expected i64", "expected a signed 64-bit integer"),
    ("expected u64", "expected an integer that is not negative"),
    ("expected a sequence", "expected a list"),
    ("expected unit", "expected no value: this statement or option is written as a bare string"),
    ("invalid type: sequence", "invalid type: list"),
    ("invalid type: map", "invalid type: object"),
    (
        "invalid type: unit variant, expected newtype variant",
        r#"this statement or option needs a value, as in {"log": "a"}"#,
    ),
];

/// A whole text. Places in it are slices of it.
struct Text<'a>(&'a str);

impl<'a> Text<'a> {
    /// Each valid scenario with its source.
    fn scenarios(&self, layout: Layout) -> Result<Vec<(&'a str, Scenario)>, Invalid> {
        let sources = self.0.split(|character| layout == Layout::Lines && character == '\n');
        let mut scenarios = Vec::new();
        let mut named = HashMap::new();
        for source in sources.map(str::trim).filter(|source| !source.is_empty()) {
            let scenario = self.scenario(source, layout)?;
            if let Some(first) = named.insert(scenario.name.clone(), source) {
                let cause = format!(
                    "the name {:?} is already used on line {}",
                    scenario.name,
                    self.invalid(first, "").line
                );
                return Err(self.invalid(source, cause));
            }
            scenarios.push((source, scenario));
        }
        if scenarios.is_empty() {
            return Err(Invalid::after(b"", "the file holds no scenario"));
        }
        Ok(scenarios)
    }

    fn scenario(&self, source: &'a str, layout: Layout) -> Result<Scenario, Invalid> {
        let mut json = serde_json::Deserializer::from_str(source);
        // `Block` keeps a limit of its own.
        json.disable_recursion_limit();
        let scenario = Scenario::deserialize(&mut json)
            .map_err(|error| self.malformed(source, &error, layout))?;
        json.end().map_err(|error| Invalid {
            cause: "text follows the scenario (a .json file holds one scenario, and a .jsonl file one on each line)".into(),
            ..self.malformed(source, &error, layout)
        })?;
        scenario
            .validate()
            .map_err(|violation| self.invalid(locate(source, &violation.path), &violation))?;
        Ok(scenario)
    }

    fn invalid(&self, place: &str, cause: impl ToString) -> Invalid {
        let offset = place.as_ptr().addr() - self.0.as_ptr().addr();
        Invalid::after(&self.0.as_bytes()[..offset], cause)
    }

    /// Restates an error of serde's, whose place is relative to `source`, in the format's words.
    fn malformed(&self, source: &str, error: &serde_json::Error, layout: Layout) -> Invalid {
        let cause = match layout {
            Layout::Lines if error.is_eof() => {
                "the line ends inside a scenario (only a .json file may spread one over several lines)".into()
            }
            Layout::Single if error.is_eof() => "the file ends inside the scenario".into(),
            // Serde takes an enum of the wrong shape for a mistake of syntax.
            _ if error.to_string().starts_with("expected value") && serde_json::from_str::<IgnoredAny>(source).is_ok() => {
                "a statement or option is a string, or an object with exactly one key".into()
            }
            _ => {
                let place = format!(" at line {} column {}", error.line(), error.column());
                let cause = error.to_string().trim_end_matches(&place).to_owned();
                REWORDINGS.iter().fold(cause, |cause, (serdes, ours)| cause.replacen(serdes, ours, 1))
            }
        };
        let start = self.invalid(source, cause);
        match error.line() {
            0 | 1 => Invalid { column: start.column + error.column().saturating_sub(1), ..start },
            line => Invalid { line: start.line + line - 1, column: error.column().max(1), ..start },
        }
    }
}

/// The part of the JSON `source` that `path` leads to, or as near to it as the path can be followed.
fn locate<'a>(source: &'a str, path: &[Segment]) -> &'a str {
    let Some((first, rest)) = path.split_first() else { return source };
    let inner: Option<&RawValue> = match *first {
        Segment::Field(field) => serde_json::from_str(source)
            .ok()
            .and_then(|mut map: HashMap<String, _>| map.remove(field)),
        Segment::Index(index) => {
            serde_json::from_str(source).ok().and_then(|list: Vec<_>| list.get(index).copied())
        }
    };
    inner.map_or(source, |inner| locate(inner.get(), rest))
}
