//! The elementary functions, against results computed by MPFR. `generate.py` makes more, and `APVM_MPFR_CASES` names a
//! file of them to run in place of `cases.txt`.

use apvm::num::{BigFloat, Context, Elementary, FloatFormat, FloatType, NumberMut, NumberRef, Rounding};

/// Holds every number in a file of cases exactly.
fn wide() -> BigFloat {
    BigFloat::new(1 << 20, Rounding::NearestEven).unwrap()
}

/// `target` is a precision in bits, or the name of a format.
fn compute(name: &str, target: &str, rounding: Rounding, argument: &BigFloat) -> BigFloat {
    let operation = |out: NumberMut, cx: &mut Context| match Elementary::ALL.iter().find(|f| format!("{f:?}") == name) {
        Some(&function) => out.elementary(function, argument.into(), cx),
        None => out.pi(cx),
    };
    let Some(format) = FloatFormat::from_name(target) else {
        return BigFloat::new(target.parse().unwrap(), rounding).unwrap().compute(operation).unwrap();
    };
    let mut bits = vec![0; format.limb_count()];
    let ty = FloatType::new(format).with_rounding(rounding);
    operation(NumberMut::Float(&mut bits, ty), &mut Context::default()).unwrap();
    wide().convert(NumberRef::Float(&bits, format)).unwrap()
}

#[test]
fn elementary_functions_agree_with_mpfr() {
    let named = std::env::var_os("APVM_MPFR_CASES").map(|path| std::fs::read_to_string(path).unwrap());
    for line in named.as_deref().unwrap_or(include_str!("cases.txt")).lines().filter(|line| !line.starts_with('#')) {
        let [name, target, mode, argument, expected] = line.split(' ').collect::<Vec<_>>()[..] else {
            panic!("not a case: {line}")
        };
        let [argument, expected] = [argument, expected].map(|text| wide().parse(text).unwrap());
        let result = compute(name, target, Rounding::from_name(mode).unwrap(), &argument);
        assert_eq!((result.view().negative, &result), (expected.view().negative, &expected), "{line}");
    }
}
