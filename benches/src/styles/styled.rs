//! Gives a backend the styles that peers have, so that both run the same forms.

use std::marker::PhantomData;

use corobench_conformance::style;
use corobench_continuation::{Exception, Result};

use super::asking::{Created, ask};
use super::{Coroutine, Direct, Futures, Style};

/// The backend `B`, for the workloads that are resumed by hand.
pub(crate) struct Backend<B>(PhantomData<B>);

impl<B: 'static> Style for Backend<B> {
    const IS_BACKEND: bool = true;
    type Error = Exception;
}

impl<B: style::Direct> Direct for Backend<B> {
    type Co<'a> = B::Co<'a>;
    type Fallible = Self;

    #[inline(always)]
    fn create(
        body: impl FnOnce(&mut Self::Co<'_>) -> Result<u64> + Send + 'static,
    ) -> impl Coroutine<Error = Exception> {
        Created::new(B::body(body))
    }

    #[inline(always)]
    fn create_with_stack(
        bytes: usize,
        body: impl FnOnce(&mut Self::Co<'_>) -> Result<u64> + Send + 'static,
    ) -> impl Coroutine<Error = Exception> {
        Created::new(B::body_on_stack(bytes, body))
    }

    #[inline(always)]
    fn ask(co: &mut Self::Co<'_>, value: u64) -> Result<u64> {
        B::suspend(co, ask(value))
    }
}

impl<B: style::Futures> Futures for Backend<B> {
    type Co = B::Co;
    type Fallible = Self;

    // Local, because the bodies are shared with peers whose futures are not `Send`.
    #[inline(always)]
    fn create<F: Future<Output = Result<u64>> + 'static>(
        body: impl FnOnce(Self::Co) -> F + 'static,
    ) -> impl Coroutine<Error = Exception> {
        Created::new(B::local(body))
    }

    #[inline(always)]
    fn ask(co: &Self::Co, value: u64) -> impl Future<Output = Result<u64>> {
        B::suspend(co, ask(value))
    }
}
