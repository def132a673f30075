//! Kotlin's `sequence { yield(…) }`, as an iterator.
//!
//! Suspension is restricted: the block may await only its [`Yielder`], and has no context. It may borrow.
//!
//! ```
//! use corobench_async::sequence::sequence;
//!
//! let words = ["stackless", "or", "stackful"];
//! let long = sequence(async |mut out| {
//!     for word in &words {
//!         if word.len() > 2 {
//!             out.yield_(word).await;
//!         }
//!     }
//! });
//! assert!(long.eq(&["stackless", "stackful"]));
//! ```

use std::cell::Cell;
use std::future::poll_fn;
use std::iter::FusedIterator;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

/// The items that `block` yields. Nothing in its future runs until the first is asked for.
pub fn sequence<T, F: Future<Output = ()>>(block: impl FnOnce(Yielder<T>) -> F) -> Sequence<T, F> {
    let item = Rc::new(Cell::new(None));
    Sequence { future: Some(Box::pin(block(Yielder(item.clone())))), item }
}

/// What a sequence's block yields through.
pub struct Yielder<T>(Rc<Cell<Option<T>>>);

impl<T> Yielder<T> {
    /// Gives `item` to the consumer, and suspends until the next is asked for.
    #[inline]
    pub fn yield_(&mut self, item: T) -> impl Future<Output = ()> {
        let mut item = Some(item);
        poll_fn(move |_| match item.take() {
            None => Poll::Ready(()),
            item => {
                self.0.set(item);
                Poll::Pending
            }
        })
    }

    /// Yields each of `items`.
    pub async fn yield_all(&mut self, items: impl IntoIterator<Item = T>) {
        for item in items {
            self.yield_(item).await;
        }
    }
}

/// See [`sequence`].
///
/// # Panics
/// `next` panics if the block suspends on anything but its [`Yielder`].
pub struct Sequence<T, F> {
    future: Option<Pin<Box<F>>>,
    item: Rc<Cell<Option<T>>>,
}

impl<T, F: Future<Output = ()>> Iterator for Sequence<T, F> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        // It is taken out so that a panic ends the sequence.
        let mut future = self.future.take()?;
        if future.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready() {
            return None;
        }
        self.future = Some(future);
        Some(self.item.take().expect("a sequence may suspend only to yield"))
    }
}

impl<T, F: Future<Output = ()>> FusedIterator for Sequence<T, F> {}
