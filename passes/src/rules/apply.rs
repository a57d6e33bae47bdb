//! Carrying out the actions of an arm that has matched.

use rllc_mir::{
    Constraint, Extras, Inst, InstFlags, Int, MemOperand, Opcode, Operand, Position, Property,
    RegFlags, Type, VReg,
};
use rllc_rules::match_table::Arm;
use rllc_rules::table::{Action, Arg, Expr, ExprId, List, Mode, Program, ROOT, Slot};
use rllc_rules::{Kind, RuleKind, Unary};
use smallvec::SmallVec;

use super::primitives::{type_of_bits, wrap_word};
use super::value::{Word, from_word, to_word};
use super::{Native, Rules, Slots, Value};
use crate::analysis::{may_load, may_store};
use crate::select::{awaits_selection, constrain_operands, flags_for_root, mark_dead};
use crate::{Dest, MachineIRBuilder};

/// The rule compiler leaves only constants, slots and their types to the actions.
#[cold]
fn not_settled() -> ! {
    unreachable!("the match has computed all that can fail")
}

struct Applier<'a, 'function> {
    builder: &'a mut MachineIRBuilder<'function>,
    rules: &'a Rules<'a>,
    program: &'a Program,
    slots: &'a mut Slots,
    /// By the arm's number for a slot, the match's.
    slot_map: &'a [Slot],
}

#[inline]
pub(super) fn apply(b: &mut MachineIRBuilder<'_>, rules: &Rules<'_>, arm: &Arm, slots: &mut Slots) {
    let (program, slot_map) = (rules.program, &rules.table.slot_maps[arm.slot_map as usize..]);
    Applier { builder: b, rules, program, slots, slot_map }.run(program.list(arm.actions()));
}

impl Applier<'_, '_> {
    #[inline(always)]
    fn place(&self, slot: Slot) -> usize {
        self.slot_map[usize::from(slot)].into()
    }

    #[inline(always)]
    fn slot<T: Word>(&self, slot: Slot) -> T {
        from_word(self.slots.words[self.place(slot)])
    }

    #[inline(always)]
    fn get<T: Word>(&self, id: ExprId) -> T {
        match self.program.expr(id) {
            Expr::Word(word) => from_word(word),
            Expr::Slot(slot) => self.slot(slot),
            expr => from_word(self.computed(expr)),
        }
    }

    #[inline(never)]
    fn computed(&self, expr: Expr) -> i64 {
        match expr {
            Expr::TypeOf(reg) => to_word(self.builder.func.ty(self.get(reg))),
            Expr::Unary(Unary::Not, truth) => to_word(!self.get::<bool>(truth)),
            Expr::TypeOfBits(bits) => type_of_bits(self.value(bits).bits()),
            _ => not_settled(),
        }
    }

    #[inline(always)]
    fn operand(&self, id: ExprId) -> Operand {
        match self.program.expr(id) {
            Expr::Wrap(Kind::Reg, reg) => self.get::<VReg>(reg).into(),
            Expr::Wrap(Kind::Bits, bits) => self.value(bits).wrap(Kind::Bits),
            Expr::Wrap(kind, word) => wrap_word(kind, self.get(word)),
            Expr::Slot(slot) => self.slots.values[self.place(slot)].get(),
            _ => not_settled(),
        }
    }

    /// A value of a kind that does not fit a word.
    fn value(&self, id: ExprId) -> Value {
        match self.program.expr(id) {
            Expr::Slot(slot) => self.slots.values[self.place(slot)].clone(),
            _ => Value::Operand(self.operand(id)),
        }
    }

    fn run(&mut self, mut actions: &[u32]) {
        while let Some(&action) = actions.split_off_first() {
            self.act(&self.program.actions[action as usize], &mut actions);
        }
    }

