//! Writing a body once for several backends.

use corobench_continuation::Result;
use corobench_runtime::yield_now;
use corobench_stackless::{Co, Frame, Step};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    Stackful,
    Async,
}

pub const STYLES: [Style; 2] = [Style::Stackful, Style::Async];

/// `body!(style, [variables to clone], { code })`. In the code, `wait!(operation)` suspends and
/// `here!()` is the context.
macro_rules! body {
    ($style:expr, $code:block) => { body!($style, [], $code) };
    ($style:expr, [$($shared:ident),*], $code:block) => {{
        $(let $shared = $shared.clone();)*
        #[allow(unused_macros)]
        match $style {
            $crate::support::Style::Stackful => {
                corobench_continuation::erase_body(corobench_stackful::body(move |_co| {
                    macro_rules! wait { ($operation:expr) => {{ let next = $operation; _co.suspend(next) }} }
                    macro_rules! here { () => { _co.context().clone() } }
                    $code
                }))
            }
            $crate::support::Style::Async => {
                corobench_continuation::erase_body(corobench_async::body(async move {
                    macro_rules! wait { ($operation:expr) => { corobench_async::suspend($operation).await } }
                    macro_rules! here { () => { corobench_async::context() } }
                    $code
                }))
            }
        }
    }};
}

/// The stackless `repeat(left) { yield() }; return then()`.
pub struct Yields<F> {
    pub left: usize,
    pub then: F,
}

impl<T: 'static, F: FnMut() -> Result<T> + 'static> Frame for Yields<F> {
    type Label = Result<()>;
    type Output = T;
    const START: Result<()> = Ok(());

    fn step<'c>(&mut self, co: Co<'c, Self>, yielded: Result<()>) -> Step<'c, Self> {
        yielded?;
        let Some(left) = self.left.checked_sub(1) else { return co.finish((self.then)()?) };
        self.left = left;
        co.suspend(yield_now(), |yielded| yielded)
    }
}
