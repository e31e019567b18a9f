//! Which values are needed, and by how many instructions.

use super::{Block, Function, List, Opcode, Value};

#[derive(Default)]
pub(crate) struct Uses {
    /// For each value, its uses by needed instructions and parameters. Saturates.
    counts: Vec<u8>,
    /// For each block, where its edges start in `incoming`; then where the last block's end.
    starts: Vec<u32>,
    incoming: Vec<u32>,
    work: Vec<Value>,
    /// The needed `uextend` and `sextend` instructions.
    pub extensions: Vec<Value>,
}

impl Uses {
    /// Follows operands from what must run. A cycle that only feeds itself is not needed.
    pub fn compute(&mut self, func: &Function) {
        self.find_incoming(func);
        self.extensions.clear();
        self.counts.clear();
        self.counts.resize(func.nodes.len(), 0);
        for block in func.block_ids() {
            for &inst in func.insts(block).iter().filter(|&&inst| func.node(inst).must_run()) {
                self.use_operands(func, inst);
            }
            self.use_operands(func, func.terminator(block));
        }
        while let Some(value) = self.work.pop() {
            let node = func.node(value);
            match node.op {
                Opcode::Param => {
                    for index in self.edges_into(node.block).range() {
                        let args = func.edges[self.incoming[index] as usize].args;
                        self.add_use(func.values(args)[node.tag as usize]);
                    }
                }
                Opcode::Uextend | Opcode::Sextend => {
                    self.extensions.push(value);
                    self.add_use(node.args[0]);
                }
                _ if node.must_run() => {}
                _ => self.use_operands(func, value),
            }
        }
    }

    #[inline(always)]
    fn use_operands(&mut self, func: &Function, inst: Value) {
        let node = func.node(inst);
        node.args().iter().for_each(|&arg| self.add_use(arg));
        func.listed(node).iter().for_each(|&arg| self.add_use(arg));
    }

    #[inline]
    fn add_use(&mut self, value: Value) {
        let count = &mut self.counts[value.index()];
        if *count == 0 {
            self.work.push(value);
        }
        *count = count.saturating_add(1);
    }

    fn find_incoming(&mut self, func: &Function) {
        let edges = || func.block_ids().flat_map(|block| func.edge_list(block).range());
        self.starts.clear();
        self.starts.resize(func.blocks.len() + 1, 0);
        edges().for_each(|edge| self.starts[func.edges[edge].to.index()] += 1);
        let mut end = 0;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }
        self.incoming.resize(end as usize, 0);
        for edge in edges() {
            let start = &mut self.starts[func.edges[edge].to.index()];
            *start -= 1;
            self.incoming[*start as usize] = edge as u32;
        }
    }

    #[inline]
    pub fn edges_into(&self, block: Block) -> List {
        let start = self.starts[block.index()];
        List { start, len: self.starts[block.index() + 1] - start }
    }

    /// What each edge into its block passes to a parameter.
    pub fn arguments(&self, func: &Function, param: Value) -> impl Iterator<Item = Value> {
        let node = func.node(param);
        let edges = self.incoming[self.edges_into(node.block).range()].iter();
        edges.map(|&edge| func.values(func.edges[edge as usize].args)[node.tag as usize])
    }

    #[inline]
    pub fn count(&self, value: Value) -> u8 {
        self.counts[value.index()]
    }

    /// Drops from `func` all that is not needed, and numbers the rest in order for printing.
    pub fn prune(&self, func: &mut Function) {
        for block in func.block_ids() {
            for edge in func.edge_list(block).range() {
                let passed =
                    func.params(func.edges[edge].to).iter().zip(func.values(func.edges[edge].args));
                let args: Vec<_> = passed
                    .filter(|(param, _)| self.count(**param) > 0)
                    .map(|(_, arg)| *arg)
                    .collect();
                func.edges[edge].args = func.add_list(&args);
            }
        }
        let mut order = Vec::new();
        for block in func.block_ids() {
            let (params, insts) = (func.params(block).to_vec(), func.insts(block).to_vec());
            let data = &mut func.blocks[block.index()];
            (data.params, data.insts) = Default::default();
            for param in
                params.into_iter().filter(|&param| block == Block::ENTRY || self.count(param) > 0)
            {
                func.attach_param(block, param);
                order.push(param);
            }
            for inst in insts {
                if self.count(inst) > 0 || func.node(inst).must_run() {
                    func.place(block, inst);
                    order.extend(func.results(inst));
                }
            }
        }
        func.value_labels = vec![0; func.nodes.len()];
        for (label, value) in order.into_iter().enumerate() {
            func.value_labels[value.index()] = label as u32;
        }
    }
}
