//! Puts a variable that is assigned in several blocks into SSA form.
//!
//! Every block on the way back from a read to the assignments gets a tentative PHI. Those that
//! merge only one value are dropped (Aycock and Horspool), and the rest are built.

use rllc_mir::{Block, Constraint, Function, InstFlags, Operand, Type, VReg, op};
use rustc_hash::FxHashMap;

#[doc(alias = "MachineSSAUpdater")]
pub struct SsaUpdater {
    ty: Type,
    constraint: Constraint,
    at_end: FxHashMap<Block, VReg>,
    at_start: FxHashMap<Block, VReg>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Value {
    Known(VReg),
    /// Whatever the variable holds at the start of this block.
    Entering(Block),
}

/// The tentative PHIs that were dropped, each with the value that stands for it.
type Dropped = FxHashMap<Block, Value>;

impl SsaUpdater {
    /// New registers get the type and class of `model`.
    pub fn new(func: &Function, model: VReg) -> SsaUpdater {
        let (at_end, at_start) = Default::default();
        SsaUpdater { ty: func.ty(model), constraint: func.constraint(model), at_end, at_start }
    }

    /// All assignments must be given before the first read.
    #[doc(alias = "AddAvailableValue")]
    pub fn assign(&mut self, block: Block, value: VReg) {
        self.at_end.insert(block, value);
    }

    /// The variable's value before any assignment in `block`.
    #[doc(alias = "GetValueInMiddleOfBlock")]
    pub fn read(&mut self, func: &mut Function, block: Block) -> VReg {
        let open = self.open_blocks(func, block);
        let dropped = self.drop_trivial_phis(func, &open);
        let kept: Vec<Block> =
            open.iter().copied().filter(|it| !dropped.contains_key(it)).collect();
        for &each in &kept {
            self.at_start.insert(each, func.new_constrained_vreg(self.ty, self.constraint));
        }
        for &each in &open {
            let (Value::Known(value), true) =
                (self.resolve(Value::Entering(each), &dropped), dropped.contains_key(&each))
            else {
                continue;
            };
            self.at_start.insert(each, value);
        }
        kept.into_iter().for_each(|each| self.define(func, each));
        self.at_start[&block]
    }

    /// The blocks whose value on entry is needed and not known yet, predecessors first.
    fn open_blocks(&self, func: &Function, block: Block) -> Vec<Block> {
        let (mut order, mut seen) = (Vec::new(), rustc_hash::FxHashSet::from_iter([block]));
        let mut path = Vec::new();
        if !self.at_start.contains_key(&block) {
            path.push((block, func.predecessors(block).iter()));
        }
        while let Some((current, sources)) = path.last_mut() {
            let is_known = |it| self.at_end.contains_key(it) || self.at_start.contains_key(it);
            match sources.find(|&from| !is_known(from) && seen.insert(*from)) {
                Some(&from) => path.push((from, func.predecessors(from).iter())),
                None => {
                    order.push(*current);
                    path.pop();
                }
            }
        }
        order
    }

    fn drop_trivial_phis(&self, func: &Function, open: &[Block]) -> Dropped {
        let mut dropped = Dropped::default();
        loop {
            let before = dropped.len();
            for &block in open {
                if dropped.contains_key(&block) {
                    continue;
                }
                let mut inputs = (func.predecessors(block).iter())
                    .map(|&from| self.resolve(self.leaving(from), &dropped))
                    .filter(|&value| value != Value::Entering(block));
                if let Some(first) = inputs.next()
                    && inputs.all(|value| value == first)
                {
                    dropped.insert(block, first);
                }
            }
            if dropped.len() == before {
                return dropped;
            }
        }
    }

    fn leaving(&self, block: Block) -> Value {
        self.at_end.get(&block).map_or(Value::Entering(block), |&value| Value::Known(value))
    }

    fn resolve(&self, mut value: Value, dropped: &Dropped) -> Value {
        while let Value::Entering(block) = value {
            match (self.at_start.get(&block), dropped.get(&block)) {
                (Some(&known), _) => return Value::Known(known),
                (None, Some(&other)) => value = other,
                (None, None) => break,
            }
        }
        value
    }

    /// Builds the PHI of `block`, or an undefined value if nothing leads there.
    fn define(&self, func: &mut Function, block: Block) {
        let mut operands = vec![Operand::def(self.at_start[&block])];
        for from in func.predecessors(block) {
            let value = self.at_end.get(from).unwrap_or_else(|| &self.at_start[from]);
            operands.extend([Operand::from(*value), Operand::from(*from)]);
        }
        let (opcode, position) = match operands.len() {
            1 if self.at_end.contains_key(&block) => {
                (op::IMPLICIT_DEF, func.before_terminators(block))
            }
            1 => (op::IMPLICIT_DEF, func.after_phis(block)),
            _ => (op::PHI, func.block_start(block)),
        };
        func.insert(position, opcode, &operands, InstFlags::empty());
    }
}
