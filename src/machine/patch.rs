//! The code of a patchpoint, which the compiler writes first and a runtime may write again.
//!
//! Nops come first, then the call, then nops. The call ends at the same place whatever it calls, so
//! a site can be rewritten while a callee that will return there is still running. For the same
//! reason an instruction starts at that place in a site that holds no call.

use super::{Backend, Buffer, Inst};
use crate::{Error, Result, Target};

/// How far into a site of `bytes` bytes a call of `len` bytes ends.
pub(super) fn call_end<T: Backend>(bytes: u32, len: u32) -> u32 {
    bytes.min(T::PATCHED_CALL_BYTES).max(len)
}

pub(super) fn len_of<T: Backend>(target: Target, insts: &[Inst]) -> u32 {
    let mut bytes = Vec::new();
    insts.iter().for_each(|inst| _ = T::encode(inst, T::shortens(target), &mut bytes));
    bytes.len() as u32
}

/// The nops that fill `bytes` bytes, rounded up to the length of the shortest.
pub(super) fn nops<T: Backend>(target: Target, mut bytes: u32) -> impl Iterator<Item = Inst> {
    std::iter::from_fn(move || {
        let (nop, len) = T::long_nop(bytes).unwrap_or((T::nop(), T::alignment(target)));
        (bytes > 0).then(|| {
            bytes = bytes.saturating_sub(len);
            nop
        })
    })
}

/// Refuses a site of `bytes` bytes that cannot hold `len` bytes of code and then nops.
pub(crate) fn check_size<T: Backend>(target: Target, bytes: u32, len: u32) -> Result<()> {
    let nop = T::alignment(target);
    if bytes < len {
        let message =
            format!("{bytes} patchable bytes are too few: the code takes {len} on `{target}`");
        return Err(Error::invalid(message)
            .help(format!("reserve {} bytes or more", len.max(T::PATCHED_CALL_BYTES))));
    }
    if !bytes.is_multiple_of(nop) {
        let message = format!("{bytes} patchable bytes are not a whole number of {nop}-byte nops");
        return Err(
            Error::invalid(message).help(format!("reserve {} bytes", bytes.next_multiple_of(nop)))
        );
    }
    Ok(())
}

/// The `bytes` bytes of a site that holds `insts`, ending at `end` if that is given.
pub(crate) fn fill<T: Backend>(
    target: Target,
    bytes: u32,
    insts: &[Inst],
    end: Option<u32>,
) -> Result<Vec<u8>> {
    let len = len_of::<T>(target, insts);
    check_size::<T>(target, end.unwrap_or(bytes), len)?;
    let before = end.map_or(0, |end| end - len);
    let (after, mut out) = (call_end::<T>(bytes, before + len), Buffer::default());
    let [first, second, rest] =
        [before, after - before - len, bytes - after].map(|bytes| nops::<T>(target, bytes));
    for inst in first.chain(insts.iter().copied()).chain(second).chain(rest) {
        out.put::<T>(target, &inst)?;
    }
    Ok(out.into_bytes())
}

#[cfg(all(test, feature = "x86_64"))]
mod tests {
    use super::*;
    use crate::target::backend::with_backend;

    /// A callee may rewrite the site that it returns to, and must not return into a long nop.
    #[test]
    fn an_instruction_starts_where_a_call_would_end() {
        let target = Target::new("x86_64").unwrap();
        for bytes in 2..64 {
            let patches = with_backend!(target.arch(), T => {
                [&[][..], &[T::trap()]].map(|insts| fill::<T>(target, bytes, insts, None).unwrap())
            });
            for code in patches {
                let next = |&at: &usize| Some(at + target.decode(&code[at..])?.len);
                let starts: Vec<_> = std::iter::successors(Some(0), next).collect();
                assert_eq!(starts.last(), Some(&(bytes as usize)));
                assert!(starts.contains(&(bytes as usize).min(13)), "{bytes}: {starts:?}");
            }
        }
    }
}
