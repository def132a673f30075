//! The system calls that stacks are made with.
#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::LazyLock;
use std::{io, ptr};

// SAFETY: `sysconf` has no preconditions.
pub(super) static PAGE: LazyLock<usize> =
    LazyLock::new(|| unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize);

/// Anonymous memory. Its users touch only ranges that no stack is running on.
pub(super) struct Mapping {
    pub start: usize,
    pub len: usize,
}

impl Mapping {
    pub fn new(len: usize) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        const FOR_STACKS: libc::c_int = libc::MAP_NORESERVE | libc::MAP_STACK;
        #[cfg(not(target_os = "linux"))]
        const FOR_STACKS: libc::c_int = 0;

        let flags = libc::MAP_PRIVATE | libc::MAP_ANON | FOR_STACKS;
        // SAFETY: a new anonymous mapping touches nothing that exists.
        let mapping = match unsafe {
            libc::mmap(ptr::null_mut(), len, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0)
        } {
            libc::MAP_FAILED => return Err(io::Error::last_os_error()),
            start => Self { start: start.expose_provenance(), len },
        };
        // A huge page would make whole stacks resident, and `MAP_STACK` prevents that only from
        // Linux 6.7. The advice fails on a kernel that has no transparent huge pages.
        #[cfg(target_os = "linux")]
        let _ = mapping.advise(0..len, libc::MADV_NOHUGEPAGE);
        Ok(mapping)
    }

    pub fn advise(&self, range: Range<usize>, advice: libc::c_int) -> io::Result<()> {
        // SAFETY: the range is ours, and holds nothing.
        check(unsafe { libc::madvise((self.start + range.start) as _, range.len(), advice) })
    }

    pub fn protect(&self, range: Range<usize>) -> io::Result<()> {
        // SAFETY: the range is ours, and holds nothing.
        check(unsafe {
            libc::mprotect((self.start + range.start) as _, range.len(), libc::PROT_NONE)
        })
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the pool drops a slab only when all of its slots are back.
        unsafe { libc::munmap(self.start as _, self.len) };
    }
}

/// Each stack of a burst had a small allocation beside it, and glibc keeps those pages unless asked.
pub(super) fn trim_heap() {
    // SAFETY: it has no preconditions.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0)
    };
}

fn check(status: libc::c_int) -> io::Result<()> {
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}
