//! Loads and stores.

use std::rc::Rc;

use rllc_mir::{AtomicOrdering, Inst, Int, MemFlags, MemOperand, MemSource, Type, op};

use super::draws::Kind;
use super::history::Byte;
use super::memory::{Address, Memory, Wish};
use super::{Access, Machine, Observed, Origin, Side, Stop, Storage, atomics};
use crate::semantics::{Lane, Value};
use crate::term::Term;

/// The operand of an instruction through which it accesses memory.
#[derive(Clone, Copy)]
pub(super) struct Pointer {
    pub lane: Lane,
    pub address_space: u32,
    pub origin: Origin,
}

impl Machine<'_, '_> {
    /// Runs `inst` if it is a generic access to memory.
    pub(super) fn access_memory(&mut self, inst: Inst) -> Result<bool, Stop> {
        let function = self.function;
        let opcode = function.opcode(inst);
        let memory = match function.memory(inst) {
            [] => return Ok(false),
            _ if super::copies::is_memcpy_family(opcode) => {
                return self.run_memcpy_family(inst);
            }
            [memory] => memory,
            _ => return Ok(false),
        };
        match opcode {
            op::G_LOAD | op::G_SEXTLOAD | op::G_ZEXTLOAD => {
                let pointer = self.pointer(inst, 1)?;
                self.load(inst, pointer, memory)?;
            }
            op::G_STORE => {
                let (value, pointer) = (self.operand(inst, 0)?, self.pointer(inst, 1)?);
                self.store(inst, value, pointer, memory)?;
            }
            op::G_INDEXED_LOAD | op::G_INDEXED_SEXTLOAD | op::G_INDEXED_ZEXTLOAD => {
                let pointer = self.advance(inst, 1)?;
                self.load(inst, pointer, memory)?;
            }
            op::G_INDEXED_STORE => {
                let (value, pointer) = (self.operand(inst, 1)?, self.advance(inst, 0)?);
                self.store(inst, value, pointer, memory)?;
            }
            _ if atomics::is_update(opcode) => self.update(inst, memory)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn pointer(&mut self, inst: Inst, index: usize) -> Result<Pointer, Stop> {
        let ty = self.type_of(inst, index)?;
        let reg = self.function.operand(inst, index).as_vreg();
        let fits = ty.is_pointer() && ty.bits() <= self.world.plan.layout.address_width;
        let reg = reg.filter(|_| fits).ok_or_else(|| self.unsupported(inst))?;
        let origin = self.world.plan.side(self.side).pointers.origin(reg);
        Ok(Pointer {
            lane: self.operand(inst, index)?[0],
            address_space: ty.address_space(),
            origin,
        })
    }

    /// Defines the written-back address of an indexed access, and returns the one it uses.
    fn advance(&mut self, inst: Inst, result: usize) -> Result<Pointer, Stop> {
        let (base, offset) = (self.pointer(inst, 2)?, self.operand(inst, 3)?[0]);
        let lane =
            base.lane.map(|bits| bits + offset.bits.sext(bits.width())).poison_if(offset.poison);
        self.define(inst, result, Value::scalar(lane))?;
        let is_post_indexed = self.function.operand(inst, 4).as_imm() == Some(0);
        Ok(if is_post_indexed { base } else { Pointer { lane, ..base } })
    }

    /// Notes an access of `size` bytes, at least one, and returns where it starts.
    pub(super) fn touch(
        &mut self,
        pointer: Pointer,
        size: Term,
        memory: &MemOperand,
        is_write: bool,
    ) -> Address {
        let bits = self.definite(pointer.lane);
        let alignment_bits = memory.align().ilog2().min(bits.width());
        if alignment_bits > 0 {
            self.undefined_if(!bits.extract(0, alignment_bits).is_zero());
        }
        let flat = self.world.flat_address(bits, pointer.address_space);
        let start = Address::new(flat, self.world.traced(pointer.origin));
        // The new code has to keep to the old code's bytes, which says more than this.
        if self.side == Side::Before {
            let wraps = (!bits).zext(size.width()).ult(size - size.like(1));
            let is_null =
                bits.is_zero() & (pointer.address_space == 0 && !self.null_is_valid()).into();
            let strays = self.leaves_origin(start, size, pointer.origin, is_write);
            self.undefined_if(wraps | is_null | strays);
        }
        let plan = self.world.plan;
        let claims =
            [memory.tbaa, memory.alias_scope, memory.noalias, memory.noalias_address_space];
        let claims = claims.into_iter().enumerate().filter_map(|(kind, node)| {
            Some(Rc::from(format!("{kind} {}", plan.metadata_identity(self.side, node?))))
        });
        let pointer_claim = match memory.source {
            MemSource::IrValue(name) | MemSource::Global(name) | MemSource::IrConstant(name) => {
                Some((self.function.text(name).into(), flat - flat.like(memory.offset)))
            }
            _ => None,
        };
        self.trace.accesses.push(Access {
            when: self.world.evaluator.reached,
            era: self.state.era,
            start,
            size,
            alignment: memory.align(),
            flags: memory.flags,
            is_write,
            is_atomic: memory.is_atomic(),
            alias_claims: claims.collect(),
            pointer_claim,
        });
        start
    }

    fn null_is_valid(&self) -> bool {
        self.function.header.ir.attributes.has("null_pointer_is_valid")
    }

    /// When an access goes where a pointer of this origin has no right to.
    fn leaves_origin(&self, start: Address, size: Term, origin: Origin, is_write: bool) -> Term {
        let world = &*self.world;
        let writes_constant =
            |object: &super::Object| is_write && object.storage == Storage::Constant;
        match origin {
            Origin::Object(number) => {
                let object = world.plan.layout.object(number);
                let is_outside = !world.is_inside(number, self.side, start, size);
                Term::from(writes_constant(object)) | is_outside & object.is_bounded.into()
            }
            // A proof knows that these miss the private objects.
            _ => world.meets(start, size, |object| {
                let is_barred = origin == Origin::Argument && object.is_local();
                match world.is_concrete() {
                    true => is_barred || object.is_private || writes_constant(object),
                    false => is_barred && !object.is_private,
                }
            }),
        }
    }

    pub(super) fn size_term(&self, bytes: u32) -> Term {
        Term::int(self.world.plan.layout.address_width, bytes.into())
    }

    /// Whether an access is an event. An unordered one is not, but may not change either.
    fn is_observable(&mut self, memory: &MemOperand) -> bool {
        if memory.ordering == AtomicOrdering::Unordered && !memory.is_volatile() {
            let kind = if memory.flags.contains(MemFlags::LOAD) { "load" } else { "store" };
            let scope = memory.sync_scope.map(|scope| self.function.text(scope));
            self.add_fixture(&format!(
                "an unordered {kind} of {} bytes in {scope:?}",
                memory.ty.bytes()
            ));
        }
        let may_split = self.world.plan.splits_volatile_accesses && !memory.is_atomic();
        !memory.is_unordered() && !may_split
    }

    /// The type of the bits in memory: the lanes of a vector may be narrower there.
    fn stored_type(&self, inst: Inst, register: Type, memory: &MemOperand) -> Result<Type, Stop> {
        let (bits, lanes) = (memory.ty.bits(), register.lanes());
        let fits = bits > 0 && bits <= register.bits().next_multiple_of(8);
        let lanes_agree = bits == register.bits() || memory.ty.lanes() == lanes;
        if !(memory.ty.is_valid() && !memory.ty.is_scalable() && fits && lanes_agree) {
            return Err(self.unsupported(inst));
        }
        Ok(register.as_integers().with_element_bits(bits / lanes))
    }

    pub(super) fn read_bytes(&mut self, start: Address, count: u32, kind: Kind) -> Vec<Byte> {
        let (wished, is_recent) = (self.world.draw(kind, 8 * count), self.world.draw_recency());
        let read = |at: u32| {
            let wish = Wish { value: wished.as_ref().map(|all| all.extract(8 * at, 8)), is_recent };
            self.world.read_memory(&self.state.memory, start.plus(at.into()), wish)
        };
        (0..count).map(read).collect()
    }

    pub(super) fn decode(&self, mut bytes: Vec<Byte>, ty: Type) -> Value {
        let reverse = self.world.evaluator.conventions.is_big_endian;
        if reverse {
            bytes.reverse();
        }
        let lanes = Byte::join(&bytes);
        // A type that does not fill its bytes can be loaded only if it was stored, with zeros above.
        let is_padded = match Lane::total_width(&lanes) - ty.bits() {
            0 => Term::TRUE,
            extra => Lane::slice(&lanes, ty.bits(), extra).bits.is_zero(),
        };
        let value = Value::cut(&lanes, 0, ty).reversed_if(reverse);
        value.iter().map(|lane| lane.poison_if(!is_padded)).collect()
    }

    /// Memory holds plain bits, so a store freezes its value.
    pub(super) fn write_value(&mut self, start: Address, value: &Value) {
        let reverse = self.world.evaluator.conventions.is_big_endian;
        let mut bytes = Byte::split(&self.freeze(value).reversed_if(reverse));
        if reverse {
            bytes.reverse();
        }
        self.state.memory.store(start, &bytes);
    }

    fn load(&mut self, inst: Inst, pointer: Pointer, memory: &MemOperand) -> Result<(), Stop> {
        let ty = self.type_of(inst, 0)?;
        let stored = self.stored_type(inst, ty, memory)?;
        let kind = self
            .function
            .operand(inst, 0)
            .as_vreg()
            .map_or(Kind::Bits, |at| Kind::of(self.function, at));
        let loaded = self.read_value(pointer, memory, stored, kind);
        let narrow: Value = loaded
            .iter()
            .map(|lane| lane.poison_if(self.breaks_range(memory, lane.bits)))
            .collect();
        let (opcode, width) = (self.function.opcode(inst), ty.element_bits());
        let mut extend = |bits: Term| match opcode {
            op::G_SEXTLOAD | op::G_INDEXED_SEXTLOAD => bits.sext(width),
            op::G_ZEXTLOAD | op::G_INDEXED_ZEXTLOAD => bits.zext(width),
            _ => self.world.evaluator.any_extend(bits, width),
        };
        let value = narrow.iter().map(|lane| lane.map(&mut extend)).collect();
        let is_any = matches!(opcode, op::G_LOAD | op::G_INDEXED_LOAD);
        let value =
            self.adopt_high_bits(inst, value, if is_any { stored.element_bits() } else { width });
        self.define(inst, 0, value)
    }

    /// Makes a load of a value that has the type `stored` in memory.
    pub(super) fn read_value(
        &mut self,
        pointer: Pointer,
        memory: &MemOperand,
        stored: Type,
        kind: Kind,
    ) -> Value {
        let start = self.touch(pointer, self.size_term(stored.bytes()), memory, false);
        if self.is_observable(memory) {
            let address = Observed::new("address", &[pointer.lane]);
            let operands = vec![address, self.own_view(start, stored.bytes())];
            let position = self.record_access("load", operands, memory);
            self.synchronize(memory, position);
            let bits = self.result_of_event(position, kind, stored.bits());
            return Value::cut(&[bits.into()], 0, stored);
        }
        let bytes = self.read_bytes(start, stored.bytes(), kind);
        if memory.flags.contains(MemFlags::INVARIANT) {
            self.expect_unchanged(start, &bytes);
        }
        self.decode(bytes, stored)
    }

    /// No counterexample may change what an invariant load reads.
    fn expect_unchanged(&mut self, start: Address, bytes: &[Byte]) {
        if self.side == Side::Before && self.world.is_concrete() {
            for (at, byte) in (0..).zip(bytes) {
                let wish = Wish { value: byte.bits().value(), is_recent: false };
                let initial = self.world.read_memory(&Memory::default(), start.plus(at), wish);
                self.undefined_if(initial.bits().differs(byte.bits()));
            }
        }
    }

    /// When a loaded lane is outside its `!range`.
    fn breaks_range(&mut self, memory: &MemOperand, bits: Term) -> Term {
        let Some(node) = memory.range else { return Term::FALSE };
        let fits = |ranges: &Vec<(Int, Int)>| ranges.iter().all(|r| r.0.width() == bits.width());
        let Some(ranges) = self.module.value_ranges(node).filter(fits) else {
            self.trace.caveat = Some("a !range does not fit its load".to_owned());
            self.add_fixture(&self.world.plan.metadata_identity(self.side, node));
            return Term::FALSE;
        };
        let bounds = ranges.into_iter().map(|(low, high)| (Term::from(low), Term::from(high)));
        !Term::any(bounds.map(|(low, high)| (bits - low).ult(high - low)))
    }

    fn store(
        &mut self,
        inst: Inst,
        value: Value,
        pointer: Pointer,
        memory: &MemOperand,
    ) -> Result<(), Stop> {
        let ty = Type::vector(value.len() as u32, Type::scalar(value[0].bits.width()));
        let stored = self.stored_type(inst, ty, memory)?;
        let narrow: Value =
            value.iter().map(|l| l.map(|b| b.zext(stored.element_bits()))).collect();
        self.store_value(pointer, memory, &narrow);
        Ok(())
    }

    /// Makes a store of all the bits of `value`.
    pub(super) fn store_value(&mut self, pointer: Pointer, memory: &MemOperand, value: &Value) {
        let size = self.size_term(Lane::total_width(value).div_ceil(8));
        let start = self.touch(pointer, size, memory, true);
        let position = self.is_observable(memory).then(|| {
            let operands = [("address", &[pointer.lane][..]), ("value", value)];
            let operands = operands.map(|(name, lanes)| Observed::new(name, lanes));
            self.record_access("store", operands.into(), memory)
        });
        self.write_value(start, value);
        position.into_iter().for_each(|position| self.synchronize(memory, position));
    }
}
