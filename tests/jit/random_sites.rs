//! Random functions with random live values, pressure and calls. At each site every recorded value
//! must be where the record says, and the code must survive all that the site's callee may spoil.
//!
//! `EYOT_RANDOM=a..b` chooses the seeds.

use super::harness::{jit, tests};
use super::sites::{RESULT, calling_site};
use eyot::ir::{Builder, CallConv, Callable, IntCC, MemFlags, Param, Root, Signature, Type, Value};
use eyot::{Fold, Handler, Location, Options, Patch, Registers, Result, Site, SiteKind};
use fastrand::Rng;
use std::cell::RefCell;
use std::collections::HashMap;

tests![every_recorded_value_is_where_its_record_says];

const TYPES: [Type; 6] = [Type::I8, Type::I16, Type::I32, Type::I64, Type::F32, Type::F64];
/// The body is a loop that runs so many times.
const TRIPS: usize = 2;
/// What a callee returns, and how far the collector moves every object.
const RETURNED: u64 = 0x5a5a_1234_8765_a5a5;
const MOVED_BY: u64 = 0x1000;

/// A value, and its bits on each trip.
#[derive(Clone, Copy)]
struct Known(Value, Type, [u64; TRIPS]);

/// What a site must show. An `anyreg` result is left out.
#[derive(Default)]
struct Expected {
    values: Vec<Known>,
    any_reg: bool,
    visits: usize,
    /// What a trap has replaced.
    code: Vec<u8>,
}

thread_local!(static EXPECTED: RefCell<HashMap<u64, Expected>> = RefCell::default());

fn truncate(ty: Type, bits: u64) -> u64 {
    bits & u64::MAX >> (64 - ty.bits())
}

fn int_like(ty: Type) -> Type {
    *TYPES.iter().find(|other| other.bits() == ty.bits()).unwrap()
}

/// Gives whether the site is `anyreg`.
fn check(site: &Site, registers: &Registers) -> bool {
    EXPECTED.with_borrow_mut(|all| {
        let expected = all.get_mut(&site.map().id).unwrap();
        // SAFETY: the thread is stopped at the site.
        let found = unsafe { registers.values(site.map()) }.skip(expected.any_reg.into());
        let found: Vec<_> = found.map(|value| (value.ty(), value.bits() as u64)).collect();
        let wanted: Vec<_> = expected.values.iter().map(|v| (v.1, v.2[expected.visits])).collect();
        assert_eq!(found, wanted, "in {}: {:?}", site.function_name(), site.map());
        expected.visits += 1;
        expected.any_reg
    })
}

fn is_caller_saved(register: u16) -> bool {
    match std::env::consts::ARCH {
        "riscv64" => matches!(register, 5..=7 | 10..=17 | 28..=39 | 42..=49 | 60..=63),
        "x86_64" => matches!(register, 0..=2 | 4 | 5 | 8..=11 | 17..=32),
        _ => matches!(register, 0..=17 | 64..=71 | 80..=95),
    }
}

/// Checks its site, and then spoils every register that it may.
struct Callee;
impl Handler for Callee {
    fn handle(registers: &mut Registers) {
        let site = calling_site(registers);
        let any_reg = check(&site, registers);
        // SAFETY: the roots are numbers that nothing loads from.
        unsafe { registers.relocate_roots(site.map(), |old| old.wrapping_add(MOVED_BY)) };
        let live = |register| site.map().live_outs.iter().any(|live| live.register == register);
        for register in 0..96 {
            let told = site.map().kind == SiteKind::Patchpoint && !live(register);
            if told || (!any_reg && is_caller_saved(register)) {
                registers.set(register, 0xbad0_0000_0000_0bad);
            }
        }
        match site.map().locations.first() {
            Some(&Location::Register { register, .. }) if any_reg => {
                registers.set(register, RETURNED)
            }
            _ => registers.set(RESULT, RETURNED),
        };
    }
}

/// Checks a plain stack map, and puts back the code that the trap replaced.
extern "C" fn on_trap(_: libc::c_int, _: *mut libc::siginfo_t, context: *mut libc::c_void) {
    // SAFETY: this is a handler with `SA_SIGINFO`.
    let registers = unsafe { Registers::from_signal_context(context) };
    let site = Site::at(registers.pc()).expect("the trap is at a site");
    check(&site, &registers);
    let code = EXPECTED.with_borrow(|all| all[&site.map().id].code.clone());
    // SAFETY: the thread is at the shadow's start, and this is the code that belongs there.
    unsafe { site.patch(Patch::Code(&code)) }.unwrap();
}

extern "C" fn plain_callee(x: u64) -> u64 {
    std::hint::black_box(x).wrapping_mul(3)
}

struct Generator {
    b: Builder,
    random: Rng,
    live: Vec<Known>,
    memory: Vec<u64>,
    sites: u64,
}

impl Generator {
    fn pick(&mut self) -> Known {
        self.live[self.random.usize(..self.live.len())]
    }

    fn several(&mut self, most: usize) -> Vec<Known> {
        (0..self.random.usize(..=most)).map(|_| self.pick()).collect()
    }

