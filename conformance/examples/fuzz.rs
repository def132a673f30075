//! Fuzzes the scenario parser, the validator, the model and every backend.
//!
//! ```sh
//! cargo run --release -p corobench-conformance --example fuzz -- SECONDS [SEED]
//! ```
//!
//! It mutates recorded and generated scenarios, as JSON trees and as text. A mutant must either be refused, at a
//! place that exists, or run on every backend as it does on the model and leave nothing behind.

use corobench_conformance::check::{self, Check, Selection};
use corobench_conformance::property::NO_LEAK;
use corobench_conformance::scenario::{self, Layer, Layout, Scenario};
use corobench_conformance::{Subject, corpus, generate, kotlin, on_a_large_stack};
use fastrand::Rng;
use serde_json::{Value, json};
use std::error::Error;
use std::time::{Duration, Instant};
use std::{env, panic};

const ROUND: usize = 2000;

fn main() -> Result<(), Box<dyn Error>> {
    let subjects = Subject::built_in();
    check::serve(&subjects);
    let numbers =
        env::args().skip(1).map(|argument| argument.parse()).collect::<Result<Vec<u64>, _>>()?;
    let (seconds, seed) = match numbers[..] {
        [seconds] => (seconds, 1),
        [seconds, seed] => (seconds, seed),
        _ => return Err("usage: fuzz SECONDS [SEED]".into()),
    };
    let mut fuzzer = Fuzzer { rng: Rng::with_seed(seed), survivors: Vec::new() };
    let (start, mut mutants, mut valid) = (Instant::now(), 0, 0);
    while start.elapsed() < Duration::from_secs(seconds) {
        let scenarios: Vec<_> = (0..ROUND).filter_map(|_| judge(&fuzzer.mutant())).collect();
        let check =
            Check { selection: Selection::Scenarios(scenarios.clone()), ..Check::default() };
        if let Some(failure) = check.run(&subjects, |_| {})?.failures().next() {
            panic!("{failure}");
        }
        for scenario in &scenarios {
            let subject = fuzzer.rng.choice(&subjects).expect("there are backends");
            let leaked = on_a_large_stack(|| NO_LEAK.check(subject, scenario));
            assert!(matches!(leaked, Ok(Ok(()))), "{}: {leaked:?}\n{scenario}", subject.name());
        }
        (mutants, valid) = (mutants + ROUND, valid + scenarios.len());
        fuzzer.survivors = scenarios.into_iter().filter(|scenario| scenario.size() < 150).collect();
    }
    println!(
        "{mutants} mutants, of which {valid} were valid and ran on every backend; nothing was found"
    );
    Ok(())
}

/// The scenario, if the text is one.
fn judge(text: &str) -> Option<Scenario> {
    let parsed = panic::catch_unwind(|| {
        scenario::parse(text, Layout::Single).inspect(|scenarios| drop(kotlin::program(scenarios)))
    });
    match parsed.unwrap_or_else(|_| panic!("reading this panicked:\n{text}")) {
        Ok(mut scenarios) => scenarios.pop().map(|scenario| Scenario { expect: None, ..scenario }),
        Err(invalid) => {
            let line = text.split('\n').nth(invalid.line - 1);
            assert!(
                line.is_some_and(|line| (1..=line.len() + 1).contains(&invalid.column)),
                "{invalid} is no place in:\n{text}"
            );
            None
        }
    }
}

struct Fuzzer {
    rng: Rng,
    /// The valid mutants of the last round, so that mutations pile up.
    survivors: Vec<Scenario>,
}

impl Fuzzer {
    fn mutant(&mut self) -> String {
        let layer = if self.rng.u8(0..4) == 0 { Layer::Core } else { Layer::Structured };
        let mut tree = self.parent(layer);
        for _ in 0..self.rng.usize(1..4) {
            let donor = if self.rng.bool() { tree.clone() } else { self.parent(layer) };
            self.mutate(&mut tree, &donor);
        }
        let text = if self.rng.bool() { format!("{tree}") } else { format!("{tree:#}") };
        if self.rng.u8(0..5) == 0 { self.garble(text) } else { text }
    }

