//! Doom's map forms and node formats, seen through the music changer that a point sets off.

use crate::support::{Ran, Scratch};
use crate::wad::{Form, Nodes, Thing, Wad, longs, shorts};

/// Its MUSINFO gives MAP01's changer 1 the song D_STALKS.
const DEMO: &[u8] = include_bytes!("../../roms/doom/demo.wad");
const CHANGER: u16 = 14101;
const EXTENDED: [&str; 8] = ["XNOD", "ZNOD", "XGLN", "ZGLN", "XGL2", "ZGL2", "XGL3", "ZGL3"];
const FORMS: [Form; 3] = [Form::Doom, Form::Hexen, Form::Udmf];

/// MAP01 with three rooms, and the player in the first.
fn corridor(form: Form, nodes: Nodes, changer: Thing) -> Wad {
    Wad::new().map_in(form, nodes, "MAP01", 3, &[Thing::new(1, 0), changer])
}

/// The same with a changer in the second.
fn usual(form: Form, nodes: Nodes) -> Wad {
    corridor(form, nodes, Thing::new(CHANGER, 1))
}

fn walk(wad: &Wad, x: i32, y: i32) -> Ran {
    let scratch = Scratch::new();
    scratch.write("demo.wad", DEMO);
    scratch.write("maps.wad", wad.bytes());
    scratch.write("walk.txt", format!("0 map MAP01\n1t goto {x} {y}\n35t end\n"));
    scratch.run("record demo.wad maps.wad --scenario walk.txt -o -")
}

#[track_caller]
fn changes_at(wad: &Wad, x: i32, y: i32) -> bool {
    let ran = walk(wad, x, y).exits(0);
    let mut lines =
        ran.out.lines().map(|it| serde_json::from_str::<serde_json::Value>(it).unwrap());
    lines.any(|line| line["kind"] == "cue" && line["item"] == "D_STALKS")
}

#[track_caller]
fn refused(wad: &Wad, lump: &str, cause: &str) {
    walk(wad, 300, 128).fails_with(&format!("maps.wad: lump {lump} of MAP01: {cause}"));
}

fn patched(wad: Wad, lump: &str, offset: usize, bytes: &[u8]) -> Wad {
    wad.edit(lump, |it| it[offset..][..bytes.len()].copy_from_slice(bytes))
}

fn cut(wad: Wad, lump: &str, bytes: usize) -> Wad {
    wad.edit(lump, |it| it.truncate(it.len() - bytes))
}

#[test]
fn every_form_and_node_format_gives_a_boundary_to_the_room_west_of_it() {
    for form in FORMS {
        let own: &[Nodes] =
            if form == Form::Udmf { &[Nodes::Unbuilt] } else { &[Nodes::Classic, Nodes::Deep] };
        for &nodes in own.iter().chain(&EXTENDED.map(Nodes::Extended)) {
            let changes = [256, 257, 512, 513].map(|x| changes_at(&usual(form, nodes), x, 128));
            assert_eq!(changes, [false, true, true, false], "{form:?}, {nodes:?}");
        }
    }
}

#[test]
fn a_point_on_an_axis_parallel_partition_is_west_or_south_whichever_way_it_runs() {
    // Each partition passes through (300, 100). The flag says whether west or south is its front.
    for (partition, in_front) in [
        ([300, 0, 0, 64], false),
        ([300, 0, 0, -64], true),
        ([0, 100, 64, 0], true),
        ([0, 100, -64, 0], false),
    ] {
        // The first node has the second room in front, so the changer stands there. The player
        // starts in the third, which that node has no say in.
        let (x, y) = if in_front { (200, 0) } else { (400, 200) };
        let things = [Thing::new(1, 2), Thing { x, y, ..Thing::new(CHANGER, 1) }];
        let wad = Wad::new().map_in(Form::Doom, Nodes::Classic, "MAP01", 3, &things);
        let wad = patched(wad, "NODES", 0, &shorts(&partition));
        let changes = [-1, 0, 1].map(|step| changes_at(&wad, 300 + step, 100 + step));
        assert_eq!(changes, [in_front, in_front, !in_front], "{partition:?}");
    }
}

#[test]
fn a_map_of_one_subsector_needs_no_nodes() {
    let wad = Wad::new().map("MAP01", 1, &[(1, 0), (CHANGER, 0)]);
    assert!(changes_at(&wad, 5000, -5000));
}

#[test]
fn the_last_map_of_a_name_wins_and_a_mere_namesake_hides_none() {
    let wad = usual(Form::Doom, Nodes::Classic).map("map01", 3, &[(1, 0), (CHANGER, 2)]);
    let wad = wad.lump("MAP01", "a picture");
    assert_eq!([300, 600].map(|x| changes_at(&wad, x, 128)), [false, true]);
}

