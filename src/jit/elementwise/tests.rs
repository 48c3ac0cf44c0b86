//! Each form of the plans that this processor can run, against the one rule.

#![allow(unsafe_code)]

use super::codec::{LANES, Layout};
use super::plan::{Operation, Plan, Step, runners};
use crate::num::{Context, FloatType, NumberMut, NumberRef, NumberType};
use crate::runtime::Address;
use fastrand::Rng;

/// Not a whole number of blocks.
const COUNT: usize = 250 * LANES;
const TYPES: [&str; 11] = [
    "f32",
    "bf16",
    "f16",
    "f16[Sat]",
    "f8e4m3fn",
    "f8e4m3fn[Sat]",
    "f8e5m2",
    "f8e5m2fnuz",
    "f8e4m3fnuz[Sat]",
    "float[2, 1]",
    "float[6, 9, NoInf]",
];

fn types() -> [FloatType; TYPES.len()] {
    TYPES.map(|name| match name.parse() {
        Ok(NumberType::Float(ty)) => ty,
        _ => panic!("{name} is no float"),
    })
}

/// Runs of zeros or ones at either end make the ties, the subnormals and the special values.
fn encodings(rng: &mut Rng, ty: FloatType) -> Vec<u64> {
    let width = ty.format().width();
    let encoding = |_| {
        let (bits, low) = (rng.u64(..1 << width), (1 << rng.u32(..width)) - 1);
        let high = ((1 << (width - 1)) - 1) & !low;
        [bits, bits, bits & !low, bits | low, bits & !high, bits | high][rng.u32(..6) as usize]
    };
    (0..COUNT).map(encoding).collect()
}

fn by_the_rule(operation: Operation, result: FloatType, [a, b, c]: [NumberRef; 3]) -> u64 {
    let (mut bits, cx) = ([0], &mut Context::default());
    let out = NumberMut::Float(&mut bits, result);
    match operation {
        Operation::Convert => out.convert(a, cx),
        Operation::Neg | Operation::Abs if a.is_nan() => out.convert(a, cx),
        Operation::Neg => out.neg(a, cx),
        Operation::Abs => out.abs(a, cx),
        Operation::Sqrt => out.sqrt(a, cx),
        Operation::Add => out.add(a, b, cx),
        Operation::Sub => out.sub(a, b, cx),
        Operation::Mul => out.mul(a, b, cx),
        Operation::Div => out.div(a, b, cx),
        Operation::Min => out.min(a, b, cx),
        Operation::Max => out.max(a, b, cx),
        Operation::Fma => out.fma(a, b, c, cx),
    }
    .unwrap();
    bits[0]
}

fn check(rng: &mut Rng, operation: Operation, result: FloatType, operand: FloatType) {
    let [from, to] = [operand, result].map(|ty| Layout::of(ty).unwrap());
    let packed = |layout: Layout, words: &[u64]| -> Vec<u32> {
        let bytes: Vec<_> =
            words.iter().flat_map(|it| it.to_le_bytes()[..layout.size_bytes() as usize].to_vec()).collect();
        bytes.as_chunks().0.iter().map(|&chunk| u32::from_le_bytes(chunk)).collect()
    };
    let columns = [(); 3].map(|()| encodings(rng, operand));
    let row = |row: usize| columns.each_ref().map(|column| NumberRef::Float(&column[row..=row], operand.format()));
    let expected: Vec<_> = (0..COUNT).map(|index| by_the_rule(operation, result, row(index))).collect();
    let (inputs, expected) = (columns.each_ref().map(|column| packed(from, column)), packed(to, &expected));
    // Either the operation or only the store rounds.
    for (run, rounded) in
        runners(crate::jit::kernels::has_avx512()).into_iter().flat_map(|run| [(run, to), (run, Layout::Single)])
    {
        let steps = (0..3).map(|_| Step::Load(from));
        let plan = Plan::new(steps.chain([Step::Compute(rounded, operation, [0, 1, 2]), Step::Store(to, 3)]).collect());
        let mut found = vec![0; expected.len()];
        let [a, b, c] = inputs.each_ref().map(|input| Address::of::<[u32]>(input));
        let addresses = [a, b, c, Address::EMPTY, Address(found.as_mut_ptr().expose_provenance())];
        // SAFETY: each step that needs an address has that of so many elements.
        assert_eq!(unsafe { run(&plan, addresses.as_ptr(), COUNT as u64) }, COUNT as u64);
        assert!(found == expected, "{operation:?} of {operand} into {result}");
    }
}

#[test]
fn operations_within_a_type() {
    use Operation::*;
    let rng = &mut Rng::with_seed(0);
    for ty in types() {
        [Neg, Abs, Sqrt, Add, Sub, Mul, Div, Min, Max].into_iter().for_each(|operation| check(rng, operation, ty, ty));
    }
    check(rng, Fma, FloatType::F32, FloatType::F32);
}

#[test]
fn conversions_between_every_pair_of_types() {
    let rng = &mut Rng::with_seed(1);
    for to in types() {
        types().into_iter().filter(|&from| from != to).for_each(|from| check(rng, Operation::Convert, to, from));
    }
}
