//! `corobench check` and `corobench trace`.

use std::fs;

use crate::{corobench, finish};

const NAP: &str = r#"{"name":"nap","layer":"structured","main":[{"delay":5},{"add":42}]"#;

/// Runs in a folder where `cases.jsonl` has this text.
fn with_file(text: &str, arguments: &[&str]) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("cases.jsonl"), text).unwrap();
    finish(corobench(&folder, arguments).env("PATH", ""))
}

#[test]
fn trace_prints_lines_or_json_or_kotlin() {
    let trace = |flags: &[&str]| {
        with_file(&format!("{NAP}}}"), &[&["trace", "cases.jsonl"], flags].concat())
    };
    for backend in ["stackless", "stackful", "async", "mixed", "model"] {
        assert_eq!(
            trace(&["--backend", backend]),
            (0, "t=5 #2 a main ok 42\nt=5 #2 - end\n".into(), String::new())
        );
    }
    assert_eq!(
        trace(&["--json"]).1,
        "{\"name\":\"nap\",\"trace\":[\"t=5 #2 a main ok 42\",\"t=5 #2 - end\"]}\n"
    );
    assert!(trace(&["--kotlin"]).1.contains("delay(5"));
}

#[test]
fn a_wrong_trace_is_status_1_with_the_first_differing_line() {
    let text = format!(r#"{NAP},"expect":["t=5 #2 a main ok 42","stuck 1"]}}"#);
    let (status, out, _) = with_file(&text, &["check", "cases.jsonl", "--backend", "async"]);
    assert_eq!(status, 1);
    assert!(
        out.contains(
            "async fails \"nap\": line 2 of the trace: expected `stuck 1`, got `t=5 #2 - end`"
        ),
        "{out}"
    );
}

#[test]
fn every_backend_is_checked_unless_one_is_named() {
    let (status, out, _) = with_file("", &["check", "--rule", "12.1", "--cases", "20"]);
    assert_eq!(status, 0, "{out}");
    let backends: Vec<_> = out.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(backends, ["stackless", "stackful", "async", "mixed"]);
    assert!(
        out.lines().all(|line| line.ends_with("rules 1/1, recorded 200/200, generated 10/10")),
        "{out}"
    );
}

#[test]
fn a_skipped_rule_is_shown_with_its_reason() {
    let (status, out, _) = with_file("", &["check", "--backend", "model", "--rule", "7.1"]);
    assert_eq!(status, 0);
    assert!(
        out.contains("rules 0/1 (1 skipped)")
            && out.contains("skipped rule 7.1: the model has no threads"),
        "{out}"
    );
}

#[test]
fn bad_input_is_status_2_with_its_cause() {
    let typo = format!("\n{}}}", NAP.replace("delay", "dealy"));
    for (arguments, cause) in [
        (&["check", "cases.jsonl"][..], "cases.jsonl:2:51: unknown statement or option `dealy`"),
        (&["trace", "cases.jsonl"], "cases.jsonl:2:51"),
        (&["check", "missing.json"], "missing.json"),
        (&["check", "--backend", "green"], "stackless, stackful, async"),
        (&["check", "--rule", "99.1"], "`99.1` is not"),
        (&["check", "--case", "nothing"], "`nothing` is not"),
        (&["check", "--oracle", "kotlin"], "install Kotlin"),
        (&["check", "--oracle", "kotlin", "--cases", "0"], "would check nothing"),
    ] {
        let (status, out, errors) = with_file(&typo, arguments);
        assert_eq!((status, &*out), (2, ""), "{errors}");
        assert!(errors.contains(cause), "{errors}");
    }
}
