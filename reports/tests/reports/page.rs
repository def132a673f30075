//! What the page, the CSV and the Markdown hold, whatever the results are.

use std::fs;

use corobench_reports::{Metric, Output, Results, summary, write_chart, write_markdown};

use crate::synthetic::{self, assert_says, case, published, rewritten, set, timed};

pub const HOSTILE: &str =
    "=cmd|'/c x'!A1\"><script>alert(1)</script>[x](//y) *z*\n\u{1b}[2J\u{202e}";

/// Every name, note and sentence holds markup.
pub fn hostile() -> Results {
    let mut results = synthetic::full();
    synthetic::break_rule(&mut results, "async");
    for text in ["async", "program7", "nvented", "heap only", "out of stacks", "Synthetic", "done"]
    {
        results = rewritten(&results, text, &format!("{HOSTILE}{text}"));
    }
    results
}

fn written(write: impl FnOnce(&std::path::Path)) -> String {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("file"));
    fs::read_to_string(folder.path().join("file")).unwrap()
}

#[test]
fn text_stays_text_in_the_page_and_its_charts() {
    let results = hostile();
    let svg = written(|path| write_chart(&results, "switch", path).unwrap());
    for text in [published(&results, "index.html"), svg] {
        assert_says(&text, "=cmd|");
        assert!(!text.contains("<script") && !text.contains("A1\""));
        assert!(!text.contains(['\u{1b}', '\u{202e}']));
    }
}

