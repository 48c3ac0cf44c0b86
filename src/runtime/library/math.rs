//! Package `math`. It is computed in software, and any NaN becomes the default one, so every host gives the same bits.

use super::{Builtin, builtin};

const DEFAULT_NAN: f64 = f64::from_bits(0x7ff8 << 48);

pub fn find(name: &str) -> Option<Builtin> {
    Some(match name {
        "Acos" => unary(libm::acos),
        "Acosh" => unary(libm::acosh),
        "Asin" => unary(libm::asin),
        "Asinh" => unary(libm::asinh),
        "Atan" => unary(libm::atan),
        "Atanh" => unary(libm::atanh),
        "Cbrt" => unary(libm::cbrt),
        "Cos" => unary(libm::cos),
        "Cosh" => unary(libm::cosh),
        "Erf" => unary(libm::erf),
        "Erfc" => unary(libm::erfc),
        "Exp" => unary(libm::exp),
        "Exp2" => unary(libm::exp2),
        "Expm1" => unary(libm::expm1),
        "Gamma" => unary(libm::tgamma),
        "J0" => unary(libm::j0),
        "J1" => unary(libm::j1),
        "Log" => unary(libm::log),
        "Log10" => unary(libm::log10),
        "Log1p" => unary(libm::log1p),
        "Log2" => unary(libm::log2),
        "Sin" => unary(libm::sin),
        "Sinh" => unary(libm::sinh),
        "Tan" => unary(libm::tan),
        "Tanh" => unary(libm::tanh),
        "Y0" => unary(libm::y0),
        "Y1" => unary(libm::y1),
        "Atan2" => binary(libm::atan2),
        "Hypot" => binary(libm::hypot),
        "Mod" => binary(libm::fmod),
        "Pow" => binary(libm::pow),
        "Remainder" => binary(libm::remainder),
        "Frexp" => builtin(|x: f64| with_integer(libm::frexp(x))),
        "Lgamma" => builtin(|x: f64| with_integer(libm::lgamma_r(x))),
        "Ldexp" => builtin(|x: f64, n: i64| pinned(libm::ldexp(x, n.clamp(i32::MIN.into(), i32::MAX.into()) as i32))),
        _ => return None,
    })
}

fn unary(function: fn(f64) -> f64) -> Builtin {
    builtin(move |x: f64| pinned(function(x)))
}

fn binary(function: fn(f64, f64) -> f64) -> Builtin {
    builtin(move |x: f64, y: f64| pinned(function(x, y)))
}

fn with_integer((x, n): (f64, i32)) -> (f64, i64) {
    (pinned(x), n.into())
}

fn pinned(x: f64) -> f64 {
    if x.is_nan() { DEFAULT_NAN } else { x }
}
