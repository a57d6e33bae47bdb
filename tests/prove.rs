//! rprove's exit statuses, its verdict on rllc's own rules and passes, and the tutorial.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

/// Runs a command line of one of the package's programs: its status, and all that it prints.
fn run(folder: &Path, line: &str) -> Result<(i32, String)> {
    let mut words = line.split_whitespace();
    let programs = Path::new(env!("CARGO_BIN_EXE_rprove")).parent().context("no folder")?;
    let program = programs.join(words.next().context("no program")?);
    let output = Command::new(program).args(words).current_dir(folder).output()?;
    let text = String::from_utf8([output.stdout, output.stderr].concat())?;
    Ok((output.status.code().context("killed")?, text))
}

fn function(name: &str, opcode: &str) -> String {
    format!(
        "name: {name}\nbody: |\n  bb.0:\n    %0:_(s32) = COPY $w0\n    %1:_(s32) = {opcode} %0\n    \
         $w0 = COPY %1\n"
    )
}

#[test]
fn each_verdict_has_its_status() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let status = |before: &str, after: &str| -> Result<i32> {
        fs::write(folder.path().join("before.mir"), before)?;
        fs::write(folder.path().join("after.mir"), after)?;
        Ok(run(folder.path(), "rprove pair -mtriple=aarch64 before.mir after.mir")?.0)
    };
    let copy = function("f", "COPY");
    assert_eq!(status(&copy, &function("f", "G_FREEZE").replace('\n', "\r\n"))?, 0);
    assert_eq!(status(&copy, &function("f", "G_ABS"))?, 1);
    assert_eq!(status(&copy, &function("f", "G_FSIN"))?, 3);
    for bad in
        [function("g", "COPY"), function("f", "G_NOPE"), function("f", "G_ZEXT"), String::new()]
    {
        assert_eq!(status(&copy, &bad)?, 2, "{bad}");
    }
    assert_eq!(run(folder.path(), "rprove pair missing.mir after.mir")?.0, 2);
    assert_eq!(run(folder.path(), "rprove rules -timeout=0")?.0, 2);
    Ok(())
}

const TRIPLES: [&str; 3] = ["aarch64", "riscv64", "amdgcn"];

/// Checks each target's combines, and each generic one only for the first target that has it.
/// Returns their number.
fn assert_no_rule_is_refuted(options: &str) -> Result<usize> {
    let (mut skipped, mut count) = (String::new(), 0);
    for triple in TRIPLES {
        let line = format!("rprove rules -mtriple={triple} {options} {skipped}");
        let (status, text) = run(Path::new("."), &line)?;
        assert!(status != 1 && status != 2 && text.contains(" 0 refuted,"), "{text}");
        count += text.lines().filter(|line| line.contains(".rules:")).count();
        let generic = text.lines().filter(|line| line.starts_with("passes/"));
        let names = generic.filter_map(|line| line.split(": ").nth(1));
        skipped.extend(names.map(|name| format!(" -skip={name}")));
    }
    Ok(count)
}

/// The words of each line of proved-combines.txt.
fn pinned_proofs() -> impl Iterator<Item = Vec<&'static str>> {
    let lines = include_str!("proved-combines.txt").lines().filter(|line| !line.starts_with('#'));
    lines.map(|line| line.split(' ').collect())
}

fn assert_pinned_proofs_hold(slow: bool) -> Result<()> {
    for triple in TRIPLES {
        let rows = pinned_proofs().filter(|row| row[0] == triple && (row.len() > 2) == slow);
        let names: Vec<&str> = rows.map(|row| row[1]).collect();
        if names.is_empty() {
            continue;
        }
        let line =
            format!("rprove rules -mtriple={triple} -effort=100000 -rule={}", names.join(","));
        let (_, text) = run(Path::new("."), &line)?;
        let lost: Vec<_> =
            names.iter().filter(|n| !text.contains(&format!(" {n}: proved"))).collect();
        assert!(lost.is_empty(), "no longer proved: {lost:?}\n{text}");
    }
    Ok(())
}

#[test]
#[ignore = "slow; .ci/run runs it"]
fn quick_proofs_of_combines_still_hold() -> Result<()> {
    assert_pinned_proofs_hold(false)
}

#[test]
#[ignore = "takes minutes"]
fn slow_proofs_of_combines_still_hold() -> Result<()> {
    assert_pinned_proofs_hold(true)
}

#[test]
#[ignore = "takes minutes"]
fn no_built_in_rule_is_refuted_and_most_are_pinned() -> Result<()> {
    let (all, proved) = (assert_no_rule_is_refuted("-effort=20000")?, pinned_proofs().count());
    assert!(100 * proved >= 85 * all, "only {proved} of {all} combines are pinned as proved");
    Ok(())
}

