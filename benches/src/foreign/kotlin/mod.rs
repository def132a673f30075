//! Kotlin on the JVM.

use std::path::Path;
use std::process::Command;

use corobench_conformance::kotlin::{Error, Toolchain};
use corobench_harness::Failure;
use corobench_reports::Design;

use super::embedded::{Peer, sources};
use super::jvm;
use super::protocol::{Pace, family};

pub(super) static PEER: Peer = Peer {
    name: "kotlin",
    language: "Kotlin",
    design: Design::Stackless,
    description: "kotlin.coroutines, and kotlinx.coroutines for tasks, on the JVM",
    families: family::ALL,
    sources: sources!["Protocol.kt", "Core.kt", "Tasks.kt", "Shape.kt"],
    pace: Pace::Jit,
    version: |supervisor| {
        // It answers on stderr, as `info: kotlinc-jvm 2.3.20 (JRE ...)`.
        let mut ask = Command::new("sh");
        ask.args(["-c", r#"exec "$0" -version 2>&1"#]).arg(toolchain()?.get_kotlinc_path());
        let answer = supervisor.run(&mut ask)?;
        let mut words = answer.split_whitespace().skip_while(|&word| word != "kotlinc-jvm");
        let kotlin = words.nth(1).unwrap_or("of unknown version");
        Ok(format!("Kotlin {kotlin}, {}", jvm::JAVA.version(supervisor)?))
    },
    compiler: Some(|| {
        toolchain()?.create_compiler_command(Path::new("."), Path::new("classes")).map_err(skip)
    }),
    launcher: |launch| {
        let mut java =
            toolchain()?.create_java_command(&launch.folder.join("classes")).map_err(skip)?;
        java.args(jvm::options(launch)).args([
            "-XX:CompileCommand=quiet",
            "-XX:CompileCommand=dontinline,CoreKt*::invokeSuspend",
            "-XX:CompileCommand=dontinline,CoreKt::increment",
            "-XX:CompileCommand=dontinline,ShapeKt*::invokeSuspend",
            "ProtocolKt",
        ]);
        Ok(java)
    },
};

fn toolchain() -> Result<Toolchain, Failure> {
    Toolchain::find().map_err(skip)
}

fn skip(error: Error) -> Failure {
    Failure::Skipped(error.to_string())
}