    fn parent(&mut self, layer: Layer) -> Value {
        let recorded = if layer == Layer::Core { corpus::core() } else { corpus::structured() };
        let source = if self.rng.bool() { &self.survivors[..] } else { recorded };
        let chosen = self
            .rng
            .choice(source)
            .filter(|scenario| scenario.layer == layer && self.rng.u8(0..4) > 0)
            .cloned();
        json!(Scenario {
            expect: None,
            ..chosen.unwrap_or_else(|| generate::scenario(layer, self.rng.u64(..), 0))
        })
    }

    fn mutate(&mut self, tree: &mut Value, donor: &Value) {
        let pointer = self.pointer(tree, |_| true);
        let Some(target) = tree.pointer_mut(&pointer) else { return };
        let kind = std::mem::discriminant(&*target);
        let graft = donor
            .pointer(&self.pointer(donor, |value| std::mem::discriminant(value) == kind))
            .cloned()
            .unwrap_or_default();
        let dispatcher = ["a", "b", "immediate", "unconfined"][self.rng.usize(0..4)];
        match (target, graft, self.rng.u8(0..4)) {
            (Value::Array(list), Value::Array(more), 0) => {
                drop(list.splice(self.rng.usize(0..=list.len()).., more))
            }
            (Value::Array(list), Value::Array(more), 1) => list.extend(more),
            (Value::Array(list), _, 2) => self.rng.shuffle(list),
            (list @ Value::Array(_), ..) => {
                *list = json!([{"repeat": {"times": self.rng.u8(2..6), "body": list.take()}}])
            }
            (Value::Object(fields), _, 0) => fields.retain(|_, _| self.rng.u8(0..4) > 0),
            (Value::Object(fields), _, 1 | 2) if fields.contains_key("body") => {
                drop(fields.insert("on".into(), dispatcher.into()))
            }
            (number @ Value::Number(_), _, 0) => {
                let extremes = [
                    json!(0),
                    json!(-1),
                    json!(1000),
                    json!(i64::MAX),
                    json!(i64::MIN),
                    json!(u64::MAX),
                    json!(0.5),
                ];
                *number = extremes[self.rng.usize(..extremes.len())].clone();
            }
            (target, graft, _) => *target = graft,
        }
    }

    /// The JSON pointer of a random node that is `wanted`, or of the root if there is none.
    fn pointer(&mut self, tree: &Value, wanted: impl Fn(&Value) -> bool) -> String {
        let (mut pending, mut found) = (vec![(String::new(), tree)], Vec::new());
        while let Some((pointer, node)) = pending.pop() {
            match node {
                Value::Array(list) => pending.extend(
                    list.iter()
                        .enumerate()
                        .map(|(index, item)| (format!("{pointer}/{index}"), item)),
                ),
                Value::Object(fields) => pending
                    .extend(fields.iter().map(|(key, item)| (format!("{pointer}/{key}"), item))),
                _ => {}
            }
            found.extend(wanted(node).then_some(pointer));
        }
        self.rng.choice(found).unwrap_or_default()
    }

    fn garble(&mut self, text: String) -> String {
        let mut characters: Vec<char> = text.chars().collect();
        let start = self.rng.usize(..characters.len());
        let end = if self.rng.u8(0..8) == 0 {
            characters.len()
        } else {
            characters.len().min(start + self.rng.usize(0..3))
        };
        let noise = [
            "", "\n", "\r", "\"", "\\", "[", "]", "{", "}", ",", ":", "é", "\0", "null", "1e999",
            "\\ud800", "\u{a0}",
        ];
        characters.splice(start..end, noise[self.rng.usize(..noise.len())].chars());
        characters.into_iter().collect()
    }
}
