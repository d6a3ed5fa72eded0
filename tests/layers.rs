//! Imports point down the floors of `docs/architecture.md`, with no cycle.

use std::path::Path;

/// Each folder may use only those ahead of it, and of its own floor only where that is shared.
const FLOORS: [(&[&str], bool); 5] = [
    (&["error", "trace", "audio", "cpu", "engine"], true),
    (&["gba", "apple2", "opl", "cd"], false),
    (&["mp2k", "scumm", "doom", "redguard"], false),
    (&["harness", "report"], true),
    (&["cli"], false),
];

#[test]
fn imports_point_down() {
    let place = |name: &str| {
        FLOORS
            .iter()
            .enumerate()
            .find_map(|(floor, it)| Some((floor, it.0.iter().position(|it| *it == name)?)))
    };
    let (source, mut imports) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), 0);
    for entry in walkdir::WalkDir::new(&source).min_depth(2) {
        let path = entry.unwrap().into_path();
        if path.extension().is_none_or(|it| it != "rs") {
            continue;
        }
        let own =
            place(path.strip_prefix(&source).unwrap().iter().next().unwrap().to_str().unwrap())
                .unwrap();
        for rest in std::fs::read_to_string(&path).unwrap().split("crate::").skip(1) {
            let name = rest.split(|c: char| !c.is_alphanumeric()).next().unwrap();
            let Some(used) = place(name).filter(|&used| used != own) else { continue };
            assert!(
                used.0 < own.0 || (used < own && FLOORS[own.0].1),
                "{} uses {name}",
                path.display()
            );
            imports += 1;
        }
    }
    assert!(imports > 100);
}
