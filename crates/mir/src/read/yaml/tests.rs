//! Random values are written in random styles, and must read as a YAML library reads them.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use yaml_rust2::{Yaml as Tree, YamlLoader};

use super::*;

/// A node as it is written. `\n` in a scalar stands for a line break and enough indentation.
#[derive(Clone, Debug)]
struct Node {
    properties: &'static str,
    is_flow: bool,
    content: Content,
}

#[derive(Clone, Debug)]
enum Content {
    Scalar(String),
    Sequence(Vec<Node>),
    /// Each key is a format with `N` for its position.
    Mapping(Vec<(&'static str, Node)>),
}

const SCALARS: [&str; 5] = [
    r"s[a-z]{0,2}(( |\n|\n\n| - |:|#|'|&|!|\*)[a-z$]{1,2}){0,3}",
    r#"'([a-z ,:#\\"\[{]|''|\n| \n\n){0,6}'"#,
    r#""([a-z ,:#'\[{]|\\[ nt"\\/N_LPe0]|\\x[0-7]A|\\u00e9|\\\n|\n|\n\n){0,6}""#,
    r"\|[+-]?( #c)?\n[a-z#](\n( {0,2}[a-z#'\[-]{1,3})?){0,3}",
    r">[+-]?\n[a-z#](\n([a-z#'\[-]{1,3})?){0,3}",
];

fn node() -> impl Strategy<Value = Node> {
    let dress = |content: BoxedStrategy<Content>| {
        let properties = select(&["", "", "", "&a ", "!tag ", "&b !<x:y,z> "][..]);
        (properties, prop::bool::weighted(0.3), content)
            .prop_map(|(properties, is_flow, content)| Node { properties, is_flow, content })
    };
    let scalar = select(&SCALARS[..]).prop_flat_map(|form| form.prop_map(Content::Scalar));
    dress(scalar.boxed()).prop_recursive(3, 12, 3, move |inner| {
        let key = select(&["kN:", "kN:", "kN :", "'kN':", r#""\x6bN":"#, "&k kN:", "? kN\n:"][..]);
        let sequence = vec(inner.clone(), 1..3).prop_map(Content::Sequence);
        dress(prop_oneof![sequence, vec((key, inner), 1..3).prop_map(Content::Mapping)].boxed())
    })
}

impl Node {
    /// What follows a key or a dash at the column `indent`.
    fn text(&self, indent: usize, in_flow: bool) -> String {
        let in_flow = in_flow || self.is_flow && !matches!(self.content, Content::Scalar(_));
        let line_break = |indent: usize| format!("\n{:indent$}", "");
        let child = |node: &Node| node.text(indent + 2, in_flow);
        let (entries, brackets): (Vec<_>, _) = match &self.content {
            Content::Scalar(text) => {
                let text = if in_flow && text.starts_with(['|', '>']) { "s" } else { text };
                return format!(
                    " {}{}",
                    self.properties,
                    text.replace('\n', &line_break(indent + 2))
                );
            }
            Content::Sequence(items) => {
                let dash = if in_flow { "" } else { "-" };
                (items.iter().map(|item| format!("{dash}{}", child(item))).collect(), ["[", "]"])
            }
            Content::Mapping(entries) => {
                let entry = |((key, value), index): (&(&str, Node), u32)| {
                    let key = if in_flow && key.starts_with('?') { "kN:" } else { key };
                    let key = key.replace('\n', &line_break(indent + 2));
                    key.replace('N', &index.to_string()) + &child(value)
                };
                (entries.iter().zip(0..).map(entry).collect(), ["{", "}"])
            }
        };
        let next_line = line_break(indent + 2);
        if in_flow {
            let entries = entries.join(&format!(", # ]{next_line}"));
            format!(" {}{}{entries} {}", self.properties, brackets[0], brackets[1])
        } else {
            format!(" {}# c{next_line}{}", self.properties, entries.join(&next_line))
        }
    }
}

/// Reads a value with the shape of `expected`.
fn read_like(yaml: &mut Yaml<'_>, expected: &Tree) -> Result<Tree> {
    Ok(match expected {
        Tree::Array(items) => {
            let mut items = items.iter();
            Tree::Array(yaml.list(|yaml| read_like(yaml, items.next().unwrap_or(&Tree::Null)))?)
        }
        Tree::Hash(_) => {
            let mut entries = Vec::new();
            yaml.mapping(|yaml, key| {
                let value = read_like(yaml, &expected[key.name])?;
                entries.push((Tree::String(key.name.into()), value));
                Ok(())
            })?;
            Tree::Hash(entries.into_iter().collect())
        }
        _ => Tree::String(yaml.scalar()?.text.into()),
    })
}

fn document(text: &str) -> Yaml<'_> {
    let (text, extent) = &documents(text, 0)[0];
    Yaml::new(text, extent)
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(2000))]

    #[test]
    fn values_are_those_of_a_library(node in node()) {
        let text = format!("%YAML 1.2\n---\nvalue:{}\nlast: end\n...\n", node.text(0, false));
        let expected = &YamlLoader::load_from_str(&text).expect(&text)[0];
        let found = read_like(&mut document(&text), expected).expect(&text);
        prop_assert_eq!(&found, expected, "{}", text);

        // Skipping, by indentation or by the grammar, ends where reading does.
        prop_assert_eq!(document(&text).find_scalar("last").expect(&text).text, "end");
        let mut keys = Vec::new();
        document(&text).mapping(|yaml, key| {
            keys.push(key.name.to_owned());
            yaml.skip_node(0)
        }).expect(&text);
        prop_assert_eq!(keys, ["value", "last"]);
    }

    #[test]
    fn code_has_the_words_and_lines_of_its_value(lines in r"( {2,4}[a-z]{1,3}\n|\n){0,6}") {
        for style in ["|", ">"] {
            let text = format!("{style}\n  a\n{lines}");
            let (code, value) = (document(&text).code().unwrap(), document(&text).scalar().unwrap());
            let words = |text: &str| -> Vec<Vec<String>> {
                let lines = text.lines().filter(|line| !line.trim().is_empty());
                lines.map(|line| line.split_whitespace().map(str::to_owned).collect()).collect()
            };
            prop_assert_eq!(words(&code.text), words(&value.text));
            prop_assert_eq!(code.offset + code.text.len(), text.len());
            prop_assert_eq!(code.text.lines().count() + 1, text.lines().count());
        }
    }
}

#[test]
fn numbers_have_llcs_bases() {
    let number = |text| document(text).number::<i64>().ok();
    let valid = ["0", "10", "010", "0o10", "0x1F", "0X1f", "0b11", "-010", "-0x10", "'07'"];
    assert_eq!(valid.map(number), [0, 10, 8, 8, 31, 31, 3, -8, -16, 7].map(Some));
    assert_eq!(["08", "0x", "0x-5", "0x+5", "+5", "--5", "1_0", "1e2"].map(number), [None; 8]);
    assert_eq!(document("016").decimal_number::<u64>().ok(), Some(16));
}
