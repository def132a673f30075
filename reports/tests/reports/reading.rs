//! Results files as people save them, and as they break.

use std::fs;

use corobench_reports::{Difference, Error, Metric, Results};

use crate::synthetic::{self, assert_says, set, timed};

fn read(bytes: impl AsRef<[u8]>) -> Result<Results, Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mes résultats.JSON");
    fs::write(&path, bytes).unwrap();
    Results::read(&path)
}

#[test]
fn a_file_as_an_editor_saves_it_reads_the_same() {
    let results = synthetic::full();
    let clean = results.to_json();
    let saved = format!("\u{feff}\r\n{}", clean.trim_end().replace('\n', "\r\n\r\n"));
    assert_eq!(read(clean).unwrap(), results);
    assert_eq!(read(saved).unwrap(), results);
}

#[test]
fn a_broken_file_is_named_with_the_place_and_the_cause() {
    let clean = timed(&[("switch", [100.0, 200.0, 300.0])]).to_json();
    let edited = |from, to| clean.replacen(from, to, 1);
    for (text, cause) in [
        (String::new(), "the file is empty"),
        (clean[..clean.len() / 2].to_owned(), "cut short: EOF while parsing"),
        ("{}".to_owned(), "missing field `format`"),
        ("workload,contender".to_owned(), "at line 1 column 1"),
        (r#"{"format": 2, "cases": 7}"#.to_owned(), "a newer corobench wrote it"),
        (edited("\"measured\"", "\"mesured\""), "unknown variant `mesured`"),
        (
            edited("\"figures\"", "\"figurs\""),
            "cases[0] (stackless on switch): it is `measured`, but",
        ),
        (
            edited("[200.0]", "[-200.0]"),
            "cases[1] (stackful on switch): time_ns has the sample -200",
        ),
        (edited("\"name\": \"switch\"", "\"name\": \"swap\""), "not among `workloads`"),
        (edited("\"name\": \"async\"", "\"name\": \"sync\""), "not among `contenders`"),
        (edited("\"contender\": \"async\"", "\"contender\": \"stackful\""), "cases[2] repeats"),
        (
            edited("\"samples\"", "\"rotations\": [[1]], \"samples\""),
            "do not have one entry for each sample",
        ),
        (edited("\"family\"", "\"swept\": [\"depth\"], \"family\""), "`swept` has `depth`"),
        (edited("\"figures\"", "\"worker_shares\": [2], \"figures\""), "`worker_shares` has 2.0"),
        (format!("{{\"format\": 1, \"cases\": {}", "[".repeat(100_000)), "cut short"),
        (" ".repeat(65 << 20), "larger than the limit of 64 MiB"),
    ] {
        let error = read(text).unwrap_err();
        assert_says(&error, "mes résultats.JSON: ");
        assert_says(&error, cause);
    }
    assert_says(read(b"\xff\xfe{\0").unwrap_err(), "not UTF-8");
}

#[test]
fn a_table_of_differences_cannot_grow_with_the_square_of_the_file() {
    let mut results = synthetic::empty();
    results.differences.extend((0..101).map(|index| Difference {
        topic: "A topic".into(),
        backends: [(format!("backend{index}"), "Yes.".into())].into(),
    }));
    assert_says(read(results.to_json()).unwrap_err(), "101 backends in `differences`");
}

#[test]
fn a_sample_that_is_not_a_number_does_not_cost_the_file() {
    let mut results = synthetic::empty();
    set(&mut results, "switch", "async", Metric::TIME, vec![vec![f64::NAN, 2.0, f64::INFINITY]]);
    results.cases[0].figures[0].rotations = vec![vec![7, 8, 9]];
    let figure = read(results.to_json()).unwrap().cases.remove(0).figures.remove(0);
    assert_eq!((figure.samples, figure.rotations), (vec![vec![2.0]], vec![vec![8]]));
}

#[test]
fn the_least_that_a_file_must_hold_is_enough() {
    let results =
        read(r#"{"format": 1, "contenders": [], "workloads": [], "cases": [], "new": 1}"#);
    assert_eq!(results.unwrap(), Results::new(Default::default(), Default::default()));
}
