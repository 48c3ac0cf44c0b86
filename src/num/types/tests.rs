use super::*;

fn canonical(text: &str) -> String {
    text.parse::<NumberType>().map_or_else(|error| error.to_string(), |ty| ty.to_string())
}

#[test]
fn every_spelling_has_one_canonical_form() {
    for (text, expected) in [
        ("int", "i64"),
        ("uint[Sat]", "u64[Sat]"),
        (" uint [ 7,Sat ] ", "u7[Sat]"),
        ("i24[Sat][Wrap]", "i24"),
        ("int[16, Down, Trap]", "i16[Trap, Down]"),
        ("fixed[16,7,HalfUp,Sat]", "fixed[16, 7, Sat, HalfUp]"),
        ("ufixed[8, -3, Padded][Down, Padded, Sat]", "ufixed[8, -3, Sat, Padded]"),
        ("float[5, 10]", "f16"),
        ("float[4, 3, Sat, NoInf]", "f8e4m3fn[Sat]"),
        ("float[4, 3, Bias[11], UnsignedZero, NoInf]", "f8e4m3b11fnuz"),
        ("float[2, 1, NoNaN]", "f4e2m1fn"),
        ("float[5, 2, Bias[-3], NoInf][Stochastic]", "float[5, 2, NoInf, Bias[-3], Stochastic]"),
        ("float[20, 4096, FlushToZero, NoNaN]", "float[20, 4096, NoInf, NoNaN, FlushToZero]"),
        ("bigint[Down]", "bigint[Down]"),
        ("rat", "rat"),
        ("bigfloat", "bigfloat"),
    ] {
        assert_eq!(canonical(text), expected);
        assert_eq!(expected.parse::<NumberType>(), text.parse());
    }
    for (name, _) in FloatFormat::NAMED {
        assert_eq!(canonical(name), name);
    }
}

#[test]
fn an_error_names_its_cause() {
    for (text, expected) in [
        ("", "expected a number type, found the end of the type"),
        ("f17", "unknown number type `f17`"),
        ("u0", "a width of 0 is outside 1 to 1048576"),
        ("int[99999999999999999999]", "a width of 99999999999999999999 is outside 1 to 1048576"),
        ("fixed[8]", "expected a scale, found the end of the type"),
        ("fixed[8, Sat]", "expected a scale, found `Sat`"),
        ("float[1, 3]", "an exponent width of 1 is outside 2 to 20"),
        ("i8[sat]", "unknown mode `sat`; did you mean `Sat`?"),
        ("i8[Sat", "expected `,` or `]`, found the end of the type"),
        ("i8[3]", "expected a mode, found `3`"),
        ("i8 ×", "expected `[` or the end of the type, found `×`"),
        ("rat[Down]", "rat does not take `Down`"),
        ("f16[NoInf]", "f16 does not take `NoInf`"),
        ("fixed[8, 4, Padded]", "fixed[8, 4] does not take `Padded`"),
        ("ufixed[1, 0, Padded]", "ufixed[1, 0] does not take `Padded`"),
        ("float[2, 1, NoNaN, UnsignedZero]", "f4e2m1fn does not take `UnsignedZero`"),
    ] {
        assert_eq!(canonical(text), expected);
    }
}

#[test]
fn type_names_are_told_from_other_words() {
    assert!(["i24", "u0", "f16", "fixed", "uint", "rat"].into_iter().all(NumberType::is_type_name));
    assert!(!["i", "i08", "u8x", "f17", "", "Sat"].into_iter().any(NumberType::is_type_name));
}
