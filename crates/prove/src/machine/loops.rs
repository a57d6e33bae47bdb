//! Proofs by induction over loops that both functions have.
//!
//! Reaching a header is an event, at which the new code's phis and memory must refine the old
//! code's. Both then go on from one arbitrary state, and a back edge ends the path with the same
//! event. So the two agree on every trip, and loop for ever together or not at all.

use rllc_mir::{Block, Function, Inst, Operand, Type, VReg, op};
use rustc_hash::FxHashSet;

use super::control::Edge;
use super::memory::Write;
use super::plan::Body;
use super::registers::{Change, Preserved};
use super::subregisters::register_type;
use super::{Event, Machine, Observed, Side, Sight, Stop};
use crate::semantics::{Lane, Value};
use crate::term::{Choice, Term};

pub struct Loop {
    headers: [Block; 2],
    links: Vec<Link>,
}

/// A phi of the old code, and those of the new code that carry its value.
struct Link {
    old: usize,
    new: Vec<usize>,
    relation: Relation,
    /// The type of what is carried.
    ty: Type,
    may_be_undef: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Relation {
    /// The new phis hold its bits side by side, perhaps with more after them.
    Pieces,
    /// Each lane of the new phi has one of its lanes in its low bits.
    Widened,
    /// The same, and the high bits extend the low ones.
    Extended { is_signed: bool },
}

fn headers(body: &Body<'_>) -> Result<Vec<Block>, Stop> {
    let function = body.code.function;
    let (dominators, mut found) = (function.dominators(), Vec::new());
    for (rank, &block) in body.order.iter().enumerate() {
        let is_later = |from: &&Block| body.ranks.get(from).is_some_and(|&at| at >= rank);
        let mut latches = function.predecessors(block).iter().filter(is_later).peekable();
        found.extend(latches.peek().map(|_| block));
        if !latches.all(|&latch| dominators.dominates(block, latch)) {
            return Err(Stop::Loop("it has a loop with several entries"));
        }
    }
    if !found.is_empty() && function.vregs().any(|reg| function.defs(reg).nth(1).is_some()) {
        return Err(Stop::Loop("it has a loop, and is not in SSA form"));
    }
    Ok(found)
}

/// Pairs the loops of two functions, in order. A wrong guess costs the proof, never soundness.
pub fn pair(sides: &[Body<'_>; 2]) -> Result<Vec<Loop>, Stop> {
    let (old, new) = (headers(&sides[0])?, headers(&sides[1])?);
    if old.len() != new.len() {
        return Err(Stop::Loop("the two have different loops"));
    }
    let functions = [0, 1].map(|side| sides[side].code.function);
    let undefs = undef_values(functions[1]);
    let pair =
        |(old, new)| Loop { headers: [old, new], links: links(functions, [old, new], &undefs) };
    Ok(old.into_iter().zip(new).map(pair).collect())
}

/// The registers whose value may differ from one use to the next.
fn undef_values(function: &Function) -> FxHashSet<VReg> {
    let makes_undef = |&inst: &Inst| {
        let is_undef = |operand: &Operand| match operand.as_reg_operand() {
            Some(read) if !read.is_def() => {
                read.flags.contains(rllc_mir::RegFlags::UNDEF)
                    || read.reg.as_virtual().is_some_and(|reg| function.def(reg).is_none())
            }
            _ => function.shuffle_mask(*operand).is_some_and(|mask| mask.iter().any(|&at| at < 0)),
        };
        matches!(function.opcode(inst), op::G_IMPLICIT_DEF | op::IMPLICIT_DEF)
            || function.operands(inst).iter().any(is_undef)
    };
    let mut pending: Vec<Inst> = function.all_insts().filter(makes_undef).collect();
    let mut found = FxHashSet::default();
    while let Some(inst) = pending.pop() {
        let (opcode, info) = (function.opcode(inst), function.info(inst));
        let is_settled = matches!(opcode, op::G_FREEZE | op::INSERT_SUBREG | op::REG_SEQUENCE)
            || opcode.is_target_specific() && !info.name().starts_with("G_")
            || !function.memory(inst).is_empty();
        for reg in function.results(inst).filter(|&reg| !is_settled && found.insert(reg)) {
            pending.extend(function.users(reg));
        }
    }
    found
}

fn links(functions: [&Function; 2], headers: [Block; 2], undefs: &FxHashSet<VReg>) -> Vec<Link> {
    let [old, new] = [0, 1].map(|side| -> Vec<VReg> {
        let phis = functions[side].insts(headers[side]).filter(|&at| functions[side].is_phi(at));
        phis.map(|phi| functions[side].vreg(phi, 0)).collect()
    });
    let name = |side: usize, reg| rllc_mir::print::register(functions[side], reg);
    let ty = |side: usize, reg| register_type(functions[side], reg).unwrap_or_default();
    let (old_type, new_type) = (|at: usize| ty(0, old[at]), |at: usize| ty(1, new[at]));
    let namesake = |at: usize| {
        let is_same = |&other: &usize| {
            let holds_it = match functions[1].ty(new[other]).is_valid() {
                true => old_type(at) == new_type(other),
                false => old_type(at).bits() <= new_type(other).bits(),
            };
            holds_it && name(0, old[at]) == name(1, new[other])
        };
        (0..new.len()).find(is_same)
    };
    let namesakes: Vec<Option<usize>> = (0..old.len()).map(namesake).collect();
    let mut spare: Vec<usize> =
        (0..new.len()).filter(|at| !namesakes.contains(&Some(*at))).collect();
    let mut links = Vec::new();
    for (at, namesake) in namesakes.into_iter().enumerate() {
        let ty = old_type(at);
        let is_wider = |other: usize| {
            new_type(other).lanes() == ty.lanes()
                && new_type(other).element_bits() > ty.element_bits()
        };
        let extension = only_extension(functions[0], old[at]);
        let extended =
            extension.and_then(|(wide, _)| spare.iter().position(|&other| new_type(other) == wide));
        let (carriers, relation) = match (namesake, extension.zip(extended)) {
            (Some(other), _) => (vec![other], Relation::Pieces),
            _ if !ty.is_valid() || spare.is_empty() => continue,
            (_, Some(((_, is_signed), place))) if is_extended(functions[1], new[spare[place]]) => {
                (vec![spare.remove(place)], Relation::Extended { is_signed })
            }
            _ if is_wider(spare[0]) => (vec![spare.remove(0)], Relation::Widened),
            _ => {
                let mut bits = 0;
                let fills = |&other: &usize| {
                    bits += new_type(other).bits();
                    bits >= ty.bits()
                };
                let Some(last) = spare.iter().position(fills) else { continue };
                (spare.drain(..=last).collect(), Relation::Pieces)
            }
        };
        let may_be_undef = carriers.iter().any(|&other| undefs.contains(&new[other]));
        links.push(Link { old: at, new: carriers, relation, ty, may_be_undef });
    }
    links
}

/// The type that a register is extended to, and whether by its sign, if nothing else uses it.
fn only_extension(function: &Function, reg: VReg) -> Option<(Type, bool)> {
    let is_extension = |&user: &Inst| matches!(function.opcode(user), op::G_SEXT | op::G_ZEXT);
    let user = function.only_user(reg).filter(is_extension)?;
    Some((function.operand_type(user, 0), function.opcode(user) == op::G_SEXT))
}

/// Whether a phi was widened by more than a legalizer, which leaves the high bits to chance.
fn is_extended(function: &Function, phi: VReg) -> bool {
    function.users(phi).any(|user| {
        let is_masked = matches!(function.opcode(user), op::G_AND | op::G_SEXT_INREG | op::G_SHL);
        !is_masked && function.opcode(user) != op::G_TRUNC
    })
}

impl Link {
    /// The old phi's value, as the new phis have it.
    fn project(&self, new: &[Value]) -> Value {
        let lanes: Vec<Lane> = self.new.iter().flat_map(|&at| new[at].iter().copied()).collect();
        let narrow = |lane: &Lane| lane.map(|bits| bits.zext(self.ty.element_bits()));
        match self.relation {
            Relation::Pieces if !self.ty.is_valid() => lanes.into_iter().collect(),
            Relation::Pieces => Value::cut(&lanes, 0, self.ty),
            _ => lanes.iter().map(narrow).collect(),
        }
    }
}

impl Machine<'_, '_> {
    fn loop_at(&self, block: Block) -> Result<Option<usize>, Stop> {
        let loops = self.world.plan.loops.as_ref().map_err(Stop::clone)?;
        Ok(loops.iter().position(|at| at.headers[self.side as usize] == block))
    }

    /// Records that the header of a loop is reached with these values for its phis.
    fn reach_header(&mut self, number: usize, phis: &[Value]) -> Result<(), Stop> {
        let plan = self.world.plan;
        let this = &plan.loops.as_ref().map_err(Stop::clone)?[number];
        let after = plan.side(Side::After).code.function;
        let is_plain = |(phi, value): (Inst, &Value)| {
            after.operand_type(phi, 0).is_valid() || value.iter().all(|at| at.poison == Term::FALSE)
        };
        if self.side == Side::After
            && !self.phis(this.headers[1]).into_iter().zip(phis).all(is_plain)
        {
            return Err(Stop::Loop("poison goes round a loop in a register without a type"));
        }
        let mut operands = Vec::new();
        for link in &this.links {
            let value = match (self.side, link.relation) {
                (Side::Before, Relation::Extended { is_signed }) => {
                    let phi = after.insts(this.headers[1]).nth(link.new[0]);
                    let ty = phi.and_then(|phi| register_type(after, after.vreg(phi, 0)));
                    let width = ty.map_or(0, Type::element_bits);
                    phis[link.old]
                        .iter()
                        .map(|at| at.map(|bits| bits.extend(width, is_signed)))
                        .collect()
                }
                (Side::Before, _) => phis[link.old].clone(),
                (Side::After, Relation::Extended { .. }) => phis[link.new[0]].clone(),
                (Side::After, _) => link.project(phis),
            };
            let has_undef = value
                .iter()
                .any(|at| at.bits.depends_on(Choice::UNDEF) || at.poison.depends_on(Choice::UNDEF));
            if self.side == Side::After && has_undef && !link.may_be_undef {
                return Err(Stop::Loop("an undef goes round a loop by way of a physical register"));
            }
            operands.push(Observed::new(format!("phi {}", link.old), &value));
        }
        for &register in &plan.roles.long_lived {
            operands.push(self.observe_whole_register(register));
        }
        self.record(Event::new(format!("reaches loop {number}"), operands, Sight::Everything));
        Ok(())
    }

    /// If `block` is the header of a loop, goes on in any state. Returns the values of its phis.
    pub(super) fn enter_loop(
        &mut self,
        block: Block,
        phis: Vec<Value>,
    ) -> Result<Vec<Value>, Stop> {
        let Some(number) = self.loop_at(block)? else { return Ok(phis) };
        self.reach_header(number, &phis)?;
        self.world.evaluator.pass_loop_header();
        let header = Term::int(32, number as i64);
        self.state.position = Term::apply("events before loop", &[header], 32);
        self.state.era = Term::apply("eras before loop", &[header], 32);
        self.state.memory.push(Write::Everything { header });
        let name = ["in the old loop", "in the new loop"][self.side as usize];
        let preserved = Preserved::Listed(Vec::new());
        self.state.registers.push(Change::Clobbered { preserved, name, position: header });
        for &register in &self.world.plan.roles.long_lived {
            let Observed { name, lanes, .. } = self.observe_whole_register(register);
            let bits =
                Term::apply(&format!("{name} in loop {number}"), &[], Lane::total_width(&lanes));
            self.write_register(register, &[bits.into()]);
        }
        self.any_phis(number, phis)
    }

    /// Any values for the phis of a header, such that the links hold.
    fn any_phis(&mut self, number: usize, mut phis: Vec<Value>) -> Result<Vec<Value>, Stop> {
        let plan = self.world.plan;
        let this = &plan.loops.as_ref().map_err(Stop::clone)?[number];
        let after = plan.side(Side::After).code.function;
        let mut new = Vec::new();
        for (at, phi) in after.insts(this.headers[1]).filter(|&at| after.is_phi(at)).enumerate() {
            let ty = register_type(after, after.vreg(phi, 0));
            let ty = ty.filter(|&ty| crate::semantics::is_modelled(ty));
            let ty = ty.ok_or(Stop::Unsupported("a loop's phi"))?;
            let link = this.links.iter().find(|link| link.new.contains(&at));
            let name = format!("new phi {at} of loop {number}");
            new.push(match link {
                Some(&Link {
                    relation: Relation::Extended { is_signed },
                    ty: narrow,
                    may_be_undef,
                    ..
                }) => {
                    let value = self.any_value(&name, narrow, may_be_undef);
                    value
                        .iter()
                        .map(|at| at.map(|bits| bits.extend(ty.element_bits(), is_signed)))
                        .collect()
                }
                _ => self.any_value(&name, ty, link.is_none_or(|link| link.may_be_undef)),
            });
            if !after.operand_type(phi, 0).is_valid() {
                new[at] = new[at].iter().map(|lane| lane.bits).collect();
            }
        }
        if self.side == Side::After {
            return Ok(new);
        }
        for (at, value) in phis.iter_mut().enumerate() {
            let unlinked = |(lane, old): (usize, &Lane)| {
                Term::apply(
                    &format!("lane {lane} of old phi {at} of loop {number}"),
                    &[],
                    old.bits.width(),
                )
            };
            *value = match this.links.iter().find(|link| link.old == at) {
                Some(link) => link.project(&new),
                None => value.iter().enumerate().map(unlinked).collect(),
            };
        }
        Ok(phis)
    }

    /// Any set of values is some function of an undef.
    fn any_value(&mut self, name: &str, ty: Type, may_be_undef: bool) -> Value {
        self.world.evaluator.move_to(name);
        let lane = |index| {
            let undef = may_be_undef.then(|| self.world.evaluator.undef(ty.element_bits()));
            let part = |what, width| {
                Term::apply(&format!("{what} {index} of {name}"), undef.as_slice(), width)
            };
            Lane { bits: part("lane", ty.element_bits()), poison: part("poison in lane", 1) }
        };
        (0..ty.lanes()).map(lane).collect()
    }

    pub(super) fn take_back_edge(&mut self, edge: Edge) -> Result<(), Stop> {
        let number = self.loop_at(edge.to)?.ok_or(Stop::Unsupported("a branch"))?;
        (self.world.evaluator.reached, self.state) = (edge.when, edge.state);
        self.reach_header(number, &edge.phis)?;
        self.trace.events.last_mut().into_iter().for_each(|event| {
            event.identity = format!("repeats loop {number}").into();
        });
        Ok(())
    }
}
