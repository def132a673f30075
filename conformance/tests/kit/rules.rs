//! The table of rules is whole, and its page is current.

use corobench_conformance::corpus;
use corobench_conformance::rules::{self, Evidence, RULES};
use std::path::Path;

#[test]
fn rules_are_numbered_without_gaps() {
    assert!(RULES.len() >= 60);
    for (group, rules) in RULES.chunk_by(|left, right| left.group() == right.group()).enumerate() {
        for (index, rule) in rules.iter().enumerate() {
            assert_eq!(rule.number(), format!("{}.{}", group + 1, index + 1));
        }
    }
}

#[test]
fn each_named_scenario_belongs_to_one_rule() {
    let mut named: Vec<&str> = Vec::new();
    for rule in RULES {
        if let Evidence::Recorded(names) = rule.evidence {
            assert!(!names.is_empty(), "{rule}");
            named.extend(names);
        }
    }
    for name in &named {
        assert_eq!(corpus::all().filter(|scenario| scenario.name == *name).count(), 1, "{name}");
        assert_eq!(named.iter().filter(|other| *other == name).count(), 1, "{name}");
    }
}

#[test]
fn the_page_of_rules_is_current() {
    // A packaged crate has no docs folder beside it.
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs");
    if docs.exists() {
        let page = std::fs::read_to_string(docs.join("rules.md")).unwrap();
        assert!(
            page.lines().eq(rules::markdown().lines()),
            "run: corobench check --list-rules > docs/rules.md"
        );
    }
}
