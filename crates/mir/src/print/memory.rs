//! Memory operands.

use super::Printer;
use super::phrases::Phrase;
use super::text::{Displacement, put};
use crate::ir::names::quote;
use crate::{AtomicOrdering, Inst, MemFlags, MemOperand, MemSource, ScalarKind};

impl Printer<'_> {
    #[inline]
    pub(super) fn memory_operand(&mut self, inst: Inst, access: &MemOperand) {
        let MemOperand { flags, ty, sync_scope, ordering, failure_ordering, .. } = *access;
        let has_source = access.source != MemSource::Unknown || access.offset != 0;
        let spell = |printer: &mut Self| printer.access(inst, access, has_source);
        match (sync_scope, ordering, failure_ordering) {
            (None, AtomicOrdering::NotAtomic, AtomicOrdering::NotAtomic) => {
                self.phrase(Phrase::access(flags, ty, has_source), spell)
            }
            _ => spell(self),
        }
        if has_source {
            self.memory_source(access.source);
            put!(self.out, Displacement(access.offset));
        }
        if !access.ty.is_valid() || ![0, access.align()].contains(&access.ty.bytes().into()) {
            put!(self.out, ", align ", access.align());
        }
        if access.align() != access.base_align {
            put!(self.out, ", basealign ", access.base_align);
        }
        if let Some(node) = access.tbaa {
            put!(self.out, ", !tbaa ");
            self.metadata(node);
        }
        for (keyword, node) in [
            (", !alias.scope ", access.alias_scope),
            (", !noalias ", access.noalias),
            (", !noalias.addrspace ", access.noalias_address_space),
            (", !range ", access.range),
        ] {
            if let Some(node) = node {
                put!(self.out, keyword);
                self.metadata(node);
            }
        }
        if access.address_space != 0 {
            put!(self.out, ", addrspace ", access.address_space);
        }
        put!(self.out, ")");
    }

    /// Everything before the source.
    #[inline(never)]
    fn access(&mut self, inst: Inst, access: &MemOperand, has_source: bool) {
        put!(self.out, "(");
        self.access_kind(access);
        if access.ty.is_valid() && self.function.has_typed_scalars() {
            self.typed(access.ty, self.accessed_kind(inst, access));
        } else if access.ty.is_valid() {
            put!(self.out, "(", access.ty, ")")
        } else {
            put!(self.out, "unknown-size")
        }
        if has_source {
            put!(self.out, " ", access.flags.preposition(), " ");
        }
    }

    fn accessed_kind(&self, inst: Inst, access: &MemOperand) -> ScalarKind {
        let value = self.function.operands(inst).first().and_then(|operand| operand.as_vreg());
        let of_value = value.map(|value| self.function.scalar_kind(value));
        let of_value = of_value.filter(|&kind| kind != ScalarKind::Any);
        access.kind.or(of_value).unwrap_or(ScalarKind::Integer)
    }

    /// Everything before the type.
    fn access_kind(&mut self, access: &MemOperand) {
        let out = &mut *self.out;
        if !(MemFlags::LOAD | MemFlags::STORE).contains(access.flags) {
            for (keyword, _) in
                MemFlags::KEYWORDS.iter().filter(|entry| access.flags.contains(entry.1))
            {
                put!(out, *keyword, " ");
            }
            for (name, _) in
                self.facts.memory_flags().iter().filter(|entry| access.flags.bits() & entry.1 != 0)
            {
                put!(out, "\"", name, "\" ");
            }
        }
        if access.flags.contains(MemFlags::LOAD) {
            put!(out, "load ");
        }
        if access.flags.contains(MemFlags::STORE) {
            put!(out, "store ");
        }
        if let Some(scope) = access.sync_scope {
            put!(out, "syncscope(", &*quote(self.function.text(scope)), ") ");
        }
        for ordering in [access.ordering, access.failure_ordering] {
            if let Some((keyword, _)) =
                AtomicOrdering::KEYWORDS.iter().find(|entry| entry.1 == ordering)
            {
                put!(out, *keyword, " ");
            }
        }
    }

    fn memory_source(&mut self, source: MemSource) {
        let (function, out) = (self.function, &mut *self.out);
        match source {
            MemSource::Unknown => put!(out, "unknown-address"),
            MemSource::IrValue(name) => {
                put!(out, "%ir.");
                self.symbol(name);
            }
            MemSource::Global(name) => put!(out, "@", function.text(name)),
            MemSource::IrConstant(text) => put!(out, "`", function.text(text), "`"),
            MemSource::FrameIndex(index) => self.frame_index(index),
            MemSource::Stack => put!(out, "stack"),
            MemSource::Got => put!(out, "got"),
            MemSource::JumpTable => put!(out, "jump-table"),
            MemSource::ConstantPool => put!(out, "constant-pool"),
            MemSource::GlobalCallEntry(name) => put!(out, "call-entry @", function.text(name)),
            MemSource::ExternalCallEntry(name) => {
                put!(out, "call-entry ");
                self.external_symbol(name);
            }
            MemSource::Custom(name) => put!(out, "custom \"", function.text(name), "\""),
        }
    }
}
