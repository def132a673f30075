//! Real Kotlin as an oracle: scenarios as Kotlin source, and the traces that it prints for them.
//!
//! Printing needs nothing installed. The [`oracle`](crate::oracle) needs `kotlinc` and `java` on the PATH.
//!
//! ```
//! use corobench_conformance::{corpus, kotlin};
//!
//! let scenario = corpus::named("nested-unconfined-is-queued").unwrap();
//! assert!(kotlin::source(scenario).contains("launch(Unconfined) {"));
//! ```

mod record;
mod source;
mod toolchain;

pub use source::{program, source};
pub use toolchain::{Error, Toolchain};
