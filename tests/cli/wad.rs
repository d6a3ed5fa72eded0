//! Builds WADs. A map is a corridor of square rooms: room `i` is sector `i`, and spans
//! x = 256 i to 256 (i + 1) and y = 0 to 256.

use std::fmt::Write as _;
use std::io::Write as _;

use flate2::Compression;
use flate2::write::ZlibEncoder;

const ROOM: i32 = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Doom,
    Hexen,
    Udmf,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Nodes {
    Unbuilt,
    Classic,
    Deep,
    /// One of ZDoom's formats, by its signature, such as `XNOD` or `ZGL3`.
    Extended(&'static str),
}

#[derive(Clone, Copy)]
pub struct Thing {
    pub kind: u16,
    pub x: i32,
    pub y: i32,
    /// Bit 0 for skills 1 and 2, bit 1 for skill 3, bit 2 for skills 4 and 5.
    pub skills: u8,
    pub in_single_player: bool,
    /// Lost in the Doom form.
    pub argument: u8,
}

impl Thing {
    /// In the middle of a room, on every skill.
    pub fn new(kind: u16, sector: usize) -> Self {
        let (x, y) = (ROOM * sector as i32 + ROOM / 2, ROOM / 2);
        Self { kind, x, y, skills: 7, in_single_player: true, argument: 0 }
    }
}

#[derive(Clone)]
pub struct Wad {
    signature: &'static [u8],
    lumps: Vec<(String, Vec<u8>)>,
}

impl Wad {
    /// A PWAD.
    pub fn new() -> Self {
        Self { signature: b"PWAD", lumps: Vec::new() }
    }

    pub fn iwad() -> Self {
        Self { signature: b"IWAD", ..Self::new() }
    }

    pub fn lump(mut self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.lumps.push((name.into(), bytes.as_ref().into()));
        self
    }

    /// Alters the last lump called `name`.
    pub fn edit(mut self, name: &str, change: impl FnOnce(&mut Vec<u8>)) -> Self {
        change(&mut self.lumps.iter_mut().rfind(|it| it.0 == name).unwrap().1);
        self
    }

    /// A map in Doom form with classic nodes, and `things` as (kind, sector).
    pub fn map(self, name: &str, sectors: usize, things: &[(u16, usize)]) -> Self {
        let things: Vec<_> =
            things.iter().map(|&(kind, sector)| Thing::new(kind, sector)).collect();
        self.map_in(Form::Doom, Nodes::Classic, name, sectors, &things)
    }

    /// UDMF takes only `Nodes::Unbuilt` and `Nodes::Extended`.
    pub fn map_in(
        self,
        form: Form,
        nodes: Nodes,
        name: &str,
        sectors: usize,
        things: &[Thing],
    ) -> Self {
        let (wad, rooms) = (self.lump(name, []), sectors as i32);
        let [segs, subsectors, tree] = match nodes {
            Nodes::Unbuilt => Default::default(),
            Nodes::Classic | Nodes::Deep => plain_nodes(rooms, nodes == Nodes::Deep),
            Nodes::Extended(kind) if form == Form::Udmf || kind.ends_with("NOD") => {
                [vec![], vec![], extended_nodes(rooms, kind)]
            }
            Nodes::Extended(kind) => [vec![], extended_nodes(rooms, kind), vec![]],
        };
        if form == Form::Udmf {
            let wad = wad.lump("TEXTMAP", text_map(rooms, things));
            return if tree.is_empty() { wad } else { wad.lump("ZNODES", tree) }.lump("ENDMAP", []);
        }
        let middle: &[i32] = if form == Form::Hexen { &[0; 4] } else { &[0; 3] };
        let linedef = |it: [i32; 4]| shorts(&[&it[..2], middle, &it[2..]].concat());
        let wad = wad
            .lump("THINGS", table(things, |it| binary_thing(form, it)))
            .lump("LINEDEFS", table(linedefs(rooms), linedef))
            .lump("SIDEDEFS", table(0..rooms, |room| [vec![0; 28], shorts(&[room])].concat()))
            .lump("VERTEXES", table(vertices(rooms), |it| shorts(&it)))
            .lump("SEGS", segs)
            .lump("SSECTORS", subsectors)
            .lump("NODES", tree)
            .lump("SECTORS", vec![0; 26 * sectors])
            .lump("REJECT", [])
            .lump("BLOCKMAP", []);
        if form == Form::Hexen { wad.lump("BEHAVIOR", []) } else { wad }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let (mut body, mut directory) = (Vec::new(), Vec::new());
        for (name, bytes) in &self.lumps {
            directory.extend(longs(&[12 + body.len() as i32, bytes.len() as i32]));
            directory.extend(name.bytes().chain([0; 8]).take(8));
            body.extend(bytes);
        }
        let header = longs(&[self.lumps.len() as i32, 12 + body.len() as i32]);
        [self.signature, &header, &body, &directory].concat()
    }
}

pub fn shorts(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|&it| (it as u16).to_le_bytes()).collect()
}

pub fn longs(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|it| it.to_le_bytes()).collect()
}

fn table<T>(items: impl IntoIterator<Item = T>, record: impl Fn(T) -> Vec<u8>) -> Vec<u8> {
    items.into_iter().flat_map(record).collect()
}

fn vertices(rooms: i32) -> impl Iterator<Item = [i32; 2]> {
    (0..=rooms).flat_map(|it| [[ROOM * it, 0], [ROOM * it, ROOM]])
}

