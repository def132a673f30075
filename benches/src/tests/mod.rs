//! Tests that run real worker processes, each a copy of the test that started it.

mod answers;
mod counts;
mod growth;
mod results;

use corobench_reports::{Case, Metric, Results};

use crate::{Effort, Plan, Scale, Selection, Suite, Workload};

/// `suite`, with its workers led back to this point of the calling test.
fn served(suite: Suite) -> Suite {
    suite.serve();
    let test = std::thread::current().name().expect("a test's thread has its name").to_owned();
    suite.with_worker_arguments([test, "--exact".into(), "--nocapture".into()])
}

/// One process that counts, and none that times.
fn counting() -> Effort {
    Effort { processes: 0, ..Effort::at(Scale::Small) }
}

/// One process that times, and none that counts.
fn timing() -> Effort {
    Effort { count: false, ..Effort::at(Scale::Small) }
}

/// The small workloads that match `workloads`, on the contenders that match `contenders`.
fn plan(workloads: &str, contenders: &str, effort: Effort) -> Plan {
    let selection = Selection {
        workloads: Some(workloads.parse().unwrap()),
        contenders: Some(contenders.parse().unwrap()),
        ..Selection::default()
    };
    Plan { selection, ..Plan::new(Workload::all(Scale::Small), effort) }
}

fn case<'a>(results: &'a Results, workload: &str, contender: &str) -> &'a Case {
    let wanted = |case: &&Case| case.workload == workload && case.contender == contender;
    results.cases.iter().find(wanted).unwrap_or_else(|| panic!("no case {workload} {contender}"))
}

fn value(case: &Case, metric: &Metric) -> f64 {
    let figure = case.figure(metric).unwrap_or_else(|| panic!("no {metric} in {case:?}"));
    figure.estimate().unwrap().value
}
