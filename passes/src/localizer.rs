//! `localizer`: moves cheap definitions out of the entry block, next to their users.
//!
//! The IR translator puts all constants in the entry block, where they would be live through the
//! whole function. Each block that uses one gets its own, just before its first user there.

use rllc_mir::{Block, Extras, Function, Inst, MetadataId, Operand, Position, Use, VReg, op};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Context, Pass, PassContext, PassError, Settings, Stage};

pub static PASS: Pass = Pass::new("localizer", "Move constants next to their users", run);

/// A phi that takes one value on more edges than this keeps the shared definition.
const PHI_EDGE_LIMIT: usize = 2;

/// Whether an instruction with one result is worth repeating in each block that uses it.
pub type Policy = fn(&Context<'_>, Inst) -> bool;

/// The policy of a target on which every constant and address is cheap.
pub fn constants_and_addresses(cx: &Context<'_>, inst: Inst) -> bool {
    matches!(
        cx.opcode(inst),
        op::G_CONSTANT | op::G_FCONSTANT | op::G_FRAME_INDEX | op::G_INTTOPTR | op::G_GLOBAL_VALUE
    )
}

fn run(function: &mut Function, pass: &PassContext<'_>) -> Result<(), PassError> {
    let Some(&entry) = function.blocks().first() else { return Ok(()) };
    let settings = Settings { stage: Stage::BeforeLegalizer, simplify: false, dominators: false };
    let cx = &mut Context::new(function, pass, settings);
    cx.record_changes(false);
    let is_worth_repeating = pass.backend.localizer_policy();

    // Bottom-up, so that an address is repeated before the constants that it is made of.
    let mut to_sink = Vec::new();
    for inst in cx.insts_reversed(entry).collect::<Vec<_>>() {
        if is_worth_repeating(cx, inst) && cx.operand(inst, 0).as_vreg().is_some() {
            repeat_in_using_blocks(cx, inst, &mut to_sink);
        }
    }
    let mut block_ends = FxHashMap::default();
    for inst in to_sink {
        sink(cx, inst, &mut block_ends);
    }
    Ok(())
}

/// The block in which the value must be at hand: for a phi, the one that the edge comes from.
fn using_block(function: &Function, Use { inst, index }: Use) -> Block {
    let incoming = function.is_phi(inst).then(|| function.operand(inst, index + 1).as_block());
    incoming.flatten().unwrap_or(function.block_of(inst))
}

/// Adds the repeats to `to_sink`, and `inst` too if its own block uses it.
fn repeat_in_using_blocks(function: &mut Function, inst: Inst, to_sink: &mut Vec<Inst>) {
    let (reg, home) = (function.vreg(inst, 0), function.block_of(inst));
    let (debug_uses, uses): (SmallVec<[Use; 8]>, SmallVec<[Use; 8]>) =
        function.uses_with_debug(reg).partition(|each| function.is_debug(each.inst));
    let mut phi_edges = FxHashMap::<Inst, usize>::default();
    for each in uses.iter().filter(|each| function.opcode(each.inst) == op::G_PHI) {
        *phi_edges.entry(each.inst).or_default() += 1;
    }
    let mut repeats = FxHashMap::<Block, VReg>::default();
    let mut is_used_at_home = false;
    for each in uses {
        let block = using_block(function, each);
        if block == home {
            if !std::mem::replace(&mut is_used_at_home, true) {
                to_sink.push(inst);
            }
        } else if phi_edges.get(&each.inst).is_none_or(|&edges| edges <= PHI_EDGE_LIMIT) {
            let local = *repeats.entry(block).or_insert_with(|| {
                to_sink.push(repeat(function, inst, block));
                function.vreg(to_sink[to_sink.len() - 1], 0)
            });
            function.set_reg(each.inst, each.index, local);
        }
    }
    for each in debug_uses {
        if let Some(&local) = repeats.get(&function.block_of(each.inst)) {
            function.set_reg(each.inst, each.index, local);
        }
    }
}

/// A copy of `inst` with a new result, parked at the end of `block` until it is sunk.
fn repeat(function: &mut Function, inst: Inst, block: Block) -> Inst {
    let mut operands = SmallVec::<[Operand; 4]>::from_slice(function.operands(inst));
    operands[0] = Operand::def(function.new_vreg_like(function.vreg(inst, 0)));
    let (opcode, flags) = (function.opcode(inst), function.flags(inst));
    let repeat = function.insert(Position::End(block), opcode, &operands, flags);
    if function.has_extras(inst) {
        function.set_extras(repeat, Extras { debug_instr_number: 0, ..*function.extras(inst) });
    }
    repeat
}

/// Moves `inst` to just before its first user; to the block's terminators if only phis use it.
fn sink(cx: &mut Context<'_>, inst: Inst, block_ends: &mut FxHashMap<Block, Position>) {
    let block = cx.block_of(inst);
    let users = || cx.users(cx.vreg(inst, 0)).filter(|&user| !cx.is_phi(user));
    let Some(first) = users().reduce(|a, b| if cx.precedes(b, a) { b } else { a }) else {
        let end = *block_ends.entry(block).or_insert_with(|| {
            let terminator = cx.insts(block).find(|&each| cx.is_terminator(each));
            terminator.map_or(Position::End(block), Position::Before)
        });
        return cx.move_to(inst, end);
    };
    // A constant with one user belongs to that user's source line.
    let location = |inst| cx.extras(inst).debug_location.filter(|&node| has_line(cx, node));
    if let Some(line) = location(first)
        && location(inst).is_none()
        && users().all(|user| user == first)
    {
        let extras = Extras { debug_location: Some(line), ..*cx.extras(inst) };
        cx.set_extras(inst, extras);
    }
    cx.move_to(inst, Position::Before(first));
}

/// Line 0, the default, stands for no line in particular.
fn has_line(cx: &Context<'_>, location: MetadataId) -> bool {
    let text = cx.pass.module.node_text(cx, location).unwrap_or_default();
    text.split_once("line:").is_some_and(|(_, line)| !line.trim_start().starts_with('0'))
}
