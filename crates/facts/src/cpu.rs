//! Processors and subtarget features.

use crate::table::{FeatureBits, has_bit, set_bits};
use crate::{Facts, Feature};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FeatureSet(FeatureBits);

impl FeatureSet {
    pub const EMPTY: Self = Self([0; _]);

    #[inline]
    pub fn has(&self, feature: Feature) -> bool {
        has_bit(&self.0, feature.index())
    }

    /// Adds this feature alone; [`Facts::enable_feature`] adds what it implies as well.
    pub fn insert(&mut self, feature: Feature) {
        self.0[feature.index() / 64] |= 1 << (feature.0 % 64);
    }

    /// Removes this feature alone; [`Facts::disable_feature`] removes what implies it as well.
    pub fn remove(&mut self, feature: Feature) {
        self.0[feature.index() / 64] &= !(1 << (feature.0 % 64));
    }

    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub fn iter(self) -> impl Iterator<Item = Feature> {
        set_bits(self.0).map(|index| Feature(index as u16))
    }
}

/// What `-mcpu` selects. Both sets include all that their features imply.
#[derive(Clone, Copy, Debug)]
pub struct CpuInfo {
    pub features: FeatureSet,
    /// What tuning for this processor adds. By default, code is tuned for its `-mcpu`.
    pub tuning: FeatureSet,
}

impl Facts {
    /// Looks up `-mattr`'s spelling, without the sign.
    pub fn find_feature(&self, name: &str) -> Option<Feature> {
        self.feature_names.find(name).map(|index| Feature(index as u16))
    }

    pub fn feature_name(&self, feature: Feature) -> &'static str {
        self.feature_names.get(feature.index())
    }

    pub fn all_feature_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.feature_names.iter()
    }

    /// The feature and all that it implies.
    pub fn implied_features(&self, feature: Feature) -> FeatureSet {
        FeatureSet(self.feature_closures[feature.index()])
    }

    /// Applies `+feature`.
    pub fn enable_feature(&self, set: &mut FeatureSet, feature: Feature) {
        *set = set.union(self.implied_features(feature));
    }

    /// Applies `-feature`.
    pub fn disable_feature(&self, set: &mut FeatureSet, feature: Feature) {
        for other in set.iter().filter(|&other| self.implied_features(other).has(feature)) {
            set.remove(other);
        }
    }

    /// Applies a list such as `+m,-c` from left to right, and returns the items it does not know.
    pub fn apply_features<'a>(&self, set: &mut FeatureSet, list: &'a str) -> Vec<&'a str> {
        let mut unknown = Vec::new();
        for item in list.split(',').filter(|item| !item.is_empty()) {
            match self.find_feature(item.strip_prefix(['+', '-']).unwrap_or(item)) {
                Some(feature) if item.starts_with('-') => self.disable_feature(set, feature),
                Some(feature) => self.enable_feature(set, feature),
                None => unknown.push(item),
            }
        }
        unknown
    }

    pub fn find_cpu(&self, name: &str) -> Option<CpuInfo> {
        let row = self.cpus[self.cpu_names.find(name)?];
        Some(CpuInfo { features: FeatureSet(row.features), tuning: FeatureSet(row.tuning) })
    }

    pub fn all_cpu_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.cpu_names.iter()
    }
}
