//! WMMA and SWMMAC. The arguments of each intrinsic are given to its opcode's operands by name.

mod folds;

use rllc_amdgpu_facts::{feature, op};
use rllc_mir::{Function, Inst, InstFlags, Opcode, Operand, Type, VReg};
use rllc_passes::MachineIRBuilder;
use rllc_passes::select::{build_for_root, constrain_operands};

use super::matrix::{fits, formats, namesake};
use super::modifiers::{ABS, NEG, NEG_HI, OP_SEL, OP_SEL_HI};
use super::registers::{class_beside, give_natural_class};
use crate::subtarget::wave_size;
use folds::{ACCUMULATOR_SIGNS, FACTOR_SIGNS, Parts, fold_signs, index_field, inline_splat};

/// The operands that say which field of its register the sparsity index is, and its width.
const INDEX_KEYS: [(&str, u32); 3] =
    [("index_key_8bit", 8), ("index_key_16bit", 16), ("index_key_32bit", 32)];
const FACTORS: [(&str, &str); 2] = [("src0", "src0_modifiers"), ("src1", "src1_modifiers")];
/// How many elements of a factor each lane of an F8F6F4 instruction holds.
const F8F6F4_ELEMENTS: u32 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Generation {
    Gfx11,
    Gfx12,
    /// It shares no instruction with the others.
    Gfx1250,
}

impl Generation {
    fn of(func: &Function) -> Option<Generation> {
        let marks = [
            (feature::GFX1250_INSTS, Generation::Gfx1250),
            (feature::GFX12_INSTS, Generation::Gfx12),
            (feature::GFX11_INSTS, Generation::Gfx11),
        ];
        marks.into_iter().find(|mark| func.subtarget.has(mark.0)).map(|mark| mark.1)
    }
}

/// What a name such as `V_WMMA_F32_16X16X16_F16` tells: the accumulator's format comes before the
/// shape, and that of the factors after it.
#[derive(Clone, Copy)]
struct Family<'a> {
    is_sparse: bool,
    is_scaled: bool,
    /// The format of the first factor.
    factor: &'a str,
    accumulator: &'a str,
}

impl Family<'_> {
    fn of(name: &str) -> Option<Family<'_>> {
        let words: Vec<&str> = name.split('_').collect();
        let shape = words.iter().position(|word| word.contains("X16X"))?;
        matches!(words[1], "WMMA" | "SWMMAC").then_some(Family {
            is_sparse: words[1] == "SWMMAC",
            is_scaled: words[2].starts_with("SCALE"),
            factor: words.get(shape + 1)?,
            accumulator: words[shape - 1],
        })
    }

    fn is_integer(self) -> bool {
        self.accumulator == "I32"
    }

    fn has_16_bit_factors(self) -> bool {
        matches!(self.factor, "F16" | "BF16")
    }

    /// The operands that the intrinsic's arguments go to, in order. It may lack the last ones.
    fn argument_names(self, generation: Generation) -> Vec<&'static str> {
        let is_gfx1250 = generation == Generation::Gfx1250;
        let can_negate = is_gfx1250 && (self.has_16_bit_factors() || self.factor == "F32");
        let mut names = if self.factor == "F8F6F4" {
            vec!["matrix_a_fmt", "src0", "matrix_b_fmt", "src1"]
        } else if self.is_integer() || can_negate {
            vec!["src0_modifiers", "src0", "src1_modifiers", "src1"]
        } else {
            vec!["src0", "src1"]
        };
        if self.is_sparse {
            names.push("srcTiedDef");
        } else if is_gfx1250 && !self.is_integer() {
            names.push("src2_modifiers");
        }
        names.push("src2");
        if self.is_scaled {
            names.extend(["matrix_a_scale", "matrix_a_scale_fmt", "scale_src0"]);
            names.extend(["matrix_b_scale", "matrix_b_scale_fmt", "scale_src1"]);
        }
        if is_gfx1250 {
            names.extend(["matrix_a_reuse", "matrix_b_reuse"]);
        }
        names.push(if self.is_integer() { "clamp" } else { "op_sel" });
        names
    }
}

#[derive(Clone)]
enum Input {
    Operand(Operand),
    /// To be put in a new tuple.
    Parts(Parts),
}

