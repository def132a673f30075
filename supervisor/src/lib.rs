//! Runs child processes with a timeout, a memory limit and guaranteed clean-up.
//!
//! [`Supervisor::run`] runs a command to completion. [`Supervisor::spawn_worker`] starts a
//! long-lived [`Worker`] that exchanges one-line messages with its parent.
//!
//! Every child gets its own process group and no core dumps. The group is killed when the child is
//! no longer needed, and on Linux the child is also killed when this process dies.
//!
//! ```
//! # #[cfg(unix)] {
//! use std::{process::Command, time::Duration};
//!
//! use corobench_supervisor::{Error, Supervisor};
//!
//! let supervisor = Supervisor::default().with_timeout(Duration::from_secs(60));
//! assert_eq!(supervisor.run(Command::new("echo").arg("hello")).unwrap(), "hello\n");
//!
//! let supervisor = supervisor.with_timeout(Duration::from_millis(10));
//! assert!(matches!(supervisor.run(Command::new("sleep").arg("60")), Err(Error::TimedOut(_))));
//! # }
//! ```

mod error;
mod limits;
mod platform;
mod process;
mod run;
mod worker;

pub use error::Error;
pub use limits::Supervisor;
pub use platform::read_resident_bytes;
pub use worker::{Worker, send_to_parent};
