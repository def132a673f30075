//! The immutable, typed map that every coroutine carries.

mod tip;

use std::any::{Any, TypeId};
use std::fmt;
use std::ops::Add;
use std::sync::Arc;

pub use tip::LentContext;
use tip::Tip;

use crate::Interception;
use crate::home::LostCoroutine;

/// A value that can be put in a [`Context`]. Its type is its key.
pub trait Element: Any + Send + Sync + fmt::Debug {
    /// Called when a coroutine with this element can never run or be destroyed again, because the
    /// thread that it is pinned to has exited.
    fn coroutine_lost(&self, _coroutine: &LostCoroutine) {}
}

impl dyn Element {
    /// This element, if it is an `E`.
    pub fn downcast_ref<E: Element>(&self) -> Option<&E> {
        (self as &dyn Any).downcast_ref()
    }
}

/// Kotlin's `CoroutineContext`: at most one [`Element`] of each type, in the order of addition,
/// except that the [interceptor](Interception) is always last. An empty context allocates nothing.
///
/// ```
/// use corobench_continuation::{Context, Element};
///
/// #[derive(Debug, PartialEq)]
/// struct User(&'static str);
/// impl Element for User {}
///
/// let context = Context::empty() + User("ada") + User("grace");
/// assert_eq!(context.get(), Some(&User("grace")));
/// assert!(context.minus_key::<User>().is_empty());
/// ```
#[derive(Clone, Default)]
pub struct Context {
    table: Option<Arc<Table>>,
    /// The last element before the interceptor, if it is kept inline. This is how a child shares
    /// its parent's table and still has a job of its own.
    tip: Option<Tip>,
}

struct Table {
    entries: Vec<Entry>,
    interception: Option<Interception>,
}

type Entry = (TypeId, Arc<dyn Element>);

impl Context {
    /// The context with no elements.
    pub const fn empty() -> Self {
        Self { table: None, tip: None }
    }

    /// A reference to the context with no elements.
    pub const fn empty_ref() -> &'static Self {
        static EMPTY: Context = Context::empty();
        &EMPTY
    }

    fn assemble(entries: Vec<Entry>, tip: Option<Tip>, interception: Option<Interception>) -> Self {
        let needs_table = !entries.is_empty() || interception.is_some();
        Self { table: needs_table.then(|| Arc::new(Table { entries, interception })), tip }
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.table.is_none() && self.tip.is_none()
    }

    /// The element of type `E`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get<E: Element>(&self) -> Option<&E> {
        if TypeId::of::<E>() == TypeId::of::<Interception>() {
            return (self.interception()? as &dyn Element).downcast_ref();
        }
        self.tip
            .as_ref()
            .and_then(Tip::get)
            .or_else(|| self.table.as_ref().and_then(|_| self.get_from_table()))
    }

    #[cold]
    #[inline(never)]
    fn get_from_table<E: Element>(&self) -> Option<&E> {
        self.find(TypeId::of::<E>())?.downcast_ref()
    }

    /// The interceptor, in constant time.
    #[inline]
    pub fn interception(&self) -> Option<&Interception> {
        self.table.as_ref()?.interception.as_ref()
    }

    /// This context and then `other`, whose elements replace those of the same type. Also `+`.
    #[must_use]
    pub fn plus(&self, other: impl Into<Context>) -> Context {
        let other = other.into();
        if self.is_empty() { other } else { self.concatenate(&other, false) }
    }

    fn concatenate(&self, other: &Context, tip_stays_last: bool) -> Context {
        if other.is_empty() {
            return self.clone();
        }
        let has_elements = !other.entries().is_empty() || other.tip.is_some();
        let tip = self.tip.as_ref().filter(|tip| !other.has(tip.key()));
        let (spilled, tip) = match (has_elements, other.tip.is_none() && tip_stays_last) {
            (true, false) => (tip, other.tip.as_ref()),
            _ => (None, tip),
        };
        let room = self.entries().len() + usize::from(spilled.is_some()) + other.entries().len();
        let mut entries = Vec::with_capacity(room);
        entries.extend(self.entries().iter().filter(|(key, _)| !other.has(*key)).cloned());
        entries.extend(spilled.map(Tip::to_entry));
        entries.extend_from_slice(other.entries());
        Self::assemble(entries, tip.cloned(), other.interception().or(self.interception()).cloned())
    }

    /// This context without its element of type `E`.
    #[must_use]
    pub fn minus_key<E: Element>(&self) -> Context {
        self.without(TypeId::of::<E>())
    }

    fn without(&self, key: TypeId) -> Context {
        let tip = self.tip.clone().filter(|tip| tip.key() != key);
        let interception = self.interception().filter(|_| key != TypeId::of::<Interception>());
        if self.find(key).is_none() && interception.is_some() == self.interception().is_some() {
            return Self { table: self.table.clone(), tip };
        }
        let entries = self.entries().iter().filter(|entry| entry.0 != key).cloned().collect();
        Self::assemble(entries, tip, interception.cloned())
    }

    /// Combines the elements from first to last.
    pub fn fold<'a, R>(&'a self, initial: R, combine: impl FnMut(R, &'a dyn Element) -> R) -> R {
        self.iter().fold(initial, combine)
    }

    /// The elements from first to last.
    pub fn iter(&self) -> impl Iterator<Item = &dyn Element> {
        let entries = self.entries().iter().map(|(_, element)| &**element);
        entries
            .chain(self.tip.as_ref().map(Tip::element))
            .chain(self.interception().map(|i| i as &dyn Element))
    }

    #[inline]
    fn entries(&self) -> &[Entry] {
        self.table.as_ref().map_or(&[], |table| &table.entries)
    }

    #[inline]
    fn find(&self, key: TypeId) -> Option<&dyn Element> {
        self.entries().iter().find(|entry| entry.0 == key).map(|(_, element)| &**element)
    }

    fn has(&self, key: TypeId) -> bool {
        self.tip.as_ref().is_some_and(|tip| tip.key() == key) || self.find(key).is_some()
    }
}

impl<E: Element> From<E> for Context {
    fn from(element: E) -> Self {
        match (&element as &dyn Any).downcast_ref::<Interception>() {
            Some(interception) => Self::assemble(Vec::new(), None, Some(interception.clone())),
            None => Self::assemble(vec![(TypeId::of::<E>(), Arc::new(element))], None, None),
        }
    }
}

impl From<&Context> for Context {
    fn from(context: &Context) -> Self {
        context.clone()
    }
}

impl<Other: Into<Context>> Add<Other> for Context {
    type Output = Context;

    fn add(self, other: Other) -> Context {
        self.plus(other)
    }
}

impl AsRef<Context> for Context {
    #[inline]
    fn as_ref(&self) -> &Context {
        self
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
