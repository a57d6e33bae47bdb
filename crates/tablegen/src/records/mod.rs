//! What llvm-tblgen makes of a file: the records that its combine rules need.

mod cache;
mod tool;
mod unit;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use tool::TableGen;
pub(crate) use unit::SUPPLIED;

pub(crate) const RULE: &str = "GICombineRule";
pub(crate) const FRAGMENT: &str = "GICombinePatFrag";

/// The classes of the records that a rule can mention, each with the fields that are read.
const WANTED: [(&str, &[&str]); 9] = [
    (RULE, &["!locs", "Defs", "Action0", "Action1", "Match", "Apply", "Predicates"]),
    (FRAGMENT, &["OutOperands", "InOperands", "Alternatives"]),
    ("GITypeOf", &["OpName"]),
    ("GIVariadic", &["MinArgs", "MaxArgs"]),
    ("MIFlagEnum", &["EnumName"]),
    ("PtrValueType", &["AddrSpace"]),
    ("ValueType", &["Size", "nElem", "isVector", "isScalable"]),
    ("Intrinsic", &["LLVMName", "RetTypes"]),
    ("Instruction", &[]),
];

#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    pub class: String,
    fields: BTreeMap<String, Value>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Records {
    pub by_name: BTreeMap<String, Record>,
    /// The user's files, as messages name them. A record's place has only a file's last component.
    #[serde(skip)]
    pub files: Vec<PathBuf>,
}

/// `(operator value:$name, ...)`
pub(crate) struct Dag<'a> {
    pub operator: &'a str,
    pub arguments: Vec<(&'a Value, Option<&'a str>)>,
}

impl<'a> Dag<'a> {
    pub fn of(value: &'a Value) -> Option<Dag<'a>> {
        let arguments = value["args"].as_array()?.iter().map(|pair| (&pair[0], pair[1].as_str()));
        Some(Dag { operator: reference(&value["operator"])?, arguments: arguments.collect() })
    }
}

/// The name of the record that a value refers to.
pub(crate) fn reference(value: &Value) -> Option<&str> {
    value["def"].as_str()
}

impl Record {
    /// Null, if it has no such field.
    pub fn field(&self, name: &str) -> &Value {
        self.fields.get(name).unwrap_or(&Value::Null)
    }

    pub fn list(&self, name: &str) -> &[Value] {
        self.field(name).as_array().map_or(&[], Vec::as_slice)
    }

    pub fn number(&self, name: &str) -> i64 {
        self.field(name).as_i64().unwrap_or_default()
    }

    /// The name and line of each file that has a part in the definition.
    pub fn places(&self) -> impl Iterator<Item = (&str, usize)> {
        self.list("!locs").iter().filter_map(|place| {
            let (file, line) = place.as_str()?.rsplit_once(':')?;
            Some((Path::new(file).file_name()?.to_str()?, line.parse().ok()?))
        })
    }
}

impl Records {
    /// Reads the output of `--dump-json` a record at a time, since a target's has gigabytes.
    fn parse(json: &[u8]) -> serde_json::Result<Records> {
        let reader = &mut serde_json::Deserializer::from_slice(json);
        let mut records = serde::Deserializer::deserialize_map(reader, Records::default())?;
        let mut mentioned = BTreeSet::new();
        for record in
            records.by_name.values().filter(|each| [RULE, FRAGMENT].contains(&&*each.class))
        {
            record.fields.values().for_each(|field| add_references(field, &mut mentioned));
        }
        records.by_name.retain(|name, record| record.class == RULE || mentioned.contains(name));
        Ok(records)
    }

    /// The record with this name, if it is of the class.
    pub fn get(&self, name: &str, class: &str) -> Option<&Record> {
        self.by_name.get(name).filter(|record| record.class == class)
    }
}

fn add_references(value: &Value, names: &mut BTreeSet<String>) {
    names.extend(reference(value).map(str::to_owned));
    match value {
        Value::Array(items) => items.iter().for_each(|item| add_references(item, names)),
        Value::Object(fields) => fields.values().for_each(|field| add_references(field, names)),
        _ => {}
    }
}

impl<'de> Visitor<'de> for Records {
    type Value = Records;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("TableGen's records")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Records, A::Error> {
        while let Some((name, mut record)) = map.next_entry::<String, Value>()? {
            let classes = record["!superclasses"].as_array().map_or(&[][..], Vec::as_slice);
            let is_of = |class: &str| classes.iter().any(|each| each == class);
            if let Some((class, fields)) = WANTED.into_iter().find(|(class, _)| is_of(class)) {
                let take = |&field: &&str| Some((field.to_owned(), record.get_mut(field)?.take()));
                let fields = fields.iter().filter_map(take).collect();
                self.by_name.insert(name, Record { class: class.to_owned(), fields });
            }
        }
        Ok(self)
    }
}
