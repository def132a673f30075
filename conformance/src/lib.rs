//! Checks a coroutine backend against Kotlin's semantics.
//!
//! A backend implements the trait of its [`style`], which makes it a [`Subject`]. One line of [`suite!`] then gives it
//! a test for each of the numbered [`rules`]. Here is one scenario on one backend:
//!
//! ```
//! use corobench_conformance::backends::Stackful;
//! use corobench_conformance::scenario::{self, Layout};
//! use corobench_conformance::{Subject, model};
//!
//! let text = r#"{"name": "nap", "layer": "structured", "main": [{"delay": 5}, {"add": 42}]}"#;
//! let nap = &scenario::parse(text, Layout::Single)?[0];
//!
//! let trace = Subject::direct::<Stackful>("stackful").trace(nap);
//! assert_eq!(trace.to_string(), "t=5 #2 a main ok 42\nt=5 #2 - end\n");
//! assert_eq!(model::run(nap).trace.difference(&trace), None);
//! # Ok::<(), scenario::Invalid>(())
//! ```
//!
//! - Programs come from [`scenario`] files, the [`corpus`], or [`generate`].
//! - What they must print was recorded from Kotlin, or comes from the [`model`] or from live Kotlin as an [`oracle`].
//! - A [`property`] judges one run. [`check`] runs them all, survives crashes, and has [`shrink`] make a failure small.

pub mod backends;
pub mod check;
pub mod corpus;
pub mod differences;
pub mod generate;
mod interpreter;
pub mod kotlin;
pub mod model;
pub mod oracle;
#[cfg(test)]
mod planted;
pub mod property;
pub mod rules;
pub mod scenario;
pub mod shrink;
pub mod style;
mod subject;
mod suite;
mod trace;

pub use subject::Subject;
#[doc(hidden)]
pub use suite::test_rule;
pub use trace::{Difference, Trace};

use std::thread;

/// Runs `work` on a thread whose stack has room for any scenario within the [limits](scenario::limits), in any build.
/// The error is the payload of its panic.
pub fn on_a_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> thread::Result<T> {
    thread::scope(|scope| {
        thread::Builder::new()
            .stack_size(64 << 20)
            .spawn_scoped(scope, work)
            .expect("a thread can be started")
            .join()
    })
}
