//! The first pass. It reads what stands at the top level, and only notes where bodies and
//! initialisers are, since those may name anything that comes later.

use super::attributes::{Attribute, Attributes};
use super::cursor::{Mark, Name};

use super::symbols::{Global, Header, Kind, linker_name};
use super::types::{self, DataLayout, Ty};
use super::{Parser, unsupported};
use crate::Result;
use crate::ir::{Binding, Linkage, Symbol, Visibility};
use rustc_hash::FxHashSet;

/// The words between a global's `=`, or a function's keyword, and what it is.
#[derive(Default)]
struct Qualifiers {
    binding: Binding,
    /// Another module defines it.
    external: bool,
    /// Its definition here is only for optimisers to look at.
    available: bool,
    appending: bool,
    may_differ: bool,
    optimised: bool,
    dso_local: bool,
    extern_weak: bool,
    thread_local: bool,
    pointer: Option<Ty>,
}

impl Qualifiers {
    /// Takes note of `word`, if it is a qualifier.
    fn apply(&mut self, word: &str) -> Option<()> {
        match word {
            "private" | "internal" => self.binding.linkage = Linkage::Local,
            "weak" | "weak_odr" | "linkonce" | "linkonce_odr" => {
                (self.binding.linkage, self.may_differ) = (Linkage::Weak, !word.ends_with("odr"))
            }
            "common" => self.binding.linkage = Linkage::Common,
            "external" => self.external = true,
            "extern_weak" => (self.external, self.extern_weak) = (true, true),
            "available_externally" => self.available = true,
            "appending" => self.appending = true,
            "hidden" => self.binding.visibility = Visibility::Hidden,
            "protected" => self.binding.visibility = Visibility::Protected,
            "local_unnamed_addr" => self.optimised = true,
            "dso_local" => self.dso_local = true,
            "thread_local" => self.thread_local = true,
            "default"
            | "dso_preemptable"
            | "dllimport"
            | "dllexport"
            | "unnamed_addr"
            | "externally_initialized" => {}
            _ => return None,
        }
        Some(())
    }

    fn describe<'a>(
        self,
        name: Name<'a>,
        start: Mark,
        kind: Kind<'a>,
        at: Option<Mark>,
    ) -> Global<'a> {
        let Self { binding, may_differ, dso_local, extern_weak, thread_local, .. } = self;
        let (symbol, definition) = (linker_name(&name), at.filter(|_| !self.available));
        Global {
            name,
            symbol,
            start,
            binding,
            kind,
            pointer: self.pointer.unwrap_or(Ty::PTR),
            definition,
            dso_local,
            extern_weak,
            may_differ,
            optimised: self.optimised,
            thread_local,
        }
    }
}

impl<'a> Parser<'a> {
    pub fn outline(&mut self) -> Result<()> {
        let mut ungrouped = FxHashSet::default();
        while !self.text.is_at_end() {
            let start = self.text.mark();
            self.entity(&mut ungrouped).map_err(|error| self.text.place(start, error))?;
        }
        if let Some((name, mention)) = self.types.first_undefined() {
            return Err(self.text.place(mention, types::undefined(name)));
        }
        for id in self.symbols.ids() {
            self.symbols[id].binding.comdat.take_if(|comdat| ungrouped.contains(comdat));
        }
        self.outlined = true;
        Ok(())
    }

    /// Reads one item. `ungrouped` collects the comdats whose copies a linker must all keep.
    fn entity(&mut self, ungrouped: &mut FxHashSet<Symbol>) -> Result<()> {
        let start = self.text.mark();
        match self.text.peek(0) {
            b'!' => return self.metadata_definition(),
            b'%' => return self.type_definition(),
            b'@' => return self.global(),
            b'$' => return self.comdat(ungrouped),
            b'^' => return self.skip_summary(),
            _ => {}
        }
        match self.text.word() {
            "define" => self.function(start, true),
            "declare" => self.function(start, false),
            "attributes" => self.attribute_group(),
            "target" => self.target(),
            "source_filename" => {
                self.text.expect(b'=')?;
                self.text.raw_string().map(drop)
            }
            "module" => {
                self.text.expect_word("asm")?;
                if self.text.string()?.trim().is_empty() {
                    return Ok(());
                }
                Err(unsupported("`module asm`").help("assemble it apart, and link the two objects"))
            }
            "uselistorder" | "uselistorder_bb" => self.skip_use_list(),
            _ => {
                self.text.go_to(start);
                Err(self.text.expected("a definition or a declaration"))
            }
        }
    }

