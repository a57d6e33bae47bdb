//! `machineFunctionInfo`: the fields of a function that only its target understands.
//!
//! A target lists its fields in [`crate::Target::info_fields`]; the reader checks a file against
//! that list and the printer follows its order.

use rllc_facts::PhysReg;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum InfoValue {
    Bool(bool),
    Number(i64),
    /// `None` prints as `''`.
    Register(Option<PhysReg>),
    Registers(Vec<PhysReg>),
    FrameIndex(i32),
    Nested(TargetInfo),
}

/// The fields that the file gave or a pass has set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TargetInfo(Vec<(&'static str, InfoValue)>);

impl TargetInfo {
    pub const EMPTY: TargetInfo = TargetInfo(Vec::new());

    pub fn get(&self, key: &str) -> Option<&InfoValue> {
        self.0.iter().find(|(each, _)| *each == key).map(|(_, value)| value)
    }

    pub fn set(&mut self, key: &'static str, value: InfoValue) {
        self.0.retain(|(each, _)| *each != key);
        self.0.push((key, value));
    }

    pub fn bool(&self, key: &str) -> Option<bool> {
        if let &InfoValue::Bool(value) = self.get(key)? { Some(value) } else { None }
    }

    pub fn number(&self, key: &str) -> Option<i64> {
        if let &InfoValue::Number(value) = self.get(key)? { Some(value) } else { None }
    }

    pub fn register(&self, key: &str) -> Option<PhysReg> {
        if let &InfoValue::Register(value) = self.get(key)? { value } else { None }
    }

    pub fn registers(&self, key: &str) -> &[PhysReg] {
        if let Some(InfoValue::Registers(value)) = self.get(key) { value } else { &[] }
    }

    pub fn nested(&self, key: &str) -> Option<&TargetInfo> {
        if let InfoValue::Nested(value) = self.get(key)? { Some(value) } else { None }
    }
}

/// A key, and what its value must be.
pub type InfoField = (&'static str, InfoKind);

#[derive(Clone, Copy)]
pub enum InfoKind {
    Bool,
    Number,
    /// A number that is printed even if the function does not have it, as 0.
    Count,
    Alignment,
    /// A register for which `accepts` holds. An empty value is checked as `$noreg`.
    Register {
        accepts: fn(PhysReg) -> bool,
    },
    Registers,
    FrameIndex,
    /// A mapping that is printed with a key on each line.
    Block(&'static [InfoField]),
    /// A mapping that is printed between braces.
    Flow(&'static [InfoField]),
    /// A field that has this value unless the function says otherwise. `-simplify-mir` leaves it
    /// out when it does.
    Or(&'static InfoKind, &'static InfoValue),
}
