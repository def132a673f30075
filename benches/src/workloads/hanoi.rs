//! `hanoi`: a recursive generator, from "Stackful Coroutine Made Fast" by Li, Du, Lin and Hsu
//! (<https://github.com/alibaba/PhotonLibOS>).

use super::generator::{Tree, Walk, walk_direct, walk_future};
use super::prelude::*;

/// The towers of Hanoi, emitting each move as `disk + 256 * from + 65536 * to`. The driver totals
/// the moves. The contender `plain` is the same recursion with a callback.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hanoi {
    /// The height of the tower.
    pub disks: u64,
}

impl Workload for Hanoi {
    const GROUP: Group = Group::Programs;
    const OPERATION: &str = "One move, emitted from the recursion.";

    fn list_instances(scale: Scale) -> Vec<Self> {
        vec![Self { disks: scale.pick(3, 18, 20) }]
    }

    fn name(&self) -> String {
        "hanoi".into()
    }

    fn expected(&self) -> Checksum {
        let mut checksum = Checksum::default();
        self.tower().solve(&mut |step| checksum += Checksum::of(step));
        checksum
    }
}

/// Disks to move from one peg to another. Its moves form a tree, which is never stored.
#[derive(Clone, Copy)]
pub(crate) struct Tower {
    disks: u8,
    from: u8,
    to: u8,
    spare: u8,
}

impl Tree for Tower {
    /// The smaller tower that is moved out of the way, if any.
    #[inline]
    fn left(self) -> Option<Self> {
        (self.disks > 1).then(|| Self {
            disks: self.disks - 1,
            to: self.spare,
            spare: self.to,
            ..self
        })
    }

    /// The move of the largest disk.
    #[inline]
    fn value(self) -> u64 {
        u64::from(self.disks) + 256 * u64::from(self.from) + 65536 * u64::from(self.to)
    }

    /// The smaller tower that is moved back on top, if any.
    #[inline]
    fn right(self) -> Option<Self> {
        (self.disks > 1).then(|| Self {
            disks: self.disks - 1,
            from: self.spare,
            spare: self.from,
            ..self
        })
    }
}

impl Tower {
    /// The walk with no coroutine.
    pub fn solve(self, emit: &mut dyn FnMut(u64)) {
        if let Some(smaller) = self.left() {
            smaller.solve(emit);
        }
        emit(self.value());
        if let Some(smaller) = self.right() {
            smaller.solve(emit);
        }
    }
}

impl Hanoi {
    pub(crate) fn tower(self) -> Tower {
        Tower { disks: self.disks as u8, from: b'a', to: b'b', spare: b'c' }
    }
}

impl Forms for Hanoi {
    fn direct<D: Direct>(self, bencher: &Bencher) -> MeasureResult {
        bencher.iter(|| D::create(move |co| walk_direct::<D>(co, self.tower())).drain())
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        bencher.iter(|| create::<S>(Walk(self.tower())).drain())
    }

    fn futures<F: Futures>(self, bencher: &Bencher) -> MeasureResult {
        bencher.iter(|| {
            F::create(move |co| async move { walk_future::<F, _>(&co, self.tower()).await }).drain()
        })
    }
}
