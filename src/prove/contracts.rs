//! Tests each Rust function of the rules against its contract, on the functions of the lit tests.

use std::collections::BTreeSet;

use rllc_mir::{
    Float, FloatFormat, Function, Inst, Int, Opcode, Operand, Predicate, Type, VReg, print,
};
use rllc_passes::MachineIRBuilder;
use rllc_passes::rules::Value;
use rllc_prove::{Call, Given, RuleBook};
use rllc_rules::formula::Contract;
use rllc_rules::{Compiler, Extern, ExternStyle, Kind};

use super::RuleChoice;
use super::machine::Machine;
use crate::{Input, TargetOptions};

const MAX_INSTRUCTIONS: usize = 60;
/// Of each extern, in each function.
const CALLS: usize = 24;
/// Likewise, while no call has tested its contract.
const SEARCHING_CALLS: usize = 2000;
const CHECKS: usize = 3;

/// Draws arguments from what a rule could have at hand when it visits `root`.
struct Dealer<'a> {
    function: &'a Function,
    root: Inst,
    random: &'a mut fastrand::Rng,
    /// Those that the extern is likely to know.
    opcodes: &'a [Opcode],
    /// Of all `bits` and floats.
    width: u32,
}

impl Dealer<'_> {
    fn register(&mut self) -> Option<VReg> {
        let (function, inst) = (self.function, self.instruction()?);
        self.random.choice(function.results(inst).chain(function.inputs(inst)).collect::<Vec<_>>())
    }

    fn instruction(&mut self) -> Option<Inst> {
        let inputs = self.function.inputs(self.root).filter_map(|reg| self.function.def(reg));
        self.random.choice([self.root; 4].into_iter().chain(inputs).collect::<Vec<_>>())
    }

    fn bits(&mut self) -> Int {
        let (width, place) = (self.width, self.random.u32(..=self.width));
        let any = &Int::new(width, self.random.i64(..)).shl(place / 2)
            ^ &Int::new(width, self.random.i64(..));
        let small = Int::new(width, self.random.i64(-2..3));
        let run = Int::low_bits(width, place).shl(self.random.u32(..width));
        [any, small, run, Int::low_bits(width, place), Int::high_bits(width, place)]
            [self.random.usize(..5)]
        .clone()
    }

    fn deal(&mut self, kind: Kind) -> Option<Value> {
        let (function, root) = (self.function, self.root);
        let lanes =
            function.results(root).next().map_or(1, |reg| i64::from(function.ty(reg).lanes()));
        Some(match kind {
            Kind::Bool => Value::of(self.random.bool()),
            Kind::Int => {
                let any = self.random.i64(-2..130);
                Value::of(self.random.choice([0, 1, 2, 4, lanes, 2 * lanes, any, any])?)
            }
            Kind::Bits => Value::of(self.bits()),
            Kind::Float => {
                let (format, bits) = (FloatFormat::of_width(self.width)?, self.bits());
                let whole = Float::from_int(format, &Int::new(8, self.random.i64(-2..3)), true);
                Value::of(
                    self.random.choice([
                        whole,
                        Float { format, bits: bits.to_unsigned().try_into().ok()? },
                    ])?,
                )
            }
            Kind::Reg => Value::of(self.register().filter(|&reg| function.ty(reg).is_valid())?),
            Kind::Inst => Value::of(self.instruction()?),
            Kind::Type => {
                Value::of(Some(function.ty(self.register()?)).filter(|ty| ty.is_valid())?)
            }
            Kind::Operand => Value::of(*self.random.choice(function.operands(root))?),
            Kind::Pred => Value::of(self.random.choice(Predicate::ALL)?),
            Kind::Flags => {
                Value::of(rllc_mir::InstFlags::from_bits_truncate(1 << self.random.u32(..24)))
            }
            Kind::Opcode if self.random.bool() => Value::of(function.opcode(root)),
            Kind::Opcode => Value::of(*self.random.choice(self.opcodes)?),
            _ => return None,
        })
    }
}

fn given(kinds: &[Kind], values: &[Value]) -> Vec<Given> {
    let one = |(kind, value): (&Kind, &Value)| match kind {
        Kind::Bits => Given::Bits(value.get()),
        Kind::Float => Given::Bits(value.get::<Float>().to_bits()),
        Kind::Reg => Given::Register(value.get()),
        Kind::Inst => Given::Instruction(value.get()),
        Kind::Operand => Given::Operand(value.get()),
        _ => Given::Word(value.get()),
    };
    kinds.iter().zip(values).map(one).collect()
}

