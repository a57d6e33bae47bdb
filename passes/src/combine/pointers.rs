//! The Rust side of pointers.rules.

use rllc_mir::{Inst, InstFlags, Int, Position, Type, VReg, op};

use crate::{Context, Dest};

pub fn is_integral_pointer(cx: &Context<'_>, ty: Type) -> bool {
    cx.is_integral_pointer(ty)
}

fn is_access(cx: &Context<'_>, inst: Inst) -> bool {
    matches!(cx.opcode(inst), op::G_LOAD | op::G_SEXTLOAD | op::G_ZEXTLOAD | op::G_STORE)
}

fn loses_offset(cx: &Context<'_>, ty: Type, address_space: u32, now: &Int, then: &Int) -> bool {
    let costs = cx.pass.backend.combines();
    let folds = |offset: &Int| {
        offset.to_i64().is_some_and(|offset| costs.folds_offset(cx, offset, ty, address_space))
    };
    folds(now) && !folds(then)
}

pub fn first_access_loses(cx: &Context<'_>, pointer: VReg, now: &Int, then: &Int) -> bool {
    let access = cx.users(pointer).find(|&user| is_access(cx, user));
    let address_space = cx.ty(pointer).address_space();
    access.is_some_and(|access| {
        loses_offset(cx, cx.operand_type(access, 0), address_space, now, then)
    })
}

pub fn any_access_loses(cx: &Context<'_>, pointer: VReg, now: &Int, then: &Int) -> bool {
    cx.users(pointer).any(|mut user| {
        // Casts to and from an integer may not have been removed yet.
        while matches!(cx.opcode(user), op::G_INTTOPTR | op::G_PTRTOINT)
            && let Some(next) = cx.only_user(cx.vreg(user, 0))
        {
            user = next;
        }
        is_access(cx, user)
            && cx.memory(user).iter().any(|access| {
                loses_offset(cx, access.ty, cx.operand_type(user, 1).address_space(), now, then)
            })
    })
}

pub fn unshared_constant(cx: &mut Context<'_>, value: &Int, like: VReg) -> VReg {
    let (dest, value) = (Dest::New(cx.ty(like), cx.constraint(like)), cx.int_operand(value));
    let inst = cx.build_raw(op::G_CONSTANT, &[dest], &[value], InstFlags::empty());
    cx.vreg(inst, 0)
}

pub fn move_before_root(cx: &mut Context<'_>, inst: Inst) {
    cx.function.move_to(inst, Position::Before(cx.root));
}
