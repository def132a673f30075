//! JavaScript on Node.js.

use corobench_reports::Design;

use super::embedded::{Peer, sources};
use super::protocol::{Pace, family};
use super::tools::Tool;

const NODE: Tool = Tool {
    names: &["node", "nodejs"],
    version_arguments: &["--version"],
    oldest: &[26],
    install: "Node.js 26 or later (conda-forge: nodejs)",
};

pub(super) static PEER: Peer = Peer {
    name: "js",
    language: "JavaScript",
    design: Design::Stackless,
    description: "Generators, on Node.js",
    families: &[family::BASIC],
    sources: sources!["peer.cjs"],
    pace: Pace::Jit,
    version: |supervisor| Ok(format!("Node.js {}", NODE.version(supervisor)?)),
    compiler: None,
    launcher: |launch| {
        let mut node = NODE.command()?;
        node.arg("--expose-gc").arg(launch.folder.join("peer.cjs"));
        Ok(node)
    },
};
