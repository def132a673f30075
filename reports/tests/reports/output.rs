//! The output folder never loses anything.

use std::assert_matches;
use std::fs;
use std::path::Path;

use corobench_reports::{Error, Output, Results, write_chart, write_markdown};

use crate::synthetic::{assert_says, timed};

const FILES: [&str; 3] = ["index.html", "results.csv", "results.json"];

fn listing(folder: impl AsRef<Path>) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// A run of those workloads that began `later` seconds after the first.
fn run(workloads: &[&str], later: u64) -> Results {
    let mut results = timed(&Vec::from_iter(workloads.iter().map(|name| (*name, [1.0, 2.0, 3.0]))));
    results.run.started += later;
    results
}

#[test]
fn a_later_run_of_the_same_cases_replaces_the_earlier() {
    let folder = tempfile::tempdir().unwrap();
    for results in [run(&["switch"], 0), run(&["switch"], 0), run(&["switch", "call"], 1)] {
        let written = Output::prepare(&folder).unwrap().publish(&results).unwrap();
        assert_eq!(written.kept(), None);
        assert_eq!(listing(&folder), FILES);
        assert_eq!(Results::read(folder.path()).unwrap(), results);
    }
}

#[test]
fn results_that_are_not_superseded_are_kept_and_named() {
    let earlier = run(&["switch", "call"], 1);
    let changed = |change: fn(&mut Results)| {
        let mut results = run(&["switch", "call"], 2);
        change(&mut results);
        results
    };
    for later in [
        run(&["switch"], 2),
        run(&["switch", "call"], 0),
        changed(|results| results.workloads[0].size = "smaller".into()),
        changed(|results| results.environment.cpu = "another".into()),
        changed(|results| results.run.interrupted = true),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let output = Output::prepare(&folder).unwrap();
        output.publish(&earlier).unwrap();
        let written = output.publish(&later).unwrap();
        assert_eq!(Results::read(written.kept().unwrap()).unwrap(), earlier);
        assert_eq!(Results::read(folder.path()).unwrap(), later);
        assert_says(written, "results-20010909T014641Z.json");
    }
}

#[test]
fn someone_elses_file_is_never_replaced() {
    let results = run(&["switch"], 0);
    for name in FILES {
        let folder = tempfile::tempdir().unwrap();
        let (path, prepared_earlier) =
            (folder.path().join(name), Output::prepare(&folder).unwrap());
        fs::write(&path, "my own work").unwrap();
        assert_matches!(Output::prepare(&folder), Err(Error::Foreign(it)) if it == path);
        assert_matches!(prepared_earlier.publish(&results), Err(Error::Foreign(_)));
        assert_matches!(write_markdown(&results, &[], &path), Err(Error::Foreign(_)));
        assert_matches!(write_chart(&results, "switch", &path), Err(Error::Foreign(_)));
        assert_eq!(listing(&folder), [name]);
        assert_eq!(fs::read_to_string(path).unwrap(), "my own work");
    }
}

#[test]
fn our_own_markdown_and_chart_are_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let (markdown, chart) = (folder.path().join("results.md"), folder.path().join("chart.svg"));
    for name in ["switch", "call"] {
        write_markdown(&run(&[name], 0), &[], &markdown).unwrap();
        write_chart(&run(&[name], 0), name, &chart).unwrap();
        for path in [&markdown, &chart] {
            assert_says(fs::read_to_string(path).unwrap(), &format!("{name}: time per operation"));
        }
    }
}

#[test]
fn a_folder_that_cannot_be_written_is_found_first() {
    let file = tempfile::NamedTempFile::new().unwrap();
    assert_says(Output::prepare(file.path().join("out")).unwrap_err(), "cannot create the folder");
}

#[test]
fn a_checkpoint_survives_beside_earlier_results_until_its_run_ends() {
    let folder = tempfile::tempdir().unwrap();
    let earlier = run(&["switch"], 0);
    Output::prepare(&folder).unwrap().publish(&earlier).unwrap();

    let killed = Output::prepare(&folder).unwrap();
    killed.checkpoint(&run(&["call"], 1)).unwrap();
    let partial = killed.checkpoint(&run(&["call", "create"], 1)).unwrap();
    assert_eq!(Results::read(folder.path()).unwrap(), earlier);

    let finished = Output::prepare(&folder).unwrap();
    finished.checkpoint(&run(&["switch"], 1)).unwrap();
    finished.publish(&run(&["switch"], 1)).unwrap();
    assert_eq!(listing(&folder).len(), FILES.len() + 1);
    let saved = Results::read(partial).unwrap();
    assert!(saved.run.interrupted);
    assert_eq!(saved.workloads.len(), 2);
}
