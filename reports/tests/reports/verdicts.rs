//! The words follow the data.

use corobench_reports::DesignOutcome::{Inconclusive, Tie, Win};
use corobench_reports::names::{Parameter, sweep};
use corobench_reports::{
    Design, Metric, Outcome, Results, Role, compare_designs, find_crossover, summary,
};

use crate::synthetic::{self, assert_says, published, set, steady, timed};

fn page(results: &Results) -> String {
    published(results, "index.html")
}

fn calls_sweep(times: &[(u64, [f64; 3])]) -> Results {
    let names: Vec<_> = times.iter().map(|(calls, _)| sweep(Parameter::Calls, *calls)).collect();
    timed(&Vec::from_iter(
        names.iter().zip(times).map(|(name, (_, times))| (name.as_str(), *times)),
    ))
}

#[test]
fn swapping_the_contenders_swaps_the_words() {
    let mut results = synthetic::full();
    let before = page(&results);
    assert_says(
        &before,
        "stackless wins on switching, creation, memory and tasks; stackful wins on calls.",
    );
    assert_says(&before, "stackful becomes faster between 1 and 4 calls per suspension");

    results.cases.retain(|case| case.contender != "async");
    for case in &mut results.cases {
        match case.contender.as_str() {
            "stackless" => case.contender = "stackful".into(),
            "stackful" => case.contender = "stackless".into(),
            _ => {}
        }
    }
    let after = page(&results);
    assert_says(
        &after,
        "stackful wins on switching, creation, memory and tasks; stackless wins on calls.",
    );
    assert_says(&after, "stackless is faster from 4 calls per suspension");
    assert!(!after.contains("stackful is faster from 4 calls"));
}

#[test]
fn a_verdict_names_the_best_backend_of_its_design() {
    assert_says(page(&timed(&[("call", [9.0, 6.0, 2.0])])), "async is 3.00× faster than stackful");
    assert_says(page(&timed(&[("call", [9.0, 2.0, 6.0])])), "stackful is 3.00× faster than async");
}

#[test]
fn a_backend_that_the_verdicts_pass_over_gets_a_comparison_of_its_own() {
    let results = timed(&[
        ("switch", [2.0, 5.0, 10.0]),
        ("create", [10.0, 60.0, 30.0]),
        ("shape/calls/0", [5.0, 20.0, 10.0]),
        ("shape/calls/1", [10.0, 20.0, 30.0]),
    ]);
    assert_says(
        page(&results),
        "With async as the only stackless backend, stackful wins on switching; async wins on \
         creation. stackful becomes faster between 0 and 1 call per suspension.",
    );
    assert!(!page(&results).contains("With stackless as"));
}

#[test]
fn a_guest_backend_competes_and_a_peer_does_not() {
    let mut results = timed(&[("switch", [10.0, 20.0, 30.0])]);
    set(&mut results, "switch", "generator", Metric::TIME, steady(5.0));
    assert_says(page(&results), "stackless wins on switching");
    results.contenders.iter_mut().find(|it| it.name == "generator").unwrap().role = Role::Guest;
    assert_says(page(&results), "generator wins on switching");
}

#[test]
fn a_comparison_is_a_win_a_tie_or_inconclusive() {
    for (stackless, stackful, expected) in [
        (1000.0, steady(1150.0), "stackless is 1.15× faster than stackful"),
        (1000.0, steady(1020.0), "stackless ties with stackful"),
        (1000.0, steady(1040.0), "inconclusive, as 1.04× is too imprecise"),
        (1000.0, vec![vec![500.0], vec![1000.0], vec![2000.0]], "inconclusive, as 1.00× is too"),
        (1000.0, steady(1090.0), "inconclusive, as 1.09× is short of the 10% that a win needs"),
        (1000.0, vec![vec![3000.0; 9]], "inconclusive, as 3.00× comes from only one process"),
        (2.0, steady(2.5), "inconclusive, as a rebuild can cause a gap of 0.50 ns"),
    ] {
        let mut results = timed(&[("switch", [stackless, 0.0, 5000.0])]);
        set(&mut results, "switch", "stackful", Metric::TIME, stackful);
        assert_says(page(&results), expected);
    }
}

#[test]
fn the_best_peer_is_chosen_for_each_workload_at_its_best_thread_count() {
    let mut results =
        timed(&[("yield/1t", [10.0; 3]), ("yield/2t", [10.0; 3]), ("skynet/1t", [10.0; 3])]);
    for (workload, tokio, smol) in
        [("yield/1t", 20.0, 90.0), ("yield/2t", 80.0, 70.0), ("skynet/1t", 900.0, 160.0)]
    {
        set(&mut results, workload, "tokio", Metric::TIME, steady(tokio));
        set(&mut results, workload, "smol", Metric::TIME, steady(smol));
    }
    synthetic::case(&mut results, "yield/1t", "tokio").allocator = "mimalloc".into();
    assert_says(
        page(&results),
        "The best peer is tokio (mimalloc, 1 thread); stackless is 2.00× faster",
    );

    // With this many workloads the summary has only the headline verdicts.
    for index in 0..16 {
        synthetic::set_backends(&mut results, &format!("program{index}"), Metric::TIME, [1.0; 3]);
    }
    assert_says(summary(&results), "best of each 40.0 ns");
}

#[test]
fn a_run_is_flagged_if_most_times_on_one_thread_scatter() {
    let scattered = |workloads: &[&str]| {
        let names = ["switch", "create", "call", "yield/2t", "ping_pong/2t", "skynet/2t"];
        let mut results = timed(&names.map(|name| (name, [10.0; 3])));
        for workload in workloads {
            for backend in synthetic::BACKENDS {
                let samples = vec![vec![10.0], vec![13.0], vec![10.0]];
                set(&mut results, workload, backend, Metric::TIME, samples);
            }
        }
        page(&results)
    };
    assert_says(scattered(&["switch", "create"]), "unsteady: a case's time typically moved by 30%");
    assert!(!scattered(&["switch", "yield/2t", "ping_pong/2t", "skynet/2t"]).contains("unsteady"));
}

