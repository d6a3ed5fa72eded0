//! Real drivers on random songs and scenarios, which reach rules that real songs leave untouched.

#[path = "../random_songs/check.rs"]
mod check;
#[path = "../random_songs/generate.rs"]
mod generate;

use earwitness::engine::File;

fn check(game: &str, players: u32, songs: u32, scenarios: u32) {
    let file = File::open(&crate::path(&format!("{game}.gba"))).unwrap();
    let has_pokemon_extras = matches!(game, "firered" | "ruby");
    let driver = check::Driver {
        file,
        players,
        has_pokemon_extras,
        has_requests: game == "golden-sun",
        polls_psg_status: game == "mono",
    };
    driver.check_songs(songs);
    driver.check_scenarios(scenarios);
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn firered() {
    check("firered", 4, 5_000, 500);
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn golden_sun() {
    check("golden-sun", 8, 5_000, 500);
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn ruby() {
    check("ruby", 4, 500, 100);
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn sonic_advance_2() {
    check("sa2", 4, 500, 100);
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn mono() {
    check("mono", 32, 500, 100);
}
