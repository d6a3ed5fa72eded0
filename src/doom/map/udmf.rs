//! Reads the blocks of a TEXTMAP lump. Unknown blocks and keys are ignored, as UDMF requires.

use super::elements::Thing;
use super::ray::Wall;
use super::scanner::{Scanner, UdmfToken};
use crate::error::{Error, Result};

const SKILL_KEYS: [&str; 5] = ["skill1", "skill2", "skill3", "skill4", "skill5"];

pub struct TextMap {
    pub things: Vec<Thing>,
    pub sectors: usize,
    /// One for each linedef.
    pub walls: Vec<Wall>,
}

pub fn things(text: &[u8]) -> Result<Vec<Thing>> {
    let (mut scanner, mut things) = (Scanner::new(text), Vec::new());
    while let Some(block) = scanner.block()? {
        if block.is("thing") {
            things.push(thing(&mut scanner, block)?);
        } else {
            scanner.skip(block)?;
        }
    }
    Ok(things)
}

pub fn read(text: &[u8]) -> Result<TextMap> {
    let scanner = &mut Scanner::new(text);
    let (mut things, mut sectors) = (Vec::new(), 0);
    let (mut vertices, mut linedefs, mut sidedefs) = (Vec::new(), Vec::new(), Vec::new());
    while let Some(block) = scanner.block()? {
        if block.is("thing") {
            things.push(thing(scanner, block)?);
        } else if block.is("vertex") {
            let [x, y] = fields(scanner, block, ["x", "y"])?;
            vertices.push((x.required(scanner, &FIXED)?, y.required(scanner, &FIXED)?));
        } else if block.is("linedef") {
            let [v1, v2, front, back] =
                fields(scanner, block, ["v1", "v2", "sidefront", "sideback"])?;
            let ends = [v1.required(scanner, &INTEGER)?, v2.required(scanner, &INTEGER)?];
            let sides = [front.optional(scanner, &INTEGER)?, back.optional(scanner, &INTEGER)?];
            linedefs.push((block.offset, ends, sides));
        } else if block.is("sidedef") {
            let [sector] = fields(scanner, block, ["sector"])?;
            sidedefs.push(sector.required(scanner, &INTEGER)? as u32);
        } else {
            sectors += usize::from(block.is("sector"));
            fields(scanner, block, [])?;
        }
    }
    // Blocks come in any order, so indices can be resolved only after all blocks are read.
    let wall = |(offset, [from, to], sides): (usize, [i32; 2], [Option<i32>; 2])| {
        let vertex = |index: i32| {
            vertices.get(index as usize).copied().ok_or_else(|| {
                let count = vertices.len();
                scanner.error(
                    offset,
                    format!("this linedef needs vertex {index}, but there are {count}"),
                )
            })
        };
        let sector = |side: Option<i32>| {
            sidedefs.get(side? as usize).copied().filter(|&it| (it as usize) < sectors)
        };
        Ok(Wall { ends: [vertex(from)?, vertex(to)?], sides: sides.map(sector) })
    };
    Ok(TextMap { things, sectors, walls: linedefs.into_iter().map(wall).collect::<Result<_>>()? })
}

fn thing<'a>(scanner: &mut Scanner<'a>, block: UdmfToken<'a>) -> Result<Thing> {
    let [s1, s2, s3, s4, s5] = SKILL_KEYS;
    let [kind, x, y, argument, single, skill_fields @ ..] =
        fields(scanner, block, ["type", "x", "y", "arg0", "single", s1, s2, s3, s4, s5])?;
    let mut skills = [false; 5];
    for (skill, field) in skills.iter_mut().zip(skill_fields) {
        *skill = field.optional(scanner, &FLAG)?.unwrap_or(false);
    }
    Ok(Thing {
        kind: kind.required(scanner, &INTEGER)? as u32,
        x: x.required(scanner, &FIXED)?,
        y: y.required(scanner, &FIXED)?,
        argument: Some(argument.optional(scanner, &INTEGER)?.unwrap_or(0)),
        skills,
        in_single_player: single.optional(scanner, &FLAG)?.unwrap_or(false),
    })
}

/// A key that was looked for in a block.
struct UdmfField<'a> {
    key: &'static str,
    value: Option<UdmfToken<'a>>,
    block: UdmfToken<'a>,
}

