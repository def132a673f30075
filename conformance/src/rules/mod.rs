//! The numbered rules that a backend is held to. `docs/rules.md` is [`markdown`]'s output.

mod table;

use crate::property::{Property, TRACE};
use crate::scenario::Layer;
use std::fmt::{self, Display, Write};

/// One thing that every backend must do.
#[derive(Debug)]
pub struct Rule {
    /// The name of its test, such as `r3_2_exceptions_climb`.
    pub name: &'static str,
    /// The rule, in one sentence, with `code` in backticks.
    pub sentence: &'static str,
    /// What fails when it is broken.
    pub evidence: Evidence,
    module: &'static str,
}

/// The cases that check a rule.
#[derive(Clone, Copy, Debug)]
pub enum Evidence {
    /// These scenarios of the [corpus](crate::corpus).
    Recorded(&'static [&'static str]),
    /// A property of generated scenarios.
    Holds(&'static Property),
    /// Every scenario of the layer that no other rule names: recorded, generated, or from a file.
    Programs(Layer),
}

macro_rules! define_rules {
    (() $($group:ident { $($name:ident: $sentence:literal, $evidence:expr;)* })*) => {{
        use crate::property::*;
        use Evidence::*;
        &[$($(Rule { name: stringify!($name), sentence: $sentence, evidence: $evidence, module: stringify!($group) },)*)*]
    }};
}

/// Every rule, in the order of their numbers.
pub static RULES: &[Rule] = crate::each_rule!(define_rules, ());

impl Rule {
    /// Such as `3.2`.
    pub fn number(&self) -> String {
        self.name[1..].split('_').take(2).collect::<Vec<_>>().join(".")
    }

    /// Such as `exceptions` or `drop and panic`.
    pub fn group(&self) -> String {
        self.module.replace('_', " ")
    }

    /// The property that judges its cases.
    pub(crate) fn property(&self) -> &'static Property {
        match self.evidence {
            Evidence::Holds(property) => property,
            Evidence::Recorded(_) | Evidence::Programs(_) => &TRACE,
        }
    }

    /// Whether `selector` is its number, its name or its group.
    pub(crate) fn matches(&self, selector: &str) -> bool {
        [self.name, self.module, &self.number(), &self.group()].contains(&selector)
    }
}

/// The number and the sentence.
impl Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "rule {}: {}", self.number(), self.sentence)
    }
}

/// The rule with this number or name, or the first of this group.
pub(crate) fn find(selector: &str) -> Option<&'static Rule> {
    RULES.iter().find(|rule| rule.matches(selector))
}

/// The rule that covers every program of the layer.
pub(crate) fn for_programs(layer: Layer) -> &'static Rule {
    RULES
        .iter()
        .find(|rule| matches!(rule.evidence, Evidence::Programs(own) if own == layer))
        .expect("each layer has such a rule")
}

/// The page that lists the rules.
pub fn markdown() -> String {
    let mut page = String::from(include_str!("preface.md"));
    for group in RULES.chunk_by(|left, right| left.module == right.module) {
        let title = group[0].group();
        _ = write!(
            page,
            "\n## {}{}\n\n| Rule | What holds | Test | Checked by |\n|---|---|---|---|\n",
            title[..1].to_uppercase(),
            &title[1..]
        );
        for rule in group {
            let evidence = match rule.evidence {
                Evidence::Recorded(names) => format!("`{}`", names.join("`, `")),
                Evidence::Holds(property) => format!("the property `{}`", property.name),
                Evidence::Programs(_) => {
                    "the other recorded scenarios, and generated ones against the model".into()
                }
            };
            _ = writeln!(
                page,
                "| {} | {} | `{}` | {evidence} |",
                rule.number(),
                rule.sentence,
                rule.name
            );
        }
    }
    page
}
