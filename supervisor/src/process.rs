//! A child process that is killed, with its process group, when it is dropped.

use std::process::{Child, Command, ExitStatus};
use std::sync::{LazyLock, mpsc};
use std::time::{Duration, Instant};
use std::{io, mem, thread};

use crate::error::Error;
use crate::limits::{POLL_INTERVAL, Supervisor};
use crate::platform;

type SpawnRequest = (Command, mpsc::Sender<(Command, io::Result<Child>)>);

/// Linux sends the parent-death signal when the spawning *thread* exits. Every child is therefore
/// spawned by one thread that lives as long as the process.
static SPAWNER: LazyLock<mpsc::Sender<SpawnRequest>> = LazyLock::new(|| {
    let (sender, requests) = mpsc::channel::<SpawnRequest>();
    thread::spawn(move || {
        for (mut command, response) in requests {
            let child = command.spawn();
            _ = response.send((command, child));
        }
    });
    sender
});

#[derive(Debug)]
pub(crate) struct Process {
    pub child: Child,
}

impl Process {
    pub fn spawn(supervisor: &Supervisor, command: &mut Command) -> Result<Self, Error> {
        supervisor.check_interrupt()?;
        platform::isolate(command);
        let (sender, response) = mpsc::channel();
        let request = (mem::replace(command, Command::new("")), sender);
        SPAWNER.send(request).expect("the spawner thread never exits");
        let child;
        (*command, child) = response.recv().expect("the spawner thread never exits");
        let program = command.get_program().to_owned();
        child.map(|child| Self { child }).map_err(|cause| Error::Spawn { program, cause })
    }

    /// Waits for the exit of a child that has closed its output, within the limits.
    pub fn wait(&mut self, supervisor: &Supervisor, start: Instant) -> Result<ExitStatus, Error> {
        let mut delay = Duration::from_micros(100);
        loop {
            if let Some(status) = self.child.try_wait()? {
                return Ok(status);
            }
            supervisor.check_limits(self.child.id(), start)?;
            thread::sleep(delay);
            delay = POLL_INTERVAL.min(delay * 2);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        platform::kill_group(&mut self.child);
        // The child may have left its group. Neither call fails unless it is already reaped.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
