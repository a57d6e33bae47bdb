//! One arm at one choice of types, predicates and flags.

use indexmap::IndexMap;
use rllc_facts::Opcode;
use rllc_mir::{InstFlags, Predicate, Type, is_float_operand, op};
use rllc_prove::{RuleTarget, is_well_typed};
use rllc_rules::table::{Action, Arg, ExprId, Mode, ROOT, Slot, Step};
use rllc_rules::{Binary, Kind};

use super::ir::{Code, Pair, Value};
use super::opcodes::{self, Instruction};
use crate::export::pattern::{Pattern, Place};

pub(super) enum Stop {
    /// The arm does not apply to this choice, or IR cannot express it.
    NoMatch,
    Refused(String),
}

pub(super) type Result<T> = std::result::Result<T, Stop>;

#[derive(Clone, Copy)]
pub(super) struct Choice<'a> {
    /// By the leader of a class of registers.
    pub types: &'a IndexMap<Place, Type>,
    /// By matched instruction, as the flags are.
    pub predicates: &'a [Predicate],
    pub flags: &'a [InstFlags],
}

#[derive(Clone)]
pub(super) enum Datum {
    /// What the choice decides: a number, a type, a truth value and so on.
    Word(i64),
    /// A truth value, or an `int` in 64 bits.
    Number(Value),
    /// A register, `bits` or a float.
    Bits(Value),
    /// A condition about costs, uses or legality, which IR knows nothing of.
    Free,
}

pub(super) struct Case<'a> {
    pub pattern: &'a Pattern<'a>,
    pub target: &'a RuleTarget<'a>,
    pub choice: Choice<'a>,
    pub code: Code,
    pub operands: IndexMap<Place, Datum>,
    pub slots: IndexMap<Slot, Datum>,
}

