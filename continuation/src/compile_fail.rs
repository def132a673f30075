//! Programs that must not compile, since each would break a rule of threads or ownership.
//!
//! A `Caller` may be about to run something pinned, so it stays on its thread:
//!
//! ```compile_fail,E0277
//! fn send(caller: corobench_continuation::Caller<u8>) {
//!     std::thread::spawn(move || drop(caller));
//! }
//! ```
//!
//! A completion that is not `Send` needs `create_local_coroutine`:
//!
//! ```compile_fail,E0277
//! use corobench_continuation::{Body, Callback, start_coroutine};
//! fn start(body: impl Body, shared: std::rc::Rc<u8>) {
//!     start_coroutine(body, Callback(move |_| drop(shared)));
//! }
//! ```
//!
//! A wait may destroy the coroutine, so it cannot borrow from it:
//!
//! ```compile_fail,E0521
//! fn borrow(local: &u8) {
//!     let _ = corobench_continuation::park::<()>(move |_| println!("{local}"));
//! }
//! ```
//!
//! A scope may end, so its context cannot be borrowed beyond an operation:
//!
//! ```compile_fail,E0521
//! let mut kept = None;
//! let _ = corobench_continuation::adapter::with_current(|current| kept = Some(current.context()));
//! ```
//!
//! Two coroutines cannot exchange their `Current`s:
//!
//! ```compile_fail,E0521
//! use corobench_continuation::adapter::with_current;
//! with_current(|first| with_current(|second| std::mem::swap(first, second)));
//! ```
//!
//! What the adapter may move is `Send`:
//!
//! ```compile_fail,E0277
//! use corobench_continuation::adapter::{Resumable, movable};
//! fn adapt(coroutine: impl Resumable) {
//!     let _ = movable(coroutine);
//! }
//! ```
//!
//! So is what it waits for:
//!
//! ```compile_fail,E0277
//! use corobench_continuation::{adapter, park};
//! let _ = adapter::begin(park::<std::rc::Rc<u8>>(drop));
//! ```
