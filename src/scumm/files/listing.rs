//! Resources in a dump by the Apple II's Monitor (`4000- 0D 00 00 9D …`), or in assembler source
//! (`.byte $0D,$00,$00,$9D`). Lines there break anywhere, so only a resource's length says where it ends.

use super::HexSound;
use crate::engine::content_lines;
use crate::error::{Error, Place, Result, bail};
use crate::scumm::resource::{HEADER_BYTES, SoundResource};

/// The Monitor prints this many bytes in a row, so a dump may go on for less than that after a sound.
const ROW_BYTES: usize = 8;
/// A lower number before a colon is that of a sound. No resource lies in the first two pages.
const FIRST_ADDRESS: usize = 0x0200;

const BYTE_DIRECTIVES: [&str; 9] =
    [".byte", ".byt", ".by", ".db", "!byte", "dc.b", "dfb", "fcb", "db"];
const WORD_DIRECTIVES: [&str; 6] = [".word", ".dw", "!word", "dc.w", "dw", "fdb"];

/// The bytes of one line.
struct Row<'a> {
    line: usize,
    /// In a dump, the address of its first byte.
    address: Option<usize>,
    label: Option<&'a str>,
    bytes: Vec<u8>,
}

/// Returns `None` if `text` is neither a dump nor source.
pub(super) fn parse(text: &str) -> Result<Option<Vec<HexSound>>> {
    // An assembler's listing has both forms of the same bytes.
    let mut rows = source_rows(text)?;
    if rows.is_empty() {
        rows = dump_rows(text)?;
    }
    if rows.iter().map(|row| row.bytes.len()).sum::<usize>() < HEADER_BYTES {
        return Ok(None);
    }
    let follows = |a: &Row, b: &Row| a.address.map(|at| at + a.bytes.len()) == b.address;
    let sounds = rows.chunk_by(follows).map(sounds_in).collect::<Result<Vec<_>>>()?;
    Ok(Some(sounds.into_iter().flatten().collect()))
}

/// The sounds that lie one after another in `rows`.
fn sounds_in(rows: &[Row]) -> Result<Vec<HexSound>> {
    let bytes: Vec<u8> = rows.iter().flat_map(|row| row.bytes.iter().copied()).collect();
    let (mut sounds, mut start, mut row_start) = (Vec::new(), 0, 0);
    for (index, row) in rows.iter().enumerate() {
        while start < row_start + row.bytes.len() {
            let is_padding = row.address.is_some()
                && index == rows.len() - 1
                && start > row_start
                && bytes.len() - start < ROW_BYTES;
            match SoundResource::parse(&bytes[start..]).at(format_args!("line {}", row.line)) {
                Err(_) if is_padding => break,
                resource => {
                    let (resource, name) = (resource?, row.label.filter(|_| start == row_start));
                    start += resource.bytes.len();
                    sounds.push(HexSound { number: None, name: name.map(str::to_owned), resource });
                }
            }
        }
        row_start += row.bytes.len();
    }
    Ok(sounds)
}

fn dump_rows(text: &str) -> Result<Vec<Row<'_>>> {
    let (mut rows, mut stray) = (Vec::new(), None);
    for (line, content) in content_lines(text) {
        let Some((address, rest)) = split_address(content) else {
            let digits = content.split_whitespace().filter(|word| hex::decode(word).is_ok());
            stray =
                stray.or((digits.map(str::len).sum::<usize>() >= 2 * HEADER_BYTES).then_some(line));
            continue;
        };
        // Emulators and the IIgs print the bytes again as characters, after a wider gap or a dash.
        let digits = rest.trim_start().split(['-', '|']).next().unwrap_or_default();
        let digits = digits.split("   ").next().unwrap_or_default();
        let mut bytes = Vec::new();
        for word in digits.split_whitespace() {
            match hex::decode(word) {
                Ok(more) => bytes.extend(more),
                Err(_) if !bytes.is_empty() && bytes.len() % ROW_BYTES == 0 => break,
                Err(_) => bail!("line {line}: `{word}` is no hexadecimal byte"),
            }
        }
        rows.push(Row { line, address: Some(address), label: None, bytes });
    }
    match stray.filter(|_| !rows.is_empty()) {
        Some(line) => bail!(
            "line {line}: these bytes have no address, and those on line {} have",
            rows[0].line
        ),
        None => Ok(rows),
    }
}