    /// The value's bits as an i64, extended either way.
    fn widen(&mut self, Known(value, ty, bits): Known) -> Known {
        let int = if ty.is_float() { self.b.bitcast(int_like(ty), value) } else { value };
        let spare = 64 - ty.bits();
        match (spare, self.random.bool()) {
            (0, _) => Known(int, Type::I64, bits),
            (_, false) => Known(self.b.uextend(Type::I64, int), Type::I64, bits),
            _ => Known(
                self.b.sextend(Type::I64, int),
                Type::I64,
                bits.map(|x| ((x << spare) as i64 >> spare) as u64),
            ),
        }
    }

    /// Adds an i64 to the live values, as any type.
    fn keep(&mut self, value: Value, bits: [u64; TRIPS]) {
        let ty = TYPES[self.random.usize(..TYPES.len())];
        let int = if ty.bits() < 64 { self.b.ireduce(int_like(ty), value) } else { value };
        let value = if ty.is_float() { self.b.bitcast(ty, int) } else { int };
        self.live.push(Known(value, ty, bits.map(|x| truncate(ty, x))));
    }

    fn word(&mut self) -> Known {
        let known = self.pick();
        self.widen(known)
    }

    fn step(&mut self) {
        let Known(x, _, xs) = self.word();
        match self.random.u8(..12) {
            0..3 => {
                let Known(y, _, ys) = self.word();
                let sum = self.b.iadd(x, y);
                self.keep(sum, std::array::from_fn(|trip| xs[trip].wrapping_add(ys[trip])));
            }
            3..6 => {
                let (index, base) = (self.random.usize(..self.memory.len()), self.b.param(0));
                let loaded = self.b.load(Type::I64, MemFlags::trusted(), base, 8 * index as i32);
                self.keep(loaded, [self.memory[index]; TRIPS]);
            }
            6 => {
                let bits = self.random.u64(..) >> self.random.u32(..64);
                let constant = self.b.iconst(Type::I64, bits as i64);
                self.keep(constant, [bits; TRIPS]);
            }
            7 => self.keep(x, xs),
            8 => {
                let callee = self.b.callee("plain", Signature::new(&[Type::I64], &[Type::I64]));
                let result = self.b.call(callee, &[x])[0];
                self.keep(result, xs.map(|x| x.wrapping_mul(3)));
            }
            9 => self.site_on_a_branch(),
            _ => self.site(),
        }
    }

    /// A site on a path that is always taken, though the compiler cannot know it.
    fn site_on_a_branch(&mut self) {
        let side = if self.random.bool() { self.b.cold_block() } else { self.b.block() };
        let (join, count) = (self.b.block(), self.live.len());
        self.b.brif(self.b.param(0), side, &[], join, &[]);
        self.b.switch_to(side);
        self.site();
        self.b.jump(join, &[]);
        self.b.switch_to(join);
        self.live.truncate(count);
    }

    fn site(&mut self) {
        self.sites += 1;
        let (id, kind, recorded, args) =
            (self.sites, self.random.u8(..4), self.several(70), self.several(12));
        let values = |known: &[Known]| known.iter().map(|known| known.0).collect::<Vec<_>>();
        let types: Vec<_> = args.iter().map(|arg| arg.1).collect();
        let conv = if kind == 1 { CallConv::AnyReg } else { CallConv::SystemV };
        let signature = Signature::new(&types, &[Type::I64]).with_call_conv(conv);
        let callee = match self.random.bool() {
            true => self.b.callee("callee", signature).into(),
            false => Callable::Address(self.b.signature(signature), Callee::entry().addr() as u64),
        };
        let (passed, listed) = (values(&args), values(&recorded));
        let shown = if kind == 1 { [args, recorded].concat() } else { recorded };
        let expected = Expected { values: shown, any_reg: kind == 1, ..Expected::default() };
        EXPECTED.with_borrow_mut(|all| all.insert(id, expected));
        let result = match kind {
            0 => return self.b.stackmap(id, 4 * self.random.u32(1..8), &listed),
            1 | 2 => self.b.patchpoint(id, 4 * self.random.u32(7..12), callee, &passed, &listed)[0],
            _ => {
                let (base, derived) = (self.word(), self.word());
                let roots = [base.0.into(), Root::derived(derived.0, base.0)];
                let (results, moved) = self.b.statepoint(id, callee, &passed, &listed, &roots);
                self.keep(moved[0], base.2.map(|x| x.wrapping_add(MOVED_BY)));
                self.keep(moved[1], derived.2.map(|x| x.wrapping_add(MOVED_BY)));
                results[0]
            }
        };
        self.keep(result, [RETURNED; TRIPS]);
    }

