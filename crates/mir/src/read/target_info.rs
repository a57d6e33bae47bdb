//! `machineFunctionInfo`, checked against the target's list of fields.

use super::Reader;
use super::error::{Result, fail};
use super::yaml::Yaml;
use crate::PhysReg;
use crate::target_info::{InfoField, InfoKind, InfoValue, TargetInfo};

const MAX_REMEMBERED: usize = 256;

impl Reader<'_> {
    /// The whole field. Where it is long, most functions have the same text as an earlier one.
    pub(super) fn machine_function_info(&mut self, yaml: &mut Yaml<'_>) -> Result<TargetInfo> {
        let mut after = yaml.clone();
        let text = after.take_indented_value();
        if let Some(info) = text.and_then(|text| self.memos.target_infos.get(text)) {
            *yaml = after;
            return Ok(info.clone());
        }
        let info = self.target_info(yaml, self.function.subtarget.target.info_fields())?;
        // A stack object, however it is spelled, is the function's own.
        if let Some(text) = text.filter(|text| !text.contains('%') && !text.contains('\\'))
            && yaml.offset() == after.offset()
            && self.function.header.dialect.is_current()
            && self.memos.target_infos.len() < MAX_REMEMBERED
        {
            self.memos.target_infos.insert(text.to_owned(), info.clone());
        }
        Ok(info)
    }

    fn target_info(&mut self, yaml: &mut Yaml<'_>, fields: &[InfoField]) -> Result<TargetInfo> {
        let mut info = TargetInfo::default();
        yaml.mapping(|yaml, key| {
            let find = |key| fields.iter().find(|(name, _)| *name == key);
            match find(key.name).or_else(|| find(self.function.header.dialect.read_key(key.name))) {
                Some(_) if yaml.eat_none() => Ok(()),
                Some(&(name, kind)) => {
                    self.info_value(yaml, kind).map(|value| info.set(name, value))
                }
                None => key.unknown(),
            }
        })?;
        Ok(info)
    }

    fn info_value(&mut self, yaml: &mut Yaml<'_>, kind: InfoKind) -> Result<InfoValue> {
        let start = yaml.offset();
        Ok(match kind {
            InfoKind::Or(&kind, _) => self.info_value(yaml, kind)?,
            InfoKind::Bool => InfoValue::Bool(yaml.boolean()?),
            InfoKind::Number | InfoKind::Count => InfoValue::Number(yaml.number()?),
            InfoKind::Alignment => match yaml.decimal_number::<i64>()? {
                bytes if bytes > 0 && bytes.count_ones() == 1 => InfoValue::Number(bytes),
                _ => return fail(start, "must be a power of two"),
            },
            InfoKind::Register { accepts } => InfoValue::Register(yaml.parsed(|cursor| {
                if cursor.at_end() && accepts(PhysReg::NONE) {
                    return Ok(None);
                }
                match self.physical_register(cursor)? {
                    register if accepts(register) => Ok(Some(register)),
                    _ => cursor.fail("incorrect register class for field"),
                }
            })?),
            InfoKind::Registers => InfoValue::Registers(self.physical_registers(yaml)?),
            InfoKind::FrameIndex => InfoValue::FrameIndex(self.frame_index_by_position(yaml)?),
            InfoKind::Block(fields) | InfoKind::Flow(fields) => {
                InfoValue::Nested(self.target_info(yaml, fields)?)
            }
        })
    }

    /// This field numbers stack objects by their position in the list, and not by their `id`.
    fn frame_index_by_position(&self, yaml: &mut Yaml<'_>) -> Result<i32> {
        let scalar = yaml.scalar()?;
        let mut cursor = scalar.cursor();
        let is_fixed = cursor.eat_prefix("%fixed-stack.");
        if !is_fixed && !cursor.eat_prefix("%stack.") {
            return scalar
                .fail("Invalid frame index, needs to start with %stack. or %fixed-stack.");
        }
        let position =
            cursor.id().or_else(|_| scalar.fail("Invalid frame index, not a valid number"))?;
        let frame = &self.function.frame;
        let (count, fixed) = if is_fixed {
            (frame.fixed_objects.len(), "fixed ")
        } else {
            (frame.objects.len(), "")
        };
        if position as usize >= count {
            return scalar.fail(format!("invalid {fixed}frame index {position}"));
        }
        Ok(position as i32 - if is_fixed { count as i32 } else { 0 })
    }
}
