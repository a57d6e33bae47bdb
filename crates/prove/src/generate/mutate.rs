//! Makes small changes to given functions.
//!
//! Chance almost never writes the pattern of a rule such as `load_or_combine`. The rule's test has
//! it, and the test's near misses are what the rule's guards are for.

use rllc_mir::{Int, Predicate};

use super::families::{Choice, all_choices};
use crate::term::Sampler;

/// The functions of a MIR file, to be varied.
pub struct Mutator {
    /// The document with the LLVM IR, if there is one.
    module: String,
    functions: Vec<Vec<String>>,
}

impl Mutator {
    /// `None` if no document has a body.
    pub fn new(text: &str) -> Option<Mutator> {
        let lines: Vec<&str> = text.lines().collect();
        let (mut module, mut functions) = (String::new(), Vec::new());
        for document in lines.chunk_by(|_, next| !next.starts_with("---")) {
            if document[0].trim_end() == "--- |" {
                module = document.join("\n") + "\n";
            } else if document.iter().any(|line| line.starts_with("body:")) {
                let code = document.iter().filter(|line| !line.trim_start().starts_with(';'));
                functions.push(code.map(|&line| line.to_owned()).collect());
            }
        }
        (!functions.is_empty()).then_some(Mutator { module, functions })
    }

    /// One of the functions with a few changes, which may leave it invalid.
    pub fn function(&self, seed: u64) -> String {
        let mut random = fastrand::Rng::with_seed(seed);
        let lines = self.functions[random.usize(..self.functions.len())].clone();
        let changes = random.usize(1..4);
        let mut mutant = Mutant { random, sampler: Sampler::new(seed | 1, &[]), lines };
        (0..200).filter_map(|_| mutant.change()).take(changes).count();
        format!("{}{}\n", self.module, mutant.lines.join("\n"))
    }
}

struct Mutant {
    random: fastrand::Rng,
    sampler: Sampler,
    lines: Vec<String>,
}

/// The register that a line defines first, and its type.
fn result(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = line.trim_start().split_once(" = ")?.0.split_once(':')?;
    Some((name, rest.split(['(', ')']).nth(1)?))
}

impl Mutant {
    /// Tries one change to one line.
    fn change(&mut self) -> Option<()> {
        let at = self.random.usize(..self.lines.len());
        let line = self.lines[at].clone();
        let (head, rest) = line.split_once("G_")?;
        let (rest, memory) = rest.split_at(rest.find(" ::").unwrap_or(rest.len()));
        let (name, operands) = rest.split_once(' ')?;
        let mut operands: Vec<String> = operands.split(", ").map(str::to_owned).collect();
        let (mut head, mut name, mut memory) = (head.to_owned(), name, memory.to_owned());
        let family = all_choices().find(|choice| choice.0 == name);
        let [first, second] = [(); 2].map(|()| self.random.usize(..operands.len()));
        match self.random.u8(..12) {
            0 | 1 => head += &format!("{} ", self.random.choice(family?.2)?),
            2 | 3 => name = self.sibling(family?)?,
            4 if first != second => operands.swap(first, second),
            5 if self.lines.get(at + 1)?.contains("G_") => {
                self.lines.swap(at, at + 1);
                return Some(());
            }
            6 if !memory.is_empty() => memory = memory.replacen('(', "(volatile ", 1),
            7 if self.random.u8(..4) == 0 && memory.is_empty() => {
                (name, operands) = ("IMPLICIT_DEF", Vec::new());
            }
            _ => operands[first] = self.other_operand(&operands[first], at)?,
        }
        self.lines[at] = format!("{head}G_{name} {}{memory}", operands.join(", "));
        Some(())
    }

    fn sibling(&mut self, (name, shape, _): Choice) -> Option<&'static str> {
        let others: Vec<Choice> = all_choices().filter(|c| c.1 == shape && c.0 != name).collect();
        self.random.choice(others).map(|choice| choice.0)
    }

    /// Another operand of the same kind, for the instruction on line `at`.
    fn other_operand(&mut self, old: &str, at: usize) -> Option<String> {
        let (stem, argument) = old.split_once(['(', ' ']).unwrap_or((old, ""));
        let (floats, integers) = Predicate::ALL.split_at(Predicate::Eq as usize);
        Some(match stem {
            "intpred" => format!("intpred({})", self.random.choice(integers)?.name()),
            "floatpred" => format!("floatpred({})", self.random.choice(floats)?.name()),
            "half" | "float" | "double" => format!("{stem} {}", super::float(&mut self.random)),
            _ if stem.starts_with('%') => {
                let earlier = || self.lines[..at].iter().filter_map(|line| result(line));
                let ty = earlier().find(|&(name, _)| name == stem)?.1;
                let peers = earlier().filter(|&peer| peer.1 == ty && peer.0 != stem);
                self.random.choice(peers.collect::<Vec<_>>())?.0.to_owned()
            }
            _ => match stem.strip_prefix('i') {
                Some(width) => format!("{stem} {}", self.number(width.parse().ok()?, argument)?),
                // An immediate, or a lane of a shuffle's mask.
                None => (old.parse::<u32>().ok()? ^ 1 << self.random.u8(..4)).to_string(),
            },
        })
    }

    fn number(&mut self, width: u32, old: &str) -> Option<Int> {
        let old = Int::new(width, old.parse().unwrap_or(0));
        let step = |size| &old + &Int::new(width, size);
        let near = [step(1), step(-1), step(8), step(-8), -&old, !&old, old.shl(1), old.lshr(1)];
        self.random.choice(near.into_iter().chain([self.sampler.draw(width)]).collect::<Vec<_>>())
    }
}
