//! The body of a loop as a list of steps, each of which does one instruction for a whole block of iterations.
//!
//! Running it is the same code for every processor, compiled for several generations of them.

#![allow(unsafe_code)]

use super::codec::{Brain, Codec, Group, LANES, Layout, Single};
use crate::runtime::Address;
use std::cell::RefCell;
use std::slice;
use std::sync::atomic::{Ordering, compiler_fence};

/// Enough for choosing a step to cost little beside doing it.
const GROUPS_PER_BLOCK: usize = 16;

/// A number in a step names the earlier one whose result it takes. All but `Compute` are given an address.
pub enum Step {
    /// One element, for every iteration.
    Repeat(Layout),
    Load(Layout),
    Compute(Layout, Operation, [usize; 3]),
    Store(Layout, usize),
}

#[derive(Clone, Copy, Debug)]
pub enum Operation {
    Convert,
    Neg,
    Abs,
    Sqrt,
    Add,
    Sub,
    Mul,
    Div,
    Min,
    Max,
    Fma,
}

pub struct Plan {
    steps: Box<[Step]>,
    hazards: Box<[Hazard]>,
    results: RefCell<Box<[Block]>>,
}

/// A store, and another step that touches memory.
struct Hazard {
    steps: [usize; 2],
    /// How far each moves in an iteration.
    strides: [u64; 2],
}

#[derive(Clone)]
#[repr(align(64))]
struct Block([Group; GROUPS_PER_BLOCK]);

impl Step {
    #[inline]
    pub fn layout(&self) -> &Layout {
        let (Self::Repeat(layout) | Self::Load(layout) | Self::Compute(layout, ..) | Self::Store(layout, _)) = self;
        layout
    }

    pub fn is_store(&self) -> bool {
        matches!(self, Self::Store(..))
    }
}

impl Plan {
    pub fn new(steps: Vec<Step>) -> Self {
        let pairs = (0..steps.len()).flat_map(|a| (0..steps.len()).map(move |b| [a, b]));
        let hazards = pairs.filter(|&[a, b]| a != b && steps[a].is_store() && !matches!(steps[b], Step::Compute(..)));
        let stride = |step: usize| match &steps[step] {
            Step::Repeat(_) => 0,
            step => step.layout().size_bytes(),
        };
        let hazards = hazards.map(|steps| Hazard { steps, strides: steps.map(stride) });
        let results = vec![Block([[0.0; LANES]; GROUPS_PER_BLOCK]); steps.len()];
        Self { hazards: hazards.collect(), results: RefCell::new(results.into()), steps: steps.into() }
    }

    /// Does the whole groups among `count` iterations, or none if their order matters. Returns how many it did.
    ///
    /// # Safety
    ///
    /// There must be a word at `addresses` for each step, with the address of its element or of `count` of them. The
    /// processor must have vectors of `VECTOR_BITS`, and with more than 128 must convert `f16`s.
    #[inline(always)]
    unsafe fn run<const VECTOR_BITS: u32>(&self, addresses: *const Address, count: u64) -> u64 {
        // SAFETY: the caller's promise. This is not asked about `Compute`.
        let address = |step: usize| unsafe { addresses.add(step).read() };
        for &Hazard { steps: [a, b], strides: [a_stride, b_stride] } in &self.hazards {
            // Elements that overlap at all start together.
            let (a, b) = (address(a), address(b));
            let meet = if b < a { a < b.plus(count * b_stride) } else { b < a.plus(count * a_stride) };
            if meet && (a, a_stride) != (b, b_stride) {
                return 0;
            }
        }
        let (groups, results) = (count as usize / LANES, &mut **self.results.borrow_mut());
        for block in 0..groups.div_ceil(GROUPS_PER_BLOCK) {
            let first = block * GROUPS_PER_BLOCK;
            let length = (groups - first).min(GROUPS_PER_BLOCK);
            for (index, step) in self.steps.iter().enumerate() {
                let (earlier, rest) = results.split_at_mut(index);
                let (out, address) = (&mut rest[0].0[..length], || address(index));
                // SAFETY: the caller's promises.
                unsafe {
                    match *step.layout() {
                        Layout::Single => perform(Single, step, address, first, earlier, out),
                        Layout::Brain => perform(Brain, step, address, first, earlier, out),
                        #[cfg(target_arch = "x86_64")]
                        Layout::Half(_) if VECTOR_BITS > 128 => {
                            perform(super::half::Half::<VECTOR_BITS>::new(), step, address, first, earlier, out)
                        }
                        Layout::Half(codec) | Layout::Short(codec) => {
                            perform(codec, step, address, first, earlier, out)
                        }
                        Layout::Byte(codec) => perform(codec, step, address, first, earlier, out),
                    }
                }
            }
        }
        (groups * LANES) as u64
    }
}

