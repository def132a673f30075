//! `report`, `compare` and `targets`, on invented figures.

use std::{fs, io};

use tempfile::TempDir;

use crate::{corobench, finish};

/// A folder with `fast.json` and `slow.json`.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in [("fast.json", 64), ("slow.json", 640)] {
        let results = format!(
            r#"{{"format": 1,
                "contenders": [{{"name": "stackless", "design": "stackless", "role": "ours"}}],
                "workloads": [{{"name": "parked", "group": "memory"}}],
                "cases": [{{"workload": "parked", "contender": "stackless", "outcome": "measured",
                           "figures": [{{"metric": "resident_bytes", "samples": [[{bytes}]]}}]}}]}}"#
        );
        fs::write(folder.path().join(name), results).unwrap();
    }
    folder
}

#[test]
fn exit_statuses_tell_findings_from_bad_input() {
    let folder = folder();
    fs::write(folder.path().join("newer.json"), r#"{"format": 2}"#).unwrap();
    let empty = r#"{"format": 1, "contenders": [], "workloads": [], "cases": []}"#;
    fs::write(folder.path().join("empty.json"), empty).unwrap();
    for (arguments, status, words) in [
        ("report fast.json", 0, "index.html"),
        ("report fast.json slow.json --out both", 0, "index.html"),
        ("compare corobench-report fast.json", 0, "0 regressions"),
        ("compare fast.json slow.json --markdown", 1, "| **regression** |"),
        ("compare fast.json slow.json --threshold 1000", 0, "worse"),
        ("compare fast.json slow.json --json", 1, r#""kind": "regression""#),
        ("compare fast.json empty.json", 1, "1 missing"),
        ("compare fast.json empty.json --contender stackful", 2, "--contender select"),
        ("compare fast.json slow.json --workload park", 2, "--workload and"),
        ("compare fast.json slow.json --workload park.*", 1, "1 regression"),
        ("targets", 0, "1 met"),
        ("targets slow.json", 1, "missed"),
        ("report absent.json", 2, "cannot read absent.json"),
        ("report newer.json", 2, "newer.json: `format` is 2"),
        ("report fast.json --out slow.json", 2, "cannot create the folder slow.json"),
        ("report fast.json --markdown slow.json", 2, "slow.json was not written by"),
        ("compare fast.json slow.json --threshold NaN", 2, "expected a percentage"),
    ] {
        let (actual, out, errors) =
            finish(&mut corobench(&folder, &Vec::from_iter(arguments.split(' '))));
        let (expected, silent) = if status == 2 { (errors, out) } else { (out, errors) };
        assert_eq!((actual, silent.as_str()), (status, ""), "{arguments}");
        assert!(expected.contains(words), "{arguments}: {expected}");
    }
}

#[test]
fn a_closed_pipe_changes_neither_the_status_nor_the_silence() {
    let folder = folder();
    for (arguments, status) in [(["report", "fast.json"], 0), (["targets", "slow.json"], 1)] {
        let (_, writer) = io::pipe().unwrap();
        let (actual, _, errors) = finish(corobench(&folder, &arguments).stdout(writer));
        assert_eq!((actual, errors.as_str()), (status, ""));
    }
}

#[test]
fn colour_follows_the_terminal_and_no_color() {
    let folder = folder();
    let coloured = |variables: &[&str]| {
        let mut command = corobench(&folder, &["targets", "slow.json"]);
        finish(command.envs(variables.iter().map(|name| (name, "1")))).1.contains('\u{1b}')
    };
    assert!(!coloured(&[]));
    assert!(coloured(&["CLICOLOR_FORCE"]));
    assert!(!coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn the_manuals_example_gives_the_manuals_csv() {
    let manual = include_str!("../../docs/results-format.md");
    let block = |language| manual.split("```").find_map(|it| it.strip_prefix(language)).unwrap();
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("example.json"), block("json\n")).unwrap();
    finish(&mut corobench(&folder, &["report", "example.json", "--out", "."]));
    assert_eq!(fs::read_to_string(folder.path().join("results.csv")).unwrap(), block("csv\n"));
}
