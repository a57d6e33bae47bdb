//! Cuts a few instructions out of a function, as a function of their own.

use std::fmt::Write;

use indexmap::IndexSet;
use rllc_mir::{
    Extras, Function, Inst, MemOperand, MemSource, Operand, PhysReg, Properties, VReg, print,
};

/// A slice is a list of instructions, each after those that it reads. The last is its root.
pub struct Slicer {
    /// Without its references to the IR.
    function: Function,
}

impl Slicer {
    pub fn new(function: &Function) -> Slicer {
        let mut function = function.clone();
        for inst in function.all_insts().collect::<Vec<_>>() {
            let plain = |access: &MemOperand| MemOperand {
                address_space: access.address_space,
                ordering: access.ordering,
                failure_ordering: access.failure_ordering,
                sync_scope: access.sync_scope,
                ..MemOperand::new(access.flags, access.ty, MemSource::Unknown, access.align())
            };
            let accesses: Vec<MemOperand> = function.memory(inst).iter().map(plain).collect();
            function.set_memory(inst, &accesses);
            function.set_extras(inst, Extras::default());
        }
        Slicer { function }
    }

    /// Whether it means the same without the rest of the function and of the module.
    fn stands_alone(&self, inst: Inst) -> bool {
        let func = &self.function;
        let is_plain = |&operand: &Operand| match operand {
            Operand::Reg(_) => operand.as_vreg().is_some(),
            Operand::Imm(_) | Operand::Predicate(_) | Operand::Intrinsic(_) => true,
            _ => {
                func.int(operand).is_some()
                    || func.float(operand).is_some()
                    || func.shuffle_mask(operand).is_some()
            }
        };
        func.operands(inst).iter().all(is_plain)
    }

    /// `root` and the definitions within `depth` steps of it. Constants do not count as a step.
    pub fn slice(&self, root: Inst, depth: usize) -> Vec<Inst> {
        let is_near = |inst: Inst, distance: usize| {
            distance <= depth || self.function.inputs(inst).next().is_none()
        };
        let mut slice = IndexSet::new();
        self.gather(root, 0, &is_near, &mut slice);
        slice.into_iter().collect()
    }

    /// What is left of a slice when the results of `dropped` become inputs.
    pub fn without(&self, slice: &[Inst], dropped: Inst) -> Vec<Inst> {
        let mut smaller = IndexSet::new();
        if let Some(&root) = slice.last() {
            self.gather(root, 0, &|inst, _| inst != dropped && slice.contains(&inst), &mut smaller);
        }
        smaller.into_iter().collect()
    }

    fn gather(
        &self,
        inst: Inst,
        distance: usize,
        is_wanted: &dyn Fn(Inst, usize) -> bool,
        slice: &mut IndexSet<Inst>,
    ) {
        let func = &self.function;
        for def in func.inputs(inst).filter_map(|input| func.def(input)) {
            if !slice.contains(&def) && self.stands_alone(def) && is_wanted(def, distance + 1) {
                self.gather(def, distance + 1, is_wanted, slice);
            }
        }
        slice.insert(inst);
    }

    /// A function that copies the slice's inputs from physical registers, and gives the root's
    /// results to a `FAKE_USE`.
    pub fn document(&self, slice: &[Inst]) -> Option<String> {
        let func = &self.function;
        let root = *slice.last().filter(|&&root| self.stands_alone(root))?;
        // A definition may have been reached by a short way after its user was by a long one.
        let mut ordered = IndexSet::new();
        self.gather(root, 0, &|inst, _| slice.contains(&inst), &mut ordered);
        let is_input = |&reg: &VReg| func.def(reg).is_none_or(|def| !ordered.contains(&def));
        let inputs: IndexSet<VReg> =
            ordered.iter().flat_map(|&inst| func.inputs(inst)).filter(is_input).collect();
        let (mut lines, mut taken) = (Vec::new(), Vec::new());
        for input in inputs {
            lines.extend(self.define_input(input, &mut taken)?);
        }
        lines.extend(ordered.iter().map(|&inst| print::instruction(func, inst)));
        lines.extend(
            func.results(root).map(|reg| format!("FAKE_USE {}", print::register(func, reg))),
        );
        let mut text = format!("name: '{}'\n", func.name.replace('\'', "''"));
        for (key, property) in [
            ("legalized", Properties::LEGALIZED),
            ("regBankSelected", Properties::REG_BANK_SELECTED),
        ] {
            _ = writeln!(text, "{key}: {}", func.properties.contains(property));
        }
        Some(format!("{text}body: |\n  bb.0:\n    {}\n", lines.join("\n    ")))
    }

    /// The lines that copy `input` from a register which overlaps none of those `taken`.
    fn define_input(&self, input: VReg, taken: &mut Vec<PhysReg>) -> Option<Vec<String>> {
        let (func, facts) = (&self.function, self.function.facts());
        let (ty, bank) = (func.ty(input), func.bank(input));
        let fits = |&class: &_| {
            let (info, home) = (facts.class(class), facts.bank_of_class(class));
            info.is_allocatable()
                && home.is_some_and(|home| bank.is_none_or(|bank| bank == home))
                && (info.size() == ty.bits() || ty.is_scalar() && info.size() > ty.bits())
        };
        let is_free = |&register: &PhysReg| {
            !facts.is_reserved_by_default(register)
                && !taken.iter().any(|&other| facts.registers_overlap(register, other))
        };
        let classes = facts.all_classes().filter(fits).map(|class| facts.class(class));
        let class = classes.min_by_key(|class| (class.size(), !class.registers().len()))?;
        let register = class.registers().iter().copied().find(is_free)?;
        taken.push(register);
        let (name, source) = (print::register(func, input), print::register(func, register));
        let bank = bank.map_or("_", |bank| facts.bank_name(bank));
        if class.size() == ty.bits() {
            return Some(vec![format!("{name}:{bank}({ty}) = COPY {source}")]);
        }
        let whole = format!("%input{}", taken.len());
        Some(vec![
            format!("{whole}:{bank}(s{}) = COPY {source}", class.size()),
            format!("{name}:{bank}({ty}) = G_TRUNC {whole}"),
        ])
    }
}
