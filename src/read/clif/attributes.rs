//! A function's attributes, which stand among its declarations.

use super::cursor::Cursor;
use crate::Result;
use crate::ir::{Attributes, FramePointer, Inline};

impl Cursor<'_> {
    /// Reads a line like `features = "+v"` into `all`, if one is next.
    pub(super) fn attribute(&mut self, all: &mut Attributes) -> Result<bool> {
        match self.peek_word() {
            name @ "locally_streaming" => all.locally_streaming = self.eat_word(name),
            name @ "new_za" => all.new_za = self.eat_word(name),
            name @ "new_zt0" => all.new_zt0 = self.eat_word(name),
            "cpu" => all.cpu = Some(self.key()?.string()?.into()),
            "features" => all.features = Some(self.key()?.string()?.into()),
            "frame_pointer" => {
                let what = "`optional`, `non_leaf` or `always`";
                all.frame_pointer = self.key()?.keyword(what, FramePointer::from_name)?;
            }
            "inline" => {
                let what = "`never`, `small` or `always`";
                all.inline = self.key()?.keyword(what, Inline::from_name)?;
            }
            "probe_interval" => all.probe_interval = Some(self.key()?.integer_as("an interval")?),
            "align" => all.align = self.key()?.integer_as("an alignment")?,
            "local_memory" => all.kernel.local_memory = self.key()?.integer_as("a size")?,
            "max_group_size" => all.kernel.max_group_size = Some(self.key()?.integer_as("a size")?),
            "group_size" => all.kernel.group_size = Some(self.key()?.extents()?),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Passes a name and its `=`.
    fn key(&mut self) -> Result<&mut Self> {
        self.word();
        self.expect(b'=').map(|()| self)
    }

    /// One to three sizes. Those left out are 1.
    fn extents(&mut self) -> Result<[u32; 3]> {
        let mut sizes = [self.integer_as("a size")?, 1, 1];
        for size in &mut sizes[1..] {
            *size = if self.eat(b',') { self.integer_as("a size")? } else { 1 };
        }
        Ok(sizes)
    }
}
