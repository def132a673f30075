//! Ordering threads without sleeping.

use std::sync::{Arc, Condvar, Mutex};

use corobench_continuation::lock;
use corobench_testkit::PATIENCE;

/// Blocks threads until it has been counted down to zero.
#[derive(Clone)]
pub struct Latch(Arc<(Mutex<usize>, Condvar)>);

impl Latch {
    pub fn new(count: usize) -> Self {
        Self(Arc::new((Mutex::new(count), Condvar::new())))
    }

    pub fn count_down(&self) {
        *lock(&self.0.0) -= 1;
        self.0.1.notify_all();
    }

    #[track_caller]
    pub fn wait(&self) {
        let waited = self.0.1.wait_timeout_while(lock(&self.0.0), PATIENCE, |count| *count > 0);
        let timed_out = waited.unwrap_or_else(|poisoned| poisoned.into_inner()).1.timed_out();
        assert!(!timed_out, "the latch never opened");
    }

    /// Counts down, and waits for the others to.
    #[track_caller]
    pub fn meet(&self) {
        self.count_down();
        self.wait();
    }
}
