//! The queue through which other threads hand pinned coroutines to their home.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::task::Waker;
use std::thread::{self, Thread};

use super::{Home, background, registration};
use crate::raw::inline;
use crate::raw::prefetch::{Queue, Queued};
use crate::raw::runnable::Undelivered;
use crate::{CoroutineId, Runnable, lock};

pub(crate) enum RemoteMessage {
    Run(Runnable, fn(Runnable)),
    Discard(Undelivered),
}

/// A thread's queue of pinned coroutines that were resumed or dropped elsewhere.
pub struct Mailbox {
    home: Home,
    thread: Thread,
    has_mail: AtomicBool,
    /// `None` once the thread has exited.
    state: Mutex<Option<State>>,
}

#[derive(Default)]
struct State {
    messages: VecDeque<RemoteMessage>,
    host_waker: Option<Waker>,
    subscribers: BTreeMap<u64, Waker>,
    subscription_count: u64,
}

static MAILBOXES: RwLock<BTreeMap<Home, Arc<Mailbox>>> = RwLock::new(BTreeMap::new());
/// These coroutines are leaked, so their ids are never used again.
static LOST_IDS: RwLock<BTreeSet<CoroutineId>> = RwLock::new(BTreeSet::new());

thread_local! {
    /// The mailbox that this thread last posted to, which avoids the lock on `MAILBOXES`.
    static LAST_TARGET: Cell<Option<Arc<Mailbox>>> = const { Cell::new(None) };
}

impl Home {
    pub(crate) fn post(self, message: RemoteMessage) {
        let last_target = LAST_TARGET.try_with(Cell::take).ok().flatten();
        let find_mailbox =
            || MAILBOXES.read().unwrap_or_else(PoisonError::into_inner).get(&self).cloned();
        let Some(mailbox) = last_target.filter(|last| last.home == self).or_else(find_mailbox)
        else {
            return message.abandon();
        };
        match mailbox.push(message) {
            Ok(()) => _ = LAST_TARGET.try_with(|last| last.set(Some(mailbox))),
            Err(message) => message.abandon(),
        }
    }
}

impl Mailbox {
    /// The calling thread's mailbox.
    pub fn current() -> Arc<Mailbox> {
        match registration::get_owner() {
            Some(owner) => owner.mailbox.clone(),
            None => Self::new(Home::current(), None),
        }
    }

    fn new(home: Home, state: Option<State>) -> Arc<Self> {
        let state = Mutex::new(state);
        Arc::new(Self { home, thread: thread::current(), has_mail: false.into(), state })
    }

    /// Whether there is anything to [serve](Self::serve). One load.
    #[inline]
    pub fn has_mail(&self) -> bool {
        self.has_mail.load(Relaxed)
    }

    /// The first mail to come since [`serve`](Self::serve) was last called unparks the thread. From now
    /// on it wakes `waker` too, for a loop that sleeps in some other way. So does mail that is there now.
    pub fn set_waker(&self, waker: Option<Waker>) {
        let host_waker = waker.clone();
        let _previous =
            lock(&self.state).as_mut().map(|state| mem::replace(&mut state.host_waker, host_waker));
        waker.filter(|_| self.has_mail()).into_iter().for_each(Waker::wake);
    }

    /// Wakes `waker` once, when there is mail, unless the subscription has been dropped by then. It is
    /// for a future that serves the mailbox when it is polled. Any number can subscribe.
    pub fn subscribe(self: Arc<Self>, waker: Waker) -> MailSubscription {
        let mut guard = lock(&self.state);
        let mut key = None;
        match &mut *guard {
            Some(state) if !self.has_mail() => {
                state.subscription_count += 1;
                state.subscribers.insert(*key.insert(state.subscription_count), waker);
                drop(guard);
            }
            Some(_) => {
                drop(guard);
                waker.wake();
            }
            None => drop(guard),
        }
        MailSubscription { mailbox: self, key }
    }

    /// Runs the mail that is there now, and returns how much that was.
    ///
    /// # Panics
    /// On any thread but its own.
    pub fn serve(&self) -> usize {
        self.take_each(RemoteMessage::handle)
    }

    /// Destroys the coroutines that are there now, for a loop that is shutting down.
    ///
    /// # Panics
    /// On any thread but its own.
    pub fn destroy_all(&self) -> usize {
        self.take_each(drop)
    }

