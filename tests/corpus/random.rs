//! Real drivers on random songs and scenarios, which reach rules that real songs leave untouched.

#[path = "../random_songs/check.rs"]
mod check;
#[path = "../random_songs/generate.rs"]
mod generate;

use earwitness::engine::File;

fn check(game: &str) {
    let driver = check::Driver::new(File::open(&crate::path(&format!("{game}.gba"))).unwrap());
    // `EARWITNESS_RANDOM_SONGS` makes a run shorter, or longer.
    let songs = std::env::var("EARWITNESS_RANDOM_SONGS").map_or(1_000, |it| it.parse().unwrap());
    driver.check_songs(songs);
    driver.check_scenarios(songs / 10);
}

macro_rules! games {
    ($($test:ident: $game:literal,)*) => {$(
        #[test]
        #[ignore = "needs EARWITNESS_CORPUS"]
        fn $test() {
            check($game);
        }
    )*};
}

// Between them, these have every library version and every mixer.
games! {
    advance_wars: "more/advance-wars",
    firered: "firered",
    golden_sun: "golden-sun",
    lost_age: "lost-age",
    mario_kart: "mario-kart",
    minish_cap: "mono",
    mother_3: "mother-3",
    ruby: "ruby",
    sonic_advance_2: "sa2",
    super_mario_advance: "more/super-mario-advance",
    wario_land_4: "wario-land-4",
}
