//! Prints functions as text that the CLIF reader reads back.

use super::name::quoted;
use super::{
    AtomicOp, Block, Edge, Field, FloatCC, Function, GlobalData, IntCC, List, MemFlags, Name, Node,
    Opcode, Scalar, TrapCode, Type, Value, literal,
};
use std::fmt::{self, Display, Formatter, Write, from_fn};

fn commas<T: Display>(items: impl Iterator<Item = T> + Clone) -> impl Display {
    from_fn(move |f| {
        let separator = |index| if index == 0 { "" } else { ", " };
        items.clone().enumerate().try_for_each(|(i, item)| write!(f, "{}{item}", separator(i)))
    })
}

fn offset(offset: i64) -> impl Display {
    from_fn(move |f| if offset == 0 { Ok(()) } else { write!(f, "{offset:+}") })
}

/// Memory flags, each after a space.
fn flags(flags: MemFlags) -> impl Display {
    from_fn(move |f| {
        match flags.trap_code() {
            None => f.write_str(" notrap")?,
            Some(TrapCode::HEAP_OUT_OF_BOUNDS) => {}
            Some(code) => write!(f, " {code}")?,
        }
        for (_, name) in MemFlags::SWITCHES.iter().filter(|(bit, _)| flags.0 & bit != 0) {
            write!(f, " {name}")?;
        }
        flags.space().iter().try_for_each(|space| write!(f, " {space}"))?;
        if flags.scope() != super::Scope::System {
            write!(f, " {}", flags.scope())?;
        }
        flags.region().iter().try_for_each(|region| write!(f, " region{}", region.0))
    })
}

impl Function {
    /// A value as the text names it.
    pub(crate) fn value_name(&self, value: Value) -> impl Display + use<> {
        let label = self.value_labels.get(value.index()).copied();
        from_fn(move |f| write!(f, "v{}", label.unwrap_or(value.0.wrapping_sub(1))))
    }

    /// A block as the text names it.
    pub(crate) fn block_name(&self, block: Block) -> impl Display + use<> {
        let label = self.block_labels.get(block.index()).copied();
        from_fn(move |f| write!(f, "block{}", label.unwrap_or(block.0)))
    }

    pub(crate) fn inst_text(&self, inst: Value) -> String {
        from_fn(|f| self.write_inst(f, inst)).to_string()
    }

    fn value_list(&self, list: List) -> impl Display {
        self.names(self.values(list))
    }

    pub(super) fn names(&self, values: &[Value]) -> impl Display {
        commas(values.iter().map(|&value| self.value_name(value)))
    }

    fn edge_text(&self, edges: &[Edge]) -> impl Display {
        commas(edges.iter().map(move |edge| {
            from_fn(move |f| match edge.args.len {
                0 => self.block_name(edge.to).fmt(f),
                _ => write!(f, "{}({})", self.block_name(edge.to), self.value_list(edge.args)),
            })
        }))
    }

    fn write_inst(&self, f: &mut Formatter<'_>, inst: Value) -> fmt::Result {
        let node = self.node(inst);
        let info = node.op.info();
        if let Some(call) = self.tried_call(node.block)
            && (call == inst || node.op == Opcode::Catch)
        {
            return self.write_try_call(f, call);
        }
        if node.ty != Type::VOID {
            let results: Vec<_> = self.results(inst).collect();
            write!(f, "{} = ", commas(results.iter().map(|&value| self.value_name(value))))?;
        }
        if let Some(row) = self.intrinsic(node) {
            return self.write_intrinsic(f, node, row);
        }
        f.write_str(info.name)?;
        // A reader in one pass knows only the types of values from the same block.
        let shown = info.controlling_operand().is_some_and(|index| {
            self.nodes.get(node.args[index].index()).is_none_or(|arg| {
                // Unreachable code may define values by each other.
                let derived = arg.op.info().controlling_operand().is_some();
                arg.block == node.block && !(derived && node.args[index].0 >= inst.0)
            })
        });
        if !info.types.is_empty() && !shown {
            write!(f, ".{}", self.controlling_type(node))?;
        }
        let mut args = node.args.iter();
        for (index, &field) in info.fields.iter().enumerate() {
            if index > 0 && info.fields[index - 1].comma_before(field) {
                f.write_char(',')?;
            }
            match field {
                Field::Value(_) => args
                    .next()
                    .iter()
                    .try_for_each(|&&arg| write!(f, " {}", self.value_name(arg)))?,
                _ => self.write_immediate(f, node, field)?,
            }
        }
        Ok(())
    }

