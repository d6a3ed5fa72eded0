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
    emerald_expansion: "emerald-expansion",
    firered: "firered",
    golden_sun: "golden-sun",
    heart_and_soul: "heart-and-soul",
    hq: "hq/v4-reverb",
    hq_no_offset: "hq/v4-reverb-no-offset-no-dma",
    hq_no_reverb: "firered-hq",
    hq_no_reverb_no_offset: "hq/v4-fire-emblem-sa2",
    hq2: "hq/v2.1-pokemon",
    hq2_no_dpcm: "hq/v2.1-mother3",
    hq2_no_dpcm_no_clip: "hq/v2.1-fire-emblem-sa2",
    lost_age: "lost-age",
    mario_kart: "mario-kart",
    minish_cap: "mono",
    mother_3: "mother-3",
    ruby: "ruby",
    sonic_advance_2: "sa2",
    super_mario_advance: "more/super-mario-advance",
    wario_land_4: "wario-land-4",
}