/// As [from, to, front, back]: each room's west, north and south, and then the east end. Sidedef
/// `i` serves all of room `i`.
fn linedefs(rooms: i32) -> impl Iterator<Item = [i32; 4]> {
    let walls = |room| {
        let corner = 2 * room;
        [
            [corner, corner + 1, room, room - 1],
            [corner + 1, corner + 3, room, -1],
            [corner + 2, corner, room, -1],
        ]
    };
    (0..rooms).flat_map(walls).chain([[2 * rooms + 1, 2 * rooms, rooms - 1, -1]])
}

/// As [from, to, linedef, side], clockwise from the east so that the first is on a back side.
fn segs(rooms: i32, room: i32) -> [[i32; 4]; 4] {
    let (corner, line) = (2 * room, 3 * room);
    [
        [corner + 3, corner + 2, line + 3, i32::from(room + 1 < rooms)],
        [corner + 2, corner, line + 2, 0],
        [corner, corner + 1, line, 0],
        [corner + 1, corner + 3, line + 1, 0],
    ]
}

/// Each node parts one room from all those west of it.
fn tree(
    rooms: i32,
    leaf: i32,
    partition: fn(&[i32]) -> Vec<u8>,
    children: fn(&[i32]) -> Vec<u8>,
) -> Vec<u8> {
    table(1..rooms, |room| {
        let (x, west) = (ROOM * room, if room == 1 { leaf } else { room - 2 });
        let boxes = shorts(&[ROOM, 0, x, x + ROOM, ROOM, 0, 0, x]);
        [partition(&[x, 0, 0, ROOM]), boxes, children(&[leaf | room, west])].concat()
    })
}

/// SEGS, SSECTORS and NODES.
fn plain_nodes(rooms: i32, deep: bool) -> [Vec<u8>; 3] {
    let index = if deep { longs } else { shorts };
    let seg = |[from, to, line, side]: [i32; 4]| {
        [index(&[from, to]), shorts(&[0, line, side, 0])].concat()
    };
    let (header, leaf): (&[u8], _) = if deep { (b"xNd4\0\0\0\0", i32::MIN) } else { (b"", 0x8000) };
    [
        table((0..rooms).flat_map(|room| segs(rooms, room)), seg),
        table(0..rooms, |room| [shorts(&[4]), index(&[4 * room])].concat()),
        [header, &tree(rooms, leaf, shorts, index)].concat(),
    ]
}

fn extended_nodes(rooms: i32, signature: &str) -> Vec<u8> {
    let is_gl = signature.contains("GL");
    let index = if signature.ends_with(['2', '3']) { longs } else { shorts };
    let fixed = |units: &[i32]| table(units, |it| longs(&[it << 16]));
    let partition = if signature.ends_with('3') { fixed } else { shorts };
    let seg = |[from, to, line, side]: [i32; 4]| {
        [longs(&[from, if is_gl { -1 } else { to }]), index(&[line]), vec![side as u8]].concat()
    };
    // A GL subsector begins with a seg on no linedef, which a reader must pass over.
    let room_segs =
        |room| is_gl.then_some([2 * room + 3, 0, -1, 0]).into_iter().chain(segs(rooms, room));
    let count = 4 + i32::from(is_gl);
    let mut body = [
        // One spare vertex, so that the table is not empty.
        longs(&[2 * rooms + 2, 1, 0, 0, rooms]),
        table(0..rooms, |_| longs(&[count])),
        longs(&[count * rooms]),
        table((0..rooms).flat_map(room_segs), seg),
        longs(&[rooms - 1]),
        tree(rooms, i32::MIN, partition, longs),
    ]
    .concat();
    if signature.starts_with('Z') {
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(&body).unwrap();
        body = encoder.finish().unwrap();
    }
    [signature.as_bytes(), &body].concat()
}

fn binary_thing(form: Form, thing: &Thing) -> Vec<u8> {
    let (kind, skills) = (thing.kind.into(), i32::from(thing.skills));
    if form == Form::Doom {
        return shorts(&[
            thing.x,
            thing.y,
            0,
            kind,
            skills | i32::from(!thing.in_single_player) << 4,
        ]);
    }
    let flags = skills | i32::from(thing.in_single_player) << 8;
    [shorts(&[0, thing.x, thing.y, 0, 0, kind, flags]), vec![0, thing.argument, 0, 0, 0, 0]]
        .concat()
}

/// One block to a line, the things first, from line 2.
fn text_map(rooms: i32, things: &[Thing]) -> String {
    let mut text = String::from("namespace = \"zdoom\";\n");
    for &Thing { kind, x, y, skills, in_single_player, argument } in things {
        write!(text, "thing {{ type = {kind}; x = {x}.0; y = {y}.0; arg0 = {argument}; ").unwrap();
        for (skill, bit) in (1..).zip([1, 1, 2, 4, 4]) {
            write!(text, "skill{skill} = {}; ", skills & bit != 0).unwrap();
        }
        writeln!(text, "single = {in_single_player}; }}").unwrap();
    }
    for [from, to, front, back] in linedefs(rooms) {
        let sides = format!("sidefront = {front}; sideback = {back};");
        writeln!(text, "linedef {{ v1 = {from}; v2 = {to}; {sides} }}").unwrap();
    }
    for [x, y] in vertices(rooms) {
        writeln!(text, "vertex {{ x = {x}.0; y = {y}.0; }}").unwrap();
    }
    for room in 0..rooms {
        writeln!(text, "sidedef {{ sector = {room}; }}\nsector {{ texturefloor = \"F\"; }}")
            .unwrap();
    }
    text
}
