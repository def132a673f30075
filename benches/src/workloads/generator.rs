//! `generator`: suspension under recursion, from effect-handlers-bench
//! (<https://github.com/effect-handlers/effect-handlers-bench>).

use super::prelude::*;

/// The coroutine walks a complete binary tree in order, emitting each node's height. The driver
/// totals the values.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TreeGenerator {
    /// The height of the tree.
    pub height: u64,
}

impl Workload for TreeGenerator {
    const GROUP: Group = Group::Programs;
    const OPERATION: &str = "One value emitted from a recursive walk of a tree.";

    fn list_instances(scale: Scale) -> Vec<Self> {
        vec![Self { height: scale.pick(5, 18, 25) }]
    }

    fn name(&self) -> String {
        "generator".into()
    }

    fn expected(&self) -> Checksum {
        Checksum { sum: (2 << self.height) - self.height - 2, count: (1 << self.height) - 1 }
    }
}

struct Node {
    left: Option<&'static Node>,
    value: u64,
    right: Option<&'static Node>,
}

impl Tree for &'static Node {
    #[inline]
    fn left(self) -> Option<Self> {
        self.left
    }

    #[inline]
    fn value(self) -> u64 {
        self.value
    }

    #[inline]
    fn right(self) -> Option<Self> {
        self.right
    }
}

impl TreeGenerator {
    fn drive<C: Coroutine>(
        self,
        bencher: &Bencher,
        create: impl Fn(&'static Node) -> C,
    ) -> MeasureResult {
        let grow =
            |below, value| Some(&*Box::leak(Box::new(Node { left: below, value, right: below })));
        let root = (1..=self.height).fold(None, grow).expect("the tree is not empty");
        bencher.iter(|| create(root).drain())
    }
}

impl Forms for TreeGenerator {
    fn direct<D: Direct>(self, bencher: &Bencher) -> MeasureResult {
        self.drive(bencher, |root| D::create(move |co| walk_direct::<D>(co, root)))
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        self.drive(bencher, |root| create::<S>(Walk(root)))
    }

    fn futures<F: Futures>(self, bencher: &Bencher) -> MeasureResult {
        self.drive(bencher, |root| {
            F::create(move |co| async move { walk_future::<F, _>(&co, root).await })
        })
    }
}

/// A binary tree that is not empty: no form makes a call for an empty one, since a stackless call
/// needs a frame.
pub(super) trait Tree: Copy + Send + 'static {
    fn left(self) -> Option<Self>;
    fn value(self) -> u64;
    fn right(self) -> Option<Self>;
}

/// Emits the values of `tree` in order.
pub(super) fn walk_direct<D: Direct>(co: &mut D::Co<'_>, tree: impl Tree) -> Returned<D> {
    if let Some(left) = tree.left() {
        walk_direct::<D>(co, left)?;
    }
    D::ask(co, tree.value())?;
    if let Some(right) = tree.right() {
        walk_direct::<D>(co, right)?;
    }
    Ok(0)
}

pub(super) struct Walk<T>(pub T);

pub(super) enum At {
    Start,
    WalkedLeft(Result<u64>),
    Emitted(Result<u64>),
    WalkedRight(Result<u64>),
}

impl<T: Tree> Routine for Walk<T> {
    type Label = At;
    type Output = u64;
    const START: Self::Label = At::Start;

    #[inline(always)]
    fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
        match label {
            At::Start => match self.0.left() {
                Some(left) => co.call(Walk(left), At::WalkedLeft),
                None => co.goto(At::WalkedLeft(Ok(0))),
            },
            At::WalkedLeft(result) => {
                result.and_then(|_| co.suspend(ask(self.0.value()), At::Emitted))
            }
            At::Emitted(reply) => match (reply?, self.0.right()) {
                (_, Some(right)) => co.call(Walk(right), At::WalkedRight),
                (_, None) => co.finish(0),
            },
            At::WalkedRight(result) => co.finish(result?),
        }
    }
}

pub(super) async fn walk_future<F: Futures, T: Tree>(co: &F::Co, tree: T) -> Returned<F> {
    if let Some(left) = tree.left() {
        Box::pin(walk_future::<F, T>(co, left)).await?;
    }
    F::ask(co, tree.value()).await?;
    if let Some(right) = tree.right() {
        Box::pin(walk_future::<F, T>(co, right)).await?;
    }
    Ok(0)
}
