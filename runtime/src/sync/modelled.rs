//! The primitives as loom explores them. The lock blocks, since loom could keep a spinner going for ever.

pub(crate) use loom::cell::Cell;
use loom::sync::Mutex;
pub(crate) use loom::sync::MutexGuard as Guard;
pub(crate) use loom::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize, fence};

#[derive(Default)]
pub(crate) struct Backoff(());

impl Backoff {
    pub fn wait(&mut self) {
        loom::thread::yield_now();
    }
}

pub(crate) struct SpinLock<T>(Mutex<T>);

impl<T> SpinLock<T> {
    pub fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    pub fn lock(&self) -> Guard<'_, T> {
        self.0.lock().expect("nothing panics under the lock")
    }

    pub fn get_mut(&mut self) -> &mut T {
        self.0.get_mut().expect("nothing panics under the lock")
    }
}
