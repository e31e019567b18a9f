//! Rewrites signatures, calls and edges so that each value which crosses them fills one register.
//!
//! What is sent is taken apart with `part`, and what arrives is put together again as the wrappers
//! of `isle/legalize/vectors/layout.isle`. The next pass finds nothing left of either.

use super::layout::{self, Layout};
use crate::fold::Needs;
use crate::ir::{
    Block, Function, List, Node, Opcode, Param, Position, Purpose, Signature, Type, Value,
    no_location,
};
use crate::target::Feature;
use crate::{Error, Result};

/// Where a value crosses. In a call it must travel as the C convention has it.
#[derive(Clone, Copy, PartialEq)]
enum Boundary {
    Edge,
    Call,
}

/// One step from a type towards those that can cross.
#[derive(Clone, Copy)]
enum Step {
    None,
    /// As the two parts of a `joined`.
    Parts,
    /// As those in one register of 256 bits.
    Fused,
    /// With spare lanes, as a type that fills such a register.
    Widened(Type),
    /// As the operand of a wrapper.
    Inside(Opcode, Type),
    /// As another type, by one instruction there and another back.
    Converted(Opcode, Type, Opcode),
    /// In the first lane of a register.
    FirstLane(Type),
    /// The first 64 bits of a short vector's register, as an `f64`.
    Double,
    /// An `f16` in the low bits of an `f32`, with ones above as RISC-V wants.
    Boxed,
}

impl Needs {
    fn step(self, ty: Type, boundary: Boundary) -> Step {
        use Opcode::*;
        let call = boundary == Boundary::Call;
        let in_registers = call && ty.is_vector() && self.has_registers_for(ty.as_int());
        let short = in_registers && self.convention.short_vectors_as_doubles && ty.bits() <= 64;
        let filling = 64 / ty.lanes().next_power_of_two();
        match self.layout(ty) {
            Layout::Scalar if ty == Type::F16 && call => Step::Boxed,
            Layout::Scalar if ty == Type::F16 => Step::Converted(Bitcast, Type::I16, Bitcast),
            Layout::Scalar | Layout::Whole => Step::None,
            _ if call && self.lacks_usual_registers(ty) && matches!(ty.bits(), 64 | 128) => {
                let float = if ty.bits() == 64 { Type::F64 } else { Type::F128 };
                Step::Converted(Bitcast, float, Bitcast)
            }
            // Only a lane's low bit is sure to be right in what another compiler passes.
            Layout::Mask if call => {
                let bits =
                    if short { filling.clamp(8, 32) } else { layout::natural_type(ty).lane_bits() };
                Step::Converted(Sextend, layout::ints_of(ty, bits), Ireduce)
            }
            Layout::Mask => Step::Converted(Sextend, layout::natural_type(ty), Masking),
            Layout::Lone if self.convention.lone_lanes_as_scalars => Step::Inside(Lone, ty.lane()),
            _ if in_registers && ty.lane() == Type::F16 => {
                Step::Converted(Bitcast, ty.as_int(), Bitcast)
            }
            Layout::Lone if in_registers => Step::FirstLane(
                ty.with_lanes(if short { 64 / ty.bits() } else { 128 / ty.bits() }.max(2)),
            ),
            Layout::Lone => Step::Inside(Lone, ty.lane()),
            Layout::Padded if short && ty.lane_bits() < filling => {
                Step::Converted(Uextend, layout::ints_of(ty, filling), Ireduce)
            }
            Layout::Padded if short => Step::Double,
            Layout::Padded => Step::Inside(Padded, layout::register_type(ty)),
            Layout::Joined if call => self.long_step(ty),
            Layout::Joined if self.computes_fused(ty) => Step::Fused,
            Layout::Joined => Step::Parts,
        }
    }

    /// For a vector of over 128 bits in a call.
    fn long_step(self, ty: Type) -> Step {
        let filled = ty.with_lanes(ty.lanes().next_power_of_two());
        match self.passes_fused(filled) {
            true if filled == ty => Step::Fused,
            true => Step::Widened(filled),
            false => Step::Parts,
        }
    }

    /// Whether a vector travels in registers that the function's mode cannot compute with.
    fn lacks_usual_registers(self, ty: Type) -> bool {
        self.target.has(Feature::MayStream)
            && ty.is_vector()
            && !ty.is_scalable()
            && (ty.is_mask() || layout::is_register_lane(ty.as_int()))
    }

