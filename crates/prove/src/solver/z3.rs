//! Asks the `z3` program, if it is installed.

use std::fmt::{self, Write as _};
use std::io::Write as _;
use std::process::{Command, Stdio};
use std::time::Duration;

use indexmap::IndexSet;
use rllc_mir::Int;
use rustc_hash::FxHashMap;

use super::Answer;
use crate::term::{self, Model, Op, Term, Unknown};

pub fn is_installed() -> bool {
    Command::new("z3").arg("-version").output().is_ok_and(|output| output.status.success())
}

/// `None` if z3 is missing or gives no answer.
pub fn solve(formula: Term, time: Duration) -> Option<Answer> {
    let order = term::subterms(&[formula]);
    let is_unknown = |term: &Term| matches!(term.op(), Op::Variable { .. } | Op::Apply(_));
    let unknowns: Vec<Term> = order.iter().copied().filter(is_unknown).collect();
    let arguments = unknowns.iter().flat_map(|term| term.arguments());
    let wanted: Vec<Term> = unknowns.iter().copied().chain(arguments).collect();

    let mut child = Command::new("z3")
        .args(["-in", "-smt2", &format!("-t:{}", time.as_millis().max(1))])
        .arg(format!("-T:{}", time.as_secs() + 1))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .ok()?;
    let written = child.stdin.take()?.write_all(script(&order, formula, &wanted).ok()?.as_bytes());
    let output = String::from_utf8(child.wait_with_output().ok()?.stdout).ok()?;
    written.ok()?;
    match output.lines().next()? {
        "unsat" => Some(Answer::Unsatisfiable),
        "sat" => {
            let literals = output.split([' ', '\n', '(', ')']).filter_map(literal);
            let values: FxHashMap<Term, Int> = wanted.into_iter().zip(literals).collect();
            let mut model = Model::default();
            for term in unknowns {
                let value = values.get(&term)?.clone();
                if let Op::Apply(name) = term.op() {
                    let arguments = term.arguments().into_iter().map(|a| values.get(&a).cloned());
                    let arguments = arguments.collect::<Option<_>>()?;
                    model.unknowns.insert(Unknown { name, arguments, width: term.width() }, value);
                } else {
                    model.variables.insert(term, value);
                }
            }
            Some(Answer::Satisfiable(model))
        }
        _ => None,
    }
}

/// Reads `#b0110` or `#x1f`.
fn literal(word: &str) -> Option<Int> {
    let (bits, digits) = match word.split_at_checked(2)? {
        ("#b", digits) => (1, digits),
        ("#x", digits) => (4, digits),
        _ => return None,
    };
    let width = bits * digits.len() as u32;
    digits.chars().try_fold(Int::zero(width), |value, digit| {
        Some(&value.shl(bits) | &Int::from_u64(width, digit.to_digit(16)?.into()))
    })
}

fn script(order: &[Term], formula: Term, wanted: &[Term]) -> Result<String, fmt::Error> {
    let sort = |term: &Term| format!("(_ BitVec {})", term.width());
    let names = |terms: &[Term]| terms.iter().map(|t| format!(" t{}", t.id())).collect::<String>();
    let mut functions = IndexSet::new();
    let mut out = String::new();
    for term in order {
        let (id, width, arguments) = (term.id(), term.width(), term.arguments());
        let all = names(&arguments);
        let body = match term.op() {
            Op::Constant(value) => format!("(_ bv{} {width})", value.to_unsigned()),
            Op::Apply(name) if !arguments.is_empty() => {
                let domain: String = arguments.iter().map(sort).collect();
                let (index, is_new) = functions.insert_full((name, domain.clone(), width));
                if is_new {
                    writeln!(out, "(declare-fun f{index} ({domain}) {})", sort(term))?;
                }
                format!("(f{index}{all})")
            }
            Op::Variable { .. } | Op::Apply(_) => {
                writeln!(out, "(declare-const t{id} {})", sort(term))?;
                continue;
            }
            Op::Extract(offset) => format!("((_ extract {} {offset}){all})", offset + width - 1),
            Op::SignExtend => format!("((_ sign_extend {}){all})", width - arguments[0].width()),
            Op::Select => format!("(ite (= t{} #b1){})", arguments[0].id(), names(&arguments[1..])),
            Op::Equal => format!("(ite (={all}) #b1 #b0)"),
            Op::Less => format!("(ite (bvult{all}) #b1 #b0)"),
            Op::Concat => format!("(concat{all})"),
            // The others are named after SMT-LIB's operations.
            op => format!("(bv{}{all})", format!("{op:?}").to_lowercase()),
        };
        writeln!(out, "(define-fun t{id} () {} {body})", sort(term))?;
    }
    writeln!(
        out,
        "(assert (= t{} #b1))\n(check-sat)\n(get-value ({}))",
        formula.id(),
        names(wanted)
    )?;
    Ok(out)
}
