//! A reimplementation that is a program of its own, and prints its trace.

use std::io::{self, Cursor, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use super::Port;
use super::stored::read_pipe;
use crate::error::{Place, Result, bail};
use crate::trace::{Header, Source};

const CHUNK_BYTES: usize = 1 << 16;
/// Linux refuses a variable of the environment that is longer than 128 KiB.
const MAX_HEADER_BYTES: usize = 100 << 10;

/// A shell command, in which `{id}` stands for a golden's item. It finds the golden's whole header
/// in the variable `EARWITNESS_HEADER`.
pub struct Program {
    /// For `sh -c`.
    pub command: String,
    /// How long it may print nothing.
    pub patience: Duration,
}

impl Port for Program {
    fn play(&self, golden: &Header) -> Result<Box<dyn Source>> {
        let id = golden.item.as_deref().unwrap_or_default();
        // The id comes from a file, and must mean nothing to the shell or to the program's options.
        let is_plain = id.starts_with(|c: char| c.is_alphanumeric() || c == '_')
            && id.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
        if self.command.contains("{id}") && !is_plain {
            bail!(
                "the id `{id}` is not put into a command; only letters, digits, `_`, `-` and `.` are"
            );
        }
        let line = self.command.replace("{id}", id);
        let [shell, flag] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };
        let header =
            Some(serde_json::json!(golden).to_string()).filter(|it| it.len() < MAX_HEADER_BYTES);
        let mut command = Command::new(shell);
        command.args([flag, &line]).envs(header.map(|it| ("EARWITNESS_HEADER", it)));
        let name = format!("`{line}`");
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().at(&name)?;

        // A read cannot time out, so a thread does the reading.
        let (sender, chunks) = sync_channel(4);
        let stdout = child.stdout.take();
        std::thread::spawn(move || -> Option<()> {
            let (mut stdout, mut chunk) = (stdout?, vec![0; CHUNK_BYTES]);
            loop {
                let count = stdout.read(&mut chunk).ok().filter(|&count| count > 0)?;
                sender.send(chunk[..count].to_vec()).ok()?;
            }
        });
        read_pipe(
            &name,
            Running { child, chunks, chunk: Cursor::default(), patience: self.patience },
        )
    }
}

/// What the program prints. It ends in an error unless the program ends well.
struct Running {
    child: Child,
    chunks: Receiver<Vec<u8>>,
    chunk: Cursor<Vec<u8>>,
    patience: Duration,
}

impl Running {
    fn silent(&self) -> io::Error {
        io::Error::other(format!(
            "the program printed nothing for {:?}; --timeout allows more",
            self.patience
        ))
    }

    fn finish(&mut self) -> io::Result<usize> {
        let start = Instant::now();
        loop {
            match self.child.try_wait()? {
                Some(status) if status.success() => return Ok(0),
                Some(status) => {
                    return Err(io::Error::other(format!("the program failed ({status})")));
                }
                None if start.elapsed() > self.patience => return Err(self.silent()),
                None => std::thread::sleep(Duration::from_millis(1)),
            }
        }
    }
}

impl Read for Running {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.position() == self.chunk.get_ref().len() as u64 {
            match self.chunks.recv_timeout(self.patience) {
                Ok(chunk) => self.chunk = Cursor::new(chunk),
                Err(RecvTimeoutError::Timeout) => return Err(self.silent()),
                Err(RecvTimeoutError::Disconnected) => return self.finish(),
            }
        }
        self.chunk.read(buffer)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
