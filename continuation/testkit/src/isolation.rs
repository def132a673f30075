//! Running part of a test on another thread, or all of it in another process.

use std::panic::resume_unwind;
use std::process::{Command, Output};
use std::{env, thread};

/// Runs `code` on a new thread, and waits until that has exited, thread-local destructors included.
pub fn elsewhere<R: Send>(code: impl FnOnce() -> R + Send) -> R {
    on_thread(thread::Builder::new(), code)
}

/// [`elsewhere`], with so little stack that any recursion per frame or per coroutine overflows it.
pub fn on_small_thread<R: Send>(code: impl FnOnce() -> R + Send) -> R {
    on_thread(thread::Builder::new().stack_size(256 << 10), code)
}

fn on_thread<R: Send>(builder: thread::Builder, code: impl FnOnce() -> R + Send) -> R {
    thread::scope(|scope| builder.spawn_scoped(scope, code).expect("no thread").join())
        .unwrap_or_else(|payload| resume_unwind(payload))
}

const FINISHED: &str = "the child has finished its test";

/// Runs the current test again in a process of its own, with `variables` set. There this call runs
/// `code` and exits, so it comes first in the test.
pub fn in_child(variables: &[(&str, &str)], code: impl FnOnce()) -> Output {
    const IS_CHILD: &str = "COROBENCH_TEST_CHILD";
    if env::var_os(IS_CHILD).is_some() {
        without_core_dumps();
        code();
        println!("{FINISHED}");
        std::process::exit(0);
    }
    let test = thread::current().name().expect("the harness names a test's thread").to_owned();
    Command::new(env::current_exe().expect("the test has an executable"))
        .args([&test, "--exact", "--include-ignored", "--nocapture"])
        .env(IS_CHILD, "1")
        .envs(variables.iter().copied())
        .output()
        .expect("the test can start itself")
}

/// [`in_child`] for code that must pass, but needs the process's state to itself. Returns its stderr.
#[track_caller]
pub fn isolated_with(variables: &[(&str, &str)], code: impl FnOnce()) -> String {
    let Output { status, stdout, stderr } = in_child(variables, code);
    let stderr = String::from_utf8_lossy_owned(stderr);
    let finished = String::from_utf8_lossy(&stdout).contains(FINISHED);
    assert!(status.success() && finished, "the child ended with {status}:\n{stderr}");
    stderr
}

/// [`isolated_with`] no variables.
#[track_caller]
pub fn isolated(code: impl FnOnce()) -> String {
    isolated_with(&[], code)
}

/// Keeps a process that is meant to crash from leaving a file behind.
#[allow(unsafe_code)]
fn without_core_dumps() {
    // SAFETY: the limit is a valid `rlimit`.
    #[cfg(unix)]
    unsafe {
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 })
    };
}
