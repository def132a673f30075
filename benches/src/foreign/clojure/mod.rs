//! Clojure's core.async.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use corobench_harness::{Failure, Supervisor};
use corobench_reports::Design;

use super::embedded::{Peer, sources};
use super::jvm::{self, JAVA};
use super::protocol::{Pace, family};
use super::tools::Tool;

const CLOJURE: Tool = Tool {
    names: &["clojure"],
    version_arguments: &[],
    oldest: &[],
    install: "Clojure and core.async (Debian: clojure, libcore-async-clojure), or name their jars in CLASSPATH",
};

/// core.async reads the first before release 1.8, and the second from then on.
const SINGLE_THREAD_OPTIONS: [&str; 2] = [
    "-Dclojure.core.async.pool-size=1",
    "-Dclojure.core.async.executor-factory=peer/create-executor",
];

pub(super) static PEER: Peer = Peer {
    name: "clojure",
    language: "Clojure",
    design: Design::Stackless,
    description: "core.async's go blocks, resumed through channels on a pool of one thread",
    families: &[family::BASIC],
    sources: sources!["peer.clj"],
    pace: Pace::Jit,
    version,
    // Ahead of time, because loading core.async from source takes longer than measuring it.
    compiler: Some(|| {
        let mut java = java(Some(Path::new(".")))?;
        java.args(["-Dclojure.compile.path=.", "-Dclojure.compiler.direct-linking=true"]);
        java.args(["-XX:TieredStopAtLevel=1", "clojure.lang.Compile", "peer"]);
        Ok(java)
    }),
    launcher: |launch| {
        let mut java = java(Some(launch.folder))?;
        java.args(jvm::options(launch)).args(SINGLE_THREAD_OPTIONS).arg("peer");
        Ok(java)
    },
};

/// A JVM that sees `folder`, the user's CLASSPATH, and the jars that were installed with `clojure`.
///
/// The `clojure` command itself is never run: the one from Clojure's makers downloads libraries.
fn java(folder: Option<&Path>) -> Result<Command, Failure> {
    let mut classpath = Vec::from_iter(folder.map(Path::to_owned));
    classpath.extend(env::var_os("CLASSPATH").iter().flat_map(env::split_paths));
    classpath.extend(installed_jars().into_iter().flatten());
    let classpath =
        env::join_paths(classpath).map_err(|error| Failure::Failed(error.to_string()))?;
    let mut java = JAVA.command()?;
    java.arg("-classpath").arg(classpath);
    Ok(java)
}

fn installed_jars() -> Option<[PathBuf; 2]> {
    let clojure = fs::canonicalize(CLOJURE.path().ok()?).ok()?;
    let jars = clojure.ancestors().nth(2)?.join("share/java");
    Some([jars.join("clojure.jar"), jars.join("core.async.jar")])
}

fn version(supervisor: &Supervisor) -> Result<String, Failure> {
    const VERSIONS: &str = r#"
        (let [pom (clojure.java.io/resource "META-INF/maven/org.clojure/core.async/pom.properties")]
          (printf "Clojure %s, core.async %s" (clojure-version) (second (re-find #"version=(.*)" (slurp pom))))
          (flush))"#;
    let jvm = JAVA.version(supervisor)?;
    match supervisor
        .run(java(None)?.args(["clojure.main", "--report", "stderr", "-e", VERSIONS]))
        .map_err(Failure::from)
    {
        Err(Failure::Failed(_)) => Err(CLOJURE.skip("core.async is missing")),
        versions => Ok(format!("{}, {jvm}", versions?.trim())),
    }
}
