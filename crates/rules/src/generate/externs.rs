//! The Rust that calls an extern, converting between the executor's values and the function's types.

use crate::{Extern, ExternStyle, Kind};

/// How the executor holds a value of some kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// An `i64`.
    Word,
    /// An `Int`.
    Bits,
    Operand,
    /// A `Value` with a float or match data in it.
    Data,
}

impl Form {
    pub fn of(kind: Kind) -> Form {
        match kind {
            _ if kind.fits_word() => Form::Word,
            Kind::Bits => Form::Bits,
            Kind::Operand => Form::Operand,
            _ => Form::Data,
        }
    }

    fn rust_type(self) -> &'static str {
        match self {
            Form::Word => "i64",
            Form::Bits => "Int",
            Form::Operand => "Operand",
            Form::Data => "Value",
        }
    }

    /// What to put before such a value to pass it to a query.
    pub fn borrow(self) -> &'static str {
        if matches!(self, Form::Bits | Form::Data) { "&" } else { "" }
    }

    /// The content of the `Value` at `place`. It is itself a place, if it is not `Copy`.
    pub fn read(self, place: &str) -> String {
        match self {
            Form::Word | Form::Operand => format!("{place}.get::<{}>()", self.rust_type()),
            Form::Bits => format!("(*{place}.bits())"),
            Form::Data => place.to_owned(),
        }
    }

    /// A statement that stores `value` in the `Value` at `place`.
    pub fn write(self, place: &str, value: &str) -> String {
        match self {
            Form::Data => format!("{place} = {value};"),
            _ => format!("{place} = Value::of({value});"),
        }
    }
}

/// `r0, r1,` for a function with two results.
pub(super) fn result_names(function: &Extern) -> String {
    (0..function.results.len()).map(|index| format!("r{index},")).collect()
}

/// The call of the Rust function. `argument` gives each argument in its [`Form`].
fn call(function: &Extern, types: &[String], argument: impl Fn(usize, Form) -> String) -> String {
    let args = function.parameters.iter().enumerate().map(|(index, &kind)| {
        let value = argument(index, Form::of(kind));
        match (kind, Form::of(kind)) {
            (Kind::Data(ty), _) => format!("{value}.data::<{}>()", types[usize::from(ty)]),
            (_, Form::Data) => format!("{value}.get::<{}>()", kind.spellings().1),
            (_, Form::Word) => format!("from_word::<{}>({value})", kind.spellings().1),
            _ => value,
        }
    });
    let context = match function.style {
        ExternStyle::Pure => None,
        ExternStyle::Query => Some("AsRef::as_ref(cx)".to_owned()),
        ExternStyle::Action => Some("AsMut::as_mut(cx)".to_owned()),
    };
    let args: Vec<_> = context.into_iter().chain(args).collect();
    format!("crate::{}({})", function.rust_path, args.join(", "))
}

/// A result of the Rust function as a `Value`.
fn packed(kind: Kind, result: &str, types: &[String]) -> String {
    match kind {
        Kind::Data(ty) => format!("Value::of_data::<{}>({result})", types[usize::from(ty)]),
        _ => format!("Value::of::<{}>({result})", kind.spellings().1),
    }
}

/// An extern that only reads, as a function from forms to forms. Compiled probes call it directly.
pub(super) fn query(function: &Extern, types: &[String]) -> String {
    if function.style == ExternStyle::Action {
        return String::new();
    }
    let parameters = function.parameters.iter().map(|&kind| Form::of(kind)).enumerate();
    let parameters: String = parameters
        .map(|(index, form)| format!(", a{index}: {}{}", form.borrow(), form.rust_type()))
        .collect();
    let (mut result_types, mut results) = (String::new(), String::new());
    for (index, &kind) in function.results.iter().enumerate() {
        result_types += &format!("{},", Form::of(kind).rust_type());
        results += &match Form::of(kind) {
            Form::Word => format!("to_word::<{}>(r{index}),", kind.spellings().1),
            Form::Data => format!("{},", packed(kind, &format!("r{index}"), types)),
            _ => format!("r{index},"),
        };
    }
    let names = result_names(function);
    let names = if function.results.len() == 1 { "r0".to_owned() } else { format!("({names})") };
    let call = call(function, types, |index, _| format!("a{index}"));
    let (name, or_fail) = (&function.name, if function.partial { "?" } else { "" });
    format!(
        "#[inline] pub fn r#{name}(cx: &Context<'_>{parameters}) -> Option<({result_types})> \
         {{ let {names} = {call}{or_fail}; Some(({results})) }}\n"
    )
}

/// The interpreter's entry for an extern: it takes and gives slices of `Value`s.
pub(super) fn native(function: &Extern, types: &[String]) -> String {
    let argument =
        |index, form: Form| format!("({}{})", form.borrow(), form.read(&format!("args[{index}]")));
    if function.style == ExternStyle::Action {
        let call = call(function, types, argument);
        let body = match function.results.first() {
            Some(&kind) => packed(kind, &call, types),
            None => format!("let () = {call}; Value::default()"),
        };
        let forms = function.parameters.iter().map(|&kind| Form::of(kind));
        let words = forms.rev().fold(0u64, |set, form| set << 1 | u64::from(form == Form::Word));
        return format!("Native::Action {{ words: {words}, run: |cx, args| {{ {body} }} }},\n");
    }
    let args = function.parameters.iter().enumerate();
    let args: String = args.map(|(index, &kind)| argument(index, Form::of(kind)) + ",").collect();
    let stores: String = (function.results.iter().enumerate())
        .map(|(index, &kind)| Form::of(kind).write(&format!("out[{index}]"), &format!("r{index}")))
        .collect();
    let (name, names, count) = (&function.name, result_names(function), function.results.len());
    format!(
        "Native::Query(|cx, args, out| {{ let ({names}) = queries::r#{name}(cx, {args})?; \
         {stores} Some({count}) }}),\n"
    )
}
