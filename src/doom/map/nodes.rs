//! The node formats, each read into a [`BspTree`].
//!
//! | Format     | Lumps                 | Node | Seg | Subsector |
//! |------------|-----------------------|------|-----|-----------|
//! | classic    | NODES, SEGS, SSECTORS | 28   | 12  | 4         |
//! | DeePBSP    | the same              | 32   | 16  | 6         |
//! | XNOD       | NODES                 | 32   | 11  | 4         |
//! | XGLN       | SSECTORS or ZNODES    | 32   | 11  | 4         |
//! | XGL2       | the same              | 32   | 13  | 4         |
//! | XGL3       | the same              | 40   | 13  | 4         |
//!
//! Sizes are in bytes. A `Z` in place of the `X` means that everything after the signature is a
//! zlib stream.

use std::io::Read;
use std::ops::Range;

use flate2::read::ZlibDecoder;

use super::bsp::{BspTree, LEAF, Node, Precision, Seg};
use super::elements::LinedefSides;
use super::lumps::{MAX_BYTES, MapFormat, MapLumps, Record};
use crate::error::{Place, Result, bail};

/// `xNd4` and four zero bytes.
const DEEP_HEADER_BYTES: usize = 8;

/// The lump that holds the nodes of a map in Doom or Hexen form.
pub fn home(lumps: &MapLumps) -> &'static str {
    match lumps.signature("SSECTORS") {
        // Some node builders write both GL nodes and plain nodes. Prefer the plain nodes, which
        // every port reads.
        Some([b'X' | b'Z', b'G', b'L', _]) if !has_extended_nodes(lumps) => "SSECTORS",
        _ => "NODES",
    }
}

fn has_extended_nodes(lumps: &MapLumps) -> bool {
    matches!(lumps.signature("NODES"), Some([b'X' | b'Z', b'N', b'O', b'D']))
}

pub fn of_binary_map(lumps: &MapLumps, linedefs: Vec<LinedefSides>) -> Result<BspTree> {
    let home = home(lumps);
    if home == "SSECTORS" || has_extended_nodes(lumps) {
        return extended(lumps, home, linedefs);
    }
    let unbuilt =
        || format!("{}: the map has no nodes; run a node builder on it", lumps.place(home));
    if !lumps.is_filled("SSECTORS") {
        bail!("{}", unbuilt());
    }
    let seg = |it: Record, at| Seg { linedef: it.optional_short(at), side: it.short(at + 2) };
    let (nodes, subsectors, segs) = if lumps.signature("NODES") == Some(*b"xNd4") {
        (
            lumps.records("NODES", DEEP_HEADER_BYTES, 32, wide_node)?,
            lumps.records("SSECTORS", 0, 6, |it| span(it.long(2) as usize, it.short(0)))?,
            lumps.records("SEGS", 0, 16, |it| seg(it, 10))?,
        )
    } else {
        (
            lumps.records("NODES", 0, 28, classic_node)?,
            lumps.records("SSECTORS", 0, 4, |it| span(it.short(2) as usize, it.short(0)))?,
            lumps.records("SEGS", 0, 12, |it| seg(it, 6))?,
        )
    };
    if nodes.is_empty() && subsectors.len() > 1 {
        bail!("{}", unbuilt());
    }
    Ok(BspTree { nodes, subsectors, segs, linedefs, precision: precision(lumps) })
}

/// Reads one of ZDoom's formats from the lump `name`.
pub fn extended(lumps: &MapLumps, name: &str, linedefs: Vec<LinedefSides>) -> Result<BspTree> {
    parse_extended(&lumps.read(name)?, linedefs, precision(lumps)).at(lumps.place(name))
}

fn precision(lumps: &MapLumps) -> Precision {
    if lumps.format() == MapFormat::Doom { Precision::Vanilla } else { Precision::Full }
}