/// Splits `4000- 0D`, `*4000:0D` or `00/4000:0D` into the address and the rest.
fn split_address(line: &str) -> Option<(usize, &str)> {
    let (head, rest) = line.trim_start_matches(['*', '$']).split_once(['-', ':'])?;
    let digits = head.rsplit('/').next().filter(|it| it.len() == 4)?;
    let address = usize::from_str_radix(digits, 16).ok().filter(|&it| it >= FIRST_ADDRESS)?;
    // A name such as `Face: 09 00` is no address, and the Monitor writes only capitals.
    let is_name =
        digits.bytes().all(|it| it.is_ascii_alphabetic()) && digits != digits.to_uppercase();
    (!is_name && rest.trim_start().starts_with(|c: char| c.is_ascii_hexdigit()))
        .then_some((address, rest))
}

fn source_rows(text: &str) -> Result<Vec<Row<'_>>> {
    let (mut rows, mut label) = (Vec::new(), None);
    for (line, content) in content_lines(text).filter(|(_, it)| !it.starts_with('*')) {
        let code = content.split(';').next().unwrap_or_default();
        let words: Vec<&str> = code
            .split(|c: char| c.is_whitespace() || c == ',')
            .filter(|it| !it.is_empty())
            .collect();
        let place = (0..words.len()).find(|&place| is_directive(&words[place..], code));
        let name = words[..place.unwrap_or(words.len())].last().map(|it| it.trim_end_matches(':'));
        let is_label = |name: &&str| {
            name.starts_with(|c: char| c.is_alphabetic() || c == '_') && hex::decode(name).is_err()
        };
        if place.is_some() || words.len() == 1 {
            label = name.filter(is_label).or(label);
        }
        if let Some([directive, operands @ ..]) = place.map(|place| &words[place..]) {
            let bytes =
                operands.iter().map(|operand| operand_bytes(&directive.to_lowercase(), operand));
            let bytes = bytes.collect::<Result<Vec<_>>>().at(format_args!("line {line}"))?.concat();
            rows.push(Row { line, address: None, label: label.take(), bytes });
        }
    }
    Ok(rows)
}

/// `DB` is also a byte, and `hex` may be a word of a heading, so their operands must fit them.
fn is_directive(words: &[&str], code: &str) -> bool {
    let [word, operand, ..] = words else { return false };
    match word.to_lowercase().as_str() {
        "db" => {
            operand.starts_with(['$', '%'])
                || operand.starts_with("0x")
                || code.contains(&format!("{word} {operand},"))
        }
        "hex" => hex::decode(operand).is_ok(),
        word => BYTE_DIRECTIVES.contains(&word) || WORD_DIRECTIVES.contains(&word),
    }
}

fn operand_bytes(directive: &str, operand: &str) -> Result<Vec<u8>> {
    let invalid =
        || Error::new(format!("`{operand}` is no plain number that `{directive}` can hold"));
    if directive == "hex" {
        return hex::decode(operand).map_err(|_| invalid());
    }
    let prefixed = [("$", 16), ("0x", 16), ("0X", 16), ("%", 2)]
        .into_iter()
        .find_map(|(prefix, radix)| Some((operand.strip_prefix(prefix)?, radix)));
    let (digits, radix) = prefixed.unwrap_or((operand, 10));
    match u16::from_str_radix(digits, radix).map_err(|_| invalid())?.to_le_bytes() {
        word if WORD_DIRECTIVES.contains(&directive) => Ok(word.into()),
        [byte, 0] => Ok(vec![byte]),
        _ => Err(invalid()),
    }
}
