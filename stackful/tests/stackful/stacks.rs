//! Sizes, the high-water mark, the large stack, and what a stack costs.

use std::hint::black_box;

use corobench_continuation::{
    Callback, Continuation, Result, block_on, block_on_with, park, start_coroutine,
};
use corobench_stackful::{Builder, GuardKind, StackSize, body, on_large_stack};
use corobench_testkit::{Log, Name, PANICKED, Slot, allocations, panic_in};

#[inline(never)]
fn touch<const BYTES: usize>() {
    black_box(&mut [1u8; BYTES]);
}

#[test]
fn sizes_round_up_to_a_power_of_two_within_the_limits() {
    let asked = [0, 32 << 10, (32 << 10) + 1, 256 << 10, 1 << 30];
    let given = [32 << 10, 32 << 10, 64 << 10, 256 << 10, 1 << 30];
    assert_eq!(asked.map(|bytes| StackSize::at_least(bytes).bytes()), given);
    assert_eq!(StackSize::default().bytes(), 256 << 10);
}

#[test]
#[should_panic = "a stack cannot be larger than 1 GiB"]
fn a_size_above_the_limit_is_refused() {
    StackSize::at_least((1 << 30) + 1);
}

#[test]
fn guard_kinds_have_names() {
    let kinds = [GuardKind::Region, GuardKind::Mprotect, GuardKind::Platform];
    assert_eq!(
        kinds.map(|k| k.to_string()),
        ["MADV_GUARD_INSTALL", "mprotect", "the platform's own"]
    );
}

#[test]
fn nearly_all_of_a_stack_can_be_used() {
    let large = Builder::new().stack_size(StackSize::at_least(1 << 20)).body(|_| {
        touch::<{ 1016 << 10 }>();
        Ok(1)
    });
    assert_eq!(block_on(large), Ok(1));
}

#[test]
#[allow(unsafe_code)]
fn local_and_migrating_bodies_get_the_size_that_they_are_built_with() {
    fn deep() -> Result<()> {
        touch::<{ 512 << 10 }>();
        Ok(())
    }
    let large = Builder::new().stack_size(StackSize::at_least(1 << 20));
    assert_eq!(block_on(large.local(|_| deep())), Ok(()));
    // SAFETY: it never suspends.
    assert_eq!(block_on(unsafe { large.migrating(|_| deep()) }), Ok(()));
}

#[test]
fn the_smallest_stack_has_room_to_panic_and_to_be_destroyed() {
    let (log, small) = (Log::new(), Builder::new().stack_size(StackSize::MIN));
    assert_eq!(panic_in::<()>(block_on(small.body(|_| panic!("oops")))), "oops");
    let script = log.script("a").suspend(park(drop));
    log.start_body(small.body(|co| crate::run(co, script)));
    log.expect(&["drop a", "drop completion"]);
}

#[test]
#[cfg(target_os = "linux")]
fn the_high_water_mark_is_this_coroutines_deepest_use() {
    const DEEP: usize = 100 << 10;
    // The second round gets the stack that the first has dirtied.
    for _ in 0..2 {
        let marks = Builder::new().measured().body(|co| {
            let before = co.high_water_mark().unwrap();
            touch::<DEEP>();
            co.suspend(park(|k| k.resume(())))?;
            Ok((before, co.high_water_mark().unwrap()))
        });
        let (before, after) = block_on(marks).unwrap();
        assert!((1..8 << 10).contains(&before), "{before}");
        assert!((DEEP..DEEP + (8 << 10)).contains(&after), "{after}");
    }
    assert_eq!(block_on(body(|co| Ok(co.high_water_mark()))), Ok(None));
}

#[test]
fn a_deep_or_parallel_call_runs_on_the_large_stack() {
    fn count(depth: u32) -> u32 {
        touch::<{ 1 << 20 }>();
        if depth == 0 {
            return 1;
        }
        let (left, right) = rayon::join(|| count(depth - 1), || count(depth - 1));
        left + right
    }
    // On a worker, `join` runs its closures on the caller's stack.
    let workers =
        rayon::ThreadPoolBuilder::new().num_threads(2).stack_size(8 << 20).build().unwrap();
    let small =
        Builder::new().stack_size(StackSize::MIN).body(|_| Ok(on_large_stack(|| count(5))?));
    assert_eq!(workers.install(|| block_on(small)), Ok(32));
}

#[test]
fn the_large_stack_can_suspend_panic_and_be_destroyed() {
    let (log, k) = (Log::new(), Slot::new());
    let start = || {
        let script = log.script("a").suspend(k.park()).run(|| panic!("oops"));
        log.start_body(body(|co| on_large_stack(|| crate::run(co, script))?));
        k.take()
    };
    start().resume(1);
    log.expect(&["a got 1", "drop a", PANICKED]);
    drop(start());
    log.expect(&["drop a", "drop completion"]);
}

#[test]
fn the_body_sees_the_context() {
    let names = body(|co| Ok([Name::of(co.context()), Name::of(co.as_ref())]));
    assert_eq!(block_on_with(Name("root"), names), Ok(["root"; 2]));
}

#[test]
fn neither_a_switch_nor_a_second_coroutine_allocates() {
    let k = Slot::new();
    let run = || {
        let slot = k.clone();
        let echo = body(move |co| {
            while co.suspend(slot.park())? {}
            Ok(())
        });
        start_coroutine(echo, Callback(|result: Result<()>| result.unwrap()));
        (0..=100).for_each(|n| k.take().resume(n < 100));
    };
    run();
    assert_eq!(allocations(run), 0);
}
