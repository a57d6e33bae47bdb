//! What memory and the physical registers have in common: bytes, and a record of changes to them.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::semantics::Lane;
use crate::term::Term;

/// Up to eight bits of a lane. They are cut out late, so that a lane that is read back whole is
/// the term that was written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Byte {
    lane: Lane,
    offset: u32,
}

impl Byte {
    /// The byte of `lane` with this number, counted from the lowest.
    pub fn of(lane: impl Into<Lane>, number: u32) -> Byte {
        Byte { lane: lane.into(), offset: 8 * number }
    }

    pub fn bits(self) -> Term {
        self.cut(1).bits
    }

    fn cut(self, count: u32) -> Lane {
        self.lane.map(|bits| bits.extract(self.offset, 8 * count))
    }

    pub fn select(condition: Term, a: Byte, b: Byte) -> Byte {
        match condition {
            _ if a == b => a,
            Term::TRUE => a,
            Term::FALSE => b,
            _ => Byte::of(Lane::select(condition, a.cut(1), b.cut(1)), 0),
        }
    }

    /// The bytes of `lanes`, lowest first, padded with zeros.
    pub fn split(lanes: &[Lane]) -> Vec<Byte> {
        let width = Lane::total_width(lanes);
        let bytes = |lane: Lane| (0..lane.bits.width() / 8).map(move |at| Byte::of(lane, at));
        if lanes.iter().all(|lane| lane.bits.width().is_multiple_of(8)) {
            return lanes.iter().copied().flat_map(bytes).collect();
        }
        bytes(Lane::slice(lanes, 0, width).map(|bits| bits.zext(width.next_multiple_of(8))))
            .collect()
    }

    /// The bytes as lanes that are as long as possible.
    pub fn join(bytes: &[Byte]) -> Vec<Lane> {
        let runs =
            bytes.chunk_by(|low, high| low.lane == high.lane && low.offset + 8 == high.offset);
        runs.map(|run| run[0].cut(run.len() as u32)).collect()
    }
}

/// The changes on the paths to a point of a run. A copy is cheap, and keeps the present state.
pub struct History<Change>(Option<Rc<Node<Change>>>);

enum Node<Change> {
    After(History<Change>, Change),
    /// Paths that meet, each with when it was the one taken.
    Join(Vec<(Term, History<Change>)>),
}

/// Looks for one byte in a history.
pub trait Reader<Change> {
    /// Adds what `change` may have made of the byte, and when it has.
    fn effects(&mut self, change: &Change, effects: &mut Vec<(Term, Byte)>);

    fn initial(&mut self) -> Byte;
}

impl<Change> History<Change> {
    pub fn push(&mut self, change: Change) {
        self.0 = Some(Rc::new(Node::After(std::mem::take(self), change)));
    }

    /// The last change, unless a copy of the history has seen it.
    pub fn last_mut(&mut self) -> Option<&mut Change> {
        match Rc::get_mut(self.0.as_mut()?)? {
            Node::After(_, change) => Some(change),
            Node::Join(_) => None,
        }
    }

    pub fn join(paths: Vec<(Term, Self)>) -> Self {
        match paths.iter().all(|(_, path)| path.key() == paths[0].1.key()) {
            true => paths.into_iter().next().map(|(_, path)| path).unwrap_or_default(),
            false => History(Some(Rc::new(Node::Join(paths)))),
        }
    }

    fn key(&self) -> Option<*const Node<Change>> {
        self.0.as_ref().map(Rc::as_ptr)
    }

    /// Visits each change once, latest first, until `visit` says that a path goes no further.
    pub fn walk(&self, mut visit: impl FnMut(&Change) -> bool) {
        let (mut pending, mut seen) = (vec![self], rustc_hash::FxHashSet::default());
        while let Some(history) = pending.pop() {
            match history.0.as_deref().filter(|_| seen.insert(history.key())) {
                Some(Node::After(older, change)) => pending.extend(visit(change).then_some(older)),
                Some(Node::Join(paths)) => pending.extend(paths.iter().map(|(_, path)| path)),
                None => {}
            }
        }
    }

    pub fn read(&self, reader: &mut impl Reader<Change>) -> Byte {
        self.read_sharing(reader, &mut FxHashMap::default())
    }

    fn read_sharing(
        &self,
        reader: &mut impl Reader<Change>,
        joins: &mut FxHashMap<Option<*const Node<Change>>, Byte>,
    ) -> Byte {
        let (mut effects, mut history) = (Vec::new(), self);
        let oldest = loop {
            match history.0.as_deref() {
                None => break reader.initial(),
                Some(Node::After(older, change)) => {
                    reader.effects(change, &mut effects);
                    if let Some(&(Term::TRUE, byte)) = effects.last() {
                        break byte;
                    }
                    history = older;
                }
                Some(Node::Join(_)) if joins.contains_key(&history.key()) => {
                    break joins[&history.key()];
                }
                Some(Node::Join(paths)) => {
                    let first = paths[0].1.read_sharing(reader, joins);
                    let byte = paths[1..].iter().fold(first, |other, (when, path)| {
                        Byte::select(*when, path.read_sharing(reader, joins), other)
                    });
                    joins.insert(history.key(), byte);
                    break byte;
                }
            }
        };
        effects.into_iter().rfold(oldest, |older, (hits, byte)| Byte::select(hits, byte, older))
    }
}

impl<Change> Clone for History<Change> {
    fn clone(&self) -> Self {
        History(self.0.clone())
    }
}

impl<Change> Default for History<Change> {
    fn default() -> Self {
        History(None)
    }
}

/// A long history would overflow the stack if each change dropped the one before it.
impl<Change> Drop for History<Change> {
    fn drop(&mut self) {
        while let Some(Node::After(mut older, _)) = self.0.take().and_then(Rc::into_inner) {
            self.0 = older.0.take();
        }
    }
}
