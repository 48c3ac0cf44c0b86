//! A module made ready to run: where its registers, globals and constants lie. Both tiers work from this.

use super::class::Classes;
use super::roots::{self, Roots};
use super::{Address, FrameLayout, Part, Position, big, equality};
use crate::bytecode::*;
use crate::num::{BigFloat, NumberRef, NumberType};

use std::sync::{Arc, OnceLock};

pub struct Image {
    pub module: Arc<Verified>,
    pub functions: Table<FunctionId, FunctionImage>,
    pub global_offsets: Table<GlobalId, u32>,
    pub global_bytes: u32,
    /// Whether any instruction reads the status flags. Without one, shortcuts need not raise them.
    pub reads_flags: bool,
    /// Whether any instruction is a `try`. Without one, compiled code need not link a frame to its caller's.
    pub catches: bool,
    pub(super) classes: Classes,
    comparisons: Table<TypeId, OnceLock<Box<[Part]>>>,
    /// In register form, each made when first needed and never moved.
    constants: Table<ConstantId, OnceLock<Box<[u64]>>>,
}

pub struct FunctionImage {
    pub frame: FrameLayout,
    /// The stack that a call needs: the frame, and room to pass arguments to any callee.
    pub extent_bytes: u32,
    /// Whether the collector can run during a call.
    pub may_collect: bool,
    liveness: OnceLock<Option<Liveness>>,
    roots: OnceLock<Roots>,
}

impl Image {
    pub fn new(module: Arc<Verified>) -> Self {
        let frames = module.functions.map(|function| FrameLayout::new(&module, function));
        let extents: Vec<_> = (module.functions.iter())
            .map(|(id, function)| {
                let callees = function.code.values().map(|instruction| match *instruction {
                    Instruction::Call { callee, .. } => frames[callee].shared_bytes,
                    Instruction::Invoke { function: value, .. } | Instruction::Try { function: value, .. } => {
                        FrameLayout::of_function_type(&module, module.type_of(function, value)).shared_bytes
                    }
                    _ => 0,
                });
                frames[id].size_bytes + callees.max().unwrap_or(0)
            })
            .collect();
        let functions = (frames.into_iter().zip(extents).zip(roots::may_collect(&module)))
            .map(|((frame, extent_bytes), may_collect)| FunctionImage {
                frame,
                extent_bytes,
                may_collect,
                liveness: OnceLock::new(),
                roots: OnceLock::new(),
            })
            .collect();
        let mut global_bytes = 0;
        let global_offsets = module.globals.map(|global| {
            let offset = global_bytes;
            global_bytes += module.layout(global.ty).words() * 8;
            offset
        });
        let constants = module.constants.map(|_| OnceLock::new());
        let reads_flags = module.reads_flags();
        let mut instructions = module.functions.values().flat_map(|function| function.code.values());
        let catches = instructions.any(|instruction| matches!(instruction, Instruction::Try { .. }));
        let (classes, comparisons) = (Classes::new(&module), module.types.map(|_| OnceLock::new()));
        Self { module, functions, global_offsets, global_bytes, reads_flags, catches, classes, comparisons, constants }
    }

    /// What decides whether two values of a comparable type are equal.
    pub fn comparison(&self, ty: TypeId) -> &[Part] {
        self.comparisons[ty].get_or_init(|| equality::parts(self, ty).into())
    }

    /// `None` for a function too large to analyse, in which every register counts as live.
    pub fn liveness(&self, function: FunctionId) -> Option<&Liveness> {
        self.functions[function].liveness.get_or_init(|| Liveness::of(&self.module.functions[function])).as_ref()
    }

    /// The registers that may be read before they are written, and so must start as zero.
    pub fn registers_to_zero(&self, id: FunctionId) -> impl Iterator<Item = Reg> {
        let (function, live) = (&self.module.functions[id], self.liveness(id).map(|liveness| liveness.at(Label(0))));
        function
            .registers
            .ids()
            .filter(move |&reg| !function.is_parameter(reg) && live.is_none_or(|it| it.contains(reg)))
    }

    /// The registers that the collector must trace while the frame is at `position`.
    pub fn roots(&self, position: Position) -> &RegisterSet {
        self.functions[position.function].roots.get_or_init(|| Roots::new(self, position.function)).at(position.label)
    }

    /// A constant in register form. The words stay where they are for as long as the image lives.
    pub fn constant(&self, id: ConstantId) -> &[u64] {
        self.constants[id].get_or_init(|| self.register_form(id))
    }

    /// A string's words point into the module, and a big number's to its limbs, which follow them.
    fn register_form(&self, id: ConstantId) -> Box<[u64]> {
        let Constant { ty, ref value } = self.module.constants[id];
        let word_count = self.module.layout(ty).words() as usize;
        let float;
        let big = match (value, self.module.types[ty].as_number()) {
            (Value::True, _) => return [1].into(),
            (Value::String(bytes), _) => return [Address::of(&bytes[..]).to_word(), bytes.len() as u64].into(),
            (Value::Int(_), Some(number)) => return value.limbs(number).into(),
            (Value::Ratio { .. }, Some(NumberType::Rat)) => NumberRef::Rat(value.ratio()),
            (Value::Ratio { .. }, Some(NumberType::BigInt(_))) => NumberRef::BigInt(value.ratio().numerator),
            (Value::Ratio { .. }, _) => {
                float = BigFloat::from_number(NumberRef::Rat(value.ratio())).expect("every rat has a nearest bigfloat");
                NumberRef::BigFloat(float.view())
            }
            _ => return vec![0; word_count].into(),
        };
        let big::Encoded { words, limbs: [first, second] } = big::encode(big);
        let mut form: Box<[u64]> = [&words[..word_count], first, second].concat().into();
        if !first.is_empty() {
            form[0] = Address::of(&form[word_count..]).to_word();
        }
        form
    }
}
