//! What the commands `run`, `list` and `advise`, and `cargo bench`, do.

mod advise;
mod bench;
mod conformance;
mod list;
mod options;
mod run;
mod signals;
mod target_directory;

pub use options::RunOptions;
pub use run::RunStatus;
