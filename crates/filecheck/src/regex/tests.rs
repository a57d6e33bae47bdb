//! Compares the engine with a plain definition of POSIX matching, and tests its limits.

use std::collections::BTreeSet;

use proptest::prelude::*;

use super::{Element, Regex, Searcher, SyntaxError, TooMuchWork};

/// A regex as a tree, whose meaning needs no machine.
#[derive(Clone, Debug)]
enum Tree {
    /// Its source, and which of the test's bytes it accepts.
    Set(&'static str, &'static [u8]),
    LineStart,
    LineEnd,
    Sequence(Box<Tree>, Box<Tree>),
    Either(Box<Tree>, Box<Tree>),
    Repeat(Box<Tree>, usize, Option<usize>),
}

impl Tree {
    fn source(&self) -> String {
        match self {
            Self::Set(source, _) => (*source).to_owned(),
            Self::LineStart => "^".to_owned(),
            Self::LineEnd => "$".to_owned(),
            Self::Sequence(first, second) => first.source() + &second.source(),
            Self::Either(first, second) => format!("({}|{})", first.source(), second.source()),
            Self::Repeat(body, least, most) => {
                let most = most.map(|most| most.to_string()).unwrap_or_default();
                match **body {
                    Self::Set(source, _) => format!("{source}{{{least},{most}}}"),
                    _ => format!("({}){{{least},{most}}}", body.source()),
                }
            }
        }
    }

    /// Where a match can end if it starts at one of `starts`.
    fn ends(&self, text: &[u8], starts: &BTreeSet<usize>) -> BTreeSet<usize> {
        let positions = starts.iter().copied();
        match self {
            Self::Set(_, bytes) => positions
                .filter(|&at| text.get(at).is_some_and(|byte| bytes.contains(byte)))
                .map(|at| at + 1)
                .collect(),
            Self::LineStart => positions.filter(|&at| at == 0 || text[at - 1] == b'\n').collect(),
            Self::LineEnd => {
                positions.filter(|&at| at == text.len() || text[at] == b'\n').collect()
            }
            Self::Sequence(first, second) => second.ends(text, &first.ends(text, starts)),
            Self::Either(first, second) => &first.ends(text, starts) | &second.ends(text, starts),
            Self::Repeat(body, least, most) => {
                let rounds =
                    std::iter::successors(Some(starts.clone()), |s| Some(body.ends(text, s)));
                rounds.take(most.unwrap_or(least + text.len()) + 1).skip(*least).flatten().collect()
            }
        }
    }
}

fn trees() -> impl Strategy<Value = Tree> {
    let leaves = prop::sample::select(vec![
        Tree::Set("a", b"a"),
        Tree::Set("b", b"b"),
        Tree::Set(".", b"ab"),
        Tree::Set("[^a]", b"b"),
        Tree::Set("[a[:space:]]", b"a\n"),
        Tree::LineStart,
        Tree::LineEnd,
    ]);
    leaves.prop_recursive(3, 8, 2, |inner| {
        let part = inner.prop_map(Box::new);
        prop_oneof![
            (part.clone(), part.clone()).prop_map(|(a, b)| Tree::Sequence(a, b)),
            (part.clone(), part.clone()).prop_map(|(a, b)| Tree::Either(a, b)),
            (part, 0..3_usize, prop::option::weighted(0.4, 0..3_usize)).prop_map(
                |(body, least, more)| Tree::Repeat(body, least, more.map(|more| least + more))
            ),
        ]
    })
}

/// Of all splits: the leftmost, then the longest, then the one whose earlier parts are longest.
fn posix_split(trees: &[Tree], text: &[u8]) -> Option<Vec<usize>> {
    (0..=text.len()).find_map(|start| {
        let mut splits = vec![vec![start]];
        for (index, tree) in trees.iter().enumerate() {
            let extend = |split: &Vec<usize>| {
                let ends = tree.ends(text, &[split[index]].into());
                ends.into_iter().map(|end| [&split[..], &[end]].concat()).collect::<Vec<_>>()
            };
            splits = splits.iter().flat_map(extend).collect();
        }
        splits.into_iter().max_by_key(|split| (split[trees.len()], split.clone()))
    })
}

fn search(sources: &[&str], text: &str) -> Result<Option<Vec<usize>>, TooMuchWork> {
    let compile = |source: &&str| Regex::new(source.as_bytes(), false).unwrap();
    let regexes: Vec<_> = sources.iter().map(compile).collect();
    let elements: Vec<_> = (sources.iter().zip(&regexes))
        .map(|(source, regex)| match source.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            true => Element::Literal(source.as_bytes().into()),
            false => Element::Regex(regex),
        })
        .collect();
    Ok(Searcher::new(false).find(&elements, text.as_bytes())?.map(<[usize]>::to_vec))
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(1000))]

    #[test]
    fn searches_find_the_posix_split(
        trees in prop::collection::vec(trees(), 1..4),
        text in "[ab\n]{0,8}",
    ) {
        let sources: Vec<_> = trees.iter().map(Tree::source).collect();
        let mut sources: Vec<_> = sources.iter().map(String::as_str).collect();
        prop_assert_eq!(search(&sources, &text), Ok(posix_split(&trees, text.as_bytes())));

        // A first element that fails slowly makes the machine remember its states.
        sources.insert(0, "((x*)*y)?x*!");
        let trees = [&[Tree::Set("!", b"!")], &trees[..]].concat();
        let expected = posix_split(&trees, format!("!{text}").as_bytes());
        let expected = expected.map(|split| split[1..].iter().map(|at| at + 16).collect());
        let found = search(&sources, &format!("{}!{text}", "x".repeat(16))).unwrap();
        prop_assert_eq!(found.map(|split| split[1..].to_vec()), expected);
    }
}

#[test]
fn the_longest_alternative_wins() {
    assert_eq!(search(&["a|ab", "c|bcd", "d*"], "abcd"), Ok(Some(vec![0, 2, 3, 4])));
}

#[test]
fn back_references_repeat_their_group() {
    assert_eq!(search(&[r"([a-c]+)-\1"], "ab-c ab-ab"), Ok(Some(vec![5, 10])));
}

#[test]
fn ambiguous_repetitions_stay_within_the_budget() {
    let text = "a".repeat(50_000);
    assert_eq!(search(&["(a*)*[bc]"], &text), Ok(None));
    assert_eq!(search(&[".*", ".*", "a", "[bc]"], &text), Ok(None));
}

#[test]
fn an_explosive_back_reference_is_given_up() {
    assert_eq!(search(&[r"(a*)*\1b"], &"a".repeat(100)), Err(TooMuchWork));
}

#[test]
fn malformed_regexes_are_refused() {
    let too_deep = "(".repeat(100_000);
    for (source, error) in [
        ("a|", SyntaxError::Empty),
        ("(a", SyntaxError::Parentheses),
        ("a)", SyntaxError::Parentheses),
        ("[a", SyntaxError::Brackets),
        ("a{1", SyntaxError::Braces),
        ("a**", SyntaxError::RepetitionOperand),
        ("a{2,1}", SyntaxError::RepetitionCount),
        ("[b-a]", SyntaxError::Range),
        ("[[:word:]]", SyntaxError::Class),
        (r"(a\1)", SyntaxError::BackReference),
        ("a\\", SyntaxError::TrailingBackslash),
        ("((a{255}){255}){255}", SyntaxError::TooLarge),
        (&too_deep, SyntaxError::TooDeep),
    ] {
        assert_eq!(Regex::new(source.as_bytes(), false).err(), Some(error), "{source:.30}");
    }
}
