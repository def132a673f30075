//! Fixtures. Nothing here orders events by sleeping, and every wait gives up rather than hang.
#![allow(dead_code, unused_imports, reason = "each test binary uses a part")]

#[macro_use]
mod styles;
mod held;
mod latch;
mod log;
mod outcomes;
mod threads;

use std::time::Duration;

pub use corobench_testkit::{
    BoxedWait, PATIENCE, Slot, boxed, elsewhere, eventually, isolated, on_small_thread, panic_in,
};
pub use held::Held;
pub use latch::Latch;
pub use log::{Log, Value};
pub use outcomes::{Bomb, fail, is_cancellation, message, outcome, result, result_now};
pub use styles::{STYLES, Style, Yields};
pub use threads::{on_every_worker, on_the_timer_thread, thread_name, threaded};

/// For timers that are never meant to fire.
pub const AGES: Duration = Duration::from_secs(1_000_000);

pub const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}
