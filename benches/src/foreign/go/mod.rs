//! Go.

use std::process::Command;

use corobench_reports::Design;

use super::embedded::{Peer, sources};
use super::protocol::{Pace, family};
use super::tools::Tool;

const GO: Tool = Tool {
    names: &["go"],
    version_arguments: &["version"],
    oldest: &[1, 23],
    install: "Go 1.23 or later (conda-forge: go)",
};

pub(super) static PEER: Peer = Peer {
    name: "go",
    language: "Go",
    design: Design::Stackful,
    description: "iter.Pull, and goroutines for tasks",
    families: family::ALL,
    sources: sources!["protocol.go", "core.go", "tasks.go", "shape.go"],
    pace: Pace::Steady,
    version: |supervisor| GO.version(supervisor),
    compiler: Some(|| {
        let mut go = GO.command()?;
        go.args(["build", "-o", "peer"]).args(PEER.sources.iter().map(|(name, _)| name));
        // Whatever module or workspace lies above the folder has nothing to do with this build.
        go.envs([("GO111MODULE", "off"), ("GOTOOLCHAIN", "local"), ("CGO_ENABLED", "0")]);
        Ok(go)
    }),
    launcher: |launch| {
        let mut peer = Command::new(launch.folder.join("peer"));
        // Collect less often, as the JVMs do with their large heaps, but within the run's memory.
        let limit = launch.supervisor.memory_limit() / 4 * 3;
        peer.env("GOGC", "400").env("GOMEMLIMIT", (limit >> 20).to_string() + "MiB");
        Ok(peer)
    },
};
