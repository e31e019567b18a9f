//! Inline assembly with no instructions: a barrier to the compiler, or a way to hide a value.

use super::calls::Call;
use super::{Body, Parts, Typed};
use crate::ir::Value;
use crate::read::llvm::constants::Constant;
use crate::read::llvm::unsupported;
use crate::{Error, Result};

impl<'a> Body<'a, '_> {
    /// A call, after `asm`.
    pub fn assembly(&mut self, call: &mut Call<'a>) -> Result<Typed> {
        let is_flag = |word| {
            matches!(word, "sideeffect" | "alignstack" | "inteldialect" | "unwind").then_some(())
        };
        while self.p.text.eat_with(is_flag).is_some() {}
        if !self.p.text.string()?.trim().is_empty() {
            return Err(unsupported("inline assembly that is not empty")
                .help("put the instructions in a function of their own, and call it"));
        }
        self.p.text.expect(b',')?;
        let constraints = self.p.text.raw_string()?;
        self.rest_of_call(call)?;
        call.refuse_bundles()?;
        self.b.sequence_point();
        self.escaped.extend_from_slice(&call.values);
        let mut results = Parts::new();
        self.constant_parts(call.result.0, &Constant::Zero, &mut results)?;
        self.tie(call, constraints, &mut results)?;
        self.receive(call.result.0, &Default::default(), &mut results)?;
        Ok((call.result.0, results))
    }

    /// Makes each result that is tied to an argument that argument. The others hold anything.
    fn tie(&mut self, call: &Call<'a>, constraints: &str, results: &mut [Value]) -> Result<()> {
        let misfit = || Error::invalid("the assembly's constraints do not fit its operands");
        let (mut args, mut next_result) = (call.args.iter(), 0..);
        // For each output, which result it is, and whether it reads a named register.
        let mut outputs = Vec::new();
        for constraint in constraints.split(',').filter(|it| !it.is_empty() && !it.starts_with('~'))
        {
            if constraint.starts_with('=') {
                let is_result = !constraint.contains('*');
                outputs.push((
                    is_result.then(|| next_result.next()).flatten(),
                    is_result && constraint.contains('{'),
                ));
                if is_result {
                    continue;
                }
            }
            let arg = args.next().ok_or_else(misfit)?;
            let Ok(tied) = constraint.split('|').next().unwrap_or("").parse::<usize>() else {
                continue;
            };
            let (Some(index), reads_register) = outputs.get_mut(tied).ok_or_else(misfit)? else {
                continue;
            };
            let (Some(result), &[value]) =
                (results.get_mut(*index), &call.values[arg.parts.clone()])
            else {
                return Err(misfit());
            };
            let (from, to) = (self.b.type_of(value), self.b.type_of(*result));
            *result = if from.is_int() && to.is_int() {
                self.resize(value, to, false)
            } else {
                self.as_type(value, to)
            };
            *reads_register = false;
        }
        if outputs.iter().any(|output| output.1) {
            return Err(unsupported("inline assembly that reads a named register"));
        }
        Ok(())
    }
}
