//! Evaluates the formulas of contracts and of targets' semantics, on terms.

mod builtins;
mod datum;

use rllc_mir::{Feature, Opcode, PhysReg, Type};
use rllc_rules::formula::{Builtin, Fold, Formula};
use rllc_rules::{Binary, Unary};

use crate::semantics::{Conventions, Lane};
use crate::term::Term;
use builtins::outcome;
pub use datum::{Datum, InstructionId, Operand, RegisterId, truth, type_word, word};

/// Why an expression has no value, or a case of a rule was not followed to its end.
pub enum Exit {
    /// An expression has failed, or the arm does not match.
    NoMatch,
    /// No function is as the case describes it.
    Impossible,
    Unsupported(String),
    /// The arm builds this, which is not valid.
    IllTyped(String),
}

impl Exit {
    pub fn unsupported(reason: &str) -> Exit {
        Exit::Unsupported(reason.to_owned())
    }

    pub fn no_semantics(name: &str) -> Exit {
        Exit::Unsupported(format!("{name} has no semantics in rules"))
    }
}

/// What a formula speaks of: one instruction, or the function that a rule is matching.
pub trait World {
    fn type_of(&self, register: RegisterId) -> Type;
    fn lanes_of(&mut self, register: RegisterId) -> Result<Vec<Lane>, Exit>;
    /// The builtins that the interpreter cannot answer alone. The second result is poison.
    fn ask(&mut self, builtin: Builtin, args: &[Datum]) -> Result<(Datum, Term), Exit>;

    fn conventions(&self) -> Conventions {
        Conventions::default()
    }

    fn has_feature(&mut self, _feature: Feature) -> Result<Term, Exit> {
        Err(Exit::unsupported("only a machine instruction can ask for a feature"))
    }

    fn read_implicit(&mut self, _register: PhysReg) -> Result<Term, Exit> {
        Err(Exit::unsupported("only a machine instruction can read a physical register"))
    }

    /// The bits that a generic opcode makes of scalars.
    fn apply(&mut self, opcode: Opcode, width: u32, operands: &[Term]) -> Result<Term, Exit> {
        Ok(outcome(self.conventions(), opcode, &[Type::scalar(width)], operands)?.0[0].bits)
    }

    /// If `opcode` is a machine instruction: its result, and when its operands can be encoded.
    fn apply_instruction(&mut self, _: Opcode, _: &[Term]) -> Option<Result<(Term, Term), Exit>> {
        None
    }

    /// A float, for a use that ignores which NaN it is.
    fn plain_float(&mut self, bits: Term) -> Term {
        bits
    }

    /// A width that may depend on a constant.
    fn settle_width(&mut self, width: &Datum) -> Result<u32, Exit> {
        u32::try_from(width.number()?).ok().filter(|&width| width > 0).ok_or(Exit::NoMatch)
    }

    /// Of two things of which one is not a number.
    fn are_equal(&mut self, left: &Datum, right: &Datum) -> Result<Term, Exit> {
        Ok((left == right).into())
    }
}

pub struct Interpreter<'a> {
    pub world: &'a mut dyn World,
    pub variables: Vec<Datum>,
    /// When the formula at hand has a value.
    pub succeeds: Term,
    /// When a lane that it has read is poison.
    pub poison: Term,
}

/// A value, when there is one, and when it is poison.
type Attempt = (Datum, Term, Term);

impl<'a> Interpreter<'a> {
    pub fn new(world: &'a mut dyn World, variables: Vec<Datum>) -> Self {
        Interpreter { world, variables, succeeds: Term::TRUE, poison: Term::FALSE }
    }

