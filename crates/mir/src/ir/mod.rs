//! A light reader of the LLVM IR module that a MIR file starts with.
//!
//! It takes what passes need: globals, signatures, attributes and metadata. It checks only that
//! much, and looks into a function's body only when that function's MIR is read.

mod accesses;
mod constant;
mod float_text;
mod global;
mod initializer;
mod instruction;
mod layout;
pub(crate) mod lexer;
pub(crate) mod locals;
mod metadata;
pub(crate) mod names;
mod read;
mod types;

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub use constant::Constant;
pub use global::{
    Attachments, Attributes, DenormalMode, Denormals, Global, GlobalKind, Linkage, Parameter,
    Signature, TlsModel, Visibility,
};
pub use layout::{DataLayout, Layout};
pub use names::symbol_in_node;
pub use types::IrType;

/// Ranges are offsets in the file.
#[derive(Default)]
pub(crate) struct IrModule {
    pub triple: Option<String>,
    /// The `target triple` and `target datalayout` statements.
    pub target_statements: Vec<Range<usize>>,
    /// By spelling, in file order.
    pub globals: IndexMap<String, Global, FxBuildHasher>,
    pub types: FxHashMap<String, IrType>,
    /// Whether any pointer can be outside address space 0.
    pub has_address_spaces: bool,
    pub metadata: metadata::Metadata,
    /// The closing quote of each `"target-features"` value.
    pub feature_ends: Vec<usize>,
}

impl IrModule {
    /// Gives the globals their sizes, once the target is known.
    pub fn lay_out(&mut self, data_layout: &DataLayout) {
        let mut layouts = layout::Layouts::new(data_layout, &self.types);
        for global in self.globals.values_mut() {
            let layout = layouts.of(&global.value_type, 0);
            global.size = layout.map(|layout| layout.size);
            let natural = match layout {
                Some(layout) if global.kind == GlobalKind::Variable => {
                    match global.is_strong_definition() {
                        true if layout.size > 16 => layout.preferred_alignment.max(16),
                        true => layout.preferred_alignment,
                        false => layout.alignment,
                    }
                }
                _ => 1,
            };
            global.known_alignment = global.alignment.unwrap_or(natural);
        }
    }
}
