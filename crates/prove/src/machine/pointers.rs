//! Which object each pointer of a function is based on, and which objects the function gives away.

use rllc_mir::{Function, Inst, Operand, Property, VReg, op};
use rustc_hash::{FxHashMap, FxHashSet};

/// What a pointer is *based on*, in LangRef's sense.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Origin {
    /// The one with this number in the [layout](super::layout::Layout).
    Object(usize),
    /// The caller made it, so it leads to no stack object of the function.
    Argument,
    /// It may lead to all but the function's private objects.
    Unknown,
    /// Only the address counts, as in a run on constants.
    Irrelevant,
}

pub struct Pointers {
    origins: FxHashMap<VReg, Origin>,
    /// The objects whose address is used for more than to access them.
    pub exposed: FxHashSet<usize>,
}

/// The operand that stands for the address which `inst` computes, if it is a symbol's.
pub fn symbol_operand(function: &Function, inst: Inst) -> Option<Operand> {
    match function.opcode(inst) {
        op::G_FRAME_INDEX | op::G_GLOBAL_VALUE | op::G_CONSTANT_POOL => {
            let symbol = function.operand(inst, 1);
            (symbol.target_flags() == 0).then_some(symbol)
        }
        _ => function.subtarget.target.symbol_address(function, inst),
    }
}

/// The operands that an instruction passes on, perhaps moved, as its result.
fn bases(function: &Function, inst: Inst) -> Vec<usize> {
    match function.opcode(inst) {
        op::COPY | op::G_PTR_ADD | op::G_PTRMASK | op::G_ASSERT_ALIGN => vec![1],
        op::G_SELECT => vec![2, 3],
        op::G_PHI => (1..function.operands(inst).len()).step_by(2).collect(),
        _ => Vec::new(),
    }
}

/// Whether `inst` does nothing with this operand but access memory through it.
fn only_accesses(function: &Function, inst: Inst, index: usize) -> bool {
    let has_semantics = !function.memory(inst).is_empty();
    match function.opcode(inst) {
        op::LIFETIME_START | op::LIFETIME_END => true,
        op::G_LOAD | op::G_SEXTLOAD | op::G_ZEXTLOAD | op::G_STORE => has_semantics && index == 1,
        op::G_MEMCPY | op::G_MEMCPY_INLINE | op::G_MEMMOVE => has_semantics && index <= 1,
        op::G_MEMSET | op::G_BZERO => has_semantics && index == 0,
        opcode if super::atomics::is_update(opcode) => {
            has_semantics && index == function.def_count(inst)
        }
        _ => function.is_debug(inst),
    }
}

impl Pointers {
    /// `object` gives the number of what a symbol stands for.
    pub fn new(function: &Function, object: impl Fn(Operand) -> Option<usize>) -> Pointers {
        let mut pointers =
            Pointers { origins: FxHashMap::default(), exposed: FxHashSet::default() };
        let sets_register = |inst| {
            let is_physical = |o: &Operand| o.is_def() && o.as_vreg().is_none();
            function.operands(inst).iter().any(is_physical)
                || function.info(inst).is(Property::Call)
        };
        let entry = function.blocks().first().filter(|&&at| function.predecessors(at).is_empty());
        let entry = entry.into_iter().flat_map(|&block| function.insts(block));
        let prologue: FxHashSet<Inst> = entry.take_while(|&inst| !sets_register(inst)).collect();
        let mut pending: Vec<Inst> = function.all_insts().collect();
        pending.reverse();
        while let Some(inst) = pending.pop() {
            let is_argument = function.opcode(inst) == op::COPY
                && prologue.contains(&inst)
                && (function.operand(inst, 1).as_reg().and_then(|reg| reg.as_physical()))
                    .is_some_and(|register| !function.facts().is_reserved_by_default(register));
            let found = match symbol_operand(function, inst).and_then(&object) {
                Some(number) => Some(Origin::Object(number)),
                None if is_argument => Some(Origin::Argument),
                None => pointers.inherited(function, inst),
            };
            for reg in function.results(inst) {
                let old = pointers.origins.get(&reg).copied();
                if let Some(new) =
                    found.into_iter().chain(old).reduce(meet).filter(|&n| old != Some(n))
                {
                    pointers.origins.insert(reg, new);
                    pending.extend(function.users(reg));
                }
            }
        }
        function.all_insts().for_each(|inst| pointers.note_exposed(function, inst, &object));
        pointers
    }

    /// `None` while nothing is known of any operand.
    fn inherited(&self, function: &Function, inst: Inst) -> Option<Origin> {
        let bases = bases(function, inst);
        let origin = |&index: &usize| match function.operand(inst, index).as_vreg() {
            Some(reg) if function.defs(reg).next().is_some() => self.origins.get(&reg).copied(),
            _ => Some(Origin::Unknown),
        };
        let unknown = bases.is_empty().then_some(Origin::Unknown);
        bases.iter().filter_map(origin).chain(unknown).reduce(meet)
    }

    fn note_exposed(
        &mut self,
        function: &Function,
        inst: Inst,
        object: impl Fn(Operand) -> Option<usize>,
    ) {
        let result = function.operands(inst).first().and_then(|operand| operand.as_vreg());
        let result = result.map(|reg| self.origin(reg));
        for (index, &operand) in function.operands(inst).iter().enumerate() {
            let (origin, is_passed_on) = match operand.as_vreg() {
                Some(_) if operand.is_def() => continue,
                Some(reg) => (Some(self.origin(reg)), bases(function, inst).contains(&index)),
                None => (
                    object(operand).map(Origin::Object),
                    function.opcode(inst) == op::G_FRAME_INDEX,
                ),
            };
            if let Some(Origin::Object(number)) = origin
                && !(is_passed_on && result == origin || only_accesses(function, inst, index))
            {
                self.exposed.insert(number);
            }
        }
    }

    pub fn origin(&self, reg: VReg) -> Origin {
        self.origins.get(&reg).copied().unwrap_or(Origin::Unknown)
    }
}

fn meet(a: Origin, b: Origin) -> Origin {
    if a == b { a } else { Origin::Unknown }
}
