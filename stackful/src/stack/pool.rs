//! The process's free stacks, and when their memory goes back to the system.
//!
//! A free stack stays *warm*, with its pages, since reusing one is a hundred times cheaper than
//! touching a new one. It is released when too many are warm, or when it has not been needed for a
//! second or two. A slab with no stack in use or warm is unmapped.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use corobench_continuation::lock;

use super::mapping::trim_heap;
use super::slab::{Slab, Slot};
use super::{NoStack, StackSize};

/// Of each size. Shallow stacks of the default size then hold under 48 MiB, page tables included.
const MAX_WARM: usize = 10_500;
/// How many go at once, so that neighbours share a system call.
const RELEASE_BATCH: usize = 256;
const SWEEP_PERIOD: Duration = Duration::from_secs(1);
/// The default of 2 MiB would be a quarter of the usual limit on locked memory.
const SWEEPER_STACK_BYTES: usize = 128 << 10;

static POOL: Mutex<Pool> =
    Mutex::new(Pool { classes: BTreeMap::new(), has_sweeper: false, had_burst: false });

struct Pool {
    classes: BTreeMap<StackSize, Class>,
    has_sweeper: bool,
    /// Too many stacks have been warm since the pool was last cold.
    had_burst: bool,
}

/// The stacks of one size.
#[derive(Default)]
struct Class {
    /// Oldest first.
    warm: Vec<Slot>,
    /// How many of those have not been needed since the last sweep.
    unneeded: usize,
    slabs: BTreeMap<usize, Slab>,
    not_full: BTreeSet<usize>,
    /// The total over `slabs`.
    slot_count: usize,
}

/// Takes one stack, and offers `keep` up to `extra` more that are warm.
pub(super) fn take(size: StackSize, extra: usize, keep: impl FnMut(Slot)) -> Result<Slot, NoStack> {
    let mut pool = lock(&POOL);
    let class = pool.classes.entry(size).or_default();
    let Some(slot) = class.warm.pop() else { return class.take_cold(size) };
    let rest = class.warm.len().saturating_sub(extra);
    class.warm.drain(rest..).for_each(keep);
    class.unneeded = class.unneeded.min(rest);
    Ok(slot)
}

/// Takes back stacks that nothing is on.
pub(super) fn give_back(slots: &[Slot]) {
    let mut pool = lock(&POOL);
    for run in slots.chunk_by(|a, b| a.size() == b.size()) {
        let class = pool.classes.entry(run[0].size()).or_default();
        class.warm.extend(run);
        if class.warm.len() > MAX_WARM {
            class.release_oldest(RELEASE_BATCH);
            pool.had_burst = true;
        }
    }
    if !pool.has_sweeper && !slots.is_empty() {
        let sweeper =
            thread::Builder::new().name("corobench-stacks".into()).stack_size(SWEEPER_STACK_BYTES);
        pool.has_sweeper = sweeper.spawn(sweep_until_cold).is_ok();
    }
}

pub(super) fn release_all(slots: &[Slot]) {
    let mut pool = lock(&POOL);
    for &slot in slots {
        pool.classes.entry(slot.size()).or_default().warm.push(slot);
    }
    pool.classes.values_mut().for_each(|class| class.release_oldest(class.warm.len()));
}

fn sweep_until_cold() {
    loop {
        thread::sleep(SWEEP_PERIOD);
        let mut pool = lock(&POOL);
        for class in pool.classes.values_mut() {
            class.release_oldest(class.unneeded);
            class.unneeded = class.warm.len();
        }
        pool.has_sweeper = pool.classes.values().any(|class| !class.warm.is_empty());
        if !pool.has_sweeper {
            if std::mem::take(&mut pool.had_burst) {
                drop(pool);
                trim_heap();
            }
            return;
        }
    }
}

impl Class {
    fn take_cold(&mut self, size: StackSize) -> Result<Slot, NoStack> {
        if self.not_full.is_empty() {
            let slab = Slab::new(size, self.slot_count)?;
            self.slot_count += slab.slot_count();
            self.not_full.insert(slab.start());
            self.slabs.insert(slab.start(), slab);
        }
        // A new guard can be refused, so slots that have one go first. Only the newest slab lacks any.
        let guarded = self.not_full.iter().find(|start| self.slabs[start].has_cold());
        let start = *guarded.or(self.not_full.first()).expect("one has just been added");
        let slab = self.slabs.get_mut(&start).expect("it is one of the slabs");
        let slot = slab.take()?;
        if slab.is_full() {
            self.not_full.remove(&start);
        }
        Ok(slot)
    }

    fn release_oldest(&mut self, count: usize) {
        self.warm[..count].sort_unstable();
        let mut slots = &self.warm[..count];
        while let Some(first) = slots.first() {
            let (&start, slab) = self
                .slabs
                .range_mut(..first.base().get())
                .next_back()
                .expect("every slot has a slab");
            let (own, others) = slots.split_at(slots.partition_point(|&slot| slab.contains(slot)));
            if own.len() == slab.taken() {
                self.slot_count -= slab.slot_count();
                self.slabs.remove(&start);
                self.not_full.remove(&start);
            } else {
                slab.release(own);
                self.not_full.insert(start);
            }
            slots = others;
        }
        self.warm.drain(..count);
        self.unneeded = self.unneeded.saturating_sub(count);
    }
}