    /// A loop of random steps. Gives what the function returns: a sum of some of its values.
    fn body(&mut self) -> u64 {
        if self.random.u8(..4) == 0 {
            let size = self.b.iconst(Type::I64, self.random.i64(0..5000));
            self.b.stack_alloc(size, 16);
        }
        let (size, align) = (8 << self.random.u32(..14), 8 << self.random.u32(..4));
        let slot = self.b.stack_slot(size, align);
        let (head, exit, zero) = (self.b.block(), self.b.block(), self.b.iconst(Type::I64, 0));
        let address = self.b.stack_addr(slot, 0);
        self.b.store(MemFlags::trusted().volatile(), zero, address, 0);
        self.b.jump(head, &[zero]);
        self.b.switch_to(head);
        let trip = self.b.block_param(head, Type::I64);
        self.live.push(Known(trip, Type::I64, std::array::from_fn(|trip| trip as u64)));
        (0..self.random.usize(5..90)).for_each(|_| self.step());
        let next = self.b.iadd(trip, 1);
        let again = self.b.icmp(IntCC::Ult, next, TRIPS as i64);
        self.b.brif(again, head, &[next], exit, &[]);
        self.b.switch_to(exit);
        let (sum, bits) = self.several(50).into_iter().fold((zero, 0u64), |(sum, bits), known| {
            let Known(value, _, more) = self.widen(known);
            (self.b.iadd(sum, value), bits.wrapping_add(more[TRIPS - 1]))
        });
        self.b.ret(&[sum]);
        bits
    }
}

fn run(seed: u64, mut options: Options) -> Result<()> {
    let mut random = Rng::with_seed(seed);
    options.frame_pointers = random.u8(..4) == 0;
    if random.u8(..6) == 0 {
        options.disable(Fold::StackMap);
    }
    let param = |random: &mut Rng| match Param::new(TYPES[random.usize(..TYPES.len())]) {
        param if param.ty().is_float() => param,
        param => [param, param.sign_extended(), param.zero_extended()][random.usize(..3)],
    };
    let params: Vec<_> = (0..random.usize(..30)).map(|_| param(&mut random)).collect();
    let signature = Signature::from_params(
        [Type::I64.into()].into_iter().chain(params.clone()),
        [Type::I64.into()],
    );
    let memory: Vec<_> = (0..64).map(|_| random.u64(..)).collect();

    // The caller loads each argument from the memory.
    let mut caller = Builder::new("caller", Signature::new(&[Type::I64], &[Type::I64]));
    let b = Builder::new(&format!("seed{seed}"), signature.clone());
    let (mut args, mut live) = (vec![caller.param(0)], Vec::new());
    for (index, ty) in params.iter().map(|param| param.ty()).enumerate() {
        args.push(caller.load(ty, MemFlags::trusted(), args[0], 8 * index as i32));
        live.push(Known(b.param(1 + index), ty, [truncate(ty, memory[index]); TRIPS]));
    }
    let callee = caller.callee(&format!("seed{seed}"), signature);
    let results = caller.call(callee, &args);
    caller.ret(&results);

    EXPECTED.take();
    let mut generator = Generator { b, random, live, memory: memory.clone(), sites: 0 };
    let sum = generator.body();
    let jit = jit(options)?;
    jit.define_symbol("callee", Callee::entry())?;
    jit.define_symbol("plain", plain_callee as *const u8)?;
    jit.define(&generator.b.finish()?)?;
    jit.define(&caller.finish()?)?;
    let sites: Vec<_> = (1..=generator.sites).map(|id| jit.sites(id).remove(0)).collect();
    for site in sites.iter().filter(|site| site.map().kind == SiteKind::StackMap) {
        let start = std::ptr::with_exposed_provenance(site.address());
        // SAFETY: the shadow is readable code, and nothing is running.
        unsafe {
            let code = std::slice::from_raw_parts(start, site.map().bytes as usize).to_vec();
            EXPECTED.with_borrow_mut(|all| all.get_mut(&site.map().id).unwrap().code = code);
            site.patch(Patch::Trap)?;
        }
    }
    let caller = super::harness::function!(jit, "caller", fn(*const u64) -> u64);
    assert_eq!(caller(memory.as_ptr()), sum, "seed {seed}");
    for site in sites {
        let visits = EXPECTED.with_borrow(|all| all[&site.map().id].visits);
        assert_eq!(
            visits,
            if site.map().kind == SiteKind::StackMap { 1 } else { TRIPS },
            "seed {seed}"
        );
    }
    Ok(())
}

fn every_recorded_value_is_where_its_record_says(options: Options) -> Result<()> {
    let seeds = std::env::var("EYOT_RANDOM").unwrap_or("0..8".into());
    let (first, end) = seeds.split_once("..").expect("EYOT_RANDOM is a range");
    // SAFETY: all zeros is an action with no flags and an empty mask, and the old one is put back.
    unsafe {
        let (mut action, mut previous): (libc::sigaction, _) =
            (std::mem::zeroed(), std::mem::zeroed());
        (action.sa_sigaction, action.sa_flags) = (on_trap as *const () as usize, libc::SA_SIGINFO);
        assert_eq!(libc::sigaction(libc::SIGILL, &action, &mut previous), 0);
        let outcome = (first.parse().unwrap()..end.parse().unwrap())
            .try_for_each(|seed| run(seed, options.clone()));
        assert_eq!(libc::sigaction(libc::SIGILL, &previous, &mut action), 0);
        outcome
    }
}
