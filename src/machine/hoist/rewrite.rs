//! Writes the program again, with its constants built where they now belong.

use super::super::program::renamed;
use super::super::{Access, Program, op};
use super::{Build, Constant, Hoister, Hoisting, Source};
use regalloc2::{Operand, VReg};

/// `names` has, for each virtual register, the number of the one that stands for it.
#[inline]
fn rename(names: &[u32], vreg: VReg) -> VReg {
    VReg::new(names[vreg.vreg()] as usize, vreg.class())
}

impl Hoister<'_> {
    /// The first `lowered` builds have groups in the program, which go if they have changed.
    pub(super) fn rewrite(&mut self, lowered: usize) {
        let Hoisting { builds, constants, order, names, .. } = &mut *self.state;
        names.clear();
        names.extend(0..self.program.vreg_count as u32);
        // At one position, a build comes from an older one, or from a newer one that joins others.
        order.clear();
        order.extend(
            (0..builds.len()).filter(|&n| n >= lowered || builds[n].source != Source::Sequence),
        );
        order
            .sort_by_key(|&n| (builds[n].at, if builds[n].joins { -(n as i64) } else { n as i64 }));
        let mut editor = self.program.edit();
        for &index in &*order {
            match index < lowered {
                true => editor.omit(self.program, builds[index].at),
                false => editor.copy_until(self.program, builds[index].at),
            }
            write_build(&builds[index], builds, constants, names, self.program);
        }
        editor.finish(self.program);
        for operand in &mut self.program.operands {
            *operand = renamed(*operand, names[operand.vreg().vreg()]);
        }
        for vreg in &mut self.program.vreg_pool {
            *vreg = rename(names, *vreg);
        }
    }
}

fn write_build(
    build: &Build,
    builds: &[Build],
    constants: &[Constant],
    names: &mut [u32],
    program: &mut Program,
) {
    let Constant { mut lowered, value, .. } = constants[build.constant];
    // Any virtual register will do as an argument: the operands say which it is.
    let (any, def) = (lowered.inst.args[0], Operand::reg_def(build.vreg));
    let from;
    (from, lowered.inst) = match build.source {
        Source::Sequence if let Some(base) = constants[build.constant].from => {
            let base = Operand::reg_use(base);
            return program.append(lowered, [def, base]);
        }
        Source::Sequence => return program.append(lowered, [def]),
        Source::Build(from) if builds[from].constant == build.constant => {
            return names[build.vreg.vreg()] = names[builds[from].vreg.vreg()];
        }
        Source::Build(from) => (
            from,
            op::add_offset(any, any, (value - constants[builds[from].constant].value) as i32),
        ),
        Source::Table(from, offset) => (from, op::load(any, Access::U64, any, offset)),
    };
    let base = Operand::reg_use(builds[from].vreg);
    program.append(lowered, [def, base]);
}
