//! A rule's dags as instructions and code, once for each choice among its fragments' alternatives.

use indexmap::IndexMap;
use rllc_facts::{Facts, Opcode, Property};
use rllc_mir::{InstFlags, op};
use serde_json::Value;

use super::{Outcome, malformed, unreadable};
use crate::cpp::vocabulary;
use crate::records::{Dag, FRAGMENT, Record, Records, reference};

/// LLVM allows 16 unless a rule asks for more.
const ALTERNATIVE_LIMIT: usize = 1000;

#[derive(Clone, PartialEq)]
pub(super) enum TypeName {
    /// As rules spell it.
    Fixed(String),
    /// `GITypeOf`
    Of(String),
    /// `GIVariadic`: the least and the most operands.
    Variadic(usize, Option<usize>),
}

#[derive(Clone, Default)]
pub(super) struct Operand {
    pub name: Option<String>,
    pub value: Option<i64>,
    pub ty: Option<TypeName>,
}

/// `MIFlags`
#[derive(Clone, Default)]
pub(super) struct Flags {
    pub set: InstFlags,
    pub unset: InstFlags,
    /// The matched instructions whose flags it takes.
    pub copied: Vec<String>,
}

#[derive(Clone)]
pub(super) struct Instruction {
    pub name: Option<String>,
    pub opcode: Opcode,
    pub intrinsic: Option<&'static str>,
    pub results: usize,
    /// Results first.
    pub operands: Vec<Operand>,
    pub flags: Flags,
}

#[derive(Clone)]
pub(super) struct Code {
    pub text: String,
    /// For the code of a fragment, what its names stand for in the rule.
    pub names: IndexMap<String, Operand>,
}

#[derive(Clone, Default)]
pub(super) struct Patterns {
    pub instructions: Vec<Instruction>,
    pub code: Vec<Code>,
    /// Each `GIReplaceReg`.
    pub replacements: Vec<[String; 2]>,
    pub erases_root: bool,
}

#[derive(Clone)]
pub(super) struct Alternative {
    /// The name of the root, or of one of its results.
    pub root: String,
    pub matched: Patterns,
    /// `None` if the rule is a `combine`, whose code both tests and builds.
    pub applied: Option<Patterns>,
    /// The rule's `Predicates`.
    pub predicates: Vec<String>,
}

#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub records: &'a Records,
    pub facts: &'a Facts,
}

