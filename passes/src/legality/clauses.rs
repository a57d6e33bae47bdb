//! The vocabulary of legality tables.
//!
//! The first clause that applies gives the answer, and the later ones do nothing. A clause that
//! changes a type applies only if the type is not yet what it asks for. `index` is a type index.

use rllc_mir::Type;

use super::{Action, Query};

/// A query on its way down a list of clauses.
#[doc(alias = "LegalizeRuleSet")]
#[derive(Clone, Copy)]
#[must_use]
pub struct Clauses<'a> {
    query: &'a Query,
    answer: Option<Action>,
}

/// Control, and clauses that leave the types alone.
impl<'a> Clauses<'a> {
    #[inline]
    pub(super) fn new(query: &'a Query) -> Self {
        Clauses { query, answer: None }
    }

    /// Ends the list with the action for all that is left.
    #[inline]
    pub fn otherwise(self, action: Action) -> Action {
        self.answer.unwrap_or(action)
    }

    /// Ends the list: what is left is unsupported.
    #[inline]
    pub fn end(self) -> Action {
        self.otherwise(Action::Unsupported)
    }

    /// Tries `clauses` only under a condition.
    #[inline]
    pub fn when(self, condition: bool, clauses: impl FnOnce(Self) -> Self) -> Self {
        if condition && self.answer.is_none() { clauses(self) } else { self }
    }

    #[inline]
    pub fn action_if(self, condition: bool, action: Action) -> Self {
        self.when(condition, |this| Clauses { answer: Some(action), ..this })
    }

    /// A clause about one type.
    #[inline]
    fn on(self, index: usize, decide: impl FnOnce(Type) -> Option<Action>) -> Self {
        Clauses { answer: self.answer.or_else(|| decide(self.query.types[index])), ..self }
    }

    #[inline]
    fn action_for(self, types: &[Type], action: Action) -> Self {
        self.on(0, |ty| types.contains(&ty).then_some(action))
    }

    #[inline]
    fn action_for_pairs(self, pairs: &[(Type, Type)], action: Action) -> Self {
        self.on(0, |_| self.query.is_pair(pairs).then_some(action))
    }

    #[doc(alias = "legalIf")]
    #[inline]
    pub fn legal_if(self, condition: bool) -> Self {
        self.action_if(condition, Action::Legal)
    }

    /// Legal if type 0 is listed.
    #[doc(alias = "legalFor")]
    #[inline]
    pub fn legal_for(self, types: &[Type]) -> Self {
        self.action_for(types, Action::Legal)
    }

    /// Legal if types 0 and 1 are listed together.
    #[inline]
    pub fn legal_for_pairs(self, pairs: &[(Type, Type)]) -> Self {
        self.action_for_pairs(pairs, Action::Legal)
    }

    #[doc(alias = "customIf")]
    #[inline]
    pub fn custom_if(self, condition: bool) -> Self {
        self.action_if(condition, Action::Custom)
    }

    #[doc(alias = "customFor")]
    #[inline]
    pub fn custom_for(self, types: &[Type]) -> Self {
        self.action_for(types, Action::Custom)
    }

    #[inline]
    pub fn custom_for_pairs(self, pairs: &[(Type, Type)]) -> Self {
        self.action_for_pairs(pairs, Action::Custom)
    }

    #[doc(alias = "libcallIf")]
    #[inline]
    pub fn libcall_if(self, condition: bool) -> Self {
        self.action_if(condition, Action::Libcall)
    }

    #[doc(alias = "libcallFor")]
    #[inline]
    pub fn libcall_for(self, types: &[Type]) -> Self {
        self.action_for(types, Action::Libcall)
    }

    #[inline]
    pub fn libcall_for_pairs(self, pairs: &[(Type, Type)]) -> Self {
        self.action_for_pairs(pairs, Action::Libcall)
    }

    #[doc(alias = "lowerIf")]
    #[inline]
    pub fn lower_if(self, condition: bool) -> Self {
        self.action_if(condition, Action::Lower)
    }

    #[doc(alias = "lowerFor")]
    #[inline]
    pub fn lower_for(self, types: &[Type]) -> Self {
        self.action_for(types, Action::Lower)
    }

    #[doc(alias = "unsupportedIf")]
    #[inline]
    pub fn unsupported_if(self, condition: bool) -> Self {
        self.action_if(condition, Action::Unsupported)
    }

    /// Lowers an access whose size is not a power-of-two number of bytes.
    #[doc(alias = "lowerIfMemSizeNotByteSizePow2")]
    #[inline]
    pub fn lower_if_mem_size_not_byte_size_pow2(self) -> Self {
        let bits = self.query.access.ty.bits();
        self.lower_if(bits < 8 || !bits.is_power_of_two())
    }
}

