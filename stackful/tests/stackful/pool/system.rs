//! Changes how the kernel treats the test's own process. Call these only in a child process.
#![allow(unsafe_code)]

use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use super::status;

pub const MADV_GUARD_INSTALL: libc::c_int = 102;

/// From now on, `madvise` with `advice` on this thread has `action` as its only effect.
pub fn intercept_advice(advice: libc::c_int, action: SeccompAction) {
    let condition =
        SeccompCondition::new(2, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, advice as u64).unwrap();
    let rules = [(libc::SYS_madvise, vec![SeccompRule::new(vec![condition]).unwrap()])];
    let architecture = std::env::consts::ARCH.try_into().unwrap();
    let filter = SeccompFilter::new(rules.into(), SeccompAction::Allow, action, architecture);
    seccompiler::apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
}

/// Allows the address space to grow by `spare_bytes`.
pub fn limit_address_space(spare_bytes: usize) {
    let bytes = (status("VmSize") + spare_bytes) as libc::rlim_t;
    let limit = libc::rlimit { rlim_cur: bytes, rlim_max: bytes };
    // SAFETY: `setrlimit` only reads `limit`, which outlives the call.
    assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_AS, &limit) }, 0);
}

/// Locks every later mapping, as an unprivileged process with a limit of `limit_bytes`. Returns false
/// if the hard limit is lower.
pub fn lock_future_mappings(limit_bytes: usize) -> bool {
    const UNPRIVILEGED_USER: libc::uid_t = 65534;
    let limit = libc::rlimit { rlim_cur: limit_bytes as _, rlim_max: limit_bytes as _ };
    // SAFETY: `setrlimit` only reads `limit`, which outlives the call. The other calls take integers.
    unsafe {
        if libc::setrlimit(libc::RLIMIT_MEMLOCK, &limit) != 0 {
            eprintln!("skipped: RLIMIT_MEMLOCK is below {limit_bytes} bytes");
            return false;
        }
        // The limit does not apply to root.
        assert!(libc::geteuid() != 0 || libc::seteuid(UNPRIVILEGED_USER) == 0);
        assert_eq!(libc::mlockall(libc::MCL_FUTURE), 0);
    }
    true
}
