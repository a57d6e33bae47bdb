//! Operands of packed (VOP3P) instructions, whose modifiers can swap, repeat or negate the halves
//! of a register.

use rllc_amdgpu_facts::{bank, feature, op};
use rllc_mir::{Function, VReg};
use rllc_passes::analysis::def_if;

use super::modifiers::{NEG, NEG_HI, OP_SEL, OP_SEL_HI, shifts_by_half};

/// How many instructions are looked through, as in llc.
const MAX_STEPS: usize = 4;

/// Where a lane comes from.
#[derive(Clone, Copy)]
struct Origin {
    register: VReg,
    is_upper: bool,
    is_negated: bool,
}

impl Origin {
    /// The same lane, which has `bits`, one instruction earlier.
    fn earlier(self, func: &Function, bits: u32) -> Option<Origin> {
        let def = func.def(self.register)?;
        let register = func.inputs(def).next()?;
        let (from, to) = (func.ty(register), func.ty(self.register));
        let splits_pair = from.bits() == 2 * bits && to.bits() == bits;
        let (is_upper, negates) = match func.opcode(def) {
            op::COPY | op::G_BITCAST if from.bits() == to.bits() => (self.is_upper, false),
            op::G_FNEG if to.element_bits() >= bits => {
                (self.is_upper, self.is_upper || to.element_bits() == bits)
            }
            op::G_TRUNC if splits_pair && from.is_scalar() => (false, false),
            op::G_UNMERGE_VALUES if splits_pair => (func.vreg(def, 1) == self.register, false),
            op::G_LSHR if !self.is_upper && to.bits() > bits && shifts_by_half(func, def) => {
                (true, false)
            }
            op::G_SHL if self.is_upper && shifts_by_half(func, def) => (false, false),
            _ => return None,
        };
        Some(Origin { register, is_upper, is_negated: self.is_negated != negates })
    }

    /// `register` itself, and then each earlier place of its lower or upper lane.
    fn trace(func: &Function, register: VReg, is_upper: bool, bits: u32) -> Origins {
        let start = Origin { register, is_upper, is_negated: false };
        let all = std::iter::successors(Some(start), |origin| origin.earlier(func, bits));
        all.take(1 + MAX_STEPS).collect()
    }
}

type Origins = smallvec::SmallVec<[Origin; 1 + MAX_STEPS]>;

/// The earliest register of `bits`-wide halves that holds both lanes.
fn common_origin(func: &Function, lanes: [Origins; 2], bits: u32) -> Option<[Origin; 2]> {
    let [firsts, seconds] = lanes;
    let mut pairs = seconds.iter().rev().filter(|lane| func.ty(lane.register).bits() == 2 * bits);
    pairs.find_map(|&second| {
        Some([*firsts.iter().find(|first| first.register == second.register)?, second])
    })
}

/// The modifiers that make two lanes from their register.
fn modifiers([first, second]: [Origin; 2]) -> i64 {
    i64::from(first.is_negated) * NEG
        + i64::from(second.is_negated) * NEG_HI
        + i64::from(first.is_upper) * OP_SEL
        + i64::from(second.is_upper) * OP_SEL_HI
}

fn find_lanes(func: &Function, pair: VReg, may_rearrange: bool) -> Option<(VReg, i64)> {
    let bits = func.ty(pair).element_bits();
    let in_place = [false, true].map(|is_upper| {
        let mut origins = Origin::trace(func, pair, is_upper, bits);
        let stayed = origins.iter().take_while(|origin| origin.is_upper == is_upper).count();
        origins.truncate(stayed);
        origins
    });
    let whole = common_origin(func, in_place, bits)?;
    let rearranged = || {
        let build = def_if(func, whole[0].register, op::G_BUILD_VECTOR)
            .filter(|&build| may_rearrange && func.ty(func.vreg(build, 1)).bits() == bits)?;
        let lanes = [1, 2].map(|lane| Origin::trace(func, func.vreg(build, lane), false, bits));
        let lanes = common_origin(func, lanes, bits)?;
        Some((lanes[0].register, modifiers(lanes) ^ modifiers(whole) & (NEG | NEG_HI)))
    };
    let (source, modifiers) = rearranged().unwrap_or((whole[0].register, modifiers(whole)));
    // A copy from an SGPR stays, since it keeps the operand off the constant bus.
    let is_copied =
        def_if(func, pair, op::COPY).and_then(|copy| func.inputs(copy).next()) == Some(source);
    let leaves_bank = func.bank(source) != func.bank(pair) && func.bank(source) != Some(bank::VGPR);
    (!(is_copied && leaves_bank)).then_some((source, modifiers))
}

pub fn lanes_of(func: &Function, pair: VReg) -> (VReg, i64) {
    find_lanes(func, pair, true).unwrap_or((pair, OP_SEL_HI))
}

pub fn dot_lanes_of(func: &Function, pair: VReg) -> (VReg, i64) {
    let has_hazard =
        func.subtarget.has(feature::GFX940_INSTS) || func.subtarget.has(feature::GFX11_INSTS);
    find_lanes(func, pair, !has_hazard).unwrap_or((pair, OP_SEL_HI))
}
