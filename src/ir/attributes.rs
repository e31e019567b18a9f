//! What one function asks of the backend, beyond the target and the options.

use super::keywords::keywords;
use super::name::quoted;
use super::{KernelAttributes, Symbol};
use std::fmt;

keywords! {
    /// When a function keeps a frame pointer that it has no need of itself.
    #[derive(Default)]
    FramePointer {
        #[default]
        Optional "optional",
        NonLeaf "non_leaf",
        Always "always",
    }
}

keywords! {
    /// Whether a function may be copied into callers in its own [`Module`](super::Module).
    #[derive(Default)]
    #[non_exhaustive]
    Inline {
        /// No, as for CLIF and the builder unless you ask.
        #[default]
        Never "never",
        /// At `-O2`, if it is small. This is what LLVM IR's functions have.
        Small "small",
        /// Wherever that is possible.
        Always "always",
    }
}

impl super::Builder {
    /// Says whether the function may be inlined.
    pub fn set_inline(&mut self, inline: Inline) {
        self.func.attributes.inline = inline;
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Attributes {
    pub inline: Inline,
    /// LLVM's names, which add to the target's. Those that the target does not know are ignored.
    pub cpu: Option<Symbol>,
    pub features: Option<Symbol>,
    pub frame_pointer: FramePointer,
    /// Probes at least this often, whatever the options say.
    pub probe_interval: Option<u32>,
    /// Of the function's first instruction; zero for the target's own.
    pub align: u32,
    /// SME: whether its body is in streaming mode whatever its signature says, and what state it owns.
    pub locally_streaming: bool,
    pub new_za: bool,
    pub new_zt0: bool,
    pub kernel: KernelAttributes,
}

impl fmt::Display for Attributes {
    /// As declarations, a line each.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pointer = Some(self.frame_pointer).filter(|&kept| kept != FramePointer::Optional);
        [
            ("inline", (self.inline != Inline::Never).then(|| self.inline.to_string())),
            ("cpu", self.cpu.as_ref().map(|name| quoted(name).to_string())),
            ("features", self.features.as_ref().map(|list| quoted(list).to_string())),
            ("frame_pointer", pointer.map(|kept| kept.to_string())),
            ("probe_interval", self.probe_interval.map(|bytes| bytes.to_string())),
            ("align", (self.align > 0).then(|| self.align.to_string())),
        ]
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)))
        .try_for_each(|(name, value)| writeln!(f, "    {name} = {value}"))?;
        self.kernel.fmt(f)?;
        let switches = [
            ("locally_streaming", self.locally_streaming),
            ("new_za", self.new_za),
            ("new_zt0", self.new_zt0),
        ];
        switches
            .iter()
            .filter(|switch| switch.1)
            .try_for_each(|(name, _)| writeln!(f, "    {name}"))
    }
}
