//! `run`, `list` and `advise`.

use std::fs;

use corobench_reports::{Metric, Results};
use tempfile::tempdir;

use crate::{corobench, finish};

#[test]
fn a_run_checks_measures_and_reports() {
    let folder = tempdir().unwrap();
    let arguments =
        ["run", "--smoke", "--workload", "switch|create", "--contender", "stackless|plain"];
    let (status, out, errors) = finish(&mut corobench(&folder, &arguments));
    assert_eq!(status, 0, "{errors}");
    let report = folder.path().join("corobench-report");
    assert!(out.trim_end().ends_with("index.html") && report.join("index.html").is_file(), "{out}");

    let results = Results::read(&report.join("results.json")).unwrap();
    let cases: Vec<_> =
        results.cases.iter().map(|it| format!("{} {}", it.workload, it.contender)).collect();
    assert_eq!(cases, ["switch stackless", "switch plain", "create stackless"]);
    for case in &results.cases {
        assert!(case.figure(&Metric::TIME).is_some() && case.figure(&Metric::ALLOCS).is_some());
    }
    let checked = &results.conformance.unwrap().backends;
    assert_eq!((checked.len(), checked[0].recorded.failed), (1, 0));
    assert!(checked[0].recorded.passed > 0);
}

#[test]
fn bad_usage_is_refused_before_anything_is_written() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("file"), "mine").unwrap();
    for (arguments, cause) in [
        (&["run", "--workload", "swtich"][..], "`swtich` matches the whole name of no workload"),
        (&["run", "--contender", "("], "unclosed group"),
        (&["run", "--out", "file/report"], "cannot create the folder"),
        (&["advise", "--live", "0"], "0 is not in 1..="),
        (&["advise", "--memory-cap", "lots"], "--memory-cap"),
    ] {
        let (status, out, errors) = finish(&mut corobench(&folder, arguments));
        assert_eq!((status, out.as_str()), (2, ""), "{errors}");
        assert!(errors.contains(cause), "{errors}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn temporary_directory_need_not_be_utf8() {
    use std::os::unix::ffi::OsStrExt;

    let directory = tempdir().unwrap();
    let temporary = directory.path().join(std::ffi::OsStr::from_bytes(b"tmp-\xff"));
    fs::create_dir(&temporary).unwrap();
    let script = r#"if [ "$1" = describe ]; then printf 'language sh\ndesign stackful\nworkloads switch\n'
        else echo sample 1 500500 1000 9000; fi"#;
    fs::write(directory.path().join("peer.sh"), script).unwrap();
    let mut command =
        corobench(&directory, &["run", "--smoke", "--no-check", "--workload", "switch"]);
    command
        .args(["--contender", "async|mine", "--peer", "mine=sh peer.sh"])
        .env("TMPDIR", temporary);
    let (status, _, errors) = finish(&mut command);
    assert_eq!(status, 0, "{errors}");
    let results = Results::read(&directory.path().join("corobench-report/results.json")).unwrap();
    let is_timed = results.cases.iter().map(|case| case.figure(&Metric::TIME).is_some());
    assert_eq!(Vec::from_iter(is_timed), [true, true]);
}

#[test]
fn run_that_measures_nothing_fails() {
    let directory = tempdir().unwrap();
    let mut command = corobench(&directory, &["run", "--workload", "switch", "--contender", "go"]);
    let (status, _, errors) = finish(command.env("PATH", ""));
    assert_eq!(status, 1);
    assert!(errors.contains("no case was measured"), "{errors}");
}

#[test]
fn the_list_says_what_to_install() {
    let (status, out, _) = finish(corobench(".", &["list"]).env("PATH", ""));
    assert_eq!(status, 0);
    for expected in ["depth/256", "stackful (stackful, Rust", "unavailable:"] {
        assert!(out.contains(expected), "{out}");
    }
}

#[test]
fn advice_respects_a_hard_need() {
    let (status, out, errors) =
        finish(&mut corobench(".", &["advise", "--foreign-frames", "--json"]));
    assert_eq!(status, 0, "{errors}");
    let advice: serde_json::Value = serde_json::from_str(&out).unwrap();
    assert_eq!(advice["recommendation"], "stackful", "{out}");
}