/// Proves a target's rules in proved-selections.txt again. They must be this share of its lines.
fn assert_pinned_selections_hold(target: &str, percent: usize) -> Result<()> {
    let rows = include_str!("proved-selections.txt").lines().filter(|row| row.starts_with(target));
    let rows: Vec<Vec<&str>> = rows.map(|row| row.split(' ').collect()).collect();
    let proved: Vec<_> = rows.iter().filter(|row| row.get(2) != Some(&"unknown")).collect();
    assert!(100 * proved.len() >= percent * rows.len(), "{} of {}", proved.len(), rows.len());
    for row in proved {
        let (triple, name) = (row[0], row[1]);
        let effort = if row.get(2) == Some(&"slow") { 100_000 } else { 20_000 };
        let line =
            format!("rprove rules -selection -mtriple={triple} -effort={effort} -rule={name}");
        let (_, text) = run(Path::new("."), &line)?;
        assert!(text.contains(&format!(" {name}: proved")), "{text}");
    }
    Ok(())
}

#[test]
#[ignore = "takes minutes"]
fn proofs_of_aarch64_selection_still_hold() -> Result<()> {
    assert_pinned_selections_hold("aarch64", 80)
}

#[test]
#[ignore = "takes minutes"]
fn proofs_of_riscv_selection_still_hold() -> Result<()> {
    assert_pinned_selections_hold("riscv", 90)
}

#[test]
#[ignore = "takes minutes"]
fn proofs_of_amdgpu_selection_still_hold() -> Result<()> {
    assert_pinned_selections_hold("amdgcn", 90)
}

#[test]
#[ignore = "takes minutes"]
fn no_selection_rule_is_refuted() -> Result<()> {
    for triple in TRIPLES {
        let line = format!("rprove rules -selection -mtriple={triple} -effort=5000");
        let (_, text) = run(Path::new("."), &line)?;
        assert!(text.contains(" 0 refuted,"), "{text}");
    }
    Ok(())
}

#[test]
fn passes_agree_with_the_interpreter_on_generated_functions() -> Result<()> {
    for target in ["aarch64", "riscv64 -mattr=+m,+d", "amdgcn -mcpu=gfx900"] {
        let (status, text) =
            run(Path::new("."), &format!("rprove fuzz -count=200 -mtriple={target}"))?;
        assert_eq!(status, 0, "{target}: {text}");
        let counts = text.lines().filter_map(|line| line.split_once(" changed and agreed"));
        let counts = counts.filter_map(|(start, _)| start.rsplit(' ').next()?.parse::<u32>().ok());
        assert!(counts.sum::<u32>() >= 80, "{target}: {text}");
    }
    Ok(())
}

#[test]
fn the_tutorial_is_true() -> Result<()> {
    follow_tutorial(include_str!("../docs/proving.md"))
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_tablegen_tutorial_is_true() -> Result<()> {
    follow_tutorial(include_str!("../docs/tablegen.md"))
}

/// What a command prints in a shell that finds the package's programs first.
fn run_in_shell(folder: &Path, line: &str) -> Result<String> {
    let programs = Path::new(env!("CARGO_BIN_EXE_rprove")).parent().context("no folder")?;
    let script = format!("exec 2>&1; PATH=\"$0:$PATH\"; {line}");
    let output =
        Command::new("sh").args(["-c", &script]).arg(programs).current_dir(folder).output()?;
    Ok(String::from_utf8(output.stdout)?)
}

/// A block of the tutorial that follows a line ending in `` `NAME`: `` is written to that file. In
/// a `console` block, each command must print the lines below it; `...` stands for any others.
fn follow_tutorial(page: &str) -> Result<()> {
    let tutorial = page.split("\n## ").find(|section| section.starts_with("Tutorial"));
    let pieces: Vec<&str> = tutorial.context("no tutorial")?.split("```").collect();
    let (folder, mut commands) = (tempfile::tempdir()?, 0);
    for pair in pieces.chunks_exact(2) {
        let (language, block) = pair[1].split_once('\n').context("an empty block")?;
        if language != "console" {
            let name =
                pair[0].trim_end().strip_suffix("`:").and_then(|text| text.rsplit('`').next());
            fs::write(folder.path().join(name.context("a block without a name")?), block)?;
            continue;
        }
        for session in format!("\n{block}").split("\n$ ").skip(1) {
            let (line, expected) = session.split_once('\n').unwrap_or((session, ""));
            let printed = run_in_shell(folder.path(), line)?;
            let mut rest = printed.as_str();
            for part in expected.split("...\n").map(str::trim_end) {
                rest = rest.split_once(part).with_context(|| format!("{line}:\n{printed}"))?.1;
            }
            commands += 1;
        }
    }
    assert!(commands >= 5);
    Ok(())
}
