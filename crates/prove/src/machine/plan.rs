//! What is worked out about a pair of functions once, before any run.

use std::cell::OnceCell;
use std::rc::Rc;

use rllc_mir::{
    Abi, Block, Function, Inst, MemFlags, Operand, PhysReg, Properties, Property, Type, VReg,
    post_order, print,
};
use rllc_rules::formula::Meaning;
use rustc_hash::FxHashMap;

use super::layout::Layout;
use super::loops::{self, Loop};
use super::pointers::{Guide, Pointers};
use super::registers::Roles;
use super::{Code, Side, Stop};
use crate::semantics::{Conventions, is_modelled};

pub struct Plan<'a> {
    sides: [Body<'a>; 2],
    pub layout: Layout,
    pub(super) roles: Roles,
    pub(super) abi: Abi,
    pub(super) loops: Result<Vec<Loop>, Stop>,
    /// Whether volatile accesses that no target can make in one piece have been cut up.
    pub splits_volatile_accesses: bool,
    /// Whether the old code is generic, and the new code is selected.
    pub is_selection: bool,
    /// If so, for a register of the old code the one that the new code defines under its name.
    pub(super) namesakes: FxHashMap<VReg, VReg>,
    /// Likewise, the type that each register without a definition had before, by its name.
    pub(super) input_types: FxHashMap<String, Type>,
    conventions: Conventions,
}

/// One of the two functions.
pub struct Body<'a> {
    pub code: Code<'a>,
    /// The blocks that can be reached, in reverse post-order.
    pub order: Vec<Block>,
    pub ranks: FxHashMap<Block, usize>,
    pub(super) pointers: Pointers,
    pub(super) identities: FxHashMap<Inst, OnceCell<Rc<str>>>,
}

impl<'a> Body<'a> {
    fn new(code: Code<'a>, side: Side, layout: &mut Layout, guide: Option<&Guide>) -> Body<'a> {
        let function = code.function;
        let pointers = Pointers::new(function, |at| Some(layout.find(code, side, at)?.0), guide);
        layout.expose(&pointers.exposed, side);
        let mut order = post_order(function);
        order.reverse();
        let ranks = order.iter().copied().zip(0..).collect();
        let identities = function.all_insts().map(|inst| (inst, OnceCell::new())).collect();
        Body { code, order, ranks, pointers, identities }
    }
}

fn is_selected(function: &Function) -> bool {
    function.properties.contains(Properties::SELECTED)
        || !function.all_insts().any(|inst| function.info(inst).is(Property::PreIsel))
}

fn namesakes(old: &Function, new: &Function) -> FxHashMap<VReg, VReg> {
    let defined = new.all_insts().flat_map(|inst| new.results(inst));
    let by_name: FxHashMap<_, _> = defined.map(|reg| (print::register(new, reg), reg)).collect();
    old.vregs().filter_map(|reg| Some((reg, *by_name.get(&print::register(old, reg))?))).collect()
}

fn input_types(function: &Function) -> FxHashMap<String, Type> {
    let is_input =
        |&reg: &VReg| function.defs(reg).next().is_none() && is_modelled(function.ty(reg));
    let inputs = function.vregs().filter(is_input);
    inputs.map(|reg| (print::register(function, reg), function.ty(reg))).collect()
}

/// An instruction has its entry's meaning only if it has no further operands, and sets no more.
fn meaning_of(
    conventions: Conventions,
    function: &Function,
    inst: Inst,
) -> Option<&'static Meaning> {
    let meaning = conventions.instruction(function.opcode(inst))?;
    let (explicit, rest) = function.operands(inst).split_at_checked(meaning.operands.len())?;
    let is_implicit =
        |operand: &Operand| operand.as_reg_operand().is_some_and(|at| at.is_implicit());
    let is_described = |operand: &Operand| {
        let mut results = meaning.implicit_results.iter();
        !operand.is_def() || results.any(|result| operand.as_reg() == Some(result.0.into()))
    };
    let fits = rest.iter().all(|operand| is_implicit(operand) && is_described(operand));
    (fits && !explicit.iter().any(is_implicit)).then_some(meaning)
}

