//! C++, with the language's stackless coroutines and with Boost's stacks.

use std::process::Command;

use corobench_harness::{Failure, Supervisor};
use corobench_reports::Design;

use super::embedded::{Launch, Peer, sources};
use super::protocol::{Pace, family};
use super::tools::Tool;

const COMPILER: Tool = Tool {
    names: &["g++", "clang++"],
    version_arguments: &["--version"],
    oldest: &[11],
    install: "a C++20 compiler (Debian: g++)",
};

pub(super) static CPP20: Peer = Peer {
    name: "cpp20",
    language: "C++",
    design: Design::Stackless,
    description: "C++20 coroutines, with symmetric transfer",
    families: &[family::BASIC],
    sources: sources!["driver.hpp", "cpp20.cpp"],
    pace: Pace::Steady,
    version: |supervisor| COMPILER.version(supervisor),
    compiler: Some(|| compiler(&["cpp20.cpp"])),
    launcher,
};

pub(super) static BOOST: Peer = Peer {
    name: "boost",
    language: "C++",
    design: Design::Stackful,
    description: "Boost.Context's fibers, on its default stacks, which have no guard page",
    families: &[family::BASIC],
    sources: sources!["driver.hpp", "boost.cpp"],
    pace: Pace::Steady,
    version: boost_version,
    compiler: Some(|| compiler(&["boost.cpp", "-lboost_context"])),
    launcher,
};

fn compiler(inputs: &[&str]) -> Result<Command, Failure> {
    let mut compiler = COMPILER.command()?;
    compiler.args(["-std=c++20", "-O3", "-DNDEBUG", "-o", "peer"]).args(inputs);
    Ok(compiler)
}

fn launcher(launch: &Launch) -> Result<Command, Failure> {
    Ok(Command::new(launch.folder.join("peer")))
}

/// Asks the preprocessor, which knows where this machine keeps its headers.
fn boost_version(supervisor: &Supervisor) -> Result<String, Failure> {
    let compiler = COMPILER.version(supervisor)?;
    let mut preprocessor = COMPILER.command()?;
    preprocessor.args(["-E", "-dM", "-x", "c++", "-include", "boost/context/fiber.hpp"]);
    preprocessor.args(["-include", "boost/version.hpp", "-"]);
    let macros = match supervisor.run(&mut preprocessor).map_err(Failure::from) {
        Err(Failure::Failed(_)) => String::new(),
        other => other?,
    };
    let version = macros.lines().find_map(|line| line.strip_prefix("#define BOOST_LIB_VERSION "));
    let version = version.ok_or_else(|| {
        Failure::Skipped(
            "Boost.Context is missing: install it (Debian: libboost-context-dev)".into(),
        )
    })?;
    Ok(format!("Boost {}, {compiler}", version.trim_matches('"').replace('_', ".")))
}