impl Reader<'_> {
    pub fn alternatives(self, rule: &Record) -> Outcome<Vec<Alternative>> {
        // LLVM 19 has the second names.
        let dag = |names: [&str; 2]| names.into_iter().find_map(|name| Dag::of(rule.field(name)));
        let (Some(defs), Some(first), Some(second)) =
            (Dag::of(rule.field("Defs")), dag(["Action0", "Match"]), dag(["Action1", "Apply"]))
        else {
            return malformed("its defs, match or apply is not a dag");
        };
        let applied = match (first.operator, second.operator) {
            ("combine", "empty_action") => None,
            ("match", "apply") if second.arguments.iter().any(|(value, _)| value.is_string()) => {
                return unreadable("its apply is C++");
            }
            ("match", "apply") => self.patterns(&second, false)?.pop(),
            _ => return malformed("expected a `match` and an `apply`, or a `combine`"),
        };
        let is_root = |(value, _): &&(&Value, _)| reference(value) == Some("root");
        let Some(&(_, Some(root))) = defs.arguments.iter().find(is_root) else {
            return malformed("its defs name no root");
        };
        let predicates = rule.list("Predicates").iter().filter_map(reference).map(str::to_owned);
        let model = Alternative {
            root: root.to_owned(),
            matched: Patterns::default(),
            applied,
            predicates: predicates.collect(),
        };
        let alternatives = self.patterns(&first, true)?.into_iter();
        Ok(alternatives.map(|matched| Alternative { matched, ..model.clone() }).collect())
    }

    fn patterns(self, list: &Dag<'_>, may_have_fragments: bool) -> Outcome<Vec<Patterns>> {
        let mut all = vec![Patterns::default()];
        for (position, &(value, name)) in list.arguments.iter().enumerate() {
            let mut own = vec![Patterns::default()];
            match (value.as_str(), Dag::of(value)) {
                (Some(text), _) => {
                    own[0].code.push(Code { text: text.into(), names: IndexMap::new() })
                }
                (_, Some(dag)) => match (dag.operator, self.records.get(dag.operator, FRAGMENT)) {
                    (_, Some(fragment)) if may_have_fragments => {
                        own = self.fragment(fragment, &dag, position)?
                    }
                    (_, Some(_)) => {
                        return malformed("a GICombinePatFrag can only be used in a rule's match");
                    }
                    ("wip_match_opcode", _) => return unreadable("its match is C++"),
                    ("GIEraseRoot", _) => own[0].erases_root = true,
                    ("GIReplaceReg", _) => match dag.arguments[..] {
                        [(_, Some(old)), (_, Some(new))] => {
                            own[0].replacements.push([old.into(), new.into()])
                        }
                        _ => return malformed("GIReplaceReg takes two registers"),
                    },
                    _ => own[0].instructions.push(self.instruction(&dag, name)?),
                },
                _ => return malformed(format!("'{}' is not a pattern", printable(value))),
            }
            if all.len() * own.len() > ALTERNATIVE_LIMIT {
                return unreadable(format!("it has over {ALTERNATIVE_LIMIT} alternatives"));
            }
            all = all.iter().flat_map(|earlier| own.iter().map(|own| earlier.and(own))).collect();
        }
        Ok(all)
    }

    /// The alternatives of a fragment, in the caller's names. `number` tells this use from others.
    fn fragment(self, fragment: &Record, call: &Dag<'_>, number: usize) -> Outcome<Vec<Patterns>> {
        let lists = ["OutOperands", "InOperands"].map(|field| Dag::of(fragment.field(field)));
        let parameters = lists.iter().flatten().flat_map(|list| &list.arguments);
        let parameters: Vec<&str> = parameters.filter_map(|&(_, name)| name).collect();
        if parameters.len() != call.arguments.len() {
            let (name, count) = (call.operator, parameters.len());
            return malformed(format!(
                "'{name}' takes {count} operands, not {}",
                call.arguments.len()
            ));
        }
        let mut given = IndexMap::new();
        for (parameter, &(value, name)) in parameters.into_iter().zip(&call.arguments) {
            given.insert(parameter.to_owned(), self.operand(value, name)?);
        }
        let mut alternatives = Vec::new();
        for dag in fragment.list("Alternatives").iter().filter_map(Dag::of) {
            alternatives.extend(self.patterns(&dag, false)?);
        }
        if alternatives.is_empty() {
            return malformed(format!("'{}' has no alternative", call.operator));
        }
        alternatives.iter_mut().for_each(|each| each.rename(given.clone(), number));
        Ok(alternatives)
    }

    fn instruction(self, dag: &Dag<'_>, name: Option<&str>) -> Outcome<Instruction> {
        let (mut operands, mut flags) = (Vec::new(), Flags::default());
        for &(value, name) in &dag.arguments {
            match Dag::of(value).filter(|inner| inner.operator == "MIFlags") {
                Some(inner) => self.add_flags(&inner, &mut flags)?,
                None => operands.push(self.operand(value, name)?),
            }
        }
        let (opcode, intrinsic, results) = match self.records.get(dag.operator, "Intrinsic") {
            Some(record) => self.intrinsic(dag.operator, record)?,
            None => {
                let opcode = self.opcode(dag.operator, &operands)?;
                let results = self.facts.opcode(opcode).num_defs();
                let is_unmerge = opcode == op::G_UNMERGE_VALUES;
                (opcode, None, if is_unmerge { operands.len().saturating_sub(1) } else { results })
            }
        };
        let is_register = |each: &Operand| each.name.is_some() && each.value.is_none();
        if !operands.get(..results).is_some_and(|results| results.iter().all(is_register)) {
            return malformed(format!("each result of '{}' needs a name", dag.operator));
        }
        Ok(Instruction {
            name: name.map(str::to_owned),
            opcode,
            intrinsic,
            results,
            operands,
            flags,
        })
    }

    fn opcode(self, name: &str, operands: &[Operand]) -> Outcome<Opcode> {
        if self.records.get(name, "Instruction").is_none() {
            return malformed(format!("'{name}' is not an instruction"));
        }
        let Some(opcode) = self.facts.find_opcode(name) else {
            return unreadable(format!("{name} is not an opcode of this target in LLVM 22"));
        };
        let info = self.facts.opcode(opcode);
        let (wanted, given) = (info.operands().len(), operands.len());
        if given < wanted || given > wanted && !info.is(Property::Variadic) {
            return malformed(format!("'{name}' takes {wanted} operands, not {given}"));
        } else if name.starts_with("G_INTRINSIC") && info.is(Property::Variadic) {
            return unreadable(format!(
                "{name} has no fixed number of results; name the intrinsic"
            ));
        }
        Ok(opcode)
    }

    /// Its opcode, its name and the number of its results.
    fn intrinsic(
        self,
        name: &str,
        record: &Record,
    ) -> Outcome<(Opcode, Option<&'static str>, usize)> {
        let stated = record.field("LLVMName").as_str().filter(|name| !name.is_empty());
        let derived = name.replacen("int_", "llvm.", 1).replace('_', ".");
        let Some(id) = self.facts.find_intrinsic(stated.unwrap_or(&derived)) else {
            return unreadable(format!("{name} is not an intrinsic of this target in LLVM 22"));
        };
        let info = self.facts.intrinsic(id);
        let opcode = match (info.is_convergent(), info.accesses_memory()) {
            (false, false) => op::G_INTRINSIC,
            (false, true) => op::G_INTRINSIC_W_SIDE_EFFECTS,
            (true, false) => op::G_INTRINSIC_CONVERGENT,
            (true, true) => op::G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS,
        };
        Ok((opcode, Some(self.facts.intrinsic_name(id)), record.list("RetTypes").len()))
    }

    fn add_flags(self, dag: &Dag<'_>, flags: &mut Flags) -> Outcome<()> {
        let flag = |value: &Value| {
            let record = reference(value).and_then(|name| self.records.get(name, "MIFlagEnum"));
            let flag =
                record.and_then(|record| vocabulary::flag(record.field("EnumName").as_str()?));
            flag.map_or_else(
                || unreadable(format!("the flag {} is not known", printable(value))),
                Ok,
            )
        };
        for &(value, name) in &dag.arguments {
            match (Dag::of(value), name) {
                (Some(inner), _) if inner.operator == "not" => {
                    for (value, _) in inner.arguments {
                        flags.unset |= flag(value)?;
                    }
                }
                (_, Some(name)) if value.is_null() => flags.copied.push(name.to_owned()),
                _ => flags.set |= flag(value)?,
            }
        }
        Ok(())
    }

    fn operand(self, value: &Value, name: Option<&str>) -> Outcome<Operand> {
        let named = Operand { name: name.map(str::to_owned), ..Operand::default() };
        Ok(match (reference(value), Dag::of(value)) {
            _ if value.is_i64() => Operand { value: value.as_i64(), ..named },
            _ if value.is_null() && name.is_some() => named,
            (Some(ty), _) if name.is_some() => Operand { ty: Some(self.type_name(ty)?), ..named },
            (_, Some(dag))
                if let [(number, _)] = dag.arguments[..]
                    && number.is_i64() =>
            {
                Operand { value: number.as_i64(), ty: Some(self.type_name(dag.operator)?), ..named }
            }
            _ => return malformed(format!("'{}' is not an operand", printable(value))),
        })
    }

    fn type_name(self, name: &str) -> Outcome<TypeName> {
        let not_a_type = || malformed(format!("'{name}' is not a type"));
        let Some(record) = self.records.by_name.get(name) else { return not_a_type() };
        let count = |field| usize::try_from(record.number(field)).unwrap_or_default();
        Ok(match &*record.class {
            "GITypeOf" => {
                let name = record.field("OpName").as_str().unwrap_or_default();
                TypeName::Of(name.trim_start_matches('$').to_owned())
            }
            "GIVariadic" => TypeName::Variadic(
                count("MinArgs"),
                Some(count("MaxArgs")).filter(|&most| most > 0),
            ),
            "PtrValueType" => TypeName::Fixed(format!("p{}", count("AddrSpace"))),
            "ValueType" if count("Size") == 0 => {
                return unreadable(format!("the type {name} has no size"));
            }
            "ValueType" if count("isVector") == 0 => TypeName::Fixed(format!("s{}", count("Size"))),
            "ValueType" => {
                let (shape, lanes) =
                    (if count("isScalable") == 0 { "v" } else { "nxv" }, count("nElem"));
                TypeName::Fixed(format!("{shape}{lanes}s{}", count("Size") / lanes.max(1)))
            }
            _ => return not_a_type(),
        })
    }
}

