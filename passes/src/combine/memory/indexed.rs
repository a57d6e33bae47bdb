//! Pre- and post-indexed loads and stores.

use rllc_mir::{AtomicOrdering, Function, Inst, InstFlags, Opcode, VReg, op};

use crate::analysis::{def_if, def_through_copies_if, direct_constant, dominates, skip_copies};
use crate::legality::Access;
use crate::{Context, MachineIRBuilder, Options, PassError, PassOption, operands};

pub const FORCE_INDEXING: PassOption = PassOption {
    name: "force-legal-indexing",
    value: None,
    help: "Form indexed loads and stores with any offset",
};

pub const POST_INDEX_USE_LIMIT: PassOption = PassOption {
    name: "post-index-use-threshold",
    value: Some("N"),
    help: "Search this many uses of an address for a post-index offset (default: 32)",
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
    let (Some(opcode), [memory]) = (indexed_opcode(cx.func.opcode(inst)), cx.func.memory(inst))
    else {
        return false;
    };
    let (value, pointer) = (cx.func.operand_type(inst, 0), cx.func.operand_type(inst, 1));
    let types: &[_] =
        if opcode == op::G_INDEXED_STORE { &[pointer, value, value] } else { &[value, pointer] };
    let align = memory.ty.bytes().into();
    cx.legality().is_legal_access(
        opcode,
        types,
        Access { ty: memory.ty, align, ordering: AtomicOrdering::NotAtomic },
    )
}

fn constant_offset(func: &Function, sum: Inst) -> Option<i64> {
    direct_constant(func, func.vreg(sum, 2))?.to_i64()
}

fn has_usable_offset(cx: &Context<'_>, sum: Inst) -> bool {
    let costs = cx.pass.lowering;
    constant_offset(cx.func, sum).is_some_and(|offset| costs.is_indexing_legal(offset))
        || cx.pass.options.switch(FORCE_INDEXING.name) == Some(true)
}

/// Whether `inst` is a load or store whose `G_PTR_ADD` folds into its addressing mode.
fn folds_its_address(cx: &Context<'_>, inst: Inst) -> bool {
    let (Some(_), [memory]) = (indexed_opcode(cx.func.opcode(inst)), cx.func.memory(inst)) else {
        return false;
    };
    let (address, costs) = (cx.func.vreg(inst, 1), cx.pass.lowering);
    def_through_copies_if(cx.func, address, op::G_PTR_ADD).is_some_and(|sum| match constant_offset(
        cx.func, sum,
    ) {
        Some(n) => costs.folds_offset(cx.func, n, memory.ty, cx.func.ty(address).address_space()),
        None => costs.folds_index(memory.ty),
    })
}

/// Users in other blocks are refused, since they would lengthen the address's live range.
fn follows_in_block(cx: &Context<'_>, access: Inst, user: Inst) -> bool {
    cx.func.block_of(user) == cx.func.block_of(access) && dominates(cx, access, user)
}

/// A frame index plus an offset folds into the addressing mode anyway.
fn is_on_frame(func: &Function, address: VReg) -> bool {
    def_through_copies_if(func, address, op::G_FRAME_INDEX).is_some()
}

fn sum_before(cx: &Context<'_>, access: Inst) -> Option<Inst> {
    let (value, address) = (cx.func.vreg(access, 0), cx.func.vreg(access, 1));
    let sum = def_if(cx.func, address, op::G_PTR_ADD)?;
    let base = cx.func.vreg(sum, 1);
    (has_usable_offset(cx, sum)
        && !is_on_frame(cx.func, base)
        && ![base, address].contains(&value)
        && cx.func.users(address).all(|user| follows_in_block(cx, access, user))
        && cx.func.users(address).any(|user| !folds_its_address(cx, user)))
    .then_some(sum)
}

fn sum_after(cx: &Context<'_>, access: Inst) -> Option<Inst> {
    let (value, base) = (skip_copies(cx.func, cx.func.vreg(access, 0)), cx.func.vreg(access, 1));
    let is_candidate = |&sum: &Inst| {
        let is_available =
            |def| cx.func.opcode(def) == op::G_CONSTANT || dominates(cx, def, access);
        cx.func.opcode(sum) == op::G_PTR_ADD
            && cx.func.use_count(cx.func.vreg(sum, 0)) > 0
            && cx.func.vreg(sum, 0) != value
            && has_usable_offset(cx, sum)
            && cx
                .func
                .def(cx.func.vreg(sum, 2))
                .is_some_and(|def| def != access && is_available(def))
    };
    // Do not post-index if a later access through the base could do so instead, or if a `G_PTR_ADD`
    // of the base comes earlier, is used in another block, or folds into an addressing mode.
    let is_obstacle = |user| match cx.func.opcode(user) {
        op::G_PTR_ADD => {
            let is_elsewhere = |reader| cx.func.block_of(reader) != cx.func.block_of(access);
            let mut readers = cx.func.users(cx.func.vreg(user, 0));
            !dominates(cx, access, user)
                || readers.any(|reader| is_elsewhere(reader) || folds_its_address(cx, reader))
        }
        _ => user != access && can_be_indexed(cx, user) && dominates(cx, access, user),
    };
    let limit = post_index_use_limit(cx.pass.options).ok()?;
    let sum = cx.func.users(base).take(limit).find(is_candidate)?;
    (!is_on_frame(cx.func, base) && !cx.func.users(base).any(is_obstacle)).then_some(sum)
}

pub fn write_back_for(cx: &Context<'_>, access: Inst) -> Option<WriteBack> {
    if !(2..=MOST_USES).contains(&cx.func.use_count(cx.func.vreg(access, 1)))
        || cx.func.memory(access).iter().any(|memory| memory.is_atomic())
        || !can_be_indexed(cx, access)
    {
        return None;
    }
    let before = sum_before(cx, access);
    let sum = before.or_else(|| sum_after(cx, access))?;
    Some(WriteBack { sum, is_before_access: before.is_some() })
}

pub fn make_indexed(
    b: &mut MachineIRBuilder<'_>,
    &WriteBack { sum, is_before_access }: &WriteBack,
) {
    let access = b.root;
    let Some(opcode) = indexed_opcode(b.func.opcode(access)) else { return };
    let [advanced, base, mut offset] = [0, 1, 2].map(|index| b.func.vreg(sum, index));
    if let Some(constant) = direct_constant(b.func, offset)
        && b.func.def(offset).is_some_and(|def| !dominates(&b.context(), def, access))
    {
        offset = b.int_constant(b.func.ty(offset), &constant);
    }
    let (value, mode, flags) =
        (b.func.vreg(access, 0), i64::from(is_before_access), InstFlags::empty());
    let indexed = if opcode == op::G_INDEXED_STORE {
        b.build_raw(opcode, &[advanced.into()], operands![value, base, offset, mode], flags)
    } else {
        b.build_raw(opcode, &[value.into(), advanced.into()], operands![base, offset, mode], flags)
    };
    b.func.copy_memory(indexed, access);
    b.func.erase(access);
    b.func.erase(sum);
}
