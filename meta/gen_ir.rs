//! Generates the `Opcode` enum, node constructors, builder methods and ISLE terms from the
//! opcode table.

use super::isle::Generated;
use super::opcodes::{Effect, IMMEDIATES, Opcode, VALUE_KINDS};
use super::{camel_case, join};

fn slot(kind: &str) -> Option<&'static str> {
    VALUE_KINDS.iter().find(|row| row.0 == kind).map(|row| row.1)
}

/// The Rust and ISLE type of a field, unless it is a list.
fn type_of(kind: &str) -> Option<&'static str> {
    match IMMEDIATES.iter().find(|row| row.0 == kind) {
        Some(row) => row.1,
        None => Some("Value"),
    }
}

impl Opcode {
    fn values(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.fields.iter().copied().filter(|field| slot(field.1).is_some())
    }

    /// Each field's name and type, if the instruction has no list.
    fn typed_fields(&self) -> Option<Vec<(&'static str, &'static str)>> {
        self.fields.iter().map(|&(name, kind)| Some((name, type_of(kind)?))).collect()
    }

    /// Whether constructors take the result's type, because it varies.
    fn takes_type(&self) -> bool {
        self.results
            .first()
            .is_some_and(|kind| slot(kind).is_some_and(|slot| !slot.contains("Fixed")))
    }

    /// The constructors' parameters: the result's type if it varies, then the fields.
    fn parameters(&self) -> Option<Vec<(&'static str, &'static str)>> {
        let ty = self.takes_type().then_some(("ty", "Type"));
        Some(ty.into_iter().chain(self.typed_fields()?).collect())
    }
}

fn declared(parameters: &[(&str, &str)]) -> String {
    join(parameters, ", ", |(name, ty)| format!("{name}: {ty}"))
}

/// The `Opcode` enum, its table, and a `Node` constructor for each row without a list.
pub fn opcodes(table: &[Opcode]) -> String {
    let mut out = String::new();
    line!(
        out,
        "#[derive(Clone, Copy, Debug, PartialEq, Eq)] #[repr(u16)] pub(crate) enum Opcode {{"
    );
    for op in table {
        line!(out, "#[doc = {:?}] {},", op.doc, camel_case(op.name));
    }
    line!(out, "}}\nstatic TABLE: [Info; {}] = [", table.len());
    for op in table {
        let fields = join(&op.fields, ", ", |(_, kind)| match slot(kind) {
            Some(slot) => format!("Field::Value({slot})"),
            None => format!("Field::{kind}"),
        });
        let slots: Vec<_> = op.fields.iter().filter_map(|(_, kind)| slot(kind)).collect();
        let controlling = slots.iter().position(|&slot| slot == "Slot::Controlling");
        let slots = slots.join(", ");
        line!(
            out,
            "Info {{ name: {:?}, fields: &[{fields}], slots: &[{slots}], controlling: {controlling:?}, \
             results: &[{}], types: &[{}], arity: {}, \
             shape: Shape::{}, effect: Effect::{:?}, commutative: {}, has_list: {} }},",
            op.name,
            join(&op.results, ", ", |kind| slot(kind).expect("a result is a value").into()),
            join(op.types.split_whitespace(), ", ", |ty| format!("Type::{ty}")),
            op.values().count(),
            op.shape,
            op.effect,
            op.commutative,
            op.fields
                .iter()
                .any(|field| matches!(field.1, "Arguments" | "Returned" | "Recorded" | "SiteCall")),
        );
    }
    line!(
        out,
        "];\nimpl Opcode {{ pub(crate) fn from_name(name: &str) -> Option<Self> {{ Some(match name {{"
    );
    for op in table.iter().filter(|op| !op.hidden) {
        line!(out, "{:?} => Self::{},", op.name, camel_case(op.name));
    }
    line!(out, "_ => return None }}) }} }}\n#[allow(dead_code)] impl Node {{");
    for op in table {
        let Some(parameters) = op.parameters() else { continue };
        let ty = match op.results.first() {
            _ if op.takes_type() => "ty".to_owned(),
            Some(&"ptr") => "Type::I64".to_owned(),
            Some(kind) => format!("Type::{}", kind.to_uppercase()),
            None => "Type::VOID".to_owned(),
        };
        let values = join(op.values(), ", ", |field| field.0.into());
        let immediates = op.fields.iter().filter(|field| slot(field.1).is_none());
        line!(
            out,
            "#[inline] pub(crate) fn {}({}) -> Self {{ Self::new(Opcode::{}, {ty}, [{values}]){} }}",
            op.name,
            declared(&parameters),
            camel_case(op.name),
            join(immediates, "", |field| format!(".with({})", field.0)),
        );
    }
    out + "}\n"
}

