//! Kotlin's `sequence { yield(…) }`, as an iterator.
//!
//! Suspension is restricted by type: a generator can yield and call, and has no context. It may borrow.
//!
//! ```
//! use corobench_stackless::sequence::{Emit, Generator, Sequence};
//!
//! struct Tree { left: Option<Box<Tree>>, value: u32, right: Option<Box<Tree>> }
//!
//! struct InOrder<'t>(Option<&'t Tree>);
//! enum Label { Left, Value, Right, End }
//!
//! impl<'t> Generator for InOrder<'t> {
//!     type Item = &'t u32;
//!     type Label = Label;
//!     const START: Label = Label::Left;
//!
//!     fn step(&mut self, label: Label) -> Emit<Self> {
//!         let Some(tree) = self.0 else { return Emit::Finish };
//!         match label {
//!             Label::Left => Emit::YieldAll(InOrder(tree.left.as_deref()), Label::Value),
//!             Label::Value => Emit::Yield(&tree.value, Label::Right),
//!             Label::Right => Emit::YieldAll(InOrder(tree.right.as_deref()), Label::End),
//!             Label::End => Emit::Finish,
//!         }
//!     }
//! }
//!
//! let leaf = |value| Some(Box::new(Tree { left: None, value, right: None }));
//! let tree = Tree { left: leaf(1), value: 2, right: leaf(3) };
//! assert!(Sequence::new(InOrder(Some(&tree))).eq(&[1, 2, 3]));
//! ```

use std::iter::FusedIterator;

/// The frame of a function that yields. For several such functions, use an enum of their frames.
pub trait Generator: Sized {
    /// What it yields.
    type Item;
    /// The places where `step` can go on.
    type Label;

    /// Where it begins.
    const START: Self::Label;

    /// Runs from `label` up to the next yield or call.
    fn step(&mut self, label: Self::Label) -> Emit<Self>;
}

/// How a step of a [`Generator`] ends.
pub enum Emit<G: Generator> {
    /// Yield the item, then go on at the label.
    Yield(G::Item, G::Label),
    /// Yield all that the callee yields, then go on at the label.
    YieldAll(G, G::Label),
    /// Go on at the label.
    Goto(G::Label),
    /// Return to the caller.
    Finish,
}

/// The items of a [`Generator`]. An item costs the same at any depth of calls.
pub struct Sequence<G: Generator> {
    running: Option<(G, G::Label)>,
    callers: Vec<(G, G::Label)>,
}

impl<G: Generator> Sequence<G> {
    /// Nothing runs until the first item is asked for.
    pub fn new(generator: G) -> Self {
        Self { running: Some((generator, G::START)), callers: Vec::new() }
    }
}

impl<G: Generator> Iterator for Sequence<G> {
    type Item = G::Item;

    #[inline]
    fn next(&mut self) -> Option<G::Item> {
        let (mut frame, mut label) = self.running.take()?;
        loop {
            (frame, label) = match frame.step(label) {
                Emit::Yield(item, next) => {
                    self.running = Some((frame, next));
                    return Some(item);
                }
                Emit::YieldAll(callee, next) => {
                    self.callers.push((frame, next));
                    (callee, G::START)
                }
                Emit::Goto(next) => (frame, next),
                Emit::Finish => self.callers.pop()?,
            };
        }
    }
}

impl<G: Generator> FusedIterator for Sequence<G> {}

impl<G: Generator> Drop for Sequence<G> {
    fn drop(&mut self) {
        // Innermost first, as on a stack.
        self.running = None;
        while self.callers.pop().is_some() {}
    }
}
