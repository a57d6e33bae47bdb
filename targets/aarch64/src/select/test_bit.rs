//! TBZ and TBNZ: traces the tested bit back through instructions that only move or flip it.

use rllc_aarch64_facts::{class, op};
use rllc_mir::{Function, Operand, VReg};
use rllc_passes::MachineIRBuilder;
use rllc_passes::analysis::{constant_value, skip_copies};
use rllc_passes::select::emit;

use super::registers::move_to_class;

#[derive(Clone, Copy)]
struct BitTest {
    reg: VReg,
    bit: u32,
    if_set: bool,
}

impl BitTest {
    /// The same test on an operand of the register's definition, which then becomes dead.
    fn earlier(self, func: &Function) -> Option<BitTest> {
        let BitTest { bit, if_set, .. } = self;
        let result = skip_copies(func, self.reg);
        let def = func.def(result).filter(|_| func.has_one_use(result))?;
        let opcode = func.opcode(def);
        let with_constant = |source, constant| {
            Some((func.vreg(def, source), constant_value(func, func.vreg(def, constant))?))
        };
        let test = match opcode {
            op::G_ANYEXT | op::G_ZEXT | op::G_TRUNC => BitTest {
                reg: Some(func.vreg(def, 1)).filter(|&reg| func.has_one_use(reg))?,
                ..self
            },
            op::G_AND | op::G_XOR => {
                let (reg, mask) = with_constant(1, 2).or_else(|| with_constant(2, 1))?;
                match (opcode, mask.bit(bit.min(mask.width() - 1))) {
                    (op::G_AND, true) => BitTest { reg, ..self },
                    (op::G_AND, false) => return None,
                    (_, flips) => BitTest { reg, bit, if_set: if_set != flips },
                }
            }
            op::G_SHL | op::G_LSHR | op::G_ASHR => {
                let (reg, amount) = with_constant(1, 2)?;
                let width = func.ty(reg).bits();
                let (from, amount) = (i64::from(bit), amount.to_i64()?);
                let bit = match opcode {
                    op::G_SHL => from.checked_sub(amount).filter(|_| amount >= 0)?,
                    op::G_LSHR => from.checked_add(amount)?,
                    _ => (from.wrapping_add(amount) as u64).min(u64::from(width) - 1) as i64,
                };
                let bit = u32::try_from(bit).ok()?;
                BitTest { reg, bit, if_set }
            }
            _ => return None,
        };
        // The bits that a `G_ANYEXT` adds are undefined, so any bit can be tested in their place.
        let ty = func.ty(test.reg);
        (ty.bits() <= 64 && !ty.is_vector() && (test.bit < ty.bits() || opcode == op::G_ANYEXT))
            .then_some(test)
    }
}

pub fn branch_on_bit(
    b: &mut MachineIRBuilder<'_>,
    reg: VReg,
    bit: i64,
    if_set: bool,
    target: Operand,
) {
    let mut test = BitTest { reg, bit: bit as u32, if_set };
    while let Some(earlier) = test.earlier(b.func) {
        test = earlier;
    }
    let (class, opcode) = match (test.bit < 32, test.if_set) {
        (true, false) => (class::GPR32, op::TBZW),
        (true, true) => (class::GPR32, op::TBNZW),
        (false, false) => (class::GPR64, op::TBZX),
        (false, true) => (class::GPR64, op::TBNZX),
    };
    let tested = move_to_class(b, test.reg, class);
    emit(b, opcode, &[], &[tested.into(), i64::from(test.bit).into(), target]);
    b.erase_root();
}
