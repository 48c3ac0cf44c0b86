//! Package `os`. A failure is returned as the system's error code, after the results; 0 is success.
//!
//! Handles 0 to 2 are the standard streams, and the last two go through the task's console. The others are the task's
//! own files, which close when it ends.

use std::ffi::OsString;
use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, BufRead, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::{env, iter};

use rustc_hash::FxHashMap;

use super::{Builtin, Host, builtin};
use crate::runtime::{Stop, Stream};

const STDIN: i64 = 0;
const STDOUT: i64 = 1;
const STDERR: i64 = 2;

/// The code of a failure that never reached the system, such as a name with a zero byte.
const INVALID: i64 = -1;

pub fn find(name: &str) -> Option<Builtin> {
    Some(match name {
        "open" => builtin(open),
        "read" => builtin(read),
        "write" => builtin(write),
        "seek" => builtin(seek),
        "sync" => builtin(sync),
        "release" => builtin(|host: Host, handle: i64| drop(host.state.files.open.remove(&handle))),
        "remove" => builtin(remove),
        "rename" => builtin(|from: &[u8], to: &[u8]| code(fs::rename(os_string(from), os_string(to)))),
        "mkdir" => builtin(mkdir),
        "mkdirTemp" => builtin(mkdir_temp),
        "getwd" => builtin(|| with_code(env::current_dir().map(bytes))),
        "TempDir" => builtin(|| bytes(env::temp_dir())),
        "getenv" => builtin(getenv),
        "describe" => builtin(describe),
        _ => return None,
    })
}

#[derive(Default)]
pub struct Files {
    open: FxHashMap<i64, File>,
    opened: i64,
    /// Whether the last read of standard input left some in its buffer, so that the next will not wait.
    input_is_ready: bool,
}

impl Files {
    fn add(&mut self, file: File) -> i64 {
        self.opened += 1;
        self.open.insert(STDERR + self.opened, file);
        STDERR + self.opened
    }

    fn get(&mut self, handle: i64) -> io::Result<&mut File> {
        self.open.get_mut(&handle).ok_or(ErrorKind::InvalidInput.into())
    }

    fn read_input(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut input = io::stdin().lock();
        let mut available = input.fill_buf()?;
        let count = available.read(buffer)?;
        self.input_is_ready = !available.is_empty();
        input.consume(count);
        Ok(count)
    }
}

/// The flags are the `O_` constants of `os.ap`.
fn open(host: Host, name: &[u8], flags: i64, permissions: i64) -> (i64, i64) {
    let [write_only, read_write, create, exclusive, truncate, append] =
        [1, 2, 0x40, 0x80, 0x200, 0x400].map(|flag| flags & flag != 0);
    let mut options = OpenOptions::new();
    options.read(!write_only).write(write_only || read_write).append(append);
    options.create(create).create_new(create && exclusive).truncate(truncate);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, permissions as u32);
    with_code(options.open(os_string(name)).map(|file| host.state.files.add(file)))
}

fn read(host: Host, handle: i64, buffer: &mut [u8]) -> Result<(i64, i64), Stop> {
    let files = &mut host.state.files;
    if handle != STDIN {
        return Ok(transfer(|| files.get(handle)?.read(buffer)));
    }
    // A prompt must be seen before its answer is awaited.
    if !files.input_is_ready {
        host.console.flush().map_err(Stop::Output)?;
    }
    Ok(transfer(|| files.read_input(buffer)))
}

fn write(host: Host, handle: i64, data: &mut [u8]) -> Result<(i64, i64), Stop> {
    let stream = match handle {
        STDOUT => Stream::Output,
        STDERR => Stream::Error,
        _ => return Ok(transfer(|| host.state.files.get(handle)?.write(data))),
    };
    host.console.print(stream, data).map_err(Stop::Output)?;
    Ok((data.len() as i64, 0))
}

