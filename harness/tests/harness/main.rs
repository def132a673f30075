//! Sessions with real worker processes, each a copy of the test that started it.

mod counting;
#[cfg(target_os = "linux")]
mod faults;
mod fixtures;
mod rounds;
#[cfg(target_os = "linux")]
mod sampling;