impl<'a> Case<'a> {
    pub fn new(
        pattern: &'a Pattern<'a>,
        target: &'a RuleTarget<'a>,
        choice: Choice<'a>,
    ) -> Case<'a> {
        Case {
            pattern,
            target,
            choice,
            code: Code::default(),
            operands: IndexMap::new(),
            slots: IndexMap::new(),
        }
    }

    pub fn pair(mut self) -> Result<Pair> {
        (0..self.pattern.instructions.len()).rev().try_for_each(|index| self.add_matched(index))?;
        self.pattern.tests.iter().try_for_each(|&step| self.step(step))?;
        let old = self.operands[&(0, 0)].bits()?;
        self.operands.shift_remove(&(0, 0));
        self.pattern.arm.actions.iter().try_for_each(|&action| self.act(action))?;
        let new = self.operands.get(&(0, 0)).ok_or(Stop::NoMatch)?.bits()?;
        Ok(self.code.into_pair(&old, &new))
    }

    pub fn type_at(&self, place: Place) -> Result<Type> {
        self.choice.types.get(&self.pattern.types.leader(&place)).copied().ok_or(Stop::NoMatch)
    }

    pub fn parameter(&mut self, name: &str, bits: u32, is_float: bool, is_defined: bool) -> Value {
        let value = Value { text: format!("%{name}"), bits, is_float };
        *self.code.parameters.entry(value.clone()).or_default() |= is_defined;
        value
    }

    fn add_matched(&mut self, index: usize) -> Result<()> {
        let (pattern, opcode) = (self.pattern, self.pattern.instructions[index].opcode);
        let (result, predicate) = (pattern.register((index, 0)), self.choice.predicates[index]);
        let (ty, mut inputs) = (self.type_at(result)?, Vec::new());
        for position in 1..pattern.instructions[index].count {
            let place = pattern.register((index, position));
            let datum = match (self.operands.get(&place).cloned(), opcode, position) {
                (Some(Datum::Word(earlier)), ..) if earlier != predicate as i64 => {
                    return Err(Stop::NoMatch);
                }
                (Some(known), ..) => known,
                (_, op::G_ICMP | op::G_FCMP, 1) => Datum::Word(predicate as i64),
                (_, op::G_CONSTANT, _) => {
                    Datum::Bits(self.parameter(pattern.name(result), ty.bits(), false, true))
                }
                (_, op::G_SEXT_INREG, 2) => {
                    let kept = self.parameter(pattern.name(place), i64::BITS, false, true);
                    for (test, bound) in [("icmp ugt", 0), ("icmp ult", ty.bits())] {
                        let holds =
                            self.code.compare(test, &kept, &Value::number(bound.into(), i64::BITS));
                        self.code.assume(&holds);
                    }
                    Datum::Number(kept)
                }
                _ if let Some(&(number, slot, _)) = pattern.literals.get(&place) => {
                    let value = Datum::Bits(Value::number(number, self.type_at(place)?.bits()));
                    self.slots.insert(slot, value.clone());
                    value
                }
                _ => {
                    let (bits, is_float) =
                        (self.type_at(place)?.bits(), is_float_operand(opcode, position));
                    Datum::Bits(self.parameter(pattern.name(place), bits, is_float, false))
                }
            };
            if let Datum::Bits(value) | Datum::Number(value) = &datum {
                inputs.push(value.clone());
            }
            self.operands.insert(place, datum);
        }
        let (name, flags) = (pattern.name(result).to_owned(), self.choice.flags[index]);
        let value = opcodes::build(
            &mut self.code,
            Instruction { opcode, name, ty, flags, predicate, inputs: &inputs },
        );
        self.operands.insert(result, Datum::Bits(value.ok_or(Stop::NoMatch)?));
        Ok(())
    }

    fn step(&mut self, step: Step) -> Result<()> {
        let condition = match step {
            Step::Type { reg, ty } => {
                let own = self
                    .pattern
                    .place_of_slot(reg)
                    .map_or(Err(Stop::NoMatch), |place| self.type_at(place))?;
                Datum::Word((own.to_raw() == ty).into())
            }
            Step::Is { value, word } => {
                let value = self.value(value)?;
                self.binary(Binary::Equal, value, Datum::Word(word))?
            }
            Step::Check(condition) => self.condition(condition, true)?,
            Step::Bind { slot, value } => {
                return self.value(value).map(|value| _ = self.slots.insert(slot, value));
            }
            Step::Call { slot, function, args } => {
                let results = self.call(function, args)?;
                self.slots.extend((slot..).zip(results));
                return Ok(());
            }
            _ => Datum::Free,
        };
        self.require(condition)
    }

    pub fn require(&mut self, condition: Datum) -> Result<()> {
        match condition {
            Datum::Word(0) => return Err(Stop::NoMatch),
            Datum::Number(holds) => self.code.assume(&holds),
            _ => {}
        }
        Ok(())
    }

    fn result_type(&mut self, dest: Arg) -> Result<Type> {
        let ty = match dest {
            Arg::Fresh { ty: Some(ty), .. } => Type::from_raw(self.value(ty)?.word()? as u64),
            Arg::Def(result) if let Some(place) = self.pattern.root_result(result) => {
                self.type_at(place)?
            }
            _ => {
                return Err(Stop::Refused(
                    "it defines a register that is neither the root's nor a new one".into(),
                ));
            }
        };
        if ty.is_scalar() { Ok(ty) } else { Err(Stop::NoMatch) }
    }

    fn define(&mut self, dest: Arg, value: Value) -> Result<()> {
        if value.bits != self.result_type(dest)?.bits() {
            return Err(Stop::NoMatch);
        }
        match dest {
            Arg::Fresh { slot, .. } => self.slots.insert(slot, Datum::Bits(value)),
            _ => self.operands.insert((0, 0), Datum::Bits(value)),
        };
        Ok(())
    }

    fn act(&mut self, action: Action) -> Result<()> {
        let (pattern, program) = (self.pattern, &self.pattern.exporter.program);
        match action {
            Action::Build { mode, opcode, args, flags, .. } => {
                let kept = if mode == Mode::Update(ROOT) {
                    self.choice.flags[0]
                } else {
                    InstFlags::empty()
                };
                let flags = flags.map(|flags| self.value(flags)?.word()).transpose()?;
                let flags = flags.map_or(kept, |word| InstFlags::from_bits_truncate(word as u32));
                let opcode = Opcode(self.value(opcode)?.word()? as u16);
                self.build(opcode, &pattern.arguments(args), flags)
            }
            Action::Constant { dest, value, .. } => {
                let (dest, value) = (program.args[dest as usize], self.value(value)?);
                let bits = self.result_type(dest)?.bits();
                let value = self.as_bits(value, bits, "sext")?;
                self.define(dest, value)
            }
            Action::Replace { old, new } => {
                self.value(new)?.bits().and_then(|new| self.define(Arg::Def(old), new))
            }
            Action::Erase(_) => Ok(()),
            Action::Call { slot, action, args } => {
                match (&*pattern.exporter.function(action).name, program.list(args)) {
                    ("resize_into", &[dest, extend, source]) => {
                        self.resize(Arg::Def(dest), extend, source)
                    }
                    ("resized", &[extend, source, ty]) => self.resize(
                        Arg::Fresh { slot, ty: Some(ty), class: None, bank: None },
                        extend,
                        source,
                    ),
                    (name, _) => Err(Stop::Refused(format!("it calls {name}(), which is in Rust"))),
                }
            }
            _ => Err(Stop::Refused("it marks or constrains a register".into())),
        }
    }

    fn resize(&mut self, dest: Arg, extend: ExprId, source: ExprId) -> Result<()> {
        let opcode = match self.result_type(dest)?.bits().cmp(&self.value(source)?.bits()?.bits) {
            std::cmp::Ordering::Greater => Opcode(self.value(extend)?.word()? as u16),
            std::cmp::Ordering::Equal => op::COPY,
            std::cmp::Ordering::Less => op::G_TRUNC,
        };
        self.build(opcode, &[dest, Arg::Use(source)], InstFlags::empty())
    }

    fn build(&mut self, opcode: Opcode, arguments: &[Arg], flags: InstFlags) -> Result<()> {
        let results = arguments.iter().take_while(|arg| !matches!(arg, Arg::Use(_))).count();
        opcodes::check(self.pattern.exporter.facts.opcode(opcode), results)
            .map_err(Stop::Refused)?;
        let ty = self.result_type(arguments[0])?;
        let (mut inputs, mut types, mut predicate) = (Vec::new(), vec![ty], Predicate::Eq);
        for &argument in &arguments[1..] {
            let Arg::Use(id) = argument else { return Err(Stop::NoMatch) };
            let is_predicate = matches!(opcode, op::G_ICMP | op::G_FCMP)
                && self.pattern.kind(id) != Some(Kind::Reg);
            match self.value(id)? {
                Datum::Word(word) if is_predicate => predicate = Predicate::ALL[word as usize],
                Datum::Bits(value) => {
                    types.push(Type::scalar(value.bits));
                    inputs.push(value);
                }
                number => inputs.push(self.as_bits(number, i64::BITS, "sext")?),
            }
        }
        let name = match arguments[0] {
            Arg::Fresh { slot, .. } => format!("new.{slot}"),
            _ => format!("{}.new", self.pattern.name((0, 0))),
        };
        let instruction = Instruction { opcode, name, ty, flags, predicate, inputs: &inputs };
        let value =
            is_well_typed(opcode, &types).then(|| opcodes::build(&mut self.code, instruction));
        self.define(arguments[0], value.flatten().ok_or(Stop::NoMatch)?)
    }
}

impl Datum {
    pub fn word(&self) -> Result<i64> {
        match *self {
            Datum::Word(word) => Ok(word),
            _ => Err(Stop::Refused(
                "a type, an opcode or a flag depends on the value of a constant".into(),
            )),
        }
    }

    pub fn bits(&self) -> Result<Value> {
        match self {
            Datum::Bits(value) => Ok(value.clone()),
            _ => Err(Stop::NoMatch),
        }
    }
}
