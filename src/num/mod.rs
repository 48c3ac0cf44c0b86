//! Number types.
