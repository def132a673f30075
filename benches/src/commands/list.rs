//! The workloads and contenders, and why any is unavailable.

use std::io::{self, Write};
use std::time::Duration;

use corobench_harness::{AnyWorkload, Contender, Scale, Supervisor, read_usable_memory};

use crate::error::Error;
use crate::suite::{Suite, Workload};

/// How long a toolchain may take to say its version.
const VERSION_TIMEOUT: Duration = Duration::from_secs(60);

const WIDTH: usize = 100;

impl Suite {
    /// Prints the workloads of the default run, or of `--full`, and the contenders.
    ///
    /// # Errors
    /// If `out` cannot be written.
    pub fn list(&self, full: bool, out: &mut dyn Write) -> Result<(), Error> {
        let workloads = Workload::all(if full { Scale::Full } else { Scale::Default });
        self.list_workloads(&workloads, out)
            .and_then(|()| self.list_contenders(out))
            .map_err(Error::system("print the list"))
    }

    fn list_workloads(&self, workloads: &[AnyWorkload], out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "Workloads")?;
        for family in workloads.chunk_by(|a, b| a.type_name() == b.type_name()) {
            let is_applicable =
                |contender: &&Contender| family.iter().any(|workload| contender.supports(workload));
            let contenders: Vec<&str> =
                self.contenders.iter().filter(is_applicable).map(Contender::name).collect();
            writeln!(out)?;
            write_wrapped(
                out,
                "  ",
                &family.iter().map(AnyWorkload::name).collect::<Vec<_>>().join(" "),
            )?;
            write_wrapped(out, "      ", &family[0].description().operation)?;
            write_wrapped(out, "      ", &format!("Run by {}.", contenders.join(", ")))?;
        }
        Ok(())
    }

    fn list_contenders(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "\nContenders")?;
        let optional_cases = "Other languages, and Rust peers on most of shape, run under --full or when \
                      --contender names them.";
        write_wrapped(out, "  ", optional_cases)?;
        let supervisor = Supervisor::default()
            .with_timeout(VERSION_TIMEOUT)
            .with_memory_limit(read_usable_memory());
        for contender in &self.contenders {
            let info = &contender.info;
            let version = match contender.as_external() {
                Some(program) => program.read_version(&supervisor),
                None => Ok(info.version.clone()),
            };
            let design = format!("{:?}", info.design).to_lowercase();
            let facts = [&design, &info.language, version.as_deref().unwrap_or_default()];
            let facts: Vec<&str> = facts.into_iter().filter(|fact| !fact.is_empty()).collect();
            writeln!(out, "\n  {} ({})", info.name, facts.join(", "))?;
            write_wrapped(out, "      ", &info.description)?;
            if let Err(reason) = version {
                write_wrapped(out, "      ", &format!("unavailable: {reason}"))?;
            }
        }
        Ok(())
    }
}

fn write_wrapped(out: &mut dyn Write, indent: &str, text: &str) -> io::Result<()> {
    let options = textwrap::Options::new(WIDTH)
        .initial_indent(indent)
        .subsequent_indent(indent)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    writeln!(out, "{}", textwrap::fill(text, options))
}