/// A `Builder` method for each row, but those with lists or float literals, which it has by hand.
pub fn builder(table: &[Opcode]) -> String {
    let mut out = "impl Builder {\n".to_owned();
    for op in table.iter().filter(|op| !op.hidden) {
        let by_hand = |field: &(_, &str)| matches!(field.1, "Ieee32" | "Ieee64" | "Lanes");
        if op.parameters().is_none() || op.fields.iter().any(by_hand) {
            continue;
        }
        let (mut inputs, mut body) = (String::new(), String::new());
        let shown_by = op.values().find(|field| field.1 == "T").map(|field| field.0);
        let controlling = match (shown_by, op.types) {
            (Some(name), _) => format!("self.type_of({name})"),
            (None, only) if !only.contains(' ') && only != "MASK" => format!("Type::{only}"),
            (None, _) => {
                inputs += ", ty: Type";
                "ty".to_owned()
            }
        };
        for &(name, kind) in &op.fields {
            let integer = op.types.contains('I') && (name == "amount" || kind == "T");
            if integer && shown_by.is_some_and(|first| first != name) {
                inputs += &format!(", {name}: impl Operand");
                let ty = if kind == "T" { &controlling } else { "Type::I32" };
                line!(body, "let {name} = {name}.value({ty}, self);");
            } else {
                inputs += &format!(", {name}: {}", type_of(kind).expect("there is no list"));
            }
        }
        let ty = op.takes_type().then(|| match op.results[0] {
            "T" => controlling.clone(),
            kind => format!("{}.result_type({controlling})", slot(kind).unwrap_or_default()),
        });
        let arguments = ty.into_iter().chain(op.fields.iter().map(|field| field.0.to_owned()));
        let node = format!("Node::{}({})", op.name, join(arguments, ", ", |text| text));
        let (output, tail) = match op.results.len() {
            0 => ("", format!("self.push({node});")),
            1 => ("-> Value", format!("self.push({node})")),
            _ => (
                "-> (Value, Value)",
                format!("let first = self.push({node}); (first, first.result(1))"),
            ),
        };
        line!(
            out,
            "#[doc = {:?}] pub fn {}(&mut self{inputs}) {output} {{ {body} {tail} }}",
            op.doc,
            op.name
        );
    }
    out + "}\n"
}

/// `text` if ISLE knows the type as an enum, and so passes it by reference.
fn if_enum<'a>(ty: &str, text: &'a str) -> &'a str {
    if matches!(ty, "IntCC" | "FloatCC" | "AtomicOp") { text } else { "" }
}

/// An ISLE term for each row, which matches it and, if `constructors`, also builds it.
pub fn terms(table: &[Opcode], constructors: bool) -> Generated {
    let (mut isle, mut rust) = (String::new(), String::new());
    line!(isle, "(type Opcode extern (enum {}))", join(table, " ", |op| camel_case(op.name)));
    for (kind, ty) in IMMEDIATES.iter().filter_map(|&(kind, ty)| Some((kind, ty?))) {
        let term = format!("{}_of", kind.to_lowercase());
        line!(isle, "(decl {term} ({ty}) Value) (extern extractor infallible {term} {term})");
        line!(
            rust,
            "#[inline] fn {term}(&mut self, value: Value) -> {ty} {{ self.func.node(value).get() }}"
        );
    }
    for op in table {
        let name = op.name;
        let ty = op.takes_type().then_some(("ty", "Type"));
        let fields = op.fields.iter().filter_map(|&(name, kind)| Some((name, type_of(kind)?)));
        let parameters: Vec<_> = ty.into_iter().chain(fields).collect();
        let operands = op.values().map(|field| field.0).chain(["_"; 3]).take(3);
        let immediates = op.fields.iter().filter(|f| slot(f.1).is_none() && type_of(f.1).is_some());
        line!(isle, "(decl {name} ({}) Value)", join(&parameters, " ", |p| p.1.into()));
        line!(
            isle,
            "(extractor ({name} {}) (and (node (Opcode.{}) {} {}) {}))",
            join(&parameters, " ", |p| p.0.into()),
            camel_case(name),
            ty.map_or("_", |ty| ty.0),
            join(operands, " ", str::to_owned),
            join(immediates, " ", |(name, kind)| format!("({}_of {name})", kind.to_lowercase())),
        );
        if constructors && op.parameters().is_some() && op.effect != Effect::Internal {
            line!(isle, "(extern constructor {name} build_{name})");
            line!(
                rust,
                "#[inline] fn build_{name}(&mut self, {}) -> Value {{ self.make(Node::{name}({})) }}",
                join(&parameters, ", ", |(name, ty)| format!("{name}: {}{ty}", if_enum(ty, "&"))),
                join(&parameters, ", ", |(name, ty)| format!("{}{name}", if_enum(ty, "*"))),
            );
        }
    }
    Generated { name: "(IR terms)", isle, rust }
}
