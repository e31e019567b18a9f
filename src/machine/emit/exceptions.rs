//! Emits calls that may throw, and says where their handlers are entered.

use crate::ir::{Clause, Value};
use crate::machine::lower::keeps_registers;
use crate::machine::{Backend, Emitter, Inst, Label, Recorded, op};
use crate::{CallSite, Landing, Location};

impl<T: Backend> Emitter<'_, T> {
    /// Emits the call that ends `block`, and says whether it falls through to `next`.
    pub(super) fn try_call(
        &mut self,
        inst: &Inst,
        call: Value,
        block: usize,
        next: Option<Label>,
    ) -> bool {
        let [_, _, index, popped, _, contexts, ..] = inst.args;
        match self.func.node(call) {
            node if node.op.is_site() => {
                self.site(&op::site_call(0, 0, index, 0, popped), node, &[])
            }
            _ => self.ordinary_call(call, index, popped),
        }
        let succs = self.program.succs(block);
        let falls_through = self.go_to(self.label_of(succs[0]), next.filter(|_| popped == 0));
        let mut pads = succs[1..].iter();
        let mut contexts = self.program.recorded[contexts as usize..].iter();
        let (mut handlers, mut context) = (Vec::new(), None);
        for clause in self.func.clauses(self.func.node(call).block) {
            let tag = match *clause {
                Clause::Tag(tag) => Some(tag),
                Clause::Default => None,
                Clause::Context(_) => {
                    context =
                        contexts.next().and_then(|(place, _)| self.context_at(*place, popped));
                    continue;
                }
            };
            let pad = pads.next().map(|&pad| self.way_in(self.label_of(pad), popped));
            handlers.extend(pad.map(|Label(label)| Landing { tag, offset: label, context }));
        }
        let frame = &self.frame;
        let below = frame.size() - T::frame_pointer_depth(frame) - popped;
        self.out.add_call_site(CallSite {
            return_offset: 0,
            frame_offset: (frame.frame_pointer && frame.is_fixed()).then_some(below as u32),
            keeps_registers: keeps_registers(self.func, call),
            handlers,
        });
        falls_through
    }

    /// Where a context is, for a stack pointer that is `popped` bytes higher than before the call.
    fn context_at(&self, place: Recorded, popped: i32) -> Option<Location> {
        let Recorded::Memory { base, offset } = place else { return None };
        Some(self.in_frame(base, offset as i32 - if self.frame.dynamic { 0 } else { popped }, 8))
    }

    /// Where an exception enters `handler`. It too finds `popped` bytes of arguments gone.
    fn way_in(&mut self, handler: Label, popped: i32) -> Label {
        if popped == 0 {
            return handler;
        }
        let entrance = self.label_here();
        self.note_sp_moved(popped);
        T::landing_pad(self, false);
        self.move_sp(-popped);
        self.go_to(handler, None);
        entrance
    }
}
