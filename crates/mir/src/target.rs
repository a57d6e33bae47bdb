//! What reading, printing and verifying need to know of a target.

use rllc_facts::{Facts, Feature, FeatureSet};

/// The part of a target that is code rather than facts.
pub trait Target: Sync {
    fn name(&self) -> &'static str;
}

/// A target with one choice of CPU and features.
pub struct Subtarget {
    pub target: &'static dyn Target,
    pub facts: &'static Facts,
    pub features: FeatureSet,
}

impl Subtarget {
    #[inline]
    pub fn has(&self, feature: Feature) -> bool {
        self.features.has(feature)
    }
}
