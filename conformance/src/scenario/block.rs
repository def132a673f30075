//! Lists of statements.

use super::{Statement, limits};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::cell::Cell;
use std::ops::Deref;
use std::sync::Arc;

/// A list of statements. Clones share it, so a coroutine can own the code that it runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block(
    /// `None` when empty: most lists are, and this way they cost no allocation and no shared counter.
    Option<Arc<[Statement]>>,
);

impl Block {
    /// Visits every statement, nested ones included, in the order of the source.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Statement)) {
        for statement in self.iter() {
            visit(statement);
            statement.blocks().for_each(|block| block.walk(visit));
        }
    }
}

impl Deref for Block {
    type Target = [Statement];

    fn deref(&self) -> &[Statement] {
        self.0.as_deref().unwrap_or_default()
    }
}

impl From<Vec<Statement>> for Block {
    fn from(statements: Vec<Statement>) -> Block {
        Block((!statements.is_empty()).then(|| statements.into()))
    }
}

impl FromIterator<Statement> for Block {
    fn from_iter<I: IntoIterator<Item = Statement>>(statements: I) -> Block {
        Vec::from_iter(statements).into()
    }
}

impl Serialize for Block {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

/// Blocks are the format's only recursion, so counting them bounds the parser's stack.
impl<'de> Deserialize<'de> for Block {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Block, D::Error> {
        thread_local! {
            /// A derived `Deserialize` has no way to pass a depth down.
            static DEPTH: Cell<usize> = const { Cell::new(0) };
        }
        let depth = DEPTH.get();
        if depth == limits::NESTING {
            return Err(de::Error::custom(format_args!(
                "lists are nested deeper than the limit of {depth}"
            )));
        }
        DEPTH.set(depth + 1);
        let statements = Vec::deserialize(deserializer);
        DEPTH.set(depth);
        statements.map(Block::from)
    }
}
