//! The stack frame, constant pool and jump tables of a function.

use bitflags::bitflags;
use rllc_facts::PhysReg;
use rustc_hash::FxHashMap;

use crate::ir::Constant;
use crate::{Block, Int, MetadataId, Symbol};

bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct FrameFlags: u16 {
        const FRAME_ADDRESS_TAKEN = 1 << 0;
        const RETURN_ADDRESS_TAKEN = 1 << 1;
        const HAS_STACK_MAP = 1 << 2;
        const HAS_PATCH_POINT = 1 << 3;
        const ADJUSTS_STACK = 1 << 4;
        const HAS_CALLS = 1 << 5;
        const HAS_OPAQUE_SP_ADJUSTMENT = 1 << 6;
        const HAS_VA_START = 1 << 7;
        const HAS_MUST_TAIL_IN_VARIADIC = 1 << 8;
        const HAS_TAIL_CALL = 1 << 9;
        const CALLEE_SAVED_INFO_VALID = 1 << 10;
    }
}

impl FrameFlags {
    /// Each flag's key, in printing order.
    pub(crate) const KEYS: [(&'static str, FrameFlags); 11] = [
        ("isFrameAddressTaken", Self::FRAME_ADDRESS_TAKEN),
        ("isReturnAddressTaken", Self::RETURN_ADDRESS_TAKEN),
        ("hasStackMap", Self::HAS_STACK_MAP),
        ("hasPatchPoint", Self::HAS_PATCH_POINT),
        ("adjustsStack", Self::ADJUSTS_STACK),
        ("hasCalls", Self::HAS_CALLS),
        ("hasOpaqueSPAdjustment", Self::HAS_OPAQUE_SP_ADJUSTMENT),
        ("hasVAStart", Self::HAS_VA_START),
        ("hasMustTailInVarArgFunc", Self::HAS_MUST_TAIL_IN_VARIADIC),
        ("hasTailCall", Self::HAS_TAIL_CALL),
        ("isCalleeSavedInfoValid", Self::CALLEE_SAVED_INFO_VALID),
    ];
}

/// Declares an enum that MIR spells with keywords. The first variant is the default.
macro_rules! keyword_enum {
    ($name:ident { $first:ident = $first_keyword:literal $(, $variant:ident = $keyword:literal)* }) => {
        #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
        pub enum $name {
            #[default]
            $first,
            $($variant),*
        }

        impl $name {
            pub(crate) const KEYWORDS: &[(&'static str, Self)] =
                &[($first_keyword, Self::$first), $(($keyword, Self::$variant)),*];

            pub fn keyword(self) -> &'static str {
                Self::KEYWORDS[self as usize].0
            }
        }
    };
}

keyword_enum!(ObjectKind {
    Default = "default",
    SpillSlot = "spill-slot",
    VariableSized = "variable-sized"
});

keyword_enum!(StackId {
    Default = "default",
    ScalarSpill = "sgpr-spill",
    ScalableVector = "scalable-vector",
    ScalablePredicate = "scalable-predicate-vector",
    WasmLocal = "wasm-local",
    NoAlloc = "noalloc"
});

keyword_enum!(JumpTableKind {
    BlockAddress = "block-address",
    GpRelative64 = "gp-rel64-block-address",
    GpRelative32 = "gp-rel32-block-address",
    LabelDifference32 = "label-difference32",
    LabelDifference64 = "label-difference64",
    Inline = "inline",
    Custom32 = "custom32"
});

/// The nodes of [`DebugVariable::KEYS`].
#[derive(Clone, Copy, Default)]
pub struct DebugVariable(pub [Option<MetadataId>; 3]);

impl DebugVariable {
    pub const KEYS: [&'static str; 3] =
        ["debug-info-variable", "debug-info-expression", "debug-info-location"];
}

#[derive(Clone, Default)]
pub struct StackObject {
    /// The name of its `alloca`.
    pub name: Option<Symbol>,
    pub kind: ObjectKind,
    pub offset: i64,
    pub size: u64,
    pub alignment: u64,
    pub stack_id: StackId,
    /// Of fixed objects only.
    pub is_immutable: bool,
    /// Of fixed objects only.
    pub is_aliased: bool,
    pub callee_saved_register: Option<PhysReg>,
    pub callee_saved_not_restored: bool,
    pub local_offset: Option<i64>,
    pub debug: DebugVariable,
}

#[derive(Clone)]
pub struct PoolConstant {
    pub value: Constant,
    pub alignment: u64,
}

/// What makes two pool entries the same.
#[derive(Clone, PartialEq, Eq, Hash)]
enum PoolKey {
    Bits(Int),
    Text(String),
}

/// A block where registers are saved or restored.
pub type SavePoint = (Block, Vec<PhysReg>);

/// Frame indices count up from 0 for ordinary objects, and down from -1 for fixed ones.
#[doc(alias = "MachineFrameInfo")]
#[derive(Clone, Default)]
pub struct Frame {
    pub flags: FrameFlags,
    pub stack_size: u64,
    pub offset_adjustment: i32,
    pub max_alignment: u64,
    pub stack_protector: Option<i32>,
    pub function_context: Option<i32>,
    /// `None` until it is computed.
    pub max_call_frame_size: Option<u64>,
    pub codeview_callee_saved_bytes: u32,
    pub local_frame_size: u32,
    pub save_points: Vec<SavePoint>,
    pub restore_points: Vec<SavePoint>,
    pub objects: Vec<StackObject>,
    pub fixed_objects: Vec<StackObject>,
    /// Variables that are in a register on entry.
    pub entry_values: Vec<(PhysReg, DebugVariable)>,
    /// Where the globals are that each function lays out for itself, as in a GPU's local memory.
    pub global_offsets: FxHashMap<Symbol, u32>,
    /// Grows through [`Frame::add_constant`].
    pub constants: Vec<PoolConstant>,
    constant_indices: FxHashMap<PoolKey, usize>,
    pub jump_table_kind: JumpTableKind,
    pub jump_tables: Vec<Vec<Block>>,
    /// What [`crate::Operand::Cfi`] indexes, as it is printed.
    pub cfi_directives: Vec<String>,
}

impl Frame {
    pub fn object(&self, index: i32) -> &StackObject {
        match usize::try_from(index) {
            Ok(index) => &self.objects[index],
            Err(_) => &self.fixed_objects[!index as usize],
        }
    }

    fn object_mut(&mut self, index: i32) -> &mut StackObject {
        match usize::try_from(index) {
            Ok(index) => &mut self.objects[index],
            Err(_) => &mut self.fixed_objects[!index as usize],
        }
    }

    /// Adds an ordinary object, and gives its frame index.
    pub fn add_object(&mut self, size: u64, alignment: u64) -> i32 {
        self.add(StackObject { size, alignment, ..StackObject::default() }, false)
    }

    pub fn add(&mut self, object: StackObject, is_fixed: bool) -> i32 {
        let alignment = object.alignment;
        let objects = if is_fixed { &mut self.fixed_objects } else { &mut self.objects };
        let position = objects.len() as i32;
        objects.push(object);
        let index = if is_fixed { !position } else { position };
        self.set_alignment(index, alignment);
        index
    }

    /// Also raises the alignment of the frame, if the object is in it.
    pub fn set_alignment(&mut self, index: i32, alignment: u64) {
        let object = self.object_mut(index);
        object.alignment = alignment;
        if matches!(
            object.stack_id,
            StackId::Default | StackId::ScalableVector | StackId::ScalablePredicate
        ) {
            self.max_alignment = self.max_alignment.max(alignment);
        }
    }

    /// The index of a pool entry with these bits, which is added if there is none.
    pub fn add_constant(&mut self, value: Constant, alignment: u64) -> u32 {
        let key = value.bits().map_or_else(|| PoolKey::Text(value.to_string()), PoolKey::Bits);
        let index = *self.constant_indices.entry(key).or_insert_with(|| {
            self.constants.push(PoolConstant { value, alignment });
            self.constants.len() - 1
        });
        self.constants[index].alignment = self.constants[index].alignment.max(alignment);
        index as u32
    }
}
