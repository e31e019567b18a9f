//! The notation of the machine instruction tables.
//!
//! A target declares its *fields*: what an operand is, and which bits hold it. A *row* is then a
//! name, the instruction's fixed bits, and its assembly with `{field}` for each operand. The order
//! in which fields first appear is the order of the arguments everywhere else. From that come the
//! ISLE constructor, the operands for regalloc2, the encoder, the decoder and the printer.
//!
//! Assembly's own braces are written `<` and `>`.
//!
//! A *pseudo* row has operands but no bits: it is expanded after allocation.

use super::intrinsics::Intrinsic;

/// What an operand is to a rule, and to the register allocator.
#[derive(Clone, PartialEq)]
pub enum Role {
    Def,
    /// Written before the last read of the uses, so it shares no register with them.
    EarlyDef,
    Use,
    /// Read, and then written. A rule gives the old value where the row names the field for the
    /// second time, or else last.
    Reuse,
    Number,
    /// Given as a type: 1 if that has so many bits.
    Size(u32),
    /// Given as a type: what this function of the target's `rules.rs` makes of that.
    Measured(&'static str),
    /// An ISLE and Rust enum: its name, then each variant's name, value and text.
    Choice(&'static str, Vec<(&'static str, i32, &'static str)>),
    /// A distance that the emitter fills in.
    Label,
}

impl Role {
    pub fn is_written(&self) -> bool {
        matches!(self, Self::Def | Self::EarlyDef | Self::Reuse)
    }
}

#[derive(Clone)]
pub struct Field {
    pub name: &'static str,
    pub role: Role,
    /// For a register, regalloc2's number for its class.
    pub class: u8,
    /// The register that it must be, or be below, as a `Constraint` of the library.
    pub constraint: Option<String>,
    /// If it is the first register of a tuple, how far apart the members are.
    pub stride: Option<u8>,
    /// For each run of bits: its lowest bit in the value, its length, and its place in the word.
    pub runs: Vec<(u32, u32, u32)>,
    pub range: (i32, i32),
    pub excluded: Option<i32>,
    /// A `Show` of the library.
    pub show: String,
}

/// A field with no bits, for pseudo rows, or to be given some by `at` or `scattered`.
pub fn field(name: &'static str, role: Role) -> Field {
    let show = match &role {
        Role::Label => "Show::Label".to_owned(),
        Role::Choice(_, variants) => {
            let most = variants.iter().map(|variant| variant.1).max().unwrap_or(0);
            let text = |value| variants.iter().find(|v| v.1 == value).map_or("", |v| v.2);
            names(&(0..=most).map(text).collect::<Vec<_>>())
        }
        _ => "Show::Decimal".to_owned(),
    };
    Field {
        name,
        role,
        class: 0,
        constraint: None,
        stride: None,
        runs: Vec::new(),
        range: (i32::MIN, i32::MAX),
        excluded: None,
        show,
    }
}

/// Prints the value `n` as `texts[n]`.
pub fn names(texts: &[&str]) -> String {
    format!("Show::Names(&{texts:?})")
}

/// Prints through a function in the target's `syntax.rs`, which may also reject the value.
pub fn custom(function: &str) -> String {
    format!("Show::Custom(syntax::{function})")
}

/// A choice whose variants are `Name=value=text`, with spaces between.
pub fn choice(name: &'static str, ty: &'static str, variants: &'static str) -> Field {
    let variant = |text: &'static str| {
        let parts: Vec<_> = text.split('=').collect();
        (
            parts[0],
            parts[1].parse().expect("a variant's value"),
            parts.get(2).copied().unwrap_or(""),
        )
    };
    field(name, Role::Choice(ty, variants.split_whitespace().map(variant).collect()))
}

impl Field {
    /// An unsigned value in `length` bits from bit `place`.
    pub fn at(self, place: u32, length: u32) -> Self {
        self.scattered(&[(0, length, place)])
    }

    /// An unsigned value in several runs. Bits below and between the runs must be zero.
    pub fn scattered(mut self, runs: &[(u32, u32, u32)]) -> Self {
        self.runs = runs.to_vec();
        let top = runs.iter().map(|run| run.0 + run.1).max().unwrap_or(0);
        self.range = (0, ((1i64 << top) - 1) as i32);
        self
    }

    pub fn signed(mut self) -> Self {
        self.range = (!(self.range.1 >> 1), self.range.1 >> 1);
        self
    }

    pub fn within(mut self, least: i32, most: i32) -> Self {
        self.range = (least, most);
        self
    }

    pub fn except(mut self, value: i32) -> Self {
        self.excluded = Some(value);
        self
    }

    pub fn float(mut self) -> Self {
        self.class = 1;
        self
    }

    /// Of regalloc2's third class.
    pub fn vector(mut self) -> Self {
        self.class = 2;
        self
    }

    /// Always this register.
    pub fn only(mut self, register: u8) -> Self {
        self.constraint = Some(format!("Constraint::Only({register})"));
        self
    }

    /// The same for a use that no result may overwrite.
    pub fn throughout(mut self, register: u8) -> Self {
        self.constraint = Some(format!("Constraint::Throughout({register})"));
        self
    }

    /// One of the first `count` registers, a power of two.
    pub fn below(mut self, count: u8) -> Self {
        self.constraint = Some(format!("Constraint::Below({count})"));
        self
    }

    /// Chosen by `src/machine/tuples`, as the first of one or more registers `stride` apart.
    pub fn planned(mut self, stride: u8) -> Self {
        self.stride = Some(stride);
        self
    }