/// Whether a rule could pass these arguments. Only the prelude takes any operand or instruction.
fn are_coherent(function: &Function, declared: &Extern, args: &[Value]) -> bool {
    let of_kind = |wanted| {
        let pairs = args.iter().zip(&declared.parameters);
        pairs.filter(move |(_, kind)| **kind == wanted).map(|(arg, _)| arg)
    };
    let has = |kind| declared.parameters.contains(&kind);
    let types: BTreeSet<Type> = of_kind(Kind::Reg).map(|reg| function.ty(reg.get())).collect();
    let are_operands =
        (has(Kind::Pred) || has(Kind::Opcode)) && declared.style != ExternStyle::Action;
    let is_on_floats = has(Kind::Float) || declared.results == [Kind::Opcode];
    let is_mask = |operand: &Value| function.shuffle_mask(operand.get::<Operand>()).is_some();
    let reads_register = |inst: &Value| {
        function.operands(inst.get()).get(1).is_some_and(|operand| operand.as_vreg().is_some())
    };
    (!are_operands || types.len() <= 1)
        && of_kind(Kind::Pred).all(|pred| pred.get::<Predicate>().is_float() == is_on_floats)
        && (declared.rust_path.contains("prelude")
            || of_kind(Kind::Operand).all(is_mask) && of_kind(Kind::Inst).all(reads_register))
}

/// Calls one extern a few times. Prefers the calls that succeed, or answer true.
fn make_calls(
    b: &mut MachineIRBuilder<'_>,
    input: &Input,
    (index, declared, opcodes): (u16, &Extern, &[Opcode]),
    count: usize,
    random: &mut fastrand::Rng,
) -> Vec<Call> {
    let (roots, mut calls) = (b.func.all_insts().collect::<Vec<_>>(), Vec::new());
    let is_action = declared.style == ExternStyle::Action;
    for _ in 0..if is_action { 1 } else { count } {
        let (root, width) =
            (roots[random.usize(..roots.len())], [1, 7, 16, 32, 64, 128][random.usize(..6)]);
        let mut dealer = Dealer { function: b.func, root, random, opcodes, width };
        let args =
            declared.parameters.iter().map(|&kind| dealer.deal(kind)).collect::<Option<Vec<_>>>();
        let Some(mut args) = args.filter(|args| are_coherent(b.func, declared, args)) else {
            continue;
        };
        if is_action && declared.results.is_empty() {
            let like = args[0].get();
            args[0] = Value::of(b.func.new_vreg_like(like));
        }
        b.focus(root);
        let results = input.backend.library().call(b, index, &args, declared.results.len());
        let results = results.map(|results| given(&declared.results, &results));
        calls.push(Call {
            function: index,
            root,
            args: given(&declared.parameters, &args),
            results,
        });
    }
    let says_little =
        |call: &Call| matches!(call.results.as_deref(), None | Some([Given::Word(0)]));
    calls.sort_by_key(says_little);
    let failure = calls.pop();
    calls.into_iter().take(CHECKS).chain(failure).collect()
}