fn parse_extended(
    bytes: &[u8],
    linedefs: Vec<LinedefSides>,
    precision: Precision,
) -> Result<BspTree> {
    let (packing, kind, body) = match bytes.split_first_chunk() {
        Some((&[packing @ (b'X' | b'Z'), a, b, c], body))
            if matches!(&[a, b, c], b"NOD" | b"GLN" | b"GL2" | b"GL3") =>
        {
            (packing, [a, b, c], body)
        }
        _ => bail!("`{}` is no known node format", bytes[..bytes.len().min(4)].escape_ascii()),
    };
    let inflated = if packing == b'Z' { Some(inflate(body)?) } else { None };
    let mut rest = Tables(inflated.as_deref().unwrap_or(body));

    // Vertices play no part: partitions carry their own coordinates.
    rest.count("original vertices")?;
    rest.table("vertices", 8, |_| ())?;
    let mut end = 0;
    let subsectors = rest.table("subsectors", 4, |it| {
        let segs = span(end, it.long(0));
        end = segs.end;
        segs
    })?;
    let segs = match &kind {
        b"NOD" | b"GLN" => {
            rest.table("segs", 11, |it| Seg { linedef: it.optional_short(8), side: it.byte(10) })
        }
        _ => rest.table("segs", 13, |it| Seg {
            linedef: Some(it.long(8)).filter(|&index| index != u32::MAX),
            side: it.byte(12),
        }),
    }?;
    if end != segs.len() {
        bail!("its subsectors have {end} segs in all, but there are {}", segs.len());
    }
    let nodes = match &kind {
        b"GL3" => rest.table("nodes", 40, fractional_node),
        _ => rest.table("nodes", 32, wide_node),
    }?;
    if nodes.is_empty() && subsectors.len() != 1 {
        bail!("it has {} subsectors, but no nodes", subsectors.len());
    }
    Ok(BspTree { nodes, subsectors, segs, linedefs, precision })
}

fn inflate(packed: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut stream = ZlibDecoder::new(packed).take(MAX_BYTES + 1);
    stream.read_to_end(&mut bytes).at("its zlib stream is cut short or damaged")?;
    if bytes.len() as u64 > MAX_BYTES {
        bail!(Limit, "it inflates to more than the limit of {} MiB", MAX_BYTES >> 20);
    }
    Ok(bytes)
}

/// The unread part of a sequence of tables. Each table is a 32-bit count and that many records.
struct Tables<'a>(&'a [u8]);

impl Tables<'_> {
    fn count(&mut self, what: &str) -> Result<usize> {
        let Some(bytes) = self.0.split_off(..4) else {
            bail!("cut short or damaged: it ends before the count of {what}");
        };
        Ok(Record(bytes).long(0) as usize)
    }

    fn table<T>(
        &mut self,
        what: &str,
        size: usize,
        parse: impl FnMut(Record) -> T,
    ) -> Result<Vec<T>> {
        let (count, left) = (self.count(what)?, self.0.len());
        let Some(bytes) = self.0.split_off(..count.saturating_mul(size)) else {
            bail!("cut short or damaged: {count} {what} do not fit in the {left} bytes left");
        };
        Ok(bytes.chunks_exact(size).map(Record).map(parse).collect())
    }
}

fn span(first: usize, count: u32) -> Range<usize> {
    first..first.saturating_add(count as usize)
}

/// Every node is a partition, 16 bytes of bounding boxes, and two children.
fn node([x, y, dx, dy]: [i32; 4], children: [u32; 2]) -> Node {
    Node { x, y, dx, dy, children }
}

fn classic_node(it: Record) -> Node {
    let widen = |child: u32| if child & 0x8000 == 0 { child } else { LEAF | child & 0x7FFF };
    node([0, 2, 4, 6].map(|at| it.units(at)), [it.short(24), it.short(26)].map(widen))
}

fn wide_node(it: Record) -> Node {
    node([0, 2, 4, 6].map(|at| it.units(at)), [it.long(24), it.long(28)])
}

fn fractional_node(it: Record) -> Node {
    node([0, 4, 8, 12].map(|at| it.long(at) as i32), [it.long(32), it.long(36)])
}