#[test]
fn text_stays_text_in_markdown_and_the_terminal() {
    let results = hostile();
    let markdown = written(|path| write_markdown(&results, &[], path).unwrap());
    assert_says(&markdown, r#"cmd\|'/c x'!A1"\>\<script\>alert(1)\</script\>\[x\](//y) \*z\*"#);
    assert!(!markdown.contains("<script>") && !markdown.contains("cmd|"));
    assert!(!summary(&results).to_string().contains("\u{1b}[2J"));
}

#[test]
fn no_cell_of_the_csv_is_a_formula() {
    let text = published(&hostile(), "results.csv");
    assert_says(&text, "'=cmd");
    for record in csv::Reader::from_reader(text.as_bytes()).records() {
        assert!(record.unwrap().iter().all(|cell| !cell.starts_with(['=', '+', '-', '@'])));
    }
}

#[test]
fn the_csv_has_a_row_for_each_figure_and_each_unmeasured_case() {
    let text = published(&synthetic::full(), "results.csv");
    assert!(text.starts_with("workload,contender,metric,value,low,high,note\n"));
    assert_says(&text, "\nswitch,stackless,time_ns,3,2.9263,3.0754,\n");
    assert_says(&text, "\ncreate,stackless,allocs,0,0,0,\n");
    assert_says(&text, "\nswitch,lua,time_ns,,,,skipped: install lua5.4\n");
    assert_says(&text, "\nskynet/2t,may,time_ns,,,,failed: out of stacks\n");
}

#[test]
fn the_page_has_every_part_and_refers_to_nothing_outside() {
    let page = published(&synthetic::full(), "index.html");
    for part in [
        "create/allocs",
        "shape/map",
        "p99.9",
        "reserved",
        "R59",
        "C callback",
        "install lua5.4",
        "out of stacks",
    ] {
        assert_says(&page, part);
    }
    let page =
        page.replace("xmlns=\"http://www.w3.org/2000/svg\"", "").replace("href=\"data:,\"", "");
    for outside in ["<script", "src=", "url(", "@import", "http:", "https:"] {
        assert!(!page.contains(outside), "{outside}");
    }
    assert_eq!(page.matches("href=\"").count(), page.matches("href=\"#").count());
}

#[test]
fn six_full_runs_side_by_side_stay_under_two_megabytes() {
    let results = synthetic::full();
    let labels = ["one", "two", "three", "four", "five", "six"];
    let folder = tempfile::tempdir().unwrap();
    let written =
        Output::prepare(&folder).unwrap().publish_side_by_side(&labels.map(|it| (it, &results)));
    let page = fs::read_to_string(written.unwrap().page()).unwrap();
    assert!(page.len() < 2_000_000, "{}", page.len());
    assert_says(&page, "<th>five</th><th>six</th>");
    assert_says(&page, "<svg");
}

#[test]
fn degenerate_figures_neither_hang_nor_show_as_nan() {
    let extremes =
        [vec![], vec![0.0], vec![1e-300], vec![1e18], vec![1e-300, 1e18], vec![7.0, 7.0]];
    for (a, b) in extremes.iter().flat_map(|a| extremes.iter().map(move |b| (a, b))) {
        let mut results = synthetic::empty();
        for workload in [
            "switch",
            "depth/0",
            "depth/18446744073709551615",
            "x/1t",
            "x/2t",
            "shape/calls/0/live/0",
            "shape/calls/1/live/0",
        ] {
            for (backend, values) in [("stackless", a), ("stackful", b)] {
                set(
                    &mut results,
                    workload,
                    backend,
                    Metric::TIME,
                    values.iter().map(|it| vec![*it]).collect(),
                );
            }
        }
        assert!(!published(&results, "index.html").contains("NaN"), "{a:?} against {b:?}");
    }
    assert_says(published(&synthetic::empty(), "index.html"), "does not set the two designs");
}

#[test]
fn the_chart_of_live_counts_says_why_a_contender_stopped_short() {
    let mut results = synthetic::empty();
    for (contender, live, note) in [("stackful", 1e6, ""), ("os-thread", 2e3, "capped")] {
        set(&mut results, "parked", contender, Metric::RESIDENT_BYTES, vec![vec![100.0]]);
        set(&mut results, "parked", contender, Metric::MAX_LIVE, vec![vec![live]]);
        case(&mut results, "parked", contender).note = note.into();
        case(&mut results, "parked", contender).limit_reached = !note.is_empty();
    }
    let markdown = written(|path| write_markdown(&results, &[], path).unwrap());
    let (_, chart) = markdown.split_once("parked/max_live").unwrap();
    assert_says(chart, "At least 1,000,000 for stackful.");
    assert_says(chart, "\n\n- os-thread: capped.\n\n");
}

#[test]
fn allocation_charts_show_pools_and_stacks_warm_and_cold() {
    let page = published(&synthetic::full(), "index.html");
    for expected in [
        "stackless: 1 pooled block; stackful: 1 pooled block and 1 stack; async: 1 allocator call.",
        "stackless: 64 B from the pool; stackful: 96 B from the pool; async: 64 B from the allocator.",
        "blocks per operation, warm",
        "allocator calls per operation, cold",
        "When cold, 50.0 ns for stackless",
    ] {
        assert_says(&page, expected);
    }
}

#[test]
fn worker_shares_allocators_and_variants_are_shown() {
    let mut results = timed(&[("yield/2t", [10.0; 3])]);
    case(&mut results, "yield/2t", "stackful").set_worker_shares(&[0, 500]);
    set(&mut results, "yield/2t", "tokio", Metric::TIME, synthetic::steady(20.0));
    let tokio = case(&mut results, "yield/2t", "tokio");
    (tokio.allocator, tokio.variant) = ("mimalloc".into(), "LocalSet".into());
    tokio.set_worker_shares(&[40, 60]);

    let page = published(&results, "index.html");
    assert_says(&page, "on 2 threads: 100%/0% for stackful; 60%/40% for tokio.");
    assert_says(&page, "Allocator: mimalloc for tokio.");
    assert_says(&page, "Fastest variant: LocalSet for tokio.");
    assert_says(
        published(&results, "results.csv"),
        ",allocator mimalloc; variant LocalSet; worker shares 0.60 0.40\n",
    );
}

#[test]
fn an_unknown_chart_is_answered_with_those_that_exist() {
    let error = write_chart(&timed(&[("switch", [1.0; 3])]), "swich", "unwritten.svg".as_ref());
    assert_says(error.unwrap_err(), "no chart named `swich`; these results have: switch");
}
