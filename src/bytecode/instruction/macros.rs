//! What the instruction table expands to.

/// Declares `Instruction`. In a mnemonic, `{}` stands for the name of the instruction's operator.
macro_rules! instructions {
    ($(
        $(#[$doc:meta])*
        $name:ident $mnemonic:literal $(($op:ident: $family:ident))? { $($field:ident: $role:ident),* }
    )*) => {
        #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Instruction {
            $($(#[$doc])* $name { $($op: $family,)? $($field: $role),* },)*
        }

        impl Instruction {
            pub fn mnemonic(&self) -> String {
                match self {
                    $(Self::$name { $($op,)? .. } => $mnemonic $(.replace("{}", $op.name()))? .to_string(),)*
                }
            }

            pub fn all_mnemonics() -> Vec<String> {
                let mut all = Vec::new();
                $(all.extend([$mnemonic] $(.into_iter().flat_map(|pattern| {
                    $family::NAMES.iter().map(move |name| pattern.replace("{}", name))
                }))? .into_iter().map(String::from));)*
                all
            }

            /// Visits the operands in the order of the text form.
            pub fn for_each_field<'a>(&'a self, mut visit: impl FnMut(Field<'a>)) {
                match self {
                    $(Self::$name { $($field,)* .. } => { $(visit(Field::$role($field));)* })*
                }
            }

            pub fn for_each_field_mut<'a>(&'a mut self, mut visit: impl FnMut(FieldMut<'a>)) {
                match self {
                    $(Self::$name { $($field,)* .. } => { $(visit(FieldMut::$role($field));)* })*
                }
            }

            /// Builds the instruction with this mnemonic, if there is one, reading its operands in order.
            pub fn read<R, E>(mnemonic: &str, reader: &mut R) -> Result<Option<Self>, E>
            where
                R: Reads<Def, E> + Reads<Defs, E> + Reads<Use, E> + Reads<Uses, E> + Reads<Optional, E>,
                R: Reads<Target, E> + Reads<Callee, E> + Reads<At, E> + Reads<Class, E>,
            {
                $(if let Some(_operator) = operator_in(mnemonic, $mnemonic)
                    $(&& let Some($op) = $family::from_name(_operator))?
                {
                    return Ok(Some(Self::$name { $($op,)? $($field: reader.read(stringify!($field))?),* }));
                })*
                Ok(None)
            }
        }

        /// The part of `mnemonic` that stands for the `{}` in `pattern`, if it matches.
        #[inline]
        fn operator_in<'a>(mnemonic: &'a str, pattern: &str) -> Option<&'a str> {
            match pattern.bytes().position(|byte| byte == b'{') {
                Some(at) => mnemonic.strip_prefix(&pattern[..at])?.strip_suffix(&pattern[at + 2..]),
                None => (mnemonic == pattern).then_some(""),
            }
        }
    };
}

/// Declares each family of operators that share an instruction's shape.
macro_rules! operators {
    ($($family:ident { $($(#[$doc:meta])* $op:ident $name:literal,)* })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum $family {
            $($(#[$doc])* $op,)*
        }

        impl $family {
            const NAMES: &[&str] = &[$($name),*];

            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }

            fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$op),)*
                    _ => None,
                }
            }
        }
    )*};
}
