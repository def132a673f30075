//! Per-thread free lists in front of the global allocator, for frames, jobs and large results.
//!
//! Each block is an allocation of its own, so any thread may free it. A thread keeps at most
//! 8 MiB, and gives that back when it exits or calls [`trim`].

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::parcel::Word;

const CLASSES: usize = 128;
const BUDGET: usize = 8 << 20;
/// The [release hook](set_release_hook) is called each time a thread has freed this many bytes.
const RELEASE_HOOK_BYTES: usize = 4 << 20;

static RELEASE_HOOK: OnceLock<fn()> = OnceLock::new();

static IS_COUNTING: AtomicBool = AtomicBool::new(false);
static BLOCK_COUNT: AtomicU64 = AtomicU64::new(0);
static BYTE_COUNT: AtomicU64 = AtomicU64::new(0);

type List = Option<NonNull<Free>>;

struct Free {
    next: List,
}

struct Cache {
    lists: [Cell<List>; CLASSES],
    /// Bytes that may still be kept. 0 until the thread's exit is provided for, and after it.
    room: Cell<usize>,
    is_open: Cell<bool>,
    /// The class that last found no room, and so has already had the others cleared for it.
    crowded: Cell<usize>,
    /// Bytes given to the global allocator since the release hook was last called.
    released_bytes: Cell<usize>,
}

struct Closer;

thread_local! {
    // No destructor, so that an access is a plain load.
    static CACHE: Cache = const {
        Cache { lists: [const { Cell::new(None) }; CLASSES], room: Cell::new(0), is_open: Cell::new(false), crowded: Cell::new(0), released_bytes: Cell::new(0) }
    };
    static CLOSER: Closer = const { Closer };
}

/// `LocalKey::with` and a large closure would not always be inlined.
#[inline(always)]
fn cache<'a>() -> &'a Cache {
    // SAFETY: it has no destructor, so it lasts as long as the thread, which a `&Cache` cannot leave.
    unsafe { &*CACHE.with(std::ptr::from_ref) }
}

/// Blocks of 24, 40, 56, … bytes, which fill the chunks of the common allocators exactly.
#[inline(always)]
const fn layout_of_class(class: usize) -> Layout {
    match Layout::from_size_align(class * 16 + 8, 16) {
        Ok(layout) => layout,
        Err(_) => unreachable!(),
    }
}

const fn class_of<T>() -> Option<usize> {
    let class = if size_of::<T>() <= 8 { 1 } else { (size_of::<T>() + 7) / 16 };
    if class < CLASSES && align_of::<T>() <= 16 { Some(class) } else { None }
}

/// Uninitialised memory for a `T`.
#[inline(always)]
pub fn allocate<T>() -> NonNull<T> {
    let Some(class) = (const { class_of::<T>() }) else {
        return allocate_fresh(Layout::new::<(T, u8)>()).cast();
    };
    let cache = cache();
    match cache.lists[class].get() {
        Some(block) => {
            // SAFETY: a block on a list holds a `Free`.
            cache.lists[class].set(unsafe { block.as_ref().next });
            cache.room.set(cache.room.get() + layout_of_class(class).size());
            block.cast()
        }
        None => allocate_fresh(layout_of_class(class)).cast(),
    }
}

/// Moves `value` into a block.
#[inline(always)]
pub fn boxed<T>(value: T) -> NonNull<T> {
    let block = allocate();
    // SAFETY: the block is fresh, and fits a `T`.
    unsafe { block.write(value) };
    block
}

/// Moves the value out of a block, and frees the block.
///
/// # Safety
/// As [`free`], and the block holds a value.
#[inline(always)]
pub unsafe fn unbox<T>(block: NonNull<T>) -> T {
    // SAFETY: by the contract.
    unsafe {
        let value = read_fresh(block);
        free(block);
        value
    }
}

/// Reads a value that may only just have been written. A small one is read word by word, as it was
/// most likely written: one wide load would wait for those stores to retire.
///
/// # Safety
/// As [`NonNull::read`].
#[inline(always)]
unsafe fn read_fresh<T>(place: NonNull<T>) -> T {
    const MAX_WORDS: usize = 5;
    let words = size_of::<T>() / size_of::<Word>();
    // SAFETY: by the contract. A value with the alignment of a word is a whole number of them, and a
    // `Word` holds any bytes.
    unsafe {
        if const {
            align_of::<T>() != align_of::<Word>() || size_of::<T>() > MAX_WORDS * size_of::<Word>()
        } {
            return place.read();
        }
        let mut value = MaybeUninit::<T>::uninit();
        for index in 0..words {
            let word = place.cast::<Word>().add(index).read_volatile();
            value.as_mut_ptr().cast::<Word>().add(index).write(word);
        }
        value.assume_init()
    }
}

