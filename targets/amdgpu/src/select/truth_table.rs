//! V_BITOP3, which computes any bitwise function of three operands from its truth table.

use rllc_amdgpu_facts::{bank, class, feature, op};
use rllc_mir::{Inst, Opcode, Operand, Type, VReg};
use rllc_passes::Context;
use smallvec::SmallVec;

use super::registers::has_true16;

/// The truth tables of the three operands themselves.
const COLUMNS: [u8; 3] = [0xf0, 0xcc, 0xaa];
/// Bounds the search, which a long chain over the same three values would never leave.
const MAX_OPERATIONS: usize = 32;

#[derive(Clone, Default)]
pub struct TruthTable {
    sources: SmallVec<[VReg; 3]>,
    /// How many instructions it stands for.
    operations: usize,
    table: u8,
}

fn logic(cx: &Context<'_>, value: VReg) -> Option<(Opcode, [VReg; 2])> {
    let def = cx.def(value)?;
    let input = |index| cx.skip_copies(cx.vreg(def, index));
    matches!(cx.opcode(def), op::G_AND | op::G_OR | op::G_XOR)
        .then(|| (cx.opcode(def), [input(1), input(2)]))
}

/// The table of a constant that has all its bits alike.
fn uniform(cx: &Context<'_>, value: VReg) -> Option<u8> {
    let constant = cx.direct_constant(value)?;
    if constant.is_zero() { Some(0) } else { constant.is_all_ones().then_some(0xff) }
}

impl TruthTable {
    /// Makes room for `input`, in the place of the `result` that is computed from it if possible.
    fn admit(&mut self, cx: &Context<'_>, input: VReg, result: VReg) -> bool {
        if uniform(cx, input).is_some() {
            return true;
        }
        match self.sources.iter().position(|&source| source == input || source == result) {
            Some(place) => self.sources[place] = input,
            None if self.sources.len() < COLUMNS.len() => self.sources.push(input),
            None => {
                return logic(cx, input).is_some_and(|(opcode, [x, y])| {
                    opcode == op::G_XOR && uniform(cx, y) == Some(0xff) && self.sources.contains(&x)
                });
            }
        }
        true
    }

    /// Takes in the definition of `value` and those above it, depth first, while three sources do.
    fn absorb(&mut self, cx: &Context<'_>, value: VReg) {
        let mut pending = vec![value];
        while let Some(value) = pending.pop().filter(|_| self.operations < MAX_OPERATIONS) {
            let Some((_, inputs)) = logic(cx, value) else { continue };
            let mut wider = self.clone();
            if inputs.iter().all(|&input| wider.admit(cx, input, value)) {
                *self = TruthTable { operations: self.operations + 1, ..wider };
                pending.extend(inputs.into_iter().rev());
            }
        }
    }

    /// `None` if `value` depends on more than the sources.
    fn evaluate(&self, cx: &Context<'_>, value: VReg, budget: &mut usize) -> Option<u8> {
        let place = self.sources.iter().position(|&source| source == value);
        place.map(|place| COLUMNS[place]).or_else(|| uniform(cx, value)).or_else(|| {
            *budget = budget.checked_sub(1)?;
            let (opcode, [x, y]) = logic(cx, value)?;
            let (x, y) = (self.evaluate(cx, x, budget)?, self.evaluate(cx, y, budget)?);
            Some(match opcode {
                op::G_AND => x & y,
                op::G_OR => x | y,
                _ => x ^ y,
            })
        })
    }
}

/// Whether it and one of its inputs make V_XOR3, V_OR3 or V_AND_OR.
fn is_fused_pair(cx: &Context<'_>, inst: Inst) -> bool {
    cx.inputs(inst).filter_map(|input| cx.def(input)).any(|inner| {
        matches!(
            (cx.opcode(inst), cx.opcode(inner)),
            (op::G_XOR, op::G_XOR) | (op::G_OR, op::G_OR | op::G_AND)
        )
    })
}

pub fn truth_table(cx: &Context<'_>, result: VReg) -> Option<TruthTable> {
    let mut found = TruthTable::default();
    found.absorb(cx, result);
    let is_worthwhile = match (cx.ty(result), found.operations) {
        (Type::S32, 2) => !is_fused_pair(cx, cx.def(result)?),
        (Type::S32, operations) => operations >= 4,
        (Type::S16, operations) => operations >= 4 && !has_true16(cx),
        _ => false,
    };
    if !is_worthwhile || found.sources.is_empty() {
        return None;
    }
    found.table = found.evaluate(cx, result, &mut (2 * MAX_OPERATIONS))?;
    Some(found)
}

pub fn look_up(cx: &mut Context<'_>, result: VReg, found: &TruthTable) {
    let mut bus = if cx.subtarget.has(feature::GFX10_INSTS) { 2 } else { 1 };
    let mut sources = found.sources.clone();
    for source in &mut sources {
        if cx.bank(*source) == Some(bank::SGPR) {
            if bus == 0 {
                *source = cx.build(op::COPY, class::VGPR_32, &[(*source).into()]);
            } else {
                bus -= 1;
            }
        }
    }
    let [x, y, z] =
        [0, 1, 2].map(|place| Operand::from(*sources.get(place).unwrap_or(&sources[0])));
    let (table, none) = (i64::from(found.table).into(), Operand::from(0));
    if cx.ty(result) == Type::S32 {
        cx.emit(op::V_BITOP3_B32_e64, &[result.into()], &[x, y, z, table]);
    } else {
        let opcode = if cx.subtarget.has(feature::TRUE16) {
            op::V_BITOP3_B16_gfx1250_fake16_e64
        } else {
            op::V_BITOP3_B16_e64
        };
        cx.emit(opcode, &[result.into()], &[none, x, none, y, none, z, table, none]);
    }
    cx.erase_root();
}
