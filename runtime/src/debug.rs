//! A view of the coroutines that are alive.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Write;
use std::sync::{Arc, Mutex};

use corobench_continuation::{CoroutineId, Probe, ProbeEvent, lock};

use crate::Job;

/// Keeps track of the coroutines that are created while it lives: Kotlin's `DebugProbes`.
///
/// ```text
/// job@5581c0a01f20 "server" Completing
///   job@5581c0a02090 "request" Active, coroutine@5581c0a02178 suspended
///     job@5581c0a02200 "request" Cancelling, coroutine@5581c0a022e8 running
/// ```
#[must_use = "dropping the probes removes them"]
pub struct DebugProbes {
    live: Arc<Mutex<BTreeMap<CoroutineId, Sighting>>>,
    _probe: Probe,
}

#[derive(Clone)]
struct Sighting {
    activity: &'static str,
    /// The innermost job at the time.
    job: Option<Job>,
}

impl DebugProbes {
    /// Starts watching.
    pub fn install() -> Self {
        let live = Arc::<Mutex<BTreeMap<_, _>>>::default();
        let seen = live.clone();
        let probe = Probe::install(move |event, coroutine, context| {
            let sighting = |activity| Sighting { activity, job: context.get().cloned() };
            // Dropped after the lock, since the last handle of a job drops its value.
            let _previous = match event {
                ProbeEvent::Created => lock(&seen).insert(coroutine, sighting("created")),
                ProbeEvent::Resumed => lock(&seen).insert(coroutine, sighting("running")),
                ProbeEvent::Suspended => lock(&seen).insert(coroutine, sighting("suspended")),
                ProbeEvent::Completed => lock(&seen).remove(&coroutine),
            };
        });
        Self { live, _probe: probe }
    }

    /// Every job tree that has a live coroutine in it, a line for each job with its id, name and state.
    /// Then the coroutines that have no job.
    pub fn dump(&self) -> String {
        /// Deeper jobs are numbered instead, or a long chain would need quadratic room.
        const MAX_INDENT: usize = 32;

        let live = lock(&self.live).clone();
        let mut activity: HashMap<&Job, String> = HashMap::new();
        let (mut roots, mut visited, mut jobless) = (Vec::new(), HashSet::new(), String::new());
        for (coroutine, sighting) in &live {
            let Some(job) = &sighting.job else {
                let _ = writeln!(jobless, "{coroutine:?} {}", sighting.activity);
                continue;
            };
            let _ =
                write!(activity.entry(job).or_default(), ", {coroutine:?} {}", sighting.activity);
            let mut ancestor = job.clone();
            while visited.insert(ancestor.address()) {
                match ancestor.parent() {
                    Some(parent) => ancestor = parent,
                    None => roots.push(ancestor.clone()),
                }
            }
        }

        let mut text = String::new();
        let mut pending: Vec<_> = roots.into_iter().rev().map(|root| (root, 0)).collect();
        while let Some((job, depth)) = pending.pop() {
            let number = if depth > MAX_INDENT { format!("[{depth}] ") } else { String::new() };
            let activity = activity.get(&job).map_or("", String::as_str);
            let _ = writeln!(
                text,
                "{:indent$}{number}{job:?}{activity}",
                "",
                indent = 2 * depth.min(MAX_INDENT)
            );
            pending.extend(job.children().into_iter().rev().map(|child| (child, depth + 1)));
        }
        text + &jobless
    }
}
