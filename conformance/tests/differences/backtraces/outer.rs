//! Calls its counterpart in `inner`.

use std::hint::black_box;

use corobench_continuation::Result;
use corobench_stackless::{Co, Frame, Step};

use super::{inner, opaque};
use crate::support::{Gate, Label};

pub struct Stackless(pub Gate);

impl Frame for Stackless {
    type Label = Label<String>;
    type Output = String;
    const START: Self::Label = Label::Start;

    #[inline(never)]
    fn step<'c>(&mut self, co: Co<'c, Self>, label: Self::Label) -> Step<'c, Self> {
        match label {
            Label::Start => co.call(inner::Stackless(self.0.clone()), Label::Resumed),
            Label::Resumed(backtrace) => co.finish(backtrace?),
        }
    }
}

#[inline(never)]
pub fn stackful(co: &mut corobench_stackful::Co<'_>, gate: Gate) -> Result<String> {
    black_box(inner::stackful(co, gate))
}

pub async fn future(gate: Gate) -> Result<String> {
    opaque(inner::future(gate)).await
}
