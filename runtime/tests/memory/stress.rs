//! Rounds of [mayhem](crate::mayhem) on a pool. Memory is counted for the whole process, so each test
//! has its own.
//!
//! ```text
//! cargo test --release -p corobench-runtime --test memory -- --ignored --nocapture
//! ```
//!
//! `COROBENCH_SEED` chooses the seed, and `COROBENCH_SOAK_SECONDS` the length of the soak.

use std::env;
use std::time::Instant;

use corobench_continuation::raw::blocks;
use corobench_runtime::CoroutineScope;
use corobench_runtime::dispatch::{BlockingPool, Pool};
use corobench_testkit::{live_bytes, process_status};
use fastrand::Rng;

use crate::mayhem::{self, Tally};
use crate::support::*;

const ROUND: usize = 5000;
const WORKERS: usize = 4;
/// For queues that have grown, and garbage that the work-stealing ones have not collected yet.
const SLACK: i64 = 128 << 10;

fn setting(name: &str, default: u64) -> u64 {
    env::var(name)
        .map_or(default, |text| text.parse().unwrap_or_else(|error| panic!("{name}: {error}")))
}

/// The threads that rounds run on.
struct Site {
    pool: Pool,
    io: BlockingPool,
    rng: Rng,
}

impl Site {
    fn new() -> Self {
        let rng = Rng::with_seed(setting("COROBENCH_SEED", 1));
        Self { pool: Pool::new(WORKERS), io: BlockingPool::new(WORKERS), rng }
    }

    fn round(&mut self) -> Tally {
        mayhem::round(&self.pool, &self.io, ROUND, &mut self.rng)
    }

    /// The live bytes once every thread has emptied its cache of blocks.
    fn bytes_in_use(&self) -> i64 {
        let everyone = Latch::new(2 * WORKERS);
        let places = [self.pool.dispatcher(), self.io.dispatcher()];
        let mut trims = Vec::from_iter(places.iter().cycle().take(2 * WORKERS).map(|place| {
            place.async_(body!(Style::Async, [everyone], {
                everyone.meet();
                blocks::trim();
                Ok(())
            }))
        }));
        trims.push(on_the_timer_thread(body!(Style::Async, {
            blocks::trim();
            Ok(())
        })));
        trims.into_iter().for_each(|trim| outcome(&trim).unwrap());
        blocks::trim();
        live_bytes()
    }
}

fn stress(coroutines: usize) {
    let report = isolated(|| {
        let mut site = Site::new();
        site.round();
        let before = site.bytes_in_use();
        let rounds = Vec::from_iter((0..coroutines / ROUND).map(|_| site.round()));
        let tally: Tally = [0, 1, 2].map(|ending| rounds.iter().map(|round| round[ending]).sum());
        let after = site.bytes_in_use();
        eprintln!("completed, cancelled, failed: {tally:?}; bytes in use: {before}, then {after}");
        assert_eq!(tally.iter().sum::<usize>(), coroutines);
        assert!(tally.iter().all(|&count| count > coroutines / 50), "an ending is rare");
        assert!(after <= before + SLACK);
    });
    print!("{report}");
}

#[test]
fn twenty_thousand_coroutines_each_end_once() {
    stress(20_000);
}

#[test]
#[ignore = "needs a release build"]
fn a_million_coroutines_each_end_once() {
    stress(1_000_000);
}

#[test]
#[ignore = "takes ten minutes"]
fn a_soak_keeps_memory_flat() {
    /// The peak includes ten threads' caches of blocks, which fill as fast as the machine allows.
    const RESIDENT_SLACK: usize = 32 << 20;

    let report = isolated(|| {
        let mut site = Site::new();
        let quarter = ms(setting("COROBENCH_SOAK_SECONDS", 600) * 250);
        let [first, .., last] = [(); 4].map(|()| {
            let (start, mut coroutines, mut resident) = (Instant::now(), 0, 0);
            while coroutines == 0 || start.elapsed() < quarter {
                coroutines += site.round().iter().sum::<usize>();
                resident = resident.max(process_status("VmRSS").unwrap_or(0));
            }
            let in_use = site.bytes_in_use();
            eprintln!("{coroutines} coroutines; bytes in use: {in_use}; most resident: {resident}");
            (in_use, resident)
        });
        assert!(last.0 <= first.0 + SLACK && last.1 <= first.1 + RESIDENT_SLACK);
    });
    print!("{report}");
}
