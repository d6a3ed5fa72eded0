//! The text of Doom's info lumps and scenarios, as people write it.

use serde_json::{Value, json};

use crate::doom_game::{SONG, assert_warns, cues, doom2, list, overview};
use crate::wad::Wad;

const MUSINFO: &str = "MAP01\n1 ONE\n10 TWO\nMAP02\n1 D_NEW\n";
const DMAPINFO: &str = r#"map "MAP01" "1"
{
 next = "MAP03"
 secretnext = "MAP02"
 par = 30
 music = "ONE"
 episodenumber = 1
 mapnumber = 2
 endsequence = "7"
 sky1 = "SKY2", 3
 map07special
}
episode "MAP01"
{
 name = "4"
}
endsequence "7"
{
 text = "5 // 6"
 "\"8\""
 flat = "FLAT1"
 music = "TWO"
}
"#;

fn with(lump: &str, text: impl AsRef<[u8]>) -> Wad {
    let wad = doom2().map("MAP01", 3, &[(1, 0), (14101, 1), (14110, 2)]);
    wad.map("MAP02", 2, &[(1, 0), (14101, 1)]).lump(lump, text)
}

fn answer(lump: &str, text: &str) -> [Value; 4] {
    let mut overview = overview(&with(lump, text));
    ["episodes", "maps", "end_sequences", "warnings"].map(|key| overview[key].take())
}

fn variants(clean: &str, comments: &[&str]) -> Vec<String> {
    let mut variants = vec![
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        format!("\u{FEFF}{clean}"),
        clean.to_lowercase(),
        clean.to_uppercase(),
        clean.replace("\n ", "\n\t").replace(" = ", "\t=\t").replace("1 ", "1\t"),
        clean.replace(" = ", "="),
        clean.trim_end().to_owned(),
    ];
    variants.extend(comments.iter().map(|comment| clean.replace('\n', &format!("{comment}\n"))));
    variants
}

const COMMENTS: [&str; 4] = ["// Main \"theme", " ; 2 END", "/* MAP09\n1 X */", " # {"];

#[test]
fn musinfo_reads_alike_however_it_is_written() {
    let clean = answer("MUSINFO", MUSINFO);
    assert_eq!(clean[1][0]["changers"][1]["song"], "TWO");
    let others = ["MAP01 01 \"ONE\" 010 TWO MAP02 1 D_NEW\x1A\0".to_owned()];
    for text in variants(MUSINFO, &COMMENTS).iter().chain(&others) {
        assert_eq!(answer("MUSINFO", text), clean, "{text}");
    }
}

#[test]
fn dmapinfo_reads_alike_however_it_is_written() {
    let clean = answer("DMAPINFO", DMAPINFO);
    let keys = json!({
        "episodenumber": 1, "mapnumber": 2, "endsequence": "7", "par": 30,
        "sky1": "SKY2", "sky1_speed": 3.0, "map07special": true
    });
    assert_eq!(clean[1][0]["dmapinfo"], keys);
    assert_eq!(clean[2][0]["text"], json!(["5 // 6", "\"8\""]));
    assert_eq!(clean[2][0]["flat"], "FLAT1");
    assert_eq!(clean[3], json!([]));
    for text in variants(DMAPINFO, &COMMENTS) {
        assert_eq!(answer("DMAPINFO", &text), clean, "{text}");
    }
}

#[test]
fn a_scenario_reads_alike_however_it_is_written() {
    let wad = with("MUSINFO", MUSINFO);
    for text in variants("0 map MAP01\n1 goto 300 100\n100t sector 2\n", &[" # exit"]) {
        assert_eq!(cues(&wad, &text), "0 D_RUNNIN, 65 ONE, 130 TWO", "{text}");
    }
}

/// Ports end a block at a name that begins with E or M, drop one that begins with a digit, and
/// let a map with a free-form name overwrite the one before.
#[test]
fn musinfo_avoids_the_parser_bugs_of_ports() {
    let wad =
        with("MUSINFO", "MAP01 1 MELODY 10 2ND HUB 1 ONE").lump("MELODY", SONG).lump("2ND", SONG);
    let walk = "0 map MAP01; 0 sector 1; 50t sector 2";
    assert_eq!(cues(&wad, walk), "0 D_RUNNIN, 30 MELODY, 80 2ND");
}