    fn write_immediate(&self, f: &mut Formatter<'_>, node: &Node, field: Field) -> fmt::Result {
        let edges = || &self.edges[node.get::<List>().range()];
        match field {
            Field::Value(_) => Ok(()),
            Field::Imm64 => match node.get::<i64>() {
                small @ -0xffff..=0xffff => write!(f, " {small}"),
                large => write!(f, " {:#x}", node.ty.zero_extend(large)),
            },
            Field::Ieee32 | Field::Ieee64 => {
                write!(f, " {}", literal::format_float(node.imm.into(), node.ty))
            }
            Field::Offset => offset(node.get::<i32>().into()).fmt(f),
            Field::Lanes => {
                let lane = if node.op == Opcode::Shuffle { Type::I32 } else { node.ty.lane() };
                let lanes = self.lanes(node.get()).iter();
                write!(
                    f,
                    " {}",
                    literal::bracketed(lanes.map(|&bits| Scalar::from_bits(lane, bits)))
                )
            }
            Field::Index | Field::Lane => write!(f, " {}", node.tag),
            Field::IntCC => write!(f, " {}", node.get::<IntCC>()),
            Field::FloatCC => write!(f, " {}", node.get::<FloatCC>()),
            Field::TrapCode => write!(f, " {}", node.get::<TrapCode>()),
            Field::AtomicOp => write!(f, " {}", node.get::<AtomicOp>()),
            Field::MemFlags => flags(node.get()).fmt(f),
            Field::StackSlot => write!(f, " ss{}", node.tag),
            Field::Global => write!(f, " gv{}", node.tag),
            Field::FuncRef => write!(f, " fn{}", node.tag),
            Field::SigRef => write!(f, " sig{}", node.tag),
            Field::Site => write!(f, " {}, {}", self.site(node).id, self.site(node).bytes),
            Field::SiteCall => self.write_site_call(f, node),
            Field::Arguments => write!(f, "({})", self.value_list(node.get())),
            Field::Returned if node.get::<List>().len == 0 => Ok(()),
            Field::Returned => write!(f, " {}", self.value_list(node.get())),
            Field::Recorded => write!(f, " [{}]", self.value_list(node.get())),
            Field::Edge | Field::TwoEdges => write!(f, " {}", self.edge_text(edges())),
            Field::Table => {
                let (default, cases) = edges().split_at(1);
                write!(f, " {}, [{}]", self.edge_text(default), self.edge_text(cases))
            }
        }
    }

    fn write_declarations(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let word = |present: bool, word: &'static str| if present { word } else { "" };
        self.attributes.fmt(f)?;
        self.personality.iter().try_for_each(|personality| Display::fmt(personality, f))?;
        for (index, slot) in self.slots.iter().enumerate() {
            writeln!(f, "    ss{index} = explicit_slot {}, align = {}", slot.size, slot.align)?;
        }
        for (index, region) in self.regions.iter().enumerate() {
            writeln!(f, "    region{index} = {} {}", region.id, quoted(&region.description))?;
        }
        for (index, global) in self.globals.iter().enumerate() {
            write!(f, "    gv{index} = ")?;
            match *global {
                GlobalData::VmContext => writeln!(f, "vmctx")?,
                GlobalData::Load { base, offset: by, flags: how } => {
                    writeln!(f, "load.i64{} gv{}{}", flags(how), base.0, offset(by.into()))?;
                }
                GlobalData::Add { base, offset } => {
                    writeln!(f, "iadd_imm.i64 gv{}, {offset}", base.0)?
                }
                GlobalData::Symbol { ref name, offset: by, colocated, tls } => {
                    let (colocated, tls) = (word(colocated, "colocated "), word(tls, "tls "));
                    writeln!(f, "symbol {colocated}{tls}{}{}", Name(name), offset(by))?;
                }
            }
        }
        for (index, signature) in self.signatures.iter().enumerate() {
            writeln!(f, "    sig{index} = {signature}")?;
        }
        for (index, callee) in self.callees.iter().enumerate() {
            let (colocated, name) = (word(callee.colocated, "colocated "), Name(&callee.name));
            writeln!(f, "    fn{index} = {colocated}{name} sig{}", callee.signature.0)?;
        }
        self.stack_limit.iter().try_for_each(|limit| writeln!(f, "    stack_limit = gv{}", limit.0))
    }

    fn write_block(&self, f: &mut Formatter<'_>, block: Block) -> fmt::Result {
        self.block_name(block).fmt(f)?;
        let params = self.params(block);
        if !params.is_empty() {
            let typed = |&value: &Value| format!("{}: {}", self.value_name(value), self.ty(value));
            write!(f, "({})", commas(params.iter().map(typed)))?;
        }
        f.write_str(if self.blocks[block.index()].cold { " cold:\n" } else { ":\n" })?;
        for inst in self.body(block).filter(|&inst| self.node(inst).op != Opcode::Catch) {
            match self.positions[inst.index()].source() {
                Some(source) => write!(f, "@{source:04x} ")?,
                None => f.write_str("    ")?,
            }
            self.write_inst(f, inst)?;
            if let (true, line @ 1..) = (f.alternate(), self.positions[inst.index()].line) {
                write!(f, "  ; line {line}")?;
            }
            f.write_char('\n')?;
        }
        Ok(())
    }
}

/// With `{:#}`, a comment after each instruction gives the line of text that it came from.
impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "function {}{} {{", Name(&self.name), self.signature)?;
        let declarations = from_fn(|f| self.write_declarations(f)).to_string();
        f.write_str(&declarations)?;
        for block in self.block_ids() {
            if block != Block::ENTRY || !declarations.is_empty() {
                f.write_char('\n')?;
            }
            self.write_block(f, block)?;
        }
        f.write_str("}\n")
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}
