//! Where compiled code keeps a value, and how it passes values to and from a function.

use crate::bytecode::{Function, TypeId, Verified};
use crate::num::FloatType;
use crate::runtime::FrameLayout;
use cranelift_codegen::ir::{self, AbiParam, Signature, types};
use cranelift_codegen::isa::CallConv;

/// The widest integer that lives in machine registers. Past 256 bits a call to the kernel is as quick.
pub const MAX_LIMBS: usize = 4;
/// How many machine registers carry parameters, and results. The rest travel in the frame.
const PARAMETER_REGISTERS: usize = 6;
const RESULT_REGISTERS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    /// The words that the value would have in the frame.
    Words(usize),
    Float(ir::Type),
    /// It stays in the frame.
    Memory,
}

impl Class {
    pub fn of(module: &Verified, ty: TypeId) -> Self {
        match (&module.types[ty], module.layout(ty).words() as usize) {
            (ty, _) if ty.as_float() == Some(FloatType::F32) => Self::Float(types::F32),
            (ty, _) if ty.as_float() == Some(FloatType::F64) => Self::Float(types::F64),
            (ty, words) if ty.is_aggregate() || words > MAX_LIMBS => Self::Memory,
            (_, words) => Self::Words(words),
        }
    }

    /// The types of the machine values that make up one value.
    pub fn parts(self) -> impl ExactSizeIterator<Item = ir::Type> {
        match self {
            Self::Words(words) => std::iter::repeat_n(types::I64, words),
            Self::Float(ty) => std::iter::repeat_n(ty, 1),
            Self::Memory => std::iter::repeat_n(types::I64, 0),
        }
    }
}

/// Every compiled function takes the task and its frame, and returns a status. This says what else.
pub struct Convention {
    call_conv: CallConv,
    /// How each value is passed, which is as `Memory` once the registers run out.
    pub parameters: Vec<Class>,
    pub results: Vec<Class>,
}

impl Convention {
    /// Between compiled functions.
    pub fn in_registers(module: &Verified, function: &Function) -> Self {
        Self::of_signature(module, function.parameters().map(|(_, parameter)| parameter.ty), &function.results)
    }

    /// The same, for every function that a value of this type can call.
    pub fn of_function_type(module: &Verified, ty: TypeId) -> Self {
        let (parameters, results) = FrameLayout::signature(module, ty);
        Self::of_signature(module, parameters, results)
    }

    fn of_signature(module: &Verified, mut parameters: impl Iterator<Item = TypeId>, results: &[TypeId]) -> Self {
        let assign = |types: &mut dyn Iterator<Item = TypeId>, mut free: usize| {
            let claim = |class: Class| match free.checked_sub(class.parts().len()) {
                Some(left) => {
                    free = left;
                    class
                }
                None => Class::Memory,
            };
            types.map(|ty| Class::of(module, ty)).map(claim).collect()
        };
        Self {
            call_conv: CallConv::Tail,
            parameters: assign(&mut parameters, PARAMETER_REGISTERS),
            results: assign(&mut results.iter().copied(), RESULT_REGISTERS),
        }
    }

    /// From the interpreter.
    pub fn through_frame(function: &Function, host: CallConv) -> Self {
        let parameters = vec![Class::Memory; function.parameter_count as usize];
        Self { call_conv: host, parameters, results: vec![Class::Memory; function.results.len()] }
    }

    pub fn signature(&self) -> Signature {
        let list = |first: &[ir::Type], rest: &[Class]| {
            first.iter().copied().chain(rest.iter().flat_map(|class| class.parts())).map(AbiParam::new).collect()
        };
        let (params, returns) = (list(&[types::I64; 2], &self.parameters), list(&[types::I32], &self.results));
        Signature { params, returns, call_conv: self.call_conv }
    }
}
