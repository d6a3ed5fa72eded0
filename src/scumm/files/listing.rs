//! Resources in a dump by the Apple II's Monitor (`4000- 0D 00 00 9D …`), or in assembler source
//! (`.byte $0D,$00,$00,$9D`). Lines there break anywhere, so only a resource's length says where it ends.

use super::HexSound;
use crate::engine::content_lines;
use crate::error::{Error, Place, Result, bail};
use crate::scumm::resource::{HEADER_BYTES, SoundResource};

/// The Monitor prints this many bytes in a row, so a dump may go on for less than that after a sound.
const ROW_BYTES: usize = 8;
/// A listing goes on with a directive's bytes on further lines: a line number, and at most four bytes.
const LISTED_BYTES: usize = 5;
/// A lower number before a colon is that of a sound. No resource lies in the first two pages.
const FIRST_ADDRESS: usize = 0x0200;

/// What a directive of an assembler makes of its operands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Directive {
    Bytes,
    Words,
    Hex,
    /// A count of bytes, and optionally their value.
    Fill,
}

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
    let mut sounds = Vec::new();
    for (index, block) in rows.chunk_by(follows).enumerate() {
        let place = if index == 0 { "" } else { ", after a jump in the addresses" };
        add_sounds(block, place, &mut sounds)?;
    }
    Ok(Some(sounds))
}

/// Adds the sounds that lie one after another in `rows`. `place` describes the first row.
fn add_sounds(rows: &[Row], place: &str, sounds: &mut Vec<HexSound>) -> Result<()> {
    let bytes: Vec<u8> = rows.iter().flat_map(|row| row.bytes.iter().copied()).collect();
    let (mut start, mut row_start) = (0, 0);
    for row in rows {
        while start < row_start + row.bytes.len() {
            let (rest, is_in_dump) = (&bytes[start..], row.address.is_some() && start > 0);
            let resource = match SoundResource::parse(rest) {
                Ok(resource) => resource,
                Err(_)
                    if is_in_dump
                        && (rest.len() < ROW_BYTES && start > row_start
                            || rest.iter().all(|&it| it == 0)) =>
                {
                    return Ok(());
                }
                Err(cause) if is_in_dump => {
                    bail!("line {}: {cause}; a dump must end where its last sound ends", row.line)
                }
                Err(cause) => {
                    return Err(cause.at(format_args!(
                        "line {}{}",
                        row.line,
                        if start == 0 { place } else { "" }
                    )));
                }
            };
            let name = row.label.filter(|_| start == row_start).map(str::to_owned);
            start += resource.bytes.len();
            sounds.push(HexSound { number: None, name, resource });
        }
        row_start += row.bytes.len();
    }
    Ok(())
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
        let bytes = dumped_bytes(rest).at(format_args!("line {line}"))?;
        rows.push(Row { line, address: Some(address), label: None, bytes });
    }
    without_stray(rows, stray, "address")
}

/// The bytes of a row. The IIgs and emulators print them again as characters, after a dash or a wider gap.
fn dumped_bytes(row: &str) -> Result<Vec<u8>> {
    let decode = |digits: &str| {
        let word = |word| {
            hex::decode(word).map_err(|_| Error::new(format!("`{word}` is no hexadecimal byte")))
        };
        Ok(digits.split_whitespace().map(word).collect::<Result<Vec<_>>>()?.concat())
    };
    let gaps = row.match_indices('-').chain(row.match_indices("  "));
    let before_characters = gaps.filter_map(|(at, gap)| {
        let characters = row[at + gap.len()..].trim().trim_matches('|').chars().count();
        decode(&row[..at]).ok().filter(|bytes: &Vec<u8>| (1..=bytes.len()).contains(&characters))
    });
    decode(row).or_else(|cause| before_characters.max_by_key(Vec::len).ok_or(cause))
}

/// Splits `4000- 0D`, `*4000:0D` or `00/4000:0D` into the address and the rest. The eight digits
/// of `xxd` are an offset in a file.
fn split_address(line: &str) -> Option<(usize, &str)> {
    let (head, rest) = line.trim_start_matches(['*', '$']).split_once(['-', ':'])?;
    let digits = head.rsplit('/').next()?;
    let address = usize::from_str_radix(digits, 16).ok()?;
    let is_address =
        digits.len() == 8 || digits.len() == 4 && address >= FIRST_ADDRESS && !is_word(digits);
    let has_bytes = rest.trim_start().starts_with(|c: char| c.is_ascii_hexdigit());
    (is_address && has_bytes).then_some((address, rest))
}

/// Whether text that could be hexadecimal, such as `Face`, is more likely a name. The Monitor and
/// most listings write capitals.
fn is_word(text: &str) -> bool {
    text.bytes().all(|it| it.is_ascii_alphabetic()) && text != text.to_uppercase()
}

