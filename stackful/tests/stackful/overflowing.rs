//! Overflowing a stack in a child process.

use std::hint::black_box;
use std::os::unix::process::ExitStatusExt;

use corobench_continuation::block_on;
use corobench_stackful::body;
use corobench_testkit::in_child;

pub fn recurse() -> u8 {
    let frame = black_box([1u8; 200]);
    if frame[0] == 0 { 0 } else { recurse().wrapping_add(black_box(&frame)[1]) }
}

pub fn default_stack() {
    block_on(body(|_| Ok(recurse()))).unwrap();
}

/// The signal that `code` dies of, and what it has written to stderr.
pub fn death(variables: &[(&str, &str)], code: impl FnOnce()) -> (Option<i32>, String) {
    let output = in_child(variables, code);
    (output.status.signal(), String::from_utf8_lossy_owned(output.stderr))
}

#[track_caller]
pub fn expect_report(variables: &[(&str, &str)], kibibytes: usize, code: impl FnOnce()) {
    let report = format!(
        "corobench: stack overflow: a coroutine has used all of its {kibibytes} KiB stack. \
         Give it more with `Builder::stack_size`, or make the deep call in `on_large_stack`.\n"
    );
    assert_eq!(death(variables, code), (Some(libc::SIGABRT), report));
}
