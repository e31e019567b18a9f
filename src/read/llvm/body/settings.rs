//! What a definition's attributes ask of its code.

use crate::ir::{Attributes, FramePointer, Inline};
use crate::read::llvm::attributes::{Attribute, Setting, alignment, refusal};
use crate::read::llvm::symbols::{Header, SymbolId};
use crate::read::llvm::{Parser, unsupported};
use crate::{Error, Result};

const STACK_ALIGNMENT: u64 = 16;
const PAGE: u32 = 4096;

pub(super) struct Settings {
    pub attributes: Attributes,
    pub allows_tail_calls: bool,
    /// The frame is guarded if it has a slot of at least so many bytes.
    pub protected_size: Option<u32>,
}

impl Settings {
    pub fn of<'a>(p: &Parser<'a>, id: SymbolId, header: &Header<'a>) -> Result<Self> {
        let (mut align, mut protected_size) = (0, None);
        let inline = if p.symbols[id].may_differ { Inline::Never } else { Inline::Small };
        let mut own = Attributes { inline, ..Attributes::default() };
        let mut values = [None; Setting::COUNT];
        for attribute in p.metadata.defaults.iter().chain(p.expanded(&header.attributes)) {
            match *attribute {
                Attribute::Setting(setting, value) => values[setting as usize] = Some(value),
                Attribute::Align(bytes) => align = alignment(bytes)?,
                Attribute::Sme(sme) => sme.add_to_body(&mut own),
                Attribute::Inlining(wish) if own.inline != Inline::Never => own.inline = wish,
                Attribute::Protect(least) => protected_size = Some(least),
                Attribute::AlignStack(bytes) if bytes > STACK_ALIGNMENT => {
                    return Err(unsupported("a function with `alignstack` above 16"));
                }
                Attribute::Refused(name) | Attribute::RefusedInBody(name) => {
                    return Err(refusal(name));
                }
                _ => {}
            }
        }
        // LLVM's inliner has had its turn. More copies would add many bytes and save little time.
        if p.symbols[id].optimised && own.inline == Inline::Small {
            own.inline = Inline::Never;
        }
        let value = |setting: Setting| values[setting as usize];
        let frame_pointer = match value(Setting::FramePointer) {
            None | Some("none") => FramePointer::Optional,
            Some("non-leaf" | "non-leaf-no-reserve") => FramePointer::NonLeaf,
            Some(_) => FramePointer::Always,
        };
        let interval = value(Setting::ProbeSize).map_or(Ok(PAGE), str::parse);
        let interval =
            interval.map_err(|_| Error::invalid("\"stack-probe-size\" must be a number"))?;
        own.kernel.max_group_size =
            value(Setting::GroupSize).map(super::kernels::max_group_size).transpose()?;
        let attributes = Attributes {
            cpu: value(Setting::Cpu).map(Into::into),
            features: features(value).map(Into::into),
            frame_pointer,
            probe_interval: value(Setting::ProbeStack)
                .map(|_| interval.max(STACK_ALIGNMENT as u32)),
            align,
            ..own
        };
        let allows_tail_calls = value(Setting::NoTailCalls) != Some("true");
        Ok(Self { attributes, allows_tail_calls, protected_size })
    }
}

/// The function's features, with those that protect its branches.
fn features<'a>(value: impl Fn(Setting) -> Option<&'a str>) -> Option<String> {
    let signs = value(Setting::SignReturn).filter(|&scope| scope != "none");
    let protections = [
        (value(Setting::BranchTargets).is_some_and(|on| on != "false"), "+use_bti"),
        (signs.is_some(), "+sign_return_address"),
        (signs == Some("all"), "+sign_return_address_all"),
        (signs.and(value(Setting::SigningKey)) == Some("b_key"), "+sign_return_address_with_bkey"),
    ];
    let protections = protections.into_iter().filter(|row| row.0).map(|row| row.1);
    let all: Vec<_> = value(Setting::Features).into_iter().chain(protections).collect();
    Some(all.join(",")).filter(|list| !list.is_empty())
}
