//! Java's virtual threads.

use corobench_reports::Design;

use super::embedded::{Peer, sources};
use super::jvm;
use super::protocol::{Pace, family};
use super::tools::Tool;

const JAVA: Tool = Tool { oldest: &[21], ..jvm::JAVA };
const JAVAC: Tool = Tool { names: &["javac"], ..JAVA };

const EXPORT_CONTINUATION: &str = "--add-exports=java.base/jdk.internal.vm=ALL-UNNAMED";

pub(super) static PEER: Peer = Peer {
    name: "java",
    language: "Java",
    design: Design::Stackful,
    description: "Virtual threads for tasks, and elsewhere the JDK's continuation beneath them",
    families: &[family::BASIC, family::TASKS],
    sources: sources!["Protocol.java", "Core.java", "Tasks.java"],
    pace: Pace::Jit,
    version: |supervisor| JAVAC.version(supervisor).and_then(|_| JAVA.version(supervisor)),
    compiler: Some(|| {
        let mut javac = JAVAC.command()?;
        javac.arg(EXPORT_CONTINUATION).args(PEER.sources.iter().map(|(name, _)| name));
        Ok(javac)
    }),
    launcher: |launch| {
        let mut java = JAVA.command()?;
        java.args(jvm::options(launch)).arg("-classpath").arg(launch.folder);
        // By default every virtual thread is entered in a table, for thread dumps.
        java.args([EXPORT_CONTINUATION, "-Djdk.trackAllThreads=false", "Protocol"]);
        Ok(java)
    },
};
