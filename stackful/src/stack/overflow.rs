//! Turns a fault in a guard page, which would be a bare SIGSEGV, into an abort that says why.
//!
//! The handler looks the address up in a list of slabs, so a switch pays nothing for it. It cannot
//! turn the overflow into an exception: the frame that faulted cannot be unwound.
#![allow(unsafe_code)]

use std::io::Write;
use std::ops::Range;
use std::sync::atomic::{
    AtomicPtr, AtomicUsize,
    Ordering::{Acquire, Relaxed, Release},
};
use std::sync::{Mutex, Once, OnceLock};
use std::{mem, ptr};

use corobench_continuation::lock;
use libc::{c_int, c_void, siginfo_t};

use super::StackSize;
use super::mapping::{Mapping, PAGE};

const SIGNALS: [c_int; 2] = [libc::SIGSEGV, libc::SIGBUS];
const SIGNAL_STACK_BYTES: usize = 64 << 10;

/// A slab, as the handler sees it. Records are reused but never freed, so it needs no lock.
#[derive(Default)]
struct Record {
    start: AtomicUsize,
    /// 0 while the record is spare.
    len: AtomicUsize,
    stride: AtomicUsize,
    stack_bytes: AtomicUsize,
    next: Option<&'static Record>,
}

static RECORDS: AtomicPtr<Record> = AtomicPtr::new(ptr::null_mut());
static SPARE: Mutex<Vec<&'static Record>> = Mutex::new(Vec::new());
static PREVIOUS: [OnceLock<libc::sigaction>; 2] = [const { OnceLock::new() }; 2];

fn first_record() -> Option<&'static Record> {
    // SAFETY: only leaked records are stored there.
    unsafe { RECORDS.load(Acquire).as_ref() }
}

/// While this lives, the first page of each stride in its range is known as a guard.
pub(super) struct Watch(&'static Record);

impl Watch {
    pub fn new(range: Range<usize>, stride: usize, size: StackSize) -> Self {
        static INSTALL: Once = Once::new();
        INSTALL.call_once(install);

        let mut spare = lock(&SPARE);
        let record = spare.pop().unwrap_or_else(|| {
            let record =
                &*Box::leak(Box::new(Record { next: first_record(), ..Record::default() }));
            RECORDS.store(ptr::from_ref(record).cast_mut(), Release);
            record
        });
        record.start.store(range.start, Relaxed);
        record.stride.store(stride, Relaxed);
        record.stack_bytes.store(size.bytes(), Relaxed);
        record.len.store(range.len(), Release);
        Self(record)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.0.len.store(0, Release);
        lock(&SPARE).push(self.0);
    }
}

fn install() {
    // The handler must not be the first to need it.
    let _ = *PAGE;
    for (signal, previous) in SIGNALS.into_iter().zip(&PREVIOUS) {
        // SAFETY: all zeros is a valid `sigaction`, and the handler is async-signal-safe.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            libc::sigaction(signal, ptr::null(), &mut action);
            previous.get_or_init(|| action);
            action.sa_sigaction = handle as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            libc::sigaction(signal, &action, ptr::null_mut());
        }
    }
}

unsafe extern "C" fn handle(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes a valid `siginfo_t`.
    let address = unsafe { (*info).si_addr() }.addr();
    for record in std::iter::successors(first_record(), |record| record.next) {
        let len = record.len.load(Acquire);
        let offset = address.wrapping_sub(record.start.load(Relaxed));
        if offset < len && offset % record.stride.load(Relaxed) < *PAGE {
            report(record.stack_bytes.load(Relaxed));
        }
    }
    let Some(previous) = PREVIOUS[usize::from(signal != SIGNALS[0])].get() else { return };
    // SAFETY: the previous handler is called as its flags say it was declared. With none, the default
    // is put back, and returning faults again.
    unsafe {
        match previous.sa_sigaction {
            libc::SIG_DFL | libc::SIG_IGN => drop(libc::signal(signal, libc::SIG_DFL)),
            handler if previous.sa_flags & libc::SA_SIGINFO != 0 => {
                mem::transmute::<usize, extern "C" fn(c_int, *mut siginfo_t, *mut c_void)>(handler)(
                    signal, info, context,
                );
            }
            handler => mem::transmute::<usize, extern "C" fn(c_int)>(handler)(signal),
        }
    }
}

fn report(stack_bytes: usize) -> ! {
    let mut buffer = [0; 256];
    let mut unused = &mut buffer[..];
    let _ = writeln!(
        unused,
        "corobench: stack overflow: a coroutine has used all of its {} KiB stack. \
         Give it more with `Builder::stack_size`, or make the deep call in `on_large_stack`.",
        stack_bytes >> 10
    );
    let unused = unused.len();
    // SAFETY: the buffer holds that many bytes, and `write` is async-signal-safe.
    unsafe { libc::write(libc::STDERR_FILENO, buffer.as_ptr().cast(), buffer.len() - unused) };
    std::process::abort()
}

/// Gives this thread a stack for the handler to run on. Threads that std has started have one already.
pub(super) fn prepare_thread() {
    thread_local!(static SIGNAL_STACK: Option<SignalStack> = SignalStack::install_if_missing());
    let _ = SIGNAL_STACK.try_with(|_| ());
}

struct SignalStack(Mapping);

impl SignalStack {
    fn install_if_missing() -> Option<Self> {
        // SAFETY: all zeros is a valid `stack_t`. The mapping is kept until it has been withdrawn.
        unsafe {
            let mut stack: libc::stack_t = mem::zeroed();
            if libc::sigaltstack(ptr::null(), &mut stack) != 0
                || stack.ss_flags & libc::SS_DISABLE == 0
            {
                return None;
            }
            let mapping = Mapping::new(SIGNAL_STACK_BYTES).ok()?;
            (stack.ss_sp, stack.ss_size, stack.ss_flags) = (mapping.start as _, mapping.len, 0);
            (libc::sigaltstack(&stack, ptr::null_mut()) == 0).then_some(Self(mapping))
        }
    }
}

impl Drop for SignalStack {
    fn drop(&mut self) {
        // SAFETY: this only withdraws the stack, before its mapping goes.
        unsafe {
            let mut stack: libc::stack_t = mem::zeroed();
            (stack.ss_size, stack.ss_flags) = (self.0.len, libc::SS_DISABLE);
            libc::sigaltstack(&stack, ptr::null_mut());
        }
    }
}
