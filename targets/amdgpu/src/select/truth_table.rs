//! V_BITOP3, which computes any bitwise function of three operands from its truth table.

use rllc_amdgpu_facts::op;
use rllc_mir::{Function, Inst, Opcode, Type, VReg};
use rllc_passes::analysis::{direct_constant, skip_copies};
use smallvec::SmallVec;

/// The truth tables of the three operands themselves.
const COLUMNS: [u8; 3] = [0xf0, 0xcc, 0xaa];
/// Bounds the search, which a long chain over the same three values would otherwise follow to its
/// end.
const MAX_OPERATIONS: usize = 32;

#[derive(Clone, Default)]
struct TruthTable {
    sources: SmallVec<[VReg; 3]>,
    /// How many instructions it stands for.
    operations: usize,
}

fn logic(func: &Function, value: VReg) -> Option<(Opcode, [VReg; 2])> {
    let def = func.def(value)?;
    let input = |index| skip_copies(func, func.vreg(def, index));
    matches!(func.opcode(def), op::G_AND | op::G_OR | op::G_XOR)
        .then(|| (func.opcode(def), [input(1), input(2)]))
}

/// The truth table of a constant that is all zeros or all ones.
fn uniform(func: &Function, value: VReg) -> Option<u8> {
    let constant = direct_constant(func, value)?;
    if constant.is_zero() { Some(0) } else { constant.is_all_ones().then_some(0xff) }
}

impl TruthTable {
    /// Adds `input` to the sources, replacing `result`, which is computed from it, if that is one.
    /// False if there is no room.
    fn admit(&mut self, func: &Function, input: VReg, result: VReg) -> bool {
        if uniform(func, input).is_some() {
            return true;
        }
        match self.sources.iter().position(|&source| source == input || source == result) {
            Some(place) => self.sources[place] = input,
            None if self.sources.len() < COLUMNS.len() => self.sources.push(input),
            None => {
                return logic(func, input).is_some_and(|(opcode, [x, y])| {
                    opcode == op::G_XOR
                        && uniform(func, y) == Some(0xff)
                        && self.sources.contains(&x)
                });
            }
        }
        true
    }

    /// Folds in the definition of `value` and its operands, depth first, while three sources
    /// suffice.
    fn absorb(&mut self, func: &Function, value: VReg) {
        let mut pending = vec![value];
        while let Some(value) = pending.pop().filter(|_| self.operations < MAX_OPERATIONS) {
            let Some((_, inputs)) = logic(func, value) else { continue };
            let mut wider = self.clone();
            if inputs.iter().all(|&input| wider.admit(func, input, value)) {
                *self = TruthTable { operations: self.operations + 1, ..wider };
                pending.extend(inputs.into_iter().rev());
            }
        }
    }

    /// `None` if `value` depends on more than the sources.
    fn evaluate(&self, func: &Function, value: VReg, budget: &mut usize) -> Option<u8> {
        let place = self.sources.iter().position(|&source| source == value);
        place.map(|place| COLUMNS[place]).or_else(|| uniform(func, value)).or_else(|| {
            *budget = budget.checked_sub(1)?;
            let (opcode, [x, y]) = logic(func, value)?;
            let (x, y) = (self.evaluate(func, x, budget)?, self.evaluate(func, y, budget)?);
            Some(match opcode {
                op::G_AND => x & y,
                op::G_OR => x | y,
                _ => x ^ y,
            })
        })
    }
}

/// Whether it and one of its inputs make V_XOR3, V_OR3 or V_AND_OR.
fn is_fused_pair(func: &Function, inst: Inst) -> bool {
    func.inputs(inst).filter_map(|input| func.def(input)).any(|inner| {
        matches!(
            (func.opcode(inst), func.opcode(inner)),
            (op::G_XOR, op::G_XOR) | (op::G_OR, op::G_OR | op::G_AND)
        )
    })
}

pub fn truth_table(func: &Function, result: VReg) -> Option<(VReg, VReg, VReg, i64)> {
    let mut found = TruthTable::default();
    found.absorb(func, result);
    let is_worthwhile = match (func.ty(result), found.operations) {
        (Type::S32, 2) => !is_fused_pair(func, func.def(result)?),
        (Type::S32, operations) => operations >= 4,
        (Type::S16, operations) => operations >= 4,
        _ => false,
    };
    if !is_worthwhile || found.sources.is_empty() {
        return None;
    }
    let table = found.evaluate(func, result, &mut (2 * MAX_OPERATIONS))?;
    let source = |place| *found.sources.get(place).unwrap_or(&found.sources[0]);
    Some((source(0), source(1), source(2), table.into()))
}
