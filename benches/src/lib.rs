//! Coroutine workloads, the peers that they are compared with, and their measurement.
//!
//! A backend that implements one of the [three styles](corobench_conformance::style) joins the
//! check, every workload and the report with one line. This is a whole bench target, to be declared
//! with `harness = false`:
//!
//! ```no_run
//! use corobench_benches::{Contender, Suite};
//! # use corobench_conformance::backends::Stackful as MyBackend;
//!
//! fn main() -> std::process::ExitCode {
//!     Suite::standard().with(Contender::direct::<MyBackend>("mine")).main()
//! }
//! ```
//!
//! # How it fits together
//!
//! - Each file in [`workloads`] defines a [`harness::Workload`], with the checksum that proves it,
//!   and holds its form in each style.
//! - A [`Suite`] has the backends, and the peers in Rust and in other languages. It measures the
//!   cases of a [`Plan`] with the [`harness`], whose worker processes are copies of the running
//!   program.
//! - The outcome is a [`corobench_reports::Results`].
//!
//! The harness sets the program's global allocator.

mod arithmetic;
mod backends;
mod commands;
mod error;
mod foreign;
mod peers;
mod styles;
mod suite;
mod targets;
pub mod workloads;

pub use backends::Contender;
pub use commands::{RunOptions, RunStatus};
pub use corobench_harness::{self as harness, Effort, Pattern, Plan, Scale, Selection};
pub use error::Error;
pub use foreign::InvalidPeer;
pub use suite::{Suite, Workload};
pub use targets::define_targets;

#[cfg(test)]
mod tests;
