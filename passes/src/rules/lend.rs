//! Lets an `extern` take just the function, and not the whole context or builder. The generated
//! glue calls `as_ref` or `as_mut`, and the type of the first parameter picks the implementation.

use rllc_mir::Function;

use crate::{Context, MachineIRBuilder};

impl AsRef<Self> for Context<'_> {
    #[inline]
    fn as_ref(&self) -> &Self {
        self
    }
}

impl AsRef<Function> for Context<'_> {
    #[inline]
    fn as_ref(&self) -> &Function {
        self.func
    }
}

impl AsMut<Self> for MachineIRBuilder<'_> {
    #[inline]
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}

impl AsMut<Function> for MachineIRBuilder<'_> {
    #[inline]
    fn as_mut(&mut self) -> &mut Function {
        self.func
    }
}
