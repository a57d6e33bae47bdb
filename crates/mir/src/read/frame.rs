//! The frame's fields: `frameInfo`, stack objects, constants and jump tables.

use super::Reader;
use super::error::{Result, fail};
use super::fields::required;
use super::yaml::{Key, Yaml};
use crate::frame::{
    DebugVariable, FrameFlags, JumpTableKind, ObjectKind, SavePoint, StackId, StackObject,
};
use crate::ir::lexer::Lexer;
use crate::ir::names::spell;
use crate::releases::{Difference, FRAME_POINTER_POLICY};

impl<'a> Reader<'a> {
    pub(super) fn frame_info(&mut self, yaml: &mut Yaml<'a>) -> Result<()> {
        yaml.mapping(|yaml, key| {
            let frame = &mut self.function.frame;
            match key.name {
                "stackSize" => frame.stack_size = yaml.number()?,
                "offsetAdjustment" => frame.offset_adjustment = yaml.number()?,
                "maxAlignment" => {
                    let stated = yaml.power_of_two(Yaml::number)?;
                    frame.max_alignment = frame.max_alignment.max(stated.unwrap_or(1))
                }
                "maxCallFrameSize" => {
                    let size: u32 = yaml.number()?;
                    frame.max_call_frame_size = (size != u32::MAX).then_some(size.into());
                }
                "cvBytesOfCalleeSavedRegisters" => {
                    frame.codeview_callee_saved_bytes = yaml.number()?
                }
                "localFrameSize" => frame.local_frame_size = yaml.number()?,
                "stackProtector" => {
                    self.function.frame.stack_protector =
                        yaml.optional(|cursor| self.frame_index(cursor))?;
                }
                "functionContext" => {
                    self.function.frame.function_context =
                        yaml.optional(|cursor| self.frame_index(cursor))?;
                }
                "savePoint" => self.function.frame.save_points = self.save_points(yaml)?,
                "restorePoint" => self.function.frame.restore_points = self.save_points(yaml)?,
                FRAME_POINTER_POLICY => {
                    let dialect = &mut self.function.header.dialect;
                    dialect.frame_pointer_policy = Some(yaml.scalar()?.text.into_owned());
                    dialect.add(Difference::FramePointerPolicy);
                }
                name => match FrameFlags::KEYS.iter().find(|(each, _)| *each == name) {
                    Some(&(_, flag)) if yaml.boolean()? => frame.flags |= flag,
                    Some(_) => {}
                    None => return key.unknown(),
                },
            }
            Ok(())
        })
    }

    fn save_points(&mut self, yaml: &mut Yaml<'a>) -> Result<Vec<SavePoint>> {
        let is_single = |text: &str| text.is_empty() || text.starts_with("%bb.");
        if !yaml.clone().scalar().is_ok_and(|scalar| is_single(&scalar.text)) {
            return yaml.list(|yaml| self.save_point(yaml));
        }
        self.function.header.dialect.add(Difference::SingleSavePoint);
        let block = yaml.optional(|cursor| self.block_reference(cursor))?;
        Ok(block.map(|block| (block, Vec::new())).into_iter().collect())
    }

    fn save_point(&self, yaml: &mut Yaml<'a>) -> Result<SavePoint> {
        let start = yaml.offset();
        let (mut block, mut registers) = (None, Vec::new());
        yaml.mapping(|yaml, key| {
            match key.name {
                "point" => block = Some(yaml.parsed(|cursor| self.block_reference(cursor))?),
                "registers" => registers = self.physical_registers(yaml)?,
                _ => return key.unknown(),
            }
            Ok(())
        })?;
        Ok((required(block, "point", start)?, registers))
    }

    pub(super) fn stack_object(&mut self, yaml: &mut Yaml<'a>, is_fixed: bool) -> Result<()> {
        let start = yaml.offset();
        let (mut id, mut size) = (None, None);
        let mut object = StackObject { alignment: 1, ..StackObject::default() };
        yaml.mapping(|yaml, key| {
            match key.name {
                "id" => id = Some((yaml.offset(), yaml.number()?)),
                "name" if !is_fixed => object.name = self.alloca_name(yaml)?,
                "type" => {
                    object.kind = yaml.one_of(&ObjectKind::KEYWORDS[..3 - usize::from(is_fixed)])?
                }
                "offset" => object.offset = yaml.number()?,
                "size" => size = Some(yaml.number()?),
                "alignment" => object.alignment = yaml.alignment()?.unwrap_or(1),
                "stack-id" => {
                    let offset = yaml.offset();
                    object.stack_id = yaml.one_of(StackId::KEYWORDS)?;
                    if !self.function.subtarget.target.has_stack(object.stack_id) {
                        return fail(offset, "StackID is not supported by target");
                    }
                }
                "isImmutable" if is_fixed => object.is_immutable = yaml.boolean()?,
                "isAliased" if is_fixed => object.is_aliased = yaml.boolean()?,
                "callee-saved-register" => {
                    object.callee_saved_register =
                        yaml.optional(|cursor| self.physical_register(cursor))?;
                }
                "callee-saved-restored" => object.callee_saved_not_restored = !yaml.boolean()?,
                "local-offset" if !is_fixed && yaml.eat_none() => {}
                "local-offset" if !is_fixed => object.local_offset = Some(yaml.number()?),
                _ => self.debug_variable_field(yaml, key, &mut object.debug)?,
            }
            Ok(())
        })?;
        let (offset, id) = required(id, "id", start)?;
        let may_lack_size = is_fixed || object.kind == ObjectKind::VariableSized;
        object.size = required(size.or(may_lack_size.then_some(0)), "size", start)?;
        match object.callee_saved_register {
            Some(_) => self.function.frame.flags |= FrameFlags::CALLEE_SAVED_INFO_VALID,
            None => object.callee_saved_not_restored = false,
        }
        let index = self.function.frame.add(object, is_fixed);
        match is_fixed {
            true if !self.fixed_objects.insert(id, index) => {
                fail(offset, format!("redefinition of fixed stack object '%fixed-stack.{id}'"))
            }
            false if !self.objects.insert(id, index) => {
                fail(offset, format!("redefinition of stack object '%stack.{id}'"))
            }
            _ => Ok(()),
        }
    }

