//! Asks the `z3` program, if it is installed.

use std::cell::RefCell;
use std::fmt::{self, Write as _};
use std::io::{self, Read as _, Write as _};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use indexmap::IndexSet;
use rllc_mir::Int;
use rustc_hash::FxHashMap;

use super::Answer;
use crate::term::{self, Model, Op, Term, Unknown};

const EXIT_POLL: Duration = Duration::from_millis(1);

thread_local! {
    static FAILURE: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// How z3 failed on this thread since the last call, if it did. Running out of time is no failure.
pub fn take_failure() -> Option<String> {
    FAILURE.take()
}

/// `None` if z3 is missing, late or broken, or does not know.
pub fn solve(formula: Term, time: Duration) -> Option<Answer> {
    ask(formula, time).unwrap_or_else(|failure| {
        FAILURE.set(Some(failure));
        None
    })
}

/// The status and all that z3 prints; `None` if it had to be killed.
fn run(args: &[&str], input: String, time: Duration) -> io::Result<Option<(ExitStatus, String)>> {
    let deadline = Instant::now() + time;
    let (mut printed, output) = io::pipe()?;
    let mut child = Command::new("z3")
        .args(args)
        .stdin(Stdio::piped())
        .stdout(output.try_clone()?)
        .stderr(output)
        .spawn()?;
    // Nothing waits for these threads: a process that z3 started may keep the pipes open.
    let (stdin, (sender, receiver)) = (child.stdin.take(), mpsc::channel());
    thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
    thread::spawn(move || {
        let mut bytes = Vec::new();
        sender.send(printed.read_to_end(&mut bytes).map(|_| bytes))
    });
    if let Ok(Ok(bytes)) = receiver.recv_timeout(time) {
        while Instant::now() < deadline {
            if let Some(status) = child.try_wait()? {
                return Ok(Some((status, String::from_utf8_lossy(&bytes).into_owned())));
            }
            thread::sleep(EXIT_POLL);
        }
    }
    child.kill()?;
    child.wait().map(|_| None)
}

fn ask(formula: Term, time: Duration) -> Result<Option<Answer>, String> {
    let order = term::subterms(&[formula]);
    let is_unknown = |term: &Term| matches!(term.op(), Op::Variable { .. } | Op::Apply(_));
    let unknowns: Vec<Term> = order.iter().copied().filter(is_unknown).collect();
    let arguments = unknowns.iter().flat_map(|term| term.arguments());
    let wanted: Vec<Term> = unknowns.iter().copied().chain(arguments).collect();
    let script = script(&order, formula, &wanted).map_err(|error| error.to_string())?;

    // z3's own limit ends it if rprove is killed first.
    let own_limit = format!("-T:{}", time.as_secs() + 2);
    let (status, output) = match run(&["-in", "-smt2", &own_limit], script, time) {
        Ok(Some(finished)) => finished,
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.to_string()),
        _ => return Ok(None),
    };
    // After any answer but `sat`, the request for values is an error, and so is the status.
    match output.lines().next().map(str::trim) {
        Some("unsat") if status.code().is_some() => Ok(Some(Answer::Unsatisfiable)),
        Some("unknown" | "timeout") => Ok(None),
        Some("sat") => {
            let mut model = solution(&output, &unknowns, &wanted).ok_or("it gave no solution")?;
            match model.value(formula).is_one() {
                true => Ok(Some(Answer::Satisfiable(model))),
                false => Err("its solution is wrong".to_owned()),
            }
        }
        Some(line) => Err(format!("{line} ({status})")),
        None => Err(format!("it gave no answer ({status})")),
    }
}

/// `output` has the values of `wanted`, in order.
fn solution(output: &str, unknowns: &[Term], wanted: &[Term]) -> Option<Model> {
    let literals = output.split([' ', '\n', '(', ')']).filter_map(literal);
    let values: FxHashMap<Term, Int> = wanted.iter().copied().zip(literals).collect();
    let value = |term: Term| values.get(&term).filter(|v| v.width() == term.width()).cloned();
    let mut model = Model::default();
    for &term in unknowns {
        if let Op::Apply(name) = term.op() {
            let arguments = term.arguments().into_iter().map(value).collect::<Option<_>>()?;
            model.unknowns.insert(Unknown { name, arguments, width: term.width() }, value(term)?);
        } else {
            model.variables.insert(term, value(term)?);
        }
    }
    Some(model)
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