    /// In streaming mode, a vector can cross only as the bits of whole registers.
    fn check_streaming_vectors(self, signature: &Signature) -> Result<()> {
        let types = signature.params.iter().chain(&signature.results).map(|param| param.ty);
        let fills = |ty: Type| !ty.is_mask() && ty.bits() >= 64 && ty.bits().is_power_of_two();
        match types.filter(|&ty| self.lacks_usual_registers(ty)).find(|&ty| !fills(ty)) {
            Some(ty) => {
                Err(Error::unsupported(format!("streaming mode cannot pass {ty} in a call"))
                    .help("widen it to 64 or 128 bits, or pass its address"))
            }
            None => Ok(()),
        }
    }

    /// Appends the types that cross for a `ty`. This and the like nest once for each halving.
    fn pieces(self, ty: Type, boundary: Boundary, out: &mut Vec<Type>) {
        match self.step(ty, boundary) {
            Step::None | Step::Fused => out.push(ty),
            Step::Widened(filled) => out.push(filled),
            Step::Double => out.push(Type::F64),
            Step::Boxed => out.push(Type::F32),
            Step::Inside(_, ty) | Step::Converted(_, ty, _) | Step::FirstLane(ty) => {
                self.pieces(ty, boundary, out)
            }
            Step::Parts => {
                self.pieces(layout::lower_type(ty), boundary, out);
                self.pieces(layout::upper_type(ty), boundary, out);
            }
        }
    }

    fn piece_types(self, ty: Type, boundary: Boundary) -> Vec<Type> {
        let mut types = Vec::new();
        self.pieces(ty, boundary, &mut types);
        types
    }

    fn float_pieces(self, ty: Type) -> usize {
        self.piece_types(ty, Boundary::Call).iter().filter(|ty| !ty.is_int()).count()
    }

    fn spread_params(self, params: &[Param]) -> Vec<Param> {
        let spread = |param: &Param| {
            let types = self.piece_types(param.ty, Boundary::Call);
            let purpose = match param.purpose {
                Purpose::Array { len, align } => {
                    Purpose::Array { len: len * types.len() as u32, align }
                }
                other => other,
            };
            let first = if types == [param.ty] {
                *param
            } else {
                Param { purpose, ..Param::new(types[0]) }
            };
            [first].into_iter().chain(types.into_iter().skip(1).map(Param::new))
        };
        params.iter().flat_map(spread).collect()
    }

    /// An `f16` crosses as an `f32`, which would not lie where C packs an array's members.
    fn check_half_arrays(self, params: &[Param]) -> Result<()> {
        let mut floats = 0;
        for param in params.iter().filter(|_| self.convention.keeps_arrays_whole) {
            if let (Type::F16, Purpose::Array { len: len @ 2.., .. }) = (param.ty, param.purpose)
                && floats + len as usize > self.convention.float_args.len()
            {
                return Err(Error::unsupported("an array of `f16` cannot be passed on the stack")
                    .help("put it before the other floats, or pass its address"));
            }
            floats += self.float_pieces(param.ty);
        }
        Ok(())
    }

    /// Compilers disagree on where a variadic call puts a vector of 256 bits.
    fn check_variadic_vectors(self, signature: &Signature) -> Result<()> {
        let mut params = signature.params.iter().filter(|_| signature.fixed.is_some());
        let is_fused =
            |ty| self.piece_types(ty, Boundary::Call).iter().any(|&t| self.passes_fused(t));
        match params.find(|param| is_fused(param.ty)) {
            Some(Param { ty, .. }) => {
                Err(Error::unsupported(format!("a variadic function cannot take {ty}"))
                    .help("pass its halves, or its address"))
            }
            None => Ok(()),
        }
    }

    fn spread_signature(self, signature: &mut Signature) -> Result<()> {
        self.check_variadic_vectors(signature)?;
        self.check_half_arrays(&signature.params)?;
        if self.target.follows_apple(signature) {
            crate::machine::apple::check_halves(signature, |ty| self.float_pieces(ty))?;
        }
        self.check_streaming_vectors(signature)?;
        let fixed = signature.fixed.and_then(|count| signature.params.get(..count as usize));
        signature.fixed = fixed.map(|params| self.spread_params(params).len() as u32);
        signature.params = self.spread_params(&signature.params).into();
        signature.results = self.spread_params(&signature.results).into();
        Ok(())
    }
}

