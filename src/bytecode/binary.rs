//! The `.apbc` format: a magic number, a version, a checksum, and the module in postcard's wire format.

use super::{Module, Verified};

/// The first byte cannot start UTF-8 text, so no source file is mistaken for a module.
const MAGIC: &[u8] = b"\x89APBC\0";
const VERSION: u16 = 1;

/// Why some bytes are not a module.
#[derive(Debug, thiserror::Error)]
pub enum DecodeError {
    /// The magic number is missing.
    #[error("not an apvm module: it does not start with the magic number")]
    NotAModule,
    /// Another release wrote it.
    #[error("the module has format version {0}, but this apvm reads version {VERSION}")]
    Version(u16),
    /// It was cut short or changed after it was written.
    #[error("the module is cut short or damaged: its checksum does not match")]
    Damaged,
    /// Whatever wrote it did not follow the format.
    #[error("the module is malformed: {0}")]
    Malformed(String),
}

pub fn has_magic(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

pub fn encode(module: &Verified) -> Vec<u8> {
    let payload = postcard::to_stdvec::<Module>(module).expect("every sequence in a module knows its length");
    [MAGIC, &VERSION.to_le_bytes(), &crc32fast::hash(&payload).to_le_bytes(), &payload].concat()
}

pub fn decode(bytes: &[u8]) -> Result<Module, DecodeError> {
    let rest = bytes.strip_prefix(MAGIC).ok_or(DecodeError::NotAModule)?;
    let (&version, rest) = rest.split_first_chunk().ok_or(DecodeError::Damaged)?;
    match u16::from_le_bytes(version) {
        VERSION => {}
        other => return Err(DecodeError::Version(other)),
    }
    let (&checksum, payload) = rest.split_first_chunk().ok_or(DecodeError::Damaged)?;
    if u32::from_le_bytes(checksum) != crc32fast::hash(payload) {
        return Err(DecodeError::Damaged);
    }
    match postcard::take_from_bytes(payload) {
        Ok((module, [])) => Ok(module),
        Ok((_, extra)) => Err(DecodeError::Malformed(format!("{} bytes follow its end", extra.len()))),
        Err(error) => Err(DecodeError::Malformed(error.to_string())),
    }
}

/// A number type is stored as it is spelled, so that the number library owes nothing to this format.
pub(super) mod spelled {
    use crate::num::NumberType;
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(ty: &NumberType, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(ty)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<NumberType, D::Error> {
        <&str>::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
