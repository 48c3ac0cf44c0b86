"""Prints elementary functions as MPFR computes them: generate.py SEED COUNT."""

import random
import sys
from typing import Any

import gmpy2  # type: ignore[import-not-found, import-untyped, unused-ignore]

MODES = {
    "NearestEven": gmpy2.RoundToNearest,
    "TowardZero": gmpy2.RoundToZero,
    "Up": gmpy2.RoundUp,
    "Down": gmpy2.RoundDown,
    "AwayFromZero": gmpy2.RoundAwayZero,
}
IEEE_WIDTHS = [16, 32, 64, 128]


def hexadecimal(value: Any) -> str:
    """The exact value, as a hex float."""
    sign = "-" if gmpy2.is_signed(value) else ""
    if gmpy2.is_infinite(value):
        return f"{sign}inf"
    significand, exponent = value.as_mantissa_exp()
    return f"{sign}{abs(int(significand)):#x}p{exponent}"


def case(rng: random.Random) -> str:
    """One line: FUNCTION TARGET MODE ARGUMENT RESULT."""
    name = rng.choice(["Exp", "Log", "Sin", "Cos", "Tan", "Atan", "Tanh"] * 4 + ["Pi"])
    mode, bits = rng.choice(list(MODES)), rng.choice([1, 3, 11, 53, 130])
    reach = rng.choice([2, 6, 14, 200, 16000])
    with gmpy2.context(precision=400):
        x = gmpy2.mpfr(rng.getrandbits(bits) | 1)
        x = gmpy2.mul_2exp(x, reach) / 2 ** (bits + rng.randint(0, 2 * reach))
        if rng.random() < 0.2:
            # Near the zeros and poles, where digits cancel.
            near = 1 if name == "Log" else gmpy2.const_pi() * rng.randint(1, 9) / 2
            x = gmpy2.mpfr(near + gmpy2.mpfr(2) ** -rng.randint(1, 130), bits + 2)
        x = -x if name != "Log" and rng.random() < 0.5 else x
    # MPFR's own range is narrower than a big float's.
    if rng.random() < 0.4 or (name == "Exp" and abs(x) > 2**20):
        width = rng.choice(IEEE_WIDTHS)
        target, context = f"f{width}", gmpy2.ieee(width)
    else:
        precision = rng.randint(2, rng.choice([12, 70, 300, 300, 1500]))
        target, context = str(precision), gmpy2.context(precision=precision)
    # Rounding to odd with bits to spare keeps the argument out of the format's range checks.
    wide = gmpy2.context(precision=context.precision + 8, round=gmpy2.RoundToZero)
    near = wide.const_pi() if name == "Pi" else getattr(wide, name.lower())(x)
    if wide.inexact:
        with gmpy2.context(precision=context.precision + 40):
            tiny = gmpy2.copy_sign(gmpy2.mpfr(2) ** -(2**20), near)
            if name == "Exp" and abs(x) > 2**20:
                near = 1 / tiny if x > 0 else tiny
            near *= 1 + gmpy2.mpfr(2) ** -(context.precision + 20)
    context.round = MODES[mode]
    result = context.div(near, gmpy2.mpz(1))
    return f"{name} {target} {mode} {hexadecimal(x)} {hexadecimal(result)}"


if __name__ == "__main__":
    seed, count = map(int, sys.argv[1:])
    print(f"# Computed by {gmpy2.mpfr_version()}, with generate.py {seed} {count}")
    generator = random.Random(seed)
    for _ in range(count):
        print(case(generator))
