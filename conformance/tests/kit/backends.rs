//! The project's backends pass the kit, as anyone's would.

use corobench_conformance::backends::{Async, Stackful, Stackless};
use corobench_conformance::generate::Scenarios;
use corobench_conformance::property::{PROPERTIES, TRACE};
use corobench_conformance::scenario::{self, Layout, limits};
use corobench_conformance::{Subject, on_a_large_stack, suite};
use proptest::strategy::Union;
use proptest::test_runner::{Config, RngSeed, TestRunner};

suite!(stackless, Subject::steps::<Stackless>("stackless"));
suite!(stackful, Subject::direct::<Stackful>("stackful"));
suite!(futures, Subject::futures::<Async>("async"));
suite!(mixed, Subject::built_in().pop().unwrap());

/// The same properties under proptest's own runner, in this process, as a user who is debugging would run them.
#[test]
fn every_property_holds_under_proptest() {
    for subject in Subject::built_in() {
        for property in PROPERTIES {
            let config = Config {
                cases: 32,
                rng_seed: RngSeed::Fixed(2),
                failure_persistence: None,
                ..Config::default()
            };
            let scenarios = Union::new(property.layers.iter().copied().map(Scenarios));
            let outcome = TestRunner::new(config)
                .run(&scenarios, |scenario| Ok(property.check(&subject, &scenario)?));
            assert_eq!(outcome, Ok(()), "{} on {}", property.name, subject.name());
        }
    }
}

fn assert_all_agree_with_the_model(layer: &str, main: &str) {
    let text = format!(r#"{{"name":"large","layer":"{layer}","main":[{main}]}}"#);
    let scenario = &scenario::parse(&text, Layout::Single).unwrap()[0];
    for subject in Subject::built_in() {
        let outcome = on_a_large_stack(|| TRACE.check(&subject, scenario)).unwrap();
        assert_eq!(outcome.map_err(|fault| fault.to_string()), Ok(()), "{}", subject.name());
    }
}

#[test]
fn the_deepest_nesting_overflows_no_stack() {
    for (open, close) in [
        (r#"{"call":["#, "]}"),
        (r#"{"coroutine_scope":["#, "]}"),
        (r#"{"try":{"body":["#, "]}}"),
        (r#"{"with_timeout":{"ms":5,"body":["#, "]}}"),
        (r#"{"with_context":{"on":"unconfined","body":["#, "]}}"),
        (r#"{"launch":{"start":"undispatched","body":["#, "]}}"),
    ] {
        let depth = limits::NESTING - 1;
        assert_all_agree_with_the_model(
            "structured",
            &format!(r#"{}{{"delay":9}}{}"#, open.repeat(depth), close.repeat(depth)),
        );
    }
}

#[test]
fn the_longest_chain_of_resumes_overflows_no_stack() {
    // Hand-written functions have no stack of their own, so they pile up on that of the first coroutine.
    for form in ["lambda", "cps"] {
        let link = |n| {
            let form = if n == 0 { "lambda" } else { form };
            format!(
                r#"{{"create":{{"as":"c{n}","form":"{form}","body":[{{"resume":{{"slot":"c{}"}}}}]}}}},"#,
                n + 1
            )
        };
        let chain: String = (0..limits::DEPTH - 1).map(link).collect();
        assert_all_agree_with_the_model("core", &(chain + r#"{"resume":{"slot":"c0"}}"#));
    }
}
