//! What peers call the workloads. A family is one program, whatever its parameters.

use corobench_harness::{AnyWorkload, Method};

/// Those that need nothing but a coroutine.
pub const BASIC: &[&str] = &["switch", "create", "depth", "ring", "parked"];

/// Those that need a scheduler.
pub const TASKS: &[&str] =
    &["spawn_join", "yield", "ping_pong", "skynet", "cancel_tree", "compute"];

/// Every family that a peer can have.
pub const ALL: &[&[&str]] =
    &[BASIC, TASKS, &["create/cold", "call", "descend", "throw", "drop", "intercept", "shape"]];

/// The workload's name without its sizes.
pub fn of(workload: &AnyWorkload) -> &str {
    if workload.method() == Method::Cold { workload.name() } else { &workload.description().family }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use corobench_harness::Scale;
    use corobench_reports::Group;

    use super::*;
    use crate::workloads::list_all;

    #[test]
    fn the_families_cover_all_but_the_programs_that_only_rust_runs() {
        let only_in_rust = |workload: &AnyWorkload| {
            workload.description().group == Group::Programs
                || matches!(of(workload), "login" | "wake_latency")
        };
        let workloads = list_all(Scale::Full);
        let mut needed: BTreeSet<_> =
            workloads.iter().filter(|it| !only_in_rust(it)).map(of).collect();
        for family in ALL.concat() {
            assert!(needed.remove(family), "no workload is of the family {family}");
        }
        assert_eq!(needed, BTreeSet::new());
    }
}
