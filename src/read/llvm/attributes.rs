//! Attributes of functions, calls and parameters. Those that only help an optimiser are skipped.

use super::Parser;
use super::sme::Sme;
use super::types::Ty;
use crate::ir::{CallConv, Extension, Inline};
use crate::{Error, Result, limits};
use smallvec::SmallVec;
use std::borrow::Cow;

/// An attribute that bears on the code.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Attribute<'a> {
    Extend(Extension),
    ByValue(Ty),
    ByReference(Ty),
    Element(Ty),
    StructReturn,
    Align(u64),
    AlignStack(u64),
    ReturnsTwice,
    Cold,
    Inlining(Inline),
    /// Guards the frame if it has a slot of at least so many bytes.
    Protect(u32),
    Sme(Sme),
    /// `#0`
    Group(u32),
    /// `"key"="value"`
    Setting(Setting, &'a str),
    /// Neither a definition nor a call can honour it.
    Refused(&'a str),
    /// A definition cannot honour it, but it means nothing to callers.
    RefusedInBody(&'a str),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Setting {
    Cpu,
    Features,
    FramePointer,
    ProbeStack,
    ProbeSize,
    NoTailCalls,
    GroupSize,
    BranchTargets,
    SignReturn,
    SigningKey,
}

impl Setting {
    pub const COUNT: usize = Self::SigningKey as usize + 1;
}

pub(super) type Attributes<'a> = SmallVec<[Attribute<'a>; 2]>;

/// What to do with a keyword.
enum Keyword<'a> {
    Skip,
    Keep(Attribute<'a>),
    Number(fn(u64) -> Attribute<'a>),
    Typed(fn(Ty) -> Attribute<'a>),
}

#[rustfmt::skip]
fn keyword(word: &str) -> Option<Keyword<'_>> {
    use Attribute::*;
    Some(match word {
        "noundef" | "nonnull" | "captures" | "dereferenceable" | "readonly" | "range" | "noalias"
        | "nocapture" | "writeonly" | "readnone" | "dereferenceable_or_null" | "immarg"
        | "initializes" | "returned" | "allocalign" | "allocptr" | "dead_on_return"
        | "dead_on_unwind" | "inreg" | "nofpclass" | "nofree" | "noext"
        | "writable" | "allockind" | "allocsize" | "argmemonly" | "builtin"
        | "convergent" | "coro_elide_safe" | "coro_only_destroy_when_complete"
        | "denormal_fpenv" | "disable_sanitizer_instrumentation" | "flatten" | "hot"
        | "inaccessiblemem_or_argmemonly" | "inaccessiblememonly" | "inlinehint" | "jumptable"
        | "memory" | "minsize" | "mustprogress" | "nobuiltin" | "nocallback" | "nocf_check"
        | "nocreateundeforpoison" | "nodivergencesource" | "noduplicate" | "noimplicitfloat"
        | "nomerge" | "nonlazybind" | "nooutline" | "noprofile" | "norecurse"
        | "noredzone" | "noreturn" | "nosanitize_bounds" | "nosanitize_coverage" | "nosync"
        | "nounwind" | "null_pointer_is_valid" | "optdebug" | "optforfuzzing"
        | "optsize" | "sanitize_address" | "sanitize_alloc_token" | "sanitize_hwaddress"
        | "sanitize_memory" | "sanitize_numerical_stability" | "sanitize_realtime"
        | "sanitize_realtime_blocking" | "sanitize_thread" | "sanitize_type" | "skipprofile"
        | "speculatable" | "uwtable" | "vscale_range" | "willreturn" => Keyword::Skip,

        "zeroext" => Keyword::Keep(Extend(Extension::Zero)),
        "signext" => Keyword::Keep(Extend(Extension::Sign)),
        "sret" => Keyword::Keep(StructReturn),
        "byval" => Keyword::Typed(ByValue),
        "byref" => Keyword::Typed(ByReference),
        "elementtype" => Keyword::Typed(Element),
        "align" => Keyword::Number(Align),
        "alignstack" => Keyword::Number(AlignStack),
        "returns_twice" => Keyword::Keep(ReturnsTwice),
        "alwaysinline" => Keyword::Keep(Inlining(Inline::Always)),
        "noinline" | "optnone" => Keyword::Keep(Inlining(Inline::Never)),
        "cold" => Keyword::Keep(Cold),
        "ssp" => Keyword::Keep(Protect(8)),
        "sspstrong" => Keyword::Keep(Protect(1)),
        "sspreq" => Keyword::Keep(Protect(0)),

        "nest" | "inalloca" | "preallocated" | "swiftself" | "swifterror" | "swiftasync"
        | "hybrid_patchable" => Keyword::Keep(Refused(word)),
        "naked" | "strictfp" | "safestack" | "shadowcallstack" | "sanitize_memtag"
        | "speculative_load_hardening" | "presplitcoroutine" | "fn_ret_thunk_extern" => {
            Keyword::Keep(RefusedInBody(word))
        }
        _ => return None,
    })
}

/// The meaning of `"key"="value"`, if it has one here.
#[rustfmt::skip]
fn string_attribute<'a>(key: &'a str, value: &'a str) -> Option<Attribute<'a>> {
    let is_off = matches!(value, "false" | "0" | "none" | "skip" | "xray-never");
    let setting = match key {
        "target-cpu" => Setting::Cpu,
        "target-features" => Setting::Features,
        "frame-pointer" => Setting::FramePointer,
        "probe-stack" => Setting::ProbeStack,
        "stack-probe-size" => Setting::ProbeSize,
        "disable-tail-calls" => Setting::NoTailCalls,
        "amdgpu-flat-work-group-size" => Setting::GroupSize,
        "branch-target-enforcement" => Setting::BranchTargets,
        "sign-return-address" => Setting::SignReturn,
        "sign-return-address-key" => Setting::SigningKey,
        _ if is_off => return None,

        "use-soft-float" | "aarch64_za_state_agnostic" => return Some(Attribute::Refused(key)),
        "branch-protection-pauth-lr" | "fentry-call" | "function-instrument" | "hw-shadow-stack"
        | "instrument-function-entry" | "instrument-function-entry-inlined"
        | "instrument-function-exit" | "instrument-function-exit-inlined" | "interrupt"
        | "no_caller_saved_registers" | "patchable-function" | "patchable-function-entry"
        | "patchable-function-prefix" | "ptrauth-returns" | "split-stack"
        | "xray-instruction-threshold" | "zero-call-used-regs" => {
            return Some(Attribute::RefusedInBody(key));
        }
        _ => return Sme::from_key(key).map(Attribute::Sme),
    };
    Some(Attribute::Setting(setting, value))
}

/// The conventions that are told apart, by number and by name.
pub(super) const CONVENTIONS: [(u32, &str); 6] = [
    (0, "ccc"),
    (8, "fastcc"),
    (9, "coldcc"),
    (13, "anyregcc"),
    (18, "tailcc"),
    (91, "amdgpu_kernel"),
];

/// The IR's convention for one of LLVM's, as [`Parser::convention`] gives it.
pub(super) fn call_conv(name: &str) -> Result<CallConv> {
    match name {
        "ccc" | "fastcc" | "coldcc" => Ok(CallConv::Llvm),
        "tailcc" => Ok(CallConv::Tail),
        _ => Err(Error::unsupported(format!("the calling convention `{name}` is not supported"))
            .help("use ccc, fastcc, coldcc or tailcc")),
    }
}

pub(super) fn refusal(name: &str) -> Error {
    Error::unsupported(format!("the attribute `{name}` is not supported"))
}

/// How a parameter or a result is passed.
#[derive(Clone, Copy, Default)]
pub(super) struct Passing<'a> {
    pub extension: Option<Extension>,
    pub by_value: Option<Ty>,
    pub by_reference: Option<Ty>,
    pub element: Option<Ty>,
    pub struct_return: bool,
    pub align: Option<u32>,
    pub stack_align: Option<u32>,
    pub refused: Option<&'a str>,
}

impl Passing<'_> {
    /// What a call says, with what only the callee's declaration says.
    pub fn or(self, declared: &Self) -> Self {
        Self {
            extension: self.extension.or(declared.extension),
            by_value: self.by_value.or(declared.by_value),
            by_reference: self.by_reference,
            element: self.element,
            struct_return: self.struct_return || declared.struct_return,
            align: self.align.or(declared.align),
            stack_align: self.stack_align.or(declared.stack_align),
            refused: self.refused.or(declared.refused),
        }
    }
}

