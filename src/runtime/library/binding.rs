//! Makes a typed Rust function into a routine. Its types give the signature that a module must declare, and that
//! check is what makes reading its arguments safe.

#![allow(unsafe_code)]

use super::Host;
use crate::bytecode::{Function, Module, Operand, Reg, Type, TypeId, Types};
use crate::num::{FloatType, IntType, NumberType};
use crate::runtime::routine::{Body, new_string};
use crate::runtime::{Address, Fault, Frame, Location, Site, Slot, Stop, Task};

const BYTES: Type = Type::Slice(TypeId::U8);

pub struct Builtin {
    parameters: Vec<Type>,
    results: Vec<Type>,
    /// Makes the routine for a call that has its arguments and its results in these places.
    bind: Box<dyn FnOnce(Vec<Location>, Vec<Slot>) -> Body>,
}

pub fn builtin<Signature>(function: impl Callable<Signature>) -> Builtin {
    let builtin = function.into_builtin();
    let count = |types: &[Type], wanted| types.iter().filter(|&ty| *ty == wanted).count();
    assert!(count(&builtin.parameters, BYTES) <= 1, "two slices could overlap");
    assert!(count(&builtin.results, Type::String) <= 1, "making a second string could free the first");
    builtin
}

impl Builtin {
    pub fn is_declared_by(&self, module: &Module, function: &Function) -> bool {
        function.parameters().map(|(_, parameter)| &module.types[parameter.ty]).eq(&self.parameters)
            && function.results.iter().map(|&ty| &module.types[ty]).eq(&self.results)
    }

    /// Its type, as the text form writes it.
    pub fn signature(&self) -> String {
        let mut types = Types::from_iter(Type::PREDECLARED);
        let [parameters, results] =
            [&self.parameters, &self.results].map(|list| list.iter().map(|ty| types.push(ty.clone())).collect());
        let function = types.push(Type::Function { parameters, results });
        types.spell(function)
    }

    /// The routine for a call of a function that [`Self::is_declared_by`] has accepted.
    pub(in crate::runtime) fn routine(self, site: Site, results: &[Reg], arguments: &[Operand]) -> Body {
        let arguments = arguments.iter().map(|&argument| site.location(argument)).collect();
        (self.bind)(arguments, results.iter().map(|&reg| site.slot(reg)).collect())
    }
}

pub trait Parameter {
    const TYPE: Type;
    type Borrowed<'a>;

    /// The location must hold a value of the type.
    fn read(frame: &Frame, location: Location) -> Self::Borrowed<'_>;
}

pub trait Results {
    fn types() -> Vec<Type>;

    /// Takes its slots off the front of the list.
    fn write(self, task: &mut Task, frame: Frame, slots: &mut &[Slot]) -> Result<(), Fault>;
}

fn take(slots: &mut &[Slot]) -> Slot {
    *slots.split_off_first().expect("the signature was checked")
}

macro_rules! scalars {
    ($($rust:ty: $ty:expr, $from_word:expr, $to_word:expr;)*) => {$(
        impl Parameter for $rust {
            const TYPE: Type = $ty;
            type Borrowed<'a> = Self;

            fn read(frame: &Frame, location: Location) -> Self {
                let [word] = frame.read(location);
                $from_word(word)
            }
        }

        impl Results for $rust {
            fn types() -> Vec<Type> {
                vec![$ty]
            }

            fn write(self, _: &mut Task, frame: Frame, slots: &mut &[Slot]) -> Result<(), Fault> {
                frame.set(take(slots), $to_word(self));
                Ok(())
            }
        }
    )*};
}

scalars! {
    i64: Type::Number(NumberType::Int(IntType::I64)), u64::cast_signed, i64::cast_unsigned;
    u64: Type::Number(NumberType::Int(IntType::U64)), u64::from, u64::from;
    f64: Type::Number(NumberType::Float(FloatType::F64)), f64::from_bits, f64::to_bits;
    bool: Type::Bool, |word| word != 0, u64::from;
}

impl Parameter for &[u8] {
    const TYPE: Type = Type::String;
    type Borrowed<'a> = &'a [u8];

    fn read(frame: &Frame, location: Location) -> &[u8] {
        let [start, length] = frame.read(location);
        // SAFETY: a string is that many bytes that never change, and nothing is freed while the function runs.
        unsafe { Address::from_word(start).bytes(length) }
    }
}

