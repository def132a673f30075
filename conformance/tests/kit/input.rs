//! Scenario files as people save them, and as they get them wrong.

use corobench_conformance::scenario::{self, Layout, Scenario, limits};
use std::fs;

const TWO: &str = "{\"name\":\"a\",\"layer\":\"core\",\"main\":[{\"log\":\"x\"}]}\n{\"name\":\"b\",\"layer\":\"core\",\"main\":[]}\n";

fn load(file_name: &str, bytes: impl AsRef<[u8]>) -> Result<Vec<Scenario>, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(file_name);
    fs::write(&path, bytes).unwrap();
    scenario::load(&path)
        .map_err(|error| error.to_string()[folder.path().as_os_str().len() + 1..].into())
}

fn refusal(layer: &str, main: &str) -> String {
    let declarations =
        if layer == "core" { "" } else { r#""scopes":{"s":{}},"channels":{"c":"unlimited"},"# };
    let text = format!(r#"{{"name":"t","layer":"{layer}",{declarations}"main":[{main}]}}"#);
    scenario::parse(&text, Layout::Single).expect_err(main).to_string()
}

#[track_caller]
fn assert_refused(layer: &str, cases: &[(&str, &str)]) {
    for (main, cause) in cases {
        let message = refusal(layer, main);
        assert!(message.contains(cause), "{main}: {message}");
    }
}

#[test]
fn untidy_files_read_as_clean_ones() {
    let clean = load("a.jsonl", TWO).unwrap();
    assert_eq!(clean.len(), 2);
    for text in [
        format!("\u{feff}{TWO}"),
        TWO.replace('\n', "\r\n"),
        format!("\n{}", TWO.replace('\n', "\n \t\n")),
        TWO.trim().into(),
    ] {
        assert_eq!(load("mes scénarios.JSONL", &text).unwrap(), clean, "{text:?}");
    }
    let spread = format!("\u{feff}\r\n{}", TWO.lines().next().unwrap().replace(',', ",\r\n\r\n"));
    assert_eq!(load("A.JSON", spread).unwrap(), clean[..1]);
}

#[test]
fn mistakes_come_with_file_line_and_column() {
    let spread = "\n{\"name\": \"a\", \"layer\": \"core\",\n \"main\": [\n  {\"try\": {\"body\": [\n    {\"call\": []}]}}]}";
    let cases = [
        (
            "a.jsonl",
            TWO.replace("[]", "[\"drian\"]"),
            "a.jsonl:2:42: unknown statement or option `drian`",
        ),
        (
            "a.jsonl",
            TWO.replace("\"b\"", "\"a\""),
            "a.jsonl:2:1: the name \"a\" is already used on line 1",
        ),
        ("a.jsonl", TWO[..60].into(), "a.jsonl:2:11: the line ends inside a scenario"),
        ("a.jsonl", " \n".into(), "a.jsonl:1:1: the file holds no scenario"),
        ("a.json", TWO.into(), "a.json:2:1: text follows the scenario"),
        ("a.json", spread[..40].into(), "a.json:3:8: the file ends inside the scenario"),
        ("a.json", spread.replace("body", "bdoy"), "a.json:4:17: unknown field `bdoy`"),
        (
            "a.json",
            spread.into(),
            "a.json:5:5: `call` needs a coroutine, but the `main` of a core scenario is plain code",
        ),
    ];
    for (file_name, text, start) in cases {
        let message = load(file_name, text).unwrap_err();
        assert!(message.starts_with(start), "{message}");
    }
    assert_eq!(load("a.json", b"{\n\"\xff").unwrap_err(), "a.json:2:2: the file is not UTF-8 text");
}

#[test]
fn core_scenarios_are_validated() {
    assert_refused(
        "core",
        &[
            (r#""yield""#, "not a statement of the core layer"),
            (r#"{"log":"Up"}"#, "is not a name"),
            (r#"{"add":1.5}"#, "expected a signed 64-bit integer"),
            (r#"{"repeat":{"times":-1}}"#, "not negative"),
            (r#"{"repeat":{}}"#, "missing field `times`"),
            (r#""rethrow""#, "not in a `catch` list"),
            (r#"{"try":{"catch":[],"finally":["rethrow"]}}"#, "(at main[0].try.finally[0])"),
            (r#"{"try":{"catch":[{"create":{"as":"c","body":["rethrow"]}}]}}"#, "of its own frame"),
            (r#"{"try":{"only":"error"}}"#, "`only` needs a `catch`"),
            (r#"{"resume":{"slot":"k","value":0,"error":"e"}}"#, "not both"),
            (r#"{"start_or_return":{"as":"c","safe":true}}"#, "`safe` is for `create`"),
            (
                r#"{"create":{"as":"c","form":"reference","lifecycle":true}}"#,
                "cannot set `lifecycle`",
            ),
            (
                r#"{"create":{"as":"c","lifecycle":true,"body":[{"call":[{"suspend":{"return":1}}]}]}}"#,
                "inside a `call`",
            ),
            (
                r#"{"create":{"as":"c","form":"cps","body":[{"suspend":{"park":"k"}},"drain"]}}"#,
                "a `cps` body",
            ),
            (
                r#"{"create":{"as":"c","body":[{"suspend_coroutine":{"slot":"k","block":[{"context":{}}]}}]}}"#,
                "a `block` is plain",
            ),
            (
                r#"{"create":{"as":"c","body":[{"context":{"minus":["name"]}}]}}"#,
                "not a key of the core layer",
            ),
        ],
    );
}

#[test]
fn structured_scenarios_are_validated() {
    assert_refused(
        "structured",
        &[
            (r#""drain""#, "not a statement of the structured layer"),
            (
                r#"{"resume":{"slot":"k","intercepted":true}}"#,
                "`intercepted` is for the core layer",
            ),
            (r#"{"context":{}}"#, "needs `get`"),
            (r#"{"context":{"get":"name","plus":["inline"]}}"#, "are for the core layer"),
            (r#"{"context":{"get":"x"}}"#, "not a key of the structured layer"),
            (r#"{"join":"j"}"#, "`j` is not a job"),
            (r#"{"cancel":"global"}"#, "`global` is not a job"),
            (r#"{"launch":{"as":"j"}},{"await":"j"}"#, "not the `as` of any `async`"),
            (
                r#"{"launch":{"as":"j"}},{"async":{"as":"j"}}"#,
                "names both a `launch` and an `async`",
            ),
            (r#"{"launch":{"as":"s"}}"#, "names both a declared scope and a `launch`"),
            (r#"{"launch":{"as":"self"}}"#, "reserved"),
            (r#"{"launch":{"in":"t"}}"#, "neither `global` nor declared"),
            (r#"{"receive":"d"}"#, "`d` is not declared"),
            (r#"{"suspend_cancellable":{"slot":"k","block":["yield"]}}"#, "a `block` is plain"),
            (r#"{"delay":9223372036854775808}"#, "signed 64-bit"),
        ],
    );
}

#[test]
fn a_statement_of_the_wrong_shape_is_refused_in_the_formats_words() {
    assert_refused(
        "structured",
        &[
            (r#"{"launch":["yield"]}"#, "invalid type: list, expected an object"),
            (r#"{"try":[]}"#, "expected an object"),
            (r#"{"repeat":3}"#, "expected an object"),
            (r#"{"call":{}}"#, "invalid type: object, expected a list"),
            (r#""log""#, "needs a value"),
            (r#"{"yield":1}"#, "written as a bare string"),
            (r#"{"log":"a","add":1}"#, "exactly one key"),
            (r#"{"launch":{"on":3}}"#, "option is a string"),
            (r#"{"log":a}"#, "not valid JSON"),
        ],
    );
}

#[test]
fn declarations_are_validated() {
    for (fields, cause) in [
        (r#""layer":"core","channels":{"c":"unlimited"}"#, "cannot declare `channels`"),
        (r#""layer":"structured","scopes":{"global":{}}"#, "reserved"),
        (r#""layer":"structured","scopes":{"s":{},"s":{}}"#, "declared twice"),
        (r#""layer":"structured","scopes":{"s":[true]}"#, "expected an object"),
        (r#""layer":"structured","channels":{"c":{"buffered":0}}"#, "nonzero"),
        (r#""layer":"core","expect":["a\nb"]"#, "line break"),
    ] {
        let message = load("a.json", format!(r#"{{"name":"t","main":[],{fields}}}"#)).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn every_limit_is_enforced() {
    let repeat =
        |times: u64, body: &str| format!(r#"{{"repeat":{{"times":{times},"body":[{body}]}}}}"#);
    let label = |length| format!(r#"{{"log":"{}"}}"#, "x".repeat(length));
    assert_refused(
        "structured",
        &[
            (&repeat(10u64.pow(18), ""), "limit of 1000000 steps"),
            (&repeat(limits::STEPS, &repeat(limits::STEPS, "")), "limit of 1000000 steps"),
            (&repeat(100_000, r#"{"launch":{}}"#), "limit of 30000 coroutines"),
            (&repeat(400_000, &label(limits::NAME_LENGTH)), "limit of 16 MiB"),
            (&label(limits::NAME_LENGTH + 1), "limit of 100 characters"),
            (
                &(r#"{"call":["#.repeat(100_000) + &"]}".repeat(100_000)),
                "nested deeper than the limit of 64",
            ),
            (&"[".repeat(100_000), "not valid JSON"),
            (r#"{"delay":9223372036854775807}"#, "virtual time"),
        ],
    );
    let elements = vec![r#"{"x":1}"#; 1000].join(",");
    let create = format!(r#"{{"create":{{"as":"c","context":[{elements}]}}}}"#);
    assert_refused("core", &[(&repeat(1000, &create), "limit of 1000000 steps")]);
    let link = |n| {
        format!(r#"{{"create":{{"as":"c{n}","body":[{{"resume":{{"slot":"c{}"}}}}]}}}},"#, n + 1)
    };
    let chain = (0..limits::DEPTH).map(link).collect::<String>() + r#"{"resume":{"slot":"c0"}}"#;
    assert_refused("core", &[(&chain, "deeper than the limit of 256")]);
    assert!(
        load("a.json", vec![b' '; limits::FILE_BYTES as usize + 1])
            .unwrap_err()
            .contains("limit of 8 MiB")
    );
}
