//! The C++ of a match, as conditions.
//!
//! Code is read as a list of conditions that must all hold. One that is not understood becomes
//! `unread_guard()`, so that the arm matches at least where LLVM's does. A local variable stands for
//! its initialiser, until unread code may have changed it.

use indexmap::IndexMap;

use super::expressions::Translator;
use super::matching::Arm;
use super::patterns::{Alternative, Code};
use super::{Outcome, unreadable};
use crate::cpp::vocabulary::{BINDERS, SYNONYMS};
use crate::cpp::{IntegerType, Node, Statement, statements, template};

/// Bounds what locals that repeat each other grow to.
const NODE_LIMIT: usize = 2000;

/// The types that a declaration can state without converting its value.
const PLAIN_TYPES: [&str; 17] = [
    "auto",
    "auto*",
    "LLT",
    "Register",
    "APInt",
    "APFloat",
    "KnownBits",
    "TypeSize",
    "MachineOperand",
    "MachineInstr",
    "MachineInstr*",
    "ConstantFP*",
    "ConstantInt*",
    "CmpInst::Predicate",
    "std::optional<APInt>",
    "std::optional<int64_t>",
    "std::optional<ValueAndVReg>",
];

/// The first words of the names of the functions that edit machine code.
const EDITS: [&str; 10] =
    ["apply", "try", "set", "build", "erase", "replace", "remove", "clear", "drop", "ChangeTo"];

/// The locals of one piece of code.
#[derive(Default)]
pub(super) struct Locals {
    /// `None` is a value that is not known.
    pub values: IndexMap<String, Option<Node>>,
    fixed: Vec<String>,
    /// Those without a value so far, each with whether it is an `APInt`.
    reserved: IndexMap<String, bool>,
}

impl Locals {
    /// `node` without locals, and in the spelling of the vocabulary.
    pub fn resolved(&self, node: &Node) -> Node {
        let synonyms: Vec<_> = SYNONYMS.iter().map(|pair| [pair.0, pair.1].map(template)).collect();
        node.clone().replaced(&|part| match part {
            Node::Name(name) if let Some(value) = self.values.get(name) => {
                Some(value.clone().unwrap_or_else(|| Node::name(format!("local {name}"))))
            }
            _ => synonyms.iter().find(|[other, _]| other == part).map(|[_, ours]| ours.clone()),
        })
    }

    /// Unread code may take what it mentions by reference, and another local may refer to that.
    fn forget_if_in(&mut self, node: &Node) {
        let is_open = |name: &String| !self.fixed.contains(name);
        if self.values.keys().any(|name| is_open(name) && node.contains(&Node::name(name))) {
            self.reserved.clear();
            self.values
                .iter_mut()
                .filter(|(name, _)| is_open(name))
                .for_each(|(_, value)| *value = None);
        }
    }

    /// If `condition` stores a constant in a local, notes that, and gives the test that it makes.
    fn bind(&mut self, condition: &Node) -> Option<Node> {
        BINDERS.iter().find_map(|&(matcher, is_apint, optional)| {
            let [register, Node::Name(name)] = condition.fitting(&template(matcher))?[..] else {
                return None;
            };
            let optional = Node::filled(optional, &[self.resolved(register)]);
            (self.reserved.get(name) == Some(&is_apint)).then(|| {
                self.reserved.swap_remove(name);
                self.values.insert(name.clone(), Some(Node::Unary("*", optional.clone().into())));
                optional
            })
        })
    }

