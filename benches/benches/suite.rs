//! `cargo bench`: checks the backends, measures them beside their peers and writes the report.

fn main() -> std::process::ExitCode {
    corobench_benches::Suite::standard().main()
}