    fn target(&mut self) -> Result<()> {
        let is_triple = self.text.eat_word("triple");
        if !is_triple {
            self.text.expect_word("datalayout")?;
        }
        self.text.expect(b'=')?;
        let value = self.text.string()?;
        if is_triple {
            let is_none = value.split('-').all(|part| matches!(part, "" | "unknown"));
            self.module.triple = (!is_none).then(|| value.into_owned());
        } else {
            self.types.data_layout = DataLayout::parse(&value)?;
        }
        Ok(())
    }

    fn comdat(&mut self, ungrouped: &mut FxHashSet<Symbol>) -> Result<()> {
        let name = self.text.name(b'$')?;
        self.text.expect(b'=')?;
        self.text.expect_word("comdat")?;
        match self.text.word() {
            "any" => {}
            "nodeduplicate" | "noduplicates" => _ = ungrouped.insert(linker_name(&name)),
            kind => {
                return Err(unsupported(format_args!("the comdat kind `{kind}`")).help("use `any`"));
            }
        }
        Ok(())
    }

    /// `^0 = module: (...)`, a note for link-time optimisation.
    fn skip_summary(&mut self) -> Result<()> {
        self.text.name(b'^')?;
        self.text.expect(b'=')?;
        self.text.eat_label()?;
        if self.text.peek(0) == b'(' {
            self.text.skip_group()
        } else {
            self.text.number().map(drop)
        }
    }

    /// `uselistorder i32 %x, { 1, 0 }`, after its keyword.
    pub fn skip_use_list(&mut self) -> Result<()> {
        if self.text.peek(0) != b'@' {
            self.ty()?;
        }
        self.skip_value()?;
        while self.text.eat(b',') {
            self.skip_value()?;
        }
        Ok(())
    }

    /// Passes a name or a constant without looking into it.
    pub fn skip_value(&mut self) -> Result<()> {
        match self.text.peek(0) {
            b'[' | b'{' | b'<' => return self.text.skip_group(),
            sigil @ (b'@' | b'%') => return self.text.name(sigil).map(drop),
            _ => {}
        }
        match self.text.literal() {
            "" => Err(self.text.expected("a value")),
            "c" => self.text.raw_string().map(drop),
            "dso_local_equivalent" | "no_cfi" => self.text.name(b'@').map(drop),
            "zeroinitializer" | "undef" | "poison" | "null" | "none" | "true" | "false" => Ok(()),
            word if word.starts_with("u0x") || word.starts_with("s0x") => Ok(()),
            word if word.starts_with(|c: char| !c.is_ascii_alphabetic()) => Ok(()),
            _ => {
                // An expression: flags, each of which may have parentheses, then the operands.
                while let flag @ [_, ..] = self.text.word().as_bytes() {
                    if flag == b"inrange" {
                        self.text.skip_group()?;
                    }
                }
                self.text.skip_group()
            }
        }
    }

    fn qualifiers(&mut self) -> Result<Qualifiers> {
        let mut qualifiers = Qualifiers::default();
        while self.text.eat_with(|word| qualifiers.apply(word)).is_some()
            || self.eat_address_space()?.inspect(|&ty| qualifiers.pointer = Some(ty)).is_some()
        {
            // The model of a thread-local is a promise that only allows shorter code.
            if self.text.peek(0) == b'(' {
                self.text.skip_group()?;
            }
        }
        Ok(qualifiers)
    }

