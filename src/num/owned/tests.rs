//! The owned integers against the primitives, and what only they have: errors, formatting and recycled buffers.

use std::cell::Cell;
use std::collections::HashSet;

use fastrand::Rng;

use crate::num::model::edgy_limbs;
use crate::num::*;

/// Compares two integers of one primitive width with what the standard library makes of them.
macro_rules! check_against {
    ($signed:ty, $a:expr, $b:expr) => {{
        let (a, b) = ($a, $b);
        let (sa, sb) = (a.cast_signed(), b.cast_signed());
        let (x, y) = (&ApInt::from(a), &ApInt::from(b));
        let count = b as u32 % <$signed>::BITS;
        macro_rules! same {
            ($ours:expr, $theirs:expr) => {
                assert_eq!($ours, $theirs, "{} of {x:?} and {y:?}", stringify!($ours))
            };
        }
        same!([x + y, x - y, x * y], [a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b)].map(ApInt::from));
        same!([x & y, x | y, x ^ y, !x, -x], [a & b, a | b, a ^ b, !a, a.wrapping_neg()].map(ApInt::from));
        let unsigned = [a.overflowing_add(b), a.overflowing_sub(b), a.overflowing_mul(b)];
        same!([x.uadd_ov(y), x.usub_ov(y), x.umul_ov(y)], unsigned.map(|(bits, flag)| (bits.into(), flag)));
        let signed = [sa.overflowing_add(sb), sa.overflowing_sub(sb), sa.overflowing_mul(sb)];
        same!([x.sadd_ov(y), x.ssub_ov(y), x.smul_ov(y)], signed.map(|(bits, flag)| (bits.into(), flag)));
        let unsigned = [a.saturating_add(b), a.saturating_sub(b), a.saturating_mul(b), a.min(b), a.max(b)];
        same!([x.uadd_sat(y), x.usub_sat(y), x.umul_sat(y), x.umin(y), x.umax(y)], unsigned.map(ApInt::from));
        let signed = [sa.saturating_add(sb), sa.saturating_sub(sb), sa.saturating_mul(sb), sa.min(sb), sa.max(sb)];
        same!([x.sadd_sat(y), x.ssub_sat(y), x.smul_sat(y), x.smin(y), x.smax(y)], signed.map(ApInt::from));
        same!([x.udiv(y).ok(), x.urem(y).ok()], [a.checked_div(b), a.checked_rem(b)].map(|r| r.map(ApInt::from)));
        if b != 0 {
            same!([x.sdiv(y), x.srem(y)], [sa.wrapping_div(sb), sa.wrapping_rem(sb)].map(|bits| Ok(bits.into())));
        }
        same!((x.mulhu(y), x.abs()), (a.carrying_mul(b, 0).1.into(), sa.wrapping_abs().into()));
        same!((x.ucmp(y), x.scmp(y), x == y), (a.cmp(&b), sa.cmp(&sb), a == b));
        let shifted = [a << count, a >> count, (sa >> count).cast_unsigned()];
        same!([x << count.into(), x.lshr(count.into()), x.ashr(count.into())], shifted.map(ApInt::from));
        same!([x.rotl_by(y), x.rotr_by(y)], [a.rotate_left(count), a.rotate_right(count)].map(ApInt::from));
        same!((x.reverse_bits(), x.swap_bytes()), (a.reverse_bits().into(), Ok(a.swap_bytes().into())));
        same!((x.count_ones(), x.log2()), (a.count_ones(), a.checked_ilog2()));
        same!((x.to_u64(), x.to_i64()), (u64::try_from(a).ok(), i64::try_from(sa).ok()));
        same!((x.to_f32(false), x.to_f64(true)), (a as f32, sa as f64));
    }};
}

#[test]
fn eight_bits_exhaustively() {
    for (a, b) in (0..=u8::MAX).flat_map(|a| (0..=u8::MAX).map(move |b| (a, b))) {
        check_against!(i8, a, b);
    }
}