#[test]
fn a_sweep_says_who_wins_where() {
    let results = calls_sweep(&[
        (0, [5.0, 20.0, 99.0]),
        (1, [10.0, 20.0, 99.0]),
        (2, [20.0, 20.0, 99.0]),
        (4, [40.0, 20.0, 99.0]),
    ]);
    assert_says(
        page(&results),
        "stackless is faster up to 1 call per suspension (2.00× to 4.00× over stackful); \
         stackless ties with stackful at 2 calls per suspension; \
         stackful is faster from 4 calls per suspension (2.00× over stackless).",
    );
}

#[test]
fn a_curve_of_an_unknown_parameter_calls_it_n() {
    let results = timed(&[("sort/1", [5.0, 20.0, 99.0]), ("sort/1000", [5.0, 20.0, 99.0])]);
    assert_says(page(&results), "stackless is faster throughout, from N = 1 to 1,000 (");
}

#[test]
fn a_lead_that_fades_to_a_tie_is_no_crossover() {
    let results = calls_sweep(&[(0, [5.0, 20.0, 99.0]), (4, [20.0, 20.0, 99.0])]);
    assert!(!summary(&results).to_string().contains("becomes faster"));
}

#[test]
fn a_lead_counts_when_it_is_first_taken_and_not_when_it_resumes() {
    let (tie, win) = ([20.0, 20.0, 99.0], [40.0, 20.0, 99.0]);
    let text = summary(&calls_sweep(&[(0, tie), (1, win), (2, tie), (4, win)])).to_string();
    assert_says(&text, "stackful becomes faster between 0 and 1 call per suspension.");
    assert_eq!(text.matches("becomes faster").count(), 1);
}

#[test]
fn a_lead_that_does_not_last_is_not_said_to() {
    let results =
        calls_sweep(&[(0, [5.0, 20.0, 99.0]), (4, [40.0, 20.0, 99.0]), (8, [20.0, 20.0, 99.0])]);
    assert_says(page(&results), "stackful is faster at 4 calls per suspension (");
}

#[test]
fn a_crossover_spans_the_points_without_a_winner() {
    let (loss, inconclusive, win) = ([10.0, 20.0, 99.0], [21.0, 20.0, 99.0], [40.0, 20.0, 99.0]);
    let results =
        calls_sweep(&[(1, loss), (2, loss), (3, [20.0, 20.0, 99.0]), (4, inconclusive), (5, win)]);
    assert_says(summary(&results), "stackful becomes faster between 2 and 5 calls per suspension.");
    assert_eq!(find_crossover(&results, Parameter::Calls), Some(2..=5));
    let outcomes =
        Vec::from_iter(compare_designs(&results).into_iter().map(|(_, outcome)| outcome));
    assert_eq!(outcomes[1..], [Win(Design::Stackless), Tie, Inconclusive, Win(Design::Stackful)]);
    let results = calls_sweep(&[(1, inconclusive), (2, win)]);
    assert!(!summary(&results).to_string().contains("becomes faster"));
}

#[test]
fn tasks_are_judged_on_the_workloads_that_every_backend_finished() {
    let mut results = timed(&[
        ("yield/1t", [10.0, 20.0, 99.0]),
        ("yield/2t", [10.0, 80.0, 99.0]),
        ("skynet/1t", [9000.0, 1.0, 9000.0]),
        ("compute/1t", [1e5; 3]),
    ]);
    synthetic::case(&mut results, "skynet/1t", "stackful").outcome = Outcome::Failed;
    assert_says(page(&results), "4.00× faster than stackful");
    assert_says(page(&results), "geomean of 2 workloads");
}

#[test]
fn a_run_of_peers_alone_lists_their_figures() {
    let mut results = synthetic::empty();
    set(&mut results, "call", "plain", Metric::TIME, steady(2.0));
    assert_says(summary(&results).markdown(), "| call | plain | 2.00 ns (1.95–2.05) |");
}

#[test]
fn one_design_alone_gets_no_verdict() {
    let mut results = timed(&[("switch", [3.0, 9.0, 4.0])]);
    results.cases.retain(|case| case.contender != "stackful");
    let page = page(&results);
    assert_says(&page, "no verdict");
    assert!(!page.contains("wins on"));
}

#[test]
fn conformance_is_claimed_only_when_checked_and_passed() {
    let mut results = synthetic::full();
    assert!(results.passed());
    assert_says(summary(&results), "stackless, stackful and async conformed: 60 rules");
    assert_says(page(&results), "Traces that differ from Kotlin's by design: 2.");
    assert_says(page(&results), "kept-a, kept-b");

    synthetic::break_rule(&mut results, "async");
    assert!(!results.passed());
    assert_says(summary(&results), "async failed the conformance check.");
    assert_says(page(&results), "▸ 2</td><td><code>done ok</code></td><td><code>done twice</code>");

    results.conformance = Some(Default::default());
    assert_says(summary(&results), "Conformance was not checked.");
}

#[test]
fn a_wrong_answer_fails_the_run_and_wins_nothing() {
    let mut results = timed(&[("switch", [1.0, 9.0, 18.0])]);
    synthetic::case(&mut results, "switch", "stackless").outcome = Outcome::Wrong;
    assert!(!results.passed());
    assert_says(page(&results), "stackful wins on switching");
    assert_says(page(&results), "1 case gave a wrong answer.");
}
