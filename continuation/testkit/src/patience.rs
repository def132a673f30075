//! Waiting for other threads, without hanging if they fail.

use std::thread;
use std::time::{Duration, Instant};

/// Far longer than anything takes, even on a machine that is overloaded.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Polls for an event that gives no other sign.
#[track_caller]
pub fn eventually(mut has_happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !has_happened() {
        let waited = start.elapsed();
        assert!(waited < PATIENCE, "it never happened");
        // Prompt at first, and cheap in a wait of seconds.
        thread::sleep((waited / 16).min(Duration::from_millis(50)));
    }
}
