//! Lua.

use corobench_reports::Design;

use super::embedded::{Peer, sources};
use super::protocol::{Pace, family};
use super::tools::Tool;

const LUA: Tool = Tool {
    names: &["lua5.4", "lua"],
    version_arguments: &["-v"],
    oldest: &[5, 4],
    install: "Lua 5.4 or later (Debian: lua5.4)",
};

pub(super) static PEER: Peer = Peer {
    name: "lua",
    language: "Lua",
    design: Design::Stackful,
    description: "coroutine.wrap, in the reference interpreter",
    families: &[family::BASIC],
    sources: sources!["peer.lua"],
    pace: Pace::Steady,
    version: |supervisor| LUA.version(supervisor),
    compiler: None,
    launcher: |launch| {
        let mut lua = LUA.command()?;
        lua.arg(launch.folder.join("peer.lua"));
        Ok(lua)
    },
};
