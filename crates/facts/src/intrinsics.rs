//! Intrinsics and their attributes.

use crate::table::IntrinsicRow;
use crate::{Facts, Intrinsic};

/// The description of one intrinsic.
#[derive(Clone, Copy)]
pub struct IntrinsicInfo {
    row: IntrinsicRow,
}

impl Facts {
    #[inline]
    pub fn intrinsic(&self, intrinsic: Intrinsic) -> IntrinsicInfo {
        IntrinsicInfo { row: self.intrinsics[intrinsic.index()] }
    }

    /// The name with its `llvm.` and without type suffixes.
    #[inline]
    pub fn intrinsic_name(&self, intrinsic: Intrinsic) -> &'static str {
        self.intrinsic_names.get(intrinsic.index())
    }

    /// Looks up a name such as `llvm.ctpop`. An overloaded one may have suffixes: `llvm.ctpop.i8`.
    pub fn find_intrinsic(&self, name: &str) -> Option<Intrinsic> {
        let exact = |name| self.intrinsic_names.find(name).map(|index| Intrinsic(index as u32));
        exact(name).or_else(|| {
            let stem = name.rmatch_indices('.').find_map(|(dot, _)| exact(&name[..dot]))?;
            self.intrinsic(stem).is_overloaded().then_some(stem)
        })
    }

    pub fn all_intrinsics(&self) -> impl Iterator<Item = Intrinsic> + use<> {
        (0..self.intrinsics.len() as u32).map(Intrinsic)
    }
}

impl IntrinsicInfo {
    fn has(self, bit: u32) -> bool {
        self.row.traits >> bit & 1 != 0
    }

    pub fn reads_memory(self) -> bool {
        self.has(0)
    }

    pub fn writes_memory(self) -> bool {
        self.has(1)
    }

    /// Whether a call needs one of the `_W_SIDE_EFFECTS` opcodes.
    pub fn accesses_memory(self) -> bool {
        self.reads_memory() || self.writes_memory()
    }

    pub fn is_convergent(self) -> bool {
        self.has(2)
    }

    pub fn is_overloaded(self) -> bool {
        self.has(6)
    }

    /// Whether its result can differ between threads even if its arguments do not.
    pub fn is_source_of_divergence(self) -> bool {
        self.has(7)
    }

    pub fn is_always_uniform(self) -> bool {
        self.has(8)
    }
}
