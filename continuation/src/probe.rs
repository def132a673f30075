//! Hooks for debuggers and profilers.

use std::fmt;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use crate::{Context, contain_panic, lock};

/// Tells live coroutines apart. It may be used again once its coroutine has ended.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CoroutineId(pub(crate) NonZeroUsize);

impl fmt::Debug for CoroutineId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "coroutine@{:x}", self.0)
    }
}

/// A step in a coroutine's life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProbeEvent {
    /// It has been made, and has not run.
    Created,
    /// It is about to run, for the first time or after a suspension.
    Resumed,
    /// It has stopped running. Calls and operations that are ready at once do not count.
    Suspended,
    /// It is about to call its completion, or is being destroyed.
    Completed,
}

type Hook = dyn Fn(ProbeEvent, CoroutineId, &Context) + Send + Sync;

static HOOKS: Mutex<Option<Arc<[Arc<Hook>]>>> = Mutex::new(None);
static ANY_INSTALLED: AtomicBool = AtomicBool::new(false);

/// An installed hook. Dropping it removes the hook.
///
/// A hook sees, on all threads, the coroutines that were created while some hook was installed.
/// Others pay nothing: their check for hooks is part of one that they make anyway.
#[must_use = "dropping the probe removes it"]
pub struct Probe(Arc<Hook>);

impl Probe {
    /// Starts calling `hook`.
    pub fn install(
        hook: impl Fn(ProbeEvent, CoroutineId, &Context) + Send + Sync + 'static,
    ) -> Self {
        let hook: Arc<Hook> = Arc::new(hook);
        edit_hooks(|hooks| hooks.push(hook.clone()));
        Self(hook)
    }
}

impl Drop for Probe {
    fn drop(&mut self) {
        edit_hooks(|hooks| hooks.retain(|hook| !Arc::ptr_eq(hook, &self.0)));
    }
}

fn edit_hooks(edit: impl FnOnce(&mut Vec<Arc<Hook>>)) {
    let mut installed = lock(&HOOKS);
    let mut hooks = installed.as_deref().unwrap_or_default().to_vec();
    edit(&mut hooks);
    ANY_INSTALLED.store(!hooks.is_empty(), Relaxed);
    *installed = (!hooks.is_empty()).then(|| hooks.into());
}

#[inline]
pub(crate) fn any_installed() -> bool {
    ANY_INSTALLED.load(Relaxed)
}

#[cold]
pub(crate) fn fire(event: ProbeEvent, coroutine: CoroutineId, context: &Context) {
    let hooks = lock(&HOOKS).clone();
    for hook in hooks.as_deref().unwrap_or_default() {
        contain_panic(|| hook(event, coroutine, context));
    }
}
