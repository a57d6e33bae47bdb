//! The instructions that load and store.
//!
//! Memory is one flat space of 64-bit addresses. Each stack object and each global has an address
//! of its own, far from the others.

use rllc_mir::{AtomicOrdering, Inst, Int, MemFlags, MemOperand, MemSource, Type, op};

use super::storage::Byte;
use super::{Event, Machine, Stop};
use crate::semantics::{Lane, Value};
use crate::term::Term;

/// The addresses of objects fit 32 bits, and start at multiples of `1 << OBJECT_BITS`.
const OBJECT_BITS: u32 = 17;
const FRAME_START: i64 = 0x7000_0000;
const FRAME_BITS: u32 = 28;
const POOL_START: i64 = 0x3000_0000;
const GLOBALS_START: i64 = 0x4000_0000;
/// The longest `G_MEMCPY` that is modelled.
const MAX_COPY: u64 = 512;

pub fn frame_address(index: i32) -> i64 {
    // The fixed objects belong to the caller, and lie below the frame.
    FRAME_START + (i64::from(index) << OBJECT_BITS)
}

pub fn global_address(number: usize) -> i64 {
    GLOBALS_START + ((number as i64) << OBJECT_BITS)
}

pub fn pool_address(index: u32) -> i64 {
    POOL_START + (i64::from(index) << OBJECT_BITS)
}

pub fn is_in_frame(address: Term) -> Term {
    let region = address.extract(FRAME_BITS, 64 - FRAME_BITS);
    region.equals(region.like(FRAME_START >> FRAME_BITS))
}

/// Bytes that a run touches, and that may therefore be touched.
pub struct Access {
    pub when: Term,
    pub address: Term,
    pub size: u32,
    /// The size, rounded up to the alignment: no fault can come from the rest of that block.
    pub safe_size: u32,
    /// Whether the bytes are known to exist in any case.
    pub is_safe: bool,
}

