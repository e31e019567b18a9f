//! Turns the families into rows, Rust constructors and ISLE terms.
//!
//! A family has a row for a register and one for memory, if it takes both, and has those again for
//! VEX. Each operand has a fixed place among an instruction's arguments, so one encoder serves all.

use super::notation::{Family, Operand, Role, Vex, width};
use crate::meta::gen_machine::choice;
use crate::meta::join;
use crate::meta::table::Appended;
use std::collections::HashMap;

// The places of arguments, as `src/target/x86_64/x64/mod.rs` explains them.
const REG: usize = 0;
const BASE: usize = 1;
const INDEX: usize = 2;
const DISP: usize = 3;
const FORM: usize = 4;
const EXTRA: usize = 5;
const LAST: usize = 6;

const CONDITIONS: &str = "O No B Ae E Ne Be A S Ns P Np L Ge Le G";

/// One row of a family.
struct Variant<'a> {
    family: &'a Family,
    vex: bool,
    memory: bool,
    /// The argument that holds each operand.
    slots: Vec<usize>,
    /// The result that must be in the register of the last argument.
    tied: Option<usize>,
}

impl Operand {
    /// The number of the register that it must be.
    fn fixed(self) -> Option<u8> {
        let all = [("rax", 0), ("cl", 1), ("rdx", 2), ("xmm0", 0)];
        all.iter().find(|(name, _)| *name == self.place).map(|fixed| fixed.1)
    }

    fn is_number(self) -> bool {
        matches!(self.place, "ib" | "iw" | "iz" | "iq" | "cc" | "rel")
    }

    fn is_address(self, memory: bool) -> bool {
        self.place == "m" || (self.place == "rm" && memory)
    }
}

impl<'a> Variant<'a> {
    fn new(family: &'a Family, vex: bool, memory: bool) -> Self {
        let operands = &family.operands;
        let reuses = operands.iter().position(|operand| operand.role == Role::Reuse);
        // Without VEX, the first two operands of three are one register.
        let merged = !vex && operands.iter().any(|operand| operand.place == "vvvv");
        let slot = |operand: &Operand| match operand.place {
            "vvvv" if merged && operand.role == Role::Def => Some(BASE),
            "r" if merged && operands[0].place == "vvvv" => Some(LAST),
            "reg" => Some(REG),
            "r" | "m" | "rm" | "op" => Some(BASE),
            "vvvv" => Some(if reuses.is_some() { EXTRA } else { LAST }),
            "rel" => Some(DISP),
            _ if operand.fixed().is_some() => None,
            _ => Some(EXTRA),
        };
        let mut taken: Vec<_> = operands.iter().filter_map(slot).collect();
        taken.extend(reuses.map(|_| LAST));
        taken.extend([INDEX, DISP].into_iter().filter(|_| memory));
        let mut free = [REG, EXTRA, LAST, INDEX, DISP].into_iter().filter(|s| !taken.contains(s));
        let slots: Vec<_> = (operands.iter())
            .map(|operand| slot(operand).or_else(|| free.next()).expect("too many operands"))
            .collect();
        let tied = reuses.or(merged.then_some(0)).map(|index| slots[index]);
        Self { family, vex, memory, slots, tied }
    }

    /// In the order of their rows: memory follows a register, and VEX follows both.
    fn all(family: &'a Family) -> Vec<Self> {
        let has = |place| family.operands.iter().any(|operand| operand.place == place);
        let memories: &[bool] = if has("rm") { &[false, true] } else { &[has("m")] };
        let vexes: &[bool] =
            if family.vex == Vex::IfAvx { &[false, true] } else { &[family.vex == Vex::Always] };
        let with = |&vex| memories.iter().map(move |&memory| Self::new(family, vex, memory));
        vexes.iter().flat_map(with).collect()
    }

    fn operands(&self) -> impl DoubleEndedIterator<Item = (Operand, usize)> {
        self.family.operands.iter().copied().zip(self.slots.iter().copied())
    }

    fn slot_of(&self, place: &str) -> Option<usize> {
        self.operands().find(|(operand, _)| operand.place == place).map(|(_, slot)| slot)
    }

