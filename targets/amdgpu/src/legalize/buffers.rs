//! The buffer intrinsics become `G_AMDGPU_BUFFER_*`, which all take the same address operands.

use rllc_amdgpu_facts::{feature, op::*};
use rllc_mir::{Function, InstFlags, MemOperand, MemSource, Opcode, Operand, Type, VReg};
use rllc_passes::analysis::{def_through_copies, direct_constant};
use rllc_passes::legalizer::operands::{cast_result, map_input, pad_result, widen_result};
use rllc_passes::legalizer::shorthand::with_constant;
use rllc_passes::legalizer::{Outcome, Unable, pieces, replaced, require};
use rllc_passes::{Dest, MachineIRBuilder, operands};

use super::arguments::constant_access;
use super::descriptors::{result_as_words, to_words};
use super::images::halves_to_store;
use super::{arguments_of, register};
use crate::legality::as_words;
use crate::legality::memory::wants_word_type;
use crate::subtarget::Generation;

/// How the data is converted on its way.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    None,
    /// As the descriptor says.
    Described,
    /// As an operand says.
    Typed,
}

/// What follows the data among an intrinsic's arguments.
struct Address {
    descriptor: VReg,
    index: Option<VReg>,
    offset: VReg,
    scalar_offset: VReg,
    /// The format of a typed access, and the cache policy.
    immediates: Vec<Operand>,
}

/// `name` is like `struct.ptr.buffer.load.format`.
pub fn access(b: &mut MachineIRBuilder<'_>, name: &str) -> Outcome {
    let Some((kind, operation)) = name.split_once("buffer.") else { return Ok(()) };
    let (data_count, format) = match operation {
        "load.lds" => return Ok(()),
        "load" | "store" if kind.ends_with('t') => {
            (usize::from(operation == "store"), Format::Typed)
        }
        "load" => (0, Format::None),
        "load.format" => (0, Format::Described),
        "store.format" => (1, Format::Described),
        "atomic.cmpswap" => (2, Format::None),
        _ => (1, Format::None),
    };
    let arguments = arguments_of(&b.context());
    let count = arguments.iter().take_while(|each| each.is_use()).count();
    let registers = arguments[..count].iter().map(|&each| register(b.func, each));
    let registers = registers.collect::<Outcome<Vec<VReg>>>()?;
    let (data, place) = registers.split_at_checked(data_count).ok_or(Unable)?;
    let (descriptor, index, offset, scalar_offset) = match *place {
        [descriptor, offset, scalar] => (descriptor, None, offset, scalar),
        [descriptor, index, offset, scalar] => (descriptor, Some(index), offset, scalar),
        _ => return Err(Unable),
    };
    let as_unsigned = |field: &Operand| Ok(i64::from(field.as_imm().ok_or(Unable)? as u32).into());
    let address = Address {
        descriptor,
        index,
        offset,
        scalar_offset,
        immediates: arguments[count..].iter().map(as_unsigned).collect::<Outcome<_>>()?,
    };
    require(address.immediates.len() == 1 + usize::from(format == Format::Typed))?;
    let memory = b.func.memory(b.root).first().map(|access| access.ty);
    match operation.strip_prefix("atomic.") {
        Some(operation) => atomic(b, operation, data, &address),
        None if data.is_empty() => load(b, &address, format, memory.ok_or(Unable)?),
        None => store(b, data[0], &address, format, memory.ok_or(Unable)?),
    }?;
    replaced(b)
}

/// A variable part, if there is one, and a constant part.
fn split_constant(func: &Function, offset: VReg) -> (Option<VReg>, u32) {
    let word = |reg| Some(direct_constant(func, reg)?.to_i64()? as u32);
    let def_as =
        |reg, opcode| def_through_copies(func, reg).filter(|&def| func.opcode(def) == opcode);
    let sum = |def| {
        Some((
            Some(func.vreg(def, 1)),
            word(rllc_passes::analysis::skip_copies(func, func.vreg(def, 2)))?,
        ))
    };
    // From GFX12.5 on, the hardware adds the parts without wrapping.
    let may_split = |&add: &_| {
        !func.subtarget.has(feature::GFX1250_INSTS) || func.flags(add).contains(InstFlags::NUW)
    };
    let of_pointer = || {
        let (base, constant) = sum(def_as(func.vreg(def_as(offset, G_PTRTOINT)?, 1), G_PTR_ADD)?)?;
        Some((def_as(base?, G_INTTOPTR).map(|cast| func.vreg(cast, 1)).or(base), constant))
    };
    let constant = || Some((None, word(func.vreg(def_as(offset, G_CONSTANT)?, 0))?));
    constant()
        .or_else(|| sum(def_as(offset, G_ADD).filter(may_split)?))
        .or_else(of_pointer)
        .unwrap_or((Some(offset), 0))
}

impl Address {
    /// Builds the descriptor and the index.
    fn start(&self, b: &mut MachineIRBuilder<'_>) -> [VReg; 2] {
        [to_words(b, self.descriptor), self.index.unwrap_or_else(|| b.constant(Type::S32, 0))]
    }

