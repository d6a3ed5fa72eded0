//! Reads DOSBox's DRO captures and VGM logs, plain or gzipped (VGZ), as traces.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::GzDecoder;

use super::{BANK, CLOCK, PLATFORM_NAME, write};
use crate::error::{Error, Place, Result, bail};
use crate::trace::{
    Body, End, Event, Header, Kind, MAX_RUN, Source, Timing, for_each_event, too_long,
};

const DRO: &[u8] = b"DBRAWOPL";
pub(super) const VGM: &[u8] = b"Vgm ";
const GZIP: &[u8] = &[0x1F, 0x8B, 0x08];
/// The units of a VGM's waits in a second.
pub(super) const VGM_RATE: u64 = 44_100;
const COMMANDS_PER_BATCH: usize = 256;
/// Six hours of music, which has a few hundred writes a second. This bounds the work that a small
/// VGZ can ask for.
const MAX_COMMANDS: u64 = 10_000_000;

enum CaptureLayout {
    /// A command is a register and its value, or one of five codes.
    Dro1 {
        bank: u16,
        end: u64,
    },
    /// A command is a pair: an index into `registers` or a code for a delay, then a value.
    Dro2 {
        delays: [u8; 2],
        registers: Vec<u8>,
        end: u64,
    },
    Vgm,
}

enum CaptureCommand {
    Write(u16, u8),
    /// In the format's units.
    Wait(u64),
    End,
}

/// Another program's log of the writes to an OPL2 or OPL3. A VGM's loop is not followed.
pub struct Capture {
    name: String,
    header: Header,
    input: ByteReader,
    format: CaptureLayout,
    waited: u64,
    commands: u64,
}

impl Capture {
    /// Whether a file that begins with `head` is for [`Self::new`].
    pub fn recognises(head: &[u8]) -> bool {
        [DRO, VGM, GZIP].iter().any(|signature| head.starts_with(signature))
    }

    /// Reads the header from `input`. Errors begin with `name`.
    pub fn new(name: &str, input: impl Read + Send + 'static) -> Result<Self> {
        let mut input = ByteReader::new(input).at(name)?;
        let format = read_header(&mut input).at(name)?;
        let header = Header {
            clock: Some(CLOCK),
            kinds: Some(vec![Kind::Write]),
            ..Header::new(PLATFORM_NAME, Timing::Cycle)
        };
        Ok(Self { name: name.to_owned(), header, input, format, waited: 0, commands: 0 })
    }

    fn now(&self) -> u64 {
        self.waited * CLOCK.0
            / if matches!(self.format, CaptureLayout::Vgm) { VGM_RATE } else { 1000 }
    }

    fn command(&mut self) -> Result<CaptureCommand> {
        let input = &mut self.input;
        Ok(match &mut self.format {
            CaptureLayout::Dro1 { end, .. } | CaptureLayout::Dro2 { end, .. }
                if input.position >= *end =>
            {
                CaptureCommand::End
            }
            CaptureLayout::Dro1 { bank, .. } => match input.byte()? {
                0 => CaptureCommand::Wait(u64::from(input.byte()?) + 1),
                1 => CaptureCommand::Wait(u64::from(u16::from_le_bytes(input.take()?)) + 1),
                code @ (2 | 3) => {
                    *bank = u16::from(code - 2) * BANK;
                    CaptureCommand::Wait(0)
                }
                4 => CaptureCommand::Write(*bank + u16::from(input.byte()?), input.byte()?),
                register => CaptureCommand::Write(*bank + u16::from(register), input.byte()?),
            },
            CaptureLayout::Dro2 { delays: [short, long], registers, .. } => match input.take()? {
                [code, count] if code == *short => CaptureCommand::Wait(u64::from(count) + 1),
                [code, count] if code == *long => CaptureCommand::Wait((u64::from(count) + 1) << 8),
                [code, value] => {
                    let Some(&register) = registers.get(usize::from(code & 0x7F)) else {
                        bail!("code {code:#04x} is not in the capture's table of registers")
                    };
                    CaptureCommand::Write(u16::from(code >> 7) * BANK + u16::from(register), value)
                }
            },
            CaptureLayout::Vgm => match input.byte()? {
                // The YM3812, the YM3526, and the YMF262's first bank.
                0x5A | 0x5B | 0x5E => CaptureCommand::Write(input.byte()?.into(), input.byte()?),
                0x5F => CaptureCommand::Write(BANK + u16::from(input.byte()?), input.byte()?),
                0x61 => CaptureCommand::Wait(u16::from_le_bytes(input.take()?).into()),
                0x62 => CaptureCommand::Wait(VGM_RATE / 60),
                0x63 => CaptureCommand::Wait(VGM_RATE / 50),
                0x66 => CaptureCommand::End,
                code @ 0x70..=0x7F => CaptureCommand::Wait(u64::from(code & 15) + 1),
                code => bail!(
                    Unsupported,
                    "command {code:#04x} is for another chip than one OPL2 or OPL3"
                ),
            },
        })
    }

