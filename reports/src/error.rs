//! What can go wrong in reading results and writing reports.

use std::io;
use std::path::{Path, PathBuf};

/// A failure to read results or to write a report. Its message names the file and the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The operating system refused.
    #[error("cannot {action} {}: {cause}", path.display())]
    Io {
        /// What was tried, as a verb.
        action: &'static str,
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// A file does not hold results that this version can read.
    #[error("{}: {cause}", path.display())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// The place in it, and what is wrong there.
        cause: String,
    },
    /// Writing would replace someone else's file.
    #[error("{} was not written by this version of corobench; move it, or write elsewhere", .0.display())]
    Foreign(PathBuf),
    /// The results have no chart of that name.
    #[error("there is no chart named `{name}`; these results have: {}", available.join(", "))]
    NoChart {
        /// The name that was asked for.
        name: String,
        /// The charts that there are.
        available: Vec<String>,
    },
}

impl Error {
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.to_owned(), cause }
    }
}
