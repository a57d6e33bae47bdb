//! `regbankselect`: gives every generic register a bank.
//!
//! Instructions are visited once, definitions before uses (loops aside). The target says which bank
//! each operand should have. A register without one takes it; one with another is repaired with a
//! copy.

#[doc(alias = "getInstrMapping")]
mod mapping;

pub use mapping::{Mapping, is_float_arithmetic};
use rllc_facts::Property;
use rllc_mir::{
    Constraint, Function, Inst, InstFlags, Operand, Position, Properties, Reg, RegBank, VReg, op,
    post_order,
};

use crate::{
    Context, MachineIRBuilder, Pass, PassContext, PassError, PassKind, PassOption, Settings, Stage,
};

const FAST: &str = "regbankselect-fast";
const GREEDY: &str = "regbankselect-greedy";

pub static PASS: Pass = Pass {
    options: &[
        PassOption { name: FAST, value: None, help: "Use each instruction's default mapping" },
        PassOption { name: GREEDY, value: None, help: "Use each instruction's cheapest mapping" },
    ],
    establishes: Properties::REG_BANK_SELECTED,
    ..Pass::new(
        "regbankselect",
        PassKind::RegBankSelect,
        "Assign a register bank to each generic register",
        run,
    )
};

pub trait RegisterBankInfo: Sync {
    /// The banks that the operands of `inst` should have. Not asked about a PHI or copy whose bank
    /// follows from [`Mapping::from_constraints`], unless [`RegisterBankInfo::maps_copy`] says so.
    fn mapping(&self, cx: &Context<'_>, inst: Inst) -> Mapping;

    /// Whether the target chooses the bank of this copy's result itself.
    fn maps_copy(&self, _func: &Function, _copy: Inst) -> bool {
        false
    }

    /// The other mappings that the greedy mode weighs.
    #[doc(alias = "getInstrAlternativeMappings")]
    fn alternatives(&self, _func: &Function, _inst: Inst) -> Vec<Mapping> {
        Vec::new()
    }

    /// The cost of a copy between two different banks, where an instruction costs 1.
    fn copy_cost(&self, _to: RegBank, _from: RegBank) -> u32 {
        1
    }

    /// Lets the target rewrite `inst` before `mapping` is applied. The builder is just before
    /// `inst`.
    fn prepare(&self, _b: &mut MachineIRBuilder<'_>, _inst: Inst, _mapping: &Mapping) {}
}

fn run(func: &mut Function, pass: &PassContext<'_>) -> Result<(), PassError> {
    let Some(hooks) = pass.backend.register_bank_info() else {
        return Err(PassError::Fatal("regbankselect is not implemented for this target".into()));
    };
    let greedy = is_greedy(pass) && !func.header.ir.attributes.has("optnone");
    func.properties.remove(Properties::NO_PHIS);
    let settings = Settings { stage: Stage::AfterLegalizer, simplify: false, dominators: false };
    let b = &mut MachineIRBuilder::new(func, pass, settings);
    b.func.record_changes(false);
    let mut pending = Vec::new();
    for block in post_order(b.func).into_iter().rev() {
        pending.extend(b.func.insts(block));
        for inst in pending.drain(..) {
            assign(b, hooks, inst, greedy)?;
        }
    }
    Ok(())
}

/// The last of the two mode options decides.
fn is_greedy(pass: &PassContext<'_>) -> bool {
    let names = pass.options.pass_options.iter().map(|(name, _)| name.as_str());
    names.rev().find(|name| [FAST, GREEDY].contains(name)) == Some(GREEDY)
}

fn assign(
    b: &mut MachineIRBuilder<'_>,
    hooks: &dyn RegisterBankInfo,
    inst: Inst,
    greedy: bool,
) -> Result<(), PassError> {
    let opcode = b.func.opcode(inst);
    let is_selected = opcode.is_target_specific() && !b.func.info(inst).is(Property::PreIsel);
    if is_selected || matches!(opcode, op::INLINEASM | op::INLINEASM_BR | op::IMPLICIT_DEF) {
        return Ok(());
    }
    if opcode.is_hint() {
        let bank = b
            .func
            .bank(b.func.vreg(inst, 1))
            .ok_or_else(|| b.pass.give_up(b.func, "unable to map instruction", inst))?;
        let result = b.func.vreg(inst, 0);
        b.func.set_constraint(result, Constraint::Bank(bank));
        return Ok(());
    }
    let may_follow = match opcode {
        op::COPY => !hooks.maps_copy(b.func, inst),
        _ => opcode == op::G_PHI || !opcode.is_generic(),
    };
    let following = may_follow.then(|| Mapping::from_constraints(b.func, inst)).flatten();
    let mut mapping = following.unwrap_or_else(|| hooks.mapping(&b.context(), inst));
    if greedy {
        for alternative in hooks.alternatives(b.func, inst) {
            if total_cost(b.func, hooks, inst, &alternative)
                < total_cost(b.func, hooks, inst, &mapping)
            {
                mapping = alternative;
            }
        }
    }
    b.position = Position::Before(inst);
    hooks.prepare(b, inst, &mapping);
    for (index, wanted) in mapping.banks() {
        let Some(reg) = generic_register(b.func, inst, index) else { continue };
        match b.func.bank(reg) {
            // A debug instruction must not affect the code, so it assigns a bank only to a register
            // that no other instruction would.
            _ if b.func.is_debug(inst)
                && (b.func.def(reg).is_some() || b.func.use_count(reg) > 0) => {}
            None => b.func.set_constraint(reg, Constraint::Bank(wanted)),
            Some(bank) if bank == wanted || b.func.is_debug(inst) => {}
            Some(_) => repair(b.func, inst, index, wanted),
        }
    }
    Ok(())
}

fn generic_register(func: &Function, inst: Inst, index: usize) -> Option<VReg> {
    func.operands(inst).get(index)?.as_vreg().filter(|&reg| func.ty(reg).is_valid())
}

/// The cost of `inst` under `mapping`, with the copies that it needs.
fn total_cost(func: &Function, hooks: &dyn RegisterBankInfo, inst: Inst, mapping: &Mapping) -> u32 {
    let copies = mapping.banks().filter_map(|(index, wanted)| {
        let actual =
            func.bank(generic_register(func, inst, index)?).filter(|&bank| bank != wanted)?;
        let is_def = func.operand(inst, index).is_def();
        Some(if is_def { hooks.copy_cost(actual, wanted) } else { hooks.copy_cost(wanted, actual) })
    });
    mapping.cost + copies.sum::<u32>()
}

/// Puts a new register of `bank` in an operand, and copies between it and the old one.
fn repair(func: &mut Function, inst: Inst, index: usize, bank: RegBank) {
    let (old, block) = (func.vreg(inst, index), func.block_of(inst));
    let ty = func.ty(old);
    let new = func.new_constrained_vreg(ty, Constraint::Bank(bank));
    let is_def = func.operand(inst, index).is_def();
    let incoming = func.operands(inst).get(index + 1).and_then(|operand| operand.as_block());
    let position = match (is_def, incoming) {
        (true, _) if func.is_phi(inst) => func.after_phis(block),
        (true, _) => func.after(inst),
        (false, Some(predecessor)) if func.is_phi(inst) => func.before_leaving(predecessor, old),
        (false, _) if func.is_terminator(inst) => func.before_terminators(block),
        (false, _) => Position::Before(inst),
    };
    let (to, from): (VReg, Reg) = if is_def { (old, new.into()) } else { (new, old.into()) };
    func.insert(position, op::COPY, &[Operand::def(to), from.into()], InstFlags::empty());
    func.set_reg(inst, index, new);
}
