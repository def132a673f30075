//! A long-lived child process that exchanges one-line messages with its parent.
//!
//! Requests are lines on the worker's standard input. Responses share its standard output with
//! whatever else it prints, so they carry a prefix.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, PipeReader, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use crate::error::{Error, QUOTED_LINE_COUNT, is_diagnostic};
use crate::limits::{POLL_INTERVAL, Supervisor};
use crate::platform;
use crate::process::Process;

/// A longer gap between two checks means that this process was stopped, as by Ctrl-Z. That time does
/// not count towards a worker's timeout.
const SUSPENSION_THRESHOLD: Duration = Duration::from_secs(1);

const MESSAGE_PREFIX: &str = "corobench-message: ";

/// The lines that are buffered before a worker that prints is blocked.
const LINE_BUFFER_CAPACITY: usize = 64;

/// In a worker process, sends `message` to [`Worker::receive`]. It must not contain a newline.
///
/// # Errors
/// If the parent has closed the pipe.
pub fn send_to_parent(message: &str) -> io::Result<()> {
    // One write, which starts with a newline in case other output has left a line unfinished.
    io::stdout().write_all(format!("\n{MESSAGE_PREFIX}{message}\n").as_bytes())
}

/// A running worker process. Dropping it kills its process group.
#[derive(Debug)]
pub struct Worker {
    process: Process,
    supervisor: Supervisor,
    /// Its standard output and standard error, merged.
    lines: Receiver<Result<String, Error>>,
}

impl Supervisor {
    /// Starts `command` as a worker, which reads requests from its standard input and responds
    /// with [`send_to_parent`]. The worker may outlive the calling thread.
    ///
    /// # Errors
    /// If it cannot start, or the interrupt flag is set.
    pub fn spawn_worker(&self, command: &mut Command) -> Result<Worker, Error> {
        let (reader, writer) = io::pipe()?;
        command.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer);
        let process = Process::spawn(self, command);
        // `command` holds the write end, which must be closed for the reader to see the exit.
        command.stdout(Stdio::null()).stderr(Stdio::null());
        let process = process?;
        let (sender, lines) = mpsc::sync_channel(LINE_BUFFER_CAPACITY);
        let read_limit = self.read_limit();
        thread::Builder::new().spawn(move || forward_lines(reader, read_limit, &sender))?;
        Ok(Worker { process, supervisor: self.clone(), lines })
    }
}

impl Worker {
    /// The process id.
    pub fn id(&self) -> u32 {
        self.process.child.id()
    }

    /// Sets the timeout of each later [`Worker::receive`].
    pub fn set_timeout(&mut self, timeout: Duration) {
        self.supervisor = self.supervisor.with_timeout(timeout);
    }

    /// Writes `message` as one line to the worker's standard input. It blocks while the pipe is
    /// full. If the worker has exited, the next [`Worker::receive`] reports that.
    pub fn send(&mut self, message: &str) {
        let input = self.process.child.stdin.as_mut().expect("standard input is piped");
        _ = input.write_all(format!("{message}\n").as_bytes());
    }

    /// Waits for the worker's next [`send_to_parent`].
    ///
    /// # Errors
    /// If the worker exits, exceeds a limit or is interrupted first. Drop the worker then.
    pub fn receive(&mut self) -> Result<String, Error> {
        self.supervisor.check_interrupt()?;
        let mut start = Instant::now();
        let poll_interval = POLL_INTERVAL.min(self.supervisor.timeout());
        let mut last_check = start;
        let mut output_tail = VecDeque::new();
        loop {
            match self.lines.recv_timeout(poll_interval) {
                Ok(line) => {
                    let line = line?;
                    if let Some(message) = line.strip_prefix(MESSAGE_PREFIX) {
                        return Ok(message.to_owned());
                    }
                    output_tail.push_back(line);
                    output_tail.drain(..output_tail.len().saturating_sub(QUOTED_LINE_COUNT));
                }
                // The worker's descendants may hold the pipe open after its exit.
                Err(RecvTimeoutError::Timeout) if self.process.child.try_wait()?.is_some() => {
                    platform::kill_group(&mut self.process.child);
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    let status = self.process.wait(&self.supervisor, start)?;
                    let output = Vec::from(output_tail).join("\n");
                    return Err(Error::Exited { status, output });
                }
            }
            let unchecked_time = last_check.elapsed();
            if unchecked_time > SUSPENSION_THRESHOLD {
                start += unchecked_time;
            }
            if unchecked_time >= poll_interval {
                self.supervisor.check_limits(self.id(), start)?;
                last_check = Instant::now();
            }
        }
    }

    /// Stops all of the worker's threads until [`Worker::resume`], so that they use no CPU. Unix only.
    pub fn pause(&mut self) {
        platform::set_paused(&self.process.child, true);
    }

    /// Undoes [`Worker::pause`].
    pub fn resume(&mut self) {
        platform::set_paused(&self.process.child, false);
    }
}

fn forward_lines(pipe: PipeReader, read_limit: u64, lines: &SyncSender<Result<String, Error>>) {
    let mut pipe = BufReader::new(pipe);
    loop {
        let mut bytes = Vec::new();
        let line = match pipe.by_ref().take(read_limit).read_until(b'\n', &mut bytes) {
            Ok(0) => return,
            Ok(length) if length as u64 == read_limit => Err(Error::OutputLimit),
            Ok(_) => Ok(String::from_utf8_lossy(&bytes).trim_end_matches(['\r', '\n']).to_owned()),
            Err(error) => Err(error.into()),
        };
        let is_relevant = line.as_deref().map_or(true, is_diagnostic);
        if is_relevant && lines.send(line).is_err() {
            return;
        }
    }
}
