//! Which cases a run measures.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use regex::Regex;

use crate::contender::Contender;
use crate::workload::AnyWorkload;

/// A regular expression over names.
#[derive(Clone, Debug)]
pub struct Pattern {
    unanchored: Regex,
    anchored: Regex,
}

impl Pattern {
    /// The pattern that matches only `name`.
    ///
    /// # Errors
    /// If `name` exceeds the size limit of a regular expression.
    pub fn exact(name: &str) -> Result<Self, regex::Error> {
        // Escaping a hyphen is unnecessary, and would hide a contender's name from `Selection::case`.
        format!("^{}$", regex::escape(name).replace(r"\-", "-")).parse()
    }

    /// Whether it matches the whole of `name`.
    pub fn matches_whole(&self, name: &str) -> bool {
        self.anchored.is_match(name)
    }
}

impl FromStr for Pattern {
    type Err = regex::Error;

    fn from_str(text: &str) -> Result<Self, regex::Error> {
        Ok(Self { unanchored: Regex::new(text)?, anchored: Regex::new(&format!("^(?:{text})$"))? })
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.unanchored.fmt(f)
    }
}

/// Filters on cases, all of which must hold. The default selects every case that is not
/// [optional](Contender::with_optional_cases).
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Matches the whole name of a workload.
    pub workloads: Option<Pattern>,
    /// Matches the whole name of a contender, and enables its optional cases.
    pub contenders: Option<Pattern>,
    /// Matches a part of `workload/contender`. It enables the optional cases of each contender
    /// whose name it contains.
    pub case: Option<Pattern>,
    /// The only pairs of a workload name and a contender name to consider.
    pub allowed_cases: Option<BTreeSet<(String, String)>>,
    /// The names of contenders whose optional cases are enabled.
    pub enabled_contenders: Vec<String>,
    /// Whether all optional cases are enabled.
    pub include_optional: bool,
    /// Whether peers are excluded.
    pub backends_only: bool,
}

impl Selection {
    /// Whether `contender` implements `workload`, and that case passes every filter.
    pub fn includes(&self, workload: &AnyWorkload, contender: &Contender) -> bool {
        (contender.is_backend() || !self.backends_only)
            && (!contender.is_optional(workload) || self.enables_optional(contender.name()))
            && self.matches(workload.name(), contender.name())
            && contender.supports(workload)
    }

    fn enables_optional(&self, contender: &str) -> bool {
        self.include_optional
            || self.contenders.is_some()
            || self.enabled_contenders.iter().any(|name| name == contender)
            || self.case.as_ref().is_some_and(|case| case.unanchored.as_str().contains(contender))
    }

    fn matches(&self, workload: &str, contender: &str) -> bool {
        let (case, pair) =
            (format!("{workload}/{contender}"), (workload.to_owned(), contender.to_owned()));
        self.allowed_cases.iter().all(|cases| cases.contains(&pair))
            && self.workloads.iter().all(|pattern| pattern.anchored.is_match(workload))
            && self.contenders.iter().all(|pattern| pattern.anchored.is_match(contender))
            && self.case.iter().all(|pattern| pattern.unanchored.is_match(&case))
    }

    /// Names the filter that leaves no case.
    pub(crate) fn explain_empty(
        &self,
        workloads: &[AnyWorkload],
        contenders: &[Contender],
    ) -> String {
        let workloads: Vec<&str> = workloads.iter().map(AnyWorkload::name).collect();
        let contenders: Vec<&str> = contenders.iter().map(Contender::name).collect();
        for (kind, pattern, names) in
            [("workload", &self.workloads, workloads), ("contender", &self.contenders, contenders)]
        {
            if let Some(pattern) = pattern
                && !names.iter().any(|name| pattern.anchored.is_match(name))
            {
                let partial_match = names.iter().find(|name| pattern.unanchored.is_match(name));
                let hint = partial_match
                    .map_or_default(|name| format!(" (it matches a part of `{name}`)"));
                return format!("`{pattern}` matches the whole name of no {kind}{hint}");
            }
        }
        match &self.case {
            Some(case) => format!("`{case}` matches no case, named as WORKLOAD/CONTENDER"),
            None => "no selected contender can run a selected workload".to_owned(),
        }
    }
}