    /// Runs one action. `Before` and `If` take the actions that they cover from `rest`.
    #[inline(always)]
    fn act(&mut self, action: &Action, rest: &mut &[u32]) {
        match *action {
            Action::Before { inst, count } => {
                let position = Position::Before(self.get(inst));
                let saved = std::mem::replace(&mut self.builder.position, position);
                self.run(rest.split_off(..count as usize).unwrap_or_default());
                self.builder.position = saved;
            }
            Action::If { condition, count } => {
                if !self.get::<bool>(condition) {
                    *rest = &rest[count as usize..];
                }
            }
            Action::Set { slot, kind, value } if kind.fits_word() => {
                self.slots.words[self.place(slot)] = self.get(value);
            }
            Action::Set { slot, value, .. } => {
                self.slots.values[self.place(slot)] = self.value(value)
            }
            Action::MarkDead(reg) => {
                let reg: VReg = self.get(reg);
                let Some(inst) = self.builder.func.def(reg) else { return };
                let mut operands = self.builder.func.operands(inst).iter();
                if let Some(index) = operands.position(|operand| operand.as_vreg() == Some(reg)) {
                    mark_dead(self.builder.func, inst, index);
                }
            }
            Action::Build { mode, opcode, args, flags, memory } => {
                let (opcode, flags) = (self.get(opcode), flags.map(|flags| self.get(flags)));
                if mode == Mode::Build && self.can_supersede_root(opcode, memory, rest) {
                    *rest = &[];
                    self.draft(args);
                    let flags = flags_for_root(self.builder, opcode, flags);
                    let inst = self.builder.supersede_root(opcode, flags);
                    return constrain_operands(self.builder, inst);
                }
                self.build(mode, opcode, args, flags, memory);
            }
            Action::Constant { raw, dest, kind, value } => {
                let simplify = self.builder.settings.simplify;
                self.builder.settings.simplify &= !raw;
                let arg = self.program.args[dest as usize];
                let dest = self.dest(arg).expect("a constant has a destination");
                let reg = if kind == Kind::Float {
                    let value = self.value(value).get();
                    self.builder.float_constant(dest, value)
                } else {
                    let value = if kind == Kind::Int {
                        Int::new(64, self.get(value))
                    } else {
                        self.value(value).get()
                    };
                    self.builder.int_constant(dest, &value)
                };
                self.builder.settings.simplify = simplify;
                self.bind_result(arg, Some(reg));
            }
            Action::Replace { old, new } => {
                let (old, new) = (self.get(old), self.get(new));
                self.builder.replace_reg(old, new);
            }
            Action::Erase(inst) => {
                let inst = self.get(inst);
                self.builder.func.erase(inst);
            }
            Action::Constrain { reg, class } => {
                let (reg, class) = (self.get(reg), self.get(class));
                self.builder.func.constrain(reg, class);
            }
            Action::Call { slot, action, args } => {
                self.call(slot, action, args);
            }
        }
    }

    #[inline(never)]
    fn call(&mut self, result: Slot, action: u16, args: List) {
        let Native::Action { words, run } = self.rules.library.native(action) else { return };
        let mut values = SmallVec::<[Value; 4]>::new();
        for (&arg, index) in self.program.list(args).iter().zip(0..) {
            let is_word = words >> index & 1 == 1;
            values.push(if is_word { Value::Word(self.get(arg)) } else { self.value(arg) });
        }
        self.slots.bind(self.slot_map[usize::from(result)], run(self.builder, &values));
    }

    #[inline(always)]
    fn dest(&self, arg: Arg) -> Option<Dest> {
        match arg {
            Arg::Def(reg) => self.operand(reg).as_reg().map(Dest::Reg),
            Arg::Fresh { ty, class, bank, .. } => {
                let constraint = match (class, bank) {
                    (Some(class), _) => Constraint::Class(self.get(class)),
                    (_, Some(bank)) => Constraint::Bank(self.get(bank)),
                    _ => Constraint::None,
                };
                Some(Dest::New(ty.map_or(Type::NONE, |ty| self.get(ty)), constraint))
            }
            Arg::Use(_) | Arg::Part(..) => None,
        }
    }

    #[inline(always)]
    fn input(&self, arg: Arg) -> Option<Operand> {
        match arg {
            Arg::Use(operand) => Some(self.operand(operand)),
            Arg::Part(reg, part) => Some(Operand::read_part(self.get::<VReg>(reg), self.get(part))),
            Arg::Def(_) | Arg::Fresh { .. } => None,
        }
    }

    #[inline(always)]
    fn bind_result(&mut self, arg: Arg, result: Option<VReg>) {
        if let (Arg::Fresh { slot, .. }, Some(reg)) = (arg, result) {
            self.slots.words[self.place(slot)] = to_word(reg);
        }
    }