impl Machine<'_> {
    /// Runs `inst` if it is one of these instructions.
    pub(super) fn access_memory(&mut self, inst: Inst) -> Result<bool, Stop> {
        let function = self.function;
        let opcode = function.opcode(inst);
        let Some(&memory) = function.memory(inst).first() else { return Ok(false) };
        match opcode {
            op::G_LOAD | op::G_SEXTLOAD | op::G_ZEXTLOAD => {
                let address = self.operand(inst, 1)?[0];
                self.load(inst, address, &memory)?;
            }
            op::G_STORE => {
                let (value, address) = (self.operand(inst, 0)?, self.operand(inst, 1)?[0]);
                self.store(inst, value, address, &memory)?;
            }
            op::G_INDEXED_LOAD | op::G_INDEXED_SEXTLOAD | op::G_INDEXED_ZEXTLOAD => {
                let address = self.advance(inst, 1)?;
                self.load(inst, address, &memory)?;
            }
            op::G_INDEXED_STORE => {
                let (value, address) = (self.operand(inst, 1)?, self.advance(inst, 0)?);
                self.store(inst, value, address, &memory)?;
            }
            op::G_MEMCPY | op::G_MEMCPY_INLINE | op::G_MEMMOVE | op::G_MEMSET | op::G_BZERO => {
                return self.fill(inst);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Defines the written-back address of an indexed access, and returns the one it uses.
    fn advance(&mut self, inst: Inst, result: usize) -> Result<Lane, Stop> {
        let (base, offset) = (self.operand(inst, 2)?[0], self.operand(inst, 3)?[0]);
        let moved = base.map(|bits| bits + offset.bits.sext(bits.width())).poison_if(offset.poison);
        self.define(inst, result, Value::scalar(moved))?;
        Ok(if self.function.operand(inst, 4).as_imm() == Some(0) { base } else { moved })
    }

    /// Notes an access, and returns the address of each byte.
    fn touch(&mut self, inst: Inst, pointer: Lane, size: u32, memory: &MemOperand) -> Vec<Term> {
        let address = pointer.bits.zext(64);
        let addresses: Vec<Term> = (0..size).map(|at| address + address.like(at.into())).collect();
        let from_object = self.has_object_pointer(inst);
        self.evaluator.undefined_if(pointer.poison);
        if self.evaluator.is_source() {
            // No object lies across the middle or the end of the address space. The target keeps to
            // the source's bytes.
            let room = !pointer.bits.zext(pointer.bits.width().max(2) - 1);
            self.evaluator.undefined_if(room.is_below(size.saturating_sub(1)));
        }
        if !from_object && self.shared.has_frame {
            let ends = [addresses.first(), addresses.last()].into_iter().flatten();
            self.evaluator.undefined_if(Term::any(ends.map(|&end| is_in_frame(end))));
        }
        self.trace.accesses.push(Access {
            when: self.evaluator.reached,
            address,
            size,
            safe_size: size.next_multiple_of(memory.align().min(4096) as u32),
            is_safe: from_object || memory.flags.contains(MemFlags::DEREFERENCEABLE),
        });
        addresses
    }

    /// Makes a volatile or ordered access an event, and returns its position.
    fn observe(&mut self, memory: &MemOperand, name: &str, operands: &[&[Lane]]) -> Option<Term> {
        (!memory.is_unordered() && self.shared.keeps_volatile_accesses).then(|| {
            let ordering = AtomicOrdering::KEYWORDS.iter().find(|(_, is)| *is == memory.ordering);
            let kind = [memory.is_volatile().then_some("volatile"), ordering.map(|o| o.0)];
            let kind = kind.into_iter().flatten().collect::<Vec<_>>().join(" ");
            let names = ["address", "value"].map(str::to_owned);
            let operands = names.into_iter().zip(operands.iter().map(|lanes| lanes.to_vec()));
            let name = format!("{kind} {name} of {} bytes", memory.ty.bytes());
            self.record(Event::new(name, operands.collect()))
        })
    }

    /// The type of the bits in memory: the lanes of a vector may be narrower there.
    fn stored_type(&self, inst: Inst, register: Type, memory: &MemOperand) -> Result<Type, Stop> {
        let (bits, lanes) = (memory.ty.bits(), register.lanes());
        let fits = bits > 0 && bits <= register.bits().next_multiple_of(8);
        let lanes_agree = bits == register.bits() || memory.ty.lanes() == lanes;
        if !(memory.ty.is_valid() && fits && lanes_agree) {
            return Err(self.unsupported(inst));
        }
        Ok(register.as_integers().with_element_bits(bits / lanes))
    }

    fn load(&mut self, inst: Inst, pointer: Lane, memory: &MemOperand) -> Result<(), Stop> {
        let ty = self.type_of(inst, 0)?;
        let stored = self.stored_type(inst, ty, memory)?;
        let addresses = self.touch(inst, pointer, stored.bytes(), memory);
        let mut bytes = match self.observe(memory, "load", &[&[pointer]]) {
            Some(position) => {
                let loaded =
                    self.evaluator.input("result of event", &[position], 8 * stored.bytes());
                Byte::split(&[loaded.into()])
            }
            None if memory.source == MemSource::ConstantPool => self
                .read_pool(pointer.bits, stored.bytes())
                .ok_or_else(|| self.unsupported(inst))?,
            None => self.read_bytes(&addresses),
        };
        let reverse = self.evaluator.conventions.is_big_endian;
        if reverse {
            bytes.reverse();
        }
        let loaded = Value::cut(&Byte::join(&bytes), 0, stored).reversed_if(reverse);
        let narrow: Value = loaded
            .iter()
            .map(|lane| lane.poison_if(self.breaks_range(memory, lane.bits)))
            .collect();
        let (opcode, width) = (self.function.opcode(inst), ty.element_bits());
        let mut extend = |bits: Term| match opcode {
            op::G_SEXTLOAD | op::G_INDEXED_SEXTLOAD => bits.sext(width),
            op::G_ZEXTLOAD | op::G_INDEXED_ZEXTLOAD => bits.zext(width),
            _ => self.evaluator.any_extend(bits, width),
        };
        let value = narrow.iter().map(|lane| lane.map(&mut extend)).collect();
        self.define(inst, 0, value)
    }

    /// When a loaded lane is outside its `!range`.
    fn breaks_range(&mut self, memory: &MemOperand, bits: Term) -> Term {
        let Some(node) = memory.range else { return Term::FALSE };
        let fits = |ranges: &Vec<(Int, Int)>| ranges.iter().all(|r| r.0.width() == bits.width());
        let Some(ranges) = self.module.value_ranges(node).filter(fits) else {
            self.trace.caveat = Some("a !range does not fit its load".to_owned());
            return Term::FALSE;
        };
        let bounds = ranges.into_iter().map(|(low, high)| (Term::from(low), Term::from(high)));
        !Term::any(bounds.map(|(low, high)| (bits - low).ult(high - low)))
    }

    fn read_pool(&self, address: Term, size: u32) -> Option<Vec<Byte>> {
        let place = usize::try_from(address.value()?.to_i64()?.checked_sub(POOL_START)?).ok()?;
        let constant = self.function.frame.constants.get(place >> OBJECT_BITS)?;
        let is_little_endian = !self.evaluator.conventions.is_big_endian;
        let bits = Term::from(constant.value.bits().filter(|_| is_little_endian)?);
        let bytes = Byte::split(&[bits.into()]);
        Some(bytes.get(place % (1 << OBJECT_BITS)..)?.get(..size as usize)?.to_vec())
    }

    fn read_bytes(&mut self, addresses: &[Term]) -> Vec<Byte> {
        let memory = &self.trace.memory;
        addresses.iter().map(|&at| memory.read(self.evaluator, memory.version(), at)).collect()
    }

    fn write_bytes(&mut self, addresses: Vec<Term>, bytes: Vec<Byte>) {
        if self.evaluator.conventions.source_stores_no_poison && self.evaluator.is_source() {
            self.evaluator.undefined_if(Term::any(bytes.iter().map(|byte| byte.lane.poison)));
        }
        for (address, byte) in addresses.into_iter().zip(bytes) {
            self.trace.memory.write(self.evaluator.reached, address, byte);
        }
    }

    fn store(
        &mut self,
        inst: Inst,
        value: Value,
        pointer: Lane,
        memory: &MemOperand,
    ) -> Result<(), Stop> {
        let ty = Type::vector(value.len() as u32, Type::scalar(value[0].bits.width()));
        let stored = self.stored_type(inst, ty, memory)?;
        let narrow: Value =
            value.iter().map(|l| l.map(|b| b.zext(stored.element_bits()))).collect();
        self.observe(memory, "store", &[&[pointer], &narrow]);
        let reverse = self.evaluator.conventions.is_big_endian;
        let mut bytes = Byte::split(&narrow.reversed_if(reverse));
        if reverse {
            bytes.reverse();
        }
        let addresses = self.touch(inst, pointer, stored.bytes(), memory);
        self.write_bytes(addresses, bytes);
        Ok(())
    }

    /// The `G_MEMCPY` family, if the length is a small constant.
    fn fill(&mut self, inst: Inst) -> Result<bool, Stop> {
        let (opcode, memory) = (self.function.opcode(inst), self.function.memory(inst));
        let length = self.operand(inst, if opcode == op::G_BZERO { 1 } else { 2 })?[0];
        let size = length.bits.value().and_then(|size| size.to_u64());
        let Some(size) = size.filter(|&size| size <= MAX_COPY) else { return Ok(false) };
        if memory.iter().any(MemOperand::is_volatile) {
            self.trace.caveat = Some("the accesses of a volatile copy are not defined".to_owned());
        }
        self.evaluator.undefined_if(length.poison);
        if size == 0 {
            return Ok(true);
        }
        let (pointer, source) = (self.operand(inst, 0)?[0], self.operand(inst, 1)?[0]);
        let bytes = match opcode {
            op::G_BZERO => Byte::split(&vec![Term::zero(8).into(); size as usize]),
            op::G_MEMSET => Byte::split(&vec![source.map(|bits| bits.zext(8)); size as usize]),
            _ => {
                if opcode != op::G_MEMMOVE {
                    let gap = (pointer.bits.zext(64) - source.bits.zext(64)).abs();
                    self.evaluator.undefined_if(!gap.is_zero() & gap.is_below(size as u32));
                }
                let addresses = self.touch(inst, source, size as u32, &memory[memory.len() - 1]);
                self.read_bytes(&addresses)
            }
        };
        let addresses = self.touch(inst, pointer, size as u32, &memory[0]);
        self.write_bytes(addresses, bytes);
        Ok(true)
    }
}
