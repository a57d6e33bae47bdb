//! The expressions of rules in LLVM IR. What an expression needs in order not to fail is assumed.

use rllc_mir::ir::Constant;
use rllc_mir::{Float, FloatFormat, Int, Predicate, Type};
use rllc_rules::formula::Contract;
use rllc_rules::table::{Expr, ExprId, List};
use rllc_rules::{Binary, Kind, Unary};

use super::case::{Case, Datum, Result, Stop};
use super::ir::Value;
use crate::export::pattern::gives_truth;

const WORD: u32 = i64::BITS;

/// IR's operation on `bits`. On an `int` it must not overflow.
fn operation(operator: Binary) -> &'static str {
    match operator {
        Binary::Or | Binary::BitOr => "or",
        Binary::And | Binary::BitAnd => "and",
        Binary::BitXor => "xor",
        Binary::Equal => "icmp eq",
        Binary::NotEqual => "icmp ne",
        Binary::Less => "icmp slt",
        Binary::LessOrEqual => "icmp sle",
        Binary::Greater => "icmp sgt",
        Binary::GreaterOrEqual => "icmp sge",
        Binary::ShiftLeft => "shl",
        Binary::ShiftRight => "lshr",
        Binary::Add => "add",
        Binary::Subtract => "sub",
        Binary::Multiply => "mul",
        Binary::Divide => "sdiv",
        Binary::Remainder => "srem",
    }
}

