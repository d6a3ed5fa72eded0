//! What the binary says of itself.

use crate::support::Scratch;

#[test]
fn completions_are_a_script_that_knows_the_options() {
    let scratch = Scratch::new();
    scratch
        .shell(
            "earwitness completions bash > a.bash && bash -c '. ./a.bash; complete -p earwitness'",
        )
        .exits(0)
        .says("-F _earwitness");
    for shell in ["bash", "zsh", "fish"] {
        scratch.run(&format!("completions {shell}")).exits(0).says("music-volume");
    }
}

#[test]
fn the_man_page_has_every_commands_options() {
    let scratch = Scratch::new();
    scratch
        .run("man")
        .exits(0)
        .says(".TH earwitness 1")
        .says("EARWITNESS VERIFY")
        .says("allow\\-missing");
    scratch.run("man -o man1").exits(0);
    assert!(scratch.names("man1").contains(&"earwitness-render.1".to_owned()));
}
