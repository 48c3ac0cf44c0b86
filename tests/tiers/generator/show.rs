//! Functions that print a value with all that it leads to, down to some depth. They show a missed root as garbage.

use super::types::{Shape, Types};

/// How many elements of a slice or an array are printed.
const SHOWN_ELEMENTS: u32 = 4;

/// Instructions that print a register. They may declare the register `spare`.
pub fn instructions(types: &Types, shape: &Shape, register: &str, depth: &str, spare: &str) -> String {
    match (shape, types.composites.iter().position(|composite| composite == shape)) {
        (Shape::Scalar(ty), _) => ty.print(register, spare),
        (_, Some(number)) => format!("call show{number}({register}, {depth})"),
        // The odd types that `addr` and `slice` make are seen only by loading through them.
        (_, None) => format!("var {spare} bool\neq {spare} {register} nil\nprint {spare}"),
    }
}

pub fn functions(types: &Types, on_entry: &str) -> String {
    let function = |(number, shape)| {
        format!("show{number}(value {shape}, depth i64) {{\n{on_entry}{}end:\n}}\n", body(types, shape))
    };
    types.composites.iter().enumerate().map(function).collect()
}

fn body(types: &Types, shape: &Shape) -> String {
    let part = |name: &str, shape: &Shape, place: &str| {
        let show = instructions(types, shape, name, "depth", &format!("{name}_bits"));
        format!("var {name} {shape}\nload {name} {place}\n{show}\n")
    };
    // The length is in `r1`.
    let elements = |element| {
        let show = part("element", element, "value[r1]");
        format!("min r1 r1 {SHOWN_ELEMENTS}\nnext:\nsub r1 r1 1\nblt r1 0 end\n{show}jmp next\n")
    };
    let descend = "beq value nil end\nbeq depth 0 end\nsub depth depth 1\n";
    match shape {
        Shape::Scalar(_) => unreachable!("a scalar is printed in place"),
        Shape::Pointer(target) => format!("{descend}{}", part("target", target, "*value")),
        Shape::Slice(element) => {
            format!("cap r1 value\niout r1\nlen r1 value\niout r1\n{descend}{}", elements(element))
        }
        Shape::Array(length, element) => format!("mov r1 {length}\n{}", elements(element)),
        Shape::Struct(number) => {
            let field = |(at, shape)| part(&format!("part{at}"), shape, &format!("value.field{at}"));
            types.structs[*number].iter().enumerate().map(field).collect()
        }
    }
}