impl Case<'_> {
    pub fn as_bits(&mut self, datum: Datum, bits: u32, extension: &str) -> Result<Value> {
        match datum {
            Datum::Word(number) => Ok(Value::number(number, bits)),
            Datum::Bits(value) if value.is_float && value.bits == bits => Ok(value),
            Datum::Number(value) | Datum::Bits(value) => {
                Ok(self.code.resize(extension, &value, bits))
            }
            Datum::Free => Err(Stop::Refused("a value depends on costs, uses or legality".into())),
        }
    }

    /// A free condition is taken to be whatever lets the arm match: true if `is_wanted`, else false.
    pub fn condition(&mut self, id: ExprId, is_wanted: bool) -> Result<Datum> {
        let outcome = match self.pattern.exporter.program.expr(id) {
            Expr::Unary(Unary::Not, operand) => {
                let operand = self.condition(operand, !is_wanted)?;
                self.binary(Binary::BitXor, operand, Datum::Word(1))
            }
            Expr::Binary(operator @ (Binary::And | Binary::Or), left, right) => {
                match self.condition(left, is_wanted)? {
                    Datum::Word(truth) if (truth != 0) == (operator == Binary::Or) => {
                        Ok(Datum::Word(truth))
                    }
                    Datum::Word(_) => self.condition(right, is_wanted),
                    left => match self.condition(right, is_wanted)? {
                        Datum::Word(truth) if (truth != 0) == (operator == Binary::Or) => {
                            Ok(Datum::Word(truth))
                        }
                        Datum::Word(_) => Ok(left),
                        right => self.binary(operator, left, right),
                    },
                }
            }
            // Any register may fail to be a constant.
            Expr::Unary(Unary::Exists, _) if !is_wanted => Ok(Datum::Free),
            Expr::Unary(Unary::Exists, operand) => self.value(operand).map(|_| Datum::Word(1)),
            _ => self.value(id),
        };
        match outcome {
            Ok(Datum::Free) => Ok(Datum::Word(is_wanted.into())),
            Err(Stop::NoMatch) => Ok(Datum::Word(0)),
            outcome => outcome,
        }
    }

    pub fn value(&mut self, id: ExprId) -> Result<Datum> {
        let pattern = self.pattern;
        if let Some(place) = pattern.place(id) {
            return self.operands.get(&place).cloned().ok_or(Stop::NoMatch);
        }
        Ok(match pattern.exporter.program.expr(id) {
            Expr::Word(word) => Datum::Word(word),
            Expr::Slot(slot) if let Some(value) = self.slots.get(&slot) => value.clone(),
            Expr::TypeOf(reg) if let Some(place) = pattern.place(reg) => {
                Datum::Word(self.type_at(place)?.to_raw() as i64)
            }
            Expr::TypeOf(value) | Expr::TypeOfBits(value) => {
                Datum::Word(Type::scalar(self.value(value)?.bits()?.bits).to_raw() as i64)
            }
            Expr::Wrap(Kind::Bits, inner) | Expr::Unary(Unary::Signed, inner) => {
                let inner = self.value(inner)?;
                Datum::Number(self.as_bits(inner, WORD, "sext")?)
            }
            Expr::Wrap(_, inner) | Expr::Unwrap(_, inner) => self.value(inner)?,
            Expr::Unary(Unary::Not | Unary::Exists, _)
            | Expr::Binary(Binary::And | Binary::Or, ..) => self.condition(id, true)?,
            Expr::Unary(operator, operand) => match (operator, self.value(operand)?) {
                (Unary::Negate, operand) => {
                    self.binary(Binary::Subtract, Datum::Word(0), operand)?
                }
                (_, operand) => self.binary(Binary::BitXor, operand, Datum::Word(-1))?,
            },
            Expr::Binary(operator, left, right) => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                self.binary(operator, left, right)?
            }
            Expr::If(condition, yes, no) => match self.condition(condition, true)? {
                Datum::Number(holds) => self.select(&holds, yes, no)?,
                decided => self.value(if decided.word()? != 0 { yes } else { no })?,
            },
            Expr::Call(function, arguments) => self.call(function, arguments)?.remove(0),
            Expr::Slot(_) | Expr::Operand(..) | Expr::Def(_) => {
                return Err(Stop::Refused(
                    "it looks into an instruction that it does not match".into(),
                ));
            }
        })
    }

    fn select(&mut self, holds: &Value, yes: ExprId, no: ExprId) -> Result<Datum> {
        Ok(match (self.value(yes)?, self.value(no)?) {
            (Datum::Word(a), Datum::Word(b)) if a == b => Datum::Word(a),
            (Datum::Bits(yes), Datum::Bits(no)) if yes.ty() == no.ty() => {
                Datum::Bits(self.code.select("", holds, &yes, &no))
            }
            (yes, no) => {
                let [yes, no] = [self.as_bits(yes, WORD, "sext")?, self.as_bits(no, WORD, "sext")?];
                Datum::Number(self.code.select("", holds, &yes, &no))
            }
        })
    }

    pub fn binary(&mut self, operator: Binary, left: Datum, right: Datum) -> Result<Datum> {
        let is_shift = matches!(operator, Binary::ShiftLeft | Binary::ShiftRight);
        let (bits, is_bits) = match (&left, &right) {
            (&Datum::Word(a), &Datum::Word(b)) => {
                return operator.on_words(a, b).map(Datum::Word).ok_or(Stop::NoMatch);
            }
            (Datum::Free, _) | (_, Datum::Free) => return Ok(Datum::Free),
            (Datum::Bits(value), _) if is_shift => {
                return self.shift(operation(operator), value, right).map(Datum::Bits);
            }
            (Datum::Bits(a), Datum::Bits(b)) if a.bits != b.bits => return Err(Stop::NoMatch),
            (Datum::Bits(value), _) | (_, Datum::Bits(value)) => (value.bits, true),
            (Datum::Number(value), _) | (_, Datum::Number(value)) => (value.bits, false),
        };
        let [a, b] = [self.as_bits(left, bits, "sext")?, self.as_bits(right, bits, "sext")?]
            .map(|each| self.code.view(&each, false));
        Ok(match operator {
            Binary::And | Binary::Or => {
                Datum::Number(self.code.binary(operation(operator), &a, &b))
            }
            _ if gives_truth(operator) => {
                Datum::Number(self.code.compare(operation(operator), &a, &b))
            }
            _ if is_bits => Datum::Bits(self.code.binary(operation(operator), &a, &b)),
            Binary::Add | Binary::Subtract | Binary::Multiply => {
                Datum::Number(self.code.binary(&format!("{} nsw", operation(operator)), &a, &b))
            }
            Binary::ShiftRight => Datum::Number(self.code.binary("ashr", &a, &b)),
            _ => Datum::Number(self.code.binary(operation(operator), &a, &b)),
        })
    }

    /// A logical shift, which gives 0 from the width on.
    fn shift(&mut self, operation: &str, value: &Value, amount: Datum) -> Result<Value> {
        let zero = Value::number(0, value.bits);
        if let Datum::Word(amount) = amount {
            let is_within = (0..value.bits.into()).contains(&amount);
            return Ok(if is_within {
                self.code.binary(operation, value, &Value::number(amount, value.bits))
            } else {
                zero
            });
        }
        let amount = self.as_bits(amount, WORD, "zext")?;
        let is_within =
            self.code.compare("icmp ult", &amount, &Value::number(value.bits.into(), WORD));
        let amount = self.code.resize("zext", &amount, value.bits);
        let shifted = self.code.binary(operation, value, &amount);
        Ok(self.code.select("", &is_within, &shifted, &zero))
    }

    pub fn call(&mut self, function: u16, arguments: List) -> Result<Vec<Datum>> {
        let exporter = self.pattern.exporter;
        let (declared, arguments) = (exporter.function(function), exporter.program.list(arguments));
        let contract = &exporter.contracts[usize::from(function)];
        let flags = arguments
            .first()
            .and_then(|&inst| self.pattern.instruction(inst))
            .map(|index| i64::from(self.choice.flags[index].bits()));
        match (&*declared.name, contract, flags) {
            ("one_use" | "one_user", ..) => return Ok(vec![Datum::Free]),
            (_, Some(Contract::Advisory | Contract::Subtarget), _) if declared.is_test() => {
                return Ok(vec![Datum::Free]);
            }
            ("flags", _, Some(flags)) => return Ok(vec![Datum::Word(flags)]),
            ("has_flags", _, Some(flags)) => {
                return Ok(vec![Datum::Word(
                    (self.value(arguments[1])?.word()? & !flags == 0).into(),
                )]);
            }
            ("can_replace", ..) => return Ok(vec![Datum::Free]),
            _ => {}
        }
        let values =
            arguments.iter().map(|&argument| self.value(argument)).collect::<Result<Vec<_>>>()?;
        if let Some(Contract::Evaluated) = contract {
            let words = values.iter().map(Datum::word).collect::<Result<Vec<_>>>()?;
            return Ok(vec![Datum::Word(
                (self.target.call)(function, &words).ok_or(Stop::NoMatch)?,
            )]);
        }
        match (&*declared.name, &values[..]) {
            ("known_bits", [Datum::Bits(value)]) => {
                Ok(vec![self.known(value, "zeros"), self.known(value, "ones")])
            }
            (name, values) => Ok(vec![self.function(name, values)?]),
        }
    }

    /// A parameter for some of the bits that are `zeros`, or `ones`.
    fn known(&mut self, value: &Value, which: &str) -> Datum {
        let name = format!("{}.{which}", value.text.trim_start_matches(['%', '-']));
        let (mask, value) = (
            self.parameter(&format!("known.{name}"), value.bits, false, true),
            self.code.view(value, false),
        );
        let masked = self.code.binary("and", &value, &mask);
        let holds = self.code.compare(
            "icmp eq",
            &masked,
            &if which == "ones" { mask.clone() } else { Value::number(0, mask.bits) },
        );
        self.code.assume(&holds);
        Datum::Bits(mask)
    }

    fn count(&mut self, intrinsic: &str, value: &Value) -> Result<Datum> {
        let poison_flag = (intrinsic != "ctpop").then(|| Value::number(0, 1));
        let count = self.code.intrinsic(
            intrinsic,
            "",
            &[value.clone()].into_iter().chain(poison_flag).collect::<Vec<_>>(),
        );
        self.as_bits(Datum::Bits(count), WORD, "zext").map(Datum::Number)
    }

    fn function(&mut self, name: &str, arguments: &[Datum]) -> Result<Datum> {
        use Datum::{Bits, Number, Word};
        let float = |double: i64, bits| {
            FloatFormat::of_width(bits)
                .map(|format| Float::nearest(format, f64::from_bits(double as u64)))
                .ok_or(Stop::NoMatch)
        };
        let width = |width: i64| {
            u32::try_from(width)
                .ok()
                .filter(|width| (1..=WORD).contains(width))
                .ok_or(Stop::NoMatch)
        };
        Ok(match (name, arguments) {
            ("pred" | "imm" | "int_operand" | "skip_copies", [value]) => value.clone(),
            (
                "const" | "known_const" | "const_or_splat" | "fconst" | "known_fconst"
                | "fconst_or_splat",
                [Bits(value)],
            ) => {
                *self.code.parameters.get_mut(value).ok_or(Stop::NoMatch)? = true;
                Bits(value.clone())
            }
            ("never_poison" | "never_undef_or_poison", [Bits(value)]) => {
                *self.code.parameters.get_mut(value).ok_or(Stop::NoMatch)? = true;
                Word(1)
            }
            ("same_value", [a, b]) => self.binary(Binary::Equal, a.clone(), b.clone())?,
            ("never_nan", [Bits(value)]) if value.is_float => {
                Number(self.code.compare("fcmp ord", value, value))
            }
            ("known_zeros" | "known_ones", [Bits(value)]) => {
                self.known(value, &name["known_".len()..])
            }
            ("is_exactly", &[Bits(ref value), Word(double)]) => {
                let bits: Int = float(double, value.bits)?.to_bits();
                self.binary(
                    Binary::Equal,
                    Bits(value.clone()),
                    Word(bits.to_i64().ok_or(Stop::NoMatch)?),
                )?
            }
            ("float_from_double", &[Word(double), Word(ty)]) => {
                let bits = Type::from_raw(ty as u64).bits();
                let text = Constant::Float(float(double, bits)?).to_string();
                Bits(Value {
                    text: text.rsplit(' ').next().unwrap_or_default().into(),
                    bits,
                    is_float: true,
                })
            }
            ("signed", [value]) => Number(self.as_bits(value.clone(), WORD, "sext")?),
            ("unsigned", [Bits(value)]) => {
                let number = Number(self.as_bits(Bits(value.clone()), WORD, "zext")?);
                if value.bits == WORD {
                    let fits = self.binary(Binary::GreaterOrEqual, number.clone(), Word(0))?;
                    self.require(fits)?;
                }
                number
            }
            ("zext", &[ref value, Word(bits)]) => {
                Bits(self.as_bits(value.clone(), width(bits)?, "zext")?)
            }
            ("sext" | "bits", &[ref value, Word(bits)]) => {
                Bits(self.as_bits(value.clone(), width(bits)?, "sext")?)
            }
            ("low_bits" | "high_bits", &[ref count, Word(bits)]) => {
                let (bits, operation) =
                    (width(bits)?, if name == "low_bits" { "shl" } else { "lshr" });
                if let Word(count @ 0..) = *count {
                    let mask = if name == "low_bits" { Int::low_bits } else { Int::high_bits };
                    return Ok(Bits(Value::number(
                        mask(bits, count.min(bits.into()) as u32).to_i64().ok_or(Stop::NoMatch)?,
                        bits,
                    )));
                }
                let rest = self.shift(operation, &Value::number(-1, bits), count.clone())?;
                self.binary(Binary::BitXor, Bits(rest), Word(-1))?
            }
            ("compare", &[Word(predicate), Bits(ref a), Bits(ref b)]) => Number(self.code.compare(
                &format!("icmp {}", Predicate::ALL[predicate as usize].name()),
                a,
                b,
            )),
            ("is_negative", [Bits(value)]) => {
                Number(self.code.compare("icmp slt", value, &Value::number(0, value.bits)))
            }
            ("count_ones", [Bits(value)]) => self.count("ctpop", value)?,
            ("leading_zeros", [Bits(value)]) => self.count("ctlz", value)?,
            ("trailing_zeros", [Bits(value)]) => self.count("cttz", value)?,
            ("is_power_of_two", [Bits(value)]) => {
                let ones = self.code.intrinsic("ctpop", "", std::slice::from_ref(value));
                self.binary(Binary::Equal, Bits(ones), Word(1))?
            }
            ("log2", [Bits(value)]) => {
                let is_power = self.function("is_power_of_two", arguments)?;
                self.require(is_power)?;
                self.count("cttz", value)?
            }
            ("is_mask", [value]) => {
                let next = self.binary(Binary::Add, value.clone(), Word(1))?;
                let common = self.binary(Binary::BitAnd, value.clone(), next)?;
                let tests = (
                    self.binary(Binary::Equal, common, Word(0))?,
                    self.binary(Binary::NotEqual, value.clone(), Word(0))?,
                );
                self.binary(Binary::And, tests.0, tests.1)?
            }
            _ => return Err(Stop::Refused(format!("{name}() has no counterpart in IR"))),
        })
    }
}
