//! The formatting traits, with the flags and habits of the primitive integers: decimal shows the value, and the other
//! radixes show the bits.

use std::fmt::{self, Formatter};

use super::{ApFixed, ApFloat, ApInt, ApsInt};

impl fmt::Display for ApsInt {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.pad_integral(!self.is_negative(), "", self.text(10).trim_start_matches('-'))
    }
}

/// The unsigned value.
impl fmt::Display for ApInt {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// As in `-5_i24`.
impl fmt::Debug for ApsInt {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{self}_{}", self.ty())
    }
}

/// As in `24'hfffffb`, which is how Verilog writes bits of a given width.
impl fmt::Debug for ApInt {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}'h{self:x}", self.width())
    }
}

macro_rules! bit_formats {
    ($($format:ident: $prefix:literal, |$bits:ident| $digits:expr;)*) => {$(
        impl fmt::$format for ApInt {
            fn fmt(&self, f: &mut Formatter) -> fmt::Result {
                let $bits = &self.0;
                f.pad_integral(true, $prefix, &$digits)
            }
        }

        impl fmt::$format for ApsInt {
            fn fmt(&self, f: &mut Formatter) -> fmt::Result {
                fmt::$format::fmt(&self.clone().into_bits(), f)
            }
        }
    )*};
}

bit_formats! {
    Binary: "0b", |bits| bits.text(2);
    Octal: "0o", |bits| bits.text(8);
    LowerHex: "0x", |bits| bits.text(16);
    UpperHex: "0x", |bits| bits.text(16).to_ascii_uppercase();
}

/// The format and the bits, as in `f16(0x3c00)`.
impl fmt::Debug for ApFloat {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}({:#x})", self.format(), self.to_bits())
    }
}

/// The type and the bits, as in `fixed[16, 7](0x8ff)`.
impl fmt::Debug for ApFixed {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}({:#x})", self.ty(), self.to_bits())
    }
}
