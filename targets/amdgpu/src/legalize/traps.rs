//! `G_TRAP` and `G_DEBUGTRAP`: a call of HSA's trap handler, or else the end of the wave.

use rllc_amdgpu_facts::{class, feature, op::*, reg};
use rllc_mir::{Block, Function, InstFlags, Operand, Position, Successor, Type};
use rllc_passes::legalizer::{Outcome, replaced};
use rllc_passes::{MachineIRBuilder, operands};

use super::arguments::{has_implicit_queue_fields, load_implicit, pointer};
use super::emit;
use crate::subtarget::Generation;

/// The operands of `s_trap`.
const ABORT: i64 = 2;
const BREAKPOINT: i64 = 3;

/// Where the queue's address is among the implicit arguments.
const QUEUE_OFFSET: u32 = 200;

fn has_handler(func: &Function) -> bool {
    func.subtarget.has(feature::TRAP_HANDLER) && func.subtarget.triple.mentions("amdhsa")
}

pub fn debug_trap(b: &mut MachineIRBuilder<'_>) -> Outcome {
    if has_handler(b.func) {
        emit(b, S_TRAP, operands![BREAKPOINT]);
    } else {
        super::warn(&b.context(), "debugtrap handler not supported");
    }
    replaced(b)
}

pub fn trap(b: &mut MachineIRBuilder<'_>) -> Outcome {
    if !has_handler(b.func) {
        leave_for_good(b);
        emit(b, S_ENDPGM, operands![0]);
    } else if Generation::of(&b.func.subtarget) < Generation::Gfx9 {
        // The handler cannot find the queue by itself.
        let queue = match has_implicit_queue_fields(&b.context()) {
            true => load_implicit(b, QUEUE_OFFSET, Type::S64),
            false => pointer(b, "queuePtr"),
        };
        b.copy(reg::SGPR0_SGPR1, queue);
        emit(b, S_TRAP, &[ABORT.into(), Operand::implicit_use(reg::SGPR0_SGPR1)]);
    } else if b.func.subtarget.has(feature::PRIV_ENABLED_TRAP2_NOP_BUG) {
        abort_without_handler(b);
    } else {
        emit(b, S_TRAP, operands![ABORT]);
    }
    replaced(b)
}

/// Goes on building at the end of a block without successors, which a wave enters if any of its
/// lanes has reached the root.
fn leave_for_good(b: &mut MachineIRBuilder<'_>) -> Block {
    let (mut block, next) = (b.func.block_of(b.root), b.func.next_inst(b.root));
    if let Some(next) = next {
        b.func.split_block(Position::Before(next));
    }
    if !b.func.successors(block).is_empty() {
        let exit = b.func.add_block();
        emit(b, S_CBRANCH_EXECNZ, operands![exit]);
        // The edges that the block had before keep their probabilities.
        let edge = Successor { block: exit, probability: next.is_none().then_some(0) };
        b.func.add_successor(std::mem::replace(&mut block, exit), edge);
    }
    b.position = Position::End(block);
    block
}

/// On GFX11 `s_trap` does nothing in privileged mode. The wave then interrupts the host and halts.
fn abort_without_handler(b: &mut MachineIRBuilder<'_>) {
    const GET_DOORBELL: i64 = 128;
    const DOORBELL_MASK: i64 = 0x3ff;
    const WAVE_ABORTED: i64 = 0x400;
    const INTERRUPT: i64 = 1;
    const FATAL_HALT: i64 = 5;

    let block = leave_for_good(b);
    let set = |b: &mut MachineIRBuilder<'_>, register: rllc_mir::PhysReg, value: Operand| {
        b.build_raw(S_MOV_B32, &[register.into()], &[value], InstFlags::empty());
    };
    emit(b, S_TRAP, operands![ABORT]);
    let doorbell = b.build(S_SENDMSG_RTN_B32, class::SReg_32, operands![GET_DOORBELL]);
    set(b, reg::TTMP2, reg::M0.into());
    let doorbell = b.build(S_AND_B32, class::SReg_32, operands![doorbell, DOORBELL_MASK]);
    let message = b.build(S_OR_B32, class::SReg_32, operands![doorbell, WAVE_ABORTED]);
    set(b, reg::M0, message.into());
    emit(b, S_SENDMSG, operands![INTERRUPT]);
    set(b, reg::M0, reg::TTMP2.into());

    let halt = b.func.add_block();
    emit(b, S_BRANCH, operands![halt]);
    b.position = Position::End(halt);
    emit(b, S_SETHALT, operands![FATAL_HALT]);
    emit(b, S_BRANCH, operands![halt]);
    [block, halt].into_iter().for_each(|from| b.func.add_successor(from, halt));
}
