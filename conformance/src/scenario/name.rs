//! Names and labels.

use super::limits;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::fmt::{self, Display};
use std::ops::Deref;

/// A name or label. It matches `[a-z][a-z0-9_]*`, so it is safe to put in a trace or in generated source.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(Cow<'static, str>);

impl Name {
    /// The job operand for the innermost job.
    pub const SELF: Name = Name::literal("self");
    /// The scope that always exists, and has no job.
    pub const GLOBAL: Name = Name::literal("global");
    /// The exception that is a cancellation rather than an error.
    pub const CANCELLATION: Name = Name::literal("cancellation");

    /// The exception whose `throw` is a panic. No file can spell it: only the properties put it in.
    pub(crate) const PANIC: Name = Name::literal("PANIC");

    pub(crate) const fn literal(text: &'static str) -> Name {
        Name(Cow::Borrowed(text))
    }
}

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(text: String) -> Result<Name, String> {
        if text.chars().count() > limits::NAME_LENGTH {
            return Err(format!(
                "a name is longer than the limit of {} characters",
                limits::NAME_LENGTH
            ));
        }
        let well_formed = text.starts_with(|first: char| first.is_ascii_lowercase())
            && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
        if !well_formed {
            return Err(format!("{text:?} is not a name: names and labels match [a-z][a-z0-9_]*"));
        }
        Ok(Name(Cow::Owned(text)))
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}
