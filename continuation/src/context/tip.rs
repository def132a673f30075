//! One element kept inline, so that giving a child its own job allocates and counts nothing.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::Deref;
use std::ptr;
use std::sync::Arc;

use super::{Context, Element, Entry};

type Word = MaybeUninit<*const ()>;

/// An element of one word, with its type erased. `kind` always describes what `word` holds.
pub(super) struct Tip {
    word: Word,
    kind: &'static Kind,
}

struct Kind {
    key: TypeId,
    view: fn(*const Word) -> *const dyn Element,
    clone: unsafe fn(&Word) -> Word,
    share: unsafe fn(&Word) -> Arc<dyn Element>,
}

// SAFETY: every `Element` is `Send + Sync`.
unsafe impl Send for Tip {}
// SAFETY: as above.
unsafe impl Sync for Tip {}

fn to_word<E>(element: E) -> Word {
    const { assert!(size_of::<E>() == size_of::<Word>() && align_of::<E>() <= align_of::<Word>()) };
    let mut word = Word::uninit();
    // SAFETY: it fits, as just asserted.
    unsafe { word.as_mut_ptr().cast::<E>().write(element) };
    word
}

/// # Safety
/// `word` holds an `E`.
unsafe fn clone_out<E: Clone>(word: &Word) -> E {
    // SAFETY: by the contract.
    unsafe { (*word.as_ptr().cast::<E>()).clone() }
}

impl Tip {
    #[inline]
    fn new<E: Element + Clone>(element: E) -> Self {
        let kind = const {
            &Kind {
                key: TypeId::of::<E>(),
                view: |word| word.cast::<E>(),
                // SAFETY: a kind is only used on the word that it was made with.
                clone: |word| to_word(unsafe { clone_out::<E>(word) }),
                // SAFETY: as above.
                share: |word| Arc::new(unsafe { clone_out::<E>(word) }),
            }
        };
        Self { word: to_word(element), kind }
    }

    #[inline]
    pub(super) fn key(&self) -> TypeId {
        self.kind.key
    }

    #[inline]
    pub(super) fn get<E: Element>(&self) -> Option<&E> {
        // SAFETY: the word holds an `E` if the keys are equal.
        (self.key() == TypeId::of::<E>()).then(|| unsafe { &*self.word.as_ptr().cast() })
    }

    pub(super) fn element(&self) -> &dyn Element {
        // SAFETY: `view` only attaches the right vtable to our own word.
        unsafe { &*(self.kind.view)(&self.word) }
    }

    pub(super) fn to_entry(&self) -> Entry {
        // SAFETY: the kind describes the word.
        (self.key(), unsafe { (self.kind.share)(&self.word) })
    }
}

impl Clone for Tip {
    fn clone(&self) -> Self {
        // SAFETY: the kind describes the word.
        Self { word: unsafe { (self.kind.clone)(&self.word) }, kind: self.kind }
    }
}

impl Drop for Tip {
    fn drop(&mut self) {
        // SAFETY: the word holds an element that we own, and is not used again.
        unsafe { (self.kind.view)(&raw mut self.word).cast_mut().drop_in_place() }
    }
}

/// A context that lives inside its own last element, as a job's does, and so cannot own it. It may
/// borrow its other elements from a parent too. Its clones are ordinary contexts that own everything.
pub struct LentContext {
    context: ManuallyDrop<Context>,
    owns_table: bool,
}

impl LentContext {
    /// `inherited + added` as a base for [`new`](Self::new). The element that `new` will replace stays
    /// last, which spares building the rest twice.
    pub fn base(inherited: &Context, added: &Context) -> Context {
        inherited.concatenate(added, true)
    }

    /// `base + element`, where `element` is one word, is never dropped, and is not an interceptor.
    /// If `base` has the same other elements as `parent`, they are borrowed.
    ///
    /// # Safety
    /// The result is dereferenced only while `parent` may be, and while `element` is valid.
    /// The word itself has no interior mutability.
    #[inline]
    pub unsafe fn new<E: Element + Clone>(
        base: &Context,
        element: ManuallyDrop<E>,
        parent: Option<&Self>,
    ) -> Self {
        let address = |context: &Context| context.table.as_ref().map(Arc::as_ptr);
        let is_reusable = base.tip.as_ref().is_some_and(|tip| tip.key() == TypeId::of::<E>());
        let borrows = is_reusable && parent.is_some_and(|parent| address(parent) == address(base));
        let table = if borrows {
            // SAFETY: a copied `Arc` is not dropped, and `parent` keeps it alive.
            unsafe { ptr::read(&base.table) }
        } else {
            base.table_without(TypeId::of::<E>())
        };
        let tip = Some(Tip::new(ManuallyDrop::into_inner(element)));
        Self { context: ManuallyDrop::new(Context { table, tip }), owns_table: !borrows }
    }
}

impl Context {
    /// A table of every element but the one with `key`.
    fn table_without(&self, key: TypeId) -> Option<Arc<super::Table>> {
        let rest = self.without(key);
        let Some(tip) = &rest.tip else { return rest.table };
        let entries = rest.entries().iter().cloned().chain([tip.to_entry()]).collect();
        Self::assemble(entries, None, rest.interception().cloned()).table
    }
}

impl Deref for LentContext {
    type Target = Context;

    #[inline]
    fn deref(&self) -> &Context {
        &self.context
    }
}

impl Drop for LentContext {
    #[inline]
    fn drop(&mut self) {
        if self.owns_table {
            self.context.table = None;
        }
    }
}
