//! Calls each public function of the rules on arguments that it is not for. None may panic.

use rllc_mir::{
    Feature, Float, FloatFormat, Function, Inst, InstFlags, Int, Opcode, PhysReg, Predicate, Type,
    VReg,
};
use rllc_passes::rules::Value;
use rllc_rules::{Compiler, ExternStyle, Kind};

use crate::{Input, TargetOptions};

/// Of each public function, in each machine function.
const CALLS: usize = 12;
const NUMBERS: [i64; 10] = [i64::MIN, -1, 0, 1, 2, 8, 64, 65, 1 << 32, i64::MAX];

/// Any value of this kind that a rule could get hold of in the function.
fn draw(
    kind: Kind,
    function: &Function,
    insts: &[Inst],
    random: &mut fastrand::Rng,
) -> Option<Value> {
    let (inst, number) = (*random.choice(insts)?, random.choice(NUMBERS)?);
    let registers: Vec<VReg> = function.results(inst).chain(function.inputs(inst)).collect();
    let (register, width) = (random.choice(registers), random.choice([1, 7, 32, 64, 200])?);
    Some(match kind {
        Kind::Int => Value::of(number),
        Kind::Bits => Value::of(Int::new(width, number)),
        Kind::Float => Value::of(Float::nearest(FloatFormat::of_width(width)?, number as f64)),
        Kind::Reg => Value::of(register?),
        Kind::Inst => Value::of(inst),
        Kind::Type => Value::of(register.map_or(Type::scalar(width), |reg| function.ty(reg))),
        Kind::Operand => Value::of(*random.choice(function.operands(inst))?),
        Kind::Pred => Value::of(random.choice(Predicate::ALL)?),
        Kind::Flags => Value::of(InstFlags::from_bits_truncate(random.u32(..))),
        Kind::Opcode if random.bool() => Value::of(function.opcode(inst)),
        Kind::Opcode => Value::of(Opcode(random.u16(..400))),
        Kind::Feature => Value::of(Feature(random.u16(..8))),
        Kind::PhysReg => Value::of(PhysReg(random.u16(..8))),
        _ => panic!("the test cannot draw a {kind:?}"),
    })
}

fn call_everything(triple: &str, folder: &str) {
    let options = TargetOptions { triple: Some(triple.into()), ..TargetOptions::default() };
    let empty = Input::read("", "name: empty\n".as_bytes(), &options).unwrap();
    let compiler = Compiler::new(empty.backend.library().all_sources(), empty.backend.rule_facts());
    let mut public: Vec<_> = (0..).zip(compiler.externs().map(|(declared, _)| declared)).collect();
    public.retain(|(_, declared)| declared.is_public);
    // Queries first: an action adds instructions that need not be valid here.
    public.sort_by_key(|(_, declared)| declared.style == ExternStyle::Action);
    let (random, mut calls) = (&mut fastrand::Rng::with_seed(0), 0);

    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let Ok(text) = std::fs::read(entry.unwrap().path()) else { continue };
        let Ok(input) = Input::read("", text, &options) else { continue };
        for mut function in input.functions().into_iter().flatten() {
            let insts: Vec<Inst> = function.all_insts().collect();
            rllc_passes::outside_any_pass(&mut function, &input.module, input.backend, |b| {
                for &(index, declared) in public.iter().flat_map(|each| [each; CALLS]) {
                    let kinds = declared.parameters.iter();
                    let args: Option<Vec<_>> =
                        kinds.map(|&kind| draw(kind, b.func, &insts, random)).collect();
                    let (Some(args), Some(&root)) = (args, random.choice(&insts)) else { continue };
                    b.focus(root);
                    input.backend.library().call(b, index, &args, declared.results.len());
                    calls += 1;
                }
            });
        }
    }
    assert!(calls > 1000 * public.len(), "only {calls} calls");
}

#[test]
fn public_functions_take_any_arguments() {
    for (triple, folder) in [("aarch64", "aarch64"), ("riscv64", "riscv"), ("amdgcn", "amdgpu")] {
        call_everything(triple, &format!("test/{folder}"));
    }
}
