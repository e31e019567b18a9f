//! Sets of values whose registers should be at fixed distances from each other.

use super::REGISTERS;
use super::lives::Lives;
use regalloc2::VReg;
use smallvec::SmallVec;

/// Bounds the work of one join. It is room for every register to be used twice.
const MOST_MEMBERS: usize = 2 * REGISTERS as usize;

#[derive(Default)]
pub(super) struct Cluster {
    /// Each value, and how far its register is from the base.
    pub members: Vec<(VReg, u32)>,
    /// A bit for each register that may be the base.
    pub bases: u32,
}

pub(super) struct Clusters {
    /// Those that have been joined to another are left empty.
    all: Vec<Cluster>,
    /// Each value's cluster, and its distance from that one's base.
    places: Vec<Option<(usize, u32)>>,
}

impl Clusters {
    pub fn new(values: usize) -> Self {
        Self { all: Vec::new(), places: vec![None; values] }
    }

    /// Puts each value at its distance from a register in `firsts`, or if that contradicts what has
    /// been joined before, does nothing.
    pub fn join(&mut self, values: &[(VReg, u32)], firsts: u32, lives: &Lives) {
        let Some(joined) = self.joined(values, firsts, lives) else { return };
        for &(vreg, offset) in &joined.members {
            if let Some((old, _)) = self.places[vreg.vreg()].replace((self.all.len(), offset)) {
                self.all[old] = Cluster::default();
            }
        }
        self.all.push(joined);
    }

    fn joined(&self, values: &[(VReg, u32)], firsts: u32, lives: &Lives) -> Option<Cluster> {
        let mut joined = Cluster { members: Vec::new(), bases: firsts };
        for &(vreg, offset) in values {
            if let Some(&(_, known)) = joined.members.iter().find(|member| member.0 == vreg) {
                (known == offset).then_some(())?;
                continue;
            }
            let arriving: SmallVec<[_; 16]> = match self.places[vreg.vreg()] {
                None => [(vreg, offset)][..].into(),
                Some((cluster, within)) => {
                    let (old, shift) =
                        (&self.all[cluster], (offset + REGISTERS - within) % REGISTERS);
                    joined.bases &= old.bases.rotate_right(shift);
                    old.members.iter().map(|&(vreg, by)| (vreg, (by + shift) % REGISTERS)).collect()
                }
            };
            let collides = |&(new, at): &(VReg, u32)| {
                joined
                    .members
                    .iter()
                    .any(|&(old, by)| by == at && lives.of(old).meets(lives.of(new)))
            };
            if joined.members.len() + arriving.len() > MOST_MEMBERS || arriving.iter().any(collides)
            {
                return None;
            }
            joined.members.extend(arriving);
        }
        (joined.bases != 0 && !values.is_empty()).then_some(joined)
    }

    /// Leaves out values that only edges have joined, which the allocator may put anywhere.
    pub fn into_constrained(mut self) -> Vec<Cluster> {
        self.all.retain(|cluster| {
            cluster.members.iter().any(|member| member.1 != 0)
                || (cluster.bases != u32::MAX && !cluster.members.is_empty())
        });
        self.all
    }
}