fn printable(value: &Value) -> String {
    value["printable"].as_str().map_or_else(|| value.to_string(), str::to_owned)
}

impl Patterns {
    fn and(&self, other: &Patterns) -> Patterns {
        Patterns {
            instructions: [&self.instructions[..], &other.instructions].concat(),
            code: [&self.code[..], &other.code].concat(),
            replacements: [&self.replacements[..], &other.replacements].concat(),
            erases_root: self.erases_root || other.erases_root,
        }
    }

    /// Puts `names` in place of a fragment's parameters, and sets its other names apart by `number`.
    fn rename(&mut self, mut names: IndexMap<String, Operand>, number: usize) {
        let mut meaning = |name: &String| {
            let local = Operand { name: Some(format!("{name}__{number}")), ..Operand::default() };
            names.entry(name.clone()).or_insert(local).clone()
        };
        for instruction in &mut self.instructions {
            instruction.name = instruction.name.as_ref().and_then(|name| meaning(name).name);
            for operand in &mut instruction.operands {
                if let Some(given) = operand.name.as_ref().map(&mut meaning) {
                    let (value, ty) =
                        (given.value.or(operand.value), given.ty.or(operand.ty.take()));
                    *operand = Operand { name: given.name, value, ty };
                }
            }
        }
        self.code.iter_mut().for_each(|code| code.names = names.clone());
    }
}
