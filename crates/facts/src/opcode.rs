//! Opcodes and their operands.

use crate::table::{ABSENT, EARLY_CLOBBER, OperandInfo, ShapeRow};
use crate::{Facts, Opcode, PhysReg, RegClass};

/// A property of an opcode. The numbers are those of LLVM's `MCID::Flag`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Property {
    /// Must not survive instruction selection.
    PreIsel,
    Variadic,
    HasOptionalDef,
    Pseudo,
    /// Emits no code.
    Meta,
    Return,
    EhScopeReturn,
    Call,
    /// Control never falls through.
    Barrier,
    Terminator,
    Branch,
    IndirectBranch,
    Compare,
    MoveImmediate,
    MoveRegister,
    Bitcast,
    Select,
    DelaySlot,
    FoldableAsLoad,
    MayLoad,
    MayStore,
    MayRaiseFpException,
    Predicable,
    NotDuplicable,
    SideEffects,
    Commutable,
    ConvertibleToThreeAddress,
    UsesCustomInserter,
    HasPostIselHook,
    Rematerializable,
    CheapAsMove,
    ExtraSourceConstraints,
    ExtraDefConstraints,
    RegSequence,
    ExtractSubreg,
    InsertSubreg,
    Convergent,
    Add,
    Trap,
    VariadicOperandsAreDefs,
    Authenticated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandKind {
    Unknown,
    Immediate,
    Register,
    Memory,
    PcRelative,
    /// A register of a generic instruction, with its type index.
    GenericType(u8),
    GenericImmediate,
    /// A kind that only the target understands, numbered as in LLVM (13 and up).
    Target(u8),
}

/// The description of one opcode.
#[derive(Clone, Copy)]
pub struct OpcodeInfo<'a> {
    facts: &'a Facts,
    opcode: Opcode,
    shape: &'static ShapeRow,
}

impl Facts {
    #[inline]
    pub fn opcode(&self, opcode: Opcode) -> OpcodeInfo<'_> {
        let shape = &self.shapes[usize::from(self.opcode_shapes[opcode.index()])];
        OpcodeInfo { facts: self, opcode, shape }
    }

    #[inline]
    pub fn opcode_name(&self, opcode: Opcode) -> &'static str {
        self.opcode_names.get(opcode.index())
    }

    #[inline]
    pub fn find_opcode(&self, name: &str) -> Option<Opcode> {
        self.opcode_names.find(name).map(|index| Opcode(index as u16))
    }

    pub fn num_opcodes(&self) -> usize {
        self.opcode_names.len()
    }

    pub fn opcodes(&self) -> impl Iterator<Item = Opcode> + use<> {
        (0..self.num_opcodes() as u16).map(Opcode)
    }
}

impl OpcodeInfo<'_> {
    #[inline]
    pub fn name(self) -> &'static str {
        self.facts.opcode_name(self.opcode)
    }

    #[inline]
    pub fn is(self, property: Property) -> bool {
        self.shape.properties >> property as u32 & 1 != 0
    }

    #[inline(always)]
    pub fn is_any(self, properties: &[Property]) -> bool {
        self.shape.properties & properties.iter().fold(0, |set, &each| set | 1 << each as u32) != 0
    }

    /// Whether any operand is tied or early-clobber.
    #[inline]
    pub fn has_operand_constraints(self) -> bool {
        self.shape.has_operand_constraints != 0
    }

    #[inline]
    pub fn has_implicit_operands(self) -> bool {
        self.shape.implicit_defs.len | self.shape.implicit_uses.len != 0
    }

    /// For each type index in turn, the position of the first operand that has it. `u8::MAX`
    /// follows the last.
    #[inline]
    pub fn typed_operands(self) -> [u8; 4] {
        self.shape.typed_operands
    }

    #[inline]
    pub fn num_defs(self) -> usize {
        self.shape.num_defs as usize
    }

    /// The explicit operands, definitions first. A variadic instruction may have more.
    #[inline]
    pub fn operands(self) -> &'static [OperandInfo] {
        self.shape.operands.of(self.facts.operands)
    }

    #[inline]
    pub fn implicit_defs(self) -> &'static [PhysReg] {
        bytemuck::must_cast_slice(self.shape.implicit_defs.of(self.facts.implicit_registers))
    }

    #[inline]
    pub fn implicit_uses(self) -> &'static [PhysReg] {
        bytemuck::must_cast_slice(self.shape.implicit_uses.of(self.facts.implicit_registers))
    }

    /// LLVM's `TSFlags`.
    #[inline]
    pub fn ts_flags(self) -> u64 {
        self.shape.ts_flags
    }

    /// The position of the operand with this name (`src0`, `clamp`). Only AMDGPU has names.
    pub fn named_operand(self, name: &str) -> Option<usize> {
        let name = self.facts.operand_names.find(name)?;
        self.operands().iter().position(|operand| usize::from(operand.name) == name)
    }
}

impl OperandInfo {
    #[inline]
    pub fn kind(self) -> OperandKind {
        match self.kind {
            1 => OperandKind::Immediate,
            2 => OperandKind::Register,
            3 => OperandKind::Memory,
            4 => OperandKind::PcRelative,
            _ if let Some(index) = self.type_index() => OperandKind::GenericType(index as u8),
            12 => OperandKind::GenericImmediate,
            13.. => OperandKind::Target(self.kind),
            _ => OperandKind::Unknown,
        }
    }

    #[inline]
    pub fn class(self) -> Option<RegClass> {
        (self.class != ABSENT).then_some(RegClass(self.class))
    }

    /// On a use, the position of the definition that must get the same register.
    #[inline]
    pub fn tied_to(self) -> Option<usize> {
        (self.tied_to != ABSENT).then_some(self.tied_to.into())
    }

    /// Operands of a generic instruction that share a type index have the same type.
    #[inline]
    pub fn type_index(self) -> Option<usize> {
        (6..=11).contains(&self.kind).then(|| usize::from(self.kind) - 6)
    }

    #[inline]
    pub fn is_early_clobber(self) -> bool {
        self.traits & EARLY_CLOBBER != 0
    }

    #[inline]
    pub fn is_optional_def(self) -> bool {
        self.traits & 2 != 0
    }
}
