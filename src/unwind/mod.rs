//! The tables that an unwinder reads, made from a [`Code`](crate::Code) for objects and the JIT alike.

pub(crate) mod eh_frame;
pub(crate) mod lsda;

// How a field leads to what it stands for.
/// By a signed distance of four bytes.
pub(crate) const RELATIVE_32: u8 = 0x1b;
/// By such a distance to a word that holds the address.
pub(crate) const INDIRECT_32: u8 = 0x9b;
/// By its address.
const ABSOLUTE: u8 = 0;

/// Appends numbers as DWARF writes them.
trait Numbers {
    fn word(&mut self, value: u32);
    /// In LEB128.
    fn unsigned(&mut self, value: u32);
    fn signed(&mut self, value: i32);
}

impl Numbers for Vec<u8> {
    fn word(&mut self, value: u32) {
        self.extend(value.to_le_bytes());
    }

    fn unsigned(&mut self, mut value: u32) {
        while value >= 0x80 {
            self.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.push(value as u8);
    }

    fn signed(&mut self, mut value: i32) {
        while !(-0x40..0x40).contains(&value) {
            self.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.push(value as u8 & 0x7f);
    }
}
