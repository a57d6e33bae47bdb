//! Accesses that also advance their address register.

use rllc_mir::{AtomicOrdering, Inst, InstFlags, Opcode, VReg, op};

use crate::legality::Access;
use crate::{Context, Options, PassError, PassOption, operands};

pub const FORCE_INDEXING: PassOption = PassOption {
    name: "force-legal-indexing",
    value: None,
    help: "Form indexed loads and stores with any offset",
};

pub const POST_INDEX_USE_LIMIT: PassOption = PassOption {
    name: "post-index-use-threshold",
    value: Some("N"),
    help: "Look at this many uses of an address for one to post-index with (default: 32)",
};

const DEFAULT_USE_LIMIT: usize = 32;
/// Each access looks at all uses of its address, so they are limited to keep the time linear.
const MOST_USES: usize = 1024;

pub fn post_index_use_limit(options: &Options) -> Result<usize, PassError> {
    let name = POST_INDEX_USE_LIMIT.name;
    options.values(name).next_back().map_or(Ok(DEFAULT_USE_LIMIT), |text| {
        let message = |_| PassError::BadOption(format!("-{name} needs a number, not '{text}'"));
        text.parse().map_err(message)
    })
}

pub struct WriteBack {
    /// The `G_PTR_ADD`.
    sum: Inst,
    is_before_access: bool,
}

fn indexed_opcode(opcode: Opcode) -> Option<Opcode> {
    match opcode {
        op::G_LOAD => Some(op::G_INDEXED_LOAD),
        op::G_SEXTLOAD => Some(op::G_INDEXED_SEXTLOAD),
        op::G_ZEXTLOAD => Some(op::G_INDEXED_ZEXTLOAD),
        op::G_STORE => Some(op::G_INDEXED_STORE),
        _ => None,
    }
}

/// Whether `inst` is an access whose indexed form is legal.
fn can_be_indexed(cx: &Context<'_>, inst: Inst) -> bool {
    let (Some(opcode), [memory]) = (indexed_opcode(cx.opcode(inst)), cx.memory(inst)) else {
        return false;
    };
    let (value, pointer) = (cx.operand_type(inst, 0), cx.operand_type(inst, 1));
    let types: &[_] =
        if opcode == op::G_INDEXED_STORE { &[pointer, value, value] } else { &[value, pointer] };
    let align = memory.ty.bytes().into();
    cx.is_legal_access(
        opcode,
        types,
        Access { ty: memory.ty, align, ordering: AtomicOrdering::NotAtomic },
    )
}

fn constant_offset(cx: &Context<'_>, sum: Inst) -> Option<i64> {
    cx.direct_constant(cx.vreg(sum, 2))?.to_i64()
}

fn has_usable_offset(cx: &Context<'_>, sum: Inst) -> bool {
    let costs = cx.pass.backend.combines();
    constant_offset(cx, sum).is_some_and(|offset| costs.can_write_back(offset))
        || cx.pass.options.switch(FORCE_INDEXING.name) == Some(true)
}

/// Whether `inst` is an access that can do the addition behind its address for free.
fn folds_its_address(cx: &Context<'_>, inst: Inst) -> bool {
    let (Some(_), [memory]) = (indexed_opcode(cx.opcode(inst)), cx.memory(inst)) else {
        return false;
    };
    let (address, costs) = (cx.vreg(inst, 1), cx.pass.backend.combines());
    cx.def_through_copies_if(address, op::G_PTR_ADD).is_some_and(|sum| {
        match constant_offset(cx, sum) {
            Some(n) => costs.folds_offset(cx, n, memory.ty, cx.ty(address).address_space()),
            None => costs.folds_index(memory.ty),
        }
    })
}

/// A value that leaves the block would hold a register for longer.
fn follows_in_block(cx: &Context<'_>, access: Inst, user: Inst) -> bool {
    cx.block_of(user) == cx.block_of(access) && cx.dominates(access, user)
}

