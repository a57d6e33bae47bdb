//! The objects that a pair of functions names: stack objects, globals and pool constants.
//!
//! The address of each is an input, which has to respect its alignment and keep it apart from the
//! others.

use indexmap::IndexMap;
use rllc_mir::frame::{ObjectKind, StackId, StackObject};
use rllc_mir::ir::{Global, GlobalKind, Linkage};
use rllc_mir::{Int, Module, Operand, op};
use rustc_hash::FxHashSet;

use super::memory::{Address, Wish};
use super::pointers::Origin;
use super::{Code, Side, World};
use crate::term::{Term, Unknown};

pub const ADDRESS_OF: &str = "address of ";
const INCOMING: &str = "the stack arguments";
/// Where objects lie unless the inputs say otherwise, and the room that is left between them.
const FIRST_ADDRESS: u64 = 0x4000_0000;
const SPACING: u64 = 0x1_0000;

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum Storage {
    /// A stack object, which dies with the function.
    Stack,
    #[default]
    Static,
    /// A static one that nothing may write.
    Constant,
}

#[derive(Default)]
pub struct Object {
    pub storage: Storage,
    /// How many bytes surely exist, for the code before the rewrite and for the code after it.
    pub sizes: [u64; 2],
    /// Whether it surely ends there. A declaration may understate its size.
    pub is_bounded: bool,
    /// Whether no other object can share its bytes.
    is_distinct: bool,
    may_be_null: bool,
    /// A stack object that is only accessed: no other pointer, and no callee, can reach it.
    pub is_private: bool,
    pub has_lifetime_markers: bool,
    /// Whether the code before the rewrite names it, and whether the code after it does.
    pub is_named: [bool; 2],
    alignment: u64,
    address_space: u32,
    usual_address: u64,
    contents: Vec<Option<u8>>,
}

#[derive(Default)]
pub struct Layout {
    objects: IndexMap<String, Object>,
    /// For each stack object of the old code, whether the new code's can take its place.
    is_slot_shared: Vec<bool>,
    pub address_width: u32,
    /// A difference between the modules that is not modelled.
    pub obstacle: Option<String>,
    /// Why the two functions might place their objects in ways that are not tried.
    pub caveat: Option<String>,
}

/// What an alias stands for.
fn resolve<'a>(module: &'a Module, spelling: &str) -> Option<&'a Global> {
    const MAX_ALIASES: usize = 16;
    let chain = std::iter::successors(module.global(spelling), |alias| module.aliasee(alias));
    chain.take(MAX_ALIASES).last()
}

/// All that tells two definitions of a global apart, but for the body of a function.
fn definition(module: &Module, global: &Global) -> impl PartialEq + use<> {
    let Global { kind, linkage, is_constant, size, known_alignment, address_space, .. } = *global;
    let initializer = module.initializer_text(global).trim().to_owned();
    let linking =
        (global.thread_local, global.has_unnamed_address, global.is_externally_initialized);
    (kind, linkage, is_constant, size, known_alignment, address_space, linking, initializer)
}

fn global_object(module: &Module, global: &Global) -> Object {
    let is_variable = global.kind == GlobalKind::Variable;
    let is_replaceable = matches!(
        global.linkage,
        Linkage::ExternalWeak | Linkage::LinkOnce | Linkage::Weak | Linkage::Common
    );
    let may_be_null = global.linkage == Linkage::ExternalWeak;
    let size = global.size.filter(|_| is_variable && !may_be_null).unwrap_or(0);
    Object {
        storage: if global.is_constant { Storage::Constant } else { Storage::Static },
        sizes: [size; 2],
        is_bounded: size > 0 && !is_replaceable && !global.is_declaration,
        is_distinct: size > 0
            && !is_replaceable
            && !(global.is_constant && global.has_unnamed_address),
        may_be_null,
        alignment: global.known_alignment,
        address_space: global.address_space,
        contents: module.constant_bytes(global).unwrap_or_default(),
        ..Object::default()
    }
}

