//! Where a test keeps a continuation.

use std::sync::{Arc, Mutex};

use corobench_continuation::{Body, Operation, Suspended, from_function, lock, park};

use crate::eventually;

/// Holds one value, usually a continuation. Clones share it.
#[derive(Debug)]
pub struct Slot<T>(Arc<Mutex<Option<T>>>);

impl<T> Slot<T> {
    /// An empty slot.
    #[expect(clippy::new_without_default)]
    pub fn new() -> Self {
        Self(Arc::default())
    }

    /// Fills the slot, which must be empty.
    pub fn put(&self, value: T) {
        assert!(lock(&self.0).replace(value).is_none(), "the slot was full");
    }

    /// Empties the slot, which must be full.
    #[track_caller]
    pub fn take(&self) -> T {
        lock(&self.0).take().expect("the slot is empty")
    }

    /// Empties the slot, once another thread has filled it.
    #[track_caller]
    pub fn take_when_full(&self) -> T {
        eventually(|| lock(&self.0).is_some());
        self.take()
    }
}

impl<T: 'static> Slot<Suspended<T>> {
    /// The operation that suspends, and leaves its continuation here.
    pub fn park(&self) -> impl Operation<Output = T> + use<T> {
        let slot = self.clone();
        park(move |k| slot.put(k))
    }
}

impl<T: Send + 'static> Slot<Suspended<T>> {
    /// The body that only [parks](Self::park), and ends with what it is resumed with.
    pub fn body(&self) -> impl Body<Output = T> + Send + use<T> {
        let park = self.park();
        from_function(|| park)
    }
}

impl<T> Clone for Slot<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
