//! `shape` as `async` functions.
//!
//! A chain of up to [`CYCLE_LENGTH`] calls is made of distinct functions, whose futures nest with no
//! allocation. A longer chain is a recursion through those functions, as in a recursive-descent
//! parser, and boxes once per cycle. Each length has its own root, so a future is no larger than its
//! chain needs.

use std::marker::PhantomData;
use std::pin::Pin;

use super::driver::Life;
use super::{Locals, Shape};
use crate::arithmetic::scramble;
use crate::workloads::prelude::*;

/// The number of distinct functions in a chain.
const CYCLE_LENGTH: u32 = 8;

/// Evaluates `$body` with `$chain` as the type of the first cycle of a chain of `$length` calls that
/// ends in `$leaf`. Only that cycle can be partial.
macro_rules! with_chain {
    ($length:expr, $leaf:ty, $chain:ident => $body:expr) => {
        with_chain!($length, $chain, $body, Last<$leaf>, [], 0 1 2 3 4 5 6 7)
    };
    ($length:expr, $chain:ident, $body:expr, $type:ty, [$($arms:tt)*], $index:literal $($rest:literal)*) => {
        with_chain!($length, $chain, $body, Caller<$type>, [$($arms)* $index => {
            type $chain = $type;
            $body
        }], $($rest)*)
    };
    ($length:expr, $chain:ident, $body:expr, $type:ty, [$($arms:tt)*],) => {
        match ($length - 1) % CYCLE_LENGTH {
            $($arms)*
            index => unreachable!("a cycle has no function {index}"),
        }
    };
}

pub(super) fn measure<F: Futures, const N: usize>(
    shape: Shape,
    bencher: &Bencher,
) -> MeasureResult {
    match (shape.depth as u32, shape.calls as u32) {
        (1, 0) => shape.drive(bencher, create_root::<F, N, Loop<Suspend>>),
        (1, calls) => {
            with_chain!(calls, Suspend, C => shape.drive(bencher, create_root::<F, N, Loop<Calls<C>>>))
        }
        (depth, _) => {
            with_chain!(depth - 1, AnyLoop, C => shape.drive(bencher, create_root::<F, N, C>))
        }
    }
}

fn create_root<F: Futures, const N: usize, R: Function>(
    shape: &Shape,
    life: Life,
) -> impl Coroutine + use<F, N, R> {
    let cycle_count = count_boxed_cycles(shape.depth as u32 - 1);
    F::create(move |co| async move { R::call::<F, N>(&co, &life, cycle_count, life.first).await })
}

/// The cycles after the first in a chain of `length` calls.
fn count_boxed_cycles(length: u32) -> u32 {
    length.saturating_sub(1) / CYCLE_LENGTH
}

/// One `async` function of the program. Each implementing type is a distinct one.
trait Function: 'static {
    /// What each caller in a chain that ends in this function adds to the result.
    const INCREMENT: u64;

    /// `cycle_count` is the number of cycles of the chain that follow the current one.
    fn call<F: Futures, const N: usize>(
        co: &F::Co,
        life: &Life,
        cycle_count: u32,
        x: u64,
    ) -> impl Future<Output = Returned<F>>;
}

/// A function of a chain, which calls `Callee`.
struct Caller<Callee>(PhantomData<Callee>);

impl<Callee: Function> Function for Caller<Callee> {
    const INCREMENT: u64 = Callee::INCREMENT;

    async fn call<F: Futures, const N: usize>(
        co: &F::Co,
        life: &Life,
        cycle_count: u32,
        x: u64,
    ) -> Returned<F> {
        let mut locals = Locals::<N>::NEW;
        locals.touch();
        let x = not_inlined(Callee::call::<F, N>(co, life, cycle_count, x)).await?;
        locals.touch();
        Ok(x.wrapping_add(Self::INCREMENT))
    }
}

/// The last function of a cycle, which recurses into the next cycle or runs `Leaf`.
struct Last<Leaf>(PhantomData<Leaf>);

type Twice<Callee> = Caller<Caller<Callee>>;
type Cycle<Leaf> = Caller<Twice<Twice<Twice<Last<Leaf>>>>>;

impl<Leaf: Function> Function for Last<Leaf> {
    const INCREMENT: u64 = Leaf::INCREMENT;

    async fn call<F: Futures, const N: usize>(
        co: &F::Co,
        life: &Life,
        cycle_count: u32,
        x: u64,
    ) -> Returned<F> {
        let mut locals = Locals::<N>::NEW;
        locals.touch();
        let x = match cycle_count {
            0 => Leaf::call::<F, N>(co, life, 0, x).await?,
            _ => Box::pin(Cycle::<Leaf>::call::<F, N>(co, life, cycle_count - 1, x)).await?,
        };
        locals.touch();
        Ok(x.wrapping_add(Self::INCREMENT))
    }
}

/// The function at the bottom of `depth`, which runs `Body` once for each suspension.
struct Loop<Body>(PhantomData<Body>);

impl<Body: Function> Function for Loop<Body> {
    const INCREMENT: u64 = 0;

    async fn call<F: Futures, const N: usize>(
        co: &F::Co,
        life: &Life,
        _: u32,
        mut x: u64,
    ) -> Returned<F> {
        let mut locals = Locals::<N>::NEW;
        locals.touch();
        for _ in 0..life.suspensions {
            x = Body::call::<F, N>(co, life, 0, x).await?;
        }
        locals.touch();
        Ok(x)
    }
}

/// Calls the [`Loop`] for any number of calls. A loop with calls is boxed, once per coroutine:
/// otherwise every pair of `depth` and `calls` would be compiled for every frame size.
struct AnyLoop;

impl Function for AnyLoop {
    const INCREMENT: u64 = 0;

    async fn call<F: Futures, const N: usize>(
        co: &F::Co,
        life: &Life,
        _: u32,
        x: u64,
    ) -> Returned<F> {
        if life.calls == 0 {
            return not_inlined(Loop::<Suspend>::call::<F, N>(co, life, 0, x)).await;
        }
        let boxed: Pin<Box<dyn Future<Output = Returned<F>>>> = with_chain!(life.calls, Suspend, C => Box::pin(Loop::<Calls<C>>::call::<F, N>(co, life, 0, x)));
        boxed.await
    }
}

/// Calls `Chain`, the first cycle of the calls around one suspension. It has no frame of its own.
struct Calls<Chain>(PhantomData<Chain>);

impl<Chain: Function> Function for Calls<Chain> {
    const INCREMENT: u64 = 0;

    #[inline(always)]
    fn call<F: Futures, const N: usize>(
        co: &F::Co,
        life: &Life,
        _: u32,
        x: u64,
    ) -> impl Future<Output = Returned<F>> {
        not_inlined(Chain::call::<F, N>(co, life, count_boxed_cycles(life.calls), x))
    }
}

/// Suspends, and does the work on the reply. It is inlined into its caller.
struct Suspend;

impl Function for Suspend {
    const INCREMENT: u64 = 1;

    #[inline(always)]
    async fn call<F: Futures, const N: usize>(
        co: &F::Co,
        life: &Life,
        _: u32,
        x: u64,
    ) -> Returned<F> {
        Ok(scramble(F::ask(co, x).await?, life.rounds))
    }
}
