//! A peer whose sources are part of corobench, built with the user's own toolchain.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;

use corobench_harness::{AnyWorkload, Contender, External, Failure, ProcessResult, Supervisor};
use corobench_reports::{self as reports, Design, Role};

use super::cache;
use super::protocol::{self, Pace, family};

const BUILD_TIME_LIMIT: Duration = Duration::from_mins(10);

/// The name and text of each file, from the folder of the module that calls this.
macro_rules! sources {
    ($($name:literal),*) => { &[$(($name, include_str!($name))),*] };
}
pub(super) use sources;

/// Makes the command that compiles the sources, which are in its working folder.
type Compiler = fn() -> Result<Command, Failure>;

/// All that differs between languages.
pub(super) struct Peer {
    pub name: &'static str,
    pub language: &'static str,
    pub design: Design,
    pub description: &'static str,
    /// The [families](family) of workloads that it has, in groups.
    pub families: &'static [&'static [&'static str]],
    pub sources: &'static [(&'static str, &'static str)],
    pub pace: Pace,
    /// The toolchain's version, or a skip that says what to install.
    pub version: fn(&Supervisor) -> Result<String, Failure>,
    pub compiler: Option<Compiler>,
    /// Makes the command that starts it, to which the protocol's arguments are added.
    pub launcher: fn(&Launch) -> Result<Command, Failure>,
}

/// What a launcher may depend on.
pub(super) struct Launch<'a> {
    /// Holds the sources, and what the compiler made of them.
    pub folder: &'a Path,
    pub workload: &'a AnyWorkload,
    pub supervisor: &'a Supervisor,
}

impl Peer {
    pub(super) fn contender(&'static self) -> Contender {
        let program = Program { peer: self, version: OnceLock::new(), built: OnceLock::new() };
        let info = reports::Contender {
            name: self.name.to_owned(),
            design: self.design,
            role: Role::Peer,
            language: self.language.to_owned(),
            version: String::new(),
            description: self.description.to_owned(),
        };
        Contender::external(info, program)
    }
}

struct Program {
    peer: &'static Peer,
    /// Kept because some compilers take seconds to tell it.
    version: OnceLock<Result<String, Failure>>,
    built: OnceLock<PathBuf>,
}

impl External for Program {
    fn supports(&self, workload: &AnyWorkload) -> bool {
        self.peer.families.concat().contains(&family::of(workload))
    }

    fn read_version(&self, supervisor: &Supervisor) -> Result<String, Failure> {
        self.version.get_or_init(|| (self.peer.version)(supervisor)).clone()
    }

    fn build(&self, folder: &Path, supervisor: &Supervisor) -> Result<(), Failure> {
        let peer = self.peer;
        let compiler = peer.compiler.map(|make| make()).transpose()?;
        let inputs = (peer.sources, self.read_version(supervisor)?, format!("{compiler:?}"));
        let build_in = |folder: &Path| {
            for (name, text) in peer.sources {
                let path = folder.join(name);
                fs::write(&path, text).map_err(|error| {
                    Failure::Failed(format!("cannot write {}: {error}", path.display()))
                })?;
            }
            compiler.map_or(Ok(()), |mut compiler| {
                let supervisor = supervisor.with_timeout(BUILD_TIME_LIMIT);
                Ok(supervisor.run(compiler.current_dir(folder)).map(drop)?)
            })
        };
        let built = cache::get_or_build(cache::home(), peer.name, inputs, folder, build_in)?;
        self.built.get_or_init(|| built);
        Ok(())
    }

    fn measure(
        &self,
        workload: &AnyWorkload,
        supervisor: &Supervisor,
    ) -> Result<ProcessResult, Failure> {
        let folder = self.built.get().expect("a peer is built before it is measured");
        let command = (self.peer.launcher)(&Launch { folder, workload, supervisor })?;
        protocol::measure(command, workload, self.peer.pace, supervisor)
    }
}
