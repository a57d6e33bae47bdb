//! WMMA and SWMMAC. The arguments of each intrinsic are given to its opcode's operands by name.

use rllc_amdgpu_facts::{feature, op};
use rllc_mir::{Float, FloatFormat, Function, Inst, InstFlags, Opcode, Operand, Type, VReg};
use rllc_passes::MachineIRBuilder;
use rllc_passes::analysis::{constant_value, def_if, direct_bits, skip_copies, splat_source};
use rllc_passes::select::{build_for_root, constrain_operands};
use smallvec::SmallVec;

use super::matrix::{fits, formats, namesake};
use super::modifiers::{ABS, NEG, NEG_HI, OP_SEL, OP_SEL_HI};
use super::registers::{class_beside, give_natural_class};
use crate::subtarget::{is_inline_float, wave_size};

const INDEX_KEYS: [(&str, u32); 3] =
    [("index_key_8bit", 8), ("index_key_16bit", 16), ("index_key_32bit", 32)];

#[derive(Clone)]
enum Input {
    Operand(Operand),
    /// The parts of a matrix, to be put in a new tuple.
    Parts(SmallVec<[VReg; 8]>),
}

#[derive(Clone)]
pub struct Wmma {
    opcode: Opcode,
    /// By operand name. Any other operand is 0.
    inputs: Vec<(&'static str, Input)>,
}

/// The operands that the arguments of the intrinsic with this namesake go to, in order.
fn argument_names(name: &str, is_gfx1250: bool) -> Vec<&'static str> {
    const PLAIN: &[&str] = &["src0", "src1"];
    const SIGNED: &[&str] = &["src0_modifiers", "src0", "src1_modifiers", "src1"];
    const FORMATTED: &[&str] = &["matrix_a_fmt", "src0", "matrix_b_fmt", "src1"];
    let is_integer = name.contains("_IU");
    let is_narrow = name.ends_with("F4") || name.ends_with('8');
    let mut names = match () {
        () if name.ends_with("F8F6F4") => FORMATTED.to_vec(),
        () if is_integer || is_gfx1250 && !is_narrow => SIGNED.to_vec(),
        () => PLAIN.to_vec(),
    };
    if name.starts_with("V_SWMMAC") {
        names.push("srcTiedDef");
    } else if is_gfx1250 && !is_integer {
        names.push("src2_modifiers");
    }
    names.push("src2");
    if name.contains("_SCALE") {
        names.extend(["matrix_a_scale", "matrix_a_scale_fmt", "scale_src0"]);
        names.extend(["matrix_b_scale", "matrix_b_scale_fmt", "scale_src1"]);
    }
    if is_gfx1250 {
        names.extend(["matrix_a_reuse", "matrix_b_reuse"]);
    }
    names.push(if is_integer { "clamp" } else { "op_sel" });
    names
}

/// The inline constant in every element of `matrix`, if there is one.
fn inline_splat(func: &Function, matrix: VReg) -> Option<i64> {
    let bits = direct_bits(func, splat_source(func, matrix, false)?)?;
    let format = FloatFormat::of_width(func.ty(matrix).element_bits())?;
    let value = Float { format, bits: bits.to_u64()?.into() };
    is_inline_float(&func.subtarget, value).then(|| bits.to_i64())?
}

/// The inputs of `parts`, if this opcode defines them all.
fn strip_all(func: &Function, parts: &[VReg], opcode: Opcode) -> Option<SmallVec<[VReg; 8]>> {
    parts.iter().map(|&part| Some(func.vreg(def_if(func, part, opcode)?, 1))).collect()
}

/// The parts of a matrix that all have a G_FNEG or, for an accumulator, a G_FABS or both; and the
/// modifiers that stand for these.
fn fold_signs(func: &Function, matrix: VReg, is_factor: bool) -> Option<(Input, i64)> {
    let joins = match func.ty(matrix).element_bits() {
        16 => op::G_CONCAT_VECTORS,
        _ => op::G_BUILD_VECTOR,
    };
    let mut parts: SmallVec<_> = func.inputs(def_if(func, matrix, joins)?).collect();
    let mut modifiers = 0;
    let foldable: &[_] = if is_factor {
        &[(op::G_FNEG, NEG | NEG_HI)]
    } else {
        &[(op::G_FNEG, NEG), (op::G_FABS, ABS)]
    };
    for &(opcode, bits) in foldable {
        if let Some(stripped) = strip_all(func, &parts, opcode) {
            (parts, modifiers) = (stripped, modifiers | bits);
        }
    }
    (modifiers != 0 && func.ty(parts[0]).bits() == 32).then_some((Input::Parts(parts), modifiers))
}

/// A register that has the sparsity index as one of its `bits`-wide fields, and which field.
fn index_field(func: &Function, index: VReg, bits: u32) -> Option<(VReg, i64)> {
    let def = func.def(skip_copies(func, index))?;
    let (whole, offset) = match func.opcode(def) {
        op::G_LSHR => (func.vreg(def, 1), constant_value(func, func.vreg(def, 2))?.to_i64()?),
        op::G_ZEXT | op::G_ANYEXT | op::G_MERGE_VALUES if bits == 32 => {
            let word = skip_copies(func, func.vreg(def, 1));
            let unmerge = def_if(func, word, op::G_UNMERGE_VALUES)?;
            (func.inputs(unmerge).next().filter(|_| func.vreg(unmerge, 1) == word)?, 32)
        }
        _ => return None,
    };
    let (size, bits) = (i64::from(func.ty(whole).bits()), i64::from(bits));
    let is_field = size == (2 * bits).max(32) && (0..size).contains(&offset) && offset % bits == 0;
    is_field.then_some((whole, offset / bits))
}