impl<'a> Plan<'a> {
    pub fn new(before: Code<'a>, after: Code<'a>, conventions: Conventions) -> Plan<'a> {
        let mut layout = Layout::new([before, after]);
        let is_selection = !is_selected(before.function) && is_selected(after.function);
        let namesakes = match is_selection {
            true => namesakes(before.function, after.function),
            false => FxHashMap::default(),
        };
        let old = Body::new(before, Side::Before, &mut layout, None);
        let origins =
            namesakes.iter().map(|(&reg, &new)| (new, old.pointers.origin(reg))).collect();
        let meaning = &|inst| meaning_of(conventions, after.function, inst);
        let guide = is_selection.then_some(Guide { origins, meaning });
        let sides = [old, Body::new(after, Side::After, &mut layout, guide.as_ref())];
        let abi =
            before.function.subtarget.target.abi(before.function, before.module.flag("target-abi"));
        Plan {
            roles: Roles::new([before.function, after.function], &abi),
            loops: loops::pair(&sides),
            splits_volatile_accesses: splits_volatile_accesses(before.function, after.function),
            sides,
            layout,
            abi,
            is_selection,
            namesakes,
            input_types: if is_selection {
                input_types(before.function)
            } else {
                Default::default()
            },
            conventions,
        }
    }

    /// The meaning of a machine instruction.
    pub(super) fn instruction(&self, side: Side, inst: Inst) -> Option<&'static Meaning> {
        meaning_of(self.conventions, self.side(side).code.function, inst)
    }

    pub fn side(&self, side: Side) -> &Body<'a> {
        &self.sides[side as usize]
    }

    pub fn has_loop(&self) -> bool {
        !self.loops.as_ref().is_ok_and(Vec::is_empty)
    }

    pub(super) fn pointer_width(&self, address_space: u32) -> u32 {
        self.sides[0].code.module.data_layout().pointer_bits(address_space)
    }

    /// The old code's first return that is no call.
    pub(super) fn plain_return(&self) -> Option<(Inst, Vec<PhysReg>)> {
        let function = self.sides[0].code.function;
        let is = |inst, property| function.info(inst).is(property);
        let inst =
            function.all_insts().find(|&at| is(at, Property::Return) && !is(at, Property::Call))?;
        let uses = function.operands(inst).iter().filter(|operand| operand.is_use());
        Some((inst, uses.filter_map(|operand| operand.as_reg()?.as_physical()).collect()))
    }
}

/// LangRef forbids splitting only those volatile accesses that are legal for the target.
fn splits_volatile_accesses(before: &Function, after: &Function) -> bool {
    let volatile = |function: &Function| -> Vec<_> {
        let all = function.all_insts().flat_map(|inst| function.memory(inst));
        all.filter(|access| access.is_volatile() && !access.is_atomic()).copied().collect()
    };
    let (old, new) = (volatile(before), volatile(after));
    let word = before.subtarget.data_layout.pointer_bits(0) / 8;
    let may_be_illegal = old.iter().any(|access| {
        let size = access.ty.bytes();
        access.ty.is_vector()
            || !size.is_power_of_two()
            || size > word
            || access.align() < size.into()
    });
    let keeps_bytes = [MemFlags::LOAD, MemFlags::STORE].into_iter().all(|kind| {
        let [old, new] = [&old, &new].map(|all| {
            all.iter().filter(|at| at.flags.contains(kind)).map(|at| at.ty.bytes()).sum::<u32>()
        });
        old <= new
    });
    may_be_illegal
        && keeps_bytes
        && !old.iter().map(|at| at.ty.bytes()).eq(new.iter().map(|at| at.ty.bytes()))
}
