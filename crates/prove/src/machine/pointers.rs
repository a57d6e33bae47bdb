//! Which object each pointer of a function is based on, and which objects the function gives away.

use rllc_mir::{Function, Inst, Operand, Property, RegFlags, VReg, op};
use rllc_rules::formula::{Binding, Formula, Meaning};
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

#[derive(Default)]
pub struct Pointers {
    origins: FxHashMap<VReg, Origin>,
    /// The objects whose address is used for more than to access them.
    pub exposed: FxHashSet<usize>,
    /// Of the addresses of machine instructions.
    accesses: FxHashMap<Inst, Origin>,
}

/// Machine code does not say what a pointer is based on, so selected code takes its origins from
/// the generic code. They are guesses, which the proof checks at each access.
pub struct Guide<'a> {
    pub origins: FxHashMap<VReg, Origin>,
    pub meaning: &'a dyn Fn(Inst) -> Option<&'static Meaning>,
}

/// Whether an instruction does more with the base of its address than access memory through it.
fn reveals_base(meaning: &Meaning, base: usize) -> bool {
    let values = meaning.bindings.iter().filter_map(|binding| match binding {
        Binding::Value(value) => Some(value),
        Binding::Load { .. } => None,
    });
    let stored =
        meaning.store.iter().flat_map(|store| store.condition.iter().chain([&store.value]));
    let implicit = meaning.implicit_results.iter().map(|result| &result.1);
    let mut formulas = values.chain(stored).chain(implicit).chain(&meaning.results);
    formulas.any(|formula| formula.parts().contains(&&Formula::Variable(base)))
}

/// Whether all that a selected instruction does is to compute its one result.
fn only_computes(function: &Function, inst: Inst, guide: &Guide) -> bool {
    let is_live = |operand: &&Operand| {
        operand.as_reg_operand().is_some_and(|at| at.is_def() && !at.flags.contains(RegFlags::DEAD))
    };
    let is_plain = |meaning: &Meaning| !meaning.accesses_memory() && meaning.branch.is_none();
    (function.opcode(inst) == op::PHI || (guide.meaning)(inst).is_some_and(is_plain))
        && !function.operands(inst).iter().skip(1).any(|operand| is_live(&operand))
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
    pub fn new(
        function: &Function,
        object: impl Fn(Operand) -> Option<usize>,
        guide: Option<&Guide>,
    ) -> Pointers {
        let mut pointers = Pointers::default();
        let meaning = |inst| guide.and_then(|guide| (guide.meaning)(inst));
        let named = |inst| function.operands(inst).iter().find_map(|&operand| object(operand));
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
                None => match meaning(inst) {
                    Some(meaning) if meaning.accesses_memory() => Some(Origin::Unknown),
                    Some(_) if let Some(number) = named(inst) => Some(Origin::Object(number)),
                    Some(_) if function.operands(inst).len() > 1 => {
                        pointers.inherited(function, inst, &[1])
                    }
                    _ => pointers.inherited(function, inst, &bases(function, inst)),
                },
            };
            for reg in function.results(inst) {
                let found = guide.and_then(|guide| guide.origins.get(&reg).copied()).or(found);
                let old = pointers.origins.get(&reg).copied();
                if let Some(new) =
                    found.into_iter().chain(old).reduce(meet).filter(|&n| old != Some(n))
                {
                    pointers.origins.insert(reg, new);
                    pending.extend(function.users(reg));
                }
            }
        }
        for inst in function.all_insts() {
            let access = meaning(inst).filter(|meaning| meaning.accesses_memory());
            let base = access.and_then(|meaning| Some((meaning, meaning.base()?)));
            if let Some((_, index)) = base {
                let held = function.operand(inst, index).as_vreg().map(|reg| pointers.origin(reg));
                pointers
                    .accesses
                    .extend(named(inst).map(Origin::Object).or(held).map(|at| (inst, at)));
            }
            let base = base.filter(|&(meaning, index)| !reveals_base(meaning, index));
            let computes = guide.is_some_and(|guide| only_computes(function, inst, guide));
            pointers.note_exposed(function, inst, &object, base.map(|at| at.1), computes);
        }
        pointers
    }

    /// `None` while nothing is known of any operand.
    fn inherited(&self, function: &Function, inst: Inst, bases: &[usize]) -> Option<Origin> {
        let origin = |&index: &usize| match function.operand(inst, index).as_vreg() {
            Some(reg) if function.defs(reg).next().is_some() => self.origins.get(&reg).copied(),
            _ => Some(Origin::Unknown),
        };
        let unknown = bases.is_empty().then_some(Origin::Unknown);
        bases.iter().filter_map(origin).chain(unknown).reduce(meet)
    }

    /// A machine instruction may only access memory through its `base`, or only compute a result.
    fn note_exposed(
        &mut self,
        function: &Function,
        inst: Inst,
        object: impl Fn(Operand) -> Option<usize>,
        base: Option<usize>,
        computes: bool,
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
            let is_accessed = only_accesses(function, inst, index)
                || base == Some(index) && origin == Some(self.of_access(inst));
            if let Some(Origin::Object(number)) = origin
                && !((is_passed_on || computes) && result == origin || is_accessed)
            {
                self.exposed.insert(number);
            }
        }
    }

    pub fn of_access(&self, inst: Inst) -> Origin {
        self.accesses.get(&inst).copied().unwrap_or(Origin::Unknown)
    }

    pub fn origin(&self, reg: VReg) -> Origin {
        self.origins.get(&reg).copied().unwrap_or(Origin::Unknown)
    }
}

fn meet(a: Origin, b: Origin) -> Origin {
    if a == b { a } else { Origin::Unknown }
}
