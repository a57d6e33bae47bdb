//! A function's YAML fields, in llc's order.

use super::operand::constraint_name;
use super::phrases::{Phrase, Phrases};
use super::text::put;
use super::yaml::{Emitter, Quoted};
use super::{captured, frame, register};
use crate::header::{DebugValueSubstitution, Switch};
use crate::target_info::{InfoField, InfoKind, InfoValue, TargetInfo};
use crate::{Function, Inst, PhysReg, VReg};

/// A longer class name may push the rest of a register's entry onto another line.
const SHORT_CLASS_NAME: usize = 16;

pub(super) fn fields(function: &Function, yaml: &mut Emitter<'_>, phrases: &mut Phrases) {
    let header = &function.header;
    yaml.field("name", Quoted(&function.name));
    yaml.field("alignment", header.alignment.max(1));
    for &(key, switch) in &Switch::KEYS {
        let value = switch.get(function);
        match header.dialect.key(key) {
            Some(spelling) if Switch::is_computed(key) => yaml.field(spelling, value),
            Some(spelling) => yaml.optional(spelling, value, false),
            None => {}
        }
    }
    let first_unnamed = function.vregs().find(|&register| function.vreg_name(register).is_none());
    yaml.sequence("registers", first_unnamed, |yaml, _| declarations(function, yaml, phrases));
    yaml.sequence("liveins", &header.live_ins, |yaml, &(physical, copy)| {
        yaml.flow_item(|yaml| {
            yaml.text("reg", &register(function, physical));
            yaml.text(
                "virtual-reg",
                &copy.map(|copy| register(function, copy)).unwrap_or_default(),
            );
        });
    });
    if let Some(registers) = &header.callee_saved_registers {
        yaml.flow_sequence("calleeSavedRegisters", registers, register_item(function));
    }
    frame::frame_info(function, yaml);
    frame::objects(function, yaml);
    call_sites(function, yaml);
    yaml.sequence(
        "debugValueSubstitutions",
        &header.debug_value_substitutions,
        |yaml, substitution| {
            let entries = DebugValueSubstitution::KEYS.into_iter().zip(substitution.0);
            yaml.flow_item(|yaml| entries.for_each(|(key, value)| yaml.field(key, value)));
        },
    );
    frame::constants(function, yaml);
    let known = function.subtarget.target.info_fields();
    yaml.mapping("machineFunctionInfo", |yaml| {
        target_info(function, yaml, &header.target_info, known)
    });
    frame::jump_tables(function, yaml);
    yaml.rare_sequence("machineMetadataNodes", &header.machine_metadata, |yaml, (number, text)| {
        yaml.item(Quoted(&format!("!{number} = {text}")));
    });
    let called = by_place(function, &header.called_globals, |entry| entry.call);
    yaml.rare_sequence("calledGlobals", &called, |yaml, &((block, offset), entry)| {
        yaml.field("bb", block);
        yaml.field("offset", offset);
        yaml.text("callee", &entry.callee);
        yaml.field("flags", entry.flags);
    });
}

pub(super) fn register_item(function: &Function) -> impl Fn(&mut Emitter<'_>, &PhysReg) {
    |yaml, &each| yaml.item(Quoted(&register(function, each)))
}

/// The entries for one register, from a list that is ordered by register.
fn entries_of<T>(list: &[(VReg, T)], register: VReg) -> &[(VReg, T)] {
    &list[list.partition_point(|entry| entry.0 < register)
        ..list.partition_point(|entry| entry.0 <= register)]
}

/// The items of `registers`, which leaves out those with a name.
#[inline(never)]
fn declarations(function: &Function, yaml: &mut Emitter<'_>, phrases: &mut Phrases) {
    let header = &function.header;
    let are_plain = header.preferred_registers.is_empty()
        && header.register_flags.is_empty()
        && !yaml.simplify
        && header.dialect.is_current();
    let unnamed = function.vregs().filter(|&register| function.vreg_name(register).is_none());
    for register in unnamed {
        if !(are_plain && plain_declaration(function, register, phrases, yaml.out)) {
            yaml.start_item();
            declaration(function, yaml, register, constraint_name(function, register));
        }
    }
}

/// Writes the entry, unless it may need a second line.
#[inline(always)]
fn plain_declaration(
    function: &Function,
    register: VReg,
    phrases: &mut Phrases,
    out: &mut Vec<u8>,
) -> bool {
    let (start, phrase) = (out.len(), Phrase::declaration(function.constraint(register)));
    put!(out, "\n  - { id: ", register.as_u32());
    if phrases.repeat(phrase, out).is_some() {
        return true;
    }
    let (class, after_id) = (constraint_name(function, register), out.len());
    if class.len() > SHORT_CLASS_NAME {
        out.truncate(start);
        return false;
    }
    put!(out, ", class: ", class, ", preferred-register: '', flags: [  ] }");
    phrases.learn(phrase, &out[after_id..], Default::default());
    true
}