struct Spreader<'a> {
    func: &'a mut Function,
    needs: Needs,
    block: Block,
    position: Position,
    /// The call that ends the block, if it may throw.
    tried: Option<Value>,
}

pub(in crate::fold) fn spread(func: &mut Function, needs: Needs) -> Result<()> {
    let params = func.params(Block::ENTRY).to_vec();
    let mut signatures = func.signatures.clone();
    signatures.iter_mut().try_for_each(|signature| needs.spread_signature(signature))?;
    let written = std::mem::replace(&mut func.signatures, signatures);
    needs.spread_signature(&mut func.signature)?;
    for block in func.block_ids() {
        if func.ends_in_catch(block) {
            func.split_return_edge(block);
        }
    }
    for block in func.block_ids() {
        // What handlers are passed must be ready before the call.
        let tried = func.tried_call(block);
        let mut body = func.take_insts(block);
        body.insert(body.len() - usize::from(tried.is_some()), func.terminator(block));
        let position = Position { line: func.line, ..Position::NONE };
        let mut spreader = Spreader { func, needs, block, position, tried };
        spreader.block_params();
        for inst in body {
            spreader.instruction(inst, &params, &written)?;
        }
    }
    Ok(())
}

impl Spreader<'_> {
    fn push(&mut self, node: Node) -> Value {
        self.func.append(self.block, node, self.position)
    }

    /// Makes an existing value, whose users stay as they are, a copy of another.
    fn redefine(&mut self, value: Value, source: Value) {
        self.func.nodes[value.index()] = Node::bitcast(self.func.ty(value), source);
        self.func.place(self.block, value);
    }

    fn block_params(&mut self) {
        let boundary = if self.block == Block::ENTRY { Boundary::Call } else { Boundary::Edge };
        let params = self.func.params(self.block).to_vec();
        self.func.blocks[self.block.index()].params = Default::default();
        for param in params {
            let ty = self.func.ty(param);
            if let Step::None = self.needs.step(ty, boundary) {
                self.func.attach_param(self.block, param);
                continue;
            }
            let types = self.needs.piece_types(ty, boundary).into_iter();
            let pieces: Vec<_> =
                types.map(|ty| self.func.add_param(self.block, ty, self.position)).collect();
            let value = self.receive(ty, boundary, &mut pieces.into_iter());
            self.redefine(param, value);
        }
    }

    /// `params` and `signatures` are as they were before any was spread.
    fn instruction(
        &mut self,
        inst: Value,
        params: &[Value],
        signatures: &[Signature],
    ) -> Result<()> {
        let mut node = *self.func.node(inst);
        self.position = self.func.positions[inst.index()];
        if node.op == Opcode::LoadParam {
            self.redefine(inst, params[node.tag as usize]);
            return Ok(());
        }
        if node.op.is_branch() {
            for edge in node.get::<List>().range() {
                let args = self.func.values(self.func.edges[edge].args).to_vec();
                let pieces = self.send_all(&args, Boundary::Edge);
                self.func.edges[edge].args = self.func.add_list(&pieces);
            }
        }
        let signature =
            self.func.call_signature(&node).map(|signature| &signatures[signature.index()]);
        if node.op.info().has_list && !node.op.is_intrinsic() {
            let listed = self.func.listed(&node).to_vec();
            let passed = if node.op.is_site() {
                signature.map_or(0, |s| s.params.len())
            } else {
                listed.len()
            };
            let mut pieces = self.send_all(&listed[..passed], Boundary::Call);
            for &recorded in &listed[passed..] {
                pieces.push(
                    self.record(recorded).map_err(|error| self.func.blame_inst(inst, error))?,
                );
            }
            node = node.with(self.func.add_list(&pieces));
            self.func.nodes[inst.index()] = node;
        }
        match signature.map(|signature| &signature.results[..]) {
            _ if inst == self.func.terminator(self.block) => {}
            Some(results) if results.iter().any(|result| !result.ty.is_plain()) => {
                self.call_again(inst, results);
            }
            _ => self.func.place(self.block, inst),
        }
        Ok(())
    }

    /// A call's results are numbered consecutively, so one with other results is another node.
    fn call_again(&mut self, inst: Value, results: &[Param]) {
        let call = self.push(*self.func.node(inst));
        let mut pieces = self.func.results(call);
        if self.tried == Some(inst) {
            self.block = self.func.edges_from(self.block)[0].to;
        }
        for (index, result) in results.iter().enumerate() {
            let value = self.receive(result.ty, Boundary::Call, &mut pieces);
            self.redefine(inst.result(index), value);
        }
    }

    /// What a stack map records for a value.
    fn record(&mut self, value: Value) -> Result<Value> {
        let ty = self.func.ty(value);
        match self.send_all(&[value], Boundary::Edge)[..] {
            [only] if !ty.is_scalable() && !self.needs.passes_fused(self.func.ty(only)) => Ok(only),
            _ => Err(no_location(ty)),
        }
    }

    fn send_all(&mut self, values: &[Value], boundary: Boundary) -> Vec<Value> {
        let mut pieces = Vec::with_capacity(values.len());
        values.iter().for_each(|&value| self.send(value, boundary, &mut pieces));
        pieces
    }

    fn send(&mut self, value: Value, boundary: Boundary, out: &mut Vec<Value>) {
        let ty = self.func.ty(value);
        let next = match self.needs.step(ty, boundary) {
            Step::None => return out.push(value),
            Step::Parts => {
                let lower = self.push(Node::part(layout::lower_type(ty), value, 0));
                self.send(lower, boundary, out);
                Node::part(layout::upper_type(ty), value, 1)
            }
            Step::Fused => {
                let [lower, upper] =
                    [0, 1].map(|nth| self.push(Node::part(layout::lower_type(ty), value, nth)));
                return out.push(self.push(Node::fused(ty, lower, upper)));
            }
            Step::Widened(filled) => self.first_lanes(filled, value),
            Step::Inside(_, inner) => Node::part(inner, value, 0),
            Step::Converted(there, other, _) => Node::new(there, other, [value]),
            Step::FirstLane(longer) => {
                Node::splat(longer, self.push(Node::extractlane(ty.lane(), value, 0)))
            }
            Step::Double => {
                let register = self.push(Node::part(layout::register_type(ty), value, 0));
                Node::extractlane(Type::F64, self.push(Node::bitcast(Type::F64X2, register)), 0)
            }
            Step::Boxed => {
                let bits = self.push(Node::bitcast(Type::I16, value));
                let (low, ones) = (
                    self.push(Node::uextend(Type::I32, bits)),
                    self.push(Node::iconst(Type::I32, -1 << 16)),
                );
                Node::bitcast(Type::F32, self.push(Node::bor(Type::I32, low, ones)))
            }
        };
        let next = self.push(next);
        self.send(next, boundary, out);
    }

    /// As many lanes of `value`, and then of `value` again, as `ty` has.
    fn first_lanes(&mut self, ty: Type, value: Value) -> Node {
        Node::shuffle(ty, value, value, self.func.intern_lanes((0..ty.lanes()).map(u128::from)))
    }

    fn receive(
        &mut self,
        ty: Type,
        boundary: Boundary,
        pieces: &mut impl Iterator<Item = Value>,
    ) -> Value {
        let step = self.needs.step(ty, boundary);
        let mut next = |ty| self.receive(ty, boundary, pieces);
        let node = match step {
            Step::None => return pieces.next().unwrap_or_default(),
            Step::Parts => {
                Node::joined(ty, next(layout::lower_type(ty)), next(layout::upper_type(ty)))
            }
            Step::Fused => {
                let (whole, half) = (pieces.next().unwrap_or_default(), layout::lower_type(ty));
                let [lower, upper] =
                    [0, 1].map(|nth| self.push(Node::register_half(half, whole, nth)));
                Node::joined(ty, lower, upper)
            }
            Step::Widened(filled) => {
                let whole = next(filled);
                self.first_lanes(ty, whole)
            }
            Step::Inside(back, other) | Step::Converted(_, other, back) => {
                Node::new(back, ty, [next(other)])
            }
            Step::FirstLane(longer) => {
                let register = next(longer);
                Node::lone(ty, self.push(Node::extractlane(ty.lane(), register, 0)))
            }
            Step::Double => {
                let double = next(Type::F64);
                let register = self.push(Node::splat(Type::F64X2, double));
                Node::padded(ty, self.push(Node::bitcast(layout::register_type(ty), register)))
            }
            Step::Boxed => {
                let single = next(Type::F32);
                let bits = self.push(Node::bitcast(Type::I32, single));
                Node::bitcast(ty, self.push(Node::ireduce(Type::I16, bits)))
            }
        };
        self.push(node)
    }
}