#[test]
fn every_form_has_skill_and_mode_flags_and_all_but_dooms_an_argument() {
    for form in FORMS {
        let changes = |thing| changes_at(&corridor(form, Nodes::Extended("XGLN"), thing), 300, 128);
        let plain = Thing::new(CHANGER, 1);
        assert!(!changes(Thing { skills: 0, ..plain }), "{form:?}");
        assert!(!changes(Thing { in_single_player: false, ..plain }), "{form:?}");
        assert_eq!(changes(Thing { kind: 14165, argument: 1, ..plain }), form != Form::Doom);
    }
}

#[test]
fn missing_cyclic_and_lying_classic_nodes_are_refused() {
    let wad = || usual(Form::Doom, Nodes::Classic);
    refused(&usual(Form::Doom, Nodes::Unbuilt), "NODES", "the map has no nodes");
    refused(&wad().edit("NODES", Vec::clear), "NODES", "the map has no nodes");
    for (lump, offset, value, cause) in [
        ("NODES", 24, 1, "the nodes form a cycle"),
        ("NODES", 24, 9, "node 0 leads to node 9, but there are 2"),
        ("NODES", 24, 0x8009, "a node leads to subsector 9, but there are 3"),
        ("SSECTORS", 6, 99, "subsector 1 needs 103 segs, but there are 12"),
        ("SSECTORS", 4, 0, "subsector 1 has no seg on a linedef"),
        ("SEGS", 4 * 12 + 6, 99, "subsector 1 lies on linedef 99, but there are 10"),
        ("SEGS", 4 * 12 + 8, 2, "subsector 1 lies on side 2 of linedef 6, which has no sector"),
        ("SIDEDEFS", 30 + 28, 3, "subsector 1 lies on side 1 of linedef 6, which has no sector"),
    ] {
        refused(&patched(wad(), lump, offset, &shorts(&[value])), "NODES", cause);
    }
}

#[test]
fn cut_lumps_are_refused() {
    for lump in ["THINGS", "LINEDEFS", "SIDEDEFS", "SECTORS", "SEGS", "SSECTORS", "NODES"] {
        refused(&cut(usual(Form::Hexen, Nodes::Deep), lump, 1), lump, "cut short or damaged");
    }
    let wad = |signature| usual(Form::Udmf, Nodes::Extended(signature));
    refused(&cut(wad("XGL3"), "ZNODES", 1), "ZNODES", "cut short or damaged: 2 nodes do not fit");
    refused(&cut(wad("ZGL3"), "ZNODES", 20), "ZNODES", "its zlib stream is cut short or damaged");
    let no_lines = Wad::new().lump("MAP01", []).lump("THINGS", shorts(&[0, 0, 0, 14101, 7]));
    refused(&no_lines, "SECTORS", "it is missing");
}

#[test]
fn lying_extended_nodes_are_refused() {
    for (offset, bytes, cause) in [
        (0, b"XGL9".to_vec(), "`XGL9` is no known node format"),
        (8, longs(&[-1]), "cut short or damaged: 4294967295 vertices do not fit"),
        (24, longs(&[6]), "its subsectors have 16 segs in all, but there are 15"),
    ] {
        let wad = usual(Form::Doom, Nodes::Extended("XGLN"));
        refused(&patched(wad, "SSECTORS", offset, &bytes), "SSECTORS", cause);
    }
}

#[test]
fn udmf_errors_name_their_place() {
    let wad = || usual(Form::Udmf, Nodes::Unbuilt);
    let bad_type = patched(wad(), "TEXTMAP", "namespace = \"zdoom\";\nthing { type = ".len(), b"x");
    refused(&bad_type, "TEXTMAP", "line 2, column 16: `type` must be a 32-bit integer");
    walk(&wad(), -5, 128)
        .fails_with("TEXTMAP of MAP01: the point (-5, 128) is outside every sector");
    let unclosed = Wad::new().lump("MAP01", []).lump("TEXTMAP", "");
    walk(&unclosed, 0, 0).fails_with("maps.wad: lump MAP01: no ENDMAP closes this UDMF map");
}

#[test]
fn a_pwads_map_hides_the_iwads_even_when_named_first() {
    let scratch = Scratch::new();
    scratch.write("maps.wad", usual(Form::Doom, Nodes::Classic).bytes());
    let iwad = Wad::iwad().map("MAP01", 1, &[(14133, 0)]);
    // The bank is the first lump of the demo.
    scratch.write("base.wad", iwad.lump("GENMIDI", &DEMO[12..][..11908]).bytes());
    let ran = scratch.run("list maps.wad base.wad --json").exits(0).says("14101");
    assert!(!ran.out.contains("14133"), "{}", ran.out);
}
