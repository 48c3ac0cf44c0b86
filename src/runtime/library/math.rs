//! Package `math`. It is computed in software, so it gives the same bits on every host.

use super::{Builtin, builtin};

pub fn find(name: &str) -> Option<Builtin> {
    Some(match name {
        "sin" => builtin(libm::sin),
        _ => return None,
    })
}