impl Wmma {
    fn get(&self, name: &str) -> Option<&Input> {
        self.inputs.iter().find(|input| input.0 == name).map(|input| &input.1)
    }

    fn operand(&self, name: &str) -> Option<Operand> {
        let Input::Operand(operand) = self.get(name)? else { return None };
        Some(*operand)
    }

    fn reg(&self, name: &str) -> Option<VReg> {
        self.operand(name)?.as_vreg()
    }

    fn set(&mut self, name: &'static str, input: Input) {
        self.inputs.retain(|old| old.0 != name);
        self.inputs.push((name, input));
    }

    fn set_operand(&mut self, name: &'static str, operand: impl Into<Operand>) {
        self.set(name, Input::Operand(operand.into()));
    }

    /// Turns the arguments that are switches into modifiers. GFX12 has no such arguments for
    /// floats, and folds negations instead.
    fn set_modifiers(&mut self, func: &Function, name: &str, folds_signs: bool) -> Option<()> {
        let switch = |name| self.operand(name).and_then(Operand::as_imm).unwrap_or(0);
        let mut accumulator = switch("src2_modifiers") & (NEG | ABS) | switch("op_sel") & OP_SEL;
        let negation = if name.ends_with("16") { NEG | NEG_HI } else { NEG };
        let [a, b] = ["src0_modifiers", "src1_modifiers"].map(switch);
        for (source, modifiers, switch) in
            [("src0", "src0_modifiers", a), ("src1", "src1_modifiers", b)]
        {
            let mut bits = if switch == 0 { 0 } else { negation };
            if folds_signs
                && name.ends_with("_F16")
                && let Some((parts, signs)) = fold_signs(func, self.reg(source)?, true)
            {
                self.set(source, parts);
                bits = signs;
            }
            self.set_operand(modifiers, bits | OP_SEL_HI);
        }
        if folds_signs
            && name.starts_with("V_WMMA_F")
            && let Some((parts, signs)) = self.reg("src2").and_then(|c| fold_signs(func, c, false))
        {
            self.set("src2", parts);
            accumulator = signs;
        }
        self.set_operand("src2_modifiers", accumulator | OP_SEL_HI);
        self.set_operand("op_sel", 0);
        Some(())
    }

    fn set_index_key(&mut self, func: &Function) -> Option<()> {
        let info = func.facts().opcode(self.opcode);
        let (key, bits) = *INDEX_KEYS.iter().find(|key| info.named_operand(key.0).is_some())?;
        let (whole, field) = index_field(func, self.reg("src2")?, bits)?;
        self.set_operand("src2", whole);
        self.set_operand(key, field);
        Some(())
    }
}

pub fn wmma(func: &Function, call: Inst) -> Option<Wmma> {
    const F8F6F4_ELEMENTS: u32 = 64;
    let name = namesake(func, call).filter(|name| name.contains("WMMA"))?;
    let has = |feature| func.subtarget.has(feature);
    let (is_gfx12, is_gfx1250) = (has(feature::GFX12_INSTS), has(feature::GFX1250_INSTS));
    let arguments = func.explicit_operands(call).get(2..)?.iter().copied().map(Input::Operand);
    let inputs = argument_names(&name, is_gfx1250).into_iter().zip(arguments).collect();
    let mut found = Wmma { opcode: op::COPY, inputs };

    let is_sparse = name.starts_with("V_SWMMAC");
    let (factors, addend) = ([found.reg("src0")?, found.reg("src1")?], found.reg("src2")?);
    let constant = inline_splat(func, addend).filter(|_| is_gfx12 && !is_sparse);
    let (wave, form) =
        (wave_size(&func.subtarget), if constant.is_some() { "three" } else { "two" });
    let formats = formats(func, &name, factors, F8F6F4_ELEMENTS);
    found.opcode = func.facts().find_opcode(&match is_gfx12 {
        true => format!("{name}{formats}_w{wave}_{form}addr"),
        false => format!("{name}_twoaddr_w{wave}"),
    })?;

    // The instructions of GFX1250 are all new. They have reuse hints, or are of 4-bit floats.
    let info = func.facts().opcode(found.opcode);
    let is_new = info.named_operand("matrix_a_reuse").is_some() || name.ends_with("F4");
    let selects_half = found.operand("op_sel").is_some_and(|half| half.as_imm() != Some(0));
    let registers = [("vdst", func.vreg(call, 0)), ("src0", factors[0]), ("src1", factors[1])];
    if !has(feature::GFX11_INSTS)
        || is_new != is_gfx1250
        || selects_half && is_gfx12
        || !registers.iter().all(|&(name, reg)| fits(func, found.opcode, name, reg))
    {
        return None;
    }
    constant.into_iter().for_each(|value| found.set_operand("src2", value));
    found.set_modifiers(func, &name, is_gfx12 && !is_gfx1250)?;
    found.set_index_key(func);
    Some(found)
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
    for (name, input) in &found.inputs {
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