impl Layout {
    pub fn new(codes: [Code<'_>; 2]) -> Layout {
        let [old, new] = codes.map(|code| &code.function.frame.objects);
        let can_replace = |(old, new): (&StackObject, &StackObject)| {
            (old.kind, old.stack_id) == (new.kind, new.stack_id)
                && old.size <= new.size
                && old.alignment <= new.alignment
        };
        let mut layout = Layout {
            is_slot_shared: old.iter().zip(new).map(can_replace).collect(),
            address_width: codes[0].module.data_layout().pointer_bits(0),
            ..Layout::default()
        };
        for side in [Side::Before, Side::After] {
            let function = codes[side as usize].function;
            for inst in function.all_insts().filter(|&inst| !function.is_debug(inst)) {
                let is_marker =
                    matches!(function.opcode(inst), op::LIFETIME_START | op::LIFETIME_END);
                for &operand in function.operands(inst) {
                    if let Some(object) = layout.add(codes, side, operand) {
                        object.has_lifetime_markers |= is_marker;
                        object.is_named[side as usize] = true;
                    }
                }
            }
        }
        let mut next = FIRST_ADDRESS;
        for object in layout.objects.values_mut() {
            object.usual_address = next.next_multiple_of(object.alignment.max(SPACING));
            next = object.usual_address + object.size().min(u64::from(u32::MAX)) + SPACING;
        }
        layout
    }

    /// The name of the object that an operand leads into, and how far.
    pub fn name(&self, code: Code<'_>, side: Side, operand: Operand) -> Option<(String, i64)> {
        let Code { function, module } = code;
        Some(match operand {
            Operand::FrameIndex(index) if index < 0 => {
                (INCOMING.to_owned(), function.frame.object(index).offset)
            }
            Operand::FrameIndex(index) => {
                let is_shared = self.is_slot_shared.get(index as usize) == Some(&true);
                let is_new = side == Side::After && !is_shared;
                (format!("{}%stack.{index}", if is_new { "the new " } else { "" }), 0)
            }
            Operand::ConstantPool { index, offset, .. } => {
                let constant = function.frame.constants.get(index as usize)?;
                (format!("the constant {}, align {}", constant.value, constant.alignment), offset)
            }
            Operand::Global { name, offset, .. } => {
                let spelling = function.text(name);
                let global = resolve(module, spelling).filter(|global| !global.name.is_empty());
                (format!("@{}", global.map_or(spelling, |global| &global.name)), offset)
            }
            _ => return None,
        })
    }

    /// The number of the object that an operand leads into, and how far.
    pub fn find(&self, code: Code<'_>, side: Side, operand: Operand) -> Option<(usize, i64)> {
        let (name, offset) = self.name(code, side, operand)?;
        Some((self.objects.get_index_of(&name)?, offset))
    }

    fn add(&mut self, codes: [Code<'_>; 2], side: Side, operand: Operand) -> Option<&mut Object> {
        let code = codes[side as usize];
        let (name, _) = self.name(code, side, operand)?;
        if !self.objects.contains_key(&name) {
            let object = match operand {
                Operand::FrameIndex(index) if index < 0 => incoming_arguments(codes[0]),
                Operand::FrameIndex(index) => self.stack_object(codes, side, index as usize),
                Operand::ConstantPool { index, .. } => pool_object(code, index as usize),
                Operand::Global { name, .. } => self.global(codes, code.function.text(name), side),
                _ => return None,
            };
            self.objects.insert(name.clone(), object);
        }
        self.objects.get_mut(&name)
    }

    /// The old code's object may lie wherever the new code's does.
    fn stack_object(&self, codes: [Code<'_>; 2], side: Side, index: usize) -> Object {
        let is_shared = self.is_slot_shared.get(index) == Some(&true);
        let of = |at: usize| {
            &codes[if is_shared { at } else { side as usize }].function.frame.objects[index]
        };
        let is_plain =
            of(0).kind != ObjectKind::VariableSized && of(0).stack_id == StackId::Default;
        let function = codes[side as usize].function;
        Object {
            storage: Storage::Stack,
            sizes: [of(0).size, of(1).size],
            is_bounded: is_plain,
            is_distinct: is_plain,
            // The epilogue reads the stack protector's.
            is_private: is_plain && function.frame.stack_protector != Some(index as i32),
            alignment: of(1).alignment,
            address_space: function.subtarget.data_layout.alloca_address_space,
            ..Object::default()
        }
    }

    fn global(&mut self, codes: [Code<'_>; 2], spelling: &str, side: Side) -> Object {
        let module = codes[side as usize].module;
        let Some(global) = resolve(module, spelling) else { return Object::default() };
        let [old, new] = codes.map(|Code { module, .. }| {
            resolve(module, spelling).map(|global| definition(module, global))
        });
        if old.is_some() && new.is_some() && old != new {
            self.obstacle = Some(format!("the two modules define @{spelling} differently"));
        } else if matches!(global.kind, GlobalKind::Alias | GlobalKind::IndirectFunction) {
            self.caveat = Some(format!("what @{spelling} stands for is not modelled"));
        } else if old.is_none() {
            self.caveat = Some(format!("@{spelling} is new"));
        }
        global_object(module, global)
    }

    /// Takes note of the objects whose addresses a function gives away.
    pub fn expose(&mut self, exposed: &FxHashSet<usize>, side: Side) {
        for &number in exposed {
            let Some((name, object)) = self.objects.get_index_mut(number) else { continue };
            object.is_private = false;
            if side == Side::After && name.starts_with("the new ") {
                self.caveat = Some(format!("{name} may stand for another stack object"));
            }
        }
    }

    pub fn object(&self, number: usize) -> &Object {
        &self.objects[number]
    }

    pub fn objects(&self) -> impl Iterator<Item = (usize, &Object)> + Clone {
        self.objects.values().enumerate()
    }

    /// Whether accesses that are in bounds can overlap.
    pub fn may_alias(&self, a: Origin, b: Origin) -> bool {
        match (a, b) {
            (Origin::Irrelevant, _) | (_, Origin::Irrelevant) => true,
            (Origin::Object(a), Origin::Object(b)) if a == b => true,
            (Origin::Object(a), Origin::Object(b)) => {
                let [a, b] = [a, b].map(|number| self.object(number));
                !(a.is_private || b.is_private || a.is_apart() && b.is_apart())
            }
            (Origin::Object(number), other) | (other, Origin::Object(number)) => {
                let object = self.object(number);
                !(object.is_private || other == Origin::Argument && object.is_local())
            }
            _ => true,
        }
    }
}

/// The caller's, so they lie at fixed offsets from one address.
fn incoming_arguments(code: Code<'_>) -> Object {
    let fixed = code.function.frame.fixed_objects.iter();
    let aligned = fixed.clone().filter(|at| at.offset % at.alignment.max(1) as i64 == 0);
    let end = fixed.map(|at| at.size.saturating_add_signed(at.offset)).max().unwrap_or(0);
    Object {
        sizes: [end; 2],
        alignment: aligned.map(|at| at.alignment).max().unwrap_or(1),
        address_space: code.function.subtarget.data_layout.alloca_address_space,
        ..Object::default()
    }
}

fn pool_object(Code { function, module }: Code<'_>, index: usize) -> Object {
    let constant = &function.frame.constants[index];
    let is_little_endian = !module.data_layout().is_big_endian;
    let bits = constant.value.bits().filter(|bits| bits.width().is_multiple_of(8));
    let size = bits.as_ref().map_or(0, |bits| bits.width() / 8);
    let byte = |at: u32| Some(bits.as_ref()?.extract(8 * at, 8).to_u64()? as u8);
    Object {
        storage: Storage::Constant,
        sizes: [size.into(); 2],
        is_bounded: size > 0,
        alignment: constant.alignment,
        contents: (0..size).map(|at| byte(at).filter(|_| is_little_endian)).collect(),
        ..Object::default()
    }
}

impl Object {
    fn size(&self) -> u64 {
        self.sizes[0].max(self.sizes[1])
    }

    fn is_apart(&self) -> bool {
        self.is_bounded && self.is_distinct
    }

    /// Whether it is a stack object of known size.
    pub fn is_local(&self) -> bool {
        self.storage == Storage::Stack && self.is_bounded
    }
}

impl World<'_> {
    /// Gives each object an address, and returns when that is a possible layout.
    pub(super) fn place_objects(&mut self) -> Term {
        let layout = &self.plan.layout;
        let mut conditions = Vec::new();
        for (name, object) in &layout.objects {
            let width = self.plan.pointer_width(object.address_space);
            let usual = Int::from_u64(width, object.usual_address);
            let name = format!("{ADDRESS_OF}{name}");
            let any = self.input(&name, &[], width, Some(usual));
            let low = object.alignment.max(1).ilog2().min(width - 1);
            let pointer =
                if low == 0 { any } else { any.extract(low, width - low).concat(Term::zero(low)) };
            if let (Some(inputs), Some(aligned)) = (&mut self.evaluator.inputs, pointer.value()) {
                inputs
                    .unknowns
                    .insert(Unknown { name: name.into(), arguments: Vec::new(), width }, aligned);
            }
            let may_be_null = object.may_be_null || object.address_space != 0;
            conditions.push(Term::from(may_be_null) | !pointer.is_zero());
            conditions.push(!(!pointer).ult(pointer.like(object.size() as i64)));
            let address = self.flat_address(pointer, object.address_space);
            self.objects.push((pointer, address));
        }
        // A refutation should not rest on two objects being merged.
        let is_concrete = self.is_concrete();
        for (a, first) in layout.objects() {
            for (b, second) in layout.objects().take(a) {
                let may_share_slot = first.has_lifetime_markers && second.has_lifetime_markers;
                if is_concrete || first.is_distinct && second.is_distinct && !may_share_slot {
                    let gap = self.objects[a].1 - self.objects[b].1;
                    let [first, second] =
                        [first, second].map(|at| gap.like(at.size().max(1) as i64));
                    conditions.push(!gap.ult(second) & !(-gap).ult(first));
                }
            }
        }
        Term::all(conditions)
    }

    /// Each address space lies at an unknown place in the default one, so any two may overlap.
    pub(super) fn flat_address(&mut self, pointer: Term, address_space: u32) -> Term {
        let width = self.plan.layout.address_width;
        if address_space == 0 {
            return pointer.zext(width);
        }
        let name = format!("{ADDRESS_OF}address space {address_space}");
        let usual = Int::from_u64(width, u64::from(address_space) << 40);
        pointer.zext(width) + self.input(&name, &[], width, Some(usual))
    }

    pub fn object_start(&self, number: usize) -> Address {
        Address::new(self.objects[number].1, self.traced(Origin::Object(number)))
    }

    /// Whether `size` bytes lie within what `side` knows to exist of an object.
    pub fn is_inside(&self, number: usize, side: Side, start: Address, size: Term) -> Term {
        let room = size.like(self.plan.layout.object(number).sizes[side as usize] as i64);
        !room.ult(size) & !(room - size).ult(start.above(self.object_start(number)))
    }

    /// Whether `size` bytes, at least one, meet an object of the given sort.
    pub fn meets(&self, start: Address, size: Term, sort: impl Fn(&Object) -> bool) -> Term {
        let objects = self.plan.layout.objects().filter(|(_, object)| sort(object));
        Term::any(objects.map(|(number, object)| {
            let gap = start.above(self.object_start(number));
            gap.ult(gap.like(object.size() as i64)) | (-gap).ult(size)
        }))
    }

    pub fn is_private(&self, address: Address) -> Term {
        match address.origin {
            Origin::Object(number) => self.plan.layout.object(number).is_private.into(),
            Origin::Irrelevant => self.meets(address, address.base.like(1), |at| at.is_private),
            _ => Term::FALSE,
        }
    }

    /// The byte at `address`, if that is known to lie in a constant.
    pub(super) fn constant_at(&mut self, address: Address, wish: &Wish) -> Option<Term> {
        let layout = &self.plan.layout;
        let holds = |&(number, object): &(usize, &Object)| match address.origin {
            _ if object.storage != Storage::Constant => false,
            Origin::Irrelevant => {
                self.is_inside(number, Side::Before, address, address.base.like(1)) == Term::TRUE
            }
            origin => origin == Origin::Object(number) && object.is_bounded,
        };
        let (number, object) = layout.objects().find(holds)?;
        let index = address.above(self.object_start(number));
        let known = index.value().and_then(|at| *object.contents.get(at.to_u64()? as usize)?);
        Some(match known {
            Some(byte) => Term::int(8, byte.into()),
            None => self.input(super::memory::INITIAL, &[address.term()], 8, wish.value.clone()),
        })
    }
}