    /// Most selection rules end by building one target instruction for the root, with the root's
    /// memory operands if any, and erasing the root. It is quicker to reuse the root. A user's
    /// rule does not, since it is verified by what it has erased.
    #[inline(always)]
    fn can_supersede_root(&self, opcode: Opcode, memory: List, rest: &[u32]) -> bool {
        let MachineIRBuilder { ref func, root, position, .. } = *self.builder;
        let erases_root = |&action: &u32| match self.program.actions[action as usize] {
            Action::Erase(inst) => self.get::<Inst>(inst) == root,
            _ => false,
        };
        let info = func.facts().opcode(opcode);
        self.rules.kind == RuleKind::Selection
            && self.rules.probes.is_none()
            && matches!(rest, [last] if erases_root(last))
            && position == Position::Before(root)
            && opcode.is_target_specific()
            && !info.is(Property::PreIsel)
            && !func.has_extras(root)
            && !func.is_erased(root)
            && !func.is_phi(root)
            && match self.program.list(memory) {
                [] => func.memory(root).is_empty(),
                &[only] => {
                    only == u32::from(ROOT) && info.is_any(&[Property::MayLoad, Property::MayStore])
                }
                _ => false,
            }
    }

    #[inline(always)]
    fn draft(&mut self, args: List) {
        self.builder.draft.clear();
        for &arg in self.program.list(args) {
            let arg = self.program.args[arg as usize];
            if let Some(input) = self.input(arg) {
                self.builder.draft.push(input);
            } else if let Some(dest) = self.dest(arg) {
                let result = self.builder.draft_result(dest);
                self.bind_result(arg, result.as_virtual());
            }
        }
    }

    #[inline(always)]
    fn build(
        &mut self,
        mode: Mode,
        opcode: Opcode,
        args: List,
        flags: Option<InstFlags>,
        memory: List,
    ) {
        let (program, is_selection) = (self.program, self.rules.kind == RuleKind::Selection);
        let inst = if mode == Mode::Build && !is_selection {
            self.build_simplified(opcode, args, flags.unwrap_or_default())
        } else {
            self.draft(args);
            self.finish_draft(mode, opcode, flags)
        };
        if memory.1 > 0 && !matches!(mode, Mode::Update(_)) {
            self.inherit_memory(inst, program.list(memory));
        }
        if is_selection && !awaits_selection(self.builder.func, inst) {
            constrain_operands(self.builder, inst);
        }
    }

    /// With constant folding and CSE.
    #[inline(never)]
    fn build_simplified(&mut self, opcode: Opcode, args: List, flags: InstFlags) -> Inst {
        let program = self.program;
        let args = program.list(args).iter().map(|&arg| &program.args[arg as usize]);
        let dests: SmallVec<[Dest; 2]> = args.clone().map_while(|&arg| self.dest(arg)).collect();
        let inputs: SmallVec<[Operand; 4]> =
            args.clone().filter_map(|&arg| self.input(arg)).collect();
        let inst = self.builder.build_inst(opcode, &dests, &inputs, flags);
        for (index, &arg) in args.take(dests.len()).enumerate() {
            self.bind_result(arg, self.builder.func.operand(inst, index).as_vreg());
        }
        inst
    }

    #[inline(always)]
    fn finish_draft(&mut self, mode: Mode, opcode: Opcode, flags: Option<InstFlags>) -> Inst {
        match mode {
            Mode::Build => {
                let flags = flags_for_root(self.builder, opcode, flags);
                self.builder.insert_draft(opcode, flags, RegFlags::DEAD)
            }
            // The arm may have erased it, under another of its names.
            Mode::Update(slot)
                if let inst = self.slot(slot)
                    && !self.builder.func.is_erased(inst) =>
            {
                self.builder.rebuild_as_draft(inst, opcode);
                flags.into_iter().for_each(|flags| self.builder.func.set_flags(inst, flags));
                inst
            }
            _ => self.builder.insert_draft(opcode, flags.unwrap_or_default(), RegFlags::empty()),
        }
    }

    #[inline(never)]
    fn inherit_memory(&mut self, inst: Inst, slots: &[u32]) {
        if !may_load(self.builder.func, inst) && !may_store(self.builder.func, inst) {
            return;
        }
        let (words, slot_map) = (&self.slots.words, self.slot_map);
        let sources = slots
            .iter()
            .map(|&slot| from_word::<Inst>(words[usize::from(slot_map[slot as usize])]));
        // Keeps `!pcsections`, by which a sanitizer finds the access.
        let sections =
            sources.clone().find_map(|source| self.builder.func.extras(source).pc_sections);
        if sections.is_some() {
            let extras = Extras { pc_sections: sections, ..*self.builder.func.extras(inst) };
            self.builder.func.set_extras(inst, extras);
        }
        if let &[only] = slots {
            let source = self.slot(only as Slot);
            return self.builder.func.copy_memory(inst, source);
        }
        let accesses: SmallVec<[MemOperand; 2]> =
            sources.flat_map(|source| self.builder.func.memory(source)).copied().collect();
        self.builder.func.set_memory(inst, &accesses);
    }
}