impl Parameter for &mut [u8] {
    const TYPE: Type = BYTES;
    type Borrowed<'a> = &'a mut [u8];

    fn read(frame: &Frame, location: Location) -> Self::Borrowed<'_> {
        match frame.read(location) {
            [_, 0] => &mut [],
            // SAFETY: the slice has that many bytes. No string shares them, and `builtin` allows no second slice.
            [start, length] => unsafe {
                std::slice::from_raw_parts_mut(Address::from_word(start).as_ptr(), length as usize)
            },
        }
    }
}

impl Results for Vec<u8> {
    fn types() -> Vec<Type> {
        vec![Type::String]
    }

    fn write(self, task: &mut Task, frame: Frame, slots: &mut &[Slot]) -> Result<(), Fault> {
        new_string(task, frame, &self).map(|string| frame.write(take(slots), [string.start.to_word(), string.length]))
    }
}

impl Results for String {
    fn types() -> Vec<Type> {
        Vec::types()
    }

    fn write(self, task: &mut Task, frame: Frame, slots: &mut &[Slot]) -> Result<(), Fault> {
        self.into_bytes().write(task, frame, slots)
    }
}

impl<R: Results> Results for Result<R, Stop> {
    fn types() -> Vec<Type> {
        R::types()
    }

    fn write(self, task: &mut Task, frame: Frame, slots: &mut &[Slot]) -> Result<(), Fault> {
        self.map_err(|stop| task.stop(stop))?.write(task, frame, slots)
    }
}

/// A Rust function that the library can offer. `Signature` only keeps the implementations apart.
pub trait Callable<Signature> {
    fn into_builtin(self) -> Builtin;
}

/// The first bound lets the compiler infer the parameters' types, and the second lets them borrow from the frame.
macro_rules! callable {
    ([$($host:ident)?] $($P:ident $index:tt)*) => {
        impl<F, R: Results, $($P: Parameter),*> Callable<(fn($($P),*) -> R, $($host<'static>)?)> for F
        where
            F: Fn($($host,)? $($P),*) -> R + Fn($($host,)? $($P::Borrowed<'_>),*) -> R + Send + Sync + 'static,
        {
            #[allow(unused_variables, reason = "a function may have no parameters")]
            fn into_builtin(self) -> Builtin {
                let bind = |arguments: Vec<Location>, results: Vec<Slot>| -> Body {
                    Box::new(move |task, frame| {
                        fn narrow<R, $($P),*>(function: impl Fn($($host,)? $($P),*) -> R) -> impl Fn($($host,)? $($P),*) -> R {
                            function
                        }
                        let returned = narrow::<R, $($P::Borrowed<'_>),*>(&self)(
                            $($host { console: &mut task.console, state: &mut task.library },)?
                            $($P::read(&frame, arguments[$index])),*
                        );
                        returned.write(task, frame, &mut &results[..])
                    })
                };
                Builtin { parameters: vec![$($P::TYPE),*], results: R::types(), bind: Box::new(bind) }
            }
        }
    };
}

/// Functions of each number of parameters, and tuples of as many results.
macro_rules! arities {
    ($(($($P:ident $index:tt)*))*) => {$(
        callable!([] $($P $index)*);
        callable!([Host] $($P $index)*);

        impl<$($P: Results),*> Results for ($($P,)*) {
            fn types() -> Vec<Type> {
                <[Vec<Type>]>::concat(&[$($P::types()),*])
            }

            #[allow(unused_variables, reason = "a tuple may be empty")]
            fn write(self, task: &mut Task, frame: Frame, slots: &mut &[Slot]) -> Result<(), Fault> {
                $(self.$index.write(task, frame, slots)?;)*
                Ok(())
            }
        }
    )*};
}

arities! { () (A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4) }

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rust_signature_gives_the_bytecode_one() {
        let read = |_: Host, _: i64, buffer: &mut [u8]| Ok((buffer.len() as u64, String::new()));
        assert_eq!(builtin(read).signature(), "func(i64, []u8) (u64, string)");
        assert_eq!(builtin(|a: &[u8], b: &[u8]| a.starts_with(b)).signature(), "func(string, string) bool");
        assert_eq!(builtin(|_: Host| {}).signature(), "func()");
    }
}
