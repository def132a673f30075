//! Programs that must not compile, since each would break a rule of threads or ownership.
//!
//! A body may move until it starts, so code that is not `Send` needs `local`:
//!
//! ```compile_fail,E0277
//! let shared = std::rc::Rc::new(1);
//! let _ = corobench_stackful::body(move |_| Ok(*shared));
//! ```
//!
//! A wait runs off the stack, so it cannot reach the `Co`:
//!
//! ```compile_fail,E0521
//! use corobench_continuation::{Operation, park};
//! fn wait(co: &mut corobench_stackful::Co<'_>) -> impl Operation {
//!     park::<()>(move |_| drop(co.context().clone()))
//! }
//! ```
//!
//! A scope's context cannot be borrowed across a suspension, which may end the scope:
//!
//! ```compile_fail,E0502
//! let _ = corobench_stackful::body(|co| {
//!     let context = co.context();
//!     co.suspend(corobench_continuation::park::<()>(drop))?;
//!     Ok(context.is_empty())
//! });
//! ```
//!
//! Safe code cannot make a stack that migrates:
//!
//! ```compile_fail,E0133
//! let _ = corobench_stackful::migrating(|_| Ok(()));
//! ```
//!
//! A sequence has no home to be posted to, so it stays on its thread:
//!
//! ```compile_fail,E0277
//! let items = corobench_stackful::sequence::sequence(|out| out.yield_(1));
//! std::thread::spawn(move || items.count());
//! ```
//!
//! Only a `scoped` sequence borrows:
//!
//! ```compile_fail,E0373
//! let item = 1;
//! std::mem::forget(corobench_stackful::sequence::sequence(|out| out.yield_(item)));
//! ```
//!
//! Two stacks cannot exchange their yielders:
//!
//! ```compile_fail,E0521
//! use corobench_stackful::sequence::{Yielder, scoped};
//! fn outer(first: &mut Yielder<'_, u8>) {
//!     scoped(|second| std::mem::swap(first, second), |items| items.count());
//! }
//! ```
