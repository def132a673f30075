//! Measures workloads in worker processes, with paired sampling. This crate knows no particular
//! workload, backend or peer.
//!
//! - A [`Workload`] defines what to compute, and the [`Checksum`] that proves it.
//! - A [`Contender`] has [`Implementations`] of the workloads that it can express. Each sets itself
//!   up, and passes one iteration to a [`Bencher`].
//! - A [`Session`] measures the cases of a [`Plan`], and returns [`corobench_reports::Results`].
//!
//! ```no_run
//! use corobench_harness::*;
//! use corobench_reports::{self as reports, Design, Group, Role};
//!
//! #[derive(serde::Serialize, serde::Deserialize)]
//! struct Sum {
//!     n: u64,
//! }
//!
//! impl Workload for Sum {
//!     const GROUP: Group = Group::Programs;
//!     const OPERATION: &str = "One addition.";
//!
//!     fn list_instances(scale: Scale) -> Vec<Self> {
//!         vec![Self { n: scale.pick(10, 1000, 1_000_000) }]
//!     }
//!     fn name(&self) -> String {
//!         "sum".into()
//!     }
//!     fn expected(&self) -> Checksum {
//!         Checksum::one_to(self.n)
//!     }
//! }
//!
//! let implementations = Implementations::default().with(|Sum { n }, bencher| {
//!     bencher.iter(|| (1..=n).map(std::hint::black_box).map(Checksum::of).sum())
//! });
//! let (name, design, role) = ("loop".into(), Design::Baseline, Role::Peer);
//! let (language, version, description) = Default::default();
//! let info = reports::Contender { name, design, role, language, version, description };
//! let contenders = [Contender::native(info, implementations)];
//! run_worker_if_requested(&contenders);
//!
//! let workloads = AnyWorkload::list_instances::<Sum>(Scale::Default);
//! let plan = Plan::new(workloads, Effort::at(Scale::Default));
//! let results = Session::new(&contenders, &[], &plan)?.run(&mut |_| {});
//! println!("{}", reports::summary(&results));
//! # Ok::<(), Error>(())
//! ```
//!
//! # Paired sampling
//!
//! A shared machine's speed can change twofold within seconds, so a process that is timed alone
//! cannot be compared with another. In each *round*, the session starts one new worker process for
//! every contender of a workload, and pins them to one CPU. It then gives them time slices of about
//! 1 ms, in rotating order. Samples of the same *rotation* are neighbours in time, and a ratio is
//! estimated from those.
//!
//! This crate sets the program's global allocator, so that a worker can run on either
//! [`Allocator`] and count its calls.

mod allocator;
mod checksum;
mod contender;
mod effort;
mod error;
mod outcome;
mod plan;
mod protocol;
mod scale;
mod selection;
mod session;
mod system;
mod worker;
mod workload;

pub use allocator::{Allocator, is_counting};
pub use checksum::Checksum;
pub use contender::{Contender, External, Implementations, run_worker_if_requested};
pub use corobench_supervisor::Supervisor;
pub use effort::Effort;
pub use error::Error;
pub use outcome::{Failure, MeasureResult, ProcessResult, Samples};
pub use plan::Plan;
pub use scale::Scale;
pub use selection::{Pattern, Selection};
pub use session::Session;
pub use system::{read_mapping_limit, read_usable_memory};
pub use worker::{Bencher, Counter, LiveSet, ResourceUsage, Stopwatch, count_work, record_work};
pub use workload::{AnyWorkload, Method, Workload};
