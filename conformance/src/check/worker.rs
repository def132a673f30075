//! The worker's side of a check: reads one batch from each line of standard input, and responds with its faults.

use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, io, panic, process, thread};

use corobench_supervisor::send_to_parent;
use serde::{Deserialize, Serialize};

use super::plan::Batch;
use crate::Subject;
use crate::property::Fault;

/// The environment variable that makes a process a worker. Its value is the backend's name.
pub(crate) const BACKEND_VARIABLE: &str = "COROBENCH_WORKER";

/// The minimum time between heartbeats: one per case would cost more than the cases do.
const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(20);

/// The index in the batch and the fault of each failing case.
pub(super) type CaseFaults = Vec<(u64, Fault)>;

/// A message from a worker to its parent.
#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    /// The worker has started, or has finished a case.
    Heartbeat,
    /// It has finished the batch.
    Finished(CaseFaults),
}

/// If this process is a worker of a [`Check`](super::Check) for one of `subjects`, runs the cases that it is sent
/// and exits. Otherwise returns at once.
pub fn serve(subjects: &[Subject]) {
    let Ok(name) = env::var(BACKEND_VARIABLE) else { return };
    let Some(subject) = subjects.iter().find(|subject| subject.name() == name) else { return };
    // One line with no backtrace or thread id, which becomes the crash message if the panic is fatal.
    panic::set_hook(Box::new(|panic| eprintln!("{}", panic.to_string().replace('\n', " "))));
    let (sender, requests) = mpsc::channel::<String>();
    thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).for_each(|line| _ = sender.send(line));
        // The parent has exited. This ends a hung backend too, where there is no parent-death signal.
        process::exit(0);
    });
    let result = crate::on_a_large_stack(|| {
        send_message(&Message::Heartbeat);
        for request in requests {
            send_message(&Message::Finished(run_batch(subject, &parse_batch(&request))));
        }
    });
    process::exit(if result.is_ok() { 0 } else { 101 });
}

fn parse_batch(request: &str) -> Batch {
    let mut deserializer = serde_json::Deserializer::from_str(request);
    deserializer.disable_recursion_limit();
    Batch::deserialize(&mut deserializer).expect("the parent is the same program")
}

fn run_batch(subject: &Subject, batch: &Batch) -> CaseFaults {
    let property = batch.property();
    let (mut faults, mut last_heartbeat) = (CaseFaults::new(), Instant::now());
    for index in 0..batch.len() {
        if let Err(fault) = property.check(subject, &batch.scenario(index)) {
            faults.push((index, fault));
        }
        if last_heartbeat.elapsed() >= HEARTBEAT_INTERVAL {
            send_message(&Message::Heartbeat);
            last_heartbeat = Instant::now();
        }
    }
    faults
}

fn send_message(message: &Message) {
    let json = serde_json::to_string(message).expect("a message is serializable");
    send_to_parent(&json).expect("the parent reads standard output");
}
