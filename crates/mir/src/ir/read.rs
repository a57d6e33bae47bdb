//! Reading the top-level entities of an IR module.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::{Lexer, Token};
use super::{
    Attributes, Global, GlobalKind, IrModule, Linkage, Parameter, Signature, TlsModel, Visibility,
};
use crate::read::error::{Result, fail};

struct Reader<'a> {
    lexer: Lexer<'a>,
    module: IrModule,
    /// The names and values of attributes, which recur.
    texts: FxHashSet<Arc<str>>,
    groups: FxHashMap<String, Attributes>,
    /// The attribute groups that each global names, which may be defined later.
    group_uses: Vec<(usize, String)>,
}

impl IrModule {
    /// Reads `text`, which starts at `offset` in its file.
    pub fn read(text: &str, offset: usize) -> Result<IrModule> {
        let (module, texts, groups, group_uses) = Default::default();
        let mut reader =
            Reader { lexer: Lexer::new(text, offset), module, texts, groups, group_uses };
        while reader.entity()? {}
        reader.module.has_address_spaces =
            memchr::memmem::find(text.as_bytes(), b"addrspace").is_some();
        reader.module.metadata.find_mentions(text, offset)?;
        for (index, group) in &reader.group_uses {
            let signature = reader.module.globals[*index].signature.as_mut();
            if let Some((signature, group)) = signature.zip(reader.groups.get(group)) {
                Arc::make_mut(signature).attributes.extend(group);
            }
        }
        Ok(reader.module)
    }
}