/// The least power of two that is at least `value`.
fn round_up(value: u32) -> u32 {
    value.checked_next_power_of_two().unwrap_or(value)
}

/// Clauses about the width of scalars and elements.
impl Clauses<'_> {
    #[doc(alias = "widenScalarIf")]
    #[inline]
    pub fn widen_scalar_if(self, condition: bool, index: usize, to: Type) -> Self {
        self.action_if(condition, Action::WidenScalar(index, to))
    }

    #[doc(alias = "narrowScalarIf")]
    #[inline]
    pub fn narrow_scalar_if(self, condition: bool, index: usize, to: Type) -> Self {
        self.action_if(condition, Action::NarrowScalar(index, to))
    }

    #[doc(alias = "bitcastIf")]
    #[inline]
    pub fn bitcast_if(self, condition: bool, index: usize, to: Type) -> Self {
        self.action_if(condition, Action::Bitcast(index, to))
    }

    /// Widens a scalar that is narrower than `least`.
    #[doc(alias = "minScalar")]
    #[inline]
    pub fn min_scalar(self, index: usize, least: Type) -> Self {
        let ty = self.query.types[index];
        self.widen_scalar_if(ty.is_scalar() && ty.bits() < least.bits(), index, least)
    }

    /// Narrows a scalar that is wider than `most`.
    #[doc(alias = "maxScalar")]
    #[inline]
    pub fn max_scalar(self, index: usize, most: Type) -> Self {
        let ty = self.query.types[index];
        self.narrow_scalar_if(ty.is_scalar() && ty.bits() > most.bits(), index, most)
    }

    #[doc(alias = "clampScalar")]
    #[inline]
    pub fn clamp_scalar(self, index: usize, least: Type, most: Type) -> Self {
        self.min_scalar(index, least).max_scalar(index, most)
    }

    /// Widens a scalar, or a vector's elements, to `least`.
    #[doc(alias = "minScalarOrElt")]
    #[inline]
    pub fn min_scalar_or_elt(self, index: usize, least: Type) -> Self {
        let ty = self.query.types[index];
        self.widen_scalar_if(ty.element_bits() < least.bits(), index, ty.with_element(least))
    }

    /// Narrows a scalar, or a vector's elements, to `most`.
    #[doc(alias = "maxScalarOrElt")]
    #[inline]
    pub fn max_scalar_or_elt(self, index: usize, most: Type) -> Self {
        let ty = self.query.types[index];
        self.narrow_scalar_if(ty.element_bits() > most.bits(), index, ty.with_element(most))
    }

    /// Widens a scalar of an odd width to a power of two, and then to at least `least_bits`.
    #[doc(alias = "widenScalarToNextPow2")]
    #[inline]
    pub fn widen_scalar_to_next_pow2(self, index: usize, least_bits: u32) -> Self {
        self.when(self.query.types[index].is_scalar(), |this| {
            this.widen_scalar_or_elt_to_next_pow2(index, least_bits)
        })
    }

    /// The same for a scalar or a vector's elements.
    #[doc(alias = "widenScalarOrEltToNextPow2")]
    #[inline]
    pub fn widen_scalar_or_elt_to_next_pow2(self, index: usize, least_bits: u32) -> Self {
        self.on(index, |ty| {
            (!ty.element_bits().is_power_of_two()).then(|| {
                let bits = round_up(ty.element_bits()).max(least_bits);
                Action::WidenScalar(index, ty.with_element_bits(bits))
            })
        })
    }

    /// Widens a scalar to the next multiple of `bits`.
    #[doc(alias = "widenScalarToNextMultipleOf")]
    #[inline]
    pub fn widen_scalar_to_next_multiple_of(self, index: usize, bits: u32) -> Self {
        self.on(index, |ty| {
            let wide = ty.bits().checked_next_multiple_of(bits)?;
            (ty.is_scalar() && wide != ty.bits())
                .then_some(Action::WidenScalar(index, Type::scalar(wide)))
        })
    }

    /// Widens the elements of a fixed vector until it has `bits` in all.
    #[doc(alias = "widenVectorEltsToVectorMinSize")]
    #[inline]
    pub fn widen_vector_elts_to_vector_min_size(self, index: usize, bits: u32) -> Self {
        self.on(index, |ty| {
            (ty.is_fixed_vector() && ty.bits() < bits)
                .then(|| Action::WidenScalar(index, ty.with_element_bits(bits / ty.lanes())))
        })
    }

    /// Widens a type that is smaller as a whole than the elements of type `model`.
    #[doc(alias = "minScalarSameAs")]
    #[inline]
    pub fn min_scalar_same_as(self, index: usize, model: usize) -> Self {
        let (ty, bits) = (self.query.types[index], self.query.types[model].element_bits());
        self.widen_scalar_if(ty.bits() < bits, index, ty.with_element_bits(bits))
    }

    /// Narrows a type that is larger as a whole than the elements of type `model`.
    #[doc(alias = "maxScalarSameAs")]
    #[inline]
    pub fn max_scalar_same_as(self, index: usize, model: usize) -> Self {
        let (ty, bits) = (self.query.types[index], self.query.types[model].element_bits());
        self.narrow_scalar_if(ty.bits() > bits, index, ty.with_element_bits(bits))
    }

    #[doc(alias = "scalarSameSizeAs")]
    #[inline]
    pub fn scalar_same_size_as(self, index: usize, model: usize) -> Self {
        self.min_scalar_same_as(index, model).max_scalar_same_as(index, model)
    }

    /// Widens to type `model`, as integers, if that has wider elements.
    #[doc(alias = "minScalarEltSameAsIf")]
    #[inline]
    pub fn min_scalar_elt_same_as(self, index: usize, model: usize) -> Self {
        let (ty, model) = (self.query.types[index], self.query.types[model]);
        self.widen_scalar_if(ty.element_bits() < model.element_bits(), index, model.as_integers())
    }

    /// Narrows to type `model`, if that has narrower elements.
    #[doc(alias = "maxScalarEltSameAsIf")]
    #[inline]
    pub fn max_scalar_elt_same_as(self, index: usize, model: usize) -> Self {
        let (ty, model) = (self.query.types[index], self.query.types[model]);
        self.narrow_scalar_if(ty.element_bits() > model.element_bits(), index, model)
    }
}

