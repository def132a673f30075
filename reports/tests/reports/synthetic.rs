//! Invented results. No figure here was measured, and none says anything about any contender.

use std::collections::BTreeMap;
use std::fs;

use corobench_reports::Design::{Baseline, Stackful, Stackless};
use corobench_reports::names::{self, Parameter};
use corobench_reports::*;

pub const BACKENDS: [&str; 3] = ["stackless", "stackful", "async"];

const PEERS: [(&str, Design); 18] = [
    ("plain", Baseline),
    ("corosensei", Stackful),
    ("corosensei-reused", Stackful),
    ("generator", Stackful),
    ("genawaiter", Stackless),
    ("bare-async", Stackless),
    ("os-thread", Stackful),
    ("cpp20", Stackless),
    ("boost", Stackful),
    ("lua", Stackful),
    ("js", Stackless),
    ("clojure", Stackless),
    ("kotlin", Stackless),
    ("go", Stackful),
    ("java", Stackful),
    ("tokio", Stackless),
    ("smol", Stackless),
    ("may", Stackful),
];

/// Three backends and eighteen peers, with no case yet.
pub fn empty() -> Results {
    let run = Run { started: 1_000_000_000, command: "invented".into(), ..Run::default() };
    let environment = Environment { cpu: "Synthetic CPU".into(), cores: 2, ..Default::default() };
    let ours =
        BACKENDS.into_iter().zip([Stackless, Stackful, Stackless]).map(|it| (it, Role::Ours));
    let contenders = ours.chain(PEERS.map(|it| (it, Role::Peer))).map(|((name, design), role)| {
        let (language, version, description) = Default::default();
        Contender { name: name.into(), design, role, language, version, description }
    });
    Results { contenders: contenders.collect(), ..Results::new(run, environment) }
}

/// Three processes, 1% apart.
pub fn steady(value: f64) -> Vec<Vec<f64>> {
    [0.99, 1.0, 1.01].map(|factor| vec![value * factor]).into()
}

/// The workload with the typed fields that the built-in suite gives one of this `name`.
fn describe_workload(name: &str) -> Workload {
    let parts = Vec::from_iter(name.split('/'));
    let (group, swept) = match parts[..] {
        ["parked"] => (Group::Memory, vec![]),
        ["shape", ref pairs @ ..] => {
            (Group::Shape, Vec::from_iter(pairs.chunks(2).map(|pair| (pair[0], pair[1]))))
        }
        [_, last] if let Some(count) = last.strip_suffix('t') => {
            (Group::Tasks, vec![("threads", count)])
        }
        ["depth", depth] => (Group::Core, vec![("depth", depth)]),
        ["sort", size] => (Group::Core, vec![("N", size)]),
        _ if name.starts_with("program") => (Group::Programs, vec![]),
        _ => (Group::Core, vec![]),
    };
    let workload = Workload {
        operation: "An invented operation.".into(),
        size: "1".into(),
        cold: parts.contains(&"cold"),
        ..Workload::new(name, group).with_family(parts[0])
    };
    swept.into_iter().fold(workload, |workload, (key, value)| {
        workload.with_swept_parameter(key, value.parse().unwrap())
    })
}

/// Sets a figure, adding its workload and its case if need be.
pub fn set(
    results: &mut Results,
    workload: &str,
    contender: &str,
    metric: Metric,
    samples: Vec<Vec<f64>>,
) {
    if results.workloads.iter().all(|other| other.name != workload) {
        results.workloads.push(describe_workload(workload));
    }
    if !results.cases.iter().any(|it| it.workload == workload && it.contender == contender) {
        results.cases.push(Case::measured(workload, contender, Vec::new()));
    }
    let figures = &mut case(results, workload, contender).figures;
    figures.retain(|figure| figure.metric != metric);
    figures.push(Figure::new(metric, samples));
}

pub fn case<'a>(results: &'a mut Results, workload: &str, contender: &str) -> &'a mut Case {
    let mut cases = results.cases.iter_mut();
    cases.find(|it| it.workload == workload && it.contender == contender).unwrap()
}

