//! Finds the earlier accesses that a load may reuse; `isle/folds/memory.isle` decides.
//!
//! Memory is divided into a few classes of regions, and each class has a version that changes
//! when something may write to it. Two loads of one address at one version give the same value.
//! A version made by a store remembers the store and the version before, so a load can look back
//! past stores that miss it.

use super::masked::{History, Role};
use super::{Rewriter, rules};
use crate::Fold;
use crate::ir::cfg::{Cfg, NONE};
use crate::ir::{Block, Effect, Function, MemFlags, Node, Opcode, Type, Value};

const CLASSES: usize = 8;
/// The class of accesses with no region, which every write affects.
const ANY: usize = 0;
/// The class of regions that nothing has stored to.
const UNWRITTEN: usize = 1;
const EVERY_CLASS: u8 = u8::MAX;

/// How many stores a load may look back past.
const MAX_LOOK_BACK: usize = 8;

/// The version at the function's entry, which read-only memory keeps.
const FIRST_VERSION: u32 = 0;

#[derive(Clone, Copy)]
struct Version {
    /// The store that made it, or nothing if the change is unknown.
    store: Value,
    previous: u32,
    block: Block,
}

#[derive(Default)]
pub(super) struct Memory {
    versions: Vec<Version>,
    current: [u32; CLASSES],
    /// The versions at the end of each output block.
    at_exit: Vec<[u32; CLASSES]>,
    /// Each region's class. Regions get their own as they are stored to, while classes last.
    classes: Vec<u8>,
    written_regions: usize,
    /// For each loop header's rank, a bit for each class that the loop may write.
    written_in_loop: Vec<u8>,
    pub history: History,
}

impl Memory {
    pub fn reset(&mut self, input: &Function, cfg: &Cfg) {
        self.history.reset();
        self.versions.clear();
        self.at_exit.clear();
        self.current = [self.add_version(Value::NOTHING, NONE, Block::ENTRY); CLASSES];
        self.classes.clear();
        self.classes.resize(input.regions.len(), UNWRITTEN as u8);
        self.written_regions = 0;
        self.written_in_loop.clear();
        self.written_in_loop.resize(cfg.order.len(), if cfg.irreducible { EVERY_CLASS } else { 0 });
        for (rank, &block) in cfg.order.iter().enumerate().rev() {
            let header = cfg.header(rank as u32) as usize;
            let Some(mut written) = self.written_in_loop.get(header).copied() else { continue };
            for node in input.insts(block).iter().map(|&inst| input.node(inst)) {
                match node.op.effect() {
                    _ if written == EVERY_CLASS => break,
                    Effect::Barrier => written = EVERY_CLASS,
                    Effect::Store => written |= self.written_by(node.get()),
                    _ => {}
                }
            }
            self.written_in_loop[header] = written;
            if header == rank
                && let Some(outer) = self.written_in_loop.get_mut(cfg.outer(rank as u32) as usize)
            {
                *outer |= written;
            }
        }
    }

    fn add_version(&mut self, store: Value, previous: u32, block: Block) -> u32 {
        self.versions.push(Version { store, previous, block });
        self.versions.len() as u32 - 1
    }

    #[inline]
    fn class(&self, flags: MemFlags) -> usize {
        flags.region().map_or(ANY, |region| self.classes[region.index()].into())
    }

    /// A bit for each class that a store with `flags` may change.
    fn written_by(&mut self, flags: MemFlags) -> u8 {
        let Some(region) = flags.region() else { return EVERY_CLASS };
        let class = &mut self.classes[region.index()];
        if usize::from(*class) == UNWRITTEN {
            *class = (UNWRITTEN + 1 + self.written_regions % (CLASSES - 2)) as u8;
            self.written_regions += 1;
        }
        1 << ANY | 1 << *class
    }

    fn forget(&mut self, classes: u8, block: Block) {
        if classes != 0 {
            let version = self.add_version(Value::NOTHING, NONE, block);
            for (class, current) in self.current.iter_mut().enumerate() {
                *current = if classes >> class & 1 != 0 { version } else { *current };
            }
        }
    }

    fn record_store(&mut self, store: Value, flags: MemFlags, block: Block) {
        let (written, before) = (self.written_by(flags), self.current);
        if written == EVERY_CLASS {
            self.forget(written, block);
        }
        for class in [ANY, self.class(flags)] {
            self.current[class] = self.add_version(store, before[class], block);
        }
    }

    pub fn leave(&mut self, block: Block) {
        if self.at_exit.len() <= block.index() {
            self.at_exit.resize(block.index() + 1, self.current);
        }
        self.at_exit[block.index()] = self.current;
        self.history.leave(block);
    }