#[inline(never)]
fn declaration(function: &Function, yaml: &mut Emitter<'_>, declared: VReg, class: &str) {
    let preferred = entries_of(&function.header.preferred_registers, declared).first();
    let flags = entries_of(&function.header.register_flags, declared);
    yaml.flow_item(|yaml| {
        yaml.field("id", declared.as_u32());
        yaml.field("class", class);
        yaml.text(
            "preferred-register",
            &preferred.map(|entry| register(function, entry.1)).unwrap_or_default(),
        );
        if !yaml.simplify && function.header.dialect.key("flags").is_some() || !flags.is_empty() {
            yaml.flow_sequence("flags", flags, |yaml, entry| yaml.item(entry.1));
        }
    });
}

/// The entries whose calls still exist, in program order, with each call's block and position.
fn by_place<'a, T>(
    function: &Function,
    entries: &'a [T],
    call: fn(&T) -> Inst,
) -> Vec<((u32, u32), &'a T)> {
    if entries.is_empty() {
        return Vec::new();
    }
    let mut places = vec![None; function.inst_capacity()];
    for &block in function.blocks() {
        for (offset, inst) in (0..).zip(function.insts(block)) {
            places[inst.as_u32() as usize] = Some((block.as_u32(), offset));
        }
    }
    let placed =
        entries.iter().filter_map(|entry| Some((places[call(entry).as_u32() as usize]?, entry)));
    let mut placed: Vec<_> = placed.collect();
    placed.sort_by_key(|entry| entry.0);
    placed
}

fn call_sites(function: &Function, yaml: &mut Emitter<'_>) {
    let sites = by_place(function, &function.header.call_sites, |site| site.call);
    yaml.sequence("callSites", sites, |yaml, ((block, offset), site)| {
        yaml.flow_item(|yaml| {
            yaml.field("bb", block);
            yaml.field("offset", offset);
            if site.argument_registers.is_empty() {
                yaml.optional("fwdArgRegs", "[]", "[]");
            } else {
                yaml.flow_sequence(
                    "fwdArgRegs",
                    &site.argument_registers,
                    |yaml, &(number, each)| {
                        yaml.flow_item(|yaml| {
                            yaml.field("arg", number);
                            yaml.text("reg", &register(function, each));
                        });
                    },
                );
            }
            if !site.callee_type_ids.is_empty() {
                yaml.flow_sequence("calleeTypeIds", &site.callee_type_ids, |yaml, &id| {
                    yaml.item(id)
                });
            }
        });
    });
}

fn target_info(
    function: &Function,
    yaml: &mut Emitter<'_>,
    info: &TargetInfo,
    fields: &[InfoField],
) {
    let dialect = &function.header.dialect;
    let is_older = !dialect.is_current() && dialect.is_older();
    for &(ours, kind) in fields {
        let Some(key) = dialect.key(ours) else { continue };
        let (value, kind) = match (info.get(ours), kind) {
            // An older release has no key that its own output lacks.
            (None, _) if is_older => continue,
            (value, InfoKind::Or(&kind, default)) => {
                let value = value.unwrap_or(default);
                (Some(value).filter(|&value| !yaml.simplify || value != default), kind)
            }
            given => given,
        };
        match (value, kind) {
            (None, InfoKind::Count) => yaml.field(key, 0),
            (Some(&InfoValue::Bool(value)), _) => yaml.field(key, value),
            (Some(&InfoValue::Number(value)), _) => yaml.field(key, value),
            (Some(&InfoValue::Register(value)), _) => {
                yaml.text(key, &value.map(|value| register(function, value)).unwrap_or_default());
            }
            (Some(InfoValue::Registers(registers)), _) => {
                yaml.rare_sequence(key, registers, register_item(function))
            }
            (Some(&InfoValue::FrameIndex(index)), _) => {
                yaml.text(key, &captured(function, |printer| printer.frame_index(index)));
            }
            (Some(InfoValue::Nested(info)), InfoKind::Block(fields)) => {
                yaml.mapping(key, |yaml| target_info(function, yaml, info, fields));
            }
            (Some(InfoValue::Nested(info)), InfoKind::Flow(fields)) => {
                yaml.flow_mapping(key, |yaml| target_info(function, yaml, info, fields));
            }
            _ => {}
        }
    }
}
