//! Process groups, signals and `/proc`.

#[cfg(not(unix))]
pub(crate) use fallback::*;
#[cfg(unix)]
pub(crate) use unix::*;

/// The resident memory plus page tables of process `process_id`, in bytes. Linux only.
pub fn read_resident_bytes(process_id: u32) -> Option<u64> {
    cfg_select! {
        target_os = "linux" => {
            let process = procfs::process::Process::new(process_id.cast_signed()).ok()?;
            let status = process.status().ok()?;
            Some((status.vmrss? + status.vmpte?) * 1024)
        }
        _ => {
            _ = process_id;
            None
        }
    }
}

#[cfg(unix)]
mod unix {
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command};

    use rustix::process::{Pid, Resource, Rlimit, Signal, kill_process_group, setrlimit};

    /// Gives the child its own process group and no core dumps. On Linux, it is also killed when
    /// the thread that spawned it exits.
    #[allow(unsafe_code)]
    pub(crate) fn isolate(command: &mut Command) {
        let configure_child = || {
            #[cfg(target_os = "linux")]
            rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
            Ok(setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?)
        };
        // SAFETY: code between `fork` and `exec` must be async-signal-safe. `configure_child` makes
        // only system calls, and neither allocates nor locks.
        unsafe { command.process_group(0).pre_exec(configure_child) };
    }

    pub(crate) fn kill_group(child: &mut Child) {
        signal_group(child, Signal::KILL);
    }

    pub(crate) fn set_paused(child: &Child, is_paused: bool) {
        signal_group(child, if is_paused { Signal::STOP } else { Signal::CONT });
    }

    fn signal_group(child: &Child, signal: Signal) {
        // This fails only if the group has no process left.
        _ = kill_process_group(Pid::from_child(child), signal);
    }
}

#[cfg(not(unix))]
mod fallback {
    use std::process::{Child, Command};

    pub(crate) fn isolate(_: &mut Command) {}

    pub(crate) fn kill_group(child: &mut Child) {
        _ = child.kill();
    }

    pub(crate) fn set_paused(_: &Child, _is_paused: bool) {}
}
