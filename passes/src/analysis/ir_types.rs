//! What the IR module says of the type of memory.

use rllc_mir::MemSource;

use crate::Context;

impl Context<'_> {
    /// Whether the IR treats the memory at `source` as floats. A hint, not a guarantee.
    pub fn holds_ir_float(&self, source: MemSource) -> bool {
        let module = self.pass.module;
        match source {
            MemSource::Global(name) => module.global_holds_floats(self.text(name)),
            MemSource::IrValue(name) => {
                let pointers =
                    self.analyses.float_pointers.get_or_init(|| module.float_pointers(self));
                pointers.contains(self.text(name))
            }
            _ => false,
        }
    }
}
