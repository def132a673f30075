//! Derives the typed fields that a file omits from its workload names and notes. No other module
//! parses either.

use super::{Case, Metric, Results, Workload};
use crate::names::{Parameter, SHAPE};

const NO_LIMIT_NOTE: &str = "no ceiling met";
const WORKER_COUNTS_NOTE: &str = "tasks per worker: ";

impl Results {
    /// Fills in each workload that has no `family`, and the cases of those workloads.
    pub(super) fn migrate(&mut self) {
        for workload in self.workloads.iter_mut().filter(|workload| workload.family.is_empty()) {
            migrate_workload(workload);
            let cases = self.cases.iter_mut().filter(|case| case.workload == workload.name);
            cases.for_each(migrate_case);
        }
    }
}

fn migrate_workload(workload: &mut Workload) {
    let name = workload.name.clone();
    let (family, swept) = parse_name(&name).unwrap_or((&name, Vec::new()));
    workload.cold |= name.ends_with("/cold");
    workload.family = family.strip_suffix("/cold").unwrap_or(family).to_owned();
    workload.swept = swept.iter().map(|(parameter, _)| (*parameter).to_owned()).collect();
    workload.parameters.extend(swept.into_iter().map(|(name, value)| (name.to_owned(), value)));
}

/// The family and the swept parameters, or `None` if `name` does not end in a value.
fn parse_name(name: &str) -> Option<(&str, Vec<(&str, u64)>)> {
    let (prefix, last) = name.rsplit_once('/')?;
    if let Some(thread_count) = last.strip_suffix('t') {
        return Some((prefix, vec![(Parameter::Threads.name(), thread_count.parse().ok()?)]));
    }
    let value = last.parse().ok()?;
    Some(match prefix.split('/').collect::<Vec<_>>()[..] {
        [SHAPE, "calls", calls, "live"] if let Ok(calls) = calls.parse() => {
            (SHAPE, vec![(Parameter::Calls.name(), calls), (Parameter::Live.name(), value)])
        }
        [SHAPE, parameter] => (SHAPE, vec![(parameter, value)]),
        ["depth" | "descend" | "pipeline"] => (prefix, vec![(Parameter::Depth.name(), value)]),
        ["ring"] => (prefix, vec![(Parameter::Live.name(), value)]),
        _ => (prefix, vec![("N", value)]),
    })
}

fn migrate_case(case: &mut Case) {
    if case.figure(&Metric::MAX_LIVE).is_some() {
        case.limit_reached |= !case.note.contains(NO_LIMIT_NOTE);
    }
    if case.worker_shares.is_empty()
        && let Some(counts) = parse_worker_counts(&case.note)
    {
        case.set_worker_shares(&counts);
    }
}

/// The list in `tasks per worker: [480, 520]`.
fn parse_worker_counts(note: &str) -> Option<Vec<u64>> {
    let (_, list) = note.split_once(WORKER_COUNTS_NOTE)?;
    serde_json::from_str(&list[..=list.find(']')?]).ok()
}
