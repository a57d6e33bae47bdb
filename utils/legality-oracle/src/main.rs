//! Compares rllc's legality tables with LLVM's, over a grid of opcodes, types and subtargets.

mod grid;
mod subtargets;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::io::{BufWriter, Seek, Write};
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use rllc_facts::Facts;
use rllc_mir::{AtomicOrdering, Type, op};
use rllc_passes::legality::{Action, Query};

use subtargets::Choice;

/// What the oracle prints where LLVM has no answer.
const ABORTS: &str = "Aborts";

/// Compares rllc's legality tables with LLVM's. Exits with 1 if any answer differs.
#[derive(Parser)]
struct Arguments {
    /// The program built from oracle.cpp.
    #[arg(long)]
    oracle: PathBuf,
    /// Only the subtargets whose `TRIPLE CPU FEATURES` contains this.
    #[arg(default_value = "")]
    subtarget: String,
    /// Only these opcodes.
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// How many examples to print of each kind of difference.
    #[arg(long, default_value_t = 3)]
    examples: usize,
}

fn main() -> Result<ExitCode> {
    let arguments = Arguments::parse();
    let mut differences = 0;
    for choice in subtargets::all() {
        if choice.to_string().contains(&arguments.subtarget) {
            differences += compare(&choice, &arguments)?;
        }
    }
    Ok(if differences == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// LLVM gives up or loops on bit counts of lanes of an odd width, which rllc widens.
fn widens_odd_lanes(query: &Query, answer: Action) -> bool {
    let (value, bits) = (query.types[1], query.types[1].element_bits());
    matches!(query.opcode, op::G_CTLZ | op::G_CTPOP)
        && matches!(answer, Action::WidenScalar(1, _))
        && value.is_vector()
        && (bits < 8 || !bits.is_power_of_two())
}

/// Prints the differences on one subtarget, and returns their number.
fn compare(choice: &Choice, arguments: &Arguments) -> Result<usize> {
    let (subtarget, grid) = (choice.subtarget(), choice.grid());
    let facts = subtarget.facts;
    let is_wanted = |name| arguments.only.is_empty() || arguments.only.iter().any(|x| x == name);
    let answer = |query| (query, choice.backend.legality()(&query, &subtarget));
    let (queries, answers): (Vec<Query>, Vec<Action>) = facts
        .opcodes()
        .filter(|&opcode| opcode.is_generic() && is_wanted(facts.opcode_name(opcode)))
        // Intrinsics have a hook instead of a row.
        .filter(|opcode| !(op::G_INTRINSIC..op::G_ANYEXT).contains(opcode))
        .map(|opcode| grid.queries(facts, opcode).into_iter().map(answer).collect::<Vec<_>>())
        .filter(|row| row.iter().any(|&(_, answer)| answer != Action::Unknown))
        .flatten()
        .unzip();

    let expected = ask_llvm(choice, &queries, arguments)?;
    ensure!(expected.lines().count() == queries.len(), "the oracle left queries unanswered");
    let mut open = 0;
    let mut differences: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for ((query, answer), expected) in queries.iter().zip(answers).zip(expected.lines()) {
        let actual = format!("{answer:?}");
        // A table may answer `Unknown`, but never for a query that LLVM calls legal.
        let is_open = answer == Action::Unknown && expected != "Legal";
        open += usize::from(is_open);
        if actual != expected && expected != ABORTS && !is_open && !widens_odd_lanes(query, answer)
        {
            let kind = |action: &str| action.split(',').next().map(str::to_owned);
            let key = (query.opcode, kind(expected), kind(&actual));
            differences.entry(key).or_default().push((query, expected, actual));
        }
    }
    for group in differences.values() {
        let step = group.len().div_ceil(arguments.examples.max(1));
        for (query, expected, actual) in group.iter().step_by(step).take(arguments.examples) {
            let (query, count) = (describe(query, facts), group.len());
            println!("  {query}: LLVM {expected}, rllc {actual} ({count} alike)");
        }
    }
    let count = differences.values().map(Vec::len).sum();
    let aborts = expected.lines().filter(|&line| line == ABORTS).count();
    let answered = queries.len() - aborts - open;
    let agree = answered - count;
    println!("{choice}: {agree} of {answered} agree, {open} left open, {aborts} abort LLVM");
    Ok(count)
}

fn types(query: &Query) -> impl Iterator<Item = Type> {
    query.types.into_iter().filter(|ty| ty.is_valid())
}

fn describe(query: &Query, facts: &Facts) -> String {
    let mut text =
        format!("{} {:?}", facts.opcode_name(query.opcode), Vec::from_iter(types(query)));
    if query.access.ty.is_valid() {
        let access = query.access;
        text += &format!(" ({}, align {}, {:?})", access.ty, access.align, access.ordering);
    }
    text
}

/// LLVM's answers, one to a line.
fn ask_llvm(choice: &Choice, queries: &[Query], arguments: &Arguments) -> Result<String> {
    let mut input = BufWriter::new(tempfile::tempfile()?);
    for query in queries {
        write!(input, "{}", rllc_facts::generic().opcode_name(query.opcode))?;
        types(query).try_for_each(|ty| write_type(&mut input, ty))?;
        if query.access.ty.is_valid() {
            write!(input, " :")?;
            write_type(&mut input, query.access.ty)?;
            // LLVM's numbering has a gap before `acquire`.
            let ordering = query.access.ordering;
            let ordering = ordering as u8 + u8::from(ordering >= AtomicOrdering::Acquire);
            write!(input, " {} {ordering}", query.access.align)?;
        }
        writeln!(input)?;
    }
    let mut input = input.into_inner()?;
    input.rewind()?;
    let output = Command::new(&arguments.oracle)
        .args([choice.triple, choice.cpu, choice.features])
        .stdin(input)
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| format!("cannot run {}", arguments.oracle.display()))?;
    ensure!(output.status.success(), "the oracle failed on {choice}: {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

fn write_type(out: &mut impl Write, ty: Type) -> std::io::Result<()> {
    let lanes = if ty.is_vector() { ty.lanes() } else { 0 };
    let space = if ty.has_pointers() { i64::from(ty.address_space()) } else { -1 };
    write!(out, " {lanes},{},{},{space}", u8::from(ty.is_scalable()), ty.element_bits())
}
