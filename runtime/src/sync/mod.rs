//! What jobs, waits and the pool's queues synchronise with. `--cfg corobench_loom` swaps it for loom's models.

#[cfg_attr(corobench_loom, path = "modelled_membarrier.rs")]
pub(crate) mod membarrier;
#[cfg_attr(not(corobench_loom), path = "real.rs")]
#[cfg_attr(corobench_loom, path = "modelled.rs")]
mod primitives;

pub(crate) use primitives::{
    AtomicBool, AtomicU8, AtomicUsize, Backoff, Cell, Guard, SpinLock, fence,
};
