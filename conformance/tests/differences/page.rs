//! Every cell has its test, and the page is the table.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::process::Command;
use std::{env, fs};

use corobench_conformance::differences::TOPICS;

use crate::support::workspace;

const PREFACE: &str = "\
# What cannot be the same

<!-- Generated from conformance/src/differences.rs. To refresh it: COROBENCH_BLESS=1 cargo test --test differences page -->

The three backends keep the same [rules](rules.md). These differences follow from their designs, and any one of them can
settle the choice whatever the timings say.

Each cell is backed by a test, named after the row's module and the column's backend. Where a cell says that something
does not compile, its test compiles it and checks the error.

```sh
cargo test -p corobench-conformance --test differences                     # every cell
cargo test -p corobench-conformance --test differences threads::stackful   # one
```

| | `stackless` | `stackful` | `async` | Tests |
|---|---|---|---|---|
";

#[test]
fn is_current() {
    let mut page = String::from(PREFACE);
    for topic in TOPICS {
        let answers = topic.answers().map(|(_, answer)| answer).join(" | ");
        let (title, module) = (topic.title, topic.module);
        let tests = format!("[`{module}`](../conformance/tests/differences/{module}.rs)");
        writeln!(page, "| **{title}** | {answers} | {tests} |").unwrap();
    }
    let path = workspace().join("docs/differences.md");
    if env::var_os("COROBENCH_BLESS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap().lines().eq(page.lines()),
        "run: COROBENCH_BLESS=1 cargo test --test differences page"
    );
}

#[test]
fn cells_and_tests_correspond() {
    let list = Command::new(env::current_exe().unwrap()).arg("--list").output().unwrap().stdout;
    let tests: BTreeSet<String> = (String::from_utf8(list).unwrap().lines())
        .filter_map(|line| Some(line.strip_suffix(": test")?.replace("r#", "")))
        .filter(|test| !test.starts_with("page::"))
        .collect();
    let cells = TOPICS.iter().flat_map(|topic| {
        topic.answers().map(|(backend, _)| format!("{}::{backend}", topic.module))
    });
    assert_eq!(tests, cells.collect());
}
