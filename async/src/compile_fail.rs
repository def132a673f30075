//! Programs that must not compile, since each would break a rule of threads or ownership.
//!
//! A future that is not `Send` needs `local`:
//!
//! ```compile_fail,E0277
//! fn start(future: impl Future<Output = corobench_continuation::Result<()>> + 'static) {
//!     let _ = corobench_async::body(future);
//! }
//! ```
//!
//! A body may move while it waits, so it waits only for what is `Send`:
//!
//! ```compile_fail,E0277
//! let _ = corobench_async::suspend(corobench_continuation::park::<std::rc::Rc<u8>>(drop));
//! ```
