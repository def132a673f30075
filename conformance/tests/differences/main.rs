//! The evidence for the table of differences: a module for each row, with a test for each backend.

mod page;
mod support;

mod backtraces;
mod borrowing;
mod c_callback;
mod not_send;
mod ordinary_function;
mod panic_abort;
mod platforms;
mod poisoning;
mod recursion;
mod thread_local_borrows;
mod thread_locals;
mod threads;
mod undispatched;
