//! Finds Kotlin's compiler, its libraries and a JVM.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::{env, fs, io};

const LIBRARIES: [&str; 2] = ["kotlin-stdlib.jar", "kotlinx-coroutines-core-jvm.jar"];

/// Kotlin's home directory, relative to the prefix of `bin/kotlinc`: in JetBrains' distribution, in conda-forge
/// and in Homebrew. The last two put a wrapper on the PATH, and conda's needs an activated environment.
const HOME_DIRECTORIES: [&str; 3] = ["", "libexec/kotlin", "libexec"];

/// Why Kotlin could not be found or run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A program is not installed.
    #[error(
        "`{0}` is not on the PATH: install Kotlin and a JDK, for example conda-forge's packages `kotlin` and `openjdk`"
    )]
    Missing(&'static str),
    /// The installation of the compiler at this path lacks the libraries.
    #[error(
        "found no {library} that belongs to {0}: install a complete Kotlin, for example conda-forge's package `kotlin`",
        library = LIBRARIES[1]
    )]
    NoLibraries(PathBuf),
    /// The compiler or the compiled program failed.
    #[error("`{program}` failed ({status}):\n{message}")]
    Failed {
        /// `kotlinc` or `java`.
        program: &'static str,
        /// Its exit code or signal.
        status: ExitStatus,
        /// The first lines of its standard error.
        message: String,
    },
    /// The interrupt flag was set.
    #[error("Kotlin was interrupted")]
    Interrupted,
    /// A temporary file could not be written, or a program could not be started.
    #[error("cannot run Kotlin: {0}")]
    Io(io::Error),
}

// Not `#[from]`, which also makes it the `source`: a report of the whole chain would print it twice.
impl From<io::Error> for Error {
    fn from(cause: io::Error) -> Self {
        Self::Io(cause)
    }
}

/// An installed Kotlin, with kotlinx.coroutines.
#[derive(Clone, Debug)]
pub struct Toolchain {
    home: PathBuf,
    java: PathBuf,
}

impl Toolchain {
    /// Finds the installation whose `kotlinc` is on the PATH.
    pub fn find() -> Result<Toolchain, Error> {
        let find_program = |program| which::which(program).map_err(|_| Error::Missing(program));
        let kotlinc = fs::canonicalize(find_program("kotlinc")?)?;
        let prefix = kotlinc.ancestors().nth(2).unwrap_or(&kotlinc);
        let home = HOME_DIRECTORIES
            .iter()
            .map(|home| prefix.join(home))
            .find(|home| LIBRARIES.iter().all(|jar| home.join("lib").join(jar).is_file()))
            .ok_or_else(|| Error::NoLibraries(kotlinc.clone()))?;
        Ok(Toolchain { home, java: find_program("java")? })
    }

    /// The path of the compiler's start script.
    pub fn get_kotlinc_path(&self) -> PathBuf {
        self.home.join("bin").join("kotlinc")
    }

    /// The command that compiles `source_path`, a file or a directory, into `class_directory`.
    pub fn create_compiler_command(
        &self,
        source_path: &Path,
        class_directory: &Path,
    ) -> Result<Command, Error> {
        // Not through the start script: a parent-death signal would kill only the script, and not its JVM.
        let mut kotlinc = self.create_jvm_command();
        // The compiler exits before the JVM's optimising tier would recover its cost.
        kotlinc.args(["-Xmx3g", "-Xss64m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]);
        kotlinc.arg("-jar").arg(self.home.join("lib").join("kotlin-compiler.jar"));
        kotlinc.args(["-nowarn", "-no-reflect", "-classpath"]).arg(self.build_classpath(None)?);
        kotlinc.arg(source_path).arg("-d").arg(class_directory);
        Ok(kotlinc)
    }

    /// A JVM command with `class_directory` and the libraries on its classpath. The caller adds options and the
    /// main class.
    pub fn create_java_command(&self, class_directory: &Path) -> Result<Command, Error> {
        let mut java = self.create_jvm_command();
        java.arg("-classpath").arg(self.build_classpath(Some(class_directory))?);
        Ok(java)
    }

    fn create_jvm_command(&self) -> Command {
        let mut java = Command::new(&self.java);
        // A JVM that is killed would leave its performance data file in the temporary directory.
        java.arg("-XX:+PerfDisableSharedMem");
        java
    }

    fn build_classpath(&self, class_directory: Option<&Path>) -> io::Result<OsString> {
        let libraries = LIBRARIES.iter().map(|jar| self.home.join("lib").join(jar));
        env::join_paths(class_directory.map(Path::to_owned).into_iter().chain(libraries))
            .map_err(io::Error::other)
    }
}
