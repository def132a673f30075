//! Commands and workers, as shell scripts.
#![cfg(target_os = "linux")]

use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{assert_matches, fs, thread};

use corobench_supervisor::{Error, Supervisor, Worker};

const TIMEOUT: Duration = Duration::from_secs(60);
const ECHO_WORKER: &str =
    r#"while read line; do echo noise; echo "corobench-message: $line"; done"#;

fn create_supervisor() -> Supervisor {
    Supervisor::default().with_timeout(TIMEOUT)
}

fn create_shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    command
}

fn spawn_worker(script: &str) -> Worker {
    create_supervisor().spawn_worker(&mut create_shell(script)).unwrap()
}

/// Waits until the state of `process_id` is one of `states`, where `X` is a reaped process.
fn wait_for_state(process_id: &str, states: &str) {
    let read_state = || {
        let stat = fs::read_to_string(format!("/proc/{}/stat", process_id.trim())).ok()?;
        stat.rsplit_once(") ")?.1.chars().next()
    };
    let start = Instant::now();
    while !states.contains(read_state().unwrap_or('X')) {
        assert!(start.elapsed() < TIMEOUT, "process {process_id} has state {:?}", read_state());
        thread::sleep(Duration::from_millis(1));
    }
}

#[test]
fn failed_command_reports_status_and_standard_error() {
    let error = create_supervisor().run(&mut create_shell("echo out; echo bad >&2; exit 3"));
    assert_eq!(error.unwrap_err().to_string(), "bad (exit status: 3)");
}

#[test]
fn missing_program_is_named() {
    let error = create_supervisor().run(&mut Command::new("/no/such/program")).unwrap_err();
    assert!(error.to_string().starts_with("cannot start /no/such/program: "), "{error}");
}

#[test]
fn descendants_are_killed_with_the_command() {
    let process_id = create_supervisor().run(&mut create_shell("sleep 600 & echo $!")).unwrap();
    wait_for_state(&process_id, "XZ");
}

#[test]
fn unbounded_output_is_an_error() {
    assert_matches!(create_supervisor().run(&mut Command::new("yes")), Err(Error::OutputLimit));
    assert_matches!(spawn_worker("cat /dev/zero").receive(), Err(Error::OutputLimit));
}

#[test]
fn output_limit_can_be_lifted() {
    let supervisor = create_supervisor().without_output_limit();
    let script = "printf 'corobench-message: '; head -c 17000000 /dev/zero";
    assert_eq!(supervisor.run(&mut create_shell(script)).unwrap().len(), 17_000_019);
    let mut worker = supervisor.spawn_worker(&mut create_shell(script)).unwrap();
    assert_eq!(worker.receive().unwrap().len(), 17_000_000);
}

#[test]
fn daemon_that_holds_the_pipes_does_not_block_the_caller() {
    // The daemon leaves the process group, and exits when the directory is deleted.
    let directory = tempfile::tempdir().unwrap();
    let script = r#"setsid sh -c 'while [ -d "$0" ]; do sleep 0.2; done &' "$0"; true"#;
    let supervisor = Supervisor::default().with_timeout(Duration::from_secs(2));
    let result = supervisor.run(create_shell(script).arg(directory.path()));
    assert_matches!(result, Err(Error::OutputLeftOpen));
}

#[test]
fn memory_limit_is_enforced() {
    let supervisor = create_supervisor().with_memory_limit(1024);
    let mut command = create_shell("sleep 600");
    assert_matches!(supervisor.run(&mut command), Err(Error::MemoryLimit(1024)));
    let mut worker = supervisor.spawn_worker(&mut command).unwrap();
    assert_matches!(worker.receive(), Err(Error::MemoryLimit(1024)));
}

#[test]
fn interrupt_stops_a_worker_and_prevents_new_processes() {
    let flag = Arc::new(AtomicBool::new(false));
    let supervisor = create_supervisor().with_interrupt_flag(flag.clone());
    let mut worker = supervisor.spawn_worker(&mut create_shell("sleep 600")).unwrap();
    thread::spawn(move || flag.store(true, Ordering::Relaxed));
    assert_matches!(worker.receive(), Err(Error::Interrupted));
    assert_matches!(supervisor.run(&mut Command::new("true")), Err(Error::Interrupted));
}

#[test]
fn worker_outlives_the_thread_that_started_it() {
    let mut worker = thread::spawn(|| spawn_worker(ECHO_WORKER)).join().unwrap();
    for message in ["first", "second"] {
        worker.send(message);
        assert_eq!(worker.receive().unwrap(), message);
    }
    let process_id = worker.id().to_string();
    drop(worker);
    wait_for_state(&process_id, "X");
}

#[test]
fn paused_worker_is_stopped_until_resumed() {
    let mut worker = spawn_worker(ECHO_WORKER);
    worker.pause();
    wait_for_state(&worker.id().to_string(), "T");
    worker.send("message");
    worker.resume();
    assert_eq!(worker.receive().unwrap(), "message");
}

#[test]
fn exited_worker_reports_its_last_lines() {
    let mut worker = spawn_worker("sleep 600 & seq 4; echo; echo 5 >&2; exit 7");
    worker.send("ignored");
    assert_eq!(worker.receive().unwrap_err().to_string(), "3 4 5 (exit status: 7)");
}

#[test]
fn output_does_not_extend_the_timeout_of_a_worker() {
    let mut worker = spawn_worker("yes");
    worker.set_timeout(Duration::from_millis(20));
    assert_matches!(worker.receive(), Err(Error::TimedOut(_)));
}