/// Frees a block without dropping its contents.
///
/// # Safety
/// `block` came from [`allocate`] for the same `T`, and is not used again.
#[inline(always)]
pub unsafe fn free<T>(block: NonNull<T>) {
    // SAFETY: the layout or class is the one that `allocate::<T>` used.
    unsafe {
        match const { class_of::<T>() } {
            None => cache().release(block.cast(), Layout::new::<(T, u8)>()),
            Some(class) if cache().keep(block.cast(), class) => {}
            Some(class) => cache().overflow(block.cast(), class),
        }
    }
}

/// Gives the blocks that this thread keeps back to the global allocator.
pub fn trim() {
    CACHE.with(|cache| (1..CLASSES).for_each(|class| cache.clear(class)));
}

/// Has `hook` called whenever a thread has freed several MiB of blocks that it could not keep, as at the
/// end of a burst of coroutines. `hook` must not panic or run a coroutine. Only the first call has an effect.
pub fn set_release_hook(hook: fn()) {
    _ = RELEASE_HOOK.set(hook);
}

/// Counts every block from now on, for a benchmark process that has not used one yet. This turns the free
/// lists off, so that their fast path needs no counter.
#[doc(hidden)]
pub fn enable_counting() {
    IS_COUNTING.store(true, Relaxed);
}

/// The number of blocks allocated since [`enable_counting`], and their total size in bytes.
#[doc(hidden)]
pub fn read_counts() -> (u64, u64) {
    (BLOCK_COUNT.load(Relaxed), BYTE_COUNT.load(Relaxed))
}

/// It is `extern "C"` so that it cannot unwind. Otherwise a value on its way into a block is first built
/// on the stack, to be dropped from there, and the copy waits for those stores.
#[inline(never)]
#[allow(improper_ctypes_definitions)]
extern "C" fn allocate_fresh(layout: Layout) -> NonNull<u8> {
    if IS_COUNTING.load(Relaxed) {
        BLOCK_COUNT.fetch_add(1, Relaxed);
        BYTE_COUNT.fetch_add(layout.size() as u64, Relaxed);
    }
    // SAFETY: no caller passes a size of zero.
    NonNull::new(unsafe { alloc::alloc(layout) })
        .unwrap_or_else(|| alloc::handle_alloc_error(layout))
}

impl Cache {
    /// # Safety
    /// `block` is an unused block of `class`.
    #[inline(always)]
    unsafe fn keep(&self, block: NonNull<Free>, class: usize) -> bool {
        let Some(room) = self.room.get().checked_sub(layout_of_class(class).size()) else {
            return false;
        };
        self.room.set(room);
        // SAFETY: by the contract.
        unsafe { block.write(Free { next: self.lists[class].replace(Some(block)) }) };
        true
    }

    /// # Safety
    /// `block` is an unused block of `class`.
    #[cold]
    unsafe fn overflow(&self, block: NonNull<Free>, class: usize) {
        if !self.is_open.replace(true) && CLOSER.try_with(|_| ()).is_ok() {
            self.room.set(if IS_COUNTING.load(Relaxed) { 0 } else { BUDGET });
        } else if self.crowded.replace(class) != class {
            // What an earlier phase of the program left must not crowd out the current one.
            (1..CLASSES).filter(|&other| other != class).for_each(|other| self.clear(other));
        }
        // SAFETY: by the contract.
        unsafe {
            if !self.keep(block, class) {
                self.release(block.cast(), layout_of_class(class));
            }
        }
    }

    /// # Safety
    /// `block` is an unused allocation with `layout`.
    #[inline]
    unsafe fn release(&self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller gives up the block, which the global allocator made with this layout.
        unsafe { alloc::dealloc(block.as_ptr(), layout) };
        self.released_bytes.update(|bytes| bytes + layout.size());
        if self.released_bytes.get() >= RELEASE_HOOK_BYTES {
            self.released_bytes.set(0);
            RELEASE_HOOK.get().inspect(|hook| hook());
        }
    }

    fn clear(&self, class: usize) {
        let mut list = self.lists[class].take();
        while let Some(block) = list {
            // SAFETY: the list owned the block, which holds a `Free`.
            unsafe {
                list = block.as_ref().next;
                self.release(block.cast(), layout_of_class(class));
            }
            self.room.set(self.room.get() + layout_of_class(class).size());
        }
    }
}

impl Drop for Closer {
    fn drop(&mut self) {
        trim();
        CACHE.with(|cache| cache.room.set(0));
    }
}
