//! Addresses as a base and an offset, and whether two accesses can overlap.

use rllc_mir::{Function, Inst, MemFlags, Operand, VReg, op};

use crate::Context;
use crate::analysis::{constant_value, def_if, def_through_copies, may_store};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Address {
    pub base: VReg,
    /// `None` if it is not a constant.
    pub offset: Option<i128>,
}

impl Address {
    /// The address of a load or store.
    pub fn of(func: &Function, access: Inst) -> Address {
        let pointer = func.vreg(access, 1);
        let Some(add) = def_if(func, pointer, op::G_PTR_ADD) else {
            return Address { base: pointer, offset: Some(0) };
        };
        let offset = constant_value(func, func.vreg(add, 2)).and_then(|offset| offset.to_i64());
        Address { base: func.vreg(add, 1), offset: offset.map(i128::from) }
    }
}

/// Whether `store` and `other`, which accesses memory, might touch the same bytes.
pub(super) fn may_overlap(cx: &Context<'_>, store: Inst, other: Inst) -> bool {
    let is_plain =
        matches!(cx.func.opcode(other), op::G_LOAD | op::G_SEXTLOAD | op::G_ZEXTLOAD | op::G_STORE);
    let ([stored], [accessed], true) = (cx.func.memory(store), cx.func.memory(other), is_plain)
    else {
        return true;
    };
    if accessed.flags.contains(MemFlags::INVARIANT) && !may_store(cx.func, other) {
        return false;
    }
    let (first, second) = (Address::of(cx.func, store), Address::of(cx.func, other));
    match (first.offset, second.offset) {
        (Some(start), Some(other_start)) if first.base == second.base => {
            !accessed.ty.is_valid()
                || accessed.ty.is_scalable()
                || (start < other_start + i128::from(accessed.ty.bytes())
                    && other_start < start + i128::from(stored.ty.bytes()))
        }
        _ => !are_distinct_objects(cx, first.base, second.base),
    }
}

enum Object<'a> {
    Local(i32),
    Variable(&'a str),
    /// What the caller passed in a register, which cannot point at this function's locals.
    Argument,
}

fn are_distinct_objects(cx: &Context<'_>, first: VReg, second: VReg) -> bool {
    use Object::*;
    match (object(cx, first), object(cx, second)) {
        (Some(Local(first)), Some(Local(second))) => first != second,
        (Some(Variable(first)), Some(Variable(second))) => first != second,
        (Some(Local(_)), Some(_)) | (Some(_), Some(Local(_))) => true,
        _ => false,
    }
}

fn object<'a>(cx: &'a Context<'_>, pointer: VReg) -> Option<Object<'a>> {
    let def = def_through_copies(cx.func, pointer)?;
    match (cx.func.opcode(def), *cx.func.operands(def).get(1)?) {
        // Fixed objects, with negative indices, may overlap each other.
        (op::G_FRAME_INDEX, Operand::FrameIndex(index @ 0..)) => Some(Object::Local(index)),
        (op::G_GLOBAL_VALUE, Operand::Global { name, .. }) => {
            let global = cx.pass.module.global(cx.func.text(name))?;
            (global.kind == rllc_mir::ir::GlobalKind::Variable)
                .then(|| Object::Variable(&global.name))
        }
        (op::COPY, Operand::Reg(source)) => {
            let (register, block) = (source.reg.as_physical()?, cx.func.block_of(def));
            let is_incoming = cx.func.blocks().first() == Some(&block)
                && cx.func.block(block).live_ins.iter().any(|&(live, _)| live == register)
                && cx.func.insts_before(def).all(|before| {
                    cx.func.opcode(before) == op::COPY
                        && cx.func.operand(before, 0).as_vreg().is_some()
                        || cx.func.is_debug(before)
                });
            is_incoming.then_some(Object::Argument)
        }
        _ => None,
    }
}
