//! Failures and cancellations, as values.
#![allow(unsafe_code)]

use std::any::Any;
use std::cell::Cell;
use std::collections::HashSet;
use std::error::Error;
use std::fmt;
use std::mem::{self, ManuallyDrop};
use std::num::NonZeroUsize;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use crate::errors::{Cancelled, Panicked};
use crate::lock;

/// What a coroutine throws: Kotlin's `Throwable`, in one word.
///
/// Any `Error + Send + Sync` converts into it with `?`, and [downcasts](Self::downcast_ref) back.
/// A clone is the *same* exception: it compares equal, and shares the list of
/// [suppressed](Self::suppressed) exceptions.
///
/// ```
/// use corobench_continuation::Exception;
/// use std::num::ParseIntError;
///
/// fn parse(text: &str) -> Result<u32, Exception> {
///     Ok(text.parse()?)
/// }
/// let failure = parse("twelve").unwrap_err();
/// assert!(failure.is::<ParseIntError>());
/// assert_eq!(failure, failure.clone());
/// assert_ne!(failure, parse("twelve").unwrap_err());
/// ```
#[derive(PartialEq, Eq, Hash)]
pub struct Exception(
    /// An `Arc<Shared>` or, if odd, the serial number of a plain cancellation. Those reach every
    /// job of a tree, and this way cost neither an allocation nor a reference count.
    NonNull<Shared>,
);

struct Shared {
    error: Box<dyn Error + Send + Sync>,
    is_cancellation: bool,
    suppressed: Mutex<Vec<Exception>>,
    /// Only an exception that is on some list can be part of a cycle.
    is_listed: AtomicBool,
    is_delivered: AtomicBool,
}

/// [`Cancelled`], with the failure that caused it as its source.
#[derive(Debug)]
struct CancelledBy(Exception);

impl fmt::Display for CancelledBy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&Cancelled, f)
    }
}

impl Error for CancelledBy {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(self.0.error())
    }
}

// SAFETY: it is an integer or an `Arc<Shared>`, and `Shared` is `Send + Sync`.
unsafe impl Send for Exception {}
// SAFETY: as above.
unsafe impl Sync for Exception {}

impl Exception {
    /// A new exception that carries `error`.
    pub fn new(error: impl Error + Send + Sync + 'static) -> Self {
        let is_cancellation = (&error as &dyn Any).is::<Cancelled>();
        Self::share(Box::new(error), is_cancellation)
    }

    /// A new exception that carries only a message.
    pub fn message(text: impl Into<String>) -> Self {
        Self::share(text.into().into(), false)
    }

    /// A new plain cancellation, which downcasts to [`Cancelled`]. It allocates nothing, and so
    /// has no room for suppressed exceptions.
    pub fn cancellation() -> Self {
        const BATCH: usize = 1 << 16;
        static UNCLAIMED: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static NEXT: Cell<usize> = const { Cell::new(0) });

