//! A fixed loop whose time records the speed that the machine had.

use std::hint::black_box;
use std::time::Instant;

const STEP_COUNT: u32 = 20_000;

/// The nanoseconds of one step, measured over about 50 µs after a warm-up.
pub(super) fn time_reference_loop() -> f64 {
    run_steps(STEP_COUNT / 4);
    let start = Instant::now();
    run_steps(STEP_COUNT);
    start.elapsed().as_nanos() as f64 / f64::from(STEP_COUNT)
}

/// Independent chains make this limited by the core's throughput, as a coroutine switch is. A
/// single dependent chain hardly slows down when another hardware thread shares the core.
#[inline(never)]
fn run_steps(step_count: u32) {
    let mut lanes = black_box([1_u64, 2, 3, 4, 5, 6, 7, 8]);
    for step in 0..u64::from(black_box(step_count)) {
        for (rotation, lane) in (1..).zip(&mut lanes) {
            *lane = (*lane ^ step).rotate_left(rotation).wrapping_add(step);
        }
    }
    black_box(lanes);
}
