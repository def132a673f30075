//! The lock in every order that loom finds, on each kind of system. The value is one of loom's cells,
//! which fails a test if two accesses are not ordered.

use std::sync::Arc;

use crossbeam_utils::CachePadded;
use loom::cell::Cell;
use loom::thread::{self, JoinHandle};

use super::{Biased, Owner};
use crate::sync::membarrier::{FENCES, REGISTERS};

type Count = Cell<usize>;
type Shared = Arc<CachePadded<Biased<Count>>>;

#[derive(Clone, Copy, PartialEq)]
enum Membarrier {
    Works,
    Missing,
    RefusedAfterRegistration,
}

fn explore(system: Membarrier, model: impl Fn(&Owner<Count>, Shared) + Send + Sync + 'static) {
    REGISTERS.set(system != Membarrier::Missing);
    FENCES.set(system == Membarrier::Works);
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound.get_or_insert(3);
    builder.check(move || {
        let (owner, shared) = Owner::new(Cell::new(0), true);
        model(&owner, shared.expect("it has thieves"));
    });
}

/// Returns the new count.
fn increment(count: &mut Count) -> usize {
    count.replace(count.get() + 1) + 1
}

fn enter(owner: &Owner<Count>) -> usize {
    // SAFETY: it uses no lock, and panics only to fail the test.
    unsafe { owner.with(increment) }
}

/// Returns whether it got in.
fn thief(shared: &Shared) -> JoinHandle<bool> {
    let shared = shared.clone();
    thread::spawn(move || shared.steal(increment).is_some())
}

/// The owner enters twice meanwhile. Returns how many of the thieves got in.
fn race<const N: usize>(owner: &Owner<Count>, thieves: [JoinHandle<bool>; N]) -> usize {
    enter(owner);
    enter(owner);
    let thefts = thieves.map(|thief| usize::from(thief.join().unwrap())).iter().sum();
    assert_eq!(enter(owner), 3 + thefts);
    thefts
}

#[test]
fn thieves_and_the_owner_exclude_each_other_whoever_fences() {
    for system in [Membarrier::Works, Membarrier::Missing] {
        explore(system, |owner, shared| {
            shared.spare_owner_its_fences();
            assert_eq!(race(owner, [thief(&shared), thief(&shared)]), 2);
        });
    }
}

#[test]
fn the_owner_may_be_spared_its_fences_at_any_moment() {
    for system in [Membarrier::Works, Membarrier::RefusedAfterRegistration] {
        explore(system, move |owner, shared| {
            let early = thief(&shared);
            let late = thread::spawn(move || {
                shared.spare_owner_its_fences();
                shared.steal(increment).is_some()
            });
            assert!(race(owner, [early, late]) == 2 || system != Membarrier::Works);
        });
    }
}

#[test]
fn after_a_refusal_thieves_stay_out_until_the_owner_has_come_by() {
    explore(Membarrier::RefusedAfterRegistration, |owner, shared| {
        shared.spare_owner_its_fences();
        assert_eq!([shared.steal(increment), shared.steal(increment)], [None; 2]);
        let thefts = race(owner, [thief(&shared)]);
        assert_eq!(shared.steal(increment), Some(4 + thefts));
    });
}
