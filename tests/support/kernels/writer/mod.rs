//! Writes a random kernel as LLVM IR. Its variables are `alloca`s, which reading turns into SSA.

mod sharing;

use super::body::{Body, PARAMETERS, ROWS};
use super::operations::Operation;
use super::outline::{Kind, PACKED, Program, Statement};
use super::types::Ty;
use fastrand::Rng;
use std::sync::LazyLock;

static OPERATIONS: LazyLock<Vec<Operation>> = LazyLock::new(Operation::all);

const LDS: &str = "ptr addrspace(3) @shared";
const PRIVATE: &str = "ptr addrspace(5) %table";

struct Writer<'a> {
    program: &'a Program,
    body: Body,
    /// That of the statement in hand.
    rng: Rng,
    labels: usize,
    /// Where a `Leave` may go.
    exits: Vec<String>,
    depth: usize,
}

pub fn write(name: &str, program: &Program) -> String {
    let (body, rng, exits) = (Body::default(), Rng::with_seed(0), Vec::new());
    let mut writer = Writer { program, body, rng, labels: 0, exits, depth: 0 };
    writer.start();
    writer.statements(&program.body);
    for index in 0..program.variables.len() {
        let (ty, value) = writer.get_wide(index);
        writer.body.output(ty, &value, 16 * (index + 2), "%mine");
    }
    let (size, text) = (program.size, writer.body.text);
    format!(
        "target triple = \"amdgcn-amd-amdhsa\"\n\
         @shared = internal addrspace(3) global [{size} x <4 x i32>] poison, align 16\n\
         define amdgpu_kernel void @{name}({PARAMETERS}) #0 {{\n{text}  ret void\n}}\n\
         attributes #0 = {{ \"amdgpu-flat-work-group-size\"=\"1,{size}\" }}\n"
    )
}

fn in_memory(ty: Ty) -> Ty {
    if ty == Ty::named("i1") { Ty::named("i8") } else { ty }
}