    /// The library's `Row`, which is what the allocator is told.
    fn row(&self) -> String {
        let (mut registers, mut defs, mut floats, mut constraints) = (0u8, 0u8, 0u8, Vec::new());
        for (operand, slot) in self.operands().filter(|(operand, _)| !operand.is_number()) {
            if operand.is_address(self.memory) {
                registers |= 1 << BASE | 1 << INDEX;
                continue;
            }
            let held = 1 << slot | u8::from(operand.role == Role::Reuse) << LAST;
            registers |= held;
            defs |= u8::from(operand.role != Role::Use) << slot;
            floats |= if matches!(operand.width, 'x' | 'v') { held } else { 0 };
            constraints.extend(operand.fixed().map(|n| format!("({slot}, Constraint::Only({n}))")));
        }
        constraints.extend(self.tied.map(|slot| format!("({slot}, Constraint::Reuse)")));
        format!(
            "Row {{ name: {:?}, registers: {registers}, defs: {defs}, floats: {floats}, label: {:?}, \
             constraints: &[{}], sets_flags: {}, ..VARIABLE_LENGTH }}",
            self.family.name,
            self.slot_of("rel"),
            constraints.join(", "),
            self.family.sets_flags,
        )
    }

    /// The library's `Shape`, which is what the encoder and the printer are told.
    fn shape(&self) -> String {
        let has = |place| self.slot_of(place).is_some();
        let place = match () {
            _ if self.memory => "Memory",
            _ if has("r") || has("rm") => "Register",
            _ if has("op") => "Opcode",
            _ => "Nowhere",
        };
        let endings = [
            ("ib", "Byte"),
            ("iw", "Word"),
            ("iz", "Sized"),
            ("iq", "Quad"),
            ("is4", "Register"),
            ("rel", "Label"),
        ];
        let ending = endings.iter().find(|(place, _)| has(place)).map_or("None", |pair| pair.1);
        let shown = self.operands().rev().filter_map(|(operand, slot)| match operand.place {
            "reg" => Some("Shown::Reg".to_owned()),
            "r" | "m" | "rm" | "op" => Some("Shown::Rm".to_owned()),
            "vvvv" | "is4" if self.vex => {
                let widths = join([2, 3], ", ", |size| width(operand.width, size));
                Some(format!("Shown::Register({slot}, [{widths}])"))
            }
            "cl" | "xmm0" => Some(format!("Shown::Fixed({:?})", operand.place)),
            "ib" | "iw" | "iz" | "iq" | "rel" => Some("Shown::Number".to_owned()),
            _ => None,
        });
        format!(
            "Shape {{ members: &{}_MEMBERS, vex: {}, prefixes_v: {}, place: Place::{place}, vvvv: {:?}, \
             tied: {:?}, conditional: {}, ending: Ending::{ending}, shown: &[{}] }}",
            self.family.name.to_uppercase(),
            self.vex,
            self.vex && self.family.vex == Vex::IfAvx,
            self.slot_of("vvvv").filter(|_| self.vex).map(|slot| slot as u8),
            self.tied.map(|slot| slot as u8),
            has("cc"),
            shown.collect::<Vec<_>>().join(", "),
        )
    }

    /// An expression for the instruction. Operand `n` is in `x{n}`, and any old value in `old`.
    fn inst(&self, op: usize) -> String {
        let mut args = ["NONE"; 7].map(str::to_owned);
        args[FORM] = "form".to_owned();
        for (nth, (operand, slot)) in self.operands().enumerate() {
            args[slot] = format!("x{nth}");
            if operand.is_address(self.memory) {
                args[BASE] = format!("x{nth}.base");
                args[INDEX] = format!("x{nth}.index");
                args[DISP] = format!("x{nth}.disp");
                args[FORM] = format!("form | x{nth}.form()");
            } else if operand.place == "iq" {
                args[DISP] = "low".to_owned();
            } else if operand.role == Role::Reuse {
                args[LAST] = "old".to_owned();
            }
        }
        format!("Inst {{ op: {op}, args: [{}] }}", args.join(", "))
    }
}

