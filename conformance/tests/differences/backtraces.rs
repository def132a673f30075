//! A backtrace that a function of `inner`, called from `outer`, takes after it has been resumed.

mod inner;
mod outer;

use std::hint::black_box;
use std::pin::Pin;

use crate::support::start;

/// Which of the two modules are in the backtrace: by symbol or, with debug information, by file.
/// A symbol includes its type arguments, so no function that is generic over the body may resume it.
fn shown_in(backtrace: String) -> Vec<&'static str> {
    let is_shown = |module: &&str| {
        [format!("::{module}::"), format!("{module}.rs")]
            .iter()
            .any(|sign| backtrace.contains(sign))
    };
    ["inner", "outer"].into_iter().filter(is_shown).collect()
}

/// Keeps an optimised build from inlining the future into its caller.
fn opaque<T>(
    future: impl Future<Output = T> + Send + 'static,
) -> Pin<Box<dyn Future<Output = T> + Send>> {
    black_box(Box::pin(future) as _)
}

#[test]
fn stackless() {
    let backtrace = start(|gate| corobench_stackless::body(outer::Stackless(gate))).finish();
    assert_eq!(shown_in(backtrace), ["inner"]);
}

#[test]
fn stackful() {
    let backtrace = start(|gate| corobench_stackful::body(|co| outer::stackful(co, gate))).finish();
    assert_eq!(shown_in(backtrace), ["inner", "outer"]);
}

#[test]
fn r#async() {
    let backtrace = start(|gate| corobench_async::body(opaque(outer::future(gate)))).finish();
    assert_eq!(shown_in(backtrace), ["inner", "outer"]);
}
