//! Which instructions may reach selection, on one subtarget or on any.

use std::cell::RefCell;
use std::collections::BTreeMap;

use rllc_mir::{AtomicOrdering, Feature, Subtarget};
use rllc_passes::Backend;
use rllc_passes::legality::{Access, Action, Query};
use rllc_prove::{Legality, LegalityQuestion};

pub(super) struct Legalities<'a> {
    backend: &'a dyn Backend,
    subtarget: &'a Subtarget,
    /// Those that it may have beside its own, as in `-mattr`.
    further_features: String,
    /// The subtarget with all of those, but for the one that is the key.
    richest: RefCell<BTreeMap<Option<u16>, Subtarget>>,
}

impl<'a> Legalities<'a> {
    pub fn new(backend: &'a dyn Backend, subtarget: &'a Subtarget, further: &[Feature]) -> Self {
        let name = |&feature: &Feature| format!("+{},", subtarget.facts.feature_name(feature));
        let further_features = further.iter().map(name).collect();
        Legalities { backend, subtarget, further_features, richest: RefCell::default() }
    }

    pub fn answer(&self, question: &LegalityQuestion) -> Legality {
        let mut query = Query::new(question.opcode, &question.types);
        if let Some(ty) = question.memory {
            let align = ty.bytes().next_power_of_two().into();
            query = query.with_access(Access { ty, align, ordering: AtomicOrdering::NotAtomic });
        }
        let on = |subtarget: &Subtarget| match self.backend.legality()(&query, subtarget) {
            Action::Legal => Legality::Legal,
            Action::Custom | Action::Unknown => Legality::Custom,
            _ => Legality::Illegal,
        };
        if self.further_features.is_empty() {
            return on(self.subtarget);
        }
        let mut richest = self.richest.borrow_mut();
        let richest =
            richest.entry(question.without.map(|feature| feature.0)).or_insert_with(|| {
                let Subtarget { target, facts, triple, .. } = self.subtarget;
                let lacking =
                    question.without.map(|feature| format!("-{}", facts.feature_name(feature)));
                let features = self.further_features.clone() + &lacking.unwrap_or_default();
                Subtarget::new(*target, triple, "", None, features.trim_end_matches(','))
            });
        on(self.subtarget).max(on(richest))
    }
}