/// An argument of a family's constructors.
#[derive(Default)]
struct Parameter {
    name: String,
    /// Its type in the function that takes every argument, and in the constructor for expansions.
    /// If the second is empty, the constructor passes `implied`.
    whole: String,
    rust: String,
    implied: String,
    /// Its type in the ISLE term, if that takes it, and what the term passes.
    isle: String,
    passed: String,
}

impl Parameter {
    fn new(name: &str, [whole, rust, isle]: [&str; 3], passed: &str) -> Self {
        let [name, whole, rust, isle] = [name, whole, rust, isle].map(str::to_owned);
        Self { passed: passed.replace('$', &name), name, whole, rust, isle, ..Self::default() }
    }

    fn implied(self, implied: impl ToString) -> Self {
        Self { rust: String::new(), implied: implied.to_string(), ..self }
    }
}

fn parameters(family: &Family) -> Vec<Parameter> {
    const NUMBER: &str = "impl Into<i32>";
    let mut all = Vec::new();
    if family.vex == Vex::IfAvx {
        let has_avx = "self.target.has(Feature::Avx)";
        all.push(Parameter::new("avx", ["bool", "bool", ""], has_avx));
    }
    if !family.choice.is_empty() {
        all.push(Parameter::new("member", ["i32", family.choice, family.choice], "*$ as i32"));
    }
    let operands = || family.operands.iter().enumerate().map(|(n, it)| (format!("x{n}"), it));
    for (name, _) in operands().filter(|(_, operand)| operand.place == "cc") {
        all.push(Parameter::new(&name, ["i32", NUMBER, "Cc"], "*$ as i32"));
    }
    if family.is_sized() {
        all.push(Parameter::new("size", ["Size", "Size", "Type"], "Size::of($)"));
    }
    let mut result = "def.0";
    for (name, operand) in operands().filter(|(_, operand)| operand.place != "cc") {
        let number = |name| Parameter::new(name, ["i32", NUMBER, "i64"], "self.immediate($)");
        if operand.place == "iq" {
            all.push(number("low"));
        }
        let parameter = match operand.place {
            "m" => Parameter::new(&name, ["Address"; 3], "$"),
            "rm" => Parameter::new(&name, ["Rm", "impl Into<Rm>", "Rm"], "$"),
            "rel" => Parameter::new(&name, ["i32", NUMBER, ""], "0"),
            _ if operand.is_number() => number(&name),
            _ if operand.role == Role::Use => Parameter::new(&name, ["i32", NUMBER, "Reg"], "$.0"),
            _ => {
                let passed = std::mem::replace(&mut result, "self.temporary().0");
                Parameter::new(&name, ["i32", NUMBER, ""], passed)
            }
        };
        all.push(match operand.fixed() {
            Some(register) => parameter.implied(register),
            None => parameter,
        });
        if operand.role == Role::Reuse {
            all.push(Parameter::new("old", ["i32", "", "Reg"], "$.0").implied(name));
        }
    }
    all
}

/// The function that takes every argument and chooses the row, and the constructor for expansions,
/// whose registers have been allocated.
fn constructors(out: &mut String, variants: &[Variant], first: usize) {
    let family = variants[0].family;
    let (name, all) = (family.name, parameters(family));
    let rm = family.operands.iter().position(|operand| operand.place == "rm");
    let of_kind = |start: usize| match rm {
        Some(nth) => format!(
            "match x{nth} {{ Rm::Register(x{nth}) => {}, Rm::Memory(x{nth}) => {} }}",
            variants[start].inst(first + start),
            variants[start + 1].inst(first + start + 1),
        ),
        None => variants[start].inst(first + start),
    };
    let body = match family.vex {
        Vex::IfAvx => {
            format!("if avx {{ {} }} else {{ {} }}", of_kind(variants.len() / 2), of_kind(0))
        }
        _ => of_kind(0),
    };
    line!(out, "pub(crate) const {}: u16 = {first};", name.to_uppercase());
    line!(
        out,
        "#[inline] pub(crate) fn whole_{name}({}) -> Inst {{ let form = form({}, {}); {body} }}",
        join(&all, ", ", |p| format!("{}: {}", p.name, p.whole)),
        if family.choice.is_empty() { "0" } else { "member" },
        if family.is_sized() { "size" } else { "Q" },
    );
    let given = || all.iter().filter(|p| !p.rust.is_empty());
    line!(
        out,
        "#[inline] pub(crate) fn {name}({}) -> Inst {{ {} whole_{name}({}) }}",
        join(given(), ", ", |p| format!("{}: {}", p.name, p.rust)),
        join(given(), "", |p| format!("let {0}: {1} = {0}.into(); ", p.name, p.whole)),
        join(&all, ", ", |p| if p.rust.is_empty() { &p.implied } else { &p.name }.clone()),
    );
}

