//! The two passes of `-new-reg-bank-select`. The first takes each register's bank from the
//! uniformity analysis alone. The second makes each instruction fit those banks, by the table in
//! [`rules`].

mod assign;
mod cleanup;
mod lower;
mod operands;
mod rules;

use rllc_amdgpu_facts::op;
use rllc_mir::{Function, Inst, Properties};
use rllc_passes::legalizer::{Outcome, Unable};
use rllc_passes::select::awaits_selection;
use rllc_passes::{
    MachineIRBuilder, Pass, PassContext, PassError, PassKind, PassOption, Settings, Stage,
};

use super::MFMA_VGPR_FORM;

pub const SWITCH: PassOption = PassOption {
    name: "new-reg-bank-select",
    value: None,
    help: "In a range, run amdgpu-regbankselect and amdgpu-regbanklegalize for regbankselect",
};

const SETTINGS: Settings =
    Settings { stage: Stage::AfterLegalizer, simplify: true, dominators: false };

pub static SELECT: Pass = Pass {
    options: &[SWITCH],
    establishes: Properties::REG_BANK_SELECTED,
    ..Pass::new(
        "amdgpu-regbankselect",
        PassKind::RegBankSelect,
        "Assign register banks by uniformity",
        assign::run,
    )
};

pub static LEGALIZE: Pass = Pass {
    options: &[MFMA_VGPR_FORM],
    ..Pass::new(
        "amdgpu-regbanklegalize",
        PassKind::RegBankSelect,
        "Rewrite instructions into ones that exist on their register banks",
        legalize,
    )
};

fn legalize(func: &mut Function, pass: &PassContext<'_>) -> Result<(), PassError> {
    func.properties.remove(Properties::NO_PHIS);
    let insts: Vec<Inst> = func.all_insts().filter(|&it| awaits_selection(func, it)).collect();
    let b = &mut MachineIRBuilder::new(func, pass, SETTINGS);
    for inst in insts {
        b.focus(inst);
        fit(b).map_err(|Unable| pass.give_up(b.func, "no register bank rule for", inst))?;
    }
    cleanup::run(b);
    Ok(())
}

fn fit(b: &mut MachineIRBuilder<'_>) -> Outcome {
    operands::require_banks(b.func, b.root)?;
    if b.func.opcode(b.root) == op::G_PHI {
        return lower::phi(b);
    }
    let rule = rules::find(&b.context()).ok_or(Unable)?;
    let (repairs, varying) = operands::fit(b, rule.operands)?;
    b.focus(b.root);
    (rule.lowering)(b, &repairs)?;
    super::waterfall::around_root(b, &varying, operands::WATERFALL)
}
