//! Peers in other languages. Each is a program that speaks the protocol of `docs/protocol.md`.
//!
//! A folder per language holds its sources and says how to build and start them.

mod cache;
mod clojure;
mod cpp;
mod custom;
mod embedded;
mod go;
mod java;
mod js;
mod jvm;
mod kotlin;
mod lua;
mod protocol;
mod tools;

use corobench_harness::Contender;
pub use custom::InvalidPeer;
pub(crate) use custom::parse_custom_peer;

pub(crate) fn list_contenders() -> [Contender; 8] {
    [
        &kotlin::PEER,
        &go::PEER,
        &java::PEER,
        &cpp::CPP20,
        &cpp::BOOST,
        &lua::PEER,
        &js::PEER,
        &clojure::PEER,
    ]
    .map(embedded::Peer::contender)
}