    fn declare(&mut self, ty: &str, name: &str, value: &Node, translator: &Translator<'_>) {
        if (ty, name) == ("MachineRegisterInfo", "MRI") {
            return;
        }
        let resolved = self.resolved(value);
        let known = match ty {
            _ if resolved.size() > NODE_LIMIT || !translator.is_pure(&resolved) => None,
            _ if PLAIN_TYPES.contains(&ty) => Some(resolved),
            _ if ty == "bool" || IntegerType::named(ty).is_some() => {
                Some(Node::Call(vec![Node::name(ty), resolved]))
            }
            _ => None,
        };
        if known.is_none() {
            self.forget_if_in(value);
        }
        self.values.insert(name.to_owned(), known);
    }
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub(super) fn may_edit(code: &str) -> bool {
    let calls = code
        .split('(')
        .filter_map(|before| before.rsplit(|letter: char| !letter.is_alphanumeric()).next());
    let mut rests =
        calls.flat_map(|name| EDITS.iter().filter_map(|start| name.strip_prefix(start)));
    rests.any(|rest| !rest.starts_with(char::is_lowercase))
}

impl Arm<'_> {
    /// Adds the conditions and the statements.
    pub fn add_code(&mut self, alternative: &Alternative) -> Outcome<()> {
        self.unread_guards.extend(alternative.predicates.iter().cloned());
        let code = &alternative.matched.code[..];
        let (guards, rewrite) = match (&alternative.applied, code) {
            (Some(_), _) => (code, None),
            (None, [guards @ .., last]) => (guards, Some(last)),
            (None, []) => return unreadable("its combine has no code"),
        };
        for guard in guards {
            if may_edit(&guard.text) {
                return unreadable("the C++ of its match may change the code");
            }
            let statements = statements(&guard.text);
            if !self.add_conditions(guard, &statements, &mut Locals::default()) {
                self.unread_guards.insert(on_one_line(&guard.text));
            }
        }
        match (&alternative.applied, rewrite) {
            (Some(patterns), _) => self.add_apply(&alternative.matched, patterns),
            (None, rewrite) => rewrite.map_or(Ok(()), |code| self.add_builder_calls(code)),
        }
    }

    /// Returns whether the statements end in a `return` that was reached by reading all before it.
    pub fn add_conditions(
        &mut self,
        code: &Code,
        statements: &[Statement],
        locals: &mut Locals,
    ) -> bool {
        let mut translator = Translator::new(self, code);
        let (mut conditions, mut unread, mut has_returned) = (Vec::new(), Vec::new(), false);
        // The conditions under which an earlier `return` has given true.
        let mut escapes: Vec<Node> = Vec::new();
        for statement in statements {
            let required = match statement {
                Statement::Declare { ty, name, value, is_fixed } => {
                    locals.fixed.extend(is_fixed.then(|| name.clone()));
                    locals.declare(ty, name, value, &translator);
                    continue;
                }
                Statement::Reserve { is_apint, name } => {
                    locals.values.insert(name.clone(), None);
                    locals.reserved.insert(name.clone(), *is_apint);
                    continue;
                }
                Statement::ReturnIf(condition, value) if *value == Node::name("false") => {
                    condition.clone().negated()
                }
                Statement::ReturnIf(condition, value) => {
                    Node::binary("||", condition.clone().negated(), value.clone())
                }
                Statement::Return(value) => value.clone(),
                Statement::Evaluate(_) | Statement::Other => break,
            };
            let escape = match statement {
                Statement::ReturnIf(condition, value) if *value != Node::name("false") => {
                    Some(locals.resolved(condition))
                }
                _ => None,
            };
            for part in required.conjuncts() {
                let either = |rest, escape: &Node| Node::binary("||", escape.clone(), rest);
                let bound = escapes.is_empty().then(|| locals.bind(&part)).flatten();
                let resolved = bound.unwrap_or_else(|| locals.resolved(&part));
                let resolved = escapes.iter().rfold(resolved, either);
                let is_small = resolved.size() <= NODE_LIMIT;
                match is_small.then(|| translator.requirement(&resolved)).flatten() {
                    Some(condition) => conditions.push(condition),
                    None => {
                        locals.forget_if_in(&part);
                        unread.push(part.to_string());
                    }
                }
            }
            escapes.extend(escape);
            if let Statement::Return(_) = statement {
                has_returned = true;
                break;
            }
        }
        self.conditions.extend(conditions.into_iter().filter(|condition| condition != "true"));
        self.unread_guards.extend(unread);
        has_returned
    }
}
