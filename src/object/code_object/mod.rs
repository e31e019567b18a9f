//! A GPU's loadable code object. No linker follows, so every reference is settled here.

mod describe;
mod image;
mod write;

pub(super) use describe::directives;
pub(super) use write::write;

use super::layout::{Class, Layout, Place};
use crate::ir::{Binding, Name, Visibility};
use crate::{Code, Error, Result};

/// The runtime finds a kernel by its name, and starts it at a multiple of 256 bytes.
pub(super) fn admit(code: Code, binding: Binding) -> (Code, Binding) {
    if code.kernel.is_none() {
        return (code, binding);
    }
    (
        Code { align: 256, ..code },
        Binding { visibility: Visibility::Protected, ..Binding::default() },
    )
}

fn descriptor_name(kernel: &str) -> String {
    format!("{kernel}.kd")
}

/// Refuses what only a linker or a CPU's loader could give a meaning.
fn check(layout: &Layout) -> Result<()> {
    for symbol in &layout.symbols {
        let name = Name(symbol.name);
        if symbol.place == Place::Import {
            return Err(Error::undefined(name)
                .help("a code object is complete as it is, so define it in the same module"));
        }
        if symbol.class == Class::ThreadLocal {
            return Err(Error::unsupported(format!("{name} is thread-local, which a GPU lacks")));
        }
        let descriptor = descriptor_name(symbol.name);
        if symbol.class == Class::Function && layout.by_name.contains_key(&*descriptor) {
            return Err(Error::defined_twice(Name(&descriptor)));
        }
    }
    match layout.data.iter().any(|data| data.symbol.is_none()) {
        true => Err(Error::unsupported("a code object cannot have constructors or destructors")),
        false => Ok(()),
    }
}
