//! A function's YAML fields, in llc's order.

use super::operand::constraint_name;
use super::phrases::{Phrase, Phrases, ROOM};
use super::text::put;
use super::yaml::{Emitter, Quoted};
use super::{captured, frame, register};
use crate::header::{DebugValueSubstitution, Switch};
use crate::target_info::{InfoField, InfoKind, InfoValue, TargetInfo};
use crate::{Function, Inst, PhysReg, VReg, digits};

/// A longer class name may push the rest of a register's entry onto another line.
const SHORT_CLASS_NAME: usize = 16;
const DECLARATION_START: &str = "\n  - { id: ";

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
    let mut lines = [0; 2048];
    let mut next = 0;
    while (next as usize) < function.vreg_count() {
        if are_plain {
            let (count, length) = familiar_declarations(function, next, phrases, &mut lines);
            yaml.out.extend_from_slice(&lines[..length]);
            next += count;
            if count > 0 {
                continue;
            }
        }
        let register = VReg::from_u32(next);
        next += 1;
        match constraint_name(function, register) {
            _ if function.vreg_name(register).is_some() => {}
            class if are_plain && class.len() <= SHORT_CLASS_NAME => {
                put!(yaml.out, DECLARATION_START, register.as_u32());
                let start = yaml.out.len();
                put!(yaml.out, ", class: ", class, ", preferred-register: '', flags: [  ] }");
                let phrase = Phrase::declaration(function.constraint(register));
                phrases.learn(phrase, &yaml.out[start..], Default::default());
            }
            class => {
                yaml.start_item();
                declaration(function, yaml, register, class);
            }
        }
    }
}

/// Fills `lines` with entries from the register `first` on, while their text is known. An array
/// needs fewer checks than a vector. Gives the number of entries and of bytes.
#[inline(never)]
fn familiar_declarations<const SIZE: usize>(
    function: &Function,
    first: u32,
    phrases: &Phrases,
    lines: &mut [u8; SIZE],
) -> (u32, usize) {
    const ID: usize = DECLARATION_START.len();
    let (mut next, mut length) = (first, 0);
    while (next as usize) < function.vreg_count().min(digits::LIMIT as usize)
        && let register = VReg::from_u32(next)
        && function.vreg_name(register).is_none()
        && let Some(line) = lines.get_mut(length..length + ID + 8 + ROOM)
        && let Some((rest, rest_length)) =
            phrases.text(Phrase::declaration(function.constraint(register)))
    {
        let (spelling, digits) = digits::spelling(next);
        line[..ID].copy_from_slice(DECLARATION_START.as_bytes());
        line[ID..][..8].copy_from_slice(&(spelling >> 8).to_le_bytes());
        line[ID + digits..][..ROOM].copy_from_slice(rest);
        (next, length) = (next + 1, length + ID + digits + rest_length);
    }
    (next - first, length)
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
