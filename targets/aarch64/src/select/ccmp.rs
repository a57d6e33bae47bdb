//! Trees of AND and OR over compares, as chains of CCMP and FCCMP.
//!
//! A conditional compare runs if a condition code holds, and otherwise sets NZCV so that its own
//! test fails, so a chain computes a conjunction. A disjunction is the negated conjunction of its
//! negated sides. A compare is negated by inverting its predicate; anything else only by inverting
//! the code at its end, which works only if nothing precedes it in the chain.

use rllc_aarch64_facts::op;
use rllc_mir::{Function, Inst, Operand, Predicate, VReg};
use rllc_passes::MachineIRBuilder;
use rllc_passes::select::emit;

use super::cond_code::CondCode;
use super::conditions::{code_of, predicate_of, set_flags_by};
use super::operands::known_number;
use crate::rules::{FOLDING_COMPARES, PLAIN_COMPARES};

const DEPTH_LIMIT: u32 = 6;

pub struct Conjunction {
    node: Node,
    /// Whether inverting predicates is enough to negate it.
    is_negatable: bool,
    must_lead: bool,
}

enum Node {
    Compare(Inst, Predicate),
    /// The sides are in the order that they are emitted.
    And(Box<[Conjunction; 2]>),
    Or(Box<[Conjunction; 2]>),
}

impl Conjunction {
    pub fn of(func: &Function, condition: VReg) -> Option<Conjunction> {
        Conjunction::parse(func, condition, false, 0)
    }

    fn parse(func: &Function, value: VReg, is_under_or: bool, depth: u32) -> Option<Conjunction> {
        let def = func.def(value).filter(|_| func.has_one_use(value))?;
        if let Some(predicate) = predicate_of(func, def) {
            let is_testable =
                CondCode::of(predicate).is_some() || CondCode::both(predicate).is_some();
            let node = Node::Compare(def, predicate);
            return is_testable.then_some(Conjunction {
                node,
                is_negatable: true,
                must_lead: false,
            });
        }
        let is_or = func.opcode(def) == op::G_OR;
        if depth > DEPTH_LIMIT || !is_or && func.opcode(def) != op::G_AND {
            return None;
        }
        let side = |index| Conjunction::parse(func, func.vreg(def, index), is_or, depth + 1);
        let mut sides = [side(2)?, side(1)?];
        if sides[1].must_lead || is_or && !sides[1].is_negatable {
            sides.swap(0, 1);
        }
        let [first, second] = &sides;
        if second.must_lead || is_or && !second.is_negatable {
            return None;
        }
        let is_negatable = is_or && is_under_or && first.is_negatable;
        let must_lead = if is_or { !is_negatable } else { first.must_lead };
        let node = if is_or { Node::Or(sides.into()) } else { Node::And(sides.into()) };
        Some(Conjunction { node, is_negatable, must_lead })
    }

    /// Sets NZCV, and gives the condition code that holds if the condition does.
    pub fn emit(&self, b: &mut MachineIRBuilder<'_>) -> CondCode {
        self.append(b, None, false)
    }

    /// Continues a chain that has so far ended in `guard`.
    fn append(
        &self,
        b: &mut MachineIRBuilder<'_>,
        guard: Option<CondCode>,
        negate: bool,
    ) -> CondCode {
        match &self.node {
            &Node::Compare(compare, predicate) => {
                let predicate = if negate { predicate.inverse() } else { predicate };
                append_compare(b, compare, predicate, guard)
            }
            Node::And(sides) => {
                let first = sides[0].append(b, guard, false);
                sides[1].append(b, Some(first), false)
            }
            Node::Or(sides) => {
                let first = sides[0].append(b, guard, sides[0].is_negatable);
                let not_first = if sides[0].is_negatable { first } else { !first };
                let neither = sides[1].append(b, Some(not_first), true);
                if negate { neither } else { !neither }
            }
        }
    }
}

fn append_compare(
    b: &mut MachineIRBuilder<'_>,
    compare: Inst,
    predicate: Predicate,
    mut guard: Option<CondCode>,
) -> CondCode {
    let (codes, rules) = match CondCode::both(predicate) {
        Some(codes) => (codes.map(Some), &FOLDING_COMPARES),
        None => ([code_of(b.func, compare, predicate), None], &PLAIN_COMPARES),
    };
    for code in codes.into_iter().flatten() {
        match guard.replace(code) {
            Some(guard) => compare_if(b, compare, guard, code),
            None => set_flags_by(b, compare, rules),
        }
    }
    guard.expect("parsing accepts only predicates that have codes")
}

/// Emits a CCMP that compares if `guard` holds, and otherwise sets NZCV so that `code` fails.
fn compare_if(b: &mut MachineIRBuilder<'_>, compare: Inst, guard: CondCode, code: CondCode) {
    let (left, right) = (b.func.vreg(compare, 2), b.func.vreg(compare, 3));
    let bits = b.func.ty(left).bits();
    let by_width = |word, doubleword| if bits == 32 { word } else { doubleword };
    let (opcode, right): (_, Operand) = match (b.func.opcode(compare), known_number(b.func, right))
    {
        (op::G_FCMP, _) if bits == 16 => (op::FCCMPHrr, right.into()),
        (op::G_FCMP, _) => (by_width(op::FCCMPSrr, op::FCCMPDrr), right.into()),
        (_, Some(value @ 0..32)) => (by_width(op::CCMPWi, op::CCMPXi), value.into()),
        (_, Some(value @ -31..0)) => (by_width(op::CCMNWi, op::CCMNXi), (-value).into()),
        _ => (by_width(op::CCMPWr, op::CCMPXr), right.into()),
    };
    emit(b, opcode, &[], &[left.into(), right, (!code).satisfying_flags().into(), guard.into()]);
}
