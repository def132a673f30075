//! Files that corobench 0.1.0 wrote.

use std::fs;

use corobench_reports::{Group, Results, compare};
use serde_json::Value;

use crate::synthetic::{assert_says, case, published};

/// A filtered run of the 0.1.0 release, with a workload of each group.
const RELEASED: &str = include_str!("../fixtures/results-0.1.0.json");

fn read_results(text: &str) -> Results {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("results.json"), text).unwrap();
    Results::read(directory.path()).unwrap()
}

#[track_caller]
fn assert_json_subset(subset: &Value, superset: &Value) {
    match (subset, superset) {
        (Value::Object(fields), _) => {
            fields.iter().for_each(|(key, value)| assert_json_subset(value, &superset[key]));
        }
        (Value::Array(items), Value::Array(others)) if items.len() == others.len() => {
            items.iter().zip(others).for_each(|(item, other)| assert_json_subset(item, other));
        }
        _ => assert_eq!(subset, superset),
    }
}

#[test]
fn a_released_file_opens_whole() {
    let results = read_results(RELEASED);
    let rewritten = results.to_json();
    assert_json_subset(&RELEASED.parse().unwrap(), &rewritten.parse().unwrap());
    assert_eq!(read_results(&rewritten), results);
    assert!(compare(&results, &results, 0.2).passed);

    let page = published(&results, "index.html");
    for chart in ["depth", "shape/calls", "shape/map", "yield", "hanoi", "parked/max_live"] {
        assert_says(&page, &format!("<h3><code>{chart}</code>"));
    }
    assert_says(&page, "Every time is unpaired");
}

#[test]
fn typed_fields_come_from_names_and_notes() {
    let mut results = read_results(RELEASED);
    for (name, family, swept) in [
        ("switch", "switch", &[][..]),
        ("create/cold", "create", &[]),
        ("depth/256", "depth", &[("depth", 256)]),
        ("yield/2t", "yield", &[("threads", 2)]),
        ("shape/calls/4", "shape", &[("calls", 4)]),
        ("shape/calls/16/live/100", "shape", &[("calls", 16), ("live", 100)]),
    ] {
        let workload = results.workloads.iter().find(|workload| workload.name == name).unwrap();
        let values = workload.swept.iter().map(|key| (key.as_str(), workload.parameters[key]));
        assert_eq!((workload.family.as_str(), &Vec::from_iter(values)[..]), (family, swept));
        assert_eq!(workload.cold, name == "create/cold");
    }
    assert!(case(&mut results, "parked", "corosensei").limit_reached);
    assert!(!case(&mut results, "parked", "stackful").limit_reached);
    assert_eq!(case(&mut results, "compute/2t", "stackless").worker_shares.len(), 2);
}

#[test]
fn a_workload_of_the_group_features_is_shown_with_the_core_operations() {
    let results = read_results(&RELEASED.replace("\"programs\"", "\"features\""));
    let hanoi = results.workloads.iter().find(|workload| workload.name == "hanoi").unwrap();
    assert_eq!(hanoi.group, Group::Core);
    assert_says(published(&results, "index.html"), "<h3><code>hanoi</code>");
}
