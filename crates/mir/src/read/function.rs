//! The order in which a function's parts are understood, and what is derived from its body.

use rllc_facts::Property;

use super::cursor::Cursor;
use super::error::{Result, fail};
use super::fields::{Deferred, required};
use super::yaml::{Extent, Yaml};
use super::{Memos, Reader};
use crate::header::{CallSite, CalledGlobal, HeaderFlags};
use crate::ir::locals::Locals;
use crate::{Function, Inst, Module, Properties, Type};

/// About how many bytes llc prints for each instruction, counting its share of the lists of
/// registers and blocks.
const BYTES_PER_INSTRUCTION: usize = 125;
const OPERANDS_OF_A_CALL: usize = 16;

/// What the instructions so far have shown.
#[derive(Default)]
pub(super) struct Seen {
    pub phi: bool,
    pub fake_use: bool,
    /// Whether all tied operands name the same register (`TiedOpsRewritten`); `None` without ties.
    pub ties_are_rewritten: Option<bool>,
    /// Whether a definition has had a sub-register index.
    pub partial_definition: bool,
    pub shuffle: bool,
    /// Where inline assembly first gives a class by a number alone, and its register has another.
    pub unnamed_asm_class: Option<usize>,
}

/// Fills in `function`, which has its name and subtarget, from the `text` of its `document`.
pub(crate) fn read_function<'a>(
    module: &'a Module,
    (text, document): (&'a str, &Extent),
    mut function: Function,
    locals: Locals<'a>,
    memos: &'a mut Memos,
) -> Result<Function> {
    memos.function += 1;
    function.reserve(document.range.len() / BYTES_PER_INSTRUCTION);
    let mut reader = Reader {
        module,
        facts: function.facts(),
        function,
        locals,
        default_pointer: Type::pointer(0, module.data_layout().pointer_bits(0)),
        listed_registers: 0,
        numbered_registers: Default::default(),
        named_registers: Default::default(),
        mentions: Vec::new(),
        blocks: Default::default(),
        objects: Default::default(),
        fixed_objects: Default::default(),
        constants: Default::default(),
        jump_tables: Default::default(),
        machine_metadata: Default::default(),
        memos,
        seen: Seen::default(),
        operands: Vec::with_capacity(OPERANDS_OF_A_CALL),
        accesses: Vec::new(),
        needs_arranging: false,
        operands_start: 0,
        ties: Vec::new(),
        untyped_result: None,
    };
    let fields = reader.fields(&mut Yaml::new(text, document))?;
    reader.understand(fields, Cursor::new(text, document.range.start))?;
    reader.finish_dialect(text)?;
    Ok(reader.function)
}

impl<'a> Reader<'a> {
    fn understand(&mut self, mut fields: Deferred<'a>, document: Cursor<'_>) -> Result<()> {
        self.function.header.preferred_registers.sort_by_key(|entry| entry.0);
        self.function.header.register_flags.sort_by_key(|entry| entry.0);
        self.each(&mut fields, "liveins", Self::function_live_in)?;
        self.function.header.callee_saved_registers =
            fields.read("calleeSavedRegisters", |yaml| self.physical_registers(yaml))?;
        self.each(&mut fields, "constants", Self::pool_constant)?;
        self.machine_metadata_nodes(&fields.metadata)?;

        let body = std::mem::take(&mut fields.body);
        let starts = self.declare_blocks(&body)?;
        self.each(&mut fields, "fixedStack", |reader, yaml| reader.stack_object(yaml, true))?;
        self.each(&mut fields, "entry_values", Self::entry_value)?;
        self.each(&mut fields, "stack", |reader, yaml| reader.stack_object(yaml, false))?;
        fields.read("frameInfo", |yaml| self.frame_info(yaml))?;
        fields.read("jumpTable", |yaml| self.jump_tables(yaml))?;
        for (index, mut cursor) in starts.into_iter().enumerate() {
            self.block(self.function.blocks()[index], &mut cursor)?;
        }

        self.check_registers(document)?;
        if let Some(info) =
            fields.read("machineFunctionInfo", |yaml| self.machine_function_info(yaml))?
        {
            self.function.header.target_info = info;
        }
        self.derive_properties(&fields)?;
        self.each(&mut fields, "callSites", Self::call_site)?;
        self.each(&mut fields, "calledGlobals", Self::called_global)
    }