    /// Takes a clause that both variables and functions may end with, if one is next.
    fn eat_placement(&mut self, name: &Name<'_>, binding: &mut Binding) -> Result<bool> {
        if self.text.eat_word("section") {
            binding.section =
                Some(self.text.string()?.into()).filter(|name: &Symbol| !name.is_empty());
        } else if self.text.eat_word("comdat") {
            binding.comdat = Some(linker_name(name));
            if self.text.eat(b'(') {
                binding.comdat = Some(linker_name(&self.text.name(b'$')?));
                self.text.expect(b')')?;
            }
        } else if self.text.eat_word("code_model") {
            self.text.raw_string()?;
        } else if self.text.eat_word("partition") {
            return Err(unsupported("`partition`"));
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// `@name = global i32 0`, or an alias.
    fn global(&mut self) -> Result<()> {
        let (start, name) = (self.text.mark(), self.text.name(b'@')?);
        self.text.expect(b'=')?;
        let mut qualifiers = self.qualifiers()?;
        let is_kind =
            |word| matches!(word, "global" | "constant" | "alias" | "ifunc").then_some(word);
        let Some(keyword) = self.text.eat_with(is_kind) else {
            return Err(self.text.expected("`global`, `constant` or `alias`"));
        };
        if keyword == "ifunc" {
            return Err(
                unsupported("`ifunc`").help("call through a pointer that a constructor sets")
            );
        }
        if qualifiers.appending && !linker_name(&name).starts_with("llvm.") {
            return Err(unsupported("`appending` on a variable that is not one of LLVM's own"));
        }
        let ty = self.ty()?;
        if keyword == "alias" {
            self.text.expect(b',')?;
            // An aliasee that is an expression has no type before it.
            if !matches!(self.text.peek_word(), "getelementptr" | "bitcast" | "addrspacecast") {
                self.ty()?;
            }
        }
        let is_defined = !qualifiers.external || keyword == "alias";
        let definition = is_defined.then_some(self.text.mark());
        if is_defined {
            self.skip_value()?;
        }
        let align = self.global_clauses(&name, &mut qualifiers.binding)?;
        let kind = match keyword {
            "alias" => Kind::Alias { ty },
            _ => Kind::Variable { ty, constant: keyword == "constant", align },
        };
        self.symbols.add(qualifiers.describe(name, start, kind, definition)).map(drop)
    }

    /// What follows an initialiser. Gives the alignment.
    fn global_clauses(&mut self, name: &Name<'_>, binding: &mut Binding) -> Result<Option<u64>> {
        const MARKERS: [&str; 3] =
            ["no_sanitize_address", "no_sanitize_hwaddress", "sanitize_address_dyninit"];
        let mut align = None;
        while self.text.eat(b',') {
            if self.text.eat_word("align") {
                align = Some(self.text.number()?);
            } else if self.text.peek(0) == b'!' {
                self.attachment()?;
            } else if !self.eat_placement(name, binding)? {
                let is_marker = |word: &str| MARKERS.contains(&word).then_some(());
                self.text.keyword("`align`, `section`, `comdat` or metadata", is_marker)?;
            }
        }
        self.attributes(&mut Attributes::new())?;
        Ok(align)
    }

    /// A `define` or a `declare`, after its keyword.
    fn function(&mut self, start: Mark, is_defined: bool) -> Result<()> {
        while self.text.peek(0) == b'!' {
            self.attachment()?;
        }
        let mut qualifiers = self.qualifiers()?;
        let (convention, passing) = (self.convention()?, self.passing()?);
        let result = (self.ty()?, passing);
        let name = self.text.name(b'@')?;
        let (params, names, attributes) = Default::default();
        let mut header = Header {
            convention,
            result,
            params,
            names,
            variadic: false,
            personality: None,
            attributes,
        };
        let rest = self.parameters(&mut header).and_then(|()| {
            self.function_clauses(&name, &mut qualifiers, &mut header)?;
            is_defined.then(|| self.skip_body()).transpose()
        });
        let body = rest.map_err(|error| error.in_function(format_args!("@{name}")))?;
        let kind = Kind::Function(header.into());
        self.symbols.add(qualifiers.describe(name, start, kind, body)).map(drop)
    }

    fn parameters(&mut self, header: &mut Header<'a>) -> Result<()> {
        self.text.expect(b'(')?;
        while self.text.has_item(header.params.is_empty(), b')')? {
            if self.text.eat_word("...") {
                header.variadic = true;
                return self.text.expect(b')');
            }
            let param: (Ty, _) = (self.ty()?, self.passing()?);
            header.params.push(param);
            header.names.push(match self.text.peek(0) {
                b'%' => Some(self.text.name(b'%')?),
                b',' | b')' => None,
                _ => return Err(self.text.expected("a known attribute, a name, `,` or `)`")),
            });
        }
        Ok(())
    }

    fn function_clauses(
        &mut self,
        name: &Name<'_>,
        qualifiers: &mut Qualifiers,
        header: &mut Header<'a>,
    ) -> Result<()> {
        qualifiers.optimised = self.qualifiers()?.optimised;
        loop {
            self.attributes(&mut header.attributes)?;
            let takes_constant =
                |word| matches!(word, "prefix" | "prologue" | "personality").then_some(word);
            if let Some(word) = self.text.eat_with(takes_constant) {
                match word {
                    "personality" => header.personality = Some(self.text.mark()),
                    _ => header.attributes.push(Attribute::RefusedInBody(word)),
                }
                self.ty()?;
                self.skip_value()?;
            } else if self.text.eat_word("gc") {
                self.text.raw_string()?;
            } else if !self.eat_placement(name, &mut qualifiers.binding)? {
                return Ok(());
            }
        }
    }

    /// Passes a function's body, and gives the place of its brace.
    fn skip_body(&mut self) -> Result<Mark> {
        while self.text.peek(0) == b'!' {
            self.attachment()?;
        }
        let body = self.text.mark();
        if self.text.peek(0) != b'{' {
            return Err(self.text.expected("a known attribute or `{`"));
        }
        self.text.skip_group()?;
        Ok(body)
    }
}
