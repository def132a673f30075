//! The tests of `corobench-stackful`. Run them with `--release` too: optimisation is what breaks a
//! stack that moves between threads.

#[cfg(unix)]
mod faults;
#[cfg(unix)]
mod overflowing;
#[cfg(target_os = "linux")]
mod pool;
mod sequence;
mod stacks;
mod threads;
mod unwinding;

use corobench_continuation::{Body, Result};
use corobench_stackful::Co;
use corobench_testkit::{Act, Backend, Script};

corobench_testkit::shared_tests!(Stackful);

struct Stackful;

impl Backend for Stackful {
    const PINS_AT_START: bool = true;

    fn body(script: Script) -> impl Body<Output = u32> + Send {
        corobench_stackful::body(|co| run(co, script))
    }

    fn local(script: Script) -> impl Body<Output = u32> {
        corobench_stackful::local(|co| run(co, script))
    }
}

fn run(co: &mut Co<'_>, mut script: Script) -> Result<u32> {
    while let Some(act) = script.next_act() {
        script.accept(match act {
            Act::Suspend(operation) => co.suspend(operation),
            Act::Call(callee) => run(co, callee),
            Act::Within(scope, callee) => co.within(scope, |co| run(co, callee)),
        })?;
    }
    Ok(script.sum())
}