/// An offset from the frame is free anyway.
fn is_on_frame(cx: &Context<'_>, address: VReg) -> bool {
    cx.def_through_copies_if(address, op::G_FRAME_INDEX).is_some()
}

fn sum_before(cx: &Context<'_>, access: Inst) -> Option<Inst> {
    let (value, address) = (cx.vreg(access, 0), cx.vreg(access, 1));
    let sum = cx.def_if(address, op::G_PTR_ADD)?;
    let base = cx.vreg(sum, 1);
    (has_usable_offset(cx, sum)
        && !is_on_frame(cx, base)
        && ![base, address].contains(&value)
        && cx.users(address).all(|user| follows_in_block(cx, access, user))
        && cx.users(address).any(|user| !folds_its_address(cx, user)))
    .then_some(sum)
}

fn sum_after(cx: &Context<'_>, access: Inst) -> Option<Inst> {
    let (value, base) = (cx.skip_copies(cx.vreg(access, 0)), cx.vreg(access, 1));
    let is_candidate = |&sum: &Inst| {
        let is_available = |def| cx.opcode(def) == op::G_CONSTANT || cx.dominates(def, access);
        cx.opcode(sum) == op::G_PTR_ADD
            && cx.use_count(cx.vreg(sum, 0)) > 0
            && cx.vreg(sum, 0) != value
            && has_usable_offset(cx, sum)
            && cx.def(cx.vreg(sum, 2)).is_some_and(|def| def != access && is_available(def))
    };
    // The last access through the base should advance it, and only if no sum comes for free.
    let is_obstacle = |user| match cx.opcode(user) {
        op::G_PTR_ADD => {
            let is_elsewhere = |reader| cx.block_of(reader) != cx.block_of(access);
            let mut readers = cx.users(cx.vreg(user, 0));
            !cx.dominates(access, user)
                || readers.any(|reader| is_elsewhere(reader) || folds_its_address(cx, reader))
        }
        _ => user != access && can_be_indexed(cx, user) && cx.dominates(access, user),
    };
    let limit = post_index_use_limit(cx.pass.options).ok()?;
    let sum = cx.users(base).take(limit).find(is_candidate)?;
    (!is_on_frame(cx, base) && !cx.users(base).any(is_obstacle)).then_some(sum)
}

pub fn write_back_for(cx: &Context<'_>, access: Inst) -> Option<WriteBack> {
    if !(2..=MOST_USES).contains(&cx.use_count(cx.vreg(access, 1)))
        || cx.memory(access).iter().any(|memory| memory.is_atomic())
        || !can_be_indexed(cx, access)
    {
        return None;
    }
    let before = sum_before(cx, access);
    let sum = before.or_else(|| sum_after(cx, access))?;
    Some(WriteBack { sum, is_before_access: before.is_some() })
}

pub fn make_indexed(cx: &mut Context<'_>, &WriteBack { sum, is_before_access }: &WriteBack) {
    let access = cx.root;
    let Some(opcode) = indexed_opcode(cx.opcode(access)) else { return };
    let [advanced, base, mut offset] = [0, 1, 2].map(|index| cx.vreg(sum, index));
    if let Some(constant) = cx.direct_constant(offset)
        && cx.def(offset).is_some_and(|def| !cx.dominates(def, access))
    {
        offset = cx.int_constant(cx.ty(offset), &constant);
    }
    let (value, mode, flags) =
        (cx.vreg(access, 0), i64::from(is_before_access), InstFlags::empty());
    let indexed = if opcode == op::G_INDEXED_STORE {
        cx.build_raw(opcode, &[advanced.into()], operands![value, base, offset, mode], flags)
    } else {
        cx.build_raw(opcode, &[value.into(), advanced.into()], operands![base, offset, mode], flags)
    };
    cx.copy_memory(indexed, access);
    cx.erase(access);
    cx.erase(sum);
}
