//! The values that a function is handed beside its parameters: in registers, or after a kernel's
//! explicit arguments.

use rllc_amdgpu_facts::{class, op::*};
use rllc_mir::{Function, InstFlags, MemFlags, MemOperand, MemSource, RegClass, Type, VReg};
use rllc_passes::legalizer::shorthand::with_constant;
use rllc_passes::legalizer::{Outcome, replaced, require};
use rllc_passes::{Context, MachineIRBuilder, operands};

use super::{CODE_OBJECT_VERSION, option, result};
use crate::addressing::CONSTANT;
use crate::function_info::{Argument, Convention, FunctionInfo, implicit_argument_alignment};

pub const CONSTANT_POINTER: Type = Type::pointer(CONSTANT, 64);

/// The kernel's arguments start at a multiple of this.
const SEGMENT_ALIGNMENT: u64 = 64;

/// The virtual register that takes an argument's register on entry.
fn live_in(b: &mut MachineIRBuilder<'_>, argument: Argument, class: RegClass, ty: Type) -> VReg {
    let live_ins = &mut b.func.header.live_ins;
    live_ins.retain(|&each| each != (argument.register, None));
    let is_new = live_ins.iter().all(|each| each.0 != argument.register);
    let value = b.live_in(argument.register, class);
    // Where its copy was erased before, MIR text has lost its type. Only a COPY can do without.
    if is_new || argument.mask.is_some() && b.func.ty(value) == Type::NONE {
        b.func.set_type(value, ty);
    }
    value
}

/// Defines `dest` as the argument, which is undefined if the function does not get it.
pub fn read(b: &mut MachineIRBuilder<'_>, dest: VReg, argument: Option<Argument>, class: RegClass) {
    let Some(argument) = argument else {
        b.undef(dest);
        return;
    };
    let mut value = live_in(b, argument, class, b.func.ty(dest));
    let Some(mask) = argument.mask.filter(|&mask| mask != u32::MAX) else {
        b.copy(dest, value);
        return;
    };
    let shift = mask.trailing_zeros() % u32::BITS;
    if shift != 0 {
        value = with_constant(b, G_LSHR, value, shift);
    }
    let mask = b.constant(Type::S32, (mask >> shift).into());
    b.build(G_AND, dest, operands![value, mask]);
}

/// Reads an entry of `argumentInfo` that is in SGPRs.
pub fn read_scalar(b: &mut MachineIRBuilder<'_>, dest: VReg, key: &str) {
    let argument = FunctionInfo::of(b.func).argument(key);
    // A kernel without arguments has no segment for them.
    if argument.is_none() && key == "kernargSegmentPtr" {
        b.constant(dest, 0);
        return;
    }
    let class = if b.func.ty(dest).bits() == 64 { class::SGPR_64 } else { class::SGPR_32 };
    read(b, dest, argument, class);
}

pub fn pointer(b: &mut MachineIRBuilder<'_>, key: &str) -> VReg {
    let pointer = b.func.new_vreg(CONSTANT_POINTER);
    read_scalar(b, pointer, key);
    pointer
}

/// Does nothing to an intrinsic that reads no argument.
pub fn legalize(b: &mut MachineIRBuilder<'_>, name: &str) -> Outcome {
    let key = match name {
        "dispatch.ptr" => "dispatchPtr",
        "dispatch.id" => "dispatchID",
        "queue.ptr" => "queuePtr",
        "implicit.buffer.ptr" => "implicitBufferPtr",
        "implicitarg.ptr" => "implicitArgPtr",
        "kernarg.segment.ptr" => "kernargSegmentPtr",
        "lds.kernel.id" => "LDSKernelId",
        _ => return Ok(()),
    };
    let (dest, is_entry) = (result(&b.context())?, FunctionInfo::of(b.func).is_entry_function());
    match key {
        "kernargSegmentPtr" if Convention::of(b.func) != Convention::Kernel => {
            _ = b.constant(dest, 0)
        }
        "implicitArgPtr" if is_entry => {
            require(b.func.ty(dest) == CONSTANT_POINTER)?;
            let segment = pointer(b, "kernargSegmentPtr");
            advance(b, dest, segment, implicit_offset(b.func));
        }
        "LDSKernelId" if is_entry && let Some(id) = own_kernel_id(&b.context()) => {
            _ = b.constant(dest, id)
        }
        _ => read_scalar(b, dest, key),
    }
    replaced(b)
}

