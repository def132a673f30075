//! Waits at the gate, and returns a backtrace.

use std::backtrace::Backtrace;

use corobench_continuation::Result;
use corobench_stackless::{Co, Frame, Step};

use crate::support::{Gate, Label};

pub struct Stackless(pub Gate);

impl Frame for Stackless {
    type Label = Label;
    type Output = String;
    const START: Label = Label::Start;

    #[inline(never)]
    fn step<'c>(&mut self, co: Co<'c, Self>, label: Label) -> Step<'c, Self> {
        match label {
            Label::Start => co.suspend(self.0.wait(), Label::Resumed),
            Label::Resumed(_) => co.finish(Backtrace::force_capture().to_string()),
        }
    }
}

#[inline(never)]
pub fn stackful(co: &mut corobench_stackful::Co<'_>, gate: Gate) -> Result<String> {
    co.suspend(gate.wait())?;
    Ok(Backtrace::force_capture().to_string())
}

pub async fn future(gate: Gate) -> Result<String> {
    corobench_async::suspend(gate.wait()).await?;
    Ok(Backtrace::force_capture().to_string())
}
