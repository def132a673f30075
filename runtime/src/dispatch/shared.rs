//! The dispatchers that the whole process shares.

use std::sync::{LazyLock, Mutex, OnceLock};

use corobench_continuation::{Context, lock};

use super::{BlockingPool, Dispatcher, Pool, Task, ThreadSpawnError};

static DEFAULT_POOL: OnceLock<Pool> = OnceLock::new();

/// The shared [`Pool`], with a thread for each core and at least two.
///
/// If its threads cannot be started, a coroutine that is dispatched to it fails with
/// [`ThreadSpawnError`], and the next one tries again.
pub fn default() -> Context {
    start_default_pool().map_or_else(|_| RetryingDispatcher.into_context(), Pool::dispatcher)
}

/// The shared [`BlockingPool`], which runs up to 64 tasks at once, or one for each core if that is more.
pub fn io() -> Context {
    static POOL: LazyLock<BlockingPool> =
        LazyLock::new(|| BlockingPool::new(get_core_count().max(64)));
    POOL.dispatcher()
}

fn get_core_count() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

fn start_default_pool() -> Result<&'static Pool, ThreadSpawnError> {
    static START_LOCK: Mutex<()> = Mutex::new(());
    if let Some(pool) = DEFAULT_POOL.get() {
        return Ok(pool);
    }
    let _guard = lock(&START_LOCK);
    if let Some(pool) = DEFAULT_POOL.get() {
        return Ok(pool);
    }
    let pool = Pool::try_new(get_core_count().max(2))?;
    Ok(DEFAULT_POOL.get_or_init(|| pool))
}

/// Forwards to the default pool, in a context that was made while that could not be started.
struct RetryingDispatcher;

impl Dispatcher for RetryingDispatcher {
    fn dispatch(&self, task: Task) {
        match start_default_pool() {
            Ok(pool) => pool.inject(task),
            Err(error) => task.reject(error),
        }
    }

    fn owns_current_thread(&self) -> bool {
        DEFAULT_POOL.get().is_some_and(Pool::owns_current_thread)
    }
}
