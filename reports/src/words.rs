//! Small pieces of English.

use std::borrow::Borrow;

use crate::units::whole;

/// `a`, `a and b`, `a, b and c`.
pub fn list<S: Borrow<str>>(items: &[S], conjunction: &str) -> String {
    match items {
        [] | [_] => items.join(""),
        [others @ .., last] => format!("{} {conjunction} {}", others.join(", "), last.borrow()),
    }
}

/// `1 case`, `2,000 cases`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", whole(count as u64), if count == 1 { "" } else { "s" })
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// `text` with a full stop, unless it is empty or has one.
pub fn sentence(text: &str) -> String {
    let text = text.trim();
    if text.is_empty() || text.ends_with(['.', '!', '?']) {
        text.into()
    } else {
        format!("{text}.")
    }
}

/// `a; b.`, or `None` without a clause.
pub fn from_clauses(clauses: impl IntoIterator<Item = String>) -> Option<String> {
    let clauses = Vec::from_iter(clauses);
    (!clauses.is_empty()).then(|| format!("{}.", clauses.join("; ")))
}

/// `text` on one line, without the characters that steer a terminal, reorder text or break XML.
pub fn printable(text: &str) -> String {
    let steers = |c: char| {
        c.is_control()
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    text.replace(steers, " ")
}