#[test]
fn two_limbs() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..20_000 {
        let limbs = edgy_limbs(&mut rng, 4);
        check_against!(i128, kernel::join(limbs[0], limbs[1]), kernel::join(limbs[2], limbs[3]));
    }
}

/// The operators' shortcuts, and buffers that come back dirty, against the same operation on a plain [`IntType`].
#[test]
fn every_kind_of_storage() {
    let (rng, scratch) = (&mut Rng::with_seed(2), &mut Scratch::new());
    for width in (1..=1100).chain([4095, 4096, 4097, 1100, 2000, 300]).flat_map(|width| [width; 4]) {
        let ty = IntType::new(width, rng.bool()).unwrap();
        let [a, b] = [(); 2].map(|()| {
            let length = if rng.bool() { ty.limb_count() } else { rng.usize(1..=ty.limb_count()) };
            ApsInt::new(ApInt::from_limbs(width, &edgy_limbs(rng, length)).unwrap(), ty.is_signed())
        });
        let mut check = |actual: ApsInt, operation: fn(IntType, &mut [u64], IntRef, IntRef, &mut Scratch) -> bool| {
            let mut expected = vec![0; ty.limb_count()];
            operation(ty.with_overflow(Overflow::Trap), &mut expected, a.value(), b.value(), scratch);
            assert_eq!((actual.ty(), actual.value().limbs), (ty, &expected[..]), "{a:?} {b:?}");
        };
        check(&a + &b, IntType::add);
        check(a.clone() - &b, IntType::sub);
        check(&a * b.clone(), IntType::mul);
        if !b.is_zero() {
            check(&a / &b, |ty, out, a, b, scratch| ty.div(out, a, b, scratch).unwrap());
            check(&a % &b, |ty, out, a, b, scratch| ty.rem(out, a, b, scratch).unwrap());
        }
    }
}

#[test]
fn the_widest_integers() {
    let mut rng = Rng::with_seed(3);
    let limbs: Vec<u64> = (0..MAX_WIDTH / 128).map(|_| rng.u64(..)).collect();
    let root = ApInt::from_limbs(MAX_WIDTH, &limbs).unwrap();
    let square = &root * &root;
    assert!(square.sqrt() == root && &square / &root == root);
    assert!(ApInt::parse(MAX_WIDTH, &format!("{square:o}"), 8) == Ok(square.clone()));
    assert!(square.mulhu(&ApInt::signed_min(MAX_WIDTH).unwrap()) == &square >> 1);
}

#[test]
fn a_root_just_below_half_way_rounds_down() {
    let one = ApInt::from_u64(400, 1).unwrap();
    for root in (1..199).map(|bits| (&one << bits) + &one) {
        let pronic = &root * &root + &root;
        assert_eq!((pronic.sqrt(), (pronic + &one).sqrt()), (root.clone(), root + &one));
    }
}

#[test]
fn llvm_conventions() {
    let [zero, one, minus_one, min, max] = [0, 1, -1, i8::MIN, i8::MAX].map(ApInt::from);
    assert_eq!((zero.ushl_ov(7), zero.ushl_ov(8)), ((zero.clone(), false), (zero.clone(), true)));
    assert_eq!([zero.ushl_sat(8), zero.sshl_sat(8), minus_one.sshl_sat(8)].each_ref(), [&minus_one, &max, &min]);
    assert_eq!((one.sshl_ov(7), min.sdiv_ov(&minus_one)), ((min.clone(), true), Ok((min.clone(), true))));
    assert_eq!(minus_one.sfloordiv_ov(&max), Ok((minus_one.clone(), false)));
    assert_eq!(min.mulhs(&max), ApInt::from(-64_i8));
}

