//! The question that a legality table answers.

use rllc_mir::{AtomicOrdering, Function, Inst, MemOperand, Opcode, Type, op};

use super::Clauses;

/// No generic opcode has more type indices.
const MAX_TYPES: usize = 4;

/// The part of a memory operand that legality depends on.
#[doc(alias = "MemDesc")]
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Access {
    pub ty: Type,
    /// In bytes.
    pub align: u64,
    pub ordering: AtomicOrdering,
}

impl Access {
    pub fn is_atomic(self) -> bool {
        self.ordering != AtomicOrdering::NotAtomic
    }
}

impl From<&MemOperand> for Access {
    fn from(memory: &MemOperand) -> Access {
        Access { ty: memory.ty, align: memory.align(), ordering: memory.ordering }
    }
}

#[doc(alias = "LegalityQuery")]
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Query {
    pub opcode: Opcode,
    /// By type index; [`Type::NONE`] past the opcode's last.
    pub types: [Type; MAX_TYPES],
    /// The first memory operand. Its type is [`Type::NONE`] if there is none.
    pub access: Access,
}

impl Query {
    #[inline]
    pub fn new(opcode: Opcode, types: &[Type]) -> Query {
        let types = std::array::from_fn(|index| types.get(index).copied().unwrap_or_default());
        Query { opcode, types, access: Access::default() }
    }

    #[must_use]
    pub fn with_access(self, access: impl Into<Access>) -> Query {
        Query { access: access.into(), ..self }
    }

    /// The query for an instruction as it stands.
    #[inline(always)]
    pub fn of(func: &Function, inst: Inst) -> Query {
        let mut query = Query::new(func.opcode(inst), &[]);
        let operands = func.operands(inst);
        let count = operands.len();
        for (ty, position) in query.types.iter_mut().zip(func.info(inst).typed_operands()) {
            let Some(operand) = operands.get(usize::from(position)).filter(|_| position != u8::MAX)
            else {
                break;
            };
            *ty = operand.as_vreg().map_or(Type::NONE, |reg| func.ty(reg));
        }
        // The source follows any number of results.
        if query.opcode == op::G_UNMERGE_VALUES && count > 0 {
            query.types[1] = func.operand_type(inst, count - 1);
        }
        if let Some(access) = func.memory(inst).first() {
            query.access = access.into();
        }
        query
    }

    /// Starts a list of clauses.
    #[inline]
    pub fn clauses(&self) -> Clauses<'_> {
        Clauses::new(self)
    }

    /// Whether type 0 is one of these.
    #[doc(alias = "typeInSet")]
    #[inline]
    pub fn is_one_of(&self, types: &[Type]) -> bool {
        types.contains(&self.types[0])
    }

    /// Whether types 0 and 1 are one of these pairs.
    #[doc(alias = "typePairInSet")]
    #[inline]
    pub fn is_pair(&self, pairs: &[(Type, Type)]) -> bool {
        pairs.contains(&(self.types[0], self.types[1]))
    }

    /// Whether type 0 is in `first` and type 1 in `second`.
    #[doc(alias = "legalForCartesianProduct")]
    #[inline]
    pub fn is_in_product(&self, first: &[Type], second: &[Type]) -> bool {
        first.contains(&self.types[0]) && second.contains(&self.types[1])
    }

    /// Whether type 0 and the size in bits of the access are one of these pairs.
    #[doc(alias = "legalForTypesWithMemDesc")]
    #[inline]
    pub fn is_access(&self, accesses: &[(Type, u32)]) -> bool {
        !self.access.ty.is_scalable() && accesses.contains(&(self.types[0], self.access.ty.bits()))
    }
}
