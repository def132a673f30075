//! Stand-in for the real work that a program does between suspensions.

use std::hint::black_box;
use std::sync::OnceLock;
use std::time::Instant;

/// Applies `rounds` rounds of xorshift and multiply to `x`. Each round needs the one before, and
/// there is no closed form, so neither the compiler nor the CPU can shorten the chain.
#[inline]
pub(crate) fn scramble(mut x: u64, rounds: u64) -> u64 {
    for _ in 0..rounds {
        x = (x ^ (x >> 29)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    }
    x
}

/// How many rounds of [`scramble`] take `nanoseconds` on this machine.
///
/// The answer becomes a parameter of the workload, so every contender does the same rounds.
pub(crate) fn rounds_lasting(nanoseconds: u64) -> u64 {
    const TRIAL_ROUNDS: u64 = 50_000;
    static ROUND_NS: OnceLock<f64> = OnceLock::new();
    let round_ns = ROUND_NS.get_or_init(|| {
        let trial = |_| {
            let start = Instant::now();
            black_box(scramble(black_box(1), black_box(TRIAL_ROUNDS)));
            start.elapsed().as_nanos().max(1)
        };
        (0..25).map(trial).fold(u128::MAX, u128::min) as f64 / TRIAL_ROUNDS as f64
    });
    (nanoseconds as f64 / round_ns).ceil() as u64
}
