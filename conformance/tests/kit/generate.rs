//! Generated scenarios are valid, varied, and shrink.

use corobench_conformance::generate::{self, Scenarios};
use corobench_conformance::scenario::{self, Layer, Layout, Scenario};
use corobench_conformance::{model, shrink};
use proptest::test_runner::{Config, TestCaseError, TestError, TestRunner};
use std::collections::BTreeSet;

const LAYERS: [Layer; 2] = [Layer::Core, Layer::Structured];

fn series(layer: Layer) -> impl Iterator<Item = Scenario> {
    (0..2000).map(move |index| generate::scenario(layer, 1, index))
}

fn prints(scenario: &Scenario, text: &str) -> bool {
    model::run(scenario).trace.to_string().contains(text)
}

#[test]
fn every_scenario_survives_being_written_and_read() {
    for scenario in LAYERS.into_iter().flat_map(series) {
        let read = scenario::parse(&scenario.to_string(), Layout::Lines)
            .unwrap_or_else(|error| panic!("{error}: {scenario}"));
        assert_eq!(read, [scenario]);
    }
}

#[test]
fn seed_and_index_fix_the_scenario() {
    let main = |seed, index| generate::scenario(Layer::Structured, seed, index).main;
    assert_eq!(main(1, 2), main(1, 2));
    assert_ne!(main(1, 2), main(1, 3));
    assert_ne!(main(1, 2), main(2, 1));
}

#[test]
fn every_statement_and_every_kind_of_line_turns_up() {
    let (mut keywords, mut words) = (BTreeSet::new(), BTreeSet::new());
    for scenario in LAYERS.into_iter().flat_map(series) {
        scenario.main.walk(&mut |statement| _ = keywords.insert(statement.keyword()));
        words.extend(model::run(&scenario).trace.to_string().split_whitespace().map(str::to_owned));
    }
    assert_eq!(keywords.len(), 33);
    let lines = "log caught unbound done returned suspended dispatch run intercept release context end stuck main handled \
        unhandled start probe completed timed_out cancelled close new active cancelling timeout illegal_state closed";
    let missing: Vec<_> = lines.split(' ').filter(|word| !words.contains(*word)).collect();
    assert!(missing.is_empty(), "{missing:?}");
    assert!(words.iter().any(|word| word.contains(")[error")), "no exception was suppressed");
}

#[test]
fn few_scenarios_depart_from_kotlin() {
    let departures =
        series(Layer::Structured).filter_map(|scenario| model::run(&scenario).departure).count();
    assert!((1..100).contains(&departures), "{departures} of 2000");
}

#[test]
fn shrinking_leaves_only_what_the_failure_needs() {
    for scenario in
        series(Layer::Structured).filter(|scenario| prints(scenario, "timed_out")).take(20)
    {
        let small = shrink::minimize(scenario, |candidate| prints(candidate, "timed_out"));
        assert!(prints(&small, "timed_out") && small.size() <= 4, "{small}");
    }
}

#[test]
fn proptest_shrinks_through_the_strategy() {
    let config = Config { failure_persistence: None, ..Config::default() };
    let rng = proptest::test_runner::TestRng::deterministic_rng(config.rng_algorithm);
    let outcome =
        TestRunner::new_with_rng(config, rng).run(
            &Scenarios(Layer::Core),
            |scenario| match prints(&scenario, "release") {
                true => Err(TestCaseError::fail("released")),
                false => Ok(()),
            },
        );
    let Err(TestError::Fail(_, small)) = outcome else {
        panic!("no scenario released its interceptor")
    };
    assert!(prints(&small, "release") && small.size() == 2, "{small}");
}
