"""Writes seeded cases for main.rs, with results from MPFR (through gmpy2).

    python generate.py SEED COUNT GREATEST_PRECISION results.txt.gz

A line is `type;function;argument;result`. The result is rounded to odd, at least two
bits below the type's last place, so it rounds in every mode as the exact value does.
"""

import gzip
import math
import random
import sys
from typing import Any

import gmpy2  # type: ignore[import-untyped,import-not-found,unused-ignore]

FUNCTIONS = ["exp", "log", "sin", "cos", "tan", "atan", "tanh"]

# The precision, and the least and greatest exponents.
FLOATS = {
    "f4e2m1fn": (2, 0, 2),
    "f6e2m3fn": (4, 0, 2),
    "f8e4m3fn": (4, -6, 8),
    "f8e5m2fnuz": (3, -15, 15),
    "f8e8m0fnu": (1, -127, 127),
    "f16": (11, -14, 15),
    "bf16": (8, -126, 127),
    "f32": (24, -126, 127),
    "f32[FlushToZero, Sat]": (24, -126, 127),
    "f64": (53, -1022, 1023),
    "f64[Trap]": (53, -1022, 1023),
    "f80": (64, -16382, 16383),
    "f128": (113, -16382, 16383),
    "ppcf128": (106, -969, 1023),
    "float[3, 200]": (201, -2, 3),
    "float[20, 30]": (31, -524286, 524287),
}


def context(bits: int, rounding: int = gmpy2.RoundToZero) -> Any:
    return gmpy2.context(precision=max(bits, 2), round=rounding)


def hexadecimal(integer: int, exponent: int) -> str:
    return f"{integer:#x}p{exponent}"


def rounded_to_odd(function: str, argument: Any, bits: int) -> str:
    work = context(bits)
    value = work.const_pi() if function == "pi" else getattr(work, function)(argument)
    assert not (work.overflow or work.underflow)
    integer, exponent = map(int, value.as_mantissa_exp())
    sticky = (1 if integer > 0 else -1) if value.rc else 0
    return hexadecimal(2 * integer + sticky, exponent - 1)


def binary_argument(
    rng: random.Random, function: str, bits: int, edges: tuple[int, int]
) -> tuple[int, int]:
    """An integer and an exponent. `edges` are the type's extreme exponents."""
    length = rng.choice([1, rng.randint(1, 64), bits, bits, 2 * bits + 9])
    integer = rng.getrandbits(length) | 1 << (length - 1)
    work = context(length)
    edge = rng.choice(edges) + rng.randint(-bits // 2, 2) * rng.randint(0, 2)
    kind = rng.randrange(8)
    if kind == 0:  # Tiny.
        return integer, -length - rng.choice([bits // 2, bits, 3 * bits, 10**8])
    if kind == 1:  # Huge.
        most = {"exp": 13, "tanh": 40, "log": 10**8, "atan": 10**8}.get(function, 5000)
        return integer, rng.randint(1, most) - length
    if kind == 2:  # Near one.
        return (1 << length) + rng.choice([-1, 0, 1, 3]), -length
    if kind == 3 and function in ("sin", "cos", "tan"):  # Near a multiple of pi/2.
        turns = rng.getrandbits(rng.randint(1, 60)) + 1
        near = work.mul(context(length + 80).const_pi(), turns / gmpy2.mpq(2))
    elif kind == 3 and function == "exp":  # Near overflow, or among the subnormals.
        near = work.plus(gmpy2.mpfr((edge + rng.random()) * math.log(2)))
    elif kind == 3:
        return integer, min(edge, 5000) - length
    elif kind == 4:  # The result is near a point where the rounding changes.
        inverses = ["log", "exp", "asin", "acos", "atan", "tan", "atanh"]
        point = gmpy2.mpfr(rng.getrandbits(bits) | 1, bits + 2)
        inverse = getattr(work, inverses[FUNCTIONS.index(function)])
        near = inverse(context(bits + 2).div_2exp(point, bits))
    else:
        return integer, rng.randint(-6, 6) - length
    significand, exponent = map(int, near.as_mantissa_exp())
    return significand, exponent


def case(rng: random.Random, greatest_precision: int) -> str:
    function = "pi" if rng.randrange(40) == 0 else rng.choice(FUNCTIONS)
    family = rng.choice(["bigfloat", "float", "fixed"])
    scale = None
    if family == "bigfloat":
        bits = round(greatest_precision ** rng.random())
        name, edges = f"bigfloat {bits}", (-1000, 1000)
    elif family == "float":
        name, (bits, least, most) = rng.choice(list(FLOATS.items()))
        edges = (least, most)
    else:
        bits = rng.randint(2, rng.choice([16, 70, 200]))
        scale = rng.randint(-4, bits + 8)
        overflow = rng.choice(["Wrap", "Sat", "Trap"])
        name = f"{rng.choice(['fixed', 'ufixed'])}[{bits}, {scale}, {overflow}]"
        edges = (-scale, bits - scale)

    sign = 1 if function == "log" else rng.choice([-1, 1])
    if function == "pi":
        text, bounds = "0", [None]
    elif rng.randrange(12) == 0:
        # MPFR takes no fractions, so both ends of a tight interval must agree.
        numerator, denominator = rng.randint(1, 300), rng.randrange(307, 400, 2)
        text = f"{sign * numerator}/{denominator}"
        ends = [context(2 * bits + 400, r) for r in (gmpy2.RoundDown, gmpy2.RoundUp)]
        bounds = [end.div(gmpy2.mpfr(sign * numerator), denominator) for end in ends]
    else:
        integer, exponent = binary_argument(rng, function, bits, edges)
        text = hexadecimal(sign * integer, exponent)
        exact = gmpy2.mpfr(sign * integer, integer.bit_length() + 2)
        work = context(exact.precision)
        shift = work.div_2exp if exponent < 0 else work.mul_2exp
        bounds = [shift(exact, abs(exponent))]

    if scale is not None:  # Every bit down to the last place counts.
        top = int(rounded_to_odd(function, bounds[0], 2).split("p")[1]) + 3
        bits = max(top + scale, 0)
    (result,) = {rounded_to_odd(function, bound, bits + 2) for bound in bounds}
    return f"{name};{function};{text};{result}\n"


def main() -> None:
    seed, count, greatest_precision = map(int, sys.argv[1:4])
    rng = random.Random(seed)
    credit = f"# Computed by {gmpy2.mpfr_version()} (https://www.mpfr.org)"
    header = f"{credit}: generate.py {seed} {count} {greatest_precision}\n"
    text = header + "".join(case(rng, greatest_precision) for _ in range(count))
    with open(sys.argv[4], "wb") as out:
        out.write(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main()
