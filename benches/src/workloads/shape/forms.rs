//! `shape` in direct style and as steps, and the choice of its frame size.

use super::driver::Life;
use super::{FRAME_BYTES, Locals, Shape, futures};
use crate::arithmetic::scramble;
use crate::workloads::prelude::*;

/// Evaluates `$body` with the constant `$size` set to the shape's frame size.
macro_rules! with_frame_size {
    ($shape:expr, $size:ident => $body:expr) => {
        with_frame_size!($shape, $size, $body, 16 32 64 128 256 512 1024 2048 4096 8192 16384)
    };
    ($shape:expr, $size:ident, $body:expr, $($bytes:literal)*) => {
        match $shape.frame_bytes {
            $($bytes => {
                const $size: usize = $bytes;
                $body
            })*
            bytes => unreachable!("{bytes} is not a compiled frame size"),
        }
    };
}

impl Forms for Shape {
    fn direct<D: Direct>(self, bencher: &Bencher) -> MeasureResult {
        if const { D::IS_BACKEND } {
            with_frame_size!(self, N => self.drive(bencher, direct::<D, N>))
        } else {
            self.drive(bencher, direct::<D, FRAME_BYTES>)
        }
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        with_frame_size!(self, N => self.drive(bencher, steps::<S, N>))
    }

    fn futures<F: Futures>(self, bencher: &Bencher) -> MeasureResult {
        if const { F::IS_BACKEND } {
            with_frame_size!(self, N => futures::measure::<F, N>(self, bencher))
        } else {
            futures::measure::<F, FRAME_BYTES>(self, bencher)
        }
    }
}

fn direct<D: Direct, const N: usize>(shape: &Shape, life: Life) -> impl Coroutine + use<D, N> {
    #[inline(never)]
    fn descend<D: Direct, const N: usize>(
        co: &mut D::Co<'_>,
        depth: u64,
        life: &Life,
    ) -> Returned<D> {
        let mut locals = Locals::<N>::NEW;
        locals.touch();
        let mut x = life.first;
        if depth > 1 {
            x = descend::<D, N>(co, depth - 1, life)?;
        } else {
            for _ in 0..life.suspensions {
                x = match life.calls {
                    0 => scramble(D::ask(co, x)?, life.rounds),
                    calls => call::<D, N>(co, calls, life.rounds, x)?,
                };
            }
        }
        locals.touch();
        Ok(x)
    }
    #[inline(never)]
    fn call<D: Direct, const N: usize>(
        co: &mut D::Co<'_>,
        calls: u32,
        rounds: u64,
        x: u64,
    ) -> Returned<D> {
        let mut locals = Locals::<N>::NEW;
        locals.touch();
        let x = match calls {
            1 => scramble(D::ask(co, x)?, rounds),
            _ => call::<D, N>(co, calls - 1, rounds, x)?,
        };
        locals.touch();
        Ok(x.wrapping_add(1))
    }
    let depth = shape.depth;
    D::create_with_stack(shape.stack_bytes(), move |co| descend::<D, N>(co, depth, &life))
}

fn steps<S: Steps, const N: usize>(shape: &Shape, life: Life) -> impl Coroutine + use<S, N> {
    struct Descend<const N: usize> {
        locals: Locals<N>,
        depth: u64,
        life: Life,
    }
    enum At {
        Start,
        Replied(Result<u64>),
        Returned(Result<u64>),
        Ascended(Result<u64>),
    }
    impl<const N: usize> Routine for Descend<N> {
        type Label = At;
        type Output = u64;
        const START: Self::Label = At::Start;

        #[inline(always)]
        fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
            let life = &mut self.life;
            let x = match label {
                At::Start => {
                    self.locals.touch();
                    if self.depth > 1 {
                        return co.call(
                            Self { locals: Locals::NEW, depth: self.depth - 1, life: *life },
                            At::Ascended,
                        );
                    }
                    life.first
                }
                At::Replied(reply) => scramble(reply?, life.rounds),
                At::Returned(x) => x?,
                At::Ascended(x) => {
                    life.suspensions = 0;
                    x?
                }
            };
            if life.suspensions == 0 {
                self.locals.touch();
                return co.finish(x);
            }
            life.suspensions -= 1;
            match life.calls {
                0 => co.suspend(ask(x), At::Replied),
                calls => co.call(
                    Call::<N> { locals: Locals::NEW, calls, rounds: life.rounds, x },
                    At::Returned,
                ),
            }
        }
    }
    struct Call<const N: usize> {
        locals: Locals<N>,
        calls: u32,
        rounds: u64,
        x: u64,
    }
    impl<const N: usize> Routine for Call<N> {
        type Label = Label;
        type Output = u64;
        const START: Self::Label = Label::Start;

        #[inline(always)]
        fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
            self.locals.touch();
            match label {
                Label::Start if self.calls == 1 => co.suspend(ask(self.x), Label::Resumed),
                Label::Start => co.call(
                    Self { locals: Locals::NEW, calls: self.calls - 1, ..*self },
                    Label::Resumed,
                ),
                Label::Resumed(reply) if self.calls == 1 => {
                    co.finish(scramble(reply?, self.rounds).wrapping_add(1))
                }
                Label::Resumed(x) => co.finish(x?.wrapping_add(1)),
            }
        }
    }
    create::<S>(Descend::<N> { locals: Locals::NEW, depth: shape.depth, life })
}
