//! Shift registers, some linear and some not quite, whose unrolled steps the JIT may turn into tables. And recurrences.

use super::{PRELUDE, assert_one_in, check_subject, pick};
use crate::common::seeds::for_each_seed;

#[test]
fn shift_registers_and_recurrences() {
    let outcomes = for_each_seed(60, |_, rng| {
        let (width, sign) = ([5, 8, 15, 16, 24, 32, 40, 64][rng.usize(..8)], pick(rng, &["u", "u", "i"]));
        let step = pick(
            rng,
            &[
                "if x>>(W-1) != 0 { x = x<<1 ^ poly } else { x <<= 1 }",
                "if x&1 == 1 { x = x>>1 ^ poly } else { x >>= 1 }",
                "if x&4 == 0 { x = x << 1 } else { x = x<<1 ^ poly | 1 }",
                "if x < 0 { x = x<<1 ^ poly } else { x <<= 1 }",
                "x = x>>1 ^ -(x&1)&poly",
                "x = x>>1 ^ (x&1)*poly",
                "x = x<<1 | (x>>(W-1)^x>>2)&1",
                "if (x^T(data>>k))&1 != 0 { x = x>>1 ^ poly } else { x >>= 1 }",
                "if x&3 != 0 { x = x>>1 ^ poly } else { x >>= 1 }",
                "x = num.RotateLeft(x, 1) ^ x>>2&poly",
                "x = x*poly + 5; total += u64(x >> 3)",
                "x = T(u32(x)*1664525 + 1013904223)*3 - 1; total ^= u64(x)",
            ],
        );
        let listing = check_subject(&format!(
            "{PRELUDE}
const W = {width}
type T = {sign}{width}
const poly T = {poly}
func subject(x T, data u8) (T, u64) {{
    var total u64
    x ^= T(data) << {place}
    for k := range {steps} {{ _ = k; {step} }}
    return x, total
}}
var through = subject
func main() {{
    for range 40 {{ fmt.Println(through(random[T](), random[u8]())) }}
}}",
            poly = rng.u64(..) >> (65 - width) | 1,
            place = rng.u32(..width),
            steps = [3, 8, 8, 8, 16, 32][rng.usize(..6)],
        ));
        listing.contains("readonly")
    });
    assert_one_in(6, &outcomes);
}
