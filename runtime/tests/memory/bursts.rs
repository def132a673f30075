//! The memory of a burst of coroutines goes back to the system.

use corobench_async::{body, context, suspend};
use corobench_runtime::{
    Capacity, Channel, CoroutineScope, dispatch, run_blocking_with, yield_now,
};
use corobench_testkit::{eventually, isolated, process_status};

const COROUTINE_COUNT: usize = 200_000;

fn assert_memory_is_returned(create_dispatcher: fn() -> corobench_continuation::Context) {
    isolated(|| {
        let get_resident_bytes = || process_status("RssAnon").unwrap();
        let (started, gate) =
            (Channel::new(Capacity::Unlimited), Channel::<()>::new(Capacity::Rendezvous));
        let burst = body(async move {
            // Allocations that outlive the burst, and keep the allocator from shrinking its heaps.
            let mut survivors = Vec::new();
            for index in 0..COROUTINE_COUNT {
                let (started, gate) = (started.clone(), gate.clone());
                context().launch(body(async move {
                    let state = [0u8; 512];
                    suspend(started.send(())).await?;
                    suspend(gate.next()).await?;
                    std::hint::black_box(&state);
                    Ok(())
                }));
                survivors.extend((index % 1000 == 999).then(|| vec![0u8; 600]));
            }
            for _ in 0..COROUTINE_COUNT {
                suspend(started.receive()).await?;
            }
            suspend(yield_now()).await?;
            let peak_bytes = get_resident_bytes();
            gate.close();
            Ok((peak_bytes, survivors))
        });
        let (peak_bytes, _survivors) = run_blocking_with(create_dispatcher(), burst).unwrap();
        eventually(|| get_resident_bytes() < peak_bytes / 4);
    });
}

#[test]
fn after_a_burst_on_the_pool() {
    assert_memory_is_returned(dispatch::default);
}

#[test]
fn after_a_burst_in_run_blocking() {
    assert_memory_is_returned(corobench_continuation::Context::empty);
}
