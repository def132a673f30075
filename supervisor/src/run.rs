//! Runs a command to completion.

use std::io::Read;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::error::Error;
use crate::limits::{POLL_INTERVAL, Supervisor};
use crate::process::Process;

/// How long the pipes may stay open after the child's process group has been killed.
const PIPE_CLOSE_TIMEOUT: Duration = Duration::from_secs(10);

impl Supervisor {
    /// Runs `command` to completion with no input, and returns its standard output.
    ///
    /// # Errors
    /// If it cannot start, exits unsuccessfully, exceeds a limit or is interrupted. Its process
    /// group has been killed when this returns, whatever the result.
    pub fn run(&self, command: &mut Command) -> Result<String, Error> {
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let start = Instant::now();
        let mut process = Process::spawn(self, command)?;
        let (sender, reader_errors) = mpsc::channel();
        let stdout = spawn_reader(process.child.stdout.take(), self.read_limit(), sender.clone())?;
        let stderr = spawn_reader(process.child.stderr.take(), self.read_limit(), sender)?;

        // A descendant can hold the pipes after the child has exited, so both are polled.
        while !wait_for_readers(&reader_errors, POLL_INTERVAL)?
            && process.child.try_wait()?.is_none()
        {
            self.check_limits(process.child.id(), start)?;
        }
        let status = process.wait(self, start)?;
        drop(process);
        self.check_interrupt()?;
        if !wait_for_readers(&reader_errors, PIPE_CLOSE_TIMEOUT.min(self.timeout()))? {
            return Err(Error::OutputLeftOpen);
        }
        let join = |reader: JoinHandle<String>| reader.join().expect("a reader does not panic");
        if status.success() {
            Ok(join(stdout))
        } else {
            Err(Error::Exited { status, output: join(stderr) })
        }
    }
}

/// Reads `pipe` to its end on a new thread, which holds `errors` until then.
fn spawn_reader(
    pipe: Option<impl Read + Send + 'static>,
    read_limit: u64,
    errors: Sender<Error>,
) -> Result<JoinHandle<String>, Error> {
    let mut pipe = pipe.expect("the stream is piped").take(read_limit);
    Ok(thread::Builder::new().spawn(move || {
        let mut bytes = Vec::new();
        if let Err(error) = pipe.read_to_end(&mut bytes) {
            _ = errors.send(error.into());
        } else if pipe.limit() == 0 {
            _ = errors.send(Error::OutputLimit);
        }
        String::from_utf8_lossy_owned(bytes)
    })?)
}

/// Whether every reader thread has finished within `timeout`.
fn wait_for_readers(errors: &Receiver<Error>, timeout: Duration) -> Result<bool, Error> {
    match errors.recv_timeout(timeout) {
        Ok(error) => Err(error),
        Err(error) => Ok(error == RecvTimeoutError::Disconnected),
    }
}