        let serial = match NEXT.get() {
            next if next % BATCH == 0 => UNCLAIMED.fetch_add(BATCH, Relaxed),
            next => next,
        };
        NEXT.set(serial.wrapping_add(1));
        Self(NonNull::without_provenance(NonZeroUsize::MIN | serial << 1))
    }

    /// A new cancellation that carries `reason`, like a subclass of `CancellationException`.
    pub fn cancellation_with(reason: impl Error + Send + Sync + 'static) -> Self {
        Self::share(Box::new(reason), true)
    }

    /// A new cancellation that downcasts to [`Cancelled`], and has `failure` as its [source](Self::source).
    pub fn cancellation_caused_by(failure: Exception) -> Self {
        failure.shared().inspect(|shared| shared.is_listed.store(true, Relaxed));
        Self::cancellation_with(CancelledBy(failure))
    }

    /// The [`Panicked`] failure for a payload caught by [`std::panic::catch_unwind`].
    #[cold]
    pub fn from_panic(payload: Box<dyn Any + Send>) -> Self {
        let message = match (payload.downcast_ref::<&str>(), payload.downcast_ref::<String>()) {
            (Some(text), _) => (*text).to_owned(),
            (_, Some(text)) => text.clone(),
            _ => "a value that is not text".to_owned(),
        };
        crate::contain_panic(|| drop(payload));
        Self::new(Panicked { message })
    }

    fn share(error: Box<dyn Error + Send + Sync>, is_cancellation: bool) -> Self {
        let shared = Shared {
            error,
            is_cancellation,
            suppressed: Mutex::default(),
            is_listed: false.into(),
            is_delivered: false.into(),
        };
        Self(NonNull::new(Arc::into_raw(Arc::new(shared)).cast_mut()).expect("an Arc is not null"))
    }

    #[inline]
    fn shared(&self) -> Option<&Shared> {
        // SAFETY: an even word is an `Arc` of which `self` owns one count.
        if self.0.addr().get() & 1 == 0 { Some(unsafe { self.0.as_ref() }) } else { None }
    }

    /// Whether this is a cancellation, which ends a coroutine without failing its parent.
    #[inline]
    pub fn is_cancellation(&self) -> bool {
        self.shared().is_none_or(|shared| shared.is_cancellation)
    }

    /// The error that this exception carries.
    pub fn error(&self) -> &(dyn Error + Send + Sync + 'static) {
        self.shared().map_or(&Cancelled, |shared| &*shared.error)
    }

    /// Whether the error is an `E`.
    pub fn is<E: Error + 'static>(&self) -> bool {
        self.downcast_ref::<E>().is_some()
    }

    /// The error, if it is an `E`.
    pub fn downcast_ref<E: Error + 'static>(&self) -> Option<&E> {
        let error = if self.get_causing_failure().is_some() { &Cancelled } else { self.error() };
        error.downcast_ref()
    }

    /// The source of the error. For a cancellation that a failure caused, it is that failure's error.
    pub fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.error().source()
    }

    fn get_causing_failure(&self) -> Option<&Exception> {
        self.error().downcast_ref().map(|CancelledBy(failure)| failure)
    }

    /// Records that an operation has thrown this cancellation, or that it has reached a coroutine's job.
    /// A plain cancellation records nothing.
    #[doc(hidden)]
    #[inline]
    pub fn mark_delivered(&self) {
        // Many threads may deliver the same exception, so they avoid writing to its cache line.
        if let Some(shared) = self.shared().filter(|shared| !shared.is_delivered.load(Relaxed)) {
            shared.is_delivered.store(true, Relaxed);
        }
    }

    /// Whether [`mark_delivered`](Self::mark_delivered) has recorded a delivery.
    #[doc(hidden)]
    pub fn is_delivered(&self) -> bool {
        self.shared().is_some_and(|shared| shared.is_delivered.load(Relaxed))
    }

    /// The exceptions that this one displaced, oldest first.
    pub fn suppressed(&self) -> Vec<Exception> {
        self.shared().map_or_else(Vec::new, |shared| lock(&shared.suppressed).clone())
    }

    /// Appends `other` to the suppressed list.
    ///
    /// # Errors
    /// Hands `other` back if `self` is a [plain cancellation](Self::cancellation), or would come to
    /// refer to itself, as a suppressed exception or a source, directly or through others.
    pub fn add_suppressed(&self, other: Exception) -> Result<(), Exception> {
        let Some(shared) = self.shared() else { return Err(other) };
        if *self == other || (shared.is_listed.load(Relaxed) && other.refers_to(self)) {
            return Err(other);
        }
        if let Some(listed) = other.shared() {
            listed.is_listed.store(true, Relaxed);
        }
        lock(&shared.suppressed).push(other);
        Ok(())
    }

    fn refers_to(&self, target: &Exception) -> bool {
        let (mut pending, mut seen) = (vec![self.clone()], HashSet::new());
        while let Some(next) = pending.pop() {
            if next == *target {
                return true;
            }
            if seen.insert(next.0) {
                pending.extend(next.suppressed());
                pending.extend(next.get_causing_failure().cloned());
            }
        }
        false
    }

    /// Gives up one count. A loop, because suppressed lists nest as deep as a job tree.
    ///
    /// # Safety
    /// The caller owns that count.
    #[inline(never)]
    unsafe fn release(mut next: NonNull<Shared>) {
        let mut pending = Vec::new();
        loop {
            // SAFETY: the caller, or the list that `next` came from, owned this count.
            if let Some(shared) = Arc::into_inner(unsafe { Arc::from_raw(next.as_ptr()) }) {
                let suppressed = mem::take(&mut *lock(&shared.suppressed));
                pending.extend(suppressed.into_iter().filter(|e| e.shared().is_some()));
            }
            let Some(exception) = pending.pop() else { return };
            next = ManuallyDrop::new(exception).0;
        }
    }
}

impl Clone for Exception {
    #[inline]
    fn clone(&self) -> Self {
        if self.shared().is_some() {
            // SAFETY: the word is an `Arc` that `self` keeps alive.
            unsafe { Arc::increment_strong_count(self.0.as_ptr()) };
        }
        Self(self.0)
    }
}

impl Drop for Exception {
    #[inline]
    fn drop(&mut self) {
        if self.shared().is_some() {
            // SAFETY: `self` owns one count, and is not used again.
            unsafe { Self::release(self.0) }
        }
    }
}

impl<E: Error + Send + Sync + 'static> From<E> for Exception {
    fn from(error: E) -> Self {
        Self::new(error)
    }
}

impl From<Exception> for Box<dyn Error + Send + Sync> {
    fn from(exception: Exception) -> Self {
        #[derive(Debug)]
        struct Thrown(Exception);

        impl fmt::Display for Thrown {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(&self.0, f)
            }
        }

        impl Error for Thrown {
            fn source(&self) -> Option<&(dyn Error + 'static)> {
                self.0.source()
            }
        }

        Box::new(Thrown(exception))
    }
}

impl fmt::Display for Exception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.error(), f)
    }
}

/// The message, then a line for each cause and each suppressed exception.
impl fmt::Debug for Exception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")?;
        for cause in std::iter::successors(self.source(), |&cause| cause.source()) {
            write!(f, "\n  caused by: {cause}")?;
        }
        self.suppressed().iter().try_for_each(|other| write!(f, "\n  suppressed: {other}"))
    }
}