/// Sets a steady figure for each of [`BACKENDS`].
pub fn set_backends(results: &mut Results, workload: &str, metric: Metric, values: [f64; 3]) {
    for (backend, value) in BACKENDS.into_iter().zip(values) {
        set(results, workload, backend, metric.clone(), steady(value));
    }
}

/// Results with only these times, for each of [`BACKENDS`].
pub fn timed(workloads: &[(&str, [f64; 3])]) -> Results {
    let mut results = empty();
    for (workload, times) in workloads {
        set_backends(&mut results, workload, Metric::TIME, *times);
    }
    results
}

/// As large as a `--full` run, with something for every part of the page.
pub fn full() -> Results {
    let mut results = empty();
    let mut add = |workload: &str, metric: Metric, values: [f64; 3], peers: &[(&str, Design)]| {
        set_backends(&mut results, workload, metric.clone(), values);
        for (index, (peer, design)) in peers.iter().enumerate() {
            let like = values[usize::from(*design == Stackful)];
            let value = like * 0.7 * 1.6f64.powi((index * (workload.len() % 4 + 1) % 13) as i32);
            set(
                &mut results,
                workload,
                peer,
                metric.clone(),
                [0.95, 1.0, 1.1].map(|it| vec![value * it]).into(),
            );
        }
    };
    let (libraries, runtimes) = (&PEERS[..15], &PEERS[12..]);
    add("switch", Metric::TIME, [3.0, 9.0, 4.0], libraries);
    add("create", Metric::TIME, [10.0, 40.0, 20.0], libraries);
    add("create", Metric::ALLOCS, [0.0, 0.0, 1.0], &PEERS[..7]);
    add("create", Metric::ALLOC_BYTES, [0.0, 0.0, 64.0], &PEERS[..7]);
    add("create", Metric::POOLED_BLOCKS, [1.0, 1.0, 0.0], &[]);
    add("create", Metric::POOLED_BYTES, [64.0, 96.0, 0.0], &[]);
    add("create", Metric::STACKS, [0.0, 1.0, 0.0], &[]);
    add("create/cold", Metric::TIME, [50.0, 3000.0, 70.0], &PEERS[..7]);
    add("create/cold", Metric::ALLOCS, [1.0; 3], &PEERS[..7]);
    add("call", Metric::TIME, [6.0, 2.0, 4.0], &PEERS[..6]);
    add("throw/16", Metric::TIME, [80.0, 81.0, 300.0], &PEERS[..6]);
    for depth in [1, 4, 16, 64, 256] {
        add(&format!("depth/{depth}"), Metric::TIME, [3.0, 9.0, 4.0 * f64::from(depth)], libraries);
    }
    add("parked", Metric::RESIDENT_BYTES, [100.0, 5000.0, 150.0], libraries);
    add("parked", Metric::ALLOC_BYTES, [90.0, 0.0, 140.0], &PEERS[..7]);
    add("parked", Metric::RESERVED_BYTES, [100.0, 270e3, 150.0], &PEERS[..7]);
    add("parked", Metric::MAX_LIVE, [1e6; 3], &[]);
    for family in ["spawn_join", "yield", "ping_pong", "skynet", "cancel_tree", "compute"] {
        add(&format!("{family}/1t"), Metric::TIME, [30.0, 45.0, 35.0], runtimes);
        add(&format!("{family}/2t"), Metric::TIME, [60.0, 90.0, 70.0], runtimes);
    }
    for (metric, time) in [(Metric::P50, 1e3), (Metric::P99, 2e4), (Metric::P999, 3e5)] {
        add("wake_latency/2t", metric, [time; 3], &PEERS[15..]);
    }
    for program in 0..14 {
        add(
            &format!("program{program}"),
            Metric::TIME,
            [5.0 + f64::from(program), 10.0, 30.0],
            &PEERS[..6],
        );
    }
    let shape = |calls: u64, live: u64| {
        let calls = calls as f64;
        [3.0 + 5.0 * calls, 12.0 + 0.5 * calls + (live as f64).sqrt() / 4.0, 4.0 + 7.0 * calls]
    };
    for calls in [0, 1, 2, 4, 8, 16, 32, 64] {
        add(&names::sweep(Parameter::Calls, calls), Metric::TIME, shape(calls, 0), &[]);
        for live in [1, 100, 10_000, 1_000_000] {
            add(&names::grid(calls, live), Metric::TIME, shape(calls, live), &[]);
        }
    }
    for parameter in &Parameter::ALL[1..] {
        for value in [1, 10, 100, 1000, 10_000, 100_000] {
            let shared = if *parameter == Parameter::WorkNs { value as f64 } else { 0.0 };
            add(
                &names::sweep(*parameter, value),
                Metric::TIME,
                shape(0, value).map(|it| it + shared),
                &[],
            );
        }
    }
    *case(&mut results, "skynet/2t", "may") =
        Case::unmeasured("skynet/2t", "may", Outcome::Failed, "out of stacks");
    *case(&mut results, "switch", "lua") =
        Case::unmeasured("switch", "lua", Outcome::Skipped, "install lua5.4");
    case(&mut results, "parked", "js").note = "heap only".into();
    results.conformance = Some(conformance());
    let answers = ["No: only from a `step`.", "Yes, from any depth.", "No: only in `async` code."];
    let backends =
        BACKENDS.map(str::to_owned).into_iter().zip(answers.map(str::to_owned)).collect();
    results.differences.push(Difference { topic: "Suspending from a C callback".into(), backends });
    results
}