/// An alignment that memory is to be given.
pub(super) fn alignment(align: u64) -> Result<u32> {
    if !align.is_power_of_two() {
        return Err(Error::invalid(format!("the alignment {align} is not a power of two")));
    }
    limits::ALIGNMENT.check(align)?;
    Ok(align as u32)
}

impl<'a> Parser<'a> {
    /// The name of the calling convention, which is `ccc` if none is next.
    pub fn convention(&mut self) -> Result<Cow<'a, str>> {
        const FAMILIES: [&str; 8] =
            ["amdgpu_", "aarch64_", "arm_", "riscv_", "ptx_", "spir_", "cheriot_", "m68k_"];
        let word = self.text.peek_word();
        let number = match word.strip_prefix("cc") {
            Some("") => {
                self.text.word();
                self.text.number()?
            }
            Some(digits) if digits != "c" => self.text.eat_number(2, Some).unwrap_or(0),
            _ if word.ends_with("cc")
                || word.len() > 9 && FAMILIES.iter().any(|family| word.starts_with(family)) =>
            {
                self.text.word();
                if self.text.peek(0) == b'(' {
                    self.text.skip_group()?;
                }
                return Ok(word.into());
            }
            _ => 0,
        };
        let known = CONVENTIONS.iter().find(|row| u64::from(row.0) == number);
        Ok(known.map_or_else(|| format!("cc {number}").into(), |row| row.1.into()))
    }

    /// The next attribute that matters, or none at the end of a run of them.
    fn attribute(&mut self) -> Result<Option<Attribute<'a>>> {
        loop {
            let found = match self.text.peek(0) {
                b'#' => {
                    let group = self.text.eat_number(1, |number| u32::try_from(number).ok());
                    return Ok(group.map(Attribute::Group));
                }
                b'"' => {
                    let key = self.text.raw_string()?;
                    let value = if self.text.eat(b'=') { self.text.raw_string()? } else { "" };
                    string_attribute(key, value)
                }
                b'a'..=b'z' => match self.text.eat_with(keyword) {
                    Some(keyword) => self.keyword_attribute(keyword)?,
                    None => return Ok(None),
                },
                _ => return Ok(None),
            };
            if found.is_some() {
                return Ok(found);
            }
        }
    }

    fn keyword_attribute(&mut self, keyword: Keyword<'a>) -> Result<Option<Attribute<'a>>> {
        let enclosed = self.text.peek(0) == b'(';
        let attribute = match keyword {
            Keyword::Number(make) if enclosed => {
                return Ok(Some(make(self.text.enclosed_number()?)));
            }
            Keyword::Number(make) => {
                self.text.eat(b'=');
                return Ok(Some(make(self.text.number()?)));
            }
            Keyword::Typed(make) => {
                self.text
                    .expect(b'(')
                    .map_err(|error| error.help("write its type, as in `byval(i64)`"))?;
                let ty = self.ty()?;
                self.text.expect(b')')?;
                return Ok(Some(make(ty)));
            }
            Keyword::Skip => None,
            Keyword::Keep(attribute) => Some(attribute),
        };
        if enclosed {
            self.text.skip_group()?;
        }
        Ok(attribute)
    }

    /// Adds the attributes that are next to `list`.
    pub fn attributes(&mut self, list: &mut Attributes<'a>) -> Result<()> {
        while let Some(attribute) = self.attribute()? {
            list.push(attribute);
            limits::ATTRIBUTES.check(list.len())?;
        }
        Ok(())
    }

    /// The attributes of a parameter or a result.
    pub fn passing(&mut self) -> Result<Passing<'a>> {
        let mut passing = Passing::default();
        let narrow = |align: u64| Some(u32::try_from(align).unwrap_or(1 << 31));
        while let Some(attribute) = self.attribute()? {
            match attribute {
                Attribute::Extend(extension) => passing.extension = Some(extension),
                Attribute::ByValue(ty) => passing.by_value = Some(ty),
                Attribute::ByReference(ty) => passing.by_reference = Some(ty),
                Attribute::Element(ty) => passing.element = Some(ty),
                Attribute::StructReturn => passing.struct_return = true,
                Attribute::Align(align) => passing.align = narrow(align),
                Attribute::AlignStack(align) => passing.stack_align = narrow(align),
                Attribute::Refused(name) => passing.refused = Some(name),
                _ => {}
            }
        }
        Ok(passing)
    }

    /// `attributes #0 = { ... }`, after its keyword.
    pub fn attribute_group(&mut self) -> Result<()> {
        let Some(Attribute::Group(number)) = self.attribute()? else {
            return Err(self.text.expected("a group's number, like `#0`"));
        };
        self.text.expect(b'=')?;
        self.text.expect(b'{')?;
        let mut list = self.groups.remove(&number).unwrap_or_default();
        self.attributes(&mut list)?;
        if !self.text.eat(b'}') {
            return Err(self.text.expected("a known attribute or `}`"));
        }
        self.groups.insert(number, list);
        Ok(())
    }

    /// `list`, with the members of each group in its place. A group with no definition is empty.
    pub fn expanded<'s>(
        &'s self,
        list: &'s [Attribute<'a>],
    ) -> impl Iterator<Item = &'s Attribute<'a>> {
        list.iter().flat_map(|attribute| match attribute {
            Attribute::Group(number) => self.groups.get(number).map_or(&[][..], |group| group),
            _ => std::slice::from_ref(attribute),
        })
    }
}
