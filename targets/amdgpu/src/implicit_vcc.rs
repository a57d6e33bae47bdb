//! Opcodes implicitly name `$vcc`, of which wave32 has only `$vcc_lo`.

use rllc_amdgpu_facts::{op, reg};
use rllc_mir::{Function, Inst, PhysReg};

/// Gives selected wave32 code the register that it has.
pub fn narrow(func: &mut Function) {
    rename(func, reg::VCC, reg::VCC_LO, |func, inst| {
        !matches!(func.opcode(inst), op::INLINEASM | op::INLINEASM_BR)
    });
}

/// llc's reader demands the `$vcc` that an opcode names. `finalize-isel` narrows it again.
pub fn widen(func: &mut Function) {
    rename(func, reg::VCC_LO, reg::VCC, |func, inst| {
        let info = func.info(inst);
        info.implicit_defs().contains(&reg::VCC) || info.implicit_uses().contains(&reg::VCC)
    });
}

fn rename(
    func: &mut Function,
    old: PhysReg,
    new: PhysReg,
    applies: impl Fn(&Function, Inst) -> bool,
) {
    for inst in func.all_insts().collect::<Vec<_>>() {
        for index in func.explicit_operands(inst).len()..func.operands(inst).len() {
            if func.operand(inst, index).as_reg() == Some(old.into()) && applies(func, inst) {
                func.set_reg(inst, index, new);
            }
        }
    }
}
