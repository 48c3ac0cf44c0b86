//! The elementary functions against MPFR, in every deterministic mode: values, accuracy, flags and errors.
//!
//! `generate.py` wrote `results.txt.gz`, and describes its lines. `APVM_MPFR` names another such file to run instead.

use std::fs::File;
use std::io::{BufRead, BufReader};

use apvm::num::{
    BigFloat, BigRat, Context, Elementary, MAX_PRECISION, NumberError, NumberMut, NumberRef, NumberType, Rounding,
};
use flate2::read::GzDecoder;

#[test]
fn elementary_functions_round_as_mpfr_does() {
    let committed = || concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mpfr/results.txt.gz").into();
    let file = File::open(std::env::var_os("APVM_MPFR").unwrap_or_else(committed)).unwrap();
    let lines = BufReader::new(GzDecoder::new(file)).lines().map(Result::unwrap);
    let count = lines.filter(|line| !line.starts_with('#')).map(|line| check(&line)).count();
    assert!(count > 0, "the file has no cases");
    println!("{count} cases in {} modes", Rounding::DETERMINISTIC.len());
}

fn check(line: &str) {
    let [ty, name, argument, result] = line.split(';').collect::<Vec<_>>()[..] else { panic!("malformed: {line}") };
    let exact = |text| BigFloat::new(MAX_PRECISION, Rounding::NearestEven).unwrap().parse(text).unwrap();
    let (fraction, binary): (BigRat, BigFloat);
    let argument = if argument.contains('/') {
        fraction = argument.parse().unwrap();
        NumberRef::from(&fraction)
    } else {
        binary = exact(argument);
        NumberRef::from(&binary)
    };
    let result = exact(result);
    let function = Elementary::ALL.into_iter().find(|function| format!("{function:?}").eq_ignore_ascii_case(name));
    assert!(function.is_some() || name == "pi", "malformed: {line}");

    for rounding in Rounding::DETERMINISTIC {
        let computed = outcome(ty, rounding, |out, cx| match function {
            Some(function) => out.elementary(function, argument, cx),
            None => out.pi(cx),
        });
        assert_eq!(computed, outcome(ty, rounding, |out, cx| out.convert((&result).into(), cx)), "{rounding:?} {line}");
    }
}

/// All that `operation` leaves behind in a destination of the named type.
fn outcome(
    ty: &str,
    rounding: Rounding,
    operation: impl FnOnce(NumberMut, &mut Context) -> Result<(), NumberError>,
) -> Result<String, NumberError> {
    if let Some(precision) = ty.strip_prefix("bigfloat ") {
        let float = BigFloat::new(precision.parse().unwrap(), rounding)?.compute(operation)?;
        return Ok(format!("{:x?}", float.view()));
    }
    let (mut limbs, mut cx) = ([0; 4], Context::default());
    let out = match ty.parse().unwrap() {
        NumberType::Float(ty) => NumberMut::Float(&mut limbs[..ty.format().limb_count()], ty.with_rounding(rounding)),
        NumberType::Fixed(ty) => NumberMut::Fixed(&mut limbs[..ty.limb_count()], ty.with_rounding(rounding)),
        other => panic!("no cases are written for {other}"),
    };
    operation(out, &mut cx).map(|()| format!("{limbs:x?} {:?}", cx.flags))
}
