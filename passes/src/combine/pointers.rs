//! The Rust side of pointers.rules.

use rllc_mir::{Function, Inst, InstFlags, Int, Position, Type, VReg, op};

use crate::{Context, Dest, MachineIRBuilder};

pub fn is_integral_pointer(cx: &Context<'_>, ty: Type) -> bool {
    cx.pass.lowering.is_integral_pointer(ty)
}

fn is_access(func: &Function, inst: Inst) -> bool {
    matches!(func.opcode(inst), op::G_LOAD | op::G_SEXTLOAD | op::G_ZEXTLOAD | op::G_STORE)
}

fn loses_offset(cx: &Context<'_>, ty: Type, address_space: u32, now: &Int, then: &Int) -> bool {
    let costs = cx.pass.lowering;
    let folds = |offset: &Int| {
        offset.to_i64().is_some_and(|offset| costs.folds_offset(cx.func, offset, ty, address_space))
    };
    folds(now) && !folds(then)
}

pub fn first_access_loses(cx: &Context<'_>, pointer: VReg, now: &Int, then: &Int) -> bool {
    let access = cx.func.users(pointer).find(|&user| is_access(cx.func, user));
    let address_space = cx.func.ty(pointer).address_space();
    access.is_some_and(|access| {
        loses_offset(cx, cx.func.operand_type(access, 0), address_space, now, then)
    })
}

pub fn any_access_loses(cx: &Context<'_>, pointer: VReg, now: &Int, then: &Int) -> bool {
    cx.func.users(pointer).any(|mut user| {
        // Casts to and from an integer may not have been removed yet.
        while matches!(cx.func.opcode(user), op::G_INTTOPTR | op::G_PTRTOINT)
            && let Some(next) = cx.func.only_user(cx.func.vreg(user, 0))
        {
            user = next;
        }
        is_access(cx.func, user)
            && cx.func.memory(user).iter().any(|access| {
                loses_offset(
                    cx,
                    access.ty,
                    cx.func.operand_type(user, 1).address_space(),
                    now,
                    then,
                )
            })
    })
}

pub fn unshared_constant(b: &mut MachineIRBuilder<'_>, value: &Int, like: VReg) -> VReg {
    let (dest, value) =
        (Dest::New(b.func.ty(like), b.func.constraint(like)), b.func.int_operand(value));
    let inst = b.build_raw(op::G_CONSTANT, &[dest], &[value], InstFlags::empty());
    b.func.vreg(inst, 0)
}

pub fn move_before_root(b: &mut MachineIRBuilder<'_>, inst: Inst) {
    b.func.move_to(inst, Position::Before(b.root));
}
