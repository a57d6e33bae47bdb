//! `regbankselect`: gives every generic register a bank.
//!
//! Instructions are visited once, definitions before uses (loops aside). The target says which bank
//! each operand should have. A register without one takes it; one with another is repaired with a
//! copy. A mapping may also split a value into parts, and the target then rewrites the instruction.
//! It may add blocks as it does: new code has its banks already, and is not visited.

#[doc(alias = "getInstrMapping")]
mod mapping;
mod repair;

pub use mapping::{Mapping, ValueMapping, is_float_arithmetic};
pub use repair::{Repairs, part_type};
use rllc_facts::Property;
use rllc_mir::{Constraint, Function, Inst, Position, Properties, Reg, RegBank, VReg, op};

use crate::legalizer::{Outcome, Unable};
use crate::{
    Context, MachineIRBuilder, Pass, PassContext, PassError, PassKind, PassOption, Settings, Stage,
};

/// The cost of a copy that cannot be made.
pub const IMPOSSIBLE: u32 = u32::MAX;

/// The cost of splitting a value or of putting it together, where an instruction costs 1.
const SPLIT_COST: u32 = 10;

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
    /// The banks that the operands of `inst` should have, if the target knows the instruction.
    /// Not asked about a PHI or copy whose bank follows from [`Mapping::from_constraints`], unless
    /// [`RegisterBankInfo::maps_itself`] says so.
    fn mapping(&self, cx: &Context<'_>, inst: Inst) -> Option<Mapping>;

    /// Whether the target chooses the bank of the result of this copy or PHI.
    fn maps_itself(&self, _func: &Function, _inst: Inst) -> bool {
        false
    }

    /// The bank that `reg` has, or that follows from its class.
    #[doc(alias = "getRegBank")]
    fn bank(&self, func: &Function, reg: Reg) -> Option<RegBank> {
        func.bank(reg)
    }

    /// The other mappings that the greedy mode weighs.
    #[doc(alias = "getInstrAlternativeMappings")]
    fn alternatives(&self, _cx: &Context<'_>, _inst: Inst) -> Vec<Mapping> {
        Vec::new()
    }

    /// The cost of a copy between two different banks, where an instruction costs 1.
    fn copy_cost(&self, _to: RegBank, _from: RegBank) -> u32 {
        1
    }

    /// Lets the target rewrite `inst` before `mapping` is applied. The builder is just before
    /// `inst`.
    fn prepare(&self, _b: &mut MachineIRBuilder<'_>, _inst: Inst, _mapping: &Mapping) {}

    /// Makes the builder's root use the repaired operands. A target that splits values has to
    /// replace it here, and gives a bank to every register that it makes.
    #[doc(alias = "applyMappingImpl")]
    fn apply(&self, b: &mut MachineIRBuilder<'_>, repairs: &Repairs) -> Outcome {
        repairs.substitute(b.func, b.root);
        Ok(())
    }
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
    let mut insts = Vec::with_capacity(b.func.inst_capacity());
    for &block in b.func.post_order().iter().rev() {
        b.func.insts(block).for_each(|inst| insts.push(inst));
    }
    for inst in insts {
        assign(b, hooks, inst, greedy)
            .map_err(|Unable| pass.give_up(b.func, "unable to map instruction", inst))?;
    }
    Ok(())
}

/// The last of the two mode options decides.
fn is_greedy(pass: &PassContext<'_>) -> bool {
    let names = pass.options.pass_options.iter().map(|(name, _)| name.as_str());
    names.rev().find(|name| [FAST, GREEDY].contains(name)) == Some(GREEDY)
}

#[inline(always)]
fn assign(
    b: &mut MachineIRBuilder<'_>,
    hooks: &dyn RegisterBankInfo,
    inst: Inst,
    greedy: bool,
) -> Outcome {
    let opcode = b.func.opcode(inst);
    let is_selected = opcode.is_target_specific() && !b.func.info(inst).is(Property::PreIsel);
    if is_selected || matches!(opcode, op::INLINEASM | op::INLINEASM_BR | op::IMPLICIT_DEF) {
        return Ok(());
    }
    if opcode.is_hint() {
        let bank = hooks.bank(b.func, b.func.vreg(inst, 1).into()).ok_or(Unable)?;
        let result = b.func.vreg(inst, 0);
        b.func.set_constraint(result, Constraint::Bank(bank));
        return Ok(());
    }
    (b.root, b.position) = (inst, Position::Before(inst));
    // Borrowed in place, since moving a mapping that has just been written stalls the processor.
    let Some(mapping) = &choose_mapping(&b.context(), hooks, greedy) else { return Err(Unable) };
    hooks.prepare(b, inst, mapping);
    let mut repairs = Repairs::default();
    if b.func.is_debug(inst) {
        assign_debug_operands(b.func, inst, mapping);
    } else if !mapping.assign_free_registers(b.func, inst) {
        repair(b, hooks, mapping, &mut repairs);
    }
    hooks.apply(b, &repairs)
}

/// A debug instruction must not affect the code, so it assigns a bank only to a register that no
/// other instruction would.
#[cold]
fn assign_debug_operands(func: &mut Function, inst: Inst, mapping: &Mapping) {
    for (index, wanted) in mapping.values() {
        if let Some(reg) = generic_register(func, inst, index)
            && func.def(reg).is_none()
            && func.use_count(reg) == 0
            && func.constraint(reg) == Constraint::None
        {
            func.set_constraint(reg, Constraint::Bank(wanted.bank));
        }
    }
}

#[inline(never)]
fn repair(
    b: &mut MachineIRBuilder<'_>,
    hooks: &dyn RegisterBankInfo,
    mapping: &Mapping,
    repairs: &mut Repairs,
) {
    for (index, wanted) in mapping.values() {
        let Some(reg) = generic_register(b.func, b.root, index) else { continue };
        match hooks.bank(b.func, reg.into()) {
            None if wanted.parts == 1 => b.func.set_constraint(reg, Constraint::Bank(wanted.bank)),
            Some(bank) if wanted == bank.into() => {}
            _ => repairs.add(b, index, wanted),
        }
    }
}

#[inline(always)]
fn choose_mapping(cx: &Context<'_>, hooks: &dyn RegisterBankInfo, greedy: bool) -> Option<Mapping> {
    if greedy { cheapest_mapping(cx, hooks) } else { default_mapping(cx, hooks) }
}

#[inline(always)]
fn default_mapping(cx: &Context<'_>, hooks: &dyn RegisterBankInfo) -> Option<Mapping> {
    let (func, inst) = (cx.func, cx.root);
    let may_follow = func.is_phi(inst) || !func.opcode(inst).is_generic();
    if may_follow && !hooks.maps_itself(func, inst) {
        return Mapping::from_constraints(func, inst).or_else(|| hooks.mapping(cx, inst));
    }
    hooks.mapping(cx, inst)
}

#[inline(never)]
fn cheapest_mapping(cx: &Context<'_>, hooks: &dyn RegisterBankInfo) -> Option<Mapping> {
    let (func, inst) = (cx.func, cx.root);
    let candidates = default_mapping(cx, hooks).into_iter().chain(hooks.alternatives(cx, inst));
    candidates.min_by_key(|mapping| total_cost(func, hooks, inst, mapping))
}

#[inline(always)]
fn generic_register(func: &Function, inst: Inst, index: usize) -> Option<VReg> {
    func.operands(inst).get(index)?.as_vreg().filter(|&reg| func.ty(reg).is_valid())
}

/// The cost of `inst` under `mapping`, with the repairs that it needs.
fn total_cost(func: &Function, hooks: &dyn RegisterBankInfo, inst: Inst, mapping: &Mapping) -> u32 {
    let repairs = mapping.values().filter_map(|(index, ValueMapping { bank: wanted, parts })| {
        let reg = generic_register(func, inst, index)?;
        if parts > 1 {
            return Some(SPLIT_COST);
        }
        let actual = hooks.bank(func, reg.into()).filter(|&bank| bank != wanted)?;
        let is_def = func.operand(inst, index).is_def();
        Some(if is_def { hooks.copy_cost(actual, wanted) } else { hooks.copy_cost(wanted, actual) })
    });
    repairs.fold(mapping.cost, u32::saturating_add)
}
