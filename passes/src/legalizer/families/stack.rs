//! The stack: temporaries, dynamic allocation, variadic arguments and reserved registers.

use rllc_mir::ir::IrType;
use rllc_mir::op::*;
use rllc_mir::{Function, MemFlags, MemOperand, MemSource, Operand, Type, VReg};

use crate::legalizer::shorthand::{binary, with_constant};
use crate::legalizer::{Outcome, Unable, hooks, immediate, index_type, registers, replaced};
use crate::{Dest, MachineIRBuilder, operands};

pub fn pointer_type(func: &Function) -> Type {
    Type::pointer(0, index_type(func).bits())
}

/// An address, with the pointer info and alignment for its memory operands.
#[derive(Clone, Copy)]
pub struct Place {
    pub address: VReg,
    pub source: MemSource,
    pub alignment: u64,
}

impl Place {
    pub fn unknown(address: VReg, alignment: u64) -> Place {
        Place { address, source: MemSource::Unknown, alignment }
    }

    /// A new stack object for a value of this type.
    pub fn temporary(b: &mut MachineIRBuilder<'_>, ty: Type) -> Place {
        let alignment = natural_alignment(ty);
        let index = b.func.frame.add_object(ty.bytes().into(), alignment);
        let subtarget = &b.func.subtarget;
        let pointer = subtarget.pointer_type(subtarget.target.address_space_of(MemSource::Stack));
        let address = b.build(G_FRAME_INDEX, pointer, &[Operand::FrameIndex(index)]);
        Place { address, source: MemSource::FrameIndex(index), alignment }
    }

    pub fn load(self, b: &mut MachineIRBuilder<'_>, dest: impl Into<Dest>) -> VReg {
        let dest = dest.into();
        let access = self.access(b.func, MemFlags::LOAD, b.dest_type(dest));
        b.load(G_LOAD, dest, self.address, access)
    }

    pub fn store(self, b: &mut MachineIRBuilder<'_>, value: VReg) {
        b.store(value, self.address, self.access(b.func, MemFlags::STORE, b.func.ty(value)));
    }

    fn access(self, func: &Function, flags: MemFlags, ty: Type) -> MemOperand {
        let address_space = func.ty(self.address).address_space();
        MemOperand { address_space, ..MemOperand::new(flags, ty, self.source, self.alignment) }
    }
}

pub fn natural_alignment(ty: Type) -> u64 {
    u64::from(ty.bytes()).next_power_of_two()
}

/// What the stack pointer is to be after the root, a `G_DYN_STACKALLOC`.
pub fn dyn_stackalloc_address(b: &mut MachineIRBuilder<'_>) -> Outcome<VReg> {
    let ([result, size], alignment) = (registers(&b.context()), immediate(&b.context(), 2)?);
    let pointer = b.func.ty(result);
    let top = b.build(COPY, pointer, operands![hooks(b.pass).stack_pointer().ok_or(Unable)?]);
    let top = b.cast(pointer.as_integers(), top);
    let mut bottom = binary(b, G_SUB, top, size);
    if alignment > 1 {
        bottom = with_constant(b, G_AND, bottom, -i64::from(alignment));
    }
    Ok(b.cast(pointer, bottom))
}

pub fn lower_dyn_stackalloc(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let address = dyn_stackalloc_address(b)?;
    b.copy(hooks(b.pass).stack_pointer().ok_or(Unable)?, address);
    b.copy(b.func.vreg(b.root, 0), address);
    replaced(b)
}

pub fn lower_stack_save_or_restore(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let ([saved], stack_pointer) =
        (registers(&b.context()), hooks(b.pass).stack_pointer().ok_or(Unable)?);
    match b.func.opcode(b.root) {
        G_STACKSAVE => b.copy(saved, stack_pointer),
        _ => b.copy(stack_pointer, saved),
    };
    replaced(b)
}

/// The register is named by metadata such as `!{!"sp"}`.
pub fn lower_named_register(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let is_read = b.func.opcode(b.root) == G_READ_REGISTER;
    let Operand::Metadata(node) = b.func.operand(b.root, usize::from(is_read)) else {
        return Err(Unable);
    };
    let name = b.pass.module.node_text(b.func, node).and_then(|text| text.split('"').nth(1));
    let register = name.and_then(|name| hooks(b.pass).reserved_register(b.func, name));
    let ([value], register) = (registers(&b.context()), register.ok_or(Unable)?);
    if is_read {
        b.copy(value, register)
    } else {
        b.copy(register, value)
    };
    replaced(b)
}

/// For a `va_list` that is just a pointer to the next argument.
pub fn lower_vaarg(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let ([result, list], alignment) =
        (registers(&b.context()), i64::from(immediate(&b.context(), 2)?));
    let (ty, pointer) = (b.func.ty(result), b.func.ty(list));
    let element = IrType::Integer(ty.element_bits());
    let ir_type = match ty.lanes() {
        1 => element,
        lanes => {
            IrType::Vector { length: lanes.into(), scalable: false, element: Box::new(element) }
        }
    };
    let layout = b.func.subtarget.data_layout.layout(&ir_type).ok_or(Unable)?;
    let advance = |b: &mut MachineIRBuilder<'_>, address: VReg, bytes: i64| {
        let bytes = b.constant(pointer.as_integers(), bytes);
        binary(b, G_PTR_ADD, address, bytes)
    };
    let cursor = Place::unknown(list, pointer.bytes().into());
    let mut address = cursor.load(b, pointer);
    if alignment > 1 {
        address = advance(b, address, alignment - 1);
        let mask = b.func.new_vreg(pointer.as_integers());
        b.constant(mask, -alignment);
        address = binary(b, G_PTRMASK, address, mask);
    }
    let next = advance(b, address, layout.size as i64);
    cursor.store(b, next);
    Place::unknown(address, layout.alignment).load(b, result);
    replaced(b)
}

/// For `llvm.va_copy`. `list_type` gives the type of a `va_list` from that of a pointer.
pub fn lower_vacopy(b: &mut MachineIRBuilder<'_>, list_type: impl FnOnce(Type) -> Type) -> Outcome {
    let lists: Vec<VReg> = b.func.inputs(b.root).collect();
    let &[destination, source] = lists.as_slice() else { return Err(Unable) };
    let pointer = b.func.ty(source);
    let list = Place::unknown(source, pointer.bytes().into()).load(b, list_type(pointer));
    Place::unknown(destination, pointer.bytes().into()).store(b, list);
    replaced(b)
}