impl Writer<'_> {
    fn start(&mut self) {
        let (Program { variables, size, .. }, body) = (self.program, &mut self.body);
        // It is longer than is used, so that llc does not keep it in indexed registers.
        body.line("%table = alloca [20 x <4 x i32>], align 16, addrspace(5)");
        (0..4).for_each(|depth| body.line(format!("%trips{depth} = alloca i32, addrspace(5)")));
        for (index, variable) in variables.iter().enumerate() {
            body.line(format!("%x{index} = alloca {}, addrspace(5)", variable.ty));
        }
        body.line("%id = call i32 @llvm.amdgcn.workitem.id.x()");
        body.line("%group = call i32 @llvm.amdgcn.workgroup.id.x()");
        body.line(format!("%first = mul i32 %group, {size}\n  %item = add i32 %first, %id"));
        body.line(format!("%mine = mul i32 %item, {}", variables.len() + 2));
        for (base, slot) in
            [(LDS, "%id"), (PRIVATE, "0"), (PRIVATE, "1"), (PRIVATE, "2"), (PRIVATE, "3")]
        {
            let address = body.slot(base, 0, slot);
            body.line(format!("store <4 x i32> <i32 1, i32 2, i32 3, i32 4>, {address}, align 16"));
        }
        for (index, variable) in variables.iter().enumerate() {
            let (ty, slot) = (variable.ty, if variable.is_uniform { "%group" } else { "%item" });
            let value = self.body.input(in_memory(ty), index % (ROWS / 2), slot);
            self.set_wide(index, &value);
        }
    }

    /// A variable as memory holds it.
    fn get_wide(&mut self, index: usize) -> (Ty, String) {
        let (ty, value) = (self.program.variables[index].ty, self.get(index));
        let wide = in_memory(ty);
        (
            wide,
            if ty == wide { value } else { self.body.value(format!("sext i1 {value} to {wide}")) },
        )
    }

    fn set_wide(&mut self, index: usize, value: &str) {
        let ty = self.program.variables[index].ty;
        let narrow =
            (ty != in_memory(ty)).then(|| self.body.value(format!("trunc i8 {value} to i1")));
        self.set(index, narrow.as_deref().unwrap_or(value));
    }

    fn get(&mut self, index: usize) -> String {
        self.body
            .value(format!("load {}, ptr addrspace(5) %x{index}", self.program.variables[index].ty))
    }

    fn set(&mut self, index: usize, value: &str) {
        let ty = self.program.variables[index].ty;
        self.body.line(format!("store {ty} {value}, ptr addrspace(5) %x{index}"));
    }

    fn variable(&mut self, ty: Ty, is_uniform: bool) -> Option<usize> {
        let all = self.program.variables.iter().enumerate();
        let fitting: Vec<_> =
            all.filter(|(_, it)| it.ty == ty && it.is_uniform == is_uniform).collect();
        self.rng.choice(fitting).map(|(index, _)| index)
    }

    /// A variable, a constant or a short computation.
    fn operand(&mut self, ty: Ty, is_uniform: bool, depth: u8) -> String {
        let from_uniform = if is_uniform { self.rng.u8(..40) != 0 } else { self.rng.u8(..5) == 0 };
        match (self.rng.u8(..8), self.variable(ty, from_uniform)) {
            (0..2, _) => ty.constant(&mut self.rng),
            (2, _) | (_, None) if depth < 2 => self.compute(ty, is_uniform, depth + 1),
            (_, Some(index)) => self.get(index),
            _ => ty.constant(&mut self.rng),
        }
    }

    fn compute(&mut self, ty: Ty, is_uniform: bool, depth: u8) -> String {
        if ty != in_memory(ty) {
            let constant = self.rng.choice(["true", "false"]).filter(|_| self.rng.u8(..3) == 0);
            return constant.map_or_else(|| self.condition(), str::to_owned);
        }
        let fitting: Vec<_> = OPERATIONS.iter().filter(|it| it.result == ty).collect();
        // The plainest operations come first, and are the ones that constants fold into.
        let limit = if self.rng.bool() { fitting.len() } else { fitting.len().min(6) };
        let operation = fitting[self.rng.usize(..limit)];
        let operands = [(); 3].map(|()| self.operand(operation.operand, is_uniform, depth));
        operation.write(&mut self.body, &operands)
    }

    /// Either side may be a constant or the variable, with its halves in any order.
    fn packed(&mut self) {
        let ty = Ty::named(PACKED[self.rng.usize(..PACKED.len())]);
        let Some(target) = self.variable(ty, false) else { return };
        let x = self.get(target);
        let [low, high] = [[0, 1], [0, 1], [1, 0], [0, 0], [1, 1]][self.rng.usize(..5)];
        let picks = format!("<2 x i32> <i32 {low}, i32 {high}>");
        let x = self.body.value(format!("shufflevector {ty} {x}, {ty} poison, {picks}"));
        let mut sides = [x, ty.constant(&mut self.rng), ty.constant(&mut self.rng)];
        self.rng.shuffle(&mut sides[..2]);
        let ([a, b, c], suffix) = (sides, ty.suffix());
        let names = match ty.is_float() {
            true => ["fadd", "fsub", "fmul", "maxnum", "fma"],
            false => ["add", "sub", "mul", "smax", "umin"],
        };
        let index = self.rng.usize(..names.len());
        let result = self.body.value(match names[index] {
            name if index < 3 => format!("{name} {ty} {a}, {b}"),
            "fma" => format!("call {ty} @llvm.fma.{suffix}({ty} {a}, {ty} {b}, {ty} {c})"),
            name => format!("call {ty} @llvm.{name}.{suffix}({ty} {a}, {ty} {b})"),
        });
        self.set(target, &result);
    }

    /// An `i32` variable under `mask`.
    fn word(&mut self, is_uniform: bool, mask: i32) -> String {
        let index = self.variable(Ty::named("i32"), is_uniform);
        let word = index.map_or_else(|| "%group".to_owned(), |index| self.get(index));
        self.body.value(format!("and i32 {word}, {mask}"))
    }

    fn condition(&mut self) -> String {
        let (is_uniform, any) =
            (self.rng.u8(..3) == 0, self.rng.usize(..self.program.variables.len()));
        let ty = self.program.variables[any].ty.lane();
        let flag = self.variable(Ty::named("i1"), is_uniform).filter(|_| self.rng.u8(..3) == 0);
        if let Some(flag) = flag.or((ty != in_memory(ty)).then_some(any)) {
            return self.get(flag);
        }
        match self.rng.u8(..8) {
            0 => {
                let (op, a, b) =
                    (["and", "or", "xor"][any % 3], self.condition(), self.condition());
                self.body.value(format!("{op} i1 {a}, {b}"))
            }
            1..4 => {
                let [a, b] = [(); 2].map(|()| self.operand(ty, is_uniform, 2));
                let tests =
                    if ty.is_float() { ["fcmp olt", "fcmp uge"] } else { ["icmp slt", "icmp uge"] };
                self.body.value(format!("{} {ty} {a}, {b}", tests[self.rng.usize(..2)]))
            }
            _ => {
                let mask = self.rng.i32(1..8);
                let bits = self.word(is_uniform, mask);
                self.body.value(format!("icmp {} i32 {bits}, 0", ["eq", "ne"][any % 2]))
            }
        }
    }

    fn label(&mut self) -> String {
        self.labels += 1;
        format!("b{}", self.labels)
    }

    /// Ends the block with `terminator`, and starts the block `next`.
    fn end(&mut self, terminator: String, next: &str) {
        self.body.text += &format!("  {terminator}\n{next}:\n");
    }

    fn branch(&mut self, condition: &str, taken: &str, next: &str) {
        self.end(format!("br i1 {condition}, label %{taken}, label %{next}"), next);
    }

    fn statements(&mut self, statements: &[Statement]) {
        for Statement { kind, seed, bodies } in statements {
            self.rng.seed(*seed);
            let target = self.rng.usize(..self.program.variables.len());
            let variable = self.program.variables[target];
            match kind {
                Kind::Compute => {
                    let value = self.compute(variable.ty, variable.is_uniform, 0);
                    self.set(target, &value);
                }
                Kind::Packed => self.packed(),
                Kind::Memory => self.memory(target),
                Kind::Vote => self.vote(),
                Kind::Exchange => self.exchange(),
                Kind::Leave => {
                    if let Some(exit) = self.rng.choice(self.exits.clone()) {
                        let (condition, next) = (self.condition(), self.label());
                        self.branch(&condition, &exit, &next);
                    }
                }
                Kind::Return => {
                    let (condition, [next, out]) = (self.condition(), [self.label(), self.label()]);
                    self.branch(&condition, &next, &out);
                    self.end("ret void".to_owned(), &next);
                }
                Kind::If | Kind::Switch => self.choose(bodies),
                Kind::Loop => self.repeat(&bodies[0]),
            }
        }
    }

    /// Of three arms, the first may fall into the second.
    fn choose(&mut self, arms: &[Vec<Statement>]) {
        let labels: Vec<_> = (0..=arms.len()).map(|_| self.label()).collect();
        let (join, falls) = (&labels[arms.len()], arms.len() > 2 && self.rng.bool());
        if let [first, second, other, _] = &labels[..] {
            let is_uniform = self.rng.bool();
            let key = self.word(is_uniform, 3);
            self.end(format!("switch i32 {key}, label %{other} [i32 0, label %{first} i32 1, label %{second}]"), first);
        } else {
            let condition = self.condition();
            self.branch(&condition, &labels[1], &labels[0]);
        }
        self.exits.push(join.clone());
        for (index, arm) in arms.iter().enumerate() {
            self.statements(arm);
            let next = &labels[index + 1];
            self.end(format!("br label %{}", if falls && index == 0 { next } else { join }), next);
        }
        self.exits.pop();
    }

    /// Goes round one to four times.
    fn repeat(&mut self, body: &[Statement]) {
        let ([head, latch, exit], is_uniform) = ([(); 3].map(|()| self.label()), self.rng.bool());
        let (trips, counter) =
            (self.word(is_uniform, 3), format!("ptr addrspace(5) %trips{}", self.depth));
        let observer = self.variable(Ty::named("i32"), true).filter(|_| self.rng.bool());
        self.body.line(format!("store i32 0, {counter}"));
        self.end(format!("br label %{head}"), &head);
        self.exits.extend([latch.clone(), exit.clone()]);
        self.depth += 1;
        self.statements(body);
        self.depth -= 1;
        self.exits.truncate(self.exits.len() - 2);
        self.end(format!("br label %{latch}"), &latch);
        let done = self.body.value(format!("load i32, {counter}"));
        let next = self.body.value(format!("add i32 {done}, 1"));
        self.body.line(format!("store i32 {next}, {counter}"));
        // The count is uniform inside the loop, but not after lanes have left at different times.
        observer.iter().for_each(|&observer| self.set(observer, &next));
        let again = self.body.value(format!("icmp ult i32 {done}, {trips}"));
        self.branch(&again, &head, &exit);
    }
}