    /// Keeps the versions that all of `sources` end with.
    pub fn merge(&mut self, mut sources: impl Iterator<Item = Block> + Clone, block: Block) {
        self.history.merge(sources.clone());
        let Some(first) = sources.next() else { return };
        self.current = self.at_exit[first.index()];
        let mut differing = 0;
        for other in sources.map(|source| &self.at_exit[source.index()]) {
            differing |=
                (0..CLASSES).fold(0, |bits, c| bits | u8::from(other[c] != self.current[c]) << c);
        }
        self.forget(differing, block);
    }

    pub fn enter_loop(&mut self, rank: u32, header: Block) {
        self.forget(self.written_in_loop[rank as usize], header);
    }
}

impl Rewriter<'_> {
    /// Places an instruction that may read and write any memory.
    pub(super) fn barrier(&mut self, node: Node) -> Value {
        self.state.memory.forget(EVERY_CLASS, self.block);
        self.state.memory.history.forget();
        let inst = self.func.append(self.block, node, self.position);
        if node.ty != Type::I128 || !self.needs.legalize {
            return inst;
        }
        // An atomic on i128 cannot be split. It stays whole, and gives its halves as more results.
        let halves = [1, 2].map(|index| {
            self.func.add(
                Node { block: self.block, ..Node::result(Type::I64, inst, index) },
                self.position,
            )
        });
        self.gather(node.ty, &mut halves.into_iter())
    }

    /// Moves constants from the address, which is operand `index`, into the offset.
    #[inline]
    pub(super) fn simplify_address(&mut self, mut node: Node, index: usize) -> Node {
        if self.options.runs(Fold::Simplify)
            && let Some(rules::Address::Of { base, offset }) =
                rules::constructor_simplify_address(self, node.args[index], node.get())
        {
            self.report.count(Fold::Simplify);
            node.args[index] = base;
            return node.with(offset);
        }
        node
    }

    pub(super) fn make_store(&mut self, node: Node) -> Value {
        let node = self.simplify_address(node, 1);
        self.fold_masked(node).or_else(|| self.expand(node)).unwrap_or_else(|| {
            let store = self.func.add(node, self.position);
            self.func.place(self.block, store);
            let flags: MemFlags = node.get();
            // What a volatile store wrote need not be what is read back.
            let known = if flags.is_volatile() { Value::NOTHING } else { store };
            self.state.memory.record_store(known, flags, self.block);
            if self.state.memory.history.is_known() || self.is_for_masked_fold(&node) {
                self.state.memory.history.push(store, Role::Store);
            }
            store
        })
    }

    pub(super) fn make_load(&mut self, node: Node) -> Value {
        let node = self.simplify_address(node, 0);
        let flags: MemFlags = node.get();
        if flags.is_volatile() {
            return self
                .expand(node)
                .unwrap_or_else(|| self.func.append(self.block, node, self.position));
        }
        if let Some(value) = self.fold_masked(node) {
            return value;
        }
        let fold = if node.op == Opcode::MaskedLoad { Fold::MaskedMemory } else { Fold::Memory };
        let reuse = self.options.runs(fold);
        let mut version = match flags.is_readonly() {
            true => FIRST_VERSION,
            false => self.state.memory.current[self.state.memory.class(flags)],
        };
        // No store bears on read-only memory, so an earlier load is all that there is to look for.
        let key =
            |version: u32| Node { tag: version << 1 | u32::from(flags.is_big_endian()), ..node };
        if flags.is_readonly()
            && let Some(earlier) = self.available(self.state.numbers.find(&key(version)))
        {
            self.report.count(fold);
            return earlier;
        }
        let replacement = self.try_rules(node, |this, load| {
            this.legalize(load)
                .or_else(|| if reuse { this.look_back(load, &mut version) } else { None })
        });
        if let Some(value) = replacement {
            return value;
        }
        let mut key = key(version);
        let place = self.state.numbers.find(&key);
        if let Some(earlier) = self.available(place) {
            self.report.count(fold);
            return earlier;
        }
        key.block = match flags.is_movable() {
            true => self.outside_loops(&node, self.state.memory.versions[version as usize].block),
            false => self.block,
        };
        let load = self.func.add(node, self.position);
        self.func.place(key.block, load);
        if reuse {
            self.state.numbers.insert(place, key, load);
        }
        if self.is_for_masked_fold(&node) {
            self.state.memory.history.push(load, Role::Load);
        }
        load
    }

    /// Gives what `load` reads if a store shows it. Otherwise winds `version` back past the stores
    /// that miss the load.
    #[inline]
    fn look_back(&mut self, load: Value, version: &mut u32) -> Option<Value> {
        for _ in 0..MAX_LOOK_BACK {
            let Version { store, previous, .. } = self.state.memory.versions[*version as usize];
            if store == Value::NOTHING {
                break;
            }
            match rules::constructor_load_after_store(self, store, load)? {
                rules::Pairing::Misses => *version = previous,
                rules::Pairing::Gives { value } => {
                    self.report.count(Fold::Memory);
                    return Some(value);
                }
            }
        }
        None
    }
}