/// `folders` hold the tests whose functions are used.
fn check_target(triple: &str, folders: &[&str], is_own: fn(&rllc_rules::Span, &Extern) -> bool) {
    let options = TargetOptions { triple: Some(triple.into()), ..TargetOptions::default() };
    let empty = Input::read("", "name: empty\n".as_bytes(), &options).unwrap();
    let facts = empty.backend.rule_facts();
    let compiler = Compiler::new(empty.backend.library().all_sources(), facts);
    let (book, contracts) =
        (RuleBook::new(&compiler, facts).unwrap(), compiler.contracts().unwrap());
    let casts = [rllc_mir::op::G_ZEXT, rllc_mir::op::G_SEXT];
    let subjects = (0..).zip(compiler.externs()).zip(&contracts).filter_map(
        |((index, (declared, span)), contract)| {
            let (Contract::Means(formula) | Contract::Ensures(formula)) = contract.as_ref()? else {
                return None;
            };
            let opcodes = match declared.style {
                ExternStyle::Action => casts.into(),
                _ => [formula.opcodes(), casts.into()].concat(),
            };
            is_own(&span, declared).then_some((index, declared, opcodes))
        },
    );
    let subjects: Vec<_> = subjects.collect();
    let machine =
        Machine::new(&RuleChoice { triple: triple.into(), ..RuleChoice::default() }).unwrap();
    let mut untested: BTreeSet<&str> =
        subjects.iter().map(|(_, declared, _)| &*declared.name).collect();
    let (mut broken, random) =
        (std::collections::BTreeMap::new(), &mut fastrand::Rng::with_seed(0));

    let files = folders.iter().flat_map(|folder| walkdir::WalkDir::new(folder).sort_by_file_name());
    for path in files.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()) {
        let Ok(input) = Input::read("", std::fs::read(&path).unwrap(), &options) else { continue };
        let is_plain = |function: &Function| {
            let conventions =
                super::options_for(function, &input.module, input.backend, &Default::default())
                    .conventions;
            function.all_insts().count() <= MAX_INSTRUCTIONS
                && conventions.float_flags.is_empty()
                && !conventions.is_big_endian
        };
        for function in input.functions().into_iter().flatten().filter(is_plain) {
            for are_actions in [false, true] {
                let mut function = function.clone();
                let subjects = subjects.iter().filter(|(_, declared, _)| {
                    (declared.style == ExternStyle::Action) == are_actions
                });
                let calls: Vec<Call> = rllc_passes::outside_any_pass(
                    &mut function,
                    &input.module,
                    input.backend,
                    |b| {
                        subjects
                            .flat_map(|(index, declared, opcodes)| {
                                let count = if untested.contains(&*declared.name) {
                                    SEARCHING_CALLS
                                } else {
                                    CALLS
                                };
                                make_calls(b, &input, (*index, declared, opcodes), count, random)
                            })
                            .collect()
                    },
                );
                let verdicts = machine
                    .with_target(|target| book.check_calls(&function, &calls, target))
                    .unwrap();
                for (call, holds) in calls.iter().zip(verdicts) {
                    let name =
                        compiler.externs().nth(call.function.into()).unwrap().0.name.as_str();
                    match holds {
                        Some(true) if call.results.is_some() => _ = untested.remove(name),
                        Some(false) => {
                            _ = broken.entry(name).or_insert_with(|| {
                                format!(
                                    "{name}: {call:?}\nin {}:\n{}",
                                    path.display(),
                                    print::body(&function)
                                )
                            })
                        }
                        _ => {}
                    }
                }
            }
        }
    }
    assert!(
        broken.is_empty(),
        "these break their contracts:\n{}",
        broken.into_values().collect::<String>()
    );
    assert!(untested.is_empty(), "no call has tested the contracts of {untested:?}");
}

#[test]
#[ignore = "slow; .ci/run runs it"]
fn generic_functions_keep_their_contracts() {
    check_target(
        "aarch64",
        &[
            "test/aarch64/prelegalizer-combiner",
            "test/aarch64/postlegalizer-combiner",
            "test/aarch64/legalizer",
        ],
        |span, _| span.layer == rllc_rules::Layer::Generic,
    );
}

#[test]
#[ignore = "slow; .ci/run runs it"]
fn the_targets_functions_keep_their_contracts() {
    let is_own = |span: &rllc_rules::Span, declared: &Extern| {
        span.layer == rllc_rules::Layer::Target && !is_for_selection(declared)
    };
    check_target(
        "aarch64",
        &["test/aarch64/postlegalizer-combiner", "test/aarch64/postlegalizer-lowering"],
        is_own,
    );
    check_target(
        "amdgcn",
        &["test/amdgpu/postlegalizer-combiner", "test/amdgpu/regbank-combiner"],
        is_own,
    );
}

fn is_for_selection(declared: &Extern) -> bool {
    declared.rust_path.starts_with("select::")
}

#[test]
#[ignore = "slow; .ci/run runs it"]
fn complex_operands_keep_their_contracts() {
    let is_own = |span: &rllc_rules::Span, declared: &Extern| {
        span.layer == rllc_rules::Layer::Target && is_for_selection(declared)
    };
    check_target("aarch64", &["test/aarch64/instruction-select"], is_own);
    check_target("riscv64", &["test/riscv/instruction-select"], is_own);
    check_target("amdgcn", &["test/amdgpu/instruction-select"], is_own);
}
