//! How a coroutine is laid out, and the `unsafe` interface that the fastest backends are built on.
//! Most backends need only the safe [`adapter`].
//!
//! ```text
//!  Suspended / Runnable / Caller
//!      │
//!      ▼  one allocation                                     one for each callee that has suspended
//!    ┌────────────────┬───────────────┬────────────┐        ┌───────────────┐    ┌───────────────┐
//!    │ header         │ first frame   │ completion │        │ frame         │    │ frame         │
//!    │ context, home, │ link: root    │            │        │ link ─────────┼─┐  │ link ─────────┼─┐
//!    │ result, top ─┐ │ body          │            │        │ body          │ │  │ body          │ │
//!    └──────────────┼─┴───────▲───────┴────────────┘        └───────▲───────┘ │  └───────▲───────┘ │
//!                   │         └─────────────────────────────────────┼─────────┘          │         │
//!                   │                                               └────────────────────┼─────────┘
//!                   └────────────────────────────────────────────────────────────────────┘
//! ```
//!
//! A frame is any [`Body`](crate::Body): a state machine, a future, or a whole stack. A [`Link`] is a
//! frame and the function that resumes it, so a resume is one indirect call at any depth. A frame
//! that ends hands its result to its link through the loop in `Runnable::run`.
//!
//! # Rules
//!
//! `SAFETY` comments cite these by number.
//!
//! 1. A coroutine has one owner: a `Suspended`, a `Runnable`, a `Caller`, or the frame that is
//!    running. Only the owner touches it, but for the [census](crate::home::keep_census).
//! 2. The top link expects a [`Parcel`] of the type that the owning handle names.
//! 3. A coroutine that holds anything not `Send`, or expects it, is pinned. A pinned coroutine's
//!    frames, context and completion are entered, changed and dropped only on its home thread.
//! 4. A frame does not move once its body has started, unless the body says that it may.
#![allow(unsafe_code)]

pub mod adapter;
pub mod blocks;
pub(crate) mod census;
pub(crate) mod current;
pub(crate) mod frame;
pub(crate) mod handles;
mod header;
pub mod inline;
mod parcel;
pub mod prefetch;
mod request;
pub(crate) mod root;
pub(crate) mod runnable;
pub(crate) mod then;
pub mod thread_hooks;

pub use current::ContextMark;
pub use frame::{Exit, FramePtr, Link, Resume, ResumePoint, Start, Turn};
pub use parcel::Parcel;
pub use request::{Request, RequestSlot};
pub use root::Storage;

pub use crate::context::LentContext;
