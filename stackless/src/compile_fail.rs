//! Programs that must not compile, since each would break a rule of threads or ownership.
//!
//! A frame that is not `Send` needs `local`:
//!
//! ```compile_fail,E0277
//! fn start(frame: impl corobench_stackless::Frame) {
//!     let _ = corobench_stackless::body(frame);
//! }
//! ```
//!
//! A callee that is not `Send` needs `call_local`:
//!
//! ```compile_fail,E0277
//! use corobench_stackless::{Co, Frame, Step};
//! fn step<F: Frame<Label = ()>>(co: Co<'_, F>, callee: impl Frame) -> Step<'_, F> {
//!     co.call(callee, drop)
//! }
//! ```
//!
//! A result that is not `Send` needs `suspend_local`:
//!
//! ```compile_fail,E0277
//! use corobench_stackless::{Co, Frame, Step};
//! fn step<F: Frame<Label = ()>>(co: Co<'_, F>) -> Step<'_, F> {
//!     co.suspend(corobench_continuation::park::<std::rc::Rc<u8>>(drop), drop)
//! }
//! ```
//!
//! A step waits once:
//!
//! ```compile_fail,E0382
//! use corobench_stackless::{Co, Frame, Step};
//! fn step<F: Frame<Label = ()>>(co: Co<'_, F>) -> Step<'_, F> {
//!     let _first = co.suspend(corobench_continuation::park::<()>(drop), drop);
//!     co.goto(())
//! }
//! ```
//!
//! A resume point is not stored, so it cannot capture:
//!
//! ```compile_fail,E0080
//! use corobench_continuation::{block_on, park};
//! use corobench_stackless::{Co, Frame, Step, body};
//! struct Captures;
//! impl Frame for Captures {
//!     type Label = u8;
//!     type Output = ();
//!     const START: u8 = 0;
//!     fn step<'c>(&mut self, co: Co<'c, Self>, label: u8) -> Step<'c, Self> {
//!         co.suspend(park::<()>(drop), move |_| label + 1)
//!     }
//! }
//! let _ = block_on(body(Captures));
//! ```
