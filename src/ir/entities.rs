//! Typed indices into the tables of a function.

macro_rules! entities {
    ($($(#[$doc:meta])* $vis:vis $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $vis struct $name(pub(crate) u32);

        impl $name {
            #[allow(dead_code, reason = "not every entity is made from an index")]
            #[inline]
            pub(crate) const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            pub(crate) const fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

entities! {
    /// An SSA value: a block's parameter or an instruction's result.
    pub Value;
    /// A basic block.
    pub Block;
    /// A mutable variable of a [`Builder`](super::Builder).
    pub Variable;
    /// Memory in the function's frame.
    pub StackSlot;
    /// A function that this one may call.
    pub FuncRef;
    /// A signature for calls through pointers.
    pub SigRef;
    /// A symbol's address, or an expression for the stack limit.
    pub Global;
    /// An alias region: accesses in different regions never overlap.
    pub Region;
    /// The literal operands of a stack map.
    pub(crate) Site;
    /// A number for each lane of a vector.
    pub(crate) Lanes;
}

impl Value {
    /// The node that stands for no value. Every function has it.
    pub(crate) const NOTHING: Self = Self(0);

    /// An instruction's result `index`, given its first: they are numbered consecutively.
    pub(crate) const fn result(self, index: usize) -> Self {
        Self(self.0 + index as u32)
    }
}

impl Default for Value {
    /// A value that no instruction accepts.
    fn default() -> Self {
        Self::NOTHING
    }
}

impl Block {
    pub(crate) const ENTRY: Self = Self(0);
}
