//! The contenders and the workloads of a run.

use corobench_conformance::{Subject, check};
use corobench_harness::{self as harness, AnyWorkload, Plan, Scale, Session};
use corobench_reports::Results;

use crate::backends::{self, Contender};
use crate::error::Error;
use crate::{foreign, peers, workloads};

/// The built-in workloads. Each implements the trait [`harness::Workload`].
#[derive(Debug)]
pub enum Workload {}

impl Workload {
    /// Every built-in workload of a run at `scale`, for [`Plan::new`].
    pub fn all(scale: Scale) -> Vec<AnyWorkload> {
        workloads::list_all(scale)
    }
}

/// A set of contenders to measure.
///
/// Each figure comes from new copies of the running program, which must therefore build the same
/// suite and call [`Suite::serve`] before it does anything else. [`Suite::main`] does so.
pub struct Suite {
    pub(crate) contenders: Vec<harness::Contender>,
    /// The backends among the contenders, for the conformance check.
    pub(crate) subjects: Vec<Subject>,
    pub(crate) worker_arguments: Vec<String>,
}

impl Suite {
    /// corobench's own backends, the Rust peers, and the peers in other languages.
    pub fn standard() -> Self {
        let (contenders, subjects, worker_arguments) = Default::default();
        let empty = Self { contenders, subjects, worker_arguments };
        let mut suite = backends::list_built_in().into_iter().fold(empty, Self::with);
        suite.contenders.extend(peers::list_contenders());
        suite.contenders.extend(foreign::list_contenders());
        suite
    }

    /// Adds a backend. A run does not start if two contenders have the same name.
    #[must_use]
    pub fn with(mut self, contender: Contender) -> Self {
        self.contenders.push(contender.measured);
        self.subjects.push(contender.subject);
        self
    }

    /// Adds a program for each `NAME=COMMAND`, which speaks the protocol of `docs/protocol.md`.
    ///
    /// # Errors
    /// If a program does not follow the protocol, or its name is taken.
    pub fn with_peers(mut self, arguments: &[String]) -> Result<Self, Error> {
        for argument in arguments {
            let peer = foreign::parse_custom_peer(argument)?;
            if self.contenders.iter().any(|other| other.name() == peer.name()) {
                let name = peer.name().to_owned();
                return Err(harness::Error::DuplicateName { kind: "contender", name }.into());
            }
            self.contenders.push(peer);
        }
        Ok(self)
    }

    /// Sets the arguments that make a copy of this program reach [`Suite::serve`], such as the
    /// name of a test. There are none by default.
    #[must_use]
    pub fn with_worker_arguments(self, arguments: impl IntoIterator<Item = String>) -> Self {
        Self { worker_arguments: arguments.into_iter().collect(), ..self }
    }

    /// If this process is a worker of a run, does that work and exits. Otherwise returns at once.
    pub fn serve(&self) {
        check::serve(&self.subjects);
        harness::run_worker_if_requested(&self.contenders);
    }

    /// Measures the cases of `plan`. It neither checks conformance nor writes a report.
    ///
    /// # Errors
    /// If the plan selects nothing, or two contenders have the same name.
    pub fn measure(&self, plan: &Plan) -> Result<Results, Error> {
        Ok(add_build_info(self.create_session(plan)?.run(&mut |_| {})))
    }

    pub(crate) fn create_session<'a>(&'a self, plan: &'a Plan) -> Result<Session<'a>, Error> {
        Ok(Session::new(&self.contenders, &self.worker_arguments, plan)?)
    }
}

/// Completes the environment, of which the harness knows only the machine.
pub(crate) fn add_build_info(mut results: Results) -> Results {
    results.environment.guard = corobench_stackful::guard_kind().to_string();
    results.environment.compiler = env!("BUILD_COMPILER").to_owned();
    results.environment.flags = env!("BUILD_FLAGS").to_owned();
    results
}
