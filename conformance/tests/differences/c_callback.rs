//! Suspending in the comparison of the C library's `bsearch`.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};

use corobench_continuation::Body;

use crate::support::{Gate, Program, aborts, start};

type Compare<'a> = &'a mut dyn FnMut(u8) -> c_int;

unsafe extern "C" {
    fn bsearch(
        key: *const c_void,
        items: *const c_void,
        count: usize,
        size: usize,
        compare: unsafe extern "C" fn(*const c_void, *const c_void) -> c_int,
    ) -> *const c_void;
}

unsafe extern "C" fn callback(key: *const c_void, item: *const c_void) -> c_int {
    // SAFETY: `search` gives a `Compare` that nothing else uses as the key, and bytes as the items.
    unsafe { (*key.cast_mut().cast::<Compare>())(*item.cast()) }
}

/// Looks for 7, and waits at the gate in every comparison.
fn search(gate: Gate) -> impl Body<Output = bool> {
    corobench_stackful::body(move |co| {
        let items = [2u8, 3, 5, 7, 11];
        let mut compare: Compare = &mut |item| {
            co.suspend(gate.wait()).unwrap();
            7 - c_int::from(item)
        };
        let key = (&raw mut compare).cast();
        // SAFETY: the count and the size are those of `items`.
        let found = unsafe { bsearch(key, items.as_ptr().cast(), items.len(), 1, callback) };
        Ok(found == (&raw const items[3]).cast())
    })
}

#[test]
fn stackless() {
    let source = r#"
        extern "C" fn callback<F: Frame<Label = Result<()>>>(co: &mut Co<'_, F>) {
            drop(co.suspend(park(|k| k.resume(())), |resumed| resumed));
        }
        fn main() {}"#;
    Program::new(module_path!(), "stackless", source)
        .is_refused("E0507]: cannot move out of `*co`");
}

#[test]
fn stackful() {
    let coroutine = start(search);
    assert_eq!(coroutine.value(), None);
    assert!(coroutine.finish());

    let stderr = aborts("c_callback::stackful", || drop(start(search).continuation()));
    assert!(stderr.contains("cannot unwind"), "{stderr}");
}

#[test]
fn r#async() {
    let source = r#"
        extern "C" fn callback() {
            drop(suspend(park(|k| k.resume(()))).await);
        }
        fn main() {}"#;
    Program::new(module_path!(), "async", source).is_refused("E0728]: `await` is only allowed");
}
