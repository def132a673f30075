//! Threads as the homes of pinned coroutines.
//!
//! A stack, or state that is not `Send`, must stay on its thread. Such a coroutine is *pinned* there,
//! and every entry checks that. Resumed or dropped anywhere else, it is posted to its home's mailbox.
//! Event loops serve their mailbox; a plain thread does so in [`block_on`](crate::block_on) or
//! [`run_pending`].

pub(crate) mod background;
mod mailbox;
mod registration;

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub use mailbox::{MailSubscription, Mailbox};
pub(crate) use mailbox::{RemoteMessage, is_lost};
pub use registration::guard_thread_exit;
pub(crate) use registration::{get_current_id, is_thread_exiting, with_open_mailbox};

use crate::CoroutineId;
pub use crate::raw::census::{keep_census, resident_contexts, resident_count};

/// Identifies a thread. Unlike the address of a thread-local, it is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Home(
    /// Even, so that a coroutine's header can keep a flag in the same word.
    pub(crate) NonZeroU32,
);

/// Proof that a coroutine's home has exited, so that it will never run again.
pub struct LostCoroutine(pub(crate) CoroutineId);

impl LostCoroutine {
    /// Which coroutine it was.
    pub fn id(&self) -> CoroutineId {
        self.0
    }
}

impl Home {
    /// The calling thread.
    #[inline]
    pub fn current() -> Home {
        NonZeroU32::new(get_current_id()).map_or_else(registration::register_thread, Home)
    }

    /// Whether this is the calling thread. It is false once the thread's exit has been detected.
    #[inline]
    pub fn is_current(self) -> bool {
        self.0.get() == get_current_id()
    }

    fn allocate() -> Home {
        static NEXT_ID: AtomicU32 = AtomicU32::new(2);
        let id = NEXT_ID.try_update(Relaxed, Relaxed, |id| id.checked_add(2)).ok();
        Home(id.and_then(NonZeroU32::new).expect("more than 2^31 threads have been homes"))
    }
}

/// Runs the pinned coroutines that other threads have posted to this one, and returns how many
/// there were.
pub fn run_pending() -> usize {
    Mailbox::current().serve()
}