    fn take_each(&self, handle: fn(RemoteMessage)) -> usize {
        let Some(owner) = registration::get_owner().filter(|owner| owner.mailbox.home == self.home)
        else {
            let is_own_thread = self.thread.id() == thread::current().id();
            assert!(is_own_thread, "a mailbox can only be served by its own thread");
            return 0;
        };
        // One at a time, so that a nested loop finds the rest, and a panic loses nothing.
        let message_count = owner.receive_all();
        std::iter::from_fn(|| owner.pop_message()).take(message_count).map(handle).count()
    }

    /// Returns `message` if the mailbox is closed.
    fn push(&self, message: RemoteMessage) -> Result<(), RemoteMessage> {
        let mut guard = lock(&self.state);
        let Some(state) = &mut *guard else { return Err(message) };
        state.messages.push_back(message);
        if state.messages.len() > 1 {
            return Ok(());
        }
        self.has_mail.store(true, Relaxed);
        let (host_waker, subscribers) =
            (state.host_waker.clone(), mem::take(&mut state.subscribers));
        drop(guard);
        self.thread.unpark();
        host_waker.into_iter().chain(subscribers.into_values()).for_each(Waker::wake);
        Ok(())
    }
}

/// See [`Mailbox::subscribe`].
#[must_use = "dropping the subscription ends it"]
pub struct MailSubscription {
    mailbox: Arc<Mailbox>,
    key: Option<u64>,
}

impl Drop for MailSubscription {
    fn drop(&mut self) {
        let Some(key) = self.key else { return };
        let _waker = lock(&self.mailbox.state).as_mut().map(|state| state.subscribers.remove(&key));
    }
}

impl Queued for RemoteMessage {
    fn runnable(&self) -> Option<&Runnable> {
        match self {
            Self::Run(runnable, _) => Some(runnable),
            Self::Discard(_) => None,
        }
    }
}

impl RemoteMessage {
    fn handle(self) {
        match self {
            Self::Run(runnable, run) => run(runnable),
            Self::Discard(value) => drop(value),
        }
    }

    /// Leaks a message whose home has exited.
    fn abandon(self) {
        match self {
            // Reporting the loss completes the coroutine's job, which runs its handlers.
            Self::Run(runnable, run) if inline::is_restricted() => {
                background::submit(runnable, run)
            }
            Self::Run(runnable, _) => {
                let id = runnable.id();
                runnable.lose();
                LOST_IDS.write().unwrap_or_else(PoisonError::into_inner).insert(id);
                // Any of them may be waiting for it in `block_on`.
                let mailboxes = MAILBOXES.read().unwrap_or_else(PoisonError::into_inner);
                mailboxes.values().for_each(|mailbox| mailbox.thread.unpark());
            }
            Self::Discard(value) => mem::forget(value),
        }
    }
}

pub(crate) fn is_lost(coroutine: CoroutineId) -> bool {
    LOST_IDS.read().unwrap_or_else(PoisonError::into_inner).contains(&coroutine)
}

/// The side of a mailbox that only its own thread uses.
pub(super) struct MailboxOwner {
    mailbox: Arc<Mailbox>,
    /// Messages that were taken out in one batch, so that senders do not compete for the lock with each
    /// one. They still count as being in the mailbox.
    received: RefCell<Queue<RemoteMessage>>,
}

impl MailboxOwner {
    pub fn open(home: Home) -> Self {
        let mailbox = Mailbox::new(home, Some(State::default()));
        MAILBOXES.write().unwrap_or_else(PoisonError::into_inner).insert(home, mailbox.clone());
        Self { mailbox, received: RefCell::default() }
    }

    /// Refuses further messages, and abandons those that are queued.
    pub fn close(&self) {
        MAILBOXES.write().unwrap_or_else(PoisonError::into_inner).remove(&self.mailbox.home);
        let state = lock(&self.mailbox.state).take();
        self.mailbox.has_mail.store(false, Relaxed);
        let queued = state.into_iter().flat_map(|state| state.messages);
        self.received.take().drain(..).chain(queued).for_each(RemoteMessage::abandon);
    }

    /// Returns the number of messages that are waiting.
    fn receive_all(&self) -> usize {
        let mut received = self.received.borrow_mut();
        if let Some(state) = &mut *lock(&self.mailbox.state) {
            received.append(&mut state.messages);
        }
        received.len()
    }

    fn pop_message(&self) -> Option<RemoteMessage> {
        let mut received = self.received.borrow_mut();
        if received.len() == 1
            && let Some(state) = &*lock(&self.mailbox.state)
        {
            self.mailbox.has_mail.store(!state.messages.is_empty(), Relaxed);
        }
        received.take_oldest()
    }
}
