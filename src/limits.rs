//! The sizes past which input is refused. `docs/limits.md` lists them, and a test holds it to this.

use crate::{Error, ErrorKind, Result};

/// The most that there may be of something.
#[derive(Clone, Copy)]
pub(crate) struct Limit {
    /// What is counted, as an error names it.
    pub name: &'static str,
    pub most: u64,
    /// A way forward.
    pub help: &'static str,
}

impl Limit {
    /// Refuses a `count` that is past the limit.
    #[inline]
    pub fn check(&self, count: impl TryInto<u64>) -> Result<()> {
        let count = count.try_into().unwrap_or(u64::MAX);
        if count <= self.most { Ok(()) } else { Err(self.refusal(count)) }
    }

    /// The error for a `count` that is past the limit.
    #[cold]
    pub fn refusal(&self, count: u64) -> Error {
        let Self { name, most, help } = self;
        Error::new(ErrorKind::Limit, format!("{count} {name} is more than the limit of {most}"))
            .help(*help)
    }

    /// The same limit at another height, which the input or the user has set.
    pub fn at(self, most: u64) -> Self {
        Self { most, ..self }
    }
}

macro_rules! limits {
    ($($(#[$note:meta])* $limit:ident = $most:expr, $name:literal, $help:literal;)*) => {
        $($(#[$note])* pub(crate) const $limit: Limit = Limit { name: $name, most: $most, help: $help };)*
        #[cfg(feature = "internals")]
        pub(crate) const ALL: &[Limit] = &[$($limit),*];
    };
}

limits! {
    // Functions.
    VALUES = 1 << 24, "values in a function", "split the function";
    /// In lists and on edges. Their places are numbered in 32 bits.
    OPERANDS = 1 << 27, "operands in a function", "split the function";
    /// regalloc2 has 2^24 words of spill slots, and aligning them wastes less than half.
    REGISTERS = 1 << 23, "words of virtual registers", "split the function";
    /// A type has room for no more.
    VECTOR = 1 << 10, "lanes in a vector", "use several shorter vectors, or a loop";
    /// Each lane may become a scalar, at each use.
    LANES = 1 << 22, "lanes of vectors in a function", "split the function, or use a loop";
    PARAMS = 1 << 14, "parameters or results", "pass them in memory";
    /// A `MemFlags` has room for no more.
    REGIONS = 0xfff, "alias regions", "let some kinds of access share a region";
    /// The section counts them in 16 bits. So does regalloc2, along with the registers of a call.
    RECORDED = 65_000, "values in a stack map", "keep some in a slot, and record its address";
    SHADOW = 1 << 16, "bytes of shadow or patchpoint", "patch in a jump to longer code";
    ALIGNMENT = 1 << 20, "bytes of alignment", "take more room, and round the address up";
    BY_VALUE = 1 << 28, "bytes in a structure passed by value", "pass its address";
    /// Every offset into a frame then fits in 32 signed bits.
    FRAME = 1 << 30, "bytes of frame", "put large objects on the heap, or use `stack_alloc`";
    /// In one function, or in functions that are linked together.
    CODE = 1 << 30, "bytes of code", "split the function or the module";

    // Modules.
    TEXT = 1 << 31, "bytes of text", "split the module";
    /// In one definition or one section, even if all are zeros.
    DATA = 1 << 46, "bytes of data", "map the memory at run time";
    STORED = 1 << 31, "bytes in one object", "split the module, or fill the data at run time";
    DATA_ALIGNMENT = 1 << 28, "bytes of data alignment", "map the memory at run time";
    THREAD_LOCAL = 1 << 28, "bytes in a thread-local", "keep a pointer to the heap there";
    ALIASES = 64, "aliases in a chain", "look for a cycle";

    // LLVM IR.
    NESTING = 128, "levels of nested types or constants",
        "flatten it; a structure can hold itself only through a pointer";
    INTEGER = 1 << 12, "bits in an integer", "use an array of words";
    /// Sums of a few sizes then cannot overflow.
    TYPE = 1 << 61, "bytes in a type", "give an array of unknown length 0 elements";
    AGGREGATE = PARAMS.most, "scalars in an aggregate value",
        "keep it in memory, and copy it with `llvm.memcpy`";
    CALL = 2 * RECORDED.most, "values in a call", "pass them in memory";
    /// Beyond one for each byte of the text.
    FLATTENED = 1 << 22, "values flattened from aggregates and vectors",
        "keep large aggregates in memory, and copy them with `llvm.memcpy`";
    INITIALISED = 1 << 30, "bytes of initialised data", "fill the data at run time";
    /// Only those that bear on the code are counted.
    ATTRIBUTES = 256, "attributes in a list", "give each attribute once";
    DATA_LAYOUT = 1 << 10, "bytes of data layout", "give each item once";

    // Kernels.
    GROUP_SIZE = 1 << 10, "work-items in a group", "use more groups, each smaller";
    GRID = u32::MAX as u64, "work-items along one dimension", "use more dimensions or launches";
    /// A scalar load can then reach them all.
    KERNEL_ARGUMENTS = 1 << 19, "bytes of kernel arguments", "pass them in a buffer";
    LOCAL_MEMORY = 1 << 16, "bytes of LDS", "keep less in local memory, or split the kernel";
    /// A work-item's stack slots and spills.
    PRIVATE_MEMORY = (1 << 17) - 16, "bytes of private memory", "keep large objects in a buffer";
    /// Finding what diverges takes longer for each loop around a block.
    KERNEL_LOOPS = 64, "nested loops in a kernel", "join some of the loops into one";
    /// Places for which lanes may be waiting at once.
    DIVERGENCE = 1 << 10, "nested divergent branches", "let some of the branches join sooner";

    // The interpreter and the emulator.
    INTERPRETER_STEPS = 100_000_000, "interpreted steps",
        "is this loop endless? If not, raise the limit with `with_step_limit`";
    INTERPRETER_CALLS = 100_000, "nested calls",
        "is this recursion endless? If not, raise the limit with `with_depth_limit`";
    /// In all the calls, or all the work-items, that are in progress.
    INTERPRETER_VALUES = 1 << 25, "interpreted values", "run it as machine code";
    INTERPRETER_STACK = 1 << 28, "bytes of interpreted stack", "run it as machine code";
    INTERPRETER_DATA = 1 << 28, "bytes of interpreted data", "run it as machine code";
    EMULATOR_STEPS = 10_000_000, "emulated steps",
        "is this loop endless? If not, raise the limit with `with_step_limit`";
}