    pub fn shown(mut self, show: String) -> Self {
        self.show = show;
        self
    }
}

pub struct Row {
    pub name: String,
    /// `None` for a pseudo row.
    pub bits: Option<u32>,
    pub syntax: String,
    /// Sets flags for the next instruction, and is one instruction with it to the allocator.
    pub sets_flags: bool,
    /// Defines its first argument from up to four numbers alone, and so may be moved and shared.
    pub constant: bool,
    /// The row that this is a short form of, and that row's arguments: numbers, or fields of this.
    pub short_for: Option<(&'static str, &'static str)>,
}

pub struct Table {
    pub name: &'static str,
    /// What the names of its ISLE terms start with.
    pub prefix: &'static str,
    /// The library's `Feature`s that its rules test, each by a term such as `has_zba`.
    pub features: &'static [&'static str],
    pub fields: Vec<Field>,
    /// Other ways to print a field: the placeholder, the field, and a `Show`.
    pub views: Vec<(&'static str, &'static str, String)>,
    /// Abbreviations in rows' assembly.
    pub macros: Vec<(&'static str, &'static str)>,
    pub rows: Vec<Row>,
    pub intrinsics: Vec<Intrinsic>,
    pub appended: Appended,
}

/// Rows that follow the others, and that their target generates: those of no fixed length.
#[derive(Default)]
pub struct Appended {
    /// Each as a `Row` of the library.
    pub rows: Vec<String>,
    /// Their constructors and whatever else goes with them.
    pub rust: String,
    /// Their ISLE declarations, and the methods behind those.
    pub isle: String,
    pub terms: String,
}

impl Table {
    /// Starts a table with the pseudo rows that every target has. `src/machine/` makes most of
    /// them, and its `emit.rs` and `Backend::expand` say what each means.
    pub fn new(name: &'static str, prefix: &'static str) -> Self {
        let numbers = ["first", "count", "index", "popped", "low", "high", "offset", "kind"];
        let mut fields = Vec::from(numbers.map(|name| field(name, Role::Number)));
        fields.extend([
            field("def", Role::Def),
            field("early", Role::EarlyDef),
            field("fdef", Role::Def).float(),
            field("base", Role::Use),
            field("a", Role::Use),
            field("b", Role::Use),
            field("x", Role::Use),
            field("y", Role::Use),
            field("fx", Role::Use).float(),
            field("fy", Role::Use).float(),
            field("vector_read", Role::Use).vector(),
            field("vector_written", Role::Def).vector(),
            field("double", Role::Size(64)),
            choice(
                "access",
                "Access",
                "U8=0 U16=1 U32=2 U64=3 S8=8 S16=9 S32=10 F32=18 F64=19 F128=20",
            ),
        ]);
        let mut table = Self {
            name,
            prefix,
            features: &[],
            fields,
            views: Vec::new(),
            macros: Vec::new(),
            rows: Vec::new(),
            intrinsics: Vec::new(),
            appended: Appended::default(),
        };
        for (name, operands) in [
            ("entry", "{first} {count} {kind}"),
            ("leave", "{first} {count}"),
            ("call", "{first} {count} {index} {popped} {kind}"),
            ("try_call", "{first} {count} {index} {popped} {kind} {offset}"),
            ("tail_call", "{first} {count} {index} {popped}"),
            ("site_call", "{first} {count} {index} {offset} {popped}"),
            ("stack_map", "{first} {count} {index}"),
            ("jump", ""),
            ("switch", "{x} {first} {count} {kind}"),
            ("trap", ""),
            ("copy", "{def} {x}"),
            ("copy_float", "{fdef} {fx}"),
            ("transfer", ""),
            ("constant", "{def} {low} {high}"),
            ("float_constant", "{fdef} {double} {low} {high}"),
            ("constant_table", "{def} {first} {count}"),
            ("add_offset", "{def} {base} {offset}"),
            ("symbol_address", "{def} {kind} {index} {offset}"),
            ("return_address", "{def}"),
            ("set_bottom", "{x} {kind}"),
            ("load", "{def} {access} {base} {offset}"),
            ("load_float", "{fdef} {access} {base} {offset}"),
            ("store", "{x} {access} {base} {offset}"),
            ("store_float", "{fx} {access} {base} {offset}"),
        ] {
            table.pseudo(name, operands);
        }
        // Each is in argument `index` of the instruction that follows, `offset` from its register.
        for (name, register) in [
            ("member", "x"),
            ("float_member", "fx"),
            ("vector_member", "vector_read"),
            ("new_float_member", "fdef"),
            ("new_vector_member", "vector_written"),
        ] {
            table.pseudo(name, &format!("{{{register}}} {{index}} {{offset}}")).sets_flags = true;
        }
        table
    }

    /// Those rows alone.
    pub fn shared() -> Self {
        Self::new("", "")
    }

    fn add(&mut self, name: &str, bits: Option<u32>, syntax: &str) -> &mut Row {
        let syntax =
            self.macros.iter().fold(syntax.to_owned(), |text, (from, to)| text.replace(from, to));
        let name = name.replace('.', "_");
        let (sets_flags, constant) = (false, false);
        self.rows.push(Row { name, bits, syntax, sets_flags, constant, short_for: None });
        self.rows.last_mut().expect("just added")
    }

    pub fn row(&mut self, name: &str, bits: u32, syntax: &str) -> &mut Row {
        self.add(name, Some(bits), syntax)
    }

    pub fn pseudo(&mut self, name: &str, operands: &str) -> &mut Row {
        self.add(name, None, operands)
    }
}
