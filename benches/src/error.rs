//! Why a command could not do its work.

use std::io;

/// Why a command could not do its work. A case that fails is no error, but a row of the results.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The measurement could not start.
    #[error(transparent)]
    Harness(#[from] corobench_harness::Error),
    /// The filter of `cargo bench` is not a regular expression.
    #[error("invalid FILTER")]
    Filter(#[source] Box<dyn std::error::Error + Send + Sync>),
    /// criterion's flags were given, but it can run none of the selected cases.
    #[error("criterion runs only Rust cases that are timed warm, and none is selected")]
    NoCriterionCase,
    /// The operating system refused something that the command needs.
    #[error("cannot {doing}")]
    System {
        /// What was refused.
        doing: &'static str,
        /// Why.
        source: io::Error,
    },
    /// The user stopped a command that has nothing to show for part of its work.
    #[error("interrupted")]
    Interrupted,
    /// A `--peer` is no peer.
    #[error(transparent)]
    Peer(#[from] crate::foreign::InvalidPeer),
    /// The conformance check could not be made.
    #[error(transparent)]
    Check(#[from] corobench_conformance::check::Error),
    /// The results could not be written.
    #[error(transparent)]
    Report(#[from] corobench_reports::Error),
}

impl Error {
    /// For `map_err`: the failure to do `doing`.
    pub(crate) fn system(doing: &'static str) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::System { doing, source }
    }
}
