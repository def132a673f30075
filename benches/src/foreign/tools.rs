//! Finds toolchains on the PATH, and says what to install where there is none.

use std::path::PathBuf;
use std::process::Command;

use corobench_harness::{Failure, Supervisor};

/// A program that a peer needs.
pub(super) struct Tool {
    /// What it may be called, the most exact name first.
    pub names: &'static [&'static str],
    /// The arguments that make it print its version.
    pub version_arguments: &'static [&'static str],
    /// The oldest version that will do.
    pub oldest: &'static [u32],
    /// Completes "install ...".
    pub install: &'static str,
}

impl Tool {
    pub(super) fn path(&self) -> Result<PathBuf, Failure> {
        let found = self.names.iter().find_map(|name| which::which(name).ok());
        found.ok_or_else(|| self.skip(&format!("`{}` is not on the PATH", self.names[0])))
    }

    pub(super) fn command(&self) -> Result<Command, Failure> {
        self.path().map(Command::new)
    }

    /// The first line of what it says about its version, if that is new enough.
    pub(super) fn version(&self, supervisor: &Supervisor) -> Result<String, Failure> {
        let output = supervisor.run(self.command()?.args(self.version_arguments))?;
        // Some go on to their copyright, after two spaces.
        let version = output.split("  ").flat_map(str::lines).next().unwrap_or_default();
        if number_in(version).as_slice() < self.oldest {
            return Err(self.skip(&format!("`{}` is too old ({version})", self.names[0])));
        }
        Ok(version.to_owned())
    }

    pub(super) fn skip(&self, cause: &str) -> Failure {
        Failure::Skipped(format!("{cause}: install {}", self.install))
    }
}

/// The parts of the first dotted number in `text`.
fn number_in(text: &str) -> Vec<u32> {
    let mut words = text.split(|c: char| !c.is_ascii_digit() && c != '.');
    let number = words.find(|word| word.starts_with(|c: char| c.is_ascii_digit()));
    number.unwrap_or_default().split('.').map_while(|part| part.parse().ok()).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use std::time::Duration;

    use super::*;

    fn version_of(
        names: &'static [&str],
        version_arguments: &'static [&str],
    ) -> Result<String, Failure> {
        let tool = Tool { names, version_arguments, oldest: &[1, 23], install: "the package" };
        tool.version(&Supervisor::default().with_timeout(Duration::from_mins(1)))
    }

    #[test]
    fn a_missing_or_old_tool_is_a_skip_that_says_what_to_install() {
        let skip = |cause| Err(Failure::Skipped(format!("{cause}: install the package")));
        assert_eq!(version_of(&["no-such-tool"], &[]), skip("`no-such-tool` is not on the PATH"));
        assert_eq!(version_of(&["echo"], &["go1.9.7"]), skip("`echo` is too old (go1.9.7)"));
    }

    #[test]
    fn a_version_is_its_first_line_up_to_the_copyright() {
        let version =
            version_of(&["no-such-tool", "echo"], &["Tool 1.23rc1  Copyright 1994\nmore"]);
        assert_eq!(version, Ok("Tool 1.23rc1".into()));
    }
}
