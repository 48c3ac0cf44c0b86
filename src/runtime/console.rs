//! A program's standard output and standard error.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::{Arc, Mutex};

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Output,
    Error,
}

/// Where a program prints. The two streams receive their text in the order in which it was printed.
pub struct Console {
    output: Box<dyn Write + Send>,
    error: Box<dyn Write + Send>,
}

impl Console {
    /// Prints to any two writers.
    pub fn new(output: impl Write + Send + 'static, error: impl Write + Send + 'static) -> Self {
        Self { output: Box::new(output), error: Box::new(error) }
    }

    /// The process's own streams. Output goes out line by line to a terminal, and otherwise in blocks.
    pub fn standard() -> Self {
        if io::stdout().is_terminal() {
            Self::new(io::stdout(), io::stderr())
        } else {
            Self::new(BufWriter::new(io::stdout()), io::stderr())
        }
    }

    pub(crate) fn print(&mut self, stream: Stream, text: &[u8]) -> io::Result<()> {
        match stream {
            Stream::Output => self.output.write_all(text),
            Stream::Error => self.flush().and_then(|()| self.error.write_all(text)).and_then(|()| self.error.flush()),
        }
    }

    pub(crate) fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}

/// A writer that keeps what it is given. Its clones share one buffer.
#[derive(Clone, Default)]
pub struct Capture(Arc<Mutex<Vec<u8>>>);

impl Capture {
    /// Removes and returns what has been written.
    pub fn take(&self) -> Vec<u8> {
        std::mem::take(&mut self.0.lock().expect("nothing panics while holding the lock"))
    }
}

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut buffer = self.0.lock().expect("nothing panics while holding the lock");
        buffer.try_reserve(bytes.len())?;
        buffer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