/// Repeats a read or a write that a signal has cut off.
fn transfer(attempt: impl FnMut() -> io::Result<usize>) -> (i64, i64) {
    let is_final = |result: &io::Result<usize>| !result.as_ref().is_err_and(|e| e.kind() == ErrorKind::Interrupted);
    let result = iter::repeat_with(attempt).find(is_final).expect("the attempts never run out");
    with_code(result.map(|count| count as i64))
}

fn seek(host: Host, handle: i64, offset: i64, whence: i64) -> (i64, i64) {
    let target = match whence {
        0 => SeekFrom::Start(offset.cast_unsigned()),
        1 => SeekFrom::Current(offset),
        2 => SeekFrom::End(offset),
        _ => return (0, INVALID),
    };
    with_code(host.state.files.get(handle).and_then(|file| file.seek(target)).map(u64::cast_signed))
}

fn sync(host: Host, handle: i64) -> Result<i64, Stop> {
    match handle {
        STDOUT | STDERR => host.console.flush().map(|()| 0).map_err(Stop::Output),
        _ => Ok(code(host.state.files.get(handle).and_then(|file| file.sync_all()))),
    }
}

fn remove(name: &[u8], recursive: bool) -> i64 {
    // Emptying `.` or `..` would succeed before removing it failed.
    if recursive && matches!(name.rsplit(|&byte| byte == b'/').find(|part| !part.is_empty()), Some(b"." | b"..")) {
        return INVALID;
    }
    let name = os_string(name);
    code(fs::symlink_metadata(&name).and_then(|metadata| match (metadata.is_dir(), recursive) {
        (true, true) => fs::remove_dir_all(&name),
        (true, false) => fs::remove_dir(&name),
        (false, _) => fs::remove_file(&name),
    }))
}

fn mkdir(name: &[u8], permissions: i64, recursive: bool) -> i64 {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, permissions as u32);
    code(builder.recursive(recursive).create(os_string(name)))
}

fn mkdir_temp(parent: &[u8], prefix: &[u8], suffix: &[u8]) -> (Vec<u8>, i64) {
    let [parent, prefix, suffix] = [parent, prefix, suffix].map(os_string);
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    // `tempfile` hides the system's code, so the likely failure is looked for first.
    let made = fs::metadata(&parent).and_then(|_| builder.prefix(&prefix).suffix(&suffix).tempdir_in(&parent));
    with_code(made.map(|folder| bytes(folder.keep())))
}

fn getenv(key: &[u8]) -> (Vec<u8>, bool) {
    env::var_os(os_string(key)).map(|value| (value.into_encoded_bytes(), true)).unwrap_or_default()
}

/// The text of a code as Go words it, and whether it means that a file is missing, is in the way, or is forbidden.
fn describe(code: i64) -> (String, bool, bool, bool) {
    if code == INVALID {
        return ("invalid argument".into(), false, false, false);
    }
    let error = io::Error::from_raw_os_error(code as i32);
    let mut text = error.to_string();
    text.truncate(text.rfind(" (os error").unwrap_or(text.len()));
    if let Some(initial) = text.get_mut(..1) {
        initial.make_ascii_lowercase();
    }
    let kind = error.kind();
    let exists = matches!(kind, ErrorKind::AlreadyExists | ErrorKind::DirectoryNotEmpty);
    (text, kind == ErrorKind::NotFound, exists, kind == ErrorKind::PermissionDenied)
}

fn code(result: io::Result<()>) -> i64 {
    with_code(result).1
}

fn with_code<T: Default>(result: io::Result<T>) -> (T, i64) {
    result.map_or_else(|error| (T::default(), error.raw_os_error().map_or(INVALID, i64::from)), |value| (value, 0))
}

fn bytes(path: PathBuf) -> Vec<u8> {
    path.into_os_string().into_encoded_bytes()
}

#[cfg(unix)]
fn os_string(text: &[u8]) -> OsString {
    std::os::unix::ffi::OsStringExt::from_vec(text.to_vec())
}

#[cfg(not(unix))]
fn os_string(text: &[u8]) -> OsString {
    String::from_utf8_lossy(text).into_owned().into()
}
