//! gdb's JIT interface: a list of object files in memory, and a function to call when it changes.

use super::{lock, unwind};
use crate::Code;
use crate::target::link::Link;
use crate::unwind::eh_frame;
use object::write::{Object, Symbol, SymbolSection};
use object::{BinaryFormat, Endianness, SectionKind, SymbolFlags, SymbolKind, SymbolScope};
use std::ptr::{self, null_mut};
use std::sync::Mutex;

/// gdb's `jit_code_entry`.
#[repr(C)]
struct Entry {
    next: *mut Entry,
    previous: *mut Entry,
    file: *const u8,
    len: u64,
}

/// gdb's `jit_descriptor`.
#[repr(C)]
struct Descriptor {
    version: u32,
    action: u32,
    relevant: *mut Entry,
    first: *mut Entry,
}

const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;

/// Whoever holds this may change the list.
static TURN: Mutex<()> = Mutex::new(());

cfg_select! {
    all(
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64")
    ) => {
        // The definitions are weak, so that a program still links if another JIT in it has them.
        std::arch::global_asm!(
            ".pushsection .data.__jit_debug_descriptor, \"aw\"",
            ".weak __jit_debug_descriptor",
            ".type __jit_debug_descriptor, %object",
            ".size __jit_debug_descriptor, 24",
            ".balign 8",
            "__jit_debug_descriptor: .4byte 1, 0, 0, 0, 0, 0",
            ".popsection",
            ".pushsection .text.__jit_debug_register_code, \"ax\"",
            ".weak __jit_debug_register_code",
            ".type __jit_debug_register_code, %function",
            ".balign 4",
            "__jit_debug_register_code: ret",
            ".size __jit_debug_register_code, . - __jit_debug_register_code",
            ".popsection",
        );

        unsafe extern "C" {
            static mut __jit_debug_descriptor: Descriptor;
            fn __jit_debug_register_code();
        }

        fn interface() -> Option<(*mut Descriptor, unsafe extern "C" fn())> {
            Some((&raw mut __jit_debug_descriptor, __jit_debug_register_code))
        }
    }
    _ => {
        fn interface() -> Option<(*mut Descriptor, unsafe extern "C" fn())> {
            None
        }
    }
}

pub(super) fn is_available() -> bool {
    interface().is_some()
}

/// Keeps a function in the list.
pub(super) struct Registration {
    /// The address of a boxed entry, which its neighbours point at too.
    entry: usize,
    _file: Vec<u8>,
}

pub(super) fn register(link: &dyn Link, code: &Code, start: usize) -> Option<Registration> {
    let ((list, notify), file) = (interface()?, object_file(link, code, start)?);
    let _turn = lock(&TURN);
    // SAFETY: it is our turn, and every entry in the list is alive.
    unsafe {
        let (next, len) = ((*list).first, file.len() as u64);
        let entry = Entry { next, previous: null_mut(), file: file.as_ptr(), len };
        let entry = Box::into_raw(Box::new(entry));
        if !next.is_null() {
            (*next).previous = entry;
        }
        ((*list).first, (*list).relevant, (*list).action) = (entry, entry, REGISTER);
        notify();
        Some(Registration { entry: entry.expose_provenance(), _file: file })
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let Some((list, notify)) = interface() else { return };
        let entry = ptr::with_exposed_provenance_mut::<Entry>(self.entry);
        let _turn = lock(&TURN);
        // SAFETY: it is our turn, and the entry is freed only once it is out of the list.
        unsafe {
            let Entry { next, previous, .. } = *entry;
            *(if previous.is_null() { &mut (*list).first } else { &mut (*previous).next }) = next;
            if !next.is_null() {
                (*next).previous = previous;
            }
            ((*list).relevant, (*list).action) = (entry, UNREGISTER);
            notify();
            drop(Box::from_raw(entry));
        }
    }
}

/// An ELF file with the function's name, its place and its frames.
fn object_file(link: &dyn Link, code: &Code, start: usize) -> Option<Vec<u8>> {
    let mut object = Object::new(BinaryFormat::Elf, link.facts().architecture, Endianness::Little);
    let text = object.add_section(Vec::new(), b".text".into(), SectionKind::Text);
    object.set_section_data(text, &code.bytes[..], 1);
    let frames = object.add_section(Vec::new(), eh_frame::SECTION.into(), SectionKind::Other);
    object.set_section_data(frames, unwind::table_of(code, start), 8);
    object.add_symbol(Symbol {
        name: code.name.replace('\0', " ").into(),
        value: 0,
        size: code.bytes.len() as u64,
        kind: SymbolKind::Text,
        scope: SymbolScope::Dynamic,
        weak: false,
        section: SymbolSection::Section(text),
        flags: SymbolFlags::None,
    });
    let mut file = object.write().ok()?;

    // The writer gives no section an address. `.text` has the header after the null one.
    type Header = object::elf::FileHeader64<Endianness>;
    type Section = object::elf::SectionHeader64<Endianness>;
    let headers = file[std::mem::offset_of!(Header, e_shoff)..].first_chunk()?;
    let text = u64::from_le_bytes(*headers) as usize + size_of::<Section>();
    let address = file[text + std::mem::offset_of!(Section, sh_addr)..].first_chunk_mut()?;
    *address = (start as u64).to_le_bytes();
    Some(file)
}
