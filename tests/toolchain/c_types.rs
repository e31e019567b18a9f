//! Random C types, with values to pass.

use fastrand::Rng;

/// The first `PROMOTED` are passed as something wider after `...`.
const SCALARS: [&str; 14] = [
    "_Bool",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "float",
    "int",
    "unsigned",
    "long",
    "void *",
    "__int128",
    "double",
    "long double",
    "unsigned long",
];
const PROMOTED: usize = 6;
const FLOATS: [&str; 3] = ["float", "double", "long double"];
/// How many values of each type there are.
pub const VALUES: usize = 3;

enum Shape {
    Scalar(&'static str),
    Array(Box<Shape>, usize),
    /// Each member has its alignment, or 0 for the natural one.
    Struct(Vec<(Shape, u32)>),
    /// The first member is the one in use.
    Union(Vec<Shape>),
}

impl Shape {
    fn aggregate(random: &mut Rng, depth: u32, scalars: &[&'static str]) -> Self {
        let count = random.usize(1..=if depth == 0 { 4 } else { 2 });
        let members: Vec<_> =
            (0..count).map(|_| Self::member(random, depth + 1, scalars)).collect();
        if random.u32(..7) == 0 {
            return Self::Union(members);
        }
        let aligned =
            |shape| (shape, if random.u32(..16) == 0 { 16 << random.u32(..3) } else { 0 });
        Self::Struct(members.into_iter().map(aligned).collect())
    }

    fn member(random: &mut Rng, depth: u32, scalars: &[&'static str]) -> Self {
        match random.u32(..8) {
            0 if depth < 3 => Self::aggregate(random, depth, scalars),
            1 if depth < 3 => {
                Self::Array(Box::new(Self::member(random, depth + 1, scalars)), random.usize(1..4))
            }
            _ => Self::Scalar(scalars[random.usize(..scalars.len())]),
        }
    }

    fn declare(&self, name: &str) -> String {
        let member = |index: usize, shape: &Self, align: u32| match align {
            0 => format!("{}; ", shape.declare(&format!("m{index}"))),
            _ => format!(
                "{} __attribute__((aligned({align}))); ",
                shape.declare(&format!("m{index}"))
            ),
        };
        match self {
            Self::Scalar(scalar) => format!("{scalar} {name}"),
            Self::Array(element, len) => element.declare(&format!("{name}[{len}]")),
            Self::Struct(members) => {
                let members = members.iter().enumerate().map(|(i, m)| member(i, &m.0, m.1));
                format!("struct {{ {}}} {name}", members.collect::<String>())
            }
            Self::Union(members) => {
                let members = members.iter().enumerate().map(|(i, shape)| member(i, shape, 0));
                format!("union {{ {}}} {name}", members.collect::<String>())
            }
        }
    }

    /// The designator and the type of each scalar in use.
    fn leaves(&self, path: &str) -> Vec<(String, &'static str)> {
        match self {
            Self::Scalar(scalar) => vec![(path.to_owned(), scalar)],
            Self::Array(element, len) => {
                (0..*len).flat_map(|index| element.leaves(&format!("{path}[{index}]"))).collect()
            }
            Self::Struct(members) => {
                let members = members.iter().enumerate();
                members.flat_map(|(index, m)| m.0.leaves(&format!("{path}.m{index}"))).collect()
            }
            Self::Union(members) => members[0].leaves(&format!("{path}.m0")),
        }
    }
}

fn literal(random: &mut Rng, scalar: &str) -> String {
    let (high, low) = (random.u64(..), random.u64(..));
    match scalar {
        "_Bool" => (low & 1).to_string(),
        "__int128" => format!("(unsigned __int128){high}ul << 64 | {low}ul"),
        _ if FLOATS.contains(&scalar) => format!("-0x1.{high:x}{low:x}p{}L", low % 20),
        _ => format!("({scalar}){low}ul"),
    }
}

/// Type `n` is `Tn`, and its values are in `valuesn`.
pub struct Types(Vec<Shape>);

impl Types {
    pub fn random(random: &mut Rng, aggregates: usize) -> Self {
        let mut shapes = Vec::from(SCALARS.map(Shape::Scalar));
        for index in 0..aggregates {
            let float = index / 8 % FLOATS.len();
            shapes.push(match index % 8 {
                // Homogeneous floats on AArch64, and structs that RISC-V flattens.
                0 | 1 => Shape::aggregate(random, 0, &FLOATS[float..=float]),
                2 | 3 => {
                    Shape::aggregate(random, 1, &["float", "double", "int", "signed char", "long"])
                }
                4 => Shape::aggregate(random, 0, &SCALARS[..PROMOTED + 1]),
                5 if index % 16 == 5 => {
                    let bytes =
                        Shape::Array(Box::new(Shape::Scalar("signed char")), random.usize(3..150));
                    Shape::Struct(vec![(bytes, 0)])
                }
                _ => Shape::aggregate(random, 0, &SCALARS),
            });
        }
        Self(shapes)
    }

    /// As often a scalar as not. An `extra` argument has no type that would be promoted.
    pub fn pick(&self, random: &mut Rng, extra: bool) -> usize {
        match random.bool() {
            true => random.usize(if extra { PROMOTED } else { 0 }..SCALARS.len()),
            false => random.usize(SCALARS.len()..self.0.len()),
        }
    }

    /// An expression that is true if `variable`, of type `ty`, is not value `index` of that type.
    /// A scalar is compared in place, so that a compiler may rely on how it was extended.
    pub fn differs(&self, variable: &str, ty: usize, index: usize) -> String {
        match self.0[ty] {
            Shape::Scalar(_) => format!("{variable} != values{ty}[{index}]"),
            _ => format!("differ{ty}(&{variable}, &values{ty}[{index}])"),
        }
    }

    pub fn declarations(&self) -> String {
        let declare = |(n, shape): (usize, &Shape)| {
            let ty = shape.declare(&format!("T{n}"));
            format!(
                "typedef {ty};\nextern T{n} values{n}[{VALUES}];\nint differ{n}(T{n} *, T{n} *);\n"
            )
        };
        self.0.iter().enumerate().map(declare).collect()
    }

    pub fn definitions(&self, random: &mut Rng) -> String {
        let mut text = String::new();
        for (n, shape) in self.0.iter().enumerate() {
            let leaves = (0..VALUES).flat_map(|index| shape.leaves(&format!("[{index}]")));
            let values =
                leaves.map(|(path, scalar)| format!("{path} = {}, ", literal(random, scalar)));
            text += &format!("T{n} values{n}[] = {{ {}}};\n", values.collect::<String>());
            let tests =
                shape.leaves("[0]").into_iter().map(|(at, _)| format!(" | (a{at} != b{at})"));
            let tests: String = tests.collect();
            text += &format!("int differ{n}(T{n} *a, T{n} *b) {{ return 0{tests}; }}\n");
        }
        text
    }
}
