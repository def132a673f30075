//! A peer that the user wrote, and names on the command line.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use corobench_harness::{AnyWorkload, Contender, External, Failure, ProcessResult, Supervisor};
use corobench_reports::{self as reports, Design, Role};

use super::protocol::{self, Pace, family};

const DESCRIBE_TIME_LIMIT: Duration = Duration::from_secs(30);
const DESCRIBE_MEMORY_LIMIT: u64 = 2 << 30;

const FACTS: [&str; 5] = ["language", "design", "workloads", "version", "description"];

/// Why a `NAME=COMMAND` is no peer.
#[derive(Debug, thiserror::Error)]
#[error("peer `{argument}`: {cause}")]
pub struct InvalidPeer {
    argument: String,
    cause: String,
}

/// The peer `NAME=COMMAND`: a program that speaks the protocol of `docs/protocol.md`.
///
/// The command is split into words as a shell would, with no expansion, and is asked at once
/// to describe itself.
///
/// # Errors
/// If the argument is malformed, or the program does not describe itself.
pub(crate) fn parse_custom_peer(argument: &str) -> Result<Contender, InvalidPeer> {
    describe(argument).map_err(|cause| InvalidPeer { argument: argument.to_owned(), cause })
}

fn describe(argument: &str) -> Result<Contender, String> {
    let (name, command) = argument.split_once('=').ok_or("expected NAME=COMMAND")?;
    if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) {
        return Err("a name is made of letters, digits, `-`, `_` and `.`".into());
    }
    let words = shlex::split(command).ok_or("a quote in the command is not closed")?;
    if words.is_empty() {
        return Err("the command is empty".into());
    }

    let output = Supervisor::default()
        .with_timeout(DESCRIBE_TIME_LIMIT)
        .with_memory_limit(DESCRIBE_MEMORY_LIMIT)
        .run(command_of(&words).arg("describe"))
        .map_err(|failure| format!("asked to `describe` itself: {failure}"))?;
    let facts: BTreeMap<_, _> = protocol::lines(&output).collect();
    only_known("line", facts.keys().copied(), &FACTS)?;
    let optional = |fact| facts.get(fact).copied().filter(|text| !text.is_empty());
    let required = |fact| optional(fact).ok_or(format!("`describe` printed no `{fact}` line"));

    let design = match required("design")? {
        "stackless" => Design::Stackless,
        "stackful" => Design::Stackful,
        other => {
            return Err(format!("the design is `{other:.40}`; expected stackless or stackful"));
        }
    };
    let families = required("workloads")?.split_whitespace();
    only_known("workload", families.clone(), &family::ALL.concat())?;
    let program = Program {
        words,
        families: families.map(String::from).collect(),
        version: optional("version").unwrap_or_default().to_owned(),
    };
    let info = reports::Contender {
        name: name.to_owned(),
        design,
        role: Role::Peer,
        language: required("language")?.to_owned(),
        version: String::new(),
        description: optional("description").unwrap_or_default().to_owned(),
    };
    Ok(Contender::external(info, program))
}

fn only_known<'a>(
    kind: &str,
    mut words: impl Iterator<Item = &'a str>,
    known: &[&str],
) -> Result<(), String> {
    words.find(|word| !known.contains(word)).map_or(Ok(()), |word| {
        let known = known.join(", ");
        Err(format!("`describe` printed the unknown {kind} `{word:.40}`; expected one of {known}"))
    })
}

fn command_of(words: &[String]) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    command
}

struct Program {
    words: Vec<String>,
    families: Vec<String>,
    version: String,
}

impl External for Program {
    fn supports(&self, workload: &AnyWorkload) -> bool {
        self.families.iter().any(|name| name == family::of(workload))
    }

    fn read_version(&self, _: &Supervisor) -> Result<String, Failure> {
        Ok(self.version.clone())
    }

    fn build(&self, _: &Path, _: &Supervisor) -> Result<(), Failure> {
        Ok(())
    }

    fn measure(
        &self,
        workload: &AnyWorkload,
        supervisor: &Supervisor,
    ) -> Result<ProcessResult, Failure> {
        // It may well have a JIT compiler, and a longer warm-up harms no one.
        protocol::measure(command_of(&self.words), workload, Pace::Jit, supervisor)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::workloads::Depth;

    #[test]
    fn a_description_names_the_contender() {
        let facts = r"language Shell\ndesign stackful\nworkloads switch depth\n%.0s";
        let about = parse_custom_peer(&format!("mine=printf '{facts}'")).unwrap().info;
        assert_eq!((&*about.name, &*about.language), ("mine", "Shell"));
        assert_eq!(about.design, Design::Stackful);
    }

    #[test]
    fn a_peer_is_given_the_family_and_the_parameters() {
        let words = ["sh", "-c", r#"echo "note $*"; echo sample 1 2 3 4"#, "sh"];
        let program = Program {
            words: words.map(String::from).into(),
            families: vec!["depth".into()],
            version: String::new(),
        };
        let depth = AnyWorkload::from(Depth { depth: 16, batch: 10 });
        assert!(program.supports(&depth));
        let supervisor = Supervisor::default()
            .with_timeout(DESCRIBE_TIME_LIMIT)
            .with_memory_limit(DESCRIBE_MEMORY_LIMIT);
        let reading = program.measure(&depth, &supervisor).unwrap();
        assert_eq!(
            reading.note,
            "depth batch=10 depth=16 operations=10 sample_ms=20 total_ms=1600"
        );
    }

    #[test]
    fn a_mistake_is_refused_with_its_cause() {
        for (argument, cause) in [
            ("./peer", "expected NAME=COMMAND"),
            ("my peer=true", "a name is made of"),
            ("mine=", "the command is empty"),
            ("mine=echo 'oops", "not closed"),
            ("mine=./no-such-peer", "cannot start ./no-such-peer"),
            ("mine=true", "no `design` line"),
            ("mine=echo hello", "unknown line `hello`"),
            ("mine=echo design fast", "expected stackless or stackful"),
            (r"mine=printf 'design stackful\nworkloads swich%.0s'", "unknown workload `swich`"),
        ] {
            let error = parse_custom_peer(argument).err().expect(argument).to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
