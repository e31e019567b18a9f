//! Blocks and instructions. An instruction's syntax is its row of the opcode table.

use super::cursor::Mark;
use super::labels::{Kind, Untyped};
use super::{Reader, exceptions, sugar, unsupported};
use crate::ir::{
    AtomicOp, Block, Edge, Field, FloatCC, IntCC, List, Node, Opcode, Position, Slot, TrapCode,
    Type, Value,
};
use crate::{Error, Result, limits, suggest};
use smallvec::SmallVec;

pub(super) fn instruction_names() -> impl Iterator<Item = &'static str> {
    Opcode::names().chain(sugar::names()).chain(exceptions::NAMES)
}

/// What is known of an instruction before its operands.
#[derive(Clone, Copy)]
pub(super) struct Head<'a> {
    pub name: &'a str,
    pub mark: Mark,
    pub suffix: Option<Type>,
    pub block: Block,
    pub position: Position,
}

impl<'a> Reader<'a, '_> {
    /// Reads up to and including the function's `}`.
    pub(super) fn blocks(&mut self) -> Result<()> {
        let mut current = None;
        while !self.text.eat(b'}') {
            let mark = self.text.mark();
            if let Some(label) = self.text.eat_label("block") {
                current = Some(self.block_header(label, mark)?);
            } else if let Some(block) = current {
                self.statement(block)?;
            } else {
                return Err(self.text.unexpected("a declaration or a block"));
            }
            limits::VALUES
                .check(self.func.nodes.len())
                .map_err(|error| self.text.place(mark, error))?;
        }
        Ok(())
    }

    fn block_header(&mut self, label: u32, mark: Mark) -> Result<Block> {
        let block = self.func.add_block();
        self.func.block_labels.push(label);
        self.declare(Kind::Block, label, block.0, mark)?;
        if self.text.eat(b'(') {
            self.list(b')', |this| {
                let (mark, label) = (this.text.mark(), this.text.label("v")?);
                this.text.expect(b':')?;
                let position = Position { line: mark.line, ..Position::NONE };
                let ty = this.ty()?;
                let param = this.func.add_param(block, ty, position);
                this.define(label, param, mark)
            })?;
        }
        self.func.blocks[block.index()].cold = self.text.eat_word("cold");
        self.text.expect(b':')?;
        Ok(block)
    }

    /// Items with commas between them, then `close`.
    pub(super) fn list(
        &mut self,
        close: u8,
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if self.text.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.text.eat(b',') {
                return self.text.expect(close);
            }
        }
    }

    /// An instruction or an alias.
    fn statement(&mut self, block: Block) -> Result<()> {
        let position = self.position()?;
        let start = self.text.mark();
        let mut labels = SmallVec::<[u32; 4]>::new();
        if let Some(label) = self.text.eat_label("v") {
            if self.text.eat_arrow() {
                let value = self.value()?;
                return self.alias(label, value, start);
            }
            labels.push(label);
            while self.text.eat(b',') {
                labels.push(self.text.label("v")?);
            }
            self.text.expect(b'=')?;
        }
        let (name, mark) = (self.text.peek_word(), self.text.mark());
        let head = Head { name, mark, suffix: None, block, position };
        let (inst, count) = match Opcode::from_name(name) {
            Some(Opcode::Intrinsic) => self.intrinsic(head)?,
            Some(op) => self.instruction(op, head)?,
            None if exceptions::NAMES.contains(&name) => self.try_call(head)?,
            None => match sugar::find(name) {
                Some(form) => self.expand(form, head)?,
                None => return Err(self.unknown_opcode(name, !labels.is_empty())),
            },
        };
        if count != labels.len() {
            let (named, plural) = (labels.len(), if count == 1 { "" } else { "s" });
            let message =
                format!("`{name}` has {count} result{plural}, but the line names {named}");
            return Err(self.invalid(start, message));
        }
        let mut labels = labels.into_iter().enumerate();
        labels.try_for_each(|(index, label)| self.define(label, inst.result(index), start))
    }

    fn position(&mut self) -> Result<Position> {
        let start = self.text.mark();
        let mut position = Position { line: start.line, ..Position::NONE };
        if self.text.peek(0) == b'<' {
            return Err(self.text.place(start, unsupported::error("debug tags")));
        }
        if self.text.eat(b'@') {
            let hexadecimal = |word: &str| u32::from_str_radix(word, 16).ok();
            position.source = self.text.keyword("a position like `@01af`", hexadecimal)?;
        }
        Ok(position)
    }

    #[cold]
    fn unknown_opcode(&self, name: &str, after_results: bool) -> Error {
        if let Err(error) = self.text.refuse(unsupported::OPCODES) {
            return error;
        }
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) || name == "function" {
            return match after_results {
                true => self.text.expected("an instruction"),
                false => self.text.unexpected("an instruction, a block or `}`"),
            };
        }
        let error = self.text.error(self.text.mark(), format!("unknown instruction `{name}`"));
        match suggest::closest(name, instruction_names()) {
            _ if Kind::of_declaration(name).is_some() => {
                error.help("declarations go before the first block")
            }
            Some(near) => error.help(format!("did you mean `{near}`?")),
            None => error,
        }
    }

    /// Takes the opcode and its type suffix.
    pub(super) fn open(&mut self, head: Head<'a>) -> Result<Head<'a>> {
        if self.func.terminator(head.block) != Value::NOTHING {
            let block = self.func.block_name(head.block);
            let error = self.invalid(head.mark, format!("{block} goes on after its terminator"));
            return Err(error.help("start another block here"));
        }
        self.text.word();
        let suffix = if self.text.eat(b'.') { Some(self.ty()?) } else { None };
        Ok(Head { suffix, ..head })
    }

    /// Reads an instruction, and gives it and the number of its results.
    fn instruction(&mut self, op: Opcode, head: Head<'a>) -> Result<(Value, usize)> {
        let (info, head) = (op.info(), self.open(head)?);
        let shown_by = info.controlling_operand();
        let mut controlling = match (head.suffix, info.types) {
            (Some(_), []) => {
                return Err(self.invalid(head.mark, format!("`{}` takes no type", info.name)));
            }
            (None, [only]) if shown_by.is_none() && !only.is_mask() => Some(*only),
            (None, [_, ..]) if shown_by.is_none() => return Err(self.needs_suffix(head)),
            (suffix, _) => suffix,
        };
        let big =
            op == Opcode::Bitcast && !self.text.eat_word("little") && self.text.eat_word("big");
        let mut node = self.fields(op, controlling.unwrap_or(Type::VOID))?;
        if let Some(index) = shown_by.filter(|_| node.op == op) {
            controlling = self.type_shown_by(node.args[index], head)?;
        }
        if let (Some(ty), Some(Slot::Half | Slot::Double)) = (controlling, info.results.first()) {
            // There would be no type to give the result, so this cannot wait for the verifier.
            if !info.types.contains(&ty) {
                return Err(
                    self.invalid(head.mark, format!("`{}` does not work on {ty}", info.name))
                );
            }
        }
        // CLIF's own `shuffle` has one type, and so never a suffix.
        let controlling =
            controlling.unwrap_or(if op == Opcode::Shuffle { Type::I8X16 } else { Type::VOID });
        node.ty = info.results.first().map_or(Type::VOID, |slot| slot.result_type(controlling));
        if big {
            node = self.big_endian_bitcast(node, head)?;
        } else if controlling.is_vector() {
            node = self.as_vector_instruction(node, controlling);
        }
        let inst = self.func.append(head.block, node, head.position);
        if let Some(index) = shown_by.filter(|_| controlling == Type::VOID) {
            let (operand, mark) = (node.args[index], head.mark);
            for (index, &slot) in info.results.iter().enumerate() {
                if slot.result_type(controlling) == Type::VOID {
                    let result = inst.result(index);
                    self.values.untyped.push(Untyped { result, slot, operand, mark });
                }
            }
        }
        let has_results = !info.results.is_empty() || self.func.ty(inst) != Type::VOID;
        Ok((inst, if has_results { self.func.nodes.len() - inst.index() } else { 0 }))
    }

    /// The controlling type, from the suffix or from the operand, which must agree.
    pub(super) fn type_shown_by(&mut self, operand: Value, head: Head) -> Result<Option<Type>> {
        let known = self.known_type(operand);
        match (head.suffix, known) {
            (Some(suffix), Some(_)) => self.check_suffix(operand, suffix, head.mark)?,
            (Some(suffix), None) => self.values.suffixes.push((operand, suffix, head.mark)),
            (None, _) => {}
        }
        Ok(head.suffix.or(known))
    }

    #[cold]
    pub(super) fn needs_suffix(&self, Head { name, mark, .. }: Head) -> Error {
        let types = Opcode::from_name(name).map_or(&[][..], |op| op.info().types);
        let example = match types.first() {
            Some(&Type::MASK) => Type::I32X4.as_mask(),
            _ if name.contains("vec") || matches!(name, "vconst" | "splat") => Type::I32X4,
            _ => types.iter().copied().find(|ty| ty.bits() == 64).unwrap_or(Type::I64),
        };
        let error = self.text.error(mark, format!("`{name}` needs a type"));
        error.help(format!("write it as in `{name}.{example}`"))
    }

    fn fields(&mut self, op: Opcode, ty: Type) -> Result<Node> {
        let fields = op.info().fields;
        let (mut node, mut arity) = (Node::new(op, ty, []), 0);
        for (index, &field) in fields.iter().enumerate() {
            if index > 0 && fields[index - 1].comma_before(field) {
                self.text.expect(b',')?;
            }
            if let Field::Value(_) = field {
                node.args[arity] = self.value()?;
                arity += 1;
            } else {
                node = self.immediate(node, field)?;
            }
        }
        if fields.last() == Some(&Field::Arguments) && self.text.eat(b',') {
            return self.call_with_roots(node);
        }
        Ok(node)
    }

    fn immediate(&mut self, node: Node, field: Field) -> Result<Node> {
        let text = &mut *self.text;
        Ok(match field {
            Field::Value(_) => node,
            Field::Imm64 => node.with(self.constant(node.ty)?),
            Field::Ieee32 => node.with(text.float(Type::F32)? as u64),
            Field::Ieee64 => node.with(text.float(Type::F64)? as u64),
            Field::Offset => node.with(text.offset::<i32>()?),
            Field::Lanes => node.with(self.lane_list(&node)?),
            Field::Index | Field::Lane => node.with(text.integer_as::<u32>("an index")?),
            Field::IntCC => node.with(self.int_condition()?),
            Field::FloatCC => {
                node.with(text.keyword("a condition like `eq` or `lt`", FloatCC::from_name)?)
            }
            Field::TrapCode => {
                let what = "a trap code like `int_ovf`, or `user1` to `user250`";
                node.with(text.keyword(what, TrapCode::from_name)?)
            }
            Field::AtomicOp => {
                node.with(text.keyword("an operation like `add` or `xchg`", AtomicOp::from_name)?)
            }
            Field::MemFlags => node.with(self.mem_flags()?),
            Field::StackSlot => node.with(self.reference(Kind::Slot)?),
            Field::Global => node.with(self.reference(Kind::Global)?),
            Field::FuncRef => node.with(self.reference(Kind::Callee)?),
            Field::SigRef => node.with(self.reference(Kind::Signature)?),
            Field::Site => node.with(self.site()?),
            Field::Arguments => node.with(self.values_between(b'(', b')')?),
            Field::Recorded => node.with(self.values_between(b'[', b']')?),
            Field::SiteCall => node.with(self.site_call(node)?),
            Field::Returned => node.with(self.returned()?),
            Field::Edge | Field::TwoEdges | Field::Table => node.with(self.edges(field)?),
        })
    }

    pub(super) fn int_condition(&mut self) -> Result<IntCC> {
        self.text.keyword("a condition like `eq`, `slt` or `uge`", IntCC::from_name)
    }

    /// An integer that fits `ty`, as signed or as unsigned.
    fn constant(&mut self, ty: Type) -> Result<i64> {
        let (start, value) = (self.text.mark(), self.text.integer()?);
        if ty.sign_extend(value) == value || ty.zero_extend(value) == value as u64 {
            return Ok(value);
        }
        Err(self.invalid(start, format!("{value} does not fit in an {ty}")))
    }

    fn pool_value(&mut self) -> Result<()> {
        self.value().map(|value| self.func.pool.push(value))
    }

    pub(super) fn values_between(&mut self, open: u8, close: u8) -> Result<List> {
        let start = self.func.pool.len();
        self.text.expect(open)?;
        self.list(close, Self::pool_value)?;
        Ok(List::since(start, &self.func.pool))
    }

    fn returned(&mut self) -> Result<List> {
        let start = self.func.pool.len();
        let mut more = !self.text.is_on_new_line() && self.text.peek(0).is_ascii_alphanumeric();
        while more {
            self.pool_value()?;
            more = self.text.eat(b',');
        }
        Ok(List::since(start, &self.func.pool))
    }

    fn edges(&mut self, field: Field) -> Result<List> {
        let start = self.func.edges.len();
        self.edge()?;
        if field != Field::Edge {
            self.text.expect(b',')?;
        }
        if field == Field::TwoEdges {
            self.edge()?;
        } else if field == Field::Table {
            self.text.expect(b'[')?;
            self.list(b']', Self::edge)?;
        }
        Ok(List::since(start, &self.func.edges))
    }

    fn edge(&mut self) -> Result<()> {
        self.targets.push(self.text.mark());
        let to = Block(self.text.label("block")?);
        let has_args = self.text.peek(0) == b'(';
        let args = if has_args { self.values_between(b'(', b')')? } else { List::default() };
        self.func.edges.push(Edge { to, args });
        Ok(())
    }
}