    fn alloca_name(&mut self, yaml: &mut Yaml<'a>) -> Result<Option<crate::Symbol>> {
        let name = yaml.scalar()?;
        // Most objects have no name, and looking for a missing one reads the whole IR function.
        if name.is_empty() {
            return Ok(None);
        }
        match self.locals.get(&spell(&name.text))? {
            Some(local) if self.locals.is_alloca(local) => {
                Ok(Some(self.function.intern(&name.text)))
            }
            _ => name.fail(format!(
                "alloca instruction named '{}' isn't defined in the function '{}'",
                name.text, self.function.name
            )),
        }
    }

    fn debug_variable_field(
        &mut self,
        yaml: &mut Yaml<'a>,
        key: Key<'_>,
        variable: &mut DebugVariable,
    ) -> Result<()> {
        let Some(index) = DebugVariable::KEYS.iter().position(|each| *each == key.name) else {
            return key.unknown();
        };
        yaml.optional(|cursor| self.metadata(cursor)).map(|node| variable.0[index] = node)
    }

    pub(super) fn entry_value(&mut self, yaml: &mut Yaml<'a>) -> Result<()> {
        let start = yaml.offset();
        let (mut register, mut variable) = (None, DebugVariable::default());
        yaml.mapping(|yaml, key| match key.name {
            "entry-value-register" => yaml
                .parsed(|cursor| self.physical_register(cursor))
                .map(|found| register = Some(found)),
            _ => self.debug_variable_field(yaml, key, &mut variable),
        })?;
        self.function
            .frame
            .entry_values
            .push((required(register, "entry-value-register", start)?, variable));
        Ok(())
    }

    pub(super) fn pool_constant(&mut self, yaml: &mut Yaml<'a>) -> Result<()> {
        let start = yaml.offset();
        let (mut id, mut value, mut alignment) = (None, None, None);
        yaml.mapping(|yaml, key| {
            match key.name {
                "id" => id = Some((yaml.offset(), yaml.number()?)),
                "value" => value = Some(Lexer { cursor: yaml.scalar()?.cursor() }.constant()?),
                "alignment" => alignment = yaml.alignment()?,
                "isTargetSpecific" if yaml.boolean()? => {
                    return fail(
                        key.offset,
                        "Can't parse target-specific constant pool entries yet",
                    );
                }
                "isTargetSpecific" => {}
                _ => return key.unknown(),
            }
            Ok(())
        })?;
        let ((offset, id), value) = (required(id, "id", start)?, required(value, "value", start)?);
        let preferred = || Some(self.module.data_layout().layout(&value.ty())?.preferred_alignment);
        let alignment = alignment.or_else(preferred).unwrap_or(1);
        if !self.constants.insert(id, self.function.frame.add_constant(value, alignment)) {
            return fail(offset, format!("redefinition of constant pool item '%const.{id}'"));
        }
        Ok(())
    }

    pub(super) fn jump_tables(&mut self, yaml: &mut Yaml<'a>) -> Result<()> {
        yaml.mapping(|yaml, key| match key.name {
            "kind" => yaml
                .one_of(JumpTableKind::KEYWORDS)
                .map(|kind| self.function.frame.jump_table_kind = kind),
            "entries" => yaml.sequence(|yaml| self.jump_table(yaml)),
            _ => key.unknown(),
        })
    }

    fn jump_table(&mut self, yaml: &mut Yaml<'a>) -> Result<()> {
        let start = yaml.offset();
        let (mut id, mut blocks) = (None, Vec::new());
        yaml.mapping(|yaml, key| {
            match key.name {
                "id" => id = Some((yaml.offset(), yaml.number()?)),
                "blocks" => {
                    blocks = yaml.list(|yaml| yaml.parsed(|cursor| self.block_reference(cursor)))?
                }
                _ => return key.unknown(),
            }
            Ok(())
        })?;
        let (offset, id) = required(id, "id", start)?;
        let tables = &mut self.function.frame.jump_tables;
        if !self.jump_tables.insert(id, tables.len() as u32) {
            return fail(offset, format!("redefinition of jump table entry '%jump-table.{id}'"));
        }
        tables.push(blocks);
        Ok(())
    }
}
