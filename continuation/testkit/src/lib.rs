//! Fixtures for the tests of the library crates, and the tests that the backends share.
//!
//! A test reads as a trace: after each step it states everything that has happened since the last.
//!
//! ```
//! use corobench_continuation::Continuation;
//! use corobench_testkit::{Adapted, Log, Slot};
//!
//! let (log, k) = (Log::new(), Slot::new());
//! log.start::<Adapted>(log.script("a").suspend(k.park()));
//! log.expect(&[]);
//! k.take().resume(1);
//! log.expect(&["a got 1", "drop a", "done 1"]);
//! ```
//!
//! Recorded Kotlin traces cover what Kotlin defines. These cover what only Rust has: panics, drops,
//! threads that own things, and memory.

mod backend;
mod elements;
mod erased;
mod failures;
mod isolation;
mod log;
mod memory;
mod patience;
mod script;
pub mod shared;
mod slot;

pub use backend::{Adapted, Backend};
pub use elements::{Enclosure, Holds, Name, Queue};
pub use erased::{AnyOperation, BoxedWait, boxed};
pub use failures::{PANICKED, boom, panic_in, panic_message};
pub use isolation::{elsewhere, in_child, isolated, isolated_with, on_small_thread};
pub use log::{Log, OnDrop};
pub use memory::{allocations, allocations_so_far, bytes_kept, live_bytes, process_status};
pub use patience::{PATIENCE, eventually};
pub use script::{Act, Script};
pub use slot::Slot;
