//! The stack: temporaries, dynamic allocation, variadic arguments and reserved registers.

use rllc_mir::ir::IrType;
use rllc_mir::op::*;
use rllc_mir::{MemFlags, MemOperand, MemSource, Operand, Type, VReg};

use crate::legalizer::shorthand::{binary, with_constant};
use crate::legalizer::{Outcome, Unable, hooks, immediate, index_type, registers, replaced};
use crate::{Context, Dest, operands};

pub fn pointer_type(cx: &Context<'_>) -> Type {
    Type::pointer(0, index_type(cx).bits())
}

/// An address, with what memory operands say of it.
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
    pub fn temporary(cx: &mut Context<'_>, ty: Type) -> Place {
        let alignment = natural_alignment(ty);
        let index = cx.frame.add_object(ty.bytes().into(), alignment);
        let address = cx.build(G_FRAME_INDEX, pointer_type(cx), &[Operand::FrameIndex(index)]);
        Place { address, source: MemSource::FrameIndex(index), alignment }
    }

    pub fn load(self, cx: &mut Context<'_>, dest: impl Into<Dest>) -> VReg {
        let dest = dest.into();
        let access =
            MemOperand::new(MemFlags::LOAD, cx.dest_type(dest), self.source, self.alignment);
        cx.load(G_LOAD, dest, self.address, access)
    }

    pub fn store(self, cx: &mut Context<'_>, value: VReg) {
        let access = MemOperand::new(MemFlags::STORE, cx.ty(value), self.source, self.alignment);
        cx.store(value, self.address, access);
    }
}

pub fn natural_alignment(ty: Type) -> u64 {
    u64::from(ty.bytes()).next_power_of_two()
}

/// What the stack pointer is to be after the root, a `G_DYN_STACKALLOC`.
pub fn allocation_address(cx: &mut Context<'_>) -> Outcome<VReg> {
    let ([result, size], alignment) = (registers(cx), immediate(cx, 2)?);
    let pointer = cx.ty(result);
    let top = cx.build(COPY, pointer, operands![hooks(cx).stack_pointer()]);
    let top = cx.cast(pointer.as_integers(), top);
    let mut bottom = binary(cx, G_SUB, top, size);
    if alignment > 1 {
        bottom = with_constant(cx, G_AND, bottom, -i64::from(alignment));
    }
    Ok(cx.cast(pointer, bottom))
}

pub fn lower_allocation(cx: &mut Context<'_>) -> Outcome {
    let address = allocation_address(cx)?;
    cx.copy(hooks(cx).stack_pointer(), address);
    cx.copy(cx.vreg(cx.root, 0), address);
    replaced(cx)
}

pub fn lower_save_or_restore(cx: &mut Context<'_>) -> Outcome {
    let ([saved], stack_pointer) = (registers(cx), hooks(cx).stack_pointer());
    match cx.opcode(cx.root) {
        G_STACKSAVE => cx.copy(saved, stack_pointer),
        _ => cx.copy(stack_pointer, saved),
    };
    replaced(cx)
}

/// The register is named by metadata such as `!{!"sp"}`.
pub fn lower_named_register(cx: &mut Context<'_>) -> Outcome {
    let is_read = cx.opcode(cx.root) == G_READ_REGISTER;
    let Operand::Metadata(node) = cx.operand(cx.root, usize::from(is_read)) else {
        return Err(Unable);
    };
    let name = cx.pass.module.node_text(cx, node).and_then(|text| text.split('"').nth(1));
    let register = name.and_then(|name| hooks(cx).reserved_register(cx, name));
    let ([value], register) = (registers(cx), register.ok_or(Unable)?);
    if is_read {
        cx.copy(value, register)
    } else {
        cx.copy(register, value)
    };
    replaced(cx)
}

/// For a `va_list` that is just a pointer to the next argument.
pub fn lower_variadic_argument(cx: &mut Context<'_>) -> Outcome {
    let ([result, list], alignment) = (registers(cx), i64::from(immediate(cx, 2)?));
    let (ty, pointer) = (cx.ty(result), cx.ty(list));
    let element = IrType::Integer(ty.element_bits());
    let ir_type = match ty.lanes() {
        1 => element,
        lanes => {
            IrType::Vector { length: lanes.into(), scalable: false, element: Box::new(element) }
        }
    };
    let layout = cx.subtarget.data_layout.layout(&ir_type).ok_or(Unable)?;
    let advance = |cx: &mut Context<'_>, address: VReg, bytes: i64| {
        let bytes = cx.constant(pointer.as_integers(), bytes);
        binary(cx, G_PTR_ADD, address, bytes)
    };
    let cursor = Place::unknown(list, pointer.bytes().into());
    let mut address = cursor.load(cx, pointer);
    if alignment > 1 {
        address = advance(cx, address, alignment - 1);
        let mask = cx.new_vreg(pointer.as_integers());
        cx.constant(mask, -alignment);
        address = binary(cx, G_PTRMASK, address, mask);
    }
    let next = advance(cx, address, layout.size as i64);
    cursor.store(cx, next);
    Place::unknown(address, layout.alignment).load(cx, result);
    replaced(cx)
}

/// For `llvm.va_copy`. `list_type` gives the type of a `va_list` from that of a pointer.
pub fn copy_argument_list(cx: &mut Context<'_>, list_type: impl FnOnce(Type) -> Type) -> Outcome {
    let lists: Vec<VReg> = cx.inputs(cx.root).collect();
    let &[destination, source] = lists.as_slice() else { return Err(Unable) };
    let pointer = cx.ty(source);
    let list = Place::unknown(source, pointer.bytes().into()).load(cx, list_type(pointer));
    Place::unknown(destination, pointer.bytes().into()).store(cx, list);
    replaced(cx)
}
