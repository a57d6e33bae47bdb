//! What the IR module says of the type of memory.

use rllc_mir::MemSource;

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
