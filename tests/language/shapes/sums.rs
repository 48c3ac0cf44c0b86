//! Loops that a vector kernel may take whole.

use super::{PRELUDE, check, pick};
use crate::common::seeds::for_each_seed;
use fastrand::Rng;

#[test]
fn sums_and_sums_of_products() {
    for_each_seed(200, |_, rng| {
        let (scale, width) = (rng.u32(..2) * 3, [5, 8, 12, 16, 24, 32, 40, 64][rng.usize(..8)]);
        let number = |rng: &mut Rng, width: u32, scale: u32| {
            let (sign, mode) = (pick(rng, &["", "", "u"]), pick(rng, &["Wrap", "Wrap", "Wrap", "Wrap", "Wrap", "Sat"]));
            if scale == 0 {
                format!("{sign}int[{width}, {mode}]")
            } else {
                format!("{sign}fixed[{width}, {scale}, {mode}]")
            }
        };
        let (step, factors) = [
            ("sum = num.FMA[Sum](a[k], b[k], sum)", 2),
            ("sum += num.Mul[Sum](a[k], b[k])", 2),
            ("sum += Sum(num.Mul[Part](a[k], b[k]))", 2),
            ("last = a[k]; sum = num.FMA[Sum](last, last, sum)", 2),
            ("sum += Sum(a[k])", 1),
            ("_ = b[k]; sum = num.Add[Sum](Part(a[k]), sum)", 1),
        ][rng.usize(..6)];
        let element = number(rng, width, scale);
        let [sum, part] = [0; 2].map(|_| {
            let width = [7, 16, 32, 33, 56, 64, (2 * width).min(64)][rng.usize(..7)];
            let scale = scale * factors + u32::from(rng.u32(..10) == 0);
            number(rng, width, scale)
        });
        let result = pick(rng, &["a[0]", "a[0]", "a[0]", "last"]);
        check(&format!(
            "{PRELUDE}
type (T = {element}; Sum = {sum}; Part = {part})
func reduce(a, b []T, from, to int, sum Sum) (Sum, T) {{
    var last T
    for k := from; k < to; k++ {{ {step} }}
    return sum, {result}
}}
func main() {{
    a, b := make([]T, 150), make([]T, 140)
    for i := range b {{ a[i], b[i] = random[T](), random[T]() }}
    for _, bounds := range [][2]int{{{{0, 0}}, {{3, 9}}, {{0, 64}}, {{1, 140}}, {{50, 20}}, {{7, 38}}, {{{}}}}} {{
        fmt.Println(reduce(a, b, bounds[0], bounds[1], random[Sum]()))
    }}
}}",
            pick(rng, &["0, 141", "-1, 50", "100, 151", "-1 << 63, 1 << 62", "1 << 62, -1 << 63"])
        ));
    });
}