#[test]
fn changes_of_width() {
    let x = ApInt::from(0x8421_u16);
    let resized = [x.trunc(7), x.trunc_usat(7), x.trunc_ssat(7), x.zext(20), x.sext(20), x.concat(&5_u8.into())];
    let expected = ["7'h21", "7'h7f", "7'h40", "20'h8421", "20'hf8421", "24'h842105"];
    assert_eq!(resized.map(|result| format!("{:?}", result.unwrap())), expected);
    assert_eq!(x.insert(&0xab_u8.into(), 4), Ok(0x8ab1_u16.into()));
    assert_eq!(ApInt::from_limbs(8, &[]), ApInt::zero(8));
    assert_eq!(ApInt::from_f32(8, -300.9), Ok((-44_i8).into()));
    assert_eq!(ApsInt::from_f32(8, true, -300.9), ApsInt::min_value(8, true));
}

#[test]
fn bad_input_is_an_error() {
    let (x, widest) = (ApInt::zero(12).unwrap(), ApInt::zero(MAX_WIDTH).unwrap());
    let cases = [
        (ApInt::zero(0), "a width of 0 bits is outside 1 to 1048576"),
        (widest.concat(&x), "a width of 1048588 bits is outside 1 to 1048576"),
        (x.zext(11), "cannot extend 12 bits to 11"),
        (x.trunc(13), "cannot truncate 12 bits to 13"),
        (x.swap_bytes(), "12 bits are not a whole number of bytes"),
        (x.extract(2, u32::MAX), "2 bits from bit 4294967295 up do not lie within 12"),
        (x.insert(&x, 1), "12 bits from bit 1 up do not lie within 12"),
    ];
    for (result, message) in cases {
        assert_eq!(result.unwrap_err().to_string(), message);
    }
    assert_eq!(x.sdiv(&x), Err(DivisionByZero));
    assert_eq!(x.to_string_radix(1, false), Err(InvalidRadix(1)));
    assert_eq!(ApInt::parse(0, "1", 10), Err(WidthError::OutOfRange(0).into()));
    assert_eq!(ApsInt::from(-1).sqrt(), Err(NegativeRoot));
}

#[test]
#[should_panic = "operands of different types: u8 and u16"]
fn mixed_widths_panic() {
    _ = ApInt::from(1_u8) + ApInt::from(1_u16);
}

#[test]
#[should_panic = "division by zero"]
fn the_division_operator_panics_on_zero() {
    _ = ApsInt::from(1) / ApsInt::from(0);
}

#[test]
fn equality_and_hashing() {
    let values = [ApsInt::from(-1_i8), (-1_i128).into(), u64::MAX.into(), u128::from(u64::MAX).into(), 0.into()];
    assert!(values[1] < values[4] && values[4] < values[2]);
    assert_eq!(HashSet::from(values.clone()).len(), 3);
    assert_eq!(HashSet::from(values.map(ApsInt::into_bits)).len(), 5);
}

#[test]
fn formats_as_the_primitives_do() {
    macro_rules! every_format {
        ($x:expr) => {
            format!("{0} {0:+} {0:08} {0:<9}| {0:#x} {0:#010X} {0:o} {0:#b}", $x)
        };
    }
    for x in [0, 42, -42, i16::MIN] {
        assert_eq!(every_format!(ApsInt::from(x)), every_format!(x));
        assert_eq!(every_format!(ApInt::from(x)), every_format!(x.cast_unsigned()));
    }
    assert_eq!(format!("{:?}", ApsInt::from(-5_i8)), "-5_i8");
}

#[test]
fn arithmetic_works_while_a_thread_is_torn_down() {
    struct DividesOnDrop(ApInt);
    impl Drop for DividesOnDrop {
        fn drop(&mut self) {
            assert_eq!((&self.0 / &self.0).to_u64(), Some(1));
        }
    }
    thread_local!(static LAST: Cell<Option<DividesOnDrop>> = const { Cell::new(None) });
    let thread = std::thread::spawn(|| {
        // Destructors run in reverse order of first use, so this one outlives the spares and the scratch.
        LAST.set(None);
        LAST.set(Some(DividesOnDrop(ApInt::all_ones(1000).unwrap().sqrt())));
    });
    thread.join().unwrap();
}
