//! The scenarios that ship with the kit, each with its trace.
//!
//! The traces were recorded from Kotlin 2.3.20 (JVM) with kotlinx.coroutines 1.8.0. For a known difference, the
//! backends print [another](crate::model::get_expected_trace).

use crate::scenario::{self, Layout, Scenario};
use std::sync::LazyLock;

fn embedded(text: &str, layout: Layout) -> Vec<Scenario> {
    scenario::parse(text, layout).expect("the corpus is valid")
}

/// The scenarios of the core layer, with traces recorded from Kotlin.
pub fn core() -> &'static [Scenario] {
    static CORE: LazyLock<Vec<Scenario>> =
        LazyLock::new(|| embedded(include_str!("../corpus/core.jsonl"), Layout::Lines));
    &CORE
}

/// The scenarios of the structured layer, with traces recorded from Kotlin.
pub fn structured() -> &'static [Scenario] {
    static STRUCTURED: LazyLock<Vec<Scenario>> =
        LazyLock::new(|| embedded(include_str!("../corpus/structured.jsonl"), Layout::Lines));
    &STRUCTURED
}

/// Scenarios that tell this project from Kotlin, or once did, with traces recorded from Kotlin.
fn regressions() -> &'static [Scenario] {
    static REGRESSIONS: LazyLock<Vec<Scenario>> =
        LazyLock::new(|| embedded(include_str!("../corpus/regressions.jsonl"), Layout::Lines));
    &REGRESSIONS
}

/// The scenarios that pin a known difference. Their `expect` is the backends' trace, not Kotlin's.
pub fn departures() -> &'static [Scenario] {
    static DEPARTURES: LazyLock<Vec<Scenario>> = LazyLock::new(|| {
        embedded(include_str!("../corpus/failure-outlives-cancellation.json"), Layout::Single)
    });
    &DEPARTURES
}

/// Every scenario of the corpus.
pub fn all() -> impl Iterator<Item = &'static Scenario> {
    core().iter().chain(structured()).chain(regressions()).chain(departures())
}

/// The scenario of that name.
pub fn named(name: &str) -> Option<&'static Scenario> {
    all().find(|scenario| scenario.name == name)
}