    fn each(
        &mut self,
        fields: &mut Deferred<'a>,
        key: &str,
        item: impl Fn(&mut Self, &mut Yaml<'a>) -> Result<()>,
    ) -> Result<()> {
        fields.read(key, |yaml| yaml.sequence(|yaml| item(self, yaml))).map(drop)
    }

    pub(super) fn physical_registers(&self, yaml: &mut Yaml<'_>) -> Result<Vec<crate::PhysReg>> {
        yaml.list(|yaml| yaml.parsed(|cursor| self.physical_register(cursor)))
    }

    fn function_live_in(&mut self, yaml: &mut Yaml<'a>) -> Result<()> {
        let start = yaml.offset();
        let (mut physical, mut copy) = (None, None);
        yaml.mapping(|yaml, key| {
            match key.name {
                "reg" => physical = Some(yaml.parsed(|cursor| self.physical_register(cursor))?),
                "virtual-reg" => copy = yaml.optional(|cursor| self.virtual_register(cursor))?,
                _ => return key.unknown(),
            }
            Ok(())
        })?;
        self.function.header.live_ins.push((required(physical, "reg", start)?, copy));
        Ok(())
    }

    /// Sets the properties that the body shows. A file may deny one, but not claim one falsely.
    fn derive_properties(&mut self, fields: &Deferred<'_>) -> Result<()> {
        let (function, seen) = (&mut self.function, &self.seen);
        let is_ssa = !seen.partial_definition
            && function.vregs().all(|register| !function.has_several_defs(register));
        function.properties.set(Properties::IS_SSA, is_ssa);
        function.properties.set(Properties::NO_PHIS, !seen.phi);
        function.properties.set(Properties::NO_VREGS, function.vreg_count() == 0);
        function
            .properties
            .set(Properties::TIED_OPERANDS_REWRITTEN, seen.ties_are_rewritten == Some(true));
        function.header.flags.set(HeaderFlags::HAS_FAKE_USES, seen.fake_use);
        for &(key, switch, claimed) in &fields.claims {
            let contradiction = match (key.name, claimed, switch.get(function)) {
                ("noPhis", true, false) => "NoPhi, but contains at least one PHI",
                ("isSSA", true, false) => "IsSSA, but is not valid SSA",
                ("noVRegs", true, false) => "NoVRegs, but contains virtual registers",
                ("hasFakeUses", false, true) => "hasFakeUses=false, but contains a FAKE_USE",
                _ => {
                    switch.set(function, claimed);
                    continue;
                }
            };
            return fail(
                key.offset,
                format!("{} has explicit property {contradiction}", function.name),
            );
        }
        Ok(())
    }

    /// Reads a mapping that points at a call with `bb` and `offset`; `other` gets the other keys.
    fn call_entry(
        &self,
        yaml: &mut Yaml<'a>,
        mut other: impl FnMut(&mut Yaml<'a>, super::yaml::Key<'_>) -> Result<()>,
    ) -> Result<Inst> {
        let start = yaml.offset();
        let (mut block, mut position) = (None::<usize>, None);
        yaml.mapping(|yaml, key| match key.name {
            "bb" => yaml.number().map(|number| block = Some(number)),
            "offset" => yaml.number().map(|number| position = Some(number)),
            _ => other(yaml, key),
        })?;
        let (block, position) =
            (required(block, "bb", start)?, required(position, "offset", start)?);
        let function = &self.function;
        match function.blocks().get(block).and_then(|&block| function.insts(block).nth(position)) {
            Some(inst) if function.info(inst).is(Property::Call) => Ok(inst),
            _ => fail(start, format!("there is no call at bb:{block} offset:{position}")),
        }
    }

    fn call_site(&mut self, yaml: &mut Yaml<'a>) -> Result<()> {
        let argument = |yaml: &mut Yaml<'a>| {
            let start = yaml.offset();
            let (mut number, mut register) = (None, None);
            yaml.mapping(|yaml, key| {
                match key.name {
                    "arg" => number = Some(yaml.number()?),
                    "reg" => register = Some(yaml.parsed(|cursor| self.physical_register(cursor))?),
                    _ => return key.unknown(),
                }
                Ok(())
            })?;
            Ok((required(number, "arg", start)?, required(register, "reg", start)?))
        };
        let (mut argument_registers, mut callee_type_ids) = Default::default();
        let call = self.call_entry(yaml, |yaml, key| match key.name {
            "fwdArgRegs" => yaml.list(argument).map(|list| argument_registers = list),
            "calleeTypeIds" => yaml.list(Yaml::number).map(|list| callee_type_ids = list),
            _ => key.unknown(),
        })?;
        self.function.header.call_sites.push(CallSite {
            call,
            argument_registers,
            callee_type_ids,
        });
        Ok(())
    }

    fn called_global(&mut self, yaml: &mut Yaml<'a>) -> Result<()> {
        let start = yaml.offset();
        let (mut callee, mut flags) = (None, None);
        let call = self.call_entry(yaml, |yaml, key| match key.name {
            "callee" => yaml.scalar().map(|name| callee = Some(name)),
            "flags" => yaml.number().map(|number| flags = Some(number)),
            _ => key.unknown(),
        })?;
        let (callee, flags) =
            (required(callee, "callee", start)?, required(flags, "flags", start)?);
        if self.module.global(&crate::ir::names::spell(&callee.text)).is_none() {
            return callee.fail(format!("use of undefined global '{}'", callee.text));
        }
        let callee = callee.text.into_owned();
        self.function.header.called_globals.push(CalledGlobal { call, callee, flags });
        Ok(())
    }
}
