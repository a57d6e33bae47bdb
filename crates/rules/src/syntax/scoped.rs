//! Names that a later layer of files may declare again, for itself.

use rustc_hash::FxHashMap;

use super::ast::Name;
use crate::Span;
use crate::diagnostic::Result;

pub struct Scoped<T>(FxHashMap<Name, Vec<(Span, T)>>);

impl<T> Default for Scoped<T> {
    fn default() -> Self {
        Scoped(FxHashMap::default())
    }
}

impl<T> Scoped<T> {
    pub fn declare(&mut self, (name, span): (Name, Span), item: T) -> Result<()> {
        if let Some((first, _)) =
            self.get(&name, span).filter(|(first, _)| first.layer == span.layer)
        {
            return Err(span.declared_twice(&name, *first));
        }
        self.0.entry(name).or_default().push((span, item));
        Ok(())
    }

    /// What the name means where `user` is written.
    pub fn get(&self, name: &str, user: Span) -> Option<&(Span, T)> {
        let visible = self.0.get(name)?.iter().filter(|(span, _)| span.layer <= user.layer);
        visible.max_by_key(|(span, _)| span.layer)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Name, &(Span, T))> {
        self.0.iter().flat_map(|(name, layers)| layers.iter().map(move |item| (name, item)))
    }

    pub fn keys(&self) -> impl Iterator<Item = &Name> {
        self.0.keys()
    }
}
