//! Package `time`: the host's clocks, in nanoseconds.

use std::sync::LazyLock;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use super::{Builtin, Host, builtin};
use crate::runtime::Stop;

/// One origin for all tasks, so that they can compare their readings.
static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);

pub fn find(name: &str) -> Option<Builtin> {
    Some(match name {
        "wall" => builtin(|| SystemTime::UNIX_EPOCH.elapsed().map_or_else(|e| -nanoseconds(e.duration()), nanoseconds)),
        "monotonic" => builtin(|| nanoseconds(ORIGIN.elapsed()) + 1),
        "sleep" => builtin(sleep),
        _ => return None,
    })
}

fn nanoseconds(duration: Duration) -> i64 {
    duration.as_nanos().try_into().unwrap_or(i64::MAX)
}

/// What has been printed is shown first.
fn sleep(host: Host, nanoseconds: i64) -> Result<(), Stop> {
    host.console.flush().map_err(Stop::Output)?;
    thread::sleep(Duration::from_nanos(nanoseconds.try_into().unwrap_or(0)));
    Ok(())
}