fn own_kernel_id(cx: &Context<'_>) -> Option<i64> {
    let attachments = &cx.func.header.ir.attachments;
    let numbers = cx.pass.module.attached_numbers(attachments, "llvm.amdgcn.lds.kernel.id")?;
    Some(*numbers.first()? as i64)
}

/// Without a runtime, the explicit arguments follow nine words that give the size of the dispatch.
fn implicit_offset(func: &Function) -> u32 {
    let has_runtime =
        ["amdhsa", "amdpal", "mesa3d"].iter().any(|os| func.subtarget.triple.mentions(os));
    let explicit = FunctionInfo::of(func).number("explicitKernArgSize");
    let end = explicit.checked_next_multiple_of(implicit_argument_alignment(&func.subtarget));
    end.unwrap_or(0).wrapping_add(if has_runtime { 0 } else { 36 })
}

fn advance(b: &mut MachineIRBuilder<'_>, dest: VReg, base: VReg, offset: u32) -> VReg {
    let offset = b.constant(Type::S64, offset.into());
    b.build_with(G_PTR_ADD, dest, operands![base, offset], InstFlags::NUW | InstFlags::INBOUNDS)
}

/// A load of memory that never changes.
pub fn constant_access(ty: Type, source: MemSource, align: u64) -> MemOperand {
    let flags = MemFlags::LOAD | MemFlags::DEREFERENCEABLE | MemFlags::INVARIANT;
    MemOperand { address_space: CONSTANT, ..MemOperand::new(flags, ty, source, align) }
}

/// Loads from the aligned structure that the argument `key` points to.
pub fn load_field(b: &mut MachineIRBuilder<'_>, key: &str, offset: u32, ty: Type) -> VReg {
    let align = match key {
        "implicitArgPtr" => implicit_argument_alignment(&b.func.subtarget).into(),
        _ => SEGMENT_ALIGNMENT,
    };
    let mut access =
        constant_access(ty, MemSource::Unknown, 1 << (align | u64::from(offset)).trailing_zeros());
    if key == "kernargSegmentPtr" {
        (access.source, access.offset) = (MemSource::ConstantPool, offset.into());
    }
    let (base, address) = (pointer(b, key), b.func.new_vreg(CONSTANT_POINTER));
    advance(b, address, base, offset);
    b.load(G_LOAD, ty, address, access)
}

/// From version 5 on, the apertures and the queue's address are implicit arguments.
pub fn has_implicit_queue_fields(cx: &Context<'_>) -> bool {
    let flag = cx.pass.module.flag("amdhsa_code_object_version");
    let version = flag.and_then(|flag| flag.split(' ').next_back()?.parse::<u32>().ok());
    let version =
        version.map(|hundreds| hundreds / 100).or_else(|| option(cx, CODE_OBJECT_VERSION));
    version.is_none_or(|version| version >= 5)
}

/// Loads the implicit argument at `offset`. A callee has no pointer to the kernel's own arguments.
pub fn load_implicit(b: &mut MachineIRBuilder<'_>, offset: u32, ty: Type) -> VReg {
    let info = FunctionInfo::of(b.func);
    if info.argument("kernargSegmentPtr").is_none() && info.argument("implicitArgPtr").is_some() {
        return load_field(b, "implicitArgPtr", offset, ty);
    }
    load_field(b, "kernargSegmentPtr", implicit_offset(b.func).wrapping_add(offset), ty)
}

/// `llvm.r600.read.ngroups.x` and its siblings, which name the first words of the arguments.
pub fn dispatch_size(b: &mut MachineIRBuilder<'_>, name: &str) -> Outcome {
    let Some((field, axis)) = super::work_ids::split_axis(name) else { return Ok(()) };
    let fields = ["ngroups", "global.size", "local.size"];
    let Some(row) = fields.iter().position(|&each| each == field) else { return Ok(()) };
    let (dest, offset) = (result(&b.context())?, 4 * (3 * row + axis) as u32);
    require(b.func.ty(dest) == Type::S32)?;
    let (segment, address) = (pointer(b, "kernargSegmentPtr"), b.func.new_vreg(CONSTANT_POINTER));
    advance(b, address, segment, offset);
    let access = constant_access(Type::S32, MemSource::ConstantPool, 4);
    b.load(G_LOAD, dest, address, MemOperand { offset: offset.into(), ..access });
    replaced(b)
}
