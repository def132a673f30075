//! The runtime's use of memory.
#![cfg(not(corobench_loom))]

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

mod allocations;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod bursts;
mod mayhem;
mod stress;
