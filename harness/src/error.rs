//! Why a measurement could not start.

use std::io;

/// Why a measurement could not start. A case that fails is not an error, but a row of the results.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The filters leave no case.
    #[error("{0}; `corobench list` shows the names")]
    NothingSelected(String),
    /// Two contenders or two workloads have the same name.
    #[error("there are two {kind}s named `{name}`")]
    DuplicateName {
        /// `contender` or `workload`.
        kind: &'static str,
        /// The name that they share.
        name: String,
    },
    /// A worker process tried to start a measurement of its own.
    #[error(
        "a worker process started a run: call `run_worker_if_requested` or `Suite::serve` first in `main`"
    )]
    NestedRun,
    /// The path of this program, of which workers are copies, is unknown.
    #[error("cannot find this program's executable")]
    Executable(#[source] io::Error),
}