    /// All the operands, with as much of the offset in the immediate as fits.
    fn finish(&self, b: &mut MachineIRBuilder<'_>, [descriptor, index]: [VReg; 2]) -> Vec<Operand> {
        let field =
            if Generation::of(&b.func.subtarget) >= Generation::Gfx12 { 0x7f_ffff } else { 0xfff };
        let (base, constant) = split_constant(b.func, self.offset);
        // The register's part must not be negative, even if the sum is not.
        let immediate = if (constant as i32) < 0 { 0 } else { constant & field };
        let base = base.map(|base| {
            if b.func.ty(base).is_pointer() { b.cast(b.func.ty(self.offset), base) } else { base }
        });
        let offset = match (base, constant - immediate) {
            (None, rest) => b.constant(Type::S32, rest.into()),
            (Some(base), 0) => base,
            (Some(base), rest) => with_constant(b, G_ADD, base, rest),
        };
        let mut all =
            operands![descriptor, index, offset, self.scalar_offset, i64::from(immediate)].to_vec();
        all.extend(&self.immediates);
        all.push(Operand::Imm(-i64::from(self.index.is_some())));
        all
    }

    fn operands(&self, b: &mut MachineIRBuilder<'_>) -> Vec<Operand> {
        let start = self.start(b);
        self.finish(b, start)
    }
}

fn build_access(
    b: &mut MachineIRBuilder<'_>,
    opcode: Opcode,
    dests: &[Dest],
    inputs: &[Operand],
) -> Option<VReg> {
    let inst = b.build_raw(opcode, dests, inputs, InstFlags::empty());
    b.func.copy_memory(inst, b.root);
    b.func.results(inst).next()
}

fn atomic(
    b: &mut MachineIRBuilder<'_>,
    operation: &str,
    data: &[VReg],
    address: &Address,
) -> Outcome {
    let name = format!("G_AMDGPU_BUFFER_ATOMIC_{}", operation.to_uppercase().replace('.', "_"));
    let (opcode, dest) =
        (b.func.facts().find_opcode(&name).ok_or(Unable)?, super::result(&b.context())?);
    let mut inputs = Vec::from_iter(data.iter().map(|&value| Operand::read(value)));
    inputs.extend(address.operands(b));
    build_access(b, opcode, &[dest.into()], &inputs);
    Ok(())
}

fn wants_words(func: &Function, ty: Type, memory: Type) -> bool {
    wants_word_type(ty, memory, &func.subtarget, true)
}

fn store(
    b: &mut MachineIRBuilder<'_>,
    data: VReg,
    address: &Address,
    format: Format,
    memory: Type,
) -> Outcome {
    let is_d16 = b.func.ty(data).element_bits() == 16;
    let opcode = match (format, memory.bytes()) {
        (Format::Typed, _) if is_d16 => G_AMDGPU_TBUFFER_STORE_FORMAT_D16,
        (Format::Typed, _) => G_AMDGPU_TBUFFER_STORE_FORMAT,
        (Format::Described, _) if is_d16 => G_AMDGPU_BUFFER_STORE_FORMAT_D16,
        (Format::Described, _) => G_AMDGPU_BUFFER_STORE_FORMAT,
        (Format::None, 1) => G_AMDGPU_BUFFER_STORE_BYTE,
        (Format::None, 2) => G_AMDGPU_BUFFER_STORE_SHORT,
        (Format::None, _) => G_AMDGPU_BUFFER_STORE,
    };
    let (ty, mut data) = (b.func.ty(data), to_words(b, data));
    if wants_words(b.func, ty, memory) {
        data = b.repack(as_words(ty), data);
    }
    let data = match b.func.ty(data) {
        Type::S8 | Type::S16 => b.ext_or_trunc(G_ANYEXT, Type::S32, data),
        ty if ty.element() == Type::S16 && ty.lanes() <= 4 && format != Format::None => {
            halves_to_store(b, data, false)
        }
        _ => data,
    };
    let inputs = [vec![data.into()], address.operands(b)].concat();
    build_access(b, opcode, &[], &inputs);
    Ok(())
}

/// Has the root give whole registers where its type has awkward lanes.
fn fix_result_type(b: &mut MachineIRBuilder<'_>, memory: Type) -> Type {
    result_as_words(b);
    let ty = b.func.operand_type(b.root, 0);
    if wants_words(b.func, ty, memory) {
        cast_result(b, 0, as_words(ty), G_BITCAST);
    }
    b.func.operand_type(b.root, 0)
}

