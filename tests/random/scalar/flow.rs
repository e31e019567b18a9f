//! Control flow that always ends.

use super::Generator;
use eyot::ir::{Block, Catch, FuncRef, IntCC, Signature, Type, Value};

/// How many tags are thrown.
const TAGS: i64 = 3;

/// A block that is yet to be filled.
struct Target {
    block: Block,
    params: Vec<Value>,
}

impl Generator<'_> {
    fn target(&mut self) -> Target {
        let block = if self.chance(10) { self.b.cold_block() } else { self.b.block() };
        let count = self.pick(&[0, 0, 1, 1, 2, 3, 6]);
        let param = |_| {
            let ty = self.ty();
            self.b.block_param(block, ty)
        };
        Target { block, params: (0..count).map(param).collect() }
    }

    fn arguments(&mut self, target: &Target) -> Vec<Value> {
        let types: Vec<_> = target.params.iter().map(|&param| self.b.type_of(param)).collect();
        self.leaves(&types)
    }

    /// Goes on in `target`, which only the first `dominating` values in scope reach.
    fn enter(&mut self, target: &Target, dominating: usize) {
        self.b.switch_to(target.block);
        self.scope.truncate(dominating);
        target.params.iter().for_each(|&param| self.keep(param));
    }

    fn edge(&mut self, targets: &[Target]) -> (Block, Vec<Value>) {
        let target = &targets[self.rng.usize(..targets.len())];
        (target.block, self.arguments(target))
    }

    /// Ends the block with a branch of any kind, whose first edge goes to the first target.
    fn branch(&mut self, targets: &[Target]) {
        let mut edges = vec![self.edge(&targets[..1])];
        let more = self.pick(&[0, 1, 1, 1, 1, 1, 3, 7]);
        edges.extend((0..more).map(|_| self.edge(targets)));
        self.rng.shuffle(&mut edges);
        let edges: Vec<_> = edges.iter().map(|(block, args)| (*block, &args[..])).collect();
        match edges[..] {
            [(block, args)] if self.chance(90) => self.b.jump(block, args),
            [then, otherwise] if self.chance(90) => {
                let condition = self.condition(2);
                self.b.brif(condition, then.0, then.1, otherwise.0, otherwise.1);
            }
            _ => {
                let index = self.expression(Type::I32, 1);
                let index = if self.chance(70) { self.b.band(index, 7) } else { index };
                self.b.br_table(index, edges[0], &edges[1..]);
            }
        }
    }

    /// Throws with a tag that depends on `word`, and goes on if nothing catches that.
    pub fn throw(&mut self, word: Value) {
        let signature = Signature::new(&[Type::I32, Type::I64, Type::I64], &[]);
        let (throw, low) =
            (self.b.callee("eyot_throw", signature), self.b.ireduce(Type::I32, word));
        let args = [self.b.urem(low, TAGS), word, self.expression(Type::I64, 1)];
        self.b.call(throw, &args);
    }

    /// A call with handlers, after which all ways meet again.
    pub fn try_call(&mut self, callee: FuncRef, signature: &Signature, args: &[Value]) {
        let mut target = |types: &[Type]| {
            let block = self.b.block();
            Target {
                block,
                params: types.iter().map(|&ty| self.b.block_param(block, ty)).collect(),
            }
        };
        let results: Vec<_> = signature.results().iter().map(|result| result.ty()).collect();
        let targets = [&results[..], &[Type::I64; 2], &[Type::I64; 2]].map(&mut target);
        let entry = |_| match (targets[self.rng.usize(1..3)].block, self.rng.i64(0..TAGS + 2)) {
            (handler, tag @ ..TAGS) => Catch::Tag(tag as u32, handler),
            (handler, TAGS) => Catch::Default(handler),
            _ => Catch::Context(self.expression(Type::I64, 0)),
        };
        let table: Vec<_> = (0..3).map(entry).collect();
        if self.chance(70) {
            self.b.try_call(callee, args, targets[0].block, &table);
        } else {
            let (signature, address) =
                (self.b.signature(signature.clone()), self.b.func_addr(callee));
            self.b.try_call_indirect(signature, address, args, targets[0].block, &table);
        }
        self.exact.extend(&targets[0].params);
        let (join, dominating) = (self.target(), self.scope.len());
        for target in &targets {
            self.enter(target, dominating);
            self.statements(1);
            let args = self.arguments(&join);
            self.b.jump(join.block, &args);
        }
        self.enter(&join, dominating);
    }

    /// Blocks that branch forwards at random and, a bounded number of times, to anywhere. Cycles
    /// can be entered at any block, so they are often irreducible, which a GPU refuses.
    pub fn graph(&mut self) {
        let targets: Vec<_> = (0..self.rng.usize(1..8)).map(|_| self.target()).collect();
        let (dominating, repeats) = (self.scope.len(), self.repeats);
        let has_cycles = !self.platform.is_gpu && self.chance(55) && self.can_afford(20);
        let turns = has_cycles.then(|| self.b.variable(Type::I32));
        if let Some(turns) = turns {
            self.b.set(turns, 4);
            self.repeats *= 4;
        }
        self.branch(&targets);
        for index in 1..targets.len() {
            self.enter(&targets[index - 1], dominating);
            self.statements(2);
            if let Some(turns) = turns.filter(|_| self.chance(60)) {
                let left = self.b.get(turns);
                let left = self.b.isub(left, 1);
                self.b.set(turns, left);
                let again = self.b.icmp(IntCC::Sgt, left, 0);
                let (back, on) = (self.edge(&targets[..index]), self.edge(&targets[index..]));
                self.b.brif(again, back.0, &back.1, on.0, &on.1);
            } else if self.chance(6) {
                self.leave();
            } else if self.may_trap && self.chance(15) {
                let code = self.trap_code();
                self.b.trap(code);
            } else {
                self.branch(&targets[index..]);
            }
        }
        self.repeats = repeats;
        self.enter(&targets[targets.len() - 1], dominating);
    }

    /// A natural loop of up to three turns, tested at its top or at its bottom.
    pub fn counted_loop(&mut self) {
        let (header, exit, ty) = (self.target(), self.target(), self.int_type());
        let counter = self.b.block_param(header.block, ty);
        let start = self.leaf(ty);
        let start = self.b.band(start, 3);
        let args = [self.arguments(&header), vec![start]].concat();
        self.b.jump(header.block, &args);

        self.enter(&header, self.scope.len());
        self.scope.push(counter);
        let (mut dominating, at_top) = (self.scope.len(), self.chance(50));
        if at_top {
            let (body, args) = (self.b.block(), self.arguments(&exit));
            self.b.brif(counter, body, &[], exit.block, &args);
            self.b.switch_to(body);
        }
        self.repeats *= 3;
        self.statements(5);
        self.repeats /= 3;
        let next = self.b.iadd(counter, -1);
        let args = [self.arguments(&header), vec![next]].concat();
        if at_top {
            self.b.jump(header.block, &args);
        } else {
            let (again, leaving) = (self.b.icmp(IntCC::Sgt, next, 0), self.arguments(&exit));
            self.b.brif(again, header.block, &args, exit.block, &leaving);
            dominating = self.scope.len();
        }
        self.enter(&exit, dominating);
    }
}