/// Inputs by the name of their operand. Any other operand is 0.
#[derive(Clone)]
struct Inputs(Vec<(&'static str, Input)>);

impl Inputs {
    fn operand(&self, name: &str) -> Option<Operand> {
        match self.0.iter().find(|input| input.0 == name)?.1 {
            Input::Operand(operand) => Some(operand),
            Input::Parts(_) => None,
        }
    }

    fn reg(&self, name: &str) -> Option<VReg> {
        self.operand(name)?.as_vreg()
    }

    fn immediate(&self, name: &str) -> i64 {
        self.operand(name).and_then(Operand::as_imm).unwrap_or(0)
    }

    fn set(&mut self, name: &'static str, input: Input) {
        self.0.retain(|old| old.0 != name);
        self.0.push((name, input));
    }

    fn set_operand(&mut self, name: &'static str, operand: impl Into<Operand>) {
        self.set(name, Input::Operand(operand.into()));
    }

    /// Turns the arguments that are switches into source modifiers. For integers, `neg` says that
    /// a factor is signed.
    fn encode_switches(&mut self, family: Family<'_>) {
        let negation = if family.has_16_bit_factors() { NEG | NEG_HI } else { NEG };
        for (_, modifiers) in FACTORS {
            let signs = if self.immediate(modifiers) == 0 { 0 } else { negation };
            self.set_operand(modifiers, signs | OP_SEL_HI);
        }
        let signs = self.immediate("src2_modifiers") & (NEG | ABS);
        self.set_operand("src2_modifiers", signs | self.immediate("op_sel") & OP_SEL | OP_SEL_HI);
        self.set_operand("op_sel", 0);
    }

    /// GFX12's intrinsics have no switches for signs, which are folded from their inputs instead.
    fn fold_signs(&mut self, func: &Function, family: Family<'_>) {
        let factors = FACTORS.map(|names| (names, FACTOR_SIGNS, family.factor == "F16"));
        let has_float_addend = !family.is_sparse && matches!(family.accumulator, "F16" | "F32");
        let addend = (("src2", "src2_modifiers"), ACCUMULATOR_SIGNS, has_float_addend);
        for ((source, modifiers), foldable, applies) in factors.into_iter().chain([addend]) {
            let matrix = self.reg(source).filter(|_| applies);
            if let Some((parts, signs)) = matrix.and_then(|m| fold_signs(func, m, foldable)) {
                self.set(source, Input::Parts(parts));
                self.set_operand(modifiers, signs | OP_SEL_HI);
            }
        }
    }

    fn fold_index(&mut self, func: &Function, opcode: Opcode) {
        let info = func.facts().opcode(opcode);
        if let Some(&(key, bits)) =
            INDEX_KEYS.iter().find(|key| info.named_operand(key.0).is_some())
            && let Some((whole, field)) = self.reg("src2").and_then(|i| index_field(func, i, bits))
        {
            self.set_operand("src2", whole);
            self.set_operand(key, field);
        }
    }
}

#[derive(Clone)]
pub struct Wmma {
    opcode: Opcode,
    inputs: Inputs,
}

pub fn wmma(func: &Function, call: Inst) -> Option<Wmma> {
    let (name, generation) = (namesake(func, call)?, Generation::of(func)?);
    let family = Family::of(&name)?;
    let arguments = func.explicit_operands(call).get(2..)?.iter().copied().map(Input::Operand);
    let mut inputs = Inputs(family.argument_names(generation).into_iter().zip(arguments).collect());
    let (a, b) = (inputs.reg("src0")?, inputs.reg("src1")?);
    let accumulator = inputs.reg(if family.is_sparse { "srcTiedDef" } else { "src2" })?;

    // The two-address form ties the accumulator to the result; the other takes a constant.
    let takes_constant = generation != Generation::Gfx11 && !family.is_sparse;
    let constant = inline_splat(func, accumulator).filter(|_| takes_constant);
    let (formats, wave) =
        (formats(func, &name, [a, b], F8F6F4_ELEMENTS), wave_size(&func.subtarget));
    let opcode = func.facts().find_opcode(&match (generation, constant) {
        (Generation::Gfx11, _) => format!("{name}_twoaddr_w{wave}"),
        (_, None) => format!("{name}{formats}_w{wave}_twoaddr"),
        (_, Some(_)) => format!("{name}{formats}_w{wave}_threeaddr"),
    })?;

    let has_reuse_hints = func.facts().opcode(opcode).named_operand("matrix_a_reuse").is_some();
    let needs_gfx1250 = has_reuse_hints || matches!(family.factor, "F4" | "F8F6F4");
    let sizes = [("vdst", func.vreg(call, 0)), ("vdst", accumulator), ("src0", a), ("src1", b)];
    if needs_gfx1250 != (generation == Generation::Gfx1250)
        || inputs.immediate("op_sel") != 0 && generation != Generation::Gfx11
        || inputs.reg("src2").is_none()
        || !sizes.iter().all(|&(name, reg)| fits(func, opcode, name, reg))
    {
        return None;
    }
    constant.into_iter().for_each(|value| inputs.set_operand("src2", value));
    inputs.encode_switches(family);
    if generation == Generation::Gfx12 {
        inputs.fold_signs(func, family);
    }
    inputs.fold_index(func, opcode);
    Some(Wmma { opcode, inputs })
}

fn join(b: &mut MachineIRBuilder<'_>, parts: &[VReg], beside: VReg) -> Option<Operand> {
    let word = Type::S32.bits();
    let class = class_beside(b.func, beside, i64::from(word) * parts.len() as i64)?;
    let mut inputs = Vec::new();
    for (position, &part) in (0..).zip(parts) {
        inputs.extend([
            Operand::from(part),
            b.func.facts().subreg_covering(position * word, word)?.into(),
        ]);
    }
    let tuple = b.build_raw(op::REG_SEQUENCE, &[class.into()], &inputs, InstFlags::empty());
    (1..=inputs.len()).for_each(|index| give_natural_class(b.func, tuple, index));
    Some(b.func.vreg(tuple, 0).into())
}

pub fn build_wmma(b: &mut MachineIRBuilder<'_>, result: VReg, found: &Wmma) {
    let info = b.func.facts().opcode(found.opcode);
    let mut inputs = vec![Operand::from(0); info.operands().len() - 1];
    for (name, input) in &found.inputs.0 {
        let operand = match input {
            Input::Operand(operand) => Some(*operand),
            Input::Parts(parts) => join(b, parts, result),
        };
        if let (Some(index), Some(operand)) = (info.named_operand(name), operand) {
            inputs[index - 1] = operand;
        }
    }
    let inst = build_for_root(b, found.opcode, &[result.into()], &inputs, None);
    constrain_operands(b, inst);
    b.erase_root();
}
