//! Sizes and alignments of IR types under a target's data layout.

use rustc_hash::FxHashMap;

use super::types::{IrType, MAX_DEPTH};

/// The place that a type takes in memory, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The distance between the elements of an array of the type.
    pub size: u64,
    pub alignment: u64,
    pub preferred_alignment: u64,
}

/// One entry of a data layout string, such as `i8:8:32` or `p1:64:64`.
#[derive(Clone, Copy, Debug)]
struct Rule {
    kind: char,
    /// The width in bits, or a pointer's address space.
    key: u64,
    bits: u64,
    alignment: u64,
    preferred_alignment: u64,
    /// Of a pointer's offsets.
    index_bits: u64,
}

/// A target's data layout string, understood.
#[derive(Clone, Debug, Default)]
pub struct DataLayout {
    /// Later rules override earlier ones.
    rules: Vec<Rule>,
    /// The rule for address space 0, which is asked for all the time.
    default_pointer: Option<Rule>,
    pub is_big_endian: bool,
    pub alloca_address_space: u32,
}

impl DataLayout {
    pub fn new(text: &str) -> Self {
        const DEFAULTS: &str = "p:64:64-i8:8-i16:16-i32:32-i64:32:64-a:0:64";
        let mut layout = Self::default();
        for entry in DEFAULTS.split('-').chain(text.split('-')) {
            let mut characters = entry.chars();
            let Some(kind) = characters.next() else { continue };
            let mut numbers = characters.as_str().split(':').map(|n| n.parse().unwrap_or(0u64));
            let key = numbers.next().unwrap_or(0);
            match kind {
                'E' => layout.is_big_endian = true,
                'A' => layout.alloca_address_space = key as u32,
                'p' | 'i' | 'f' | 'v' | 'a' => {
                    let bits = if kind == 'p' { numbers.next().unwrap_or(0) } else { key };
                    let mut bytes = numbers.by_ref().map(|bits| (bits / 8).max(1));
                    let alignment = bytes.next().unwrap_or(1);
                    let preferred_alignment = bytes.next().unwrap_or(alignment);
                    let index_bits = numbers.next().unwrap_or(bits);
                    layout.rules.push(Rule {
                        kind,
                        key,
                        bits,
                        alignment,
                        preferred_alignment,
                        index_bits,
                    });
                }
                _ => {}
            }
        }
        layout.default_pointer = layout.rule('p', 0).copied();
        layout
    }

    fn rule(&self, kind: char, key: u64) -> Option<&Rule> {
        self.rules.iter().rfind(|rule| rule.kind == kind && rule.key == key)
    }

    #[inline]
    fn pointer_rule(&self, address_space: u32) -> Option<&Rule> {
        let own = (address_space != 0).then(|| self.rule('p', address_space.into()));
        own.flatten().or(self.default_pointer.as_ref())
    }

    #[inline]
    pub fn pointer_bits(&self, address_space: u32) -> u32 {
        self.pointer_rule(address_space).map_or(64, |rule| rule.bits as u32)
    }

    /// The width of the offsets that are added to such a pointer.
    pub fn index_bits(&self, address_space: u32) -> u32 {
        self.pointer_rule(address_space).map_or(64, |rule| rule.index_bits as u32)
    }

    /// The narrowest rule that is wide enough, or else the widest.
    fn integer_rule(&self, bits: u64) -> Option<&Rule> {
        let widths = || self.rules.iter().filter(|rule| rule.kind == 'i').map(|rule| rule.key);
        self.rule('i', widths().filter(|&width| width >= bits).min().or_else(|| widths().max())?)
    }

    fn bits(&self, ty: &IrType) -> Option<u64> {
        match ty {
            IrType::Integer(bits) => Some((*bits).into()),
            IrType::Float(format) => Some(format.bits().into()),
            IrType::Pointer(space) => Some(self.pointer_bits(*space).into()),
            IrType::Vector { length, element, .. } => self.bits(element)?.checked_mul(*length),
            _ => None,
        }
    }

    /// The layout of a type that mentions no named type; `None` if it has no size.
    pub fn layout(&self, ty: &IrType) -> Option<Layout> {
        Layouts::new(self, &FxHashMap::default()).of(ty, 0)
    }
}

/// Lays types out, each named type once.
pub(super) struct Layouts<'a> {
    data_layout: &'a DataLayout,
    definitions: &'a FxHashMap<String, IrType>,
    known: FxHashMap<&'a str, Option<Layout>>,
}

impl<'a> Layouts<'a> {
    pub fn new(data_layout: &'a DataLayout, definitions: &'a FxHashMap<String, IrType>) -> Self {
        Self { data_layout, definitions, known: FxHashMap::default() }
    }

    pub fn of(&mut self, ty: &IrType, depth: usize) -> Option<Layout> {
        let rules = self.data_layout;
        let rule = match ty {
            _ if depth > MAX_DEPTH => return None,
            IrType::Void | IrType::Unsized => return None,
            IrType::Named(name) => return self.named(name, depth),
            IrType::Struct { packed, fields } => return self.structure(*packed, fields, depth),
            IrType::Array { length, element } => {
                let element = self.of(element, depth + 1)?;
                return Some(Layout { size: element.size.checked_mul(*length)?, ..element });
            }
            IrType::Integer(bits) => rules.integer_rule((*bits).into()),
            IrType::Float(format) => rules.rule('f', format.bits().into()),
            IrType::Pointer(space) => rules.pointer_rule(*space),
            IrType::Vector { .. } => rules.rule('v', rules.bits(ty)?),
        };
        let bytes = rules.bits(ty)?.div_ceil(8);
        let natural = bytes.checked_next_power_of_two()?;
        let (alignment, preferred_alignment) =
            rule.map_or((natural, natural), |rule| (rule.alignment, rule.preferred_alignment));
        Some(Layout {
            size: bytes.checked_next_multiple_of(alignment)?,
            alignment,
            preferred_alignment,
        })
    }

    fn named(&mut self, name: &str, depth: usize) -> Option<Layout> {
        let (name, definition) = self.definitions.get_key_value(name)?;
        if let Some(known) = self.known.get(name.as_str()) {
            return *known;
        }
        // A type that contains itself finds this entry.
        self.known.insert(name, None);
        let layout = self.of(definition, depth + 1);
        self.known.insert(name, layout);
        layout
    }

    fn structure(&mut self, packed: bool, fields: &[IrType], depth: usize) -> Option<Layout> {
        let (mut size, mut alignment) = (0u64, 1);
        for field in fields {
            let field = self.of(field, depth + 1)?;
            let field_alignment = if packed { 1 } else { field.alignment };
            size = size.checked_next_multiple_of(field_alignment)?.checked_add(field.size)?;
            alignment = alignment.max(field_alignment);
        }
        let preferred_alignment = self.data_layout.rule('a', 0)?.preferred_alignment.max(alignment);
        Some(Layout {
            size: size.checked_next_multiple_of(alignment)?,
            alignment,
            preferred_alignment,
        })
    }
}
