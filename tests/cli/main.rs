//! The `corobench` binary as a user runs it.

mod checking;
mod reporting;
mod running;
#[cfg(target_os = "linux")]
mod signals;

use std::path::Path;
use std::process::Command;

/// `corobench` with these arguments, to be run in `folder`, with colour left to the terminal.
fn corobench(folder: impl AsRef<Path>, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_corobench"));
    command.current_dir(folder).args(arguments);
    command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
    command
}

/// The exit status, standard output and standard error.
fn finish(command: &mut Command) -> (i32, String, String) {
    let output = command.output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    (output.status.code().expect("no signal"), out, errors)
}

#[test]
fn every_command_has_examples_and_all_its_flags_are_in_the_manual() {
    let manual = include_str!("../../docs/cli.md");
    let (_, help, _) = finish(&mut corobench(".", &["--help"]));
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").take_while(|it| !it.is_empty());
    let commands = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let commands: Vec<_> = commands.filter(|name| !["", "help"].contains(name)).collect();
    assert!(commands.contains(&"report"), "{help}");
    for command in commands {
        let (_, help, _) = finish(&mut corobench(".", &[command, "--help"]));
        assert!(help.contains("Examples:"), "{help}");
        let section = manual.split("\n## ").find(|it| it.starts_with(&format!("`{command}`")));
        let section = section.unwrap_or_else(|| panic!("docs/cli.md lacks `{command}`"));
        let flags = help.lines().filter_map(|line| line.split_whitespace().next());
        for flag in flags.filter(|word| word.starts_with("--")) {
            assert!(section.contains(&format!("`{flag}")), "docs/cli.md lacks `{command} {flag}`");
        }
    }
}