    fn read_batch(&mut self, events: &mut Vec<Event>) -> Result<Option<End>> {
        for _ in 0..COMMANDS_PER_BATCH {
            match self.command()? {
                CaptureCommand::Write(addr, value) => {
                    events.push(Event::at(self.now(), Body::Write(write(addr, value))))
                }
                CaptureCommand::Wait(units) => self.waited += units,
                CaptureCommand::End => {
                    // Only at its end does gzip check what it gave. Tags are all that can follow.
                    self.input.skip(1 << 20)?;
                    return Ok(Some(End { t: Some(self.now()), ..End::default() }));
                }
            }
        }
        self.commands += COMMANDS_PER_BATCH as u64;
        if self.commands > MAX_COMMANDS {
            bail!(Limit, "the capture has more than the limit of {MAX_COMMANDS} commands");
        }
        if self.now() > CLOCK.cycles(MAX_RUN) {
            return Err(too_long("the capture"));
        }
        Ok(None)
    }
}

fn read_header(input: &mut ByteReader) -> Result<CaptureLayout> {
    let start: [u8; 12] = input.take()?;
    if start.starts_with(VGM) {
        // From version 1.50, the word at 0x34 says how far after it the commands begin.
        input.skip(0x34 - input.position)?;
        let (version, offset) = (u16::from_le_bytes([start[8], start[9]]), input.word()?);
        input.skip(if version < 0x150 || offset < 12 { 12 } else { offset } - 4)?;
        return Ok(CaptureLayout::Vgm);
    }
    match start.strip_prefix(DRO) {
        Some([0, 0, 1, 0]) => {
            let (_millis, bytes, _hardware) = (input.word()?, input.word()?, input.byte()?);
            // The hardware's field grew from a byte to a word with no new version.
            if input.reader.fill_buf()?.starts_with(&[0; 3]) {
                input.skip(3)?;
            }
            Ok(CaptureLayout::Dro1 { bank: 0, end: input.position + bytes })
        }
        Some([2, 0, 0, 0]) => {
            let (pairs, _millis) = (input.word()?, input.word()?);
            let [_hardware, 0, 0, short, long, count] = input.take()? else {
                bail!("the capture is not interleaved or is compressed, which DOSBox never writes")
            };
            let registers = (0..count).map(|_| input.byte()).collect::<Result<_>>()?;
            Ok(CaptureLayout::Dro2 {
                delays: [short, long],
                registers,
                end: input.position + 2 * pairs,
            })
        }
        Some(_) => bail!(Unsupported, "this version of DRO is unknown; 0.1 and 2.0 are read"),
        None => bail!("this gzip file holds no VGM log or DRO capture"),
    }
}

impl Source for Capture {
    fn header(&self) -> &Header {
        &self.header
    }

    fn advance(&mut self, events: &mut Vec<Event>) -> Result<Option<End>> {
        let result = self.read_batch(events);
        result.at(format_args!("{}: byte {}", self.name, self.input.position))
    }

    fn is_capture(&self) -> bool {
        true
    }

    fn abandon(&mut self) -> Result<()> {
        for_each_event(self, |_| Ok(())).map(drop)
    }
}

/// The file's bytes, after any gzip.
struct ByteReader {
    reader: BufReader<Box<dyn Read + Send>>,
    position: u64,
}

impl ByteReader {
    fn new(mut input: impl Read + Send + 'static) -> Result<Self> {
        let mut head = Vec::new();
        input.by_ref().take(64).read_to_end(&mut head)?;
        let is_packed = head.starts_with(GZIP);
        let input = io::Cursor::new(head).chain(input);
        let input: Box<dyn Read + Send> = if is_packed {
            Box::new(GzDecoder::new(BufReader::new(input)))
        } else {
            Box::new(input)
        };
        Ok(Self { reader: BufReader::new(input), position: 0 })
    }

    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.reader.read_exact(&mut bytes).map_err(damaged)?;
        self.position += N as u64;
        Ok(bytes)
    }

    fn byte(&mut self) -> Result<u8> {
        self.take().map(u8::from_le_bytes)
    }

    fn word(&mut self) -> Result<u64> {
        Ok(u32::from_le_bytes(self.take()?).into())
    }

    /// Skips `count` bytes, or as many as are left.
    fn skip(&mut self, count: u64) -> Result<()> {
        self.position +=
            io::copy(&mut self.reader.by_ref().take(count), &mut io::sink()).map_err(damaged)?;
        Ok(())
    }
}

fn damaged(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::UnexpectedEof => Error::new("the capture is cut short"),
        _ => Error::new(cause).at("the capture is damaged or unreadable"),
    }
}