/// The ISLE term, which makes the registers that are written and returns the first.
fn term(out: &mut Appended, family: &Family) {
    let (name, all) = (family.name, parameters(family));
    let given = || all.iter().filter(|p| !p.isle.is_empty());
    let types = join(given(), " ", |p| p.isle.clone());
    line!(out.isle, "(decl x64_{name} ({types}) Reg) (extern constructor x64_{name} x64_{name})");
    let writes = family.operands.iter().any(|operand| operand.role != Role::Use);
    let accessed = all.iter().find(|p| p.isle == "Rm" || p.isle == "Address");
    line!(
        out.terms,
        "#[inline] fn x64_{name}(&mut self, {}) -> Reg {{ let def = {}; let inst = whole_{name}({}); \
         self.push(inst); {} def }}",
        join(given(), ", ", |p| {
            format!("{}: {}{}", p.name, if p.passed.starts_with('*') { "&" } else { "" }, p.isle)
        }),
        if writes { "self.temporary()" } else { "Reg::NONE" },
        join(&all, ", ", |p| p.passed.clone()),
        accessed.map_or(String::new(), |p| format!("self.accessed({}.into());", p.name)),
    );
}

fn declare_enum(out: &mut Appended, name: &str, variants: &[&str]) {
    line!(out.isle, "(type {name} extern (enum {}))", variants.join(" "));
    out.rust += &choice(name, variants.join(", "));
}

/// Each member's encoding at each size. Sizes that are encoded alike share one.
fn members<'a>(out: &mut String, family: &'a Family, known: &mut HashMap<&'a str, usize>) {
    let mut reference = |encoding: &'a Option<String>| {
        let Some(encoding) = encoding else { return "None".to_owned() };
        let count = known.len();
        let number = *known.entry(encoding).or_insert(count);
        if number == count {
            line!(out, "static E{number}: Encoding = {encoding};");
        }
        format!("Some(&E{number})")
    };
    let all: Vec<_> =
        family.members.iter().flat_map(|m| &m.encodings).map(&mut reference).collect();
    let name = family.name.to_uppercase();
    line!(out, "static {name}_MEMBERS: [Option<&Encoding>; {}] = [{}];", all.len(), all.join(", "));
}

/// Everything for `families`, whose rows start at the number `first`.
pub fn rows(families: &[Family], first: usize) -> Appended {
    let mut out = Appended::default();
    let (mut shapes, mut enums, mut encodings) = (Vec::new(), HashMap::new(), HashMap::new());
    declare_enum(&mut out, "Cc", &CONDITIONS.split(' ').collect::<Vec<_>>());
    for family in families {
        let names: Vec<_> = family.members.iter().map(|member| &member.name[..]).collect();
        match enums.insert(family.choice, names.clone()) {
            _ if family.choice.is_empty() => {}
            None => declare_enum(&mut out, family.choice, &names),
            Some(before) => assert_eq!(before, names, "{} has other members", family.name),
        }
        let variants = Variant::all(family);
        members(&mut out.rust, family, &mut encodings);
        constructors(&mut out.rust, &variants, first + shapes.len());
        term(&mut out, family);
        out.rows.extend(variants.iter().map(Variant::row));
        shapes.extend(variants.iter().map(Variant::shape));
    }
    line!(out.rust, "pub(super) const FIRST_REAL: u16 = {first};");
    line!(out.rust, "pub(super) static SHAPES: [Shape; {}] = [", shapes.len());
    line!(out.rust, "{}];", shapes.join(",\n"));
    out
}
