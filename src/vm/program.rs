//! Loading, saving and listing programs.

use super::{Compiler, Diagnostics};
use crate::bytecode::binary::{self, DecodeError};
use crate::bytecode::text::{self, Diagnostic};
use crate::bytecode::{Module, Verified, VerifyError, limits, verify};
use std::fmt::Display;
use std::io;
use std::path::Path;
use std::sync::Arc;

/// A verified module. Cloning one is cheap, and any number of threads may run it at once.
#[derive(Clone, Debug)]
pub struct Program {
    pub(super) name: String,
    pub(super) module: Arc<Verified>,
}

/// Why a program could not be loaded. Each error names its file.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// The file could not be read.
    #[error("cannot read {0}: {1}")]
    Read(String, io::Error),
    /// The file is past the limit on size.
    #[error("{0} is larger than the limit of {limit} bytes", limit = limits::FILE_BYTES)]
    TooLarge(String),
    /// The source code has mistakes.
    #[error(transparent)]
    Compile(Diagnostics),
    /// Something was asked that only source code can give.
    #[error("{0} is not source code, so it has no constants to replace and no stages to show")]
    NotSource(String),
    /// The assembly has a mistake.
    #[error(transparent)]
    Assembly(#[from] Diagnostic),
    /// The bytes are not a module.
    #[error("{0}: {1}")]
    Decode(String, DecodeError),
    /// The module is not safe to run.
    #[error("{0}: the module is invalid: {1}")]
    Verify(String, VerifyError),
}

impl Program {
    /// The size of the largest file that can be loaded.
    pub const MAX_FILE_BYTES: u64 = limits::FILE_BYTES;

    /// Reads source code, assembly or a binary module. A [`Compiler`] does the same with other settings.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Ok(Compiler::default().load(path)?.program)
    }

    /// Assembles `.apasm` text. Errors and backtraces call it `name`.
    pub fn assemble(name: &str, source: &str) -> Result<Self, LoadError> {
        check_size(name, source.as_bytes())?;
        Ok(Self { name: name.into(), module: text::assemble(name, source)?.into() })
    }

    /// Reads the contents of an `.apbc` file. Errors call it `name`.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, LoadError> {
        check_size(name, bytes)?;
        let module = binary::decode(bytes).map_err(|error| LoadError::Decode(name.into(), error))?;
        let module = verify(module).map_err(|error| LoadError::Verify(name.into(), error))?;
        Ok(Self { name: name.into(), module: module.into() })
    }

    /// The same program after the optimiser. It prints and panics alike, but may fit more calls on its stack.
    pub fn optimised(&self) -> Self {
        let mut module = Module::clone(&self.module);
        crate::opt::optimise(&mut module, None);
        // A frame that was just within its limit can pass it by inlining.
        let optimised = verify(module);
        debug_assert!(optimised.is_ok(), "{}", optimised.unwrap_err());
        Self { name: self.name.clone(), module: optimised.map_or_else(|_| self.module.clone(), Arc::new) }
    }

    /// The contents of an `.apbc` file.
    pub fn to_bytes(&self) -> Vec<u8> {
        binary::encode(&self.module)
    }

    /// Text that assembles to the same program, source lines included.
    pub fn disassemble(&self) -> impl Display {
        text::disassemble(&self.module)
    }
}

pub(super) fn check_size(name: &str, bytes: &[u8]) -> Result<(), LoadError> {
    if bytes.len() as u64 <= limits::FILE_BYTES { Ok(()) } else { Err(LoadError::TooLarge(name.into())) }
}