    /// Evaluates apart from the formula at hand. `None` if it fails for certain.
    pub fn attempt(&mut self, formula: &Formula) -> Result<Option<Attempt>, Exit> {
        let outer = (self.succeeds, self.poison);
        (self.succeeds, self.poison) = (Term::TRUE, Term::FALSE);
        let outcome = self.number(formula).map(|value| (value, self.succeeds, self.poison));
        (self.succeeds, self.poison) = outer;
        match outcome {
            Err(Exit::NoMatch) => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    /// A condition that fails is false.
    pub fn holds(&mut self, formula: &Formula) -> Result<Term, Exit> {
        let Some((value, succeeds, poison)) = self.attempt(formula)? else {
            return Ok(Term::FALSE);
        };
        self.poison |= poison;
        Ok(succeeds & value.truth()?)
    }

    /// As [`value`](Self::value), but a scalar register or an immediate stands for what it holds.
    pub fn number(&mut self, formula: &Formula) -> Result<Datum, Exit> {
        let value = self.value(formula)?;
        self.contents(value)
    }

    /// Likewise, and a vector stands for its lanes side by side.
    fn all_bits(&mut self, formula: &Formula) -> Result<Term, Exit> {
        let value = self.value(formula)?;
        let Some(register) = value.as_register() else { return self.contents(value)?.term() };
        let lanes = self.world.lanes_of(register)?;
        self.poison |= Term::any(lanes.iter().map(|lane| lane.poison));
        Ok(Term::join(lanes.iter().map(|lane| lane.bits)))
    }

    fn contents(&mut self, value: Datum) -> Result<Datum, Exit> {
        match (value.as_register(), value) {
            (Some(register), _) => match self.world.lanes_of(register)?[..] {
                [lane] => Ok(self.read(lane)),
                _ => Err(Exit::unsupported("a formula takes a vector for a number")),
            },
            (_, Datum::Operand(Operand::Immediate(number))) => Ok(Datum::Word(number)),
            (_, Datum::Operand(Operand::Symbol(address, _))) => Ok(Datum::Bits(address)),
            (_, value) => Ok(value),
        }
    }

    fn read(&mut self, lane: Lane) -> Datum {
        self.poison |= lane.poison;
        Datum::Bits(lane.bits)
    }

    pub fn value(&mut self, formula: &Formula) -> Result<Datum, Exit> {
        Ok(match formula {
            Formula::Word(value) => word(*value),
            Formula::Opcode(opcode) => word(opcode.0),
            Formula::Feature(feature) => truth(self.world.has_feature(*feature)?),
            Formula::Implicit(register) => Datum::Bits(self.world.read_implicit(*register)?),
            Formula::Variable(index) => self.variables[*index].clone(),
            Formula::Lane(parts) => {
                let (whole, index) = (self.value(&parts[0])?, self.number(&parts[1])?.term()?);
                let (lanes, wrap) = self.elements(&whole)?;
                let index = index.zext(index.width().max(32));
                self.succeeds &= index.is_below(lanes.len() as u32);
                let pick =
                    |rest, (at, &lane)| Lane::select(index.equals(index.like(at)), lane, rest);
                let known = index.value().and_then(|index| lanes.get(index.to_u64()? as usize));
                let any = || (0..).zip(&lanes).skip(1).fold(lanes[0], pick);
                let lane = known.copied().unwrap_or_else(any);
                self.poison |= lane.poison;
                wrap(lane.bits)
            }
            Formula::Unary(Unary::Not, operand) => truth(!self.holds(operand)?),
            Formula::Unary(operator, operand) => {
                self.number(operand)?.unary(*operator, &mut self.succeeds)?
            }
            Formula::Binary(operator @ (Binary::And | Binary::Or), parts) => {
                let (left, is_and) = (self.holds(&parts[0])?, *operator == Binary::And);
                truth(match left == Term::from(!is_and) {
                    true => left,
                    false if is_and => left & self.holds(&parts[1])?,
                    false => left | self.holds(&parts[1])?,
                })
            }
            Formula::Binary(operator, parts) => {
                let (left, right) = (self.number(&parts[0])?, self.number(&parts[1])?);
                if left.is_number() && right.is_number() {
                    return left.binary(*operator, right, &mut self.succeeds);
                }
                let is_same = self.world.are_equal(&left, &right)?;
                truth(if *operator == Binary::Equal { is_same } else { !is_same })
            }
            Formula::If(parts) => match self.holds(&parts[0])? {
                Term::TRUE => self.value(&parts[1])?,
                Term::FALSE => self.value(&parts[2])?,
                condition => self.either(condition, &parts[1], &parts[2])?,
            },
            Formula::Call(builtin, args) => self.call(*builtin, args)?,
            Formula::Generic { opcode, width, args } => {
                let (opcode, operands) = (self.number(opcode)?.opcode()?, self.terms(args)?);
                let width = match width {
                    Some(width) => self.width(width)?,
                    None => operands[0].width(),
                };
                let machine = self.world.apply_instruction(opcode, &operands).transpose()?;
                self.succeeds &= machine.map_or(Term::TRUE, |(_, is_valid)| is_valid);
                Datum::Bits(match machine {
                    Some((bits, _)) => bits,
                    None => self.world.apply(opcode, width, &operands)?,
                })
            }
            Formula::Fold { fold, domain, body } => self.fold(*fold, domain, body)?,
        })
    }

    pub fn terms(&mut self, formulas: &[Formula]) -> Result<Vec<Term>, Exit> {
        formulas.iter().map(|formula| self.number(formula)?.term()).collect()
    }

    fn width(&mut self, formula: &Formula) -> Result<u32, Exit> {
        let width = self.number(formula)?;
        self.world.settle_width(&width)
    }

    /// The lanes of a register or the entries of a mask, and the kind of each.
    #[expect(clippy::type_complexity)]
    fn elements(&mut self, whole: &Datum) -> Result<(Vec<Lane>, fn(Term) -> Datum), Exit> {
        match (whole.as_register(), whole) {
            (Some(register), _) => Ok((self.world.lanes_of(register)?, Datum::Bits)),
            (_, Datum::Operand(Operand::Mask(mask))) => {
                Ok((mask.iter().map(|&entry| entry.into()).collect(), Datum::Word))
            }
            _ => Err(Exit::NoMatch),
        }
    }

    fn either(&mut self, condition: Term, yes: &Formula, no: &Formula) -> Result<Datum, Exit> {
        let failed = |(value, ..): &Attempt| (value.clone(), Term::FALSE, Term::FALSE);
        let (yes, no) = match (self.attempt(yes)?, self.attempt(no)?) {
            (Some(yes), Some(no)) => (yes, no),
            (Some(yes), None) => (yes.clone(), failed(&yes)),
            (None, Some(no)) => (failed(&no), no),
            (None, None) => return Err(Exit::NoMatch),
        };
        self.succeeds &= condition.select(yes.1, no.1);
        self.poison |= condition.select(yes.2, no.2);
        match (yes.0, no.0) {
            (Datum::Bits(a), Datum::Bits(b)) if a.width() == b.width() => {
                Ok(Datum::Bits(condition.select(a, b)))
            }
            (Datum::Word(a), Datum::Word(b)) if a.width() == b.width() => {
                Ok(Datum::Word(condition.select(a, b)))
            }
            (a @ Datum::Word(_), b @ Datum::Word(_)) => {
                Ok(Datum::Word(condition.select(a.term()?, b.term()?)))
            }
            _ => Err(Exit::unsupported("the branches of a formula differ in kind")),
        }
    }

    /// `all` and `any` pass over the lanes that are poison.
    fn fold(&mut self, fold: Fold, domain: &[Formula], body: &Formula) -> Result<Datum, Exit> {
        let first = self.value(&domain[0])?;
        let (lanes, wrap) = match domain.get(1) {
            Some(end) => {
                let numbers = first.number()?..self.number(end)?.number()?;
                (numbers.map(|n| Term::int(64, n).into()).collect(), Datum::Word as fn(_) -> _)
            }
            None => self.elements(&first)?,
        };
        let mut total = if fold == Fold::Sum { word(0) } else { truth(fold == Fold::All) };
        for lane in lanes {
            self.variables.push(wrap(lane.bits));
            let step = match fold {
                Fold::Sum => self.number(body),
                _ => self.holds(body).map(truth),
            };
            self.variables.pop();
            self.poison |= lane.poison;
            total = match fold {
                Fold::All => truth(total.truth()? & (lane.poison | step?.truth()?)),
                Fold::Any => truth(total.truth()? | !lane.poison & step?.truth()?),
                Fold::Sum => total.binary(Binary::Add, step?, &mut self.succeeds)?,
            };
            if fold != Fold::Sum && total == truth(fold == Fold::Any) {
                break;
            }
        }
        Ok(total)
    }
}