impl Reader<'_> {
    /// Reads one entity; false at the end.
    fn entity(&mut self) -> Result<bool> {
        let start = self.lexer.offset();
        if !self.lexer.at_entity()? {
            return self.lexer.fail("expected top-level entity");
        }
        let token = self.lexer.next()?;
        self.lexer.eat(b'=');
        match token {
            Token::End => return Ok(false),
            Token::Word(word @ ("define" | "declare")) => {
                self.function(word == "declare")?;
                self.module.metadata.functions.push(start..self.lexer.cursor.offset());
            }
            Token::Name(b'@', name) => {
                self.variable(name.into_owned(), start)?;
                self.module.metadata.variables.push(start..self.lexer.cursor.offset());
            }
            Token::Name(b'%', name) if self.lexer.eat_word("type") => {
                self.module.types.insert(name.into_owned(), self.lexer.ir_type()?);
            }
            Token::Name(b'!', name) => {
                let node_start = self.lexer.offset();
                self.lexer.eat_word("distinct");
                self.lexer.next()?;
                self.lexer.skip_item()?;
                let node = node_start..self.lexer.cursor.offset();
                match name.parse() {
                    Ok(number) if self.module.metadata.nodes.contains_key(&number) => {
                        return fail(start, "Metadata id is already used");
                    }
                    Ok(number) => _ = self.module.metadata.nodes.insert(number, node),
                    Err(_) => self.module.metadata.named.push((name.into_owned(), node)),
                }
            }
            Token::Word("target") => {
                let key = self.lexer.next()?;
                self.lexer.expect(b'=')?;
                let value = self.lexer.text()?;
                if key == Token::Word("triple") {
                    self.module.triple = Some(value.into_owned());
                }
                self.module.target_statements.push(start..self.lexer.cursor.offset());
            }
            Token::Word("attributes") => self.attribute_group()?,
            _ => {
                while !self.lexer.at_entity()? {
                    self.lexer.skip_item()?;
                }
            }
        }
        Ok(true)
    }

    fn attribute_group(&mut self) -> Result<()> {
        let Token::Name(b'#', name) = self.lexer.next()? else {
            return self.lexer.fail("expected attribute group id");
        };
        self.lexer.expect(b'=')?;
        self.lexer.expect(b'{')?;
        let mut attributes = Attributes::default();
        while !self.lexer.eat(b'}') {
            self.attribute(&mut attributes)?;
        }
        self.groups.entry(name.into_owned()).or_default().extend(&attributes);
        Ok(())
    }

    fn attribute(&mut self, attributes: &mut Attributes) -> Result<()> {
        let start = self.lexer.offset();
        let (name, value): (Cow<str>, Cow<str>) = match self.lexer.next()? {
            Token::Text(name) if self.lexer.eat(b'=') => {
                let value = self.lexer.text()?;
                if name == "target-features" {
                    self.module.feature_ends.push(self.lexer.cursor.offset() - 1);
                }
                (name, value)
            }
            Token::Text(name) => (name, "".into()),
            Token::Word(name) if self.lexer.peek_byte() == b'(' => {
                let group = self.lexer.skip_item()?;
                (name.into(), group[1..group.len() - 1].into())
            }
            Token::Word(name) if self.lexer.eat(b'=') || name == "align" => {
                (name.into(), self.lexer.skip_item()?.into())
            }
            Token::Word(name) => (name.into(), "".into()),
            _ => return fail(start, "expected an attribute"),
        };
        attributes.set_shared(self.shared(&name), self.shared(&value));
        Ok(())
    }

    fn shared(&mut self, text: &str) -> Arc<str> {
        // Most values are empty, and comparing at a dangling address is slow with AVX-512.
        if text.is_empty() {
            return Arc::default();
        }
        self.texts.get(text).cloned().unwrap_or_else(|| {
            let shared = Arc::<str>::from(text);
            self.texts.insert(shared.clone());
            shared
        })
    }

    /// The keywords that come before a global's type.
    fn qualifiers(&mut self, global: &mut Global) -> Result<()> {
        loop {
            if let Some(space) = self.lexer.address_space()? {
                global.address_space = space;
            }
            let mut ahead = self.lexer;
            let Token::Word(word) = ahead.next()? else { break };
            match word {
                "external" => global.is_declaration |= global.kind == GlobalKind::Variable,
                "extern_weak" => {
                    (global.linkage, global.is_declaration) = (Linkage::ExternalWeak, true)
                }
                "available_externally" => global.linkage = Linkage::AvailableExternally,
                "linkonce" => global.linkage = Linkage::LinkOnce,
                "linkonce_odr" => global.linkage = Linkage::LinkOnceOdr,
                "weak" => global.linkage = Linkage::Weak,
                "weak_odr" => global.linkage = Linkage::WeakOdr,
                "common" => global.linkage = Linkage::Common,
                "appending" => global.linkage = Linkage::Appending,
                "internal" => global.linkage = Linkage::Internal,
                "private" => global.linkage = Linkage::Private,
                "hidden" => global.visibility = Visibility::Hidden,
                "protected" => global.visibility = Visibility::Protected,
                "dso_local" => global.is_dso_local = true,
                "dllimport" => global.is_dll_import = true,
                "constant" => global.is_constant = true,
                "alias" => global.kind = GlobalKind::Alias,
                "ifunc" => global.kind = GlobalKind::IndirectFunction,
                "thread_local" => {
                    let model = if ahead.peek_byte() == b'(' { ahead.skip_item()? } else { "" };
                    global.thread_local = Some(match model.trim_matches(['(', ')', ' ']) {
                        "localdynamic" => TlsModel::LocalDynamic,
                        "initialexec" => TlsModel::InitialExec,
                        "localexec" => TlsModel::LocalExec,
                        _ => TlsModel::GeneralDynamic,
                    });
                }
                "unnamed_addr" | "local_unnamed_addr" => global.has_unnamed_address = true,
                "externally_initialized" => global.is_externally_initialized = true,
                "global" | "default" | "dso_preemptable" | "dllexport" => {}
                _ => break,
            }
            self.lexer = ahead;
        }
        let is_hidden = global.visibility != Visibility::Default;
        global.is_dso_local |=
            global.has_local_linkage() || is_hidden && global.linkage != Linkage::ExternalWeak;
        Ok(())
    }

    /// Reads a clause that variables and functions share, if there is one.
    fn placement(&mut self, global: &mut Global) -> Result<bool> {
        if self.lexer.eat_word("align") {
            let offset = self.lexer.offset();
            let alignment: u64 = self.lexer.number()?;
            if !alignment.is_power_of_two() {
                return fail(offset, "alignment is not a power of two");
            }
            global.alignment = Some(alignment);
        } else if self.lexer.eat_word("section") {
            global.section = Some(self.lexer.text()?.into_owned());
        } else if self.lexer.eat_word("sanitize_memtag") {
            global.is_tagged = true;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn variable(&mut self, name: String, start: usize) -> Result<()> {
        let mut global = Global { name, ..Global::default() };
        self.qualifiers(&mut global)?;
        global.value_type = self.lexer.ir_type()?;
        if global.kind != GlobalKind::Variable {
            global.is_declaration = false;
            self.lexer.expect(b',')?;
            // A constant expression stands here without its type.
            let ty = match self.lexer.at_type() {
                true => self.lexer.ir_type()?,
                false => self.lexer.expression_type()?,
            };
            global.address_space = ty.address_space().unwrap_or(0);
        }
        if !global.is_declaration {
            let start = self.lexer.cursor.offset();
            self.lexer.skip_constant()?;
            global.initializer = start..self.lexer.cursor.offset();
        }
        while !self.lexer.at_entity()? {
            if !self.placement(&mut global)? {
                let token = self.lexer.peek()?;
                self.lexer.skip_item()?;
                if let Token::Name(b'!', kind) = token {
                    self.attach(&kind, &mut global.attachments)?;
                }
            }
        }
        self.add(global, start)
    }

    /// Notes the numbered node that follows `!kind`, if one does.
    fn attach(&mut self, kind: &str, attachments: &mut super::Attachments) -> Result<()> {
        if kind.starts_with(char::is_alphabetic)
            && let Token::Name(b'!', number) = self.lexer.peek()?
        {
            attachments.extend(number.parse().map(|number| (kind.to_owned(), number)));
        }
        Ok(())
    }

    fn add(&mut self, global: Global, offset: usize) -> Result<()> {
        match self.module.globals.insert(global.name.clone(), global) {
            Some(earlier) => fail(offset, format!("redefinition of global '@{}'", earlier.name)),
            None => Ok(()),
        }
    }

    fn function(&mut self, is_declaration: bool) -> Result<()> {
        let mut global = Global { kind: GlobalKind::Function, is_declaration, ..Global::default() };
        global.header_offset = self.lexer.cursor.offset();
        let mut signature = Signature::default();
        while self.lexer.peek_byte() == b'!' {
            self.lexer.next()?;
        }
        self.qualifiers(&mut global)?;
        let word = self.lexer.peek_word();
        if word.ends_with("cc")
            || word.contains('_') && !word.starts_with("deref") && !self.lexer.at_type()
        {
            self.lexer.next()?;
            signature.calling_convention = match word {
                "ccc" => String::new(),
                "cc" => format!("cc {}", self.lexer.number::<u32>()?),
                _ if self.lexer.peek_byte() == b'(' => [word, self.lexer.skip_item()?].concat(),
                _ => word.to_owned(),
            };
        }
        while !self.lexer.at_type() {
            self.attribute(&mut signature.return_attributes)?;
        }
        signature.return_type = self.lexer.ir_type()?;
        let start = self.lexer.offset();
        let Token::Name(b'@', name) = self.lexer.next()? else {
            return fail(start, "expected function name");
        };
        global.name = name.into_owned();
        self.parameters(&mut signature)?;
        if let Token::Word("unnamed_addr" | "local_unnamed_addr") = self.lexer.peek()? {
            global.has_unnamed_address = true;
            self.lexer.next()?;
        }
        global.address_space = self.lexer.address_space()?.unwrap_or(0);
        global.attributes_offset = self.lexer.cursor.offset();
        self.function_clauses(&mut global, &mut signature)?;
        if !is_declaration {
            if self.lexer.peek_byte() != b'{' {
                return self.lexer.fail("expected '{' in function body");
            }
            let open = self.lexer.offset();
            global.body = open + 1..open + self.lexer.skip_item()?.len() - 1;
        }
        global.signature = Some(Arc::new(signature));
        self.add(global, start)
    }

    fn parameters(&mut self, signature: &mut Signature) -> Result<()> {
        self.lexer.expect(b'(')?;
        while !self.lexer.eat(b')') {
            if self.lexer.eat_word("...") {
                signature.is_variadic = true;
                continue;
            }
            let mut parameter = Parameter { ty: self.lexer.ir_type()?, ..Parameter::default() };
            while !self.lexer.eat(b',') && self.lexer.peek_byte() != b')' {
                if self.lexer.cursor.eat(b'%') {
                    parameter.name = self.lexer.cursor.spelling()?.into_owned();
                } else {
                    self.attribute(&mut parameter.attributes)?;
                }
            }
            signature.parameters.push(parameter);
        }
        Ok(())
    }

    /// Everything between the parameters and the body.
    fn function_clauses(&mut self, global: &mut Global, signature: &mut Signature) -> Result<()> {
        while self.lexer.peek_byte() != b'{' && !self.lexer.at_entity()? {
            if self.placement(global)? {
                continue;
            }
            match self.lexer.peek()? {
                Token::Word(word @ ("prefix" | "prologue" | "personality")) => {
                    self.lexer.next()?;
                    signature.attributes.set(word, "");
                    self.lexer.ir_type()?;
                    self.lexer.skip_item()?;
                }
                Token::Word(_) | Token::Text(_) => self.attribute(&mut signature.attributes)?,
                token => {
                    self.lexer.skip_item()?;
                    match token {
                        Token::Name(b'#', group) => {
                            self.group_uses.push((self.module.globals.len(), group.into_owned()));
                        }
                        Token::Name(b'!', name) if name.is_empty() => _ = self.lexer.skip_item()?,
                        Token::Name(b'!', kind) => {
                            self.attach(&kind, &mut signature.attachments)?
                        }
                        _ => {}
                    }
                }
            }
        }
        Ok(())
    }
}
