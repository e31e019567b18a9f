//! Prints modules as text that the CLIF reader reads back.

use super::{Alias, Binding, Data, Hook, Import, Linkage, Module, Reference, Visibility};
use crate::ir::Name;
use std::fmt::{self, Display, Formatter, Write, from_fn};

impl Linkage {
    pub(crate) const NAMES: [(Self, &'static str); 3] =
        [(Self::Local, "local"), (Self::Weak, "weak"), (Self::Common, "common")];
}

impl Visibility {
    pub(crate) const NAMES: [(Self, &'static str); 2] =
        [(Self::Hidden, "hidden"), (Self::Protected, "protected")];
}

impl Reference {
    /// Each word, with the size of its field and whether it is relative.
    pub(crate) const KINDS: [((u8, bool), &'static str); 3] =
        [((8, false), "address"), ((4, true), "distance32"), ((8, true), "distance64")];
}

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut head = String::new();
        self.write_items(&mut head)?;
        f.write_str(&head)?;
        for (index, (func, binding)) in self.functions.iter().enumerate() {
            if index > 0 || !head.is_empty() {
                writeln!(f)?;
            }
            if *binding != Binding::default() {
                writeln!(f, "bind {}{}", Name(&func.name), words(binding))?;
            }
            writeln!(f, "{}", func.to_string().trim_end())?;
        }
        Ok(())
    }
}

impl Module {
    /// Everything but the functions.
    fn write_items(&self, f: &mut String) -> fmt::Result {
        if let Some(triple) = &self.triple {
            writeln!(f, "triple {}", string(triple.as_bytes()))?;
        }
        for &Import { ref name, weak, visibility, thread_local } in &self.imports {
            let (weak, tls) = (switch(weak, "weak"), switch(thread_local, "tls"));
            let visibility = named(&Visibility::NAMES, visibility);
            writeln!(f, "import {}{weak}{visibility}{tls}", Name(name))?;
        }
        self.data.iter().try_for_each(|(data, binding)| write_data(f, data, binding))?;
        for (Alias { name, target, offset, size }, binding) in &self.aliases {
            let (name, target) = (Name(name), place(target, *offset));
            writeln!(f, "alias {name}{} = {target}, size {size}", words(binding))?;
        }
        for (word, hooks) in
            [("constructor", &self.constructors), ("destructor", &self.destructors)]
        {
            for Hook { priority, function } in hooks {
                writeln!(f, "{word} {}, priority {priority}", Name(function))?;
            }
        }
        Ok(())
    }
}

fn write_data(f: &mut String, data: &Data, binding: &Binding) -> fmt::Result {
    const BYTES_IN_A_LINE: usize = 32;
    let &Data { size, align, .. } = data;
    let (writable, tls) = (switch(data.writable, "writable"), switch(data.thread_local, "tls"));
    let (name, binding) = (Name(&data.name), words(binding));
    write!(f, "data {name}{binding} ={writable}{tls} size {size}, align {align} {{")?;
    for line in data.bytes.chunks(BYTES_IN_A_LINE) {
        write!(f, "\n    {}", string(line))?;
    }
    for &Reference { offset, ref symbol, addend, bytes, relative } in &data.references {
        let kind = named(&Reference::KINDS, (bytes, relative));
        write!(f, "\n    {offset}:{kind} {}", place(symbol, addend))?;
    }
    f.write_str(if data.bytes.is_empty() && data.references.is_empty() { "}\n" } else { "\n}\n" })
}

/// What differs from the default, each word after a space.
fn words(binding: &Binding) -> impl Display {
    from_fn(move |f| {
        named(&Linkage::NAMES, binding.linkage).fmt(f)?;
        named(&Visibility::NAMES, binding.visibility).fmt(f)?;
        for (word, name) in [("section", &binding.section), ("comdat", &binding.comdat)] {
            name.iter().try_for_each(|name| write!(f, " {word} {}", string(name.as_bytes())))?;
        }
        switch(binding.retain, "retain").fmt(f)
    })
}

fn switch(on: bool, word: &str) -> impl Display {
    from_fn(move |f| if on { write!(f, " {word}") } else { Ok(()) })
}

fn named<T: PartialEq>(names: &[(T, &'static str)], value: T) -> impl Display + use<T> {
    let word = names.iter().find(|row| row.0 == value).map(|row| row.1);
    switch(word.is_some(), word.unwrap_or_default())
}

fn place(name: &str, offset: i64) -> impl Display {
    from_fn(move |f| match offset {
        0 => Name(name).fmt(f),
        _ => write!(f, "{}{offset:+}", Name(name)),
    })
}

fn string(bytes: &[u8]) -> impl Display {
    from_fn(move |f| {
        f.write_char('"')?;
        for &byte in bytes {
            match byte {
                b' '..=b'~' if !b"\"\\".contains(&byte) => f.write_char(byte.into())?,
                _ => write!(f, "\\{byte:02x}")?,
            }
        }
        f.write_char('"')
    })
}
