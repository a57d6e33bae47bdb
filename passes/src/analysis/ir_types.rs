//! What the IR module says of memory and of the pointers to it.

use rllc_mir::ir::Parameter;
use rllc_mir::{Function, MemSource, Symbol};

use crate::Context;

/// Whether the IR treats the memory at `source` as floats. A hint, not a guarantee.
pub fn holds_ir_float(cx: &Context<'_>, source: MemSource) -> bool {
    let module = cx.pass.module;
    match source {
        MemSource::Global(name) => module.global_holds_floats(cx.func.text(name)),
        MemSource::IrValue(name) => {
            let pointers =
                cx.pass.analyses.float_pointers.get_or_init(|| module.float_pointers(cx.func));
            pointers.contains(cx.func.text(name))
        }
        _ => false,
    }
}

/// Whether the IR instruction that defines `%ir.name` has metadata of this kind.
pub fn has_ir_metadata(cx: &Context<'_>, name: Symbol, kind: &'static str) -> bool {
    let mut cache = cx.pass.analyses.values_with_metadata.borrow_mut();
    let values = cache.entry(kind);
    let values = values.or_insert_with(|| cx.pass.module.values_with_metadata(cx.func, kind));
    values.contains(cx.func.text(name))
}

/// The parameter that `%ir.name` is, if it is one.
pub fn ir_parameter(func: &Function, name: Symbol) -> Option<&Parameter> {
    let (name, mut parameters) = (func.text(name), func.header.ir.parameters.iter());
    let is_numbered = |each: &&Parameter| each.name.bytes().all(|byte| byte.is_ascii_digit());
    match name.parse() {
        Ok(number) => parameters.filter(is_numbered).nth(number),
        Err(_) => parameters.find(|each| each.name == name),
    }
}
