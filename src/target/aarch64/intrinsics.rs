//! The external terms of `isle/aarch64/intrinsics.isle` and `sme_tuples.isle`, which say what each
//! means.

use super::a64::{FIRST_INTRINSIC, RECIPES};
use super::rules::{Address, C, Layout, Slice, constructor_cast_votes};
use crate::Fold;
use crate::ir::Value;
use crate::machine::Reg;
use crate::machine::recipes::{Given, Recipe};

impl C<'_> {
    fn recipe(&self, inst: Value) -> Option<&'static Recipe> {
        let number = self.func.intrinsic_number(self.func.node(inst))?;
        *RECIPES.get(number.checked_sub(FIRST_INTRINSIC)?)?
    }

    fn operands(&self, inst: Value) -> &[Value] {
        self.func.listed(self.func.node(inst))
    }

    pub(super) fn has_recipe(&mut self, inst: Value) -> bool {
        self.recipe(inst).is_some()
    }

    pub(super) fn sliced_by(&mut self, inst: Value) -> Option<(Value, i64)> {
        let recipe = self.recipe(inst)?;
        Some((self.operands(inst)[recipe.slice?], recipe.forms[0].steps.into()))
    }

    pub(super) fn addressed_by(&mut self, inst: Value) -> Option<(Value, i64, i64)> {
        let recipe = self.recipe(inst)?;
        let stored = recipe.tuples().next().map_or(0, |tuple| tuple.len());
        let count = stored + self.func.results(inst).count();
        Some((self.operands(inst)[recipe.address?], recipe.size.into(), count as i64))
    }

    /// An access has a form for each kind of address, and then both again strided.
    pub(super) fn follow_recipe(
        &mut self,
        inst: Value,
        layout: &Layout,
        &Slice::At { register: slice, step }: &Slice,
        address: &Address,
    ) -> Reg {
        let (mut form, base, displacement) = match *address {
            Address::Vectors { base, count } => (0, base, count as i32),
            Address::Lanes { base, index } => (1, base, index.0),
        };
        if let Layout::Strided = layout {
            self.report.count(Fold::SmeTuples);
            form += 2;
        }
        if let Some(recipe) = self.recipe(inst) {
            let given = Given { slice, step: step as i32, base, displacement };
            self.follow(inst, &recipe.forms[form], given);
        }
        Reg::NONE
    }

    pub(super) fn folds_tuples(&mut self) -> bool {
        self.options.runs(Fold::SmeTuples)
    }

    pub(super) fn is_tuple_load(&mut self, inst: Value) -> bool {
        self.addressed_by(inst).is_some() && self.func.results(inst).count() > 1
    }

    pub(super) fn tuple_store(&mut self, inst: Value) -> Option<(Value, Value, Value, Value)> {
        let recipe = self.recipe(inst).filter(|recipe| recipe.address.is_some())?;
        let tuple = &self.operands(inst)[recipe.tuples().next()?];
        let ([a, b], [y, z]) = (tuple.first_chunk()?, tuple.last_chunk()?);
        Some((*a, *b, *y, *z))
    }

    pub(super) fn member(&mut self, value: Value) -> Option<(Value, i64)> {
        self.hold_ballot();
        self.origins(value).first().map(|&(inst, nth)| (inst, nth.into()))
    }

    pub(super) fn vote(&mut self, member: Value, weight: i64) -> Reg {
        for (inst, _) in self.origins(member) {
            self.ballot().1.vote(inst, weight);
        }
        Reg::NONE
    }

    pub(super) fn votes(&mut self, load: Value) -> i64 {
        self.hold_ballot();
        self.ballot().1.votes(load)
    }

    fn origins(&mut self, value: Value) -> smallvec::SmallVec<[(Value, u32); 2]> {
        let (func, ballot) = self.ballot();
        ballot.origins(func, value)
    }

    /// Offers the rules all neighbours in tuples, once for each function. A store can take either
    /// layout, and so has no say.
    fn hold_ballot(&mut self) {
        let (func, ballot) = self.ballot();
        if !ballot.open(func) {
            return;
        }
        let mut neighbours = Vec::new();
        for (inst, _) in self.func.intrinsics() {
            let recipe = self.recipe(inst).filter(|recipe| recipe.address.is_none());
            for tuple in recipe.into_iter().flat_map(Recipe::tuples) {
                let pairs = self.operands(inst)[tuple].windows(2);
                neighbours.extend(pairs.map(|pair| (pair[0], pair[1])));
            }
        }
        for (first, second) in neighbours {
            constructor_cast_votes(self, first, second);
        }
    }
}