/// Clauses about the number of lanes. Only `scalarize` touches scalable vectors.
impl Clauses<'_> {
    #[inline]
    pub fn scalarize(self, index: usize) -> Self {
        self.scalarize_if(true, index)
    }

    #[doc(alias = "scalarizeIf")]
    #[inline]
    pub fn scalarize_if(self, condition: bool, index: usize) -> Self {
        let ty = self.query.types[index];
        self.action_if(condition && ty.is_vector(), Action::FewerElements(index, ty.element()))
    }

    /// Scalarizes a vector whose elements have more than `bits`.
    #[inline]
    pub fn scalarize_wider_than(self, index: usize, bits: u32) -> Self {
        self.scalarize_if(self.query.types[index].element_bits() > bits, index)
    }

    #[doc(alias = "moreElementsToNextPow2")]
    #[inline]
    pub fn more_elements_to_next_pow2(self, index: usize) -> Self {
        self.on(index, |ty| {
            (ty.is_fixed_vector() && !ty.lanes().is_power_of_two())
                .then(|| Action::MoreElements(index, ty.with_lanes(round_up(ty.lanes()))))
        })
    }

    /// Pads a shorter vector to the entry of `shortest` that has its element type.
    #[doc(alias = "clampMinNumElements")]
    #[inline]
    pub fn clamp_min_num_elements(self, index: usize, shortest: &[Type]) -> Self {
        self.on(index, |ty| {
            let limit = limit_for(ty, shortest)?;
            (ty.lanes() < limit.lanes()).then_some(Action::MoreElements(index, limit))
        })
    }

    /// Splits a longer vector into the entry of `longest` that has its element type.
    #[doc(alias = "clampMaxNumElements")]
    #[inline]
    pub fn clamp_max_num_elements(self, index: usize, longest: &[Type]) -> Self {
        self.on(index, |ty| {
            let limit = limit_for(ty, longest)?;
            (ty.lanes() > limit.lanes()).then_some(Action::FewerElements(index, limit))
        })
    }

    #[doc(alias = "clampNumElements")]
    #[inline]
    pub fn clamp_num_elements(self, index: usize, shortest: &[Type], longest: &[Type]) -> Self {
        self.clamp_min_num_elements(index, shortest).clamp_max_num_elements(index, longest)
    }

    /// Pads a vector to a whole number of the entry of `pieces` that has its element type, and
    /// then splits it into those.
    #[doc(alias = "clampMaxNumElementsStrict")]
    #[inline]
    pub fn clamp_max_num_elements_strict(self, index: usize, pieces: &[Type]) -> Self {
        self.on(index, |ty| {
            let lanes = ty.lanes().next_multiple_of(limit_for(ty, pieces)?.lanes());
            (lanes != ty.lanes()).then_some(Action::MoreElements(index, ty.with_lanes(lanes)))
        })
        .clamp_max_num_elements(index, pieces)
    }
}

fn limit_for(ty: Type, limits: &[Type]) -> Option<Type> {
    limits.iter().copied().find(|limit| ty.is_fixed_vector() && limit.element() == ty.element())
}
