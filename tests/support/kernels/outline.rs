//! The outline of a random kernel. Each statement has a seed of its own for its details.

use super::types::Ty;
use fastrand::Rng;

const TYPES: &str = "i32 i32 i32 i64 i64 i16 i8 float float double half 2xhalf 2xhalf 2xi16 2xi16 2xfloat 4xi32 2xi64 i1 i1 i1";

/// Every kernel has a variable of each of these.
pub const PACKED: [&str; 3] = ["2xhalf", "2xi16", "2xfloat"];

#[derive(Clone, Copy)]
pub struct Variable {
    pub ty: Ty,
    /// Whether it starts the same in all lanes, and is mostly computed from others that do.
    pub is_uniform: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Compute,
    /// Updates a packed variable with constants.
    Packed,
    /// Through private memory, LDS or global memory.
    Memory,
    /// Among whichever lanes are active.
    Vote,
    /// Among all lanes of a wave or a group.
    Exchange,
    /// To the end of a construct around it, or to a loop's next trip, on a condition.
    Leave,
    Return,
    If,
    Switch,
    Loop,
}

pub struct Statement {
    pub kind: Kind,
    pub seed: u64,
    pub bodies: Vec<Vec<Statement>>,
}

pub struct Program {
    pub groups: usize,
    pub size: usize,
    pub variables: Vec<Variable>,
    pub body: Vec<Statement>,
}

impl Program {
    pub fn new(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        // How many variables are uniform and not: enough, in turn, to spill SGPRs and VGPRs.
        let (uniform, divergent) = match seed % 8 {
            3 => (rng.usize(80..130), 8),
            5 => (8, rng.usize(40..90)),
            7 => (rng.usize(..100), rng.usize(170..240)),
            _ => (rng.usize(2..12), rng.usize(4..24)),
        };
        let types: Vec<_> = TYPES.split(' ').map(Ty::named).collect();
        let variables = (0..uniform + divergent).map(|index| {
            // The first of each sort is an `i32`.
            let ty =
                types[if index == 0 || index == uniform { 0 } else { rng.usize(..types.len()) }];
            Variable { ty, is_uniform: index < uniform }
        });
        let packed = PACKED.map(|it| Variable { ty: Ty::named(it), is_uniform: false });
        let variables = variables.chain(packed).collect();
        let (groups, size) =
            [(1, 64), (1, 64), (1, 64), (2, 23), (1, 70), (1, 128)][rng.usize(..6)];
        // Where lanes meet again after a jump out is the compiler's choice, which a vote would show.
        let special = if rng.u8(..3) == 0 { Kind::Vote } else { Kind::Leave };
        let mut body = statements(rng, 0, special);
        body.retain(|it| it.kind != Kind::Exchange || size % 64 == 0);
        if rng.u8(..4) == 0 {
            body.push(Statement { kind: Kind::Return, seed: rng.u64(..), bodies: Vec::new() });
        }
        Self { groups, size, variables, body }
    }

    /// Each work-item has one for each variable, one to use as memory, and one to count in.
    pub fn output_slots(&self) -> usize {
        self.groups * self.size * (self.variables.len() + 2)
    }
}

fn statements(rng: &mut Rng, depth: usize, special: Kind) -> Vec<Statement> {
    let count = if depth == 0 { rng.usize(8..20) } else { rng.usize(..6) };
    let statement = |_| {
        let (kind, bodies) = match rng.u8(..if depth < 3 { 20 } else { 14 }) {
            0..6 => (Kind::Compute, 0),
            6..9 => (Kind::Packed, 0),
            9..11 => (Kind::Memory, 0),
            11..13 if depth == 0 => (Kind::Exchange, 0),
            11..14 => (special, 0),
            14..17 => (Kind::If, 2),
            17 if special == Kind::Leave => (Kind::Switch, 3),
            _ => (Kind::Loop, 1),
        };
        let bodies = (0..bodies).map(|_| statements(rng, depth + 1, special)).collect();
        Statement { kind, seed: rng.u64(..), bodies }
    };
    (0..count).map(statement).collect()
}