pub fn conformance() -> Conformance {
    let passed = |passed| Tally { passed, ..Tally::default() };
    let rule = |number: usize| RuleOutcome {
        id: format!("R{number}"),
        group: ["creation", "resume", "exceptions"][number / 20].into(),
        statement: "An invented rule, which a `Continuation` follows at all times.".into(),
        backends: BTreeMap::from(BACKENDS.map(|backend| (backend.into(), RuleStatus::Passed))),
    };
    let outcome = |backend: &str| BackendOutcome {
        backend: backend.into(),
        recorded: passed(700),
        generated: passed(5000),
    };
    Conformance {
        seed: 1,
        backends: BACKENDS.map(outcome).into(),
        rules: (0..60).map(rule).collect(),
        counterexamples: Vec::new(),
        known_differences: vec![corobench_reports::KnownDifference {
            description: "a value that Kotlin discards".into(),
            scenarios: vec!["kept-a".into(), "kept-b".into()],
        }],
    }
}

/// Makes `backend` break a rule, with a counterexample.
pub fn break_rule(results: &mut Results, backend: &str) {
    let conformance = results.conformance.as_mut().unwrap();
    conformance.rules[21]
        .backends
        .insert(backend.into(), RuleStatus::Failed("resumed twice".into()));
    conformance.counterexamples.push(Counterexample {
        backend: backend.into(),
        case: "invented-case".into(),
        rule: Some("R21".into()),
        message: "The traces differ at line 2.".into(),
        source: "suspend fun main() {\n    park(0)\n}".into(),
        expected: ["start", "done ok"].map(String::from).into(),
        actual: ["start", "done twice", "done ok"].map(String::from).into(),
        replay: "corobench check --seed 1".into(),
    });
}

/// The same results with every `from` in their text replaced by `to`.
pub fn rewritten(results: &Results, from: &str, to: &str) -> Results {
    let quoted = serde_json::to_string(to).unwrap();
    serde_json::from_str(&results.to_json().replace(from, &quoted[1..quoted.len() - 1])).unwrap()
}

/// The text of one of the files that publishing `results` writes.
pub fn published(results: &Results, file: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    Output::prepare(&folder).unwrap().publish(results).unwrap();
    fs::read_to_string(folder.path().join(file)).unwrap()
}

#[track_caller]
pub fn assert_says(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(
        text.contains(part),
        "{part:?} is not in:\n{}",
        text.chars().take(3000).collect::<String>()
    );
}
