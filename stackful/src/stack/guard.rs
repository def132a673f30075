//! Makes the page below each stack fault: with a guard region where that works, otherwise with `mprotect`.

use std::ops::Range;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::mapping::{Mapping, PAGE};
use super::{GuardKind, NoStack};

/// Linux's values. libc lacks the second, and defines the first only for Linux.
const MADV_POPULATE_READ: libc::c_int = 22;
const MADV_GUARD_INSTALL: libc::c_int = 102;

/// The guard regions that are installed together, and share the cost of one verification.
const REGION_BATCH_SIZE: usize = 16;

/// Mappings left for threads and the heap: without any, even a panic hangs.
const SPARE_MAPPINGS: usize = 4096;

/// The `mprotect` guards of the process.
static MPROTECT_COUNT: AtomicUsize = AtomicUsize::new(0);

static MAX_MPROTECT_COUNT: LazyLock<usize> = LazyLock::new(|| {
    let limit = std::fs::read_to_string("/proc/sys/vm/max_map_count")
        .ok()
        .and_then(|text| text.trim().parse().ok());
    limit.map_or(usize::MAX, |mappings: usize| mappings.saturating_sub(SPARE_MAPPINGS) / 2)
});

static ARE_REGIONS_ENABLED: LazyLock<bool> = LazyLock::new(|| {
    cfg!(target_os = "linux")
        && std::env::var_os("COROBENCH_GUARD").is_none_or(|value| value != "mprotect")
});

/// How new stacks are guarded. It can change while the process runs: locked memory has no guard regions.
pub fn guard_kind() -> GuardKind {
    if Mapping::new(*PAGE).is_ok_and(|probe| install_regions(&probe, *PAGE, 0..1)) {
        GuardKind::Region
    } else {
        GuardKind::Mprotect
    }
}

/// Installs a guard region on the first page of each of `slots`, and returns whether they fault.
///
/// Success proves nothing: emulators and seccomp filters accept the advice and ignore it. So the
/// kernel is asked to read the last page, which must fail with `EFAULT`.
fn install_regions(mapping: &Mapping, stride: usize, mut slots: Range<usize>) -> bool {
    let advise = |slot, advice| mapping.advise(get_guard_range(stride, slot), advice);
    let last_slot = slots.end - 1;
    *ARE_REGIONS_ENABLED
        && slots.all(|slot| advise(slot, MADV_GUARD_INSTALL).is_ok())
        && advise(last_slot, MADV_POPULATE_READ)
            .is_err_and(|error| error.raw_os_error() == Some(libc::EFAULT))
}

fn get_guard_range(stride: usize, slot: usize) -> Range<usize> {
    slot * stride..slot * stride + *PAGE
}

/// The guards of one slab, which are installed on demand from its first slot upwards.
#[derive(Default)]
pub(super) struct Guards {
    /// The slots below this index have a guard.
    guarded_count: usize,
    mprotect_count: usize,
}

impl Guards {
    /// Ensures that `slot` and every slot below it have a guard.
    pub fn install(
        &mut self,
        mapping: &Mapping,
        stride: usize,
        slot: usize,
    ) -> Result<(), NoStack> {
        while self.guarded_count <= slot {
            let batch_end = (self.guarded_count + REGION_BATCH_SIZE).min(mapping.len / stride);
            // Regions are not tried again in a slab where they have failed.
            if self.mprotect_count == 0
                && install_regions(mapping, stride, self.guarded_count..batch_end)
            {
                self.guarded_count = batch_end;
                continue;
            }
            if MPROTECT_COUNT.load(Relaxed) >= *MAX_MPROTECT_COUNT {
                return Err(NoStack::MappingLimit(*MAX_MPROTECT_COUNT));
            }
            mapping.protect(get_guard_range(stride, self.guarded_count))?;
            MPROTECT_COUNT.fetch_add(1, Relaxed);
            self.mprotect_count += 1;
            self.guarded_count += 1;
        }
        Ok(())
    }
}

impl Drop for Guards {
    fn drop(&mut self) {
        MPROTECT_COUNT.fetch_sub(self.mprotect_count, Relaxed);
    }
}
