//! The backends of `benches/guests.rs` give the right answer on every workload, at its smallest.

use corobench_benches::{Contender, Effort, Plan, Scale, Suite, Workload};
use corobench_example_backends::{OnGenawaiter, OnGenerator};
use corobench_reports::Outcome;

#[test]
fn smoke() {
    let guests = ["on-generator", "on-genawaiter"];
    let suite = Suite::standard()
        .with(Contender::direct::<OnGenerator>(guests[0]))
        .with(Contender::futures::<OnGenawaiter>(guests[1]))
        .with_worker_arguments(["smoke", "--exact", "--nocapture"].map(String::from));
    suite.serve();

    // The process that counts allocations checks the answer too, so none need time anything.
    let effort = Effort { processes: 0, ..Effort::at(Scale::Small) };
    let mut plan = Plan::new(Workload::all(Scale::Small), effort);
    plan.selection.contenders = Some(guests.join("|").parse().unwrap());
    let cases = suite.measure(&plan).unwrap().cases;

    for guest in guests {
        assert!(cases.iter().any(|case| case.contender == guest), "{guest} has no case");
    }
    for case in &cases {
        assert_eq!(case.outcome, Outcome::Measured, "{case:?}");
    }
}
