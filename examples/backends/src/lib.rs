//! Two other coroutine libraries as corobench backends, on public API alone. Copy whichever is
//! nearer to your own; `docs/backends.md` explains each step.
//!
//! ```
//! use corobench_conformance::style::Direct;
//! use corobench_continuation::{Continuation, block_on, park};
//! use corobench_example_backends::OnGenerator;
//!
//! let body = OnGenerator::body(|co| OnGenerator::suspend(co, park(|k| k.resume(42))));
//! assert_eq!(block_on(body), Ok(42));
//! ```

mod on_genawaiter;
mod on_generator;

pub use on_genawaiter::OnGenawaiter;
pub use on_generator::OnGenerator;
