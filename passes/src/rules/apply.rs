//! Carrying out the actions of an arm that has matched.

use rllc_mir::{
    Constraint, Extras, Inst, InstFlags, Int, MemOperand, Opcode, Operand, Position, Type, VReg,
};
use rllc_rules::table::{Action, Arg, Arm, Expr, ExprId, List, Mode};
use rllc_rules::{Kind, RuleKind};
use smallvec::SmallVec;

use super::matcher::Evaluator;
use super::value::Carried;
use super::{Native, Rules, Value};
use crate::analysis::{may_load, may_store};
use crate::select::{awaits_selection, build_for_root, constrain_operands, mark_dead};
use crate::{Dest, MachineIRBuilder};

const CANNOT_FAIL: &str = "the match has computed all that can fail";

struct Applier<'a, 'function> {
    builder: &'a mut MachineIRBuilder<'function>,
    rules: Rules<'a>,
    slots: &'a mut [Value],
}

pub(super) fn apply(b: &mut MachineIRBuilder<'_>, rules: Rules<'_>, arm: Arm, slots: &mut [Value]) {
    Applier { builder: b, rules, slots }.run(rules.program.list(arm.actions));
}

impl Applier<'_, '_> {
    #[inline(always)]
    fn evaluate<T>(&mut self, ask: impl FnOnce(&Evaluator<'_, '_>) -> Option<T>) -> T {
        let cx = &self.builder.context();
        ask(&Evaluator { cx, rules: &self.rules, slots: self.slots }).expect(CANNOT_FAIL)
    }

    #[inline]
    fn get<T: Carried>(&mut self, id: ExprId) -> T {
        self.evaluate(|evaluator| evaluator.value(id)).get()
    }

    /// Most operands are a capture, and need no evaluator.
    #[inline(always)]
    fn operand(&mut self, id: ExprId) -> Operand {
        let program = self.rules.program;
        match program.expr(id) {
            Expr::Wrap(kind, inner) if let Expr::Slot(slot) = program.expr(inner) => {
                self.slots[usize::from(slot)].wrap(kind)
            }
            _ => self.get(id),
        }
    }

    fn run(&mut self, mut actions: &[u32]) {
        while let Some(&action) = actions.split_off_first() {
            self.act(self.rules.program.actions[action as usize], &mut actions);
        }
    }

    /// Runs one action. `Before` and `If` take the actions that they cover from `rest`.
    fn act(&mut self, action: Action, rest: &mut &[u32]) {
        match action {
            Action::Before { inst, count } => {
                let (position, governed) = (Position::Before(self.get(inst)), count as usize);
                let (rules, slots) = (self.rules, &mut *self.slots);
                self.builder.at(position, |builder| {
                    Applier { builder, rules, slots }.run(&rest[..governed])
                });
                *rest = &rest[governed..];
            }
            Action::If { condition, count } => {
                if !self.get::<bool>(condition) {
                    *rest = &rest[count as usize..];
                }
            }
            Action::Set { slot, value } => {
                self.slots[usize::from(slot)] = self.evaluate(|evaluator| evaluator.value(value));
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
                self.build(mode, opcode, args, flags, memory);
            }
            Action::Constant { raw, dest, kind, value } => {
                let simplify = self.builder.settings.simplify;
                self.builder.settings.simplify &= !raw;
                let arg = self.rules.program.args[dest as usize];
                let dest = self.dest(arg).expect("a constant has a destination");
                let reg = if kind == Kind::Float {
                    let value = self.get(value);
                    self.builder.float_constant(dest, value)
                } else {
                    let value = if kind == Kind::Int {
                        Int::new(64, self.get(value))
                    } else {
                        self.get(value)
                    };
                    self.builder.int_constant(dest, &value)
                };
                self.builder.settings.simplify = simplify;
                self.bind_result(arg, reg.into());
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
                let args = self.evaluate(|evaluator| evaluator.arguments(args));
                if let Native::Action(action) = self.rules.library.native(action) {
                    self.slots[usize::from(slot)] = action(self.builder, &args);
                }
            }
        }
    }

    fn dest(&mut self, arg: Arg) -> Option<Dest> {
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

    fn bind_result(&mut self, arg: Arg, result: Operand) {
        if let (Arg::Fresh { slot, .. }, Some(reg)) = (arg, result.as_vreg()) {
            self.slots[usize::from(slot)] = Value::of(reg);
        }
    }

    fn build(
        &mut self,
        mode: Mode,
        opcode: Opcode,
        args: List,
        flags: Option<InstFlags>,
        memory: List,
    ) {
        let program = self.rules.program;
        let args = program.list(args).iter().map(|&arg| program.args[arg as usize]);
        let (mut dests, mut inputs) =
            (SmallVec::<[Dest; 2]>::new(), SmallVec::<[Operand; 8]>::new());
        for arg in args.clone() {
            match arg {
                Arg::Use(operand) => inputs.push(self.operand(operand)),
                Arg::Part(reg, part) => {
                    inputs.push(Operand::read_part(self.get::<VReg>(reg), self.get(part)))
                }
                _ => self.dest(arg).into_iter().for_each(|dest| dests.push(dest)),
            }
        }
        let b = &mut *self.builder;
        let inst = match mode {
            // The arm may have erased it, under another of its names.
            Mode::Update(slot) if b.func.is_erased(self.slots[slot as usize].get()) => {
                b.build_raw(opcode, &dests, &inputs, flags.unwrap_or_default())
            }
            Mode::Update(slot) => {
                let inst = self.slots[slot as usize].get();
                b.rebuild(inst, opcode, &dests, &inputs);
                flags.into_iter().for_each(|flags| b.func.set_flags(inst, flags));
                inst
            }
            Mode::Raw => b.build_raw(opcode, &dests, &inputs, flags.unwrap_or_default()),
            Mode::Build if self.rules.kind == RuleKind::Selection => {
                build_for_root(b, opcode, &dests, &inputs, flags)
            }
            Mode::Build => b.build_inst(opcode, &dests, &inputs, flags.unwrap_or_default()),
        };
        for (index, arg) in args.take(dests.len()).enumerate() {
            self.bind_result(arg, self.builder.func.operand(inst, index));
        }
        if !matches!(mode, Mode::Update(_)) {
            self.inherit_memory(inst, program.list(memory));
        }
        if self.rules.kind == RuleKind::Selection && !awaits_selection(self.builder.func, inst) {
            constrain_operands(self.builder, inst);
        }
    }

    fn inherit_memory(&mut self, inst: Inst, slots: &[u32]) {
        if slots.is_empty()
            || !may_load(self.builder.func, inst) && !may_store(self.builder.func, inst)
        {
            return;
        }
        let sources = slots.iter().map(|&slot| self.slots[slot as usize].get::<Inst>());
        // Keeps `!pcsections`, by which a sanitizer finds the access.
        let sections =
            sources.clone().find_map(|source| self.builder.func.extras(source).pc_sections);
        if sections.is_some() {
            let extras = Extras { pc_sections: sections, ..*self.builder.func.extras(inst) };
            self.builder.func.set_extras(inst, extras);
        }
        if let &[only] = slots {
            return self.builder.func.copy_memory(inst, self.slots[only as usize].get());
        }
        let accesses: SmallVec<[MemOperand; 2]> =
            sources.flat_map(|source| self.builder.func.memory(source)).copied().collect();
        self.builder.func.set_memory(inst, &accesses);
    }
}
