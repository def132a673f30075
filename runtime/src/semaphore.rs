//! A fair suspending semaphore, and a mutex made of one.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use corobench_continuation::{Begin, Operation, suspend_or_return};

use crate::CoroutineScope;
use crate::sync::SpinLock;
use crate::wait::{Attempt, Locked, Monitor, State};

/// Lends a fixed number of [`Permit`]s, in the order in which they were asked for. A clone is another
/// handle to the same semaphore.
#[derive(Clone)]
pub struct Semaphore(Arc<Monitor<Available>>);

#[derive(Default)]
struct Available(usize);

impl State for Available {
    type Item = Permit;
    type Request = ();

    fn can_take(&self) -> bool {
        self.0 > 0
    }
}

/// One of a semaphore's permits. Dropping it gives it back, so none is lost to a cancellation.
#[must_use = "dropping the permit gives it back"]
pub struct Permit(Semaphore);

impl Semaphore {
    /// A semaphore with `permits` to lend.
    pub fn new(permits: usize) -> Self {
        Self(Arc::new(Monitor::new(Available(permits))))
    }

    /// Takes a permit, or waits for one.
    pub fn acquire(&self) -> impl Operation<Output = Permit> + Send {
        suspend_or_return(|current| {
            if let Some(permit) = self.try_acquire() {
                return Begin::Ready(Ok(permit));
            }
            if let Err(cancellation) = current.ensure_active() {
                return Begin::Ready(Err(cancellation));
            }
            let (semaphore, visit) = (self.clone(), self.0.visit(current));
            Begin::Wait(move |caller| {
                visit.take(caller, (), |available, ()| semaphore.lend(available))
            })
        })
    }

    /// Takes a permit if one is free.
    pub fn try_acquire(&self) -> Option<Permit> {
        self.lend(self.0.lock_to_take()?).ok()?.ok()
    }

    fn lend<'a>(&self, mut available: Locked<'a, Available>) -> Attempt<'a, Available, (), Permit> {
        let Some(left) = available.0.checked_sub(1) else { return Err((available, ())) };
        available.0 = left;
        Ok(Ok(Permit(self.clone())))
    }

    /// How many permits are free.
    pub fn available_permits(&self) -> usize {
        self.0.lock().0
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut available = self.0.0.lock();
        match available.next_taker() {
            Some(((), next)) => {
                drop(available);
                next.resume(Ok(Permit(self.0.clone())));
            }
            None => available.0 += 1,
        }
    }
}

/// A fair lock that suspends instead of blocking, and may be held across a suspension. It is not
/// re-entrant, and is never poisoned. A clone is another handle to the same mutex.
pub struct Mutex<T> {
    semaphore: Semaphore,
    /// Empty while a guard has the value.
    value: Arc<SpinLock<Option<Box<T>>>>,
}

/// Access to the value of a [`Mutex`], until this is dropped.
#[must_use = "dropping the guard unlocks the mutex"]
pub struct MutexGuard<T> {
    value: Option<Box<T>>,
    home: Arc<SpinLock<Option<Box<T>>>>,
    _permit: Permit,
}

impl<T: Send + 'static> Mutex<T> {
    /// An unlocked mutex.
    pub fn new(value: T) -> Self {
        Self { semaphore: Semaphore::new(1), value: Arc::new(SpinLock::new(Some(Box::new(value)))) }
    }

    /// Locks the mutex, or waits until it can.
    pub fn lock(&self) -> impl Operation<Output = MutexGuard<T>> + Send {
        let home = self.value.clone();
        self.semaphore.acquire().map_result(|permit| Ok(MutexGuard::new(home, permit?)))
    }

    /// Locks the mutex if it is free.
    pub fn try_lock(&self) -> Option<MutexGuard<T>> {
        Some(MutexGuard::new(self.value.clone(), self.semaphore.try_acquire()?))
    }
}

impl<T> Clone for Mutex<T> {
    fn clone(&self) -> Self {
        Self { semaphore: self.semaphore.clone(), value: self.value.clone() }
    }
}

impl<T> MutexGuard<T> {
    fn new(home: Arc<SpinLock<Option<Box<T>>>>, permit: Permit) -> Self {
        let value = home.lock().take();
        Self { value, home, _permit: permit }
    }
}

const HELD: &str = "whoever has the permit has the value";

impl<T> Deref for MutexGuard<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.as_ref().expect(HELD)
    }
}

impl<T> DerefMut for MutexGuard<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.value.as_mut().expect(HELD)
    }
}

impl<T> Drop for MutexGuard<T> {
    fn drop(&mut self) {
        *self.home.lock() = self.value.take();
    }
}
