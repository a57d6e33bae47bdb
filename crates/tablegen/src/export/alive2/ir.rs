//! Straight-line LLVM IR. Each function is later cut from it, with the lines that it needs.

use std::fmt;

use indexmap::{IndexMap, IndexSet};
use rllc_mir::Int;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Value {
    /// A name or a literal.
    pub text: String,
    pub bits: u32,
    pub is_float: bool,
}

impl Value {
    /// The number is cut to the width.
    pub fn number(number: i64, bits: u32) -> Value {
        let text = match Int::new(bits, number).to_i64().unwrap_or(number) {
            number if bits == 1 => (number != 0).to_string(),
            number => number.to_string(),
        };
        Value { text, bits, is_float: false }
    }

    pub fn ty(&self) -> String {
        match (self.is_float, self.bits) {
            (true, 16) => "half".into(),
            (true, 32) => "float".into(),
            (true, _) => "double".into(),
            (false, bits) => format!("i{bits}"),
        }
    }

    /// A value of the same type.
    pub fn like(&self, text: impl Into<String>) -> Value {
        Value { text: text.into(), ..*self }
    }
}

/// With its type.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.ty(), self.text)
    }
}

#[derive(Default)]
pub(super) struct Code {
    /// Each with whether it is `noundef`.
    pub parameters: IndexMap<Value, bool>,
    /// Each instruction, with its name.
    lines: IndexMap<String, String>,
    assumptions: IndexSet<String>,
    declarations: IndexSet<String>,
    /// For the next instruction.
    pub wanted_name: Option<String>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Pair {
    result: String,
    parameters: String,
    source: String,
    target: String,
    pub declarations: Vec<String>,
}

impl Code {
    /// Gives the result the type of `model`.
    pub fn add(&mut self, model: &Value, instruction: String) -> Value {
        let name = self.wanted_name.take().unwrap_or_else(|| format!("v.{}", self.lines.len()));
        // Each `freeze` chooses for itself.
        let instruction = if instruction.starts_with("freeze") {
            format!("{instruction};{name}")
        } else {
            instruction
        };
        model.like(format!("%{}", self.lines.entry(instruction).or_insert(name)))
    }

    pub fn binary(&mut self, operation: &str, left: &Value, right: &Value) -> Value {
        self.add(left, format!("{operation} {left}, {}", right.text))
    }

    /// `operation` is such as `icmp eq`.
    pub fn compare(&mut self, operation: &str, left: &Value, right: &Value) -> Value {
        Value { bits: 1, is_float: false, ..self.binary(operation, left, right) }
    }

    pub fn select(&mut self, flags: &str, condition: &Value, yes: &Value, no: &Value) -> Value {
        self.add(yes, format!("select {flags}{condition}, {yes}, {no}"))
    }

    pub fn cast(&mut self, operation: &str, value: &Value, bits: u32, is_float: bool) -> Value {
        let model = Value { text: String::new(), bits, is_float };
        self.add(&model, format!("{operation} {value} to {}", model.ty()))
    }

    /// The same bits, as a float or as an integer.
    pub fn view(&mut self, value: &Value, is_float: bool) -> Value {
        match value.is_float == is_float {
            true => value.clone(),
            false if value.text == "undef" => Value { is_float, ..value.clone() },
            false => self.cast("bitcast", value, value.bits, is_float),
        }
    }

    /// `extension` is `sext` or `zext`.
    pub fn resize(&mut self, extension: &str, value: &Value, bits: u32) -> Value {
        match (value.bits.cmp(&bits), value.text.parse::<i64>()) {
            (std::cmp::Ordering::Equal, _) => value.clone(),
            (_, Ok(number)) if number >= 0 || extension == "sext" => Value::number(number, bits),
            (std::cmp::Ordering::Less, _) => self.cast(extension, value, bits, false),
            _ => self.cast("trunc", value, bits, false),
        }
    }

    /// Calls an intrinsic whose result is like its first argument.
    pub fn intrinsic(&mut self, name: &str, flags: &str, arguments: &[Value]) -> Value {
        let first = &arguments[0];
        let callee = format!(
            "{} @llvm.{name}.{}{}",
            first.ty(),
            if first.is_float { 'f' } else { 'i' },
            first.bits
        );
        let list = |spell: fn(&Value) -> String| {
            arguments.iter().map(spell).collect::<Vec<_>>().join(", ")
        };
        self.declarations.insert(format!("declare {callee}({})", list(Value::ty)));
        self.add(first, format!("call {flags}{callee}({})", list(Value::to_string)))
    }

    pub fn assume(&mut self, condition: &Value) {
        self.declarations.insert("declare void @llvm.assume(i1)".into());
        self.assumptions.insert(format!("call void @llvm.assume({condition})"));
    }

    /// `ending`, after the lines that it depends on.
    fn body(&self, ending: Vec<String>) -> String {
        let names = |line: &str| {
            line.split([' ', ',', ')', ';'])
                .filter_map(|word| Some(word.strip_prefix('%')?.to_owned()))
                .collect::<Vec<_>>()
        };
        let mut needed: IndexSet<String> = ending.iter().flat_map(|line| names(line)).collect();
        let mut lines = Vec::new();
        for (instruction, name) in self.lines.iter().rev() {
            if needed.contains(name) {
                needed.extend(names(instruction));
                lines.push(format!(
                    "%{name} = {}",
                    instruction.split(';').next().unwrap_or_default()
                ));
            }
        }
        lines.into_iter().rev().chain(ending).map(|line| format!("  {line}\n")).collect()
    }

    pub fn into_pair(mut self, old: &Value, new: &Value) -> Pair {
        let new = self.view(new, old.is_float);
        let parameter = |(value, &is_defined): (&Value, &bool)| {
            format!("{} {}{}", value.ty(), if is_defined { "noundef " } else { "" }, value.text)
        };
        Pair {
            result: old.ty(),
            parameters: self.parameters.iter().map(parameter).collect::<Vec<_>>().join(", "),
            source: self
                .body(self.assumptions.iter().cloned().chain([format!("ret {old}")]).collect()),
            target: self.body(vec![format!("ret {new}")]),
            declarations: self.declarations.into_iter().collect(),
        }
    }
}

impl Pair {
    pub fn has_same_target(&self, other: &Pair) -> bool {
        self.target == other.target
    }

    pub fn functions(&self, suffix: &str) -> String {
        let Pair { result, parameters, source, target, .. } = self;
        let function =
            |name, body| format!("define {result} @{name}{suffix}({parameters}) {{\n{body}}}\n");
        format!("{}\n{}", function("src", source), function("tgt", target))
    }
}
