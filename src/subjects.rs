//! What `--backend` can name.

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use corobench_conformance::Subject;

/// The backends, and the reference model.
pub fn all() -> Vec<Subject> {
    Subject::built_in().into_iter().chain([Subject::model()]).collect()
}

pub fn parser() -> impl TypedValueParser<Value = Subject> {
    PossibleValuesParser::new(all().iter().map(Subject::name)).try_map(|name| {
        all().into_iter().find(|subject| subject.name() == name).context("no such backend")
    })
}
