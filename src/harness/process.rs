//! Runs a shell command for its output, within a time limit, and leaves nothing of it running.

use std::io::{self, Cursor, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use crate::{Error, ErrorKind};

const CHUNK_BYTES: usize = 1 << 16;

/// A running command. Reading its output ends in an error unless the command ends well.
pub(super) struct Process {
    child: Child,
    /// Held for what dropping it does.
    _group: Group,
    chunks: Receiver<Vec<u8>>,
    chunk: Cursor<Vec<u8>>,
    timeout: Duration,
    /// Since it last made progress. Time in which it was waiting for us does not count.
    waited: Duration,
    /// All that it has printed.
    pub bytes: usize,
    /// When it was first expected to end, and what to say if it does not.
    expected_end: Option<(Instant, &'static str)>,
}

impl Process {
    pub fn start(
        line: &str,
        variable: Option<(&str, String)>,
        timeout: Duration,
    ) -> io::Result<Self> {
        let [shell, flag] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };
        let mut command = Command::new(shell);
        command.args([flag, line]).envs(variable).stdin(Stdio::null()).stdout(Stdio::piped());
        let group = Group::of(&mut command)?;
        let mut child = command.spawn()?;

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
        let (chunk, waited, bytes, expected_end) = Default::default();
        Ok(Self { child, _group: group, chunks, chunk, timeout, waited, bytes, expected_end })
    }

    /// Gives it its whole patience again, and returns how long it was waited for. Output alone
    /// does not, as it may be blank lines.
    pub fn note_progress(&mut self) -> Duration {
        std::mem::take(&mut self.waited)
    }

    /// Makes it an error, with this cause, if it has not ended within its patience from now.
    pub fn expect_end(&mut self, cause: &'static str) {
        self.expected_end = Some((Instant::now(), cause));
        self.note_progress();
    }

    /// `None` means that it has ended well.
    fn next_chunk(&mut self) -> io::Result<Option<Vec<u8>>> {
        let start = Instant::now();
        let received = self.chunks.recv_timeout(self.time_left()?);
        self.waited += start.elapsed();
        match received {
            Ok(chunk) => Ok(Some(chunk)),
            Err(RecvTimeoutError::Timeout) => Err(self.timed_out()),
            Err(RecvTimeoutError::Disconnected) => self.wait().map(|()| None),
        }
    }

    fn wait(&mut self) -> io::Result<()> {
        let (start, time_left) = (Instant::now(), self.time_left()?);
        loop {
            match self.child.try_wait()? {
                Some(status) if status.success() => return Ok(()),
                Some(status) => {
                    return Err(failure(format!("the program failed ({status})")));
                }
                None if start.elapsed() > time_left => return Err(self.timed_out()),
                None => std::thread::sleep(Duration::from_millis(1)),
            }
        }
    }

    fn time_left(&self) -> io::Result<Duration> {
        let spent = self.expected_end.map_or(self.waited, |(since, _)| since.elapsed());
        self.timeout.checked_sub(spent).ok_or_else(|| self.timed_out())
    }

    fn timed_out(&self) -> io::Error {
        let cause = match self.expected_end {
            Some((_, cause)) => format!("{cause} within {:?}", self.timeout),
            None => format!(
                "the program printed nothing for {:?} that advances its trace, and its output did not end",
                self.timeout
            ),
        };
        failure(format!("{cause}; --timeout allows more"))
    }
}

/// An error of our own, which a trace's reader passes on without calling the trace damaged.
fn failure(cause: String) -> io::Error {
    io::Error::other(Error::of_kind(ErrorKind::PortFailed, cause))
}

impl Read for Process {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.position() == self.chunk.get_ref().len() as u64 {
            self.chunk = Cursor::new(self.next_chunk()?.unwrap_or_default());
            self.bytes += self.chunk.get_ref().len();
        }
        self.chunk.read(buffer)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The process group of a command and of all that it starts.
///
/// Its leader is a shell that waits for a pipe from us to close, and then kills the group. So the
/// group ends when this is dropped, and also when we die, even by `kill -9`.
#[cfg(unix)]
struct Group(Child);

#[cfg(unix)]
impl Group {
    fn of(command: &mut Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        let mut leader = Command::new("sh");
        leader.args(["-c", "trap '' HUP INT TERM; read line; kill -s KILL 0"]).process_group(0);
        let leader =
            leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        command.process_group(leader.id() as i32);
        Ok(Self(leader))
    }
}

#[cfg(unix)]
impl Drop for Group {
    fn drop(&mut self) {
        // This closes the pipe first.
        let _ = self.0.wait();
    }
}

/// Elsewhere only the shell is killed.
#[cfg(not(unix))]
struct Group;

#[cfg(not(unix))]
impl Group {
    #[expect(clippy::unnecessary_wraps, reason = "it has the signature of the one for Unix")]
    fn of(_: &mut Command) -> io::Result<Self> {
        Ok(Self)
    }
}
