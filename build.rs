//! Links the commands that a test suite starts thousands of times statically: a small test spends
//! more time in the dynamic loader than in its pass.
//!
//! `crt-static` would do that, but Cargo gives it to procedural macros too, which cannot have it.
//!
//! Most of what is left is page faults, so the code that every run of rllc needs is kept together.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

/// rlit is left out, since it may ask a name service for the home folder.
const COMMANDS: [&str; 3] = ["rllc", "rprove", "rfilecheck"];
/// What the standard library asks the linker for.
const SHARED_LIBRARIES: [&str; 7] = ["gcc_s", "util", "rt", "pthread", "m", "dl", "c"];
/// The archives that hold the same.
const ARCHIVES: [&str; 8] = ["gcc_eh", "gcc", "util", "rt", "pthread", "m", "dl", "c"];

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

fn out_path(name: &str) -> PathBuf {
    PathBuf::from(variable("OUT_DIR")).join(name)
}

/// Not every system has glibc's archives, and not every linker can use them.
fn can_link_with(arguments: &[&str]) -> io::Result<bool> {
    fs::write(out_path("probe.rs"), "fn main() { dbg!(std::hint::black_box(3f64).log2()); }")?;
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(out_path("probe.rs")).arg("-o").arg(out_path("probe"));
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    let succeeds = |command: &mut Command| command.output().is_ok_and(|run| run.status.success());
    Ok(succeeds(&mut rustc) && succeeds(&mut Command::new(out_path("probe"))))
}

/// A linker script that puts the functions of link-order.txt before the others.
fn ordering_script() -> String {
    let names = include_str!("link-order.txt").lines().filter(|line| !line.starts_with('#'));
    let sections: String =
        names.map(|name| format!(".text.{name}* .text.unlikely.{name}*\n")).collect();
    format!("SECTIONS {{ .text.hot : {{ *({sections}) }} }} INSERT BEFORE .text;")
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let is_static = variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    let target = variable("TARGET");
    if !target.ends_with("-linux-gnu") || target != variable("HOST") || is_static {
        return Ok(());
    }
    // The linker looks in this folder first, and takes these scripts for the shared libraries.
    let script = format!("GROUP({})", ARCHIVES.map(|name| format!("-l:lib{name}.a")).join(" "));
    for name in SHARED_LIBRARIES {
        fs::write(out_path(&format!("lib{name}.so")), &script)?;
    }
    let arguments = [&format!("-L{}", variable("OUT_DIR")), "-static", "-no-pie"];
    if can_link_with(&arguments)? {
        for command in COMMANDS {
            for argument in arguments {
                println!("cargo::rustc-link-arg-bin={command}={argument}");
            }
        }
    }
    fs::write(out_path("order.ld"), ordering_script())?;
    let ordering = format!("-T{}", out_path("order.ld").display());
    if variable("OPT_LEVEL") == "3" && can_link_with(&[&ordering])? {
        println!("cargo::rustc-link-arg-bin=rllc={ordering}");
    }
    Ok(())
}
