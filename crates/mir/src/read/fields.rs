//! A function's YAML fields, in whatever order they come.
//!
//! What refers to registers, blocks or stack objects is kept as text or as a place to come back
//! to, since it can be understood only in the order of [`super::function`].

use super::Reader;
use super::cursor::Cursor;
use super::error::{Result, SyntaxError, fail};
use super::yaml::{Key, Scalar, Yaml};
use crate::digits::plain_number;
use crate::header::{DebugValueSubstitution, Switch};
use crate::{Constraint, VReg};

const DEFERRED_KEYS: [&str; 11] = [
    "liveins",
    "calleeSavedRegisters",
    "frameInfo",
    "fixedStack",
    "stack",
    "entry_values",
    "callSites",
    "constants",
    "machineFunctionInfo",
    "jumpTable",
    "calledGlobals",
];

/// The fields that can be parsed only after others.
#[derive(Default)]
pub(super) struct Deferred<'a> {
    /// The boolean properties that the file states, to be checked against the body.
    pub claims: Vec<(Key<'static>, Switch, bool)>,
    pub body: Scalar<'a>,
    pub metadata: Vec<Scalar<'a>>,
    values: Vec<(&'static str, Yaml<'a>)>,
}

impl<'a> Deferred<'a> {
    /// Reads the value of `key`, if the function has one.
    pub fn read<T>(
        &mut self,
        key: &str,
        read: impl FnOnce(&mut Yaml<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        let Some((_, yaml)) = self.values.iter_mut().find(|(name, _)| *name == key) else {
            return Ok(None);
        };
        let value = read(yaml)?;
        yaml.end_of_value().map(|()| Some(value))
    }
}

/// The value of a key that must be present.
pub(super) fn required<T>(value: Option<T>, key: &str, mapping_offset: usize) -> Result<T> {
    value.map_or_else(|| fail(mapping_offset, format!("missing required key '{key}'")), Ok)
}

impl<'a> Yaml<'a> {
    /// Reads a scalar that `read` must use up.
    pub(super) fn parsed<T>(
        &mut self,
        read: impl FnOnce(&mut Cursor<'_>) -> Result<T>,
    ) -> Result<T> {
        self.scalar()?.parsed(read)
    }

    /// As [`Self::parsed`], but `''` is nothing.
    pub(super) fn optional<T>(
        &mut self,
        read: impl FnOnce(&mut Cursor<'_>) -> Result<T>,
    ) -> Result<Option<T>> {
        let scalar = self.scalar()?;
        (!scalar.is_empty()).then(|| scalar.parsed(read)).transpose()
    }

    /// A power of two, or 0 for the default.
    pub(super) fn alignment(&mut self) -> Result<Option<u64>> {
        self.power_of_two(Self::decimal_number)
    }

    pub(super) fn power_of_two(
        &mut self,
        read: fn(&mut Self) -> Result<u64>,
    ) -> Result<Option<u64>> {
        let offset = self.offset();
        match read(self)? {
            0 => Ok(None),
            bytes if bytes.is_power_of_two() => Ok(Some(bytes)),
            _ => fail(offset, "must be 0 or a power of two"),
        }
    }

    pub(super) fn one_of<T: Copy>(&mut self, keywords: &[(&str, T)]) -> Result<T> {
        let scalar = self.scalar()?;
        let found = keywords.iter().find(|(keyword, _)| *keyword == scalar.text);
        found.map_or_else(|| scalar.fail("unknown enumerated scalar"), |&(_, value)| Ok(value))
    }
}

impl Scalar<'_> {
    pub(super) fn parsed<T>(&self, read: impl FnOnce(&mut Cursor<'_>) -> Result<T>) -> Result<T> {
        let mut cursor = self.cursor();
        cursor.skip_gap();
        let value = read(&mut cursor)?;
        cursor.skip_gap();
        if cursor.at_end() { Ok(value) } else { cursor.fail("expected end of string") }
    }
}

impl<'a> Reader<'a> {
    pub(super) fn fields(&mut self, yaml: &mut Yaml<'a>) -> Result<Deferred<'a>> {
        let mut deferred = Deferred::default();
        yaml.mapping(|yaml, key| {
            match key.name {
                "name" => _ = yaml.scalar()?,
                "alignment" => self.function.header.alignment = yaml.alignment()?.unwrap_or(1),
                "registers" => yaml.sequence(|yaml| self.register_declarations(yaml))?,
                "debugValueSubstitutions" => {
                    self.function.header.debug_value_substitutions = yaml.list(substitution)?;
                }
                "machineMetadataNodes" => deferred.metadata = yaml.list(Yaml::scalar)?,
                "body" => deferred.body = yaml.code()?,
                "calleeSavedRegisters" if yaml.eat_none() => {}
                name if let Some(name) = DEFERRED_KEYS.iter().find(|each| **each == name) => {
                    deferred.values.push((name, yaml.clone()));
                    yaml.skip_value()?;
                }
                name => match self.switch(name) {
                    Some((name, switch)) if Switch::is_computed(name) => {
                        if !yaml.eat_none() {
                            let key = Key { name, offset: key.offset };
                            deferred.claims.push((key, switch, yaml.boolean()?));
                        }
                    }
                    Some((_, switch)) => switch.set(&mut self.function, yaml.boolean()?),
                    None => return key.unknown(),
                },
            }
            Ok(())
        })?;
        yaml.finish().map(|()| deferred)
    }

    fn switch(&mut self, key: &str) -> Option<(&'static str, Switch)> {
        let find = |key| Switch::KEYS.iter().find(|(each, _)| *each == key).copied();
        find(key).or_else(|| find(self.function.header.dialect.read_key(key)))
    }

    /// Reads one item of `registers:`, and with a fast path those after it that are formatted as
    /// llc prints them. Such lines are a third of a large file.
    fn register_declarations(&mut self, yaml: &mut Yaml<'a>) -> Result<()> {
        self.register_declaration(yaml)?;
        yaml.attempt_items(|text| {
            let (id, text) = plain_number(text.strip_prefix(b"{ id: ")?)?;
            // Generic registers are the most, and then the rest of the line is always the same.
            let (constraint, rest) = match text.strip_prefix(b", class: _, preferred-register: ") {
                Some(rest) => (Constraint::None, rest),
                None => {
                    let (constraint, text) =
                        self.plain_constraint(text.strip_prefix(b", class: ")?)?;
                    (constraint, text.strip_prefix(b", preferred-register: ")?)
                }
            };
            let rest = rest.strip_prefix(b"'', flags: [  ] ")?.strip_prefix(b"}")?;
            if self.list_register(id, constraint).is_none() {
                // The offset is only for errors, which the full parser reports.
                self.declare_listed(id, 0, constraint).ok()?;
            }
            Some(rest)
        });
        Ok(())
    }

    #[inline(never)]
    fn declare_listed(&mut self, id: u32, offset: usize, constraint: Constraint) -> Result<VReg> {
        if self.is_allocatable(constraint)
            && let Some(register) = self.list_register(id, constraint)
        {
            return Ok(register);
        }
        let register = self.numbered_register(id, offset);
        if self.is_declared(register) {
            return fail(offset, format!("redefinition of virtual register '%{id}'"));
        }
        self.declare(register, constraint);
        Ok(register)
    }

    fn register_declaration(&mut self, yaml: &mut Yaml<'a>) -> Result<()> {
        let start = yaml.offset();
        let (mut id, mut class, mut preferred, mut flags) =
            (None, None, Scalar::default(), Vec::new());
        yaml.mapping(|yaml, key| {
            match key.name {
                "id" => id = Some((yaml.offset(), yaml.number()?)),
                "class" => class = Some(yaml.scalar()?),
                "preferred-register" => preferred = yaml.scalar()?,
                "flags" => flags = yaml.list(Yaml::scalar)?,
                _ => return key.unknown(),
            }
            Ok(())
        })?;
        let ((offset, id), class) = (required(id, "id", start)?, required(class, "class", start)?);
        let Some(constraint) = self.find_constraint(&class.text) else {
            let message =
                format!("use of undefined register class or register bank '{}'", class.text);
            return class.fail(message).map_err(SyntaxError::unknown_name);
        };
        let register = self.declare_listed(id, offset, constraint)?;
        if !preferred.is_empty() {
            if !matches!(constraint, Constraint::Class(_)) {
                return class.fail("preferred register can only be set for normal vregs");
            }
            let preferred = preferred.parsed(|cursor| self.register(cursor))?;
            self.function.header.preferred_registers.push((register, preferred));
        }
        for flag in flags {
            let known = self.function.subtarget.target.register_flags();
            let Some(name) = known.iter().find(|name| **name == flag.text) else {
                return flag.fail(format!("use of undefined register flag '{}'", flag.text));
            };
            self.function.header.register_flags.push((register, name));
        }
        Ok(())
    }
}

fn substitution(yaml: &mut Yaml<'_>) -> Result<DebugValueSubstitution> {
    let start = yaml.offset();
    let mut values = [None; DebugValueSubstitution::KEYS.len()];
    yaml.mapping(|yaml, key| {
        match DebugValueSubstitution::KEYS.iter().position(|each| *each == key.name) {
            Some(index) => yaml.number().map(|number| values[index] = Some(number)),
            None => key.unknown(),
        }
    })?;
    let mut substitution = DebugValueSubstitution::default();
    for (index, key) in DebugValueSubstitution::KEYS.iter().enumerate() {
        substitution.0[index] = required(values[index], key, start)?;
    }
    Ok(substitution)
}