fn load(b: &mut MachineIRBuilder<'_>, address: &Address, format: Format, memory: Type) -> Outcome {
    let (data, status) =
        (register(b.func, b.func.operand(b.root, 0))?, b.func.results(b.root).nth(1));
    let is_d16 = format != Format::None && b.func.ty(data).element_bits() == 16;
    let opcode = match (format, memory.bits(), status.is_some()) {
        (Format::Typed, _, false) if is_d16 => G_AMDGPU_TBUFFER_LOAD_FORMAT_D16,
        (Format::Typed, _, false) => G_AMDGPU_TBUFFER_LOAD_FORMAT,
        (Format::Described, _, false) if is_d16 => G_AMDGPU_BUFFER_LOAD_FORMAT_D16,
        (Format::Described, _, false) => G_AMDGPU_BUFFER_LOAD_FORMAT,
        (Format::Described, _, true) if !is_d16 => G_AMDGPU_BUFFER_LOAD_FORMAT_TFE,
        (Format::None, 8, false) => G_AMDGPU_BUFFER_LOAD_UBYTE,
        (Format::None, 8, true) => G_AMDGPU_BUFFER_LOAD_UBYTE_TFE,
        (Format::None, 16, false) => G_AMDGPU_BUFFER_LOAD_USHORT,
        (Format::None, 16, true) => G_AMDGPU_BUFFER_LOAD_USHORT_TFE,
        (Format::None, _, false) => G_AMDGPU_BUFFER_LOAD,
        (Format::None, _, true) => G_AMDGPU_BUFFER_LOAD_TFE,
        _ => return Err(Unable),
    };
    let start = address.start(b);
    let ty = fix_result_type(b, memory);
    let (dest, inputs) = (b.func.vreg(b.root, 0), address.finish(b, start));
    let load = |b: &mut MachineIRBuilder<'_>, dest: Dest| {
        build_access(b, opcode, &[dest], &inputs).ok_or(Unable)
    };

    if let Some(status) = status {
        let count = ty.bits().div_ceil(32);
        let loaded = load(b, Type::vector(count + 1, Type::S32).into())?;
        let fresh = |_| if ty.bits() == 32 { dest } else { b.func.new_vreg(Type::S32) };
        let words: Vec<VReg> = (0..count).map(fresh).collect();
        b.unmerge_into(&[&*words, &[status]].concat(), loaded);
        match ty.bits() {
            ..32 => _ = b.build_from(G_TRUNC, dest, &words),
            32 => {}
            _ if !ty.is_vector() || ty.element() == Type::S32 => _ = b.merge(dest, &words),
            _ => {
                require(ty.bits().is_multiple_of(32))?;
                let whole = b.merge(as_words(ty), &words);
                b.build_from(G_BITCAST, dest, &[whole]);
            }
        }
    } else if ty.bits() < 32 {
        let loaded = load(b, Type::S32.into())?;
        b.build(G_TRUNC, dest, operands![loaded]);
    } else if is_d16 && b.func.subtarget.has(feature::UNPACKED_D16_VMEM) {
        let loaded = load(b, ty.with_element(Type::S32).into())?;
        let words = b.unmerge(Type::S32, loaded).into_iter();
        let halves: Vec<VReg> =
            words.map(|word| b.build(G_TRUNC, ty.element(), operands![word])).collect();
        pieces::merge_into(b, dest, &halves);
    } else {
        load(b, dest.into())?;
    }
    Ok(())
}

/// `llvm.amdgcn.s.buffer.load`, which has no memory operand.
pub fn scalar_load(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let (root, bits) = (b.root, b.func.ty(super::result(&b.context())?).bits());
    let has_subwords = Generation::of(&b.func.subtarget) >= Generation::Gfx12;
    let opcode = match bits {
        8 if has_subwords => G_AMDGPU_S_BUFFER_LOAD_UBYTE,
        16 if has_subwords => G_AMDGPU_S_BUFFER_LOAD_USHORT,
        _ => G_AMDGPU_S_BUFFER_LOAD,
    };
    let ty = fix_result_type(b, Type::scalar(bits));
    let bytes = u64::from(ty.bytes()).next_power_of_two();
    let align = if ty.is_vector() { bytes } else { bytes.min(8) };
    let access = constant_access(Type::scalar(8 * ty.bytes()), MemSource::Unknown, align);
    b.func.set_opcode(root, opcode);
    b.func.remove_operand(root, 1);
    b.func.set_memory(root, &[MemOperand { address_space: 0, ..access }]);

    let has_size =
        bits.is_power_of_two() || bits == 96 && b.func.subtarget.has(feature::SCALAR_DWORDX3_LOADS);
    if opcode != G_AMDGPU_S_BUFFER_LOAD {
        widen_result(b, 0, Type::S32);
    } else if !has_size && ty.is_vector() {
        pad_result(b, 0, ty.with_lanes(ty.lanes().next_power_of_two()));
    } else if !has_size {
        widen_result(b, 0, Type::scalar(bits.next_power_of_two()));
    }
    Ok(())
}

pub fn scalar_prefetch(b: &mut MachineIRBuilder<'_>) -> Outcome {
    require(b.func.def_count(b.root) == 0)?;
    register(b.func, *arguments_of(&b.context()).first().ok_or(Unable)?)?;
    b.func.set_opcode(b.root, G_AMDGPU_S_BUFFER_PREFETCH);
    b.func.remove_operand(b.root, 0);
    map_input(b, 0, to_words);
    Ok(())
}
