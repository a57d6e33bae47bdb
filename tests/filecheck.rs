//! The `rfilecheck` command: its options, environment and exit statuses.

use std::fs::{self, File};
use std::process::{Command, Stdio};

use tempfile::TempDir;

/// A folder with the files `checks` and `input`.
struct Case(TempDir);

impl Case {
    fn new(checks: &str, input: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("checks"), checks).unwrap();
        fs::write(folder.path().join("input"), input).unwrap();
        Self(folder)
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rfilecheck"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path()).env_clear();
        command.stdin(File::open(self.0.path().join("input")).unwrap());
        command
    }
}

#[track_caller]
fn expect(command: &mut Command, status: i32, text: &str) {
    let output = command.output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{printed}");
    assert!(printed.contains(text) && printed.is_empty() == text.is_empty(), "{printed}");
}

#[test]
fn options_and_statuses_are_filechecks() {
    let case = Case::new("A: [[X]]\nB: [[#N+1]]\n", "x 3\n");
    for (arguments, status, text) in [
        ("checks -check-prefixes A,B -DX=x -D#N=2", 0, ""),
        ("--check-prefix=A --DX=x -input-file input checks", 0, ""),
        ("checks -check-prefix=A -DX=y", 1, "checks:1:4: error: A: expected string not found"),
        ("checks -check-prefix=A -DX=y -color", 1, "\x1b[0;1;31merror: "),
        ("checks -check-prefix=A -DX=x -v -dump-input=never", 0, "<stdin>:1:1: note: found here"),
        ("checks -check-prefixes=A,C -DX=x", 2, "no check strings found with prefix 'C:'"),
        ("checks -check-prefixes=A,C -DX=x -allow-unused-prefixes=true", 0, ""),
        ("checks -check-prefixes=A,A", 2, "must be unique"),
        ("checks -D=1", 2, "Missing variable name"),
        ("checks -dump-input=often", 1, "rfilecheck: for the --dump-input option"),
        ("checks -chek-prefix=A", 1, "'--chek-prefix'"),
        ("absent", 2, "Could not open check file 'absent'"),
        ("", 2, "<check-file> not specified"),
        ("-dump-input=help", 0, "a good match"),
        ("--completions bash", 0, "--implicit-check-not"),
    ] {
        expect(&mut case.command(arguments), status, text);
    }
}

#[test]
fn an_empty_input_needs_permission() {
    let case = Case::new("CHECK-NOT: a", "");
    expect(&mut case.command("checks"), 2, "'<stdin>' is empty");
    expect(&mut case.command("checks -allow-empty"), 0, "");
}

#[test]
fn the_environment_adds_options() {
    let case = Case::new("CHECK: [[X]]", "a b\n");
    expect(case.command("checks").env("FILECHECK_OPTS", "'-DX=A B' -ignore-case"), 0, "");
    expect(case.command("checks -DX=c").env("RFILECHECK_DIFF", "1"), 1, "\n-c\n+a b\n");
}

#[test]
fn the_lint_fails_on_a_warning() {
    let case = Case::new("CHECK: a\nCHECK-NXT: b\n", "a\n");
    expect(&mut case.command("checks"), 0, "");
    expect(&mut case.command("checks --lint"), 1, "checks:2:1: warning: ");
}

#[test]
fn a_closed_pipe_leaves_the_status_alone() {
    let case = Case::new("CHECK: a", "b\n");
    for (arguments, status) in [("checks", 1), ("--help", 0), ("--completions zsh", 0)] {
        let (_, writer) = std::io::pipe().unwrap();
        let mut command = case.command(arguments);
        command.stdout(writer.try_clone().unwrap()).stderr(Stdio::from(writer));
        assert_eq!(command.status().unwrap().code(), Some(status), "{arguments}");
    }
}
