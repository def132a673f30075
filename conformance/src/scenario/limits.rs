//! The most that a scenario file may ask for. Past any of these it is refused.
//!
//! The first three are checked as the file is read, and the others by a dry run on the [model](crate::model).

/// Bytes in a file.
pub const FILE_BYTES: u64 = 8 << 20;
/// Characters in a name or label.
pub const NAME_LENGTH: usize = 100;
/// Lists of statements written inside one another, `main` included.
pub const NESTING: usize = 64;
/// Statements, rounds of `repeat` and elements of contexts that a run goes through.
pub const STEPS: u64 = 1_000_000;
/// Coroutines and jobs that a run creates.
pub const COROUTINES: usize = 30_000;
/// Lists of statements running inside one another, across resumes; also suppressed exceptions inside one another.
pub const DEPTH: usize = 256;
/// Bytes in the trace of a run.
pub const TRACE_BYTES: usize = 16 << 20;
/// Milliseconds of virtual time that a run lasts: about 30 years.
pub const VIRTUAL_MS: u64 = 1_000_000_000_000;
