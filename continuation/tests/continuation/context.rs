//! The algebra of contexts, against a list that does the same by hand.

use std::mem::ManuallyDrop;
use std::sync::Arc;

use corobench_continuation::raw::LentContext;
use corobench_continuation::{Context, Element, Interception};
use corobench_testkit::{Holds, Log, Name, Queue, allocations};

/// One word, so that it can be the inline tip.
#[derive(Clone, Debug, PartialEq)]
struct Word<const KEY: char>(usize);
impl<const KEY: char> Element for Word<KEY> {}

#[derive(Clone, Debug)]
struct Counted(Arc<()>);
impl Element for Counted {}

/// `base + element`, with the element as the inline tip.
#[allow(unsafe_code)]
fn lend<E: Element + Clone>(base: &Context, element: E) -> LentContext {
    // SAFETY: the element is leaked, and nothing is borrowed.
    unsafe { LentContext::new(base, ManuallyDrop::new(element), None) }
}

/// Keys and values in order. The interceptor's key is `i`, and its value an index.
type Model = Vec<(char, usize)>;

fn model_plus(left: &Model, right: &Model) -> Model {
    let kept = left.iter().filter(|(key, _)| right.iter().all(|(other, _)| other != key));
    let mut sum: Model = kept.chain(right).copied().collect();
    sum.sort_by_key(|&(key, _)| key == 'i');
    sum
}

struct Universe([Interception; 2]);

impl Universe {
    fn new() -> Self {
        Self([(); 2].map(|()| Queue::new(&Log::new()).interception()))
    }

    /// Every context that up to three additions can make, of plain elements, tips and an interceptor.
    fn contexts(&self, value: usize) -> Vec<(Context, Model)> {
        let mut all = vec![(Context::empty(), Model::new())];
        let mut newest = all.clone();
        for _ in 0..3 {
            let extend = |(context, model): &(Context, Model)| {
                [
                    (context.plus(Word::<'a'>(value)), 'a'),
                    (context.plus(Word::<'b'>(value)), 'b'),
                    (lend(context, Word::<'a'>(value)).clone(), 'a'),
                    (lend(context, Word::<'b'>(value)).clone(), 'b'),
                    (context.plus(self.0[value].clone()), 'i'),
                ]
                .map(|(context, key)| (context, model_plus(model, &vec![(key, value)])))
            };
            newest = newest.iter().flat_map(extend).collect();
            all.extend_from_slice(&newest);
        }
        all
    }

    #[track_caller]
    fn check(&self, context: &Context, model: &Model) {
        let index = |interception: &Interception| self.0.iter().position(|i| i == interception);
        let listed = context.fold(Model::new(), |mut listed, element| {
            listed.extend(element.downcast_ref::<Word<'a'>>().map(|word| ('a', word.0)));
            listed.extend(element.downcast_ref::<Word<'b'>>().map(|word| ('b', word.0)));
            listed.extend(element.downcast_ref().and_then(index).map(|index| ('i', index)));
            listed
        });
        assert_eq!(&listed, model);
        let value = |key| model.iter().find(|entry| entry.0 == key).map(|entry| entry.1);
        assert_eq!(context.get::<Word<'a'>>().map(|word| word.0), value('a'));
        assert_eq!(context.get::<Word<'b'>>().map(|word| word.0), value('b'));
        assert_eq!(context.get().and_then(index), value('i'));
        assert_eq!(context.interception().and_then(index), value('i'));
        assert_eq!(context.is_empty(), model.is_empty());
    }
}

#[test]
fn plus_replaces_appends_and_keeps_the_interceptor_last() {
    let universe = Universe::new();
    let rights = universe.contexts(1);
    for (left, left_model) in universe.contexts(0) {
        for (right, right_model) in &rights {
            universe.check(&left.plus(right), &model_plus(&left_model, right_model));
        }
        universe.check(&left, &left_model);
    }
}

#[test]
fn minus_key_removes_one_element_and_keeps_the_order() {
    let universe = Universe::new();
    for (context, model) in universe.contexts(0) {
        let without = |key| model.iter().copied().filter(|entry| entry.0 != key).collect();
        universe.check(&context.minus_key::<Word<'a'>>(), &without('a'));
        universe.check(&context.minus_key::<Word<'b'>>(), &without('b'));
        universe.check(&context.minus_key::<Interception>(), &without('i'));
        universe.check(&context.minus_key::<Name>(), &model);
    }
}

#[test]
fn debug_lists_the_elements() {
    assert_eq!(
        format!("{:?}", Context::from(Name("n")) + Word::<'a'>(1)),
        r#"[Name("n"), Word(1)]"#
    );
}

#[test]
fn an_empty_context_allocates_nothing_and_neither_does_leaving_one_as_it_is() {
    let full = Context::from(Name("n")) + Queue::new(&Log::new()).interception();
    let count = allocations(|| {
        let empty = Context::empty() + Context::default() + Context::empty_ref();
        assert!(empty.minus_key::<Name>().is_empty());
        for same in [full.plus(&empty), empty.plus(&full), full.minus_key::<Counted>()] {
            assert!(std::ptr::eq(same.as_ref().get::<Name>().unwrap(), full.get().unwrap()));
        }
    });
    assert_eq!(count, 0);
}

#[test]
fn a_lent_context_does_not_own_its_tip_and_its_clones_do() {
    let (tip, entry) = (Arc::new(()), Arc::new(()));
    let counts = || [&tip, &entry].map(Arc::strong_count);
    let lent = lend(&Holds(entry.clone()).into(), Counted(tip.clone()));
    assert!(Arc::ptr_eq(&lent.get::<Counted>().unwrap().0, &tip));
    let (clone, sum) = (lent.clone(), lent.plus(Name("n")));
    assert_eq!(counts(), [4, 2]);
    drop((clone, sum));
    assert_eq!(counts(), [2, 2]);
    drop(lent);
    assert_eq!(counts(), [2, 1]);
}

#[test]
#[allow(unsafe_code)]
fn a_child_borrows_its_parents_table_only_if_it_has_the_same() {
    let parent = lend(&Name("parent").into(), Word::<'a'>(1));
    // SAFETY: the parent outlives every child, and the element owns nothing.
    let child = |base: &Context| unsafe {
        LentContext::new(base, ManuallyDrop::new(Word::<'a'>(2)), Some(&parent))
    };
    let describe = |context: &Context| (Name::of(context), context.get::<Word<'a'>>().unwrap().0);
    assert_eq!(allocations(|| assert_eq!(describe(&child(&parent)), ("parent", 2))), 0);

    let stranger = child(&lend(&Name("stranger").into(), Word::<'a'>(1)));
    let other_tip = child(&lend(&parent.minus_key::<Word<'a'>>(), Word::<'b'>(3)));
    assert_eq!(describe(&stranger), ("stranger", 2));
    assert_eq!(format!("{:?}", *other_tip), r#"[Name("parent"), Word(3), Word(2)]"#);
    assert_eq!(describe(&parent), ("parent", 1));
}
