//! A pair of fences, of which one is free and the other a system call: Linux's `membarrier`.
#![allow(unsafe_code)]

use std::sync::atomic::{Ordering::SeqCst, compiler_fence};

pub(crate) use system::{fence_all_threads, register};

/// Counts as a full fence against any [`fence_all_threads`] that succeeds, and otherwise as none.
#[inline(always)]
pub(crate) fn fence_on_request() {
    compiler_fence(SeqCst);
}

#[cfg(target_os = "linux")]
mod system {
    fn call(command: libc::c_int) -> bool {
        // SAFETY: it takes no pointers.
        unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) == 0 }
    }

    pub fn register() -> bool {
        call(libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED)
    }

    /// A sandbox may refuse this even after [`register`] has succeeded.
    pub fn fence_all_threads() -> bool {
        call(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED)
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    pub fn register() -> bool {
        false
    }

    pub fn fence_all_threads() -> bool {
        false
    }
}
