//! The frame's fields: `frameInfo`, stack objects, constants and jump tables.

use super::fields::register_item;
use super::yaml::{Emitter, Quoted};
use super::{block, captured, register};
use crate::Function;
use crate::frame::{DebugVariable, FrameFlags, ObjectKind, SavePoint, StackObject};
use crate::releases::{Difference, FRAME_POINTER_POLICY};

pub(super) fn frame_info(function: &Function, yaml: &mut Emitter<'_>) {
    let (frame, dialect) = (&function.frame, &function.header.dialect);
    let flags = |yaml: &mut Emitter<'_>, keys: &[(&'static str, FrameFlags)]| {
        for (key, flag) in keys.iter().filter_map(|&(key, flag)| Some((dialect.key(key)?, flag))) {
            yaml.optional(key, frame.flags.contains(flag), false);
        }
    };
    let object = |index: Option<i32>| {
        index
            .map(|index| captured(function, |printer| printer.frame_index(index)))
            .unwrap_or_default()
    };
    let save_point = |yaml: &mut Emitter<'_>, (point, registers): &SavePoint| {
        yaml.text("point", &block(function, *point));
        yaml.sequence("registers", registers, register_item(function));
    };
    yaml.mapping("frameInfo", |yaml| {
        flags(yaml, &FrameFlags::KEYS[..4]);
        yaml.optional("stackSize", frame.stack_size, 0);
        yaml.optional("offsetAdjustment", frame.offset_adjustment, 0);
        yaml.field("maxAlignment", frame.max_alignment.max(1));
        flags(yaml, &FrameFlags::KEYS[4..6]);
        if let Some(policy) = &dialect.frame_pointer_policy {
            yaml.text(FRAME_POINTER_POLICY, policy);
        }
        yaml.text("stackProtector", &object(frame.stack_protector));
        yaml.text("functionContext", &object(frame.function_context));
        let unknown = u32::MAX.into();
        yaml.optional("maxCallFrameSize", frame.max_call_frame_size.unwrap_or(unknown), unknown);
        yaml.optional("cvBytesOfCalleeSavedRegisters", frame.codeview_callee_saved_bytes, 0);
        flags(yaml, &FrameFlags::KEYS[6..]);
        yaml.optional("localFrameSize", frame.local_frame_size, 0);
        for (key, points) in
            [("savePoint", &frame.save_points), ("restorePoint", &frame.restore_points)]
        {
            if points.len() < 2 && dialect.has(Difference::SingleSavePoint) {
                yaml.text(
                    key,
                    &points.first().map(|point| block(function, point.0)).unwrap_or_default(),
                );
            } else {
                yaml.rare_sequence(key, points, save_point);
            }
        }
    });
}

pub(super) fn objects(function: &Function, yaml: &mut Emitter<'_>) {
    let frame = &function.frame;
    yaml.sequence(
        "fixedStack",
        frame.fixed_objects.iter().rev().enumerate(),
        |yaml, (id, each)| {
            yaml.flow_item(|yaml| object(function, yaml, id, each, true));
        },
    );
    yaml.sequence("stack", frame.objects.iter().enumerate(), |yaml, (id, each)| {
        yaml.flow_item(|yaml| object(function, yaml, id, each, false));
    });
    yaml.sequence("entry_values", &frame.entry_values, |yaml, &(each, variable)| {
        yaml.flow_item(|yaml| {
            yaml.text("entry-value-register", &register(function, each));
            debug_variable(function, yaml, variable);
        });
    });
}

fn object(
    function: &Function,
    yaml: &mut Emitter<'_>,
    id: usize,
    object: &StackObject,
    is_fixed: bool,
) {
    yaml.field("id", id);
    if !is_fixed {
        yaml.text("name", object.name.map_or("", |name| function.text(name)));
    }
    yaml.optional("type", object.kind.keyword(), "default");
    yaml.optional("offset", object.offset, 0);
    match object.kind {
        _ if is_fixed => yaml.optional("size", object.size, 0),
        ObjectKind::VariableSized => {}
        _ => yaml.field("size", object.size),
    }
    yaml.field("alignment", object.alignment);
    yaml.optional("stack-id", object.stack_id.keyword(), "default");
    if is_fixed && object.kind != ObjectKind::SpillSlot {
        yaml.optional("isImmutable", object.is_immutable, false);
        yaml.optional("isAliased", object.is_aliased, false);
    }
    let saved = object.callee_saved_register.map(|each| register(function, each));
    yaml.text("callee-saved-register", &saved.unwrap_or_default());
    yaml.optional("callee-saved-restored", !object.callee_saved_not_restored, true);
    if let Some(offset) = object.local_offset {
        yaml.field("local-offset", offset);
    }
    debug_variable(function, yaml, object.debug);
}

fn debug_variable(function: &Function, yaml: &mut Emitter<'_>, variable: DebugVariable) {
    for (key, node) in DebugVariable::KEYS.into_iter().zip(variable.0) {
        let text = node.map(|node| captured(function, |printer| printer.metadata(node)));
        yaml.text(key, &text.unwrap_or_default());
    }
}

pub(super) fn constants(function: &Function, yaml: &mut Emitter<'_>) {
    yaml.sequence("constants", function.frame.constants.iter().enumerate(), |yaml, (id, entry)| {
        yaml.field("id", id);
        yaml.text("value", &entry.value.to_string());
        yaml.field("alignment", entry.alignment);
        yaml.optional("isTargetSpecific", false, false);
    });
}

pub(super) fn jump_tables(function: &Function, yaml: &mut Emitter<'_>) {
    let frame = &function.frame;
    if frame.jump_tables.is_empty() {
        return;
    }
    yaml.mapping("jumpTable", |yaml| {
        yaml.field("kind", frame.jump_table_kind.keyword());
        yaml.sequence("entries", frame.jump_tables.iter().enumerate(), |yaml, (id, blocks)| {
            yaml.field("id", id);
            yaml.flow_sequence("blocks", blocks, |yaml, &each| {
                yaml.item(Quoted(&block(function, each)))
            });
        });
    });
}
