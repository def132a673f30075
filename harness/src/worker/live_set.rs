//! Creates many live coroutines, measures their memory, and finds the limit on their number.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process;

use corobench_reports::Metric;
use corobench_supervisor::read_resident_bytes;

use super::stopwatch::{ResourceUsage, Stopwatch};
use crate::outcome::{Failure, Samples, get_panic_message};
use crate::system::{self, MemorySnapshot};

/// Mappings left unused, so that the process can still allocate and start a thread.
const RESERVED_MAPPINGS: u64 = 64;

/// The most mappings that one coroutine takes: a thread's stack and signal stack, with guards.
const MAPPINGS_PER_COROUTINE: u64 = 4;

/// Pages are too coarse to measure a set with both fewer coroutines and fewer bytes than these.
const MIN_MEASURABLE_COUNT: u64 = 1000;
const MIN_MEASURABLE_BYTES: u64 = 4 << 20;

/// Live coroutines. They are leaked, since the process exits sooner without destroying them.
#[derive(Debug)]
pub struct LiveSet<C: 'static> {
    /// The coroutines, in the order of their creation.
    pub coroutines: &'static mut [C],
    /// The limit that was reached, if there are fewer than were requested.
    pub limit: Option<Failure>,
    /// The cost of one coroutine. Empty in a timed process.
    pub memory: Samples,
}

impl<C> LiveSet<C> {
    pub(super) fn create(
        requested_count: u64,
        memory_limit: u64,
        is_measured: bool,
        mut create: impl FnMut(u64) -> C,
    ) -> Self {
        let before = is_measured.then(system::read_memory_snapshot);
        let mut coroutines = Vec::with_capacity(requested_count as usize);
        let (usage, limit) =
            grow(requested_count, memory_limit, &mut |index| coroutines.push(create(index)));
        let live_count = coroutines.len() as u64;
        let memory = before.map_or_default(|before| measure_memory(before, usage, live_count));
        Self { coroutines: coroutines.leak(), limit, memory }
    }

    /// Returns the coroutines.
    ///
    /// # Errors
    /// [`LiveSet::limit`], which skips the case, if there are fewer than were requested.
    pub fn require_all(self) -> Result<&'static mut [C], Failure> {
        self.limit.map_or(Ok(self.coroutines), Err)
    }
}

/// Stops before the limits on mappings and memory, beyond which even a panic can hang.
fn grow(
    requested_count: u64,
    memory_limit: u64,
    add: &mut dyn FnMut(u64),
) -> (ResourceUsage, Option<Failure>) {
    let (mut live_count, mut usage) = (0, ResourceUsage::default());
    while live_count < requested_count {
        let end = match compute_batch_size(live_count, memory_limit) {
            Ok(batch_size) => requested_count.min(live_count + batch_size),
            Err(limit) => return (usage, Some(limit)),
        };
        let stopwatch = Stopwatch::start();
        let result = catch_unwind(AssertUnwindSafe(|| {
            while live_count < end {
                add(live_count);
                live_count += 1;
            }
        }));
        usage += stopwatch.stop();
        if let Err(panic) = result {
            let cause = get_panic_message(&*panic);
            return (usage, Some(Failure::Skipped(format_limit(live_count, cause))));
        }
    }
    (usage, None)
}

/// The number of coroutines that can be added to `live_count` before the limits are checked again.
fn compute_batch_size(live_count: u64, memory_limit: u64) -> Result<u64, Failure> {
    let resident_bytes = read_resident_bytes(process::id()).unwrap_or(0);
    if resident_bytes > memory_limit / 5 * 4 {
        let cause = format!("more would not fit in the memory limit of {} MiB", memory_limit >> 20);
        return Err(Failure::InsufficientMemory(format_limit(live_count, &cause)));
    }
    // Near the limit, growth by an eighth stays within the fifth that the check above leaves.
    let batch_size =
        1 + if resident_bytes < memory_limit / 3 { live_count } else { live_count / 8 };
    let Some(mapping_limit) = system::read_mapping_limit() else { return Ok(batch_size) };
    // Counting mappings is slow, and unnecessary far from the limit.
    if (live_count + batch_size) * MAPPINGS_PER_COROUTINE < mapping_limit / 2 {
        return Ok(batch_size);
    }
    let used_mappings = system::count_mappings().unwrap_or(0) + RESERVED_MAPPINGS;
    match mapping_limit.saturating_sub(used_mappings) / MAPPINGS_PER_COROUTINE {
        0 => {
            let cause = format!("out of memory mappings (vm.max_map_count is {mapping_limit})");
            Err(Failure::Skipped(format_limit(live_count, &cause)))
        }
        capacity => Ok(batch_size.min(capacity)),
    }
}

fn format_limit(live_count: u64, cause: &str) -> String {
    format!("stops at {live_count} live: {cause}")
}

/// The growth of the process since `before`, and the counts of `usage`, per coroutine.
fn measure_memory(
    before: Option<MemorySnapshot>,
    usage: ResourceUsage,
    live_count: u64,
) -> Samples {
    let mut totals: Vec<_> = usage.counts().collect();
    if let Some((before, after)) = before.zip(system::read_memory_snapshot()) {
        let resident = after.resident.saturating_sub(before.resident);
        if live_count < MIN_MEASURABLE_COUNT && resident < MIN_MEASURABLE_BYTES {
            return Vec::new();
        }
        totals.extend([
            (Metric::RESIDENT_BYTES, resident),
            (Metric::PAGE_TABLE_BYTES, after.page_tables.saturating_sub(before.page_tables)),
            (Metric::RESERVED_BYTES, after.reserved.saturating_sub(before.reserved)),
            (Metric::MAPPINGS, after.mapping_count.saturating_sub(before.mapping_count)),
        ]);
    }
    let totals = totals.into_iter().filter(|_| live_count > 0);
    totals.map(|(metric, total)| (metric, vec![total as f64 / live_count as f64])).collect()
}
