//! `localizer`: moves cheap definitions out of the entry block, next to their users.
//!
//! The IR translator puts all constants in the entry block, where they would be live through the
//! whole function. Each block that uses one gets its own, just before its first user there.

use cranelift_entity::SecondaryMap;
use rllc_mir::{
    Block, Extras, Function, Inst, MetadataId, Module, Operand, Position, Use, VReg, op,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Pass, PassContext, PassError, PassKind};

pub static PASS: Pass =
    Pass::new("localizer", PassKind::Generic, "Move constants next to their users", run);

/// A PHI that takes one value on more edges than this keeps the shared definition.
const PHI_EDGE_LIMIT: usize = 2;

/// For each block, the last register that was repeated in it, and its local copy.
type Repeats = SecondaryMap<Block, Option<(VReg, VReg)>>;

/// Whether an instruction with one result is worth rematerializing in each block that uses it.
pub type Policy = fn(&Function, &PassContext<'_>, Inst) -> bool;

/// The policy of a target on which every constant and address is cheap.
pub fn constants_and_addresses(func: &Function, _: &PassContext<'_>, inst: Inst) -> bool {
    matches!(
        func.opcode(inst),
        op::G_CONSTANT | op::G_FCONSTANT | op::G_FRAME_INDEX | op::G_INTTOPTR | op::G_GLOBAL_VALUE
    )
}

fn run(func: &mut Function, pass: &PassContext<'_>) -> Result<(), PassError> {
    let Some(&entry) = func.blocks().first() else { return Ok(()) };
    let is_worth_repeating = pass.backend.localizer_policy();

    // Bottom-up, so that an address is rematerialized before the constants that it is made of.
    let mut to_sink = Vec::with_capacity(func.inst_capacity() / 4);
    let mut repeats = SecondaryMap::with_capacity(func.blocks().len());
    for inst in func.insts_reversed(entry).collect::<Vec<_>>() {
        if is_worth_repeating(func, pass, inst) && func.operand(inst, 0).as_vreg().is_some() {
            repeat_in_using_blocks(func, inst, &mut repeats, &mut to_sink);
        }
    }
    let mut block_ends = FxHashMap::default();
    for inst in to_sink {
        sink(func, pass.module, inst, &mut block_ends);
    }
    Ok(())
}

/// The block in which the value must be available: for a PHI, the incoming block.
fn using_block(func: &Function, Use { inst, index }: Use) -> Block {
    let incoming = func.is_phi(inst).then(|| func.operand(inst, index + 1).as_block());
    incoming.flatten().unwrap_or(func.block_of(inst))
}

/// Clones `inst` into each other block that uses it. Adds the clones to `to_sink`, and `inst` too
/// if its own block uses it.
fn repeat_in_using_blocks(
    func: &mut Function,
    inst: Inst,
    repeats: &mut Repeats,
    to_sink: &mut Vec<Inst>,
) {
    let (reg, home) = (func.vreg(inst, 0), func.block_of(inst));
    let mut uses = SmallVec::<[Use; 16]>::new();
    let mut phi_edges = FxHashMap::<Inst, usize>::default();
    for each in func.uses_with_debug(reg) {
        uses.push(each);
        // Only a PHI with enough operands can exceed the limit.
        if func.opcode(each.inst) == op::G_PHI
            && func.operands(each.inst).len() > 1 + 2 * PHI_EDGE_LIMIT
        {
            *phi_edges.entry(each.inst).or_default() += 1;
        }
    }
    let known = |repeats: &Repeats, block| Some(repeats[block].filter(|&(of, _)| of == reg)?.1);
    let (mut is_used_at_home, mut has_debug_uses) = (false, false);
    for &each in &uses {
        let block = using_block(func, each);
        if func.is_debug(each.inst) {
            has_debug_uses = true;
        } else if block == home {
            if !std::mem::replace(&mut is_used_at_home, true) {
                to_sink.push(inst);
            }
        } else if phi_edges.get(&each.inst).is_none_or(|&edges| edges <= PHI_EDGE_LIMIT) {
            let local = known(repeats, block).unwrap_or_else(|| {
                let local = *to_sink.push_mut(repeat(func, inst, block));
                repeats[block].insert((reg, func.vreg(local, 0))).1
            });
            func.set_reg(each.inst, each.index, local);
        }
    }
    for each in uses.iter().take_while(|_| has_debug_uses) {
        if func.is_debug(each.inst)
            && let Some(local) = known(repeats, func.block_of(each.inst))
        {
            func.set_reg(each.inst, each.index, local);
        }
    }
}

/// A copy of `inst` with a new result, parked at the end of `block` until it is sunk.
fn repeat(func: &mut Function, inst: Inst, block: Block) -> Inst {
    let mut operands = SmallVec::<[Operand; 4]>::from_slice(func.operands(inst));
    operands[0] = Operand::def(func.new_vreg_like(func.vreg(inst, 0)));
    let (opcode, flags) = (func.opcode(inst), func.flags(inst));
    let repeat = func.insert(Position::End(block), opcode, &operands, flags);
    if func.has_extras(inst) {
        func.set_extras(repeat, Extras { debug_instr_number: 0, ..*func.extras(inst) });
    }
    repeat
}

/// Moves `inst` to just before its first user; to the block's terminators if only PHIs use it.
fn sink(
    func: &mut Function,
    module: &Module,
    inst: Inst,
    block_ends: &mut FxHashMap<Block, Position>,
) {
    let block = func.block_of(inst);
    let users = || func.users(func.vreg(inst, 0)).filter(|&user| !func.is_phi(user));
    let Some(first) = users().reduce(|a, b| if func.precedes(b, a) { b } else { a }) else {
        let end = *block_ends.entry(block).or_insert_with(|| {
            let terminator = func.insts(block).find(|&each| func.is_terminator(each));
            terminator.map_or(Position::End(block), Position::Before)
        });
        return func.move_to(inst, end);
    };
    // A constant with one user takes that user's debug location.
    let location =
        |inst| func.extras(inst).debug_location.filter(|&node| has_line(func, module, node));
    if func.has_extras(first)
        && let Some(line) = location(first)
        && location(inst).is_none()
        && users().all(|user| user == first)
    {
        let extras = Extras { debug_location: Some(line), ..*func.extras(inst) };
        func.set_extras(inst, extras);
    }
    func.move_to(inst, Position::Before(first));
}

/// Line 0, the default, stands for no line in particular.
fn has_line(func: &Function, module: &Module, location: MetadataId) -> bool {
    let text = module.node_text(func, location).unwrap_or_default();
    text.split_once("line:").is_some_and(|(_, line)| !line.trim_start().starts_with('0'))
}
