//! The pool of stacks. It belongs to the process, so each test has its own.

mod guards;
mod limits;
mod locking;
mod release;
mod reuse;
mod system;

use std::collections::HashSet;
use std::hint::black_box;

use corobench_continuation::{Callback, Continuation, Result, Suspended, park, start_coroutine};
use corobench_stackful::{Builder, StackSize};
use corobench_testkit::{Slot, process_status};

const MIB: usize = 1 << 20;

fn status(field: &str) -> usize {
    process_status(field).expect("Linux has this field")
}

/// A coroutine that has touched `BYTES` of its stack and suspended, and an address on that stack.
fn parked_on<const BYTES: usize>(size: StackSize) -> Result<(Suspended<()>, usize)> {
    thread_local!(static STARTED: Slot<Result<(Suspended<()>, usize)>> = Slot::new());
    let body = Builder::new().stack_size(size).body(|co| {
        let bytes = &mut [1u8; BYTES];
        let address = black_box(bytes).as_ptr().addr();
        co.suspend(park(move |k| STARTED.with(|s| s.put(Ok((k, address))))))
    });
    let report = |result: Result<()>| {
        if let Err(exception) = result {
            STARTED.with(|started| started.put(Err(exception)));
        }
    };
    start_coroutine(body, Callback(report));
    STARTED.with(Slot::take)
}

fn park_many<const BYTES: usize>(count: usize) -> (Vec<Suspended<()>>, HashSet<usize>) {
    (0..count).map(|_| parked_on::<BYTES>(StackSize::DEFAULT).unwrap()).unzip()
}

fn finish(parked: impl IntoIterator<Item = Suspended<()>>) {
    parked.into_iter().for_each(|k| k.resume(()));
}

/// Where `count` coroutines that were suspended together had their stacks.
fn addresses(count: usize) -> HashSet<usize> {
    let (parked, addresses) = park_many::<1>(count);
    finish(parked);
    addresses
}
