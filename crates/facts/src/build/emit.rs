//! Collects tables as binary files, and the Rust that includes them. Modes share equal tables.

use std::collections::HashMap;
use std::fmt::Display;
use std::hash::Hash;

use bytemuck::Pod;

use super::{Error, Result};
use crate::table::{ABSENT, Span, probes};

pub struct Emitter<'a> {
    library: &'a str,
    code: String,
    fields: String,
    /// The type and content of each static.
    statics: Vec<(String, Vec<u8>)>,
    is_first_mode: bool,
}

impl<'a> Emitter<'a> {
    pub fn new(library: &'a str) -> Self {
        let (code, fields) = Default::default();
        Self { library, code, fields, statics: Vec::new(), is_first_mode: true }
    }

    fn add_static(&mut self, element: String, bytes: &[u8], len: usize) -> String {
        let known = self.statics.iter().position(|(e, b)| *e == element && b == bytes);
        let id = known.unwrap_or_else(|| {
            let (id, library) = (self.statics.len(), self.library);
            let file = format!(r#"concat!(env!("OUT_DIR"), "/table{id}")"#);
            self.code += &if element == "str" {
                format!("static TABLE{id}: &str = include_str!({file});\n")
            } else {
                let value = format!("{library}::must_cast(*include_bytes!({file}))");
                format!("static TABLE{id}: [{element}; {len}] = {value};\n")
            };
            self.statics.push((element, bytes.to_vec()));
            id
        });
        format!("TABLE{id}")
    }

    fn slice<T: Pod>(&mut self, rows: &[T]) -> String {
        let element = match std::any::type_name::<T>().rsplit_once("::") {
            Some((_, row)) => format!("{}::table::{row}", self.library),
            None => std::any::type_name::<T>().to_owned(),
        };
        format!("&{}", self.add_static(element, bytemuck::cast_slice(rows), rows.len()))
    }

    pub fn table<T: Pod>(&mut self, field: &str, rows: &[T]) {
        let value = self.slice(rows);
        self.fields += &format!("        {field}: {value},\n");
    }

    pub fn names(&mut self, field: &str, names: &[impl AsRef<str>]) -> Result<()> {
        if names.len() >= usize::from(ABSENT) {
            return Err(Error::TooManyRows(names.len()));
        }
        let mut text = String::new();
        let mut bounds = vec![0];
        let mut slots = vec![ABSENT; (names.len() * 2 + 1).next_power_of_two()];
        for (name, index) in names.iter().map(AsRef::as_ref).zip(0..) {
            text += name;
            bounds.push(text.len() as u32);
            if let Some(free) = probes(name, slots.len()).find(|&slot| slots[slot] == ABSENT) {
                slots[free] = index;
            }
        }
        let text = self.add_static("str".to_owned(), text.as_bytes(), 0);
        let (bounds, slots, library) = (self.slice(&bounds), self.slice(&slots), self.library);
        let value = format!("Names {{ text: {text}, bounds: {bounds}, slots: {slots} }}");
        self.fields += &format!("        {field}: {library}::table::{value},\n");
        Ok(())
    }

    /// A module of constants of the id type `id`, or of `u16` without one. Ids are the same in
    /// every mode.
    pub fn constants(
        &mut self,
        module: &str,
        id: Option<&str>,
        constants: impl Iterator<Item = (impl Display, usize)>,
    ) {
        if !self.is_first_mode {
            return;
        }
        let body: String = constants
            .map(|(name, value)| match id {
                Some(id) => format!("    pub const {name}: {id} = {id}({value});\n"),
                None => format!("    pub const {name}: u16 = {value};\n"),
            })
            .collect();
        if !body.is_empty() {
            let import = id.map_or(String::new(), |id| format!("use {}::{id};", self.library));
            self.code += "#[allow(non_upper_case_globals)]\n";
            self.code += &format!("pub mod {module} {{\n    {import}\n{body}}}\n");
        }
    }

    pub fn finish_mode(&mut self, name: &str) {
        let facts = format!("{}::Facts", self.library);
        let fields = std::mem::take(&mut self.fields);
        self.code += &format!("#[inline]\npub const fn {name}() -> &'static {facts} {{\n");
        self.code += &format!("    static FACTS: {facts} = {facts} {{\n{fields}    }};\n");
        self.code += "    &FACTS\n}\n";
        self.is_first_mode = false;
    }

    pub fn into_files(self) -> impl Iterator<Item = (String, Vec<u8>)> {
        let tables = self.statics.into_iter().enumerate();
        let tables = tables.map(|(id, (_, bytes))| (format!("table{id}"), bytes));
        tables.chain([("facts.rs".to_owned(), self.code.into_bytes())])
    }
}

/// Spells `fp-armv8` as `fp_armv8` and `64bit` as `_64bit`, and keeps clear of Rust's keywords.
pub fn identifier(name: &str) -> String {
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let prefix = if name.starts_with(|c: char| c.is_ascii_digit()) { "_" } else { "r#" };
    format!("{prefix}{name}")
}

/// A table of slices, in which equal slices are stored once.
#[derive(Default)]
pub struct Pool<T> {
    pub rows: Vec<T>,
    known: HashMap<Vec<T>, Span>,
}

impl<T: Copy + Eq + Hash> Pool<T> {
    pub fn add(&mut self, run: Vec<T>) -> Span {
        *self.known.entry(run).or_insert_with_key(|run| {
            let start = self.rows.len() as u32;
            self.rows.extend(run);
            Span { start, len: run.len() as u32 }
        })
    }
}

/// Appends a row of `columns` bits to a bit matrix.
pub fn push_bit_row(matrix: &mut Vec<u64>, columns: usize, set: &[u16]) {
    let start = matrix.len();
    matrix.resize(start + columns.div_ceil(64), 0);
    for &bit in set {
        matrix[start + usize::from(bit) / 64] |= 1 << (bit % 64);
    }
}