/// Reads to the end of `block`, keeping the last value of each of `keys`.
fn fields<'a, const N: usize>(
    scanner: &mut Scanner<'a>,
    block: UdmfToken<'a>,
    keys: [&'static str; N],
) -> Result<[UdmfField<'a>; N]> {
    let mut fields = keys.map(|key| UdmfField { key, value: None, block });
    while let Some((key, value)) = scanner.field()? {
        if let Some(field) = fields.iter_mut().find(|it| key.is(it.key)) {
            field.value = Some(value);
        }
    }
    Ok(fields)
}

impl UdmfField<'_> {
    fn optional<T>(&self, scanner: &Scanner, kind: &ValueType<T>) -> Result<Option<T>> {
        let Some(value) = self.value else { return Ok(None) };
        let parsed = str::from_utf8(value.text).ok().and_then(kind.parse);
        let wrong = || scanner.error(value.offset, format!("`{}` must be {}", self.key, kind.name));
        parsed.map(Some).ok_or_else(wrong)
    }

    fn required<T>(&self, scanner: &Scanner, kind: &ValueType<T>) -> Result<T> {
        self.optional(scanner, kind)?.ok_or_else(|| self.missing(scanner))
    }

    fn missing(&self, scanner: &Scanner) -> Error {
        let name = self.block.text.escape_ascii();
        scanner.error(self.block.offset, format!("this {name} has no `{}`", self.key))
    }
}

/// A type of value.
struct ValueType<T> {
    name: &'static str,
    parse: fn(&str) -> Option<T>,
}

const FLAG: ValueType<bool> = ValueType { name: "true or false", parse: flag };
const INTEGER: ValueType<i32> = ValueType { name: "a 32-bit integer", parse: integer };
const FIXED: ValueType<i32> =
    ValueType { name: "a number from -32768 to below 32768", parse: fixed };

fn flag(text: &str) -> Option<bool> {
    let value = text.eq_ignore_ascii_case("true");
    (value || text.eq_ignore_ascii_case("false")).then_some(value)
}

/// UDMF has C's octal and hexadecimal.
fn integer(text: &str) -> Option<i32> {
    match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => i32::from_str_radix(&text[2..], 16).ok(),
        [b'0', ..] => i32::from_str_radix(text, 8).ok(),
        _ => text.parse().ok(),
    }
}

/// Parsing is correctly rounded and the scaling is exact, so every machine gives the same value.
fn fixed(text: &str) -> Option<i32> {
    let units: f64 = text.parse().ok().or_else(|| integer(text).map(f64::from))?;
    (-32768.0..32768.0).contains(&units).then_some((units * 65536.0) as i32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_spelling_reads_like_the_clean_text() {
        let clean = "thing { type = 14165; x = -1.5; y = 16.0; arg0 = 8; skill2 = true; }\n";
        let odd = "\u{FEFF}Namespace=\"a\\\"{\";\r\nsector{c=\"}\";/* } */d=1;// }\r\n}\
                   THING//{\r\n{\tTYPE=0x3755;X=-15e-1;y=+16;arg0=010;user_x=\"\\\\\";Skill2=TRUE;}\0";
        let expected = Thing {
            kind: 14165,
            x: -0x1_8000,
            y: 0x10_0000,
            argument: Some(8),
            skills: [false, true, false, false, false],
            in_single_player: false,
        };
        for text in [clean, odd] {
            assert_eq!(things(text.as_bytes()).unwrap(), [expected]);
            assert_eq!(read(text.as_bytes()).unwrap().things, [expected]);
        }
    }

    #[test]
    fn errors_have_line_and_column() {
        for (text, message) in [
            ("\n thing { x = 0; y = 0; }", "line 2, column 2: this thing has no `type`"),
            ("thing { x = 0 }", "line 1, column 15: expected `;`, found `}`"),
            ("thing { x =", "line 1, column 12: expected a value, found the end of the lump"),
            ("thing { single = 1; type=1;x=0;y=0; }", "column 18: `single` must be true or false"),
            ("vertex { x = 32768; y = 0; }", "column 14: `x` must be a number from -32768"),
            ("vertex { x = nan; y = 0; }", "column 14: `x` must be a number from -32768"),
            ("a = \"\u{E9}\"; b = \"\\", "column 14: this string is never closed"),
            ("/*/", "line 1, column 1: this comment is never closed"),
            ("linedef { v1 = -1; v2 = 0; }", "this linedef needs vertex -1, but there are 0"),
        ] {
            let error = read(text.as_bytes()).err().unwrap().to_string();
            assert!(error.contains(message), "{text}: {error}");
        }
    }
}
