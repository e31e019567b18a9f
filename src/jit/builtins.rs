//! The routines that compiled code may call without anyone having defined them.

use std::ffi::{c_int, c_void};

unsafe extern "C" {
    fn memcpy(to: *mut c_void, from: *const c_void, len: usize) -> *mut c_void;
    fn memmove(to: *mut c_void, from: *const c_void, len: usize) -> *mut c_void;
    fn memset(to: *mut c_void, byte: c_int, len: usize) -> *mut c_void;
    fn memcmp(a: *const c_void, b: *const c_void, len: usize) -> c_int;
}

/// The address of a C function with this body.
macro_rules! routine {
    (|$($arg:ident: $ty:ty),*| -> $result:ty $body:block) => {{
        extern "C" fn routine($($arg: $ty),*) -> $result $body
        routine as *const ()
    }};
}

/// Looks up a name of libgcc's or the C library's.
#[rustfmt::skip]
pub(super) fn address(name: &str) -> Option<usize> {
    let routine = match name {
        // Compiled code checks the divisor first, unless it was promised that it need not.
        "__udivti3" => routine!(|x: u128, y: u128| -> u128 { x.checked_div(y).unwrap_or(0) }),
        "__umodti3" => routine!(|x: u128, y: u128| -> u128 { x.checked_rem(y).unwrap_or(0) }),
        "__divti3" => routine!(|x: i128, y: i128| -> i128 { x.checked_div(y).unwrap_or(x) }),
        "__modti3" => routine!(|x: i128, y: i128| -> i128 { x.checked_rem(y).unwrap_or(0) }),
        "__floattisf" => routine!(|x: i128| -> f32 { x as f32 }),
        "__floattidf" => routine!(|x: i128| -> f64 { x as f64 }),
        "__floatuntisf" => routine!(|x: u128| -> f32 { x as f32 }),
        "__floatuntidf" => routine!(|x: u128| -> f64 { x as f64 }),
        "__fixsfti" => routine!(|x: f32| -> i128 { x as i128 }),
        "__fixdfti" => routine!(|x: f64| -> i128 { x as i128 }),
        "__fixunssfti" => routine!(|x: f32| -> u128 { x as u128 }),
        "__fixunsdfti" => routine!(|x: f64| -> u128 { x as u128 }),
        "ceilf" => routine!(|x: f32| -> f32 { x.ceil() }),
        "ceil" => routine!(|x: f64| -> f64 { x.ceil() }),
        "floorf" => routine!(|x: f32| -> f32 { x.floor() }),
        "floor" => routine!(|x: f64| -> f64 { x.floor() }),
        "truncf" => routine!(|x: f32| -> f32 { x.trunc() }),
        "trunc" => routine!(|x: f64| -> f64 { x.trunc() }),
        "nearbyintf" => routine!(|x: f32| -> f32 { x.round_ties_even() }),
        "nearbyint" => routine!(|x: f64| -> f64 { x.round_ties_even() }),
        "fmaf" => routine!(|x: f32, y: f32, z: f32| -> f32 { x.mul_add(y, z) }),
        "fma" => routine!(|x: f64, y: f64, z: f64| -> f64 { x.mul_add(y, z) }),
        "memcpy" => memcpy as *const (),
        "memmove" => memmove as *const (),
        "memset" => memset as *const (),
        "memcmp" => memcmp as *const (),
        _ => return None,
    };
    Some(routine.expose_provenance())
}