#[test]
fn musinfo_warns_of_what_it_ignores() {
    let wad = with("MUSINFO", "MAP01 1 TWO")
        .lump("MUSINFO", "MAP01 0 TWO\n65 TWO 1 ONE\nMAP01 1 TWO\nodd");
    assert_eq!(cues(&wad, "0 map MAP01; 0 sector 1"), "0 D_RUNNIN, 30 ONE");
    for warning in [
        "a later one hides it",
        "line 1, column 7: number 0 is the map's own song",
        "line 2, column 1: number 65 is not from 1 to 64",
        "line 3, column 1: a second block for MAP01",
        "line 4, column 1: `odd` is read as a map",
    ] {
        assert_warns(list(&wad, ""), warning);
    }
}

#[test]
fn dehacked_counts_its_texts_in_bytes_without_carriage_returns() {
    let patch = b"Patch File\r\nText 11 1\r\nd\xE9\r\n[MUSIC]\r\n!\r\ncountd = new\r\n\r\n\
                  Text 6 3\r\nstalksnew\r\n[MUSIC]\r\n33 = evil\r\nshawn = toolong\r\n";
    let wad = with("DEHACKED", patch);
    let walk = "0 map MAP01; 1t map MAP02; 2t map MAP03";
    assert_eq!(cues(&wad, walk), "0 D_EVIL, 1 D_NEW, 2 D_COUNTD");
    assert_warns(list(&wad, ""), "lump DEHACKED: line 12, column 1: SHAWN keeps its name");
}

#[test]
fn errors_name_the_lump_line_and_column() {
    for (lump, text, error) in [
        ("MUSINFO", "1 ONE", "1, column 1: expected a map's name"),
        ("MUSINFO", "MAP01\r\n 1\r\n 2 TWO", "2, column 2: number 1 has no lump"),
        ("MUSINFO", "MAP01\n1 = ONE", "2, column 3: expected a map, a number or a lump"),
        ("MUSINFO", "MAP01 /*/", "1, column 7: this comment has no `*/`"),
        (
            "DMAPINFO",
            "map A B { mapnumber = 1 }",
            "1, column 1: map A lacks the required `episodenumber`",
        ),
        (
            "DMAPINFO",
            "\nmap A B { episodenumber = 1 }",
            "2, column 1: map A lacks the required `mapnumber`",
        ),
        ("DMAPINFO", "map A {}", "1, column 1: this block must begin `map \"LUMP\" \"DISPLAYED"),
        ("DMAPINFO", "map A B { mapnumber = 0 }", "1, column 23: expected a whole number from 1"),
        ("DMAPINFO", "map A B {\n next =\n par = 1 }", "2, column 2: `next` lacks a value"),
        ("DMAPINFO", "map A B {\n next = \"C\n music = \"D\" }", "2, column 9: this string has no"),
        ("DMAPINFO", "map A B { par = 1", "1, column 9: this `{` has no `}`"),
        ("UMAPINFO", "map A { endgame = 2 }", "1, column 19: expected `true` or `false`"),
        ("DEHACKED", "\nText 6 99999999999\nrunnin", "2, column 1: the patch ends within"),
    ] {
        list(&with(lump, text), "").fails_with(&format!("game.wad: lump {lump}: line {error}"));
    }
}

#[test]
fn an_oversized_lump_is_refused() {
    list(&with("MUSINFO", vec![b' '; (1 << 20) + 1]), "").fails_with("limit of 1 MiB");
    list(&with("UMAPINFO", "map A {}".repeat(2049)), "").fails_with("limit of 2048 blocks");
}

#[test]
fn a_semicolon_between_keys_hides_nothing() {
    let text = "map \"MAP01\" \"A\" {\nepisodenumber = 1 mapnumber = 1; music = \"ONE\"\n}";
    list(&with("DMAPINFO", text), "").fails_with("line 2, column 32: `;` begins a comment");
}