/// A group is a vector already. The fence emits nothing, but stops Rust from vectorising across groups with gathers.
macro_rules! for_groups {
    ($group:ident in $groups:ident => $body:expr) => {
        for $group in 0..$groups.len() {
            $body;
            compiler_fence(Ordering::SeqCst);
        }
    };
}

/// Does a step for as many groups as `out` has, from the `first`.
///
/// # Safety
///
/// The step's elements must be at the `address`.
#[inline(always)]
unsafe fn perform<C: Codec>(
    codec: C,
    step: &Step,
    address: impl Fn() -> Address,
    first: usize,
    earlier: &[Block],
    out: &mut [Group],
) {
    let start = || address().as_ptr::<Group<C::Bits>>().wrapping_add(first);
    match *step {
        Step::Repeat(_) if first > 0 => {}
        Step::Repeat(_) => {
            // SAFETY: the caller's promise.
            let values = codec.decode([unsafe { address().read() }; LANES]);
            for_groups!(group in out => out[group] = values);
        }
        Step::Load(_) => {
            // SAFETY: the caller's promise.
            let elements = unsafe { slice::from_raw_parts(start(), out.len()) };
            for_groups!(group in out => out[group] = codec.decode(elements[group]));
        }
        Step::Store(_, source) => {
            // SAFETY: the caller's promise.
            let (elements, source) = (unsafe { slice::from_raw_parts_mut(start(), out.len()) }, &earlier[source]);
            for_groups!(group in out => elements[group] = codec.encode(source.0[group]));
        }
        Step::Compute(_, operation, [a, b, c]) => compute(codec, operation, &earlier[a], &earlier[b], &earlier[c], out),
    }
}

#[inline(always)]
fn compute(codec: impl Codec, operation: Operation, a: &Block, b: &Block, c: &Block, out: &mut [Group]) {
    macro_rules! lanes {
        (|$a:pat_param, $b:pat_param, $c:pat_param| $exact:expr) => {
            for_groups!(group in out => {
                let mut exact = [0.0; LANES];
                for lane in 0..LANES {
                    let ($a, $b, $c) = (a.0[group][lane], b.0[group][lane], c.0[group][lane]);
                    exact[lane] = $exact;
                }
                out[group] = codec.round(exact);
            })
        };
    }
    match operation {
        Operation::Convert => lanes!(|a, _, _| a),
        Operation::Neg => lanes!(|a, _, _| -a),
        Operation::Abs => lanes!(|a, _, _| a.abs()),
        Operation::Sqrt => lanes!(|a, _, _| a.sqrt()),
        Operation::Add => lanes!(|a, b, _| a + b),
        Operation::Sub => lanes!(|a, b, _| a - b),
        Operation::Mul => lanes!(|a, b, _| a * b),
        Operation::Div => lanes!(|a, b, _| a / b),
        Operation::Min => lanes!(|a, b, _| lesser(a, b)),
        Operation::Max => lanes!(|a, b, _| -lesser(-a, -b)),
        Operation::Fma => lanes!(|a, b, c| a.mul_add(b, c)),
    }
}

/// The two ways to choose differ only about zeros and NaNs. Then the bits of both make -0, or a NaN.
#[inline(always)]
fn lesser(a: f32, b: f32) -> f32 {
    f32::from_bits(if a < b { a } else { b }.to_bits() | if b < a { b } else { a }.to_bits())
}

type Runner = unsafe extern "C" fn(&Plan, *const Address, u64) -> u64;

/// The forms of [`Plan::run`] that this processor can run, the quickest first.
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub fn runners(uses_avx512: bool) -> Vec<Runner> {
    macro_rules! runner {
        ($vector_bits:literal $(, $features:literal)?) => {{
            /// # Safety
            ///
            /// As for [`Plan::run`], and the processor must have the features.
            $(#[target_feature(enable = $features)])?
            unsafe extern "C" fn run(plan: &Plan, addresses: *const Address, count: u64) -> u64 {
                // SAFETY: the caller's promise.
                unsafe { plan.run::<$vector_bits>(addresses, count) }
            }
            run as Runner
        }};
    }
    #[cfg(target_arch = "x86_64")]
    let wide = {
        use std::is_x86_feature_detected as has;
        [
            uses_avx512.then_some(runner!(512, "avx512bw,avx512dq,avx512vl")),
            (has!("avx2") && has!("fma") && has!("f16c")).then_some(runner!(256, "avx2,fma,f16c")),
        ]
    };
    #[cfg(not(target_arch = "x86_64"))]
    let wide: [Option<Runner>; 0] = [];
    wide.into_iter().flatten().chain([runner!(128)]).collect()
}