fn source_rows(text: &str) -> Result<Vec<Row<'_>>> {
    let (mut rows, mut label, mut stray) = (Vec::new(), None, None);
    for (line, content) in content_lines(text).filter(|(_, it)| !it.starts_with('*')) {
        let code = content.split(';').next().unwrap_or_default();
        let words: Vec<&str> = code
            .split(|c: char| c.is_whitespace() || c == ',')
            .filter(|it| !it.is_empty())
            .collect();
        let found =
            (0..words.len()).find_map(|place| Some((place, directive(&words[place..], code)?)));
        // Only a listing's line number, address and bytes can stand before a label.
        if let [numbers @ .., last] = &words[..found.map_or(words.len(), |(place, _)| place)]
            && numbers
                .iter()
                .all(|it| it.starts_with(|c: char| c.is_ascii_digit()) || hex::decode(it).is_ok())
        {
            let name = last.trim_end_matches(':');
            let is_name = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && name.chars().all(|c| c.is_alphanumeric() || c == '_');
            let could_be_bytes =
                hex::decode(name).is_ok() && numbers.len() > 1 && !last.ends_with(':');
            label = Some(name).filter(|_| is_name && !could_be_bytes).or(label);
        }
        if let Some((place, directive)) = found {
            let bytes = assemble(directive, &words[place + 1..]).at(format_args!("line {line}"))?;
            rows.push(Row { line, address: None, label: label.take(), bytes });
        } else if words.iter().filter(|it| it.len() == 2 && hex::decode(it).is_ok()).count()
            > LISTED_BYTES
        {
            stray = stray.or(Some(line));
        }
    }
    without_stray(rows, stray, "directive")
}

/// Refuses a line of bare bytes among `rows`, whose sound would be dropped without a word.
fn without_stray<'a>(rows: Vec<Row<'a>>, stray: Option<usize>, mark: &str) -> Result<Vec<Row<'a>>> {
    match stray.zip(rows.first()) {
        Some((line, row)) => {
            bail!("line {line}: these bytes have no {mark}, and those on line {} have", row.line)
        }
        None => Ok(rows),
    }
}

/// The directive with which `words` begin. `DB` and `DA` are also bytes, and `hex` and `ds` may be
/// words of a heading, so their operands must fit them.
fn directive(words: &[&str], code: &str) -> Option<Directive> {
    let [word, operand, rest @ ..] = words else { return None };
    let is_operand = operand.starts_with(['$', '%'])
        || operand.starts_with("0x")
        || code.contains(&format!("{word} {operand},"));
    // `DOOR DA 11` has a label, which a row of bytes that ends so has not.
    let is_lone_number = || {
        let all: Vec<&str> = code.split_whitespace().collect();
        rest.is_empty()
            && all.len() == 3
            && all[0].chars().all(char::is_alphabetic)
            && all[0].len() > 2
    };
    match word.to_lowercase().as_str() {
        ".byte" | ".byt" | ".by" | ".db" | "!byte" | "dc.b" | "dfb" | "fcb" => {
            Some(Directive::Bytes)
        }
        ".word" | ".dw" | "!word" | "dc.w" | "dw" | "fdb" => Some(Directive::Words),
        "db" if is_operand || is_lone_number() => Some(Directive::Bytes),
        "da" if is_operand || is_lone_number() => Some(Directive::Words),
        "hex" | ".hs" if hex::decode(operand.replace('.', "")).is_ok() => Some(Directive::Hex),
        ".res" | "!fill" => Some(Directive::Fill),
        "ds" if number(operand).is_ok() => Some(Directive::Fill),
        _ => None,
    }
}

fn assemble(directive: Directive, operands: &[&str]) -> Result<Vec<u8>> {
    let byte = |operand: &str| {
        u8::try_from(number(operand)?)
            .map_err(|_| Error::new(format!("`{operand}` does not fit in a byte")))
    };
    if let (Directive::Fill, [count, value @ ..]) = (directive, operands) {
        let value = value.first().map_or(Ok(0), |it| byte(it))?;
        return Ok(vec![value; byte(count)?.into()]);
    }
    let bytes = |operand: &&str| match directive {
        Directive::Words => Ok(number(operand)?.to_le_bytes().to_vec()),
        Directive::Hex => hex::decode(operand.replace('.', ""))
            .map_err(|_| Error::new(format!("`{operand}` is not hexadecimal"))),
        _ => Ok(vec![byte(operand)?]),
    };
    Ok(operands.iter().map(bytes).collect::<Result<Vec<_>>>()?.concat())
}

fn number(operand: &str) -> Result<u16> {
    let prefixed = [("$", 16), ("0x", 16), ("0X", 16), ("%", 2)]
        .into_iter()
        .find_map(|(prefix, radix)| Some((operand.strip_prefix(prefix)?, radix)));
    let (digits, radix) = prefixed.unwrap_or((operand, 10));
    u16::from_str_radix(digits, radix)
        .map_err(|_| Error::new(format!("`{operand}` is no plain number")))
}
