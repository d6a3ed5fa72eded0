//! Imports point down the floors of `docs/architecture.md`, with no cycle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use syn::visit::{self, Visit};

/// Each folder may use only those ahead of it, and of its own floor only where that is shared.
const FLOORS: [(&[&str], bool); 5] = [
    (&["error", "trace", "audio", "cpu", "engine"], true),
    (&["gba", "apple2", "opl", "cd"], false),
    (&["mp2k", "scumm", "duet", "doom", "redguard"], false),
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

/// They reach the built-in platforms and drivers only through a `Registry`.
#[test]
fn the_harness_and_the_reports_use_no_platform_or_driver() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let imports = imports(&|file| std::fs::read_to_string(source.join(file)).ok());
    let is_in = |floors: &[(&[&str], bool)], file: &Path| {
        floors.iter().flat_map(|(folders, _)| *folders).any(|folder| file.starts_with(folder))
    };
    let users: Vec<_> = imports.iter().filter(|(file, _)| is_in(&FLOORS[3..4], file)).collect();
    assert!(users.len() > 30);
    for (file, used) in users {
        assert!(!used.keys().any(|used| is_in(&FLOORS[1..3], used)), "{}", file.display());
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let imports = imports(&|file| std::fs::read_to_string(source.join(file)).ok());
    assert!(imports.len() > 100);
    let cycles = describe_cycles(&imports);
    assert!(cycles.is_empty(), "these files import each other:\n{cycles}");
}

#[test]
fn every_form_of_import_can_close_a_cycle_but_tests_do_not() {
    for (code, is_cycle) in [
        ("use crate::a::A;", true),
        ("use crate::{Renamed as A};", true),
        ("fn f() { super::a::A; }", true),
        ("fn f() { dbg!(crate::Renamed); }", true),
        ("mod inner { use super::super::a::*; }", true),
        ("pub use crate::a::A; fn f(_: A) {}", true),
        ("pub use crate::a::A;", false),
        ("#[cfg(test)] mod tests { use crate::a::A; }", false),
        ("pub(super) fn f() {} // crate::a::A", false),
    ] {
        let files = [
            ("lib.rs", "mod a; mod b; pub use a::A as Renamed; pub use b::*;"),
            ("a.rs", "use crate::B; pub struct A;"),
            ("b.rs", &format!("pub struct B; {code}")),
        ];
        let files = BTreeMap::from(files.map(|(name, text)| (Path::new(name), text)));
        let cycles = describe_cycles(&imports(&|file| files.get(file).map(|&it| it.to_owned())));
        assert_eq!(!cycles.is_empty(), is_cycle, "{code}");
    }
}

/// A Rust path, such as `["crate", "audio", "Steps"]`.
type Segments = Vec<String>;
/// For each file, the other files that it imports from, and the names that it takes from them.
type Imports = BTreeMap<PathBuf, BTreeMap<PathBuf, BTreeSet<String>>>;

/// One name in a `use` declaration. The `name` of a glob is `*`.
struct Use {
    name: String,
    path: Segments,
    is_public: bool,
}

#[derive(Default)]
struct Module {
    file: PathBuf,
    uses: Vec<Use>,
    /// The paths that occur in its code, outside `use` declarations.
    paths: BTreeSet<Segments>,
    /// The names that it defines.
    items: BTreeSet<String>,
}

/// Collects all modules by following the `mod` declarations.
struct Modules<'a> {
    /// Reads a file, given its path below `src/`.
    read: &'a dyn Fn(&Path) -> Option<String>,
    by_path: BTreeMap<Segments, Module>,
    current: Segments,
}

impl Modules<'_> {
    fn module(&mut self) -> &mut Module {
        self.by_path.entry(self.current.clone()).or_default()
    }

    fn load(&mut self, candidates: &[PathBuf]) {
        let found = candidates.iter().find_map(|file| Some((file, (self.read)(file)?)));
        let (file, text) = found.unwrap_or_else(|| panic!("none of {candidates:?} exists"));
        self.module().file.clone_from(file);
        self.visit_file(&syn::parse_file(&text).unwrap());
    }

    fn add_use(&mut self, prefix: &[String], tree: &syn::UseTree, is_public: bool) {
        let (last, name) = match tree {
            syn::UseTree::Path(it) => {
                return self.add_use(&join(prefix, &it.ident.to_string()), &it.tree, is_public);
            }
            syn::UseTree::Group(it) => {
                return it.items.iter().for_each(|tree| self.add_use(prefix, tree, is_public));
            }
            syn::UseTree::Name(it) => (it.ident.to_string(), it.ident.to_string()),
            syn::UseTree::Rename(it) => (it.ident.to_string(), it.rename.to_string()),
            syn::UseTree::Glob(_) => ("self".to_owned(), "*".to_owned()),
        };
        self.module().uses.push(Use { name, path: join(prefix, &last), is_public });
    }

    /// Returns the module that defines what `path` means in `from`, or `None` for another crate's
    /// item or a local name. `depth` ends the search where globs lead back to each other.
    fn resolve(&self, from: &[String], path: &[String], depth: u8) -> Option<Segments> {
        let mut current = from.to_vec();
        for (index, segment) in path.iter().enumerate() {
            match segment.as_str() {
                "crate" => current.clear(),
                "super" => drop(current.pop()),
                "self" if path.len() > 1 => {}
                // A lone name is a variable or a function, even if a module has that name too.
                name if path.len() > 1 && self.by_path.contains_key(&join(&current, name)) => {
                    current.push(segment.clone());
                }
                _ if index == 0 || depth == 0 => return None,
                name => return self.follow_exports(current, name, &path[index + 1..], depth - 1),
            }
        }
        Some(current)
    }

    /// Resolves `module::name::rest`, where `name` may have come into `module` by a `use`.
    fn follow_exports(
        &self,
        module: Segments,
        name: &str,
        rest: &[String],
        depth: u8,
    ) -> Option<Segments> {
        let Module { uses, items, .. } = &self.by_path[&module];
        if items.contains(name) {
            return Some(module);
        }
        if let Some(named) = uses.iter().find(|it| it.name == name) {
            return self.resolve(&module, &[&named.path, rest].concat(), depth);
        }
        let globs = uses.iter().filter(|it| it.name == "*");
        let mut homes = globs.filter_map(|it| self.resolve(&module, &join(&it.path, name), depth));
        // An item that a macro defines is in no `items`.
        homes.find(|home| self.by_path[home].items.contains(name)).or(Some(module))
    }
}

impl Visit<'_> for Modules<'_> {
    fn visit_item(&mut self, item: &syn::Item) {
        let name = match item {
            syn::Item::Const(it) => Some(&it.ident),
            syn::Item::Enum(it) => Some(&it.ident),
            syn::Item::Fn(it) => Some(&it.sig.ident),
            syn::Item::Macro(it) => it.ident.as_ref(),
            syn::Item::Static(it) => Some(&it.ident),
            syn::Item::Struct(it) => Some(&it.ident),
            syn::Item::Trait(it) => Some(&it.ident),
            syn::Item::Type(it) => Some(&it.ident),
            _ => None,
        };
        self.module().items.extend(name.map(ToString::to_string));
        visit::visit_item(self, item);
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        let mut lists = item.attrs.iter().filter_map(|it| it.meta.require_list().ok());
        if lists.any(|list| list.path.is_ident("cfg") && list.tokens.to_string() == "test") {
            return;
        }
        let parent_file = self.module().file.clone();
        self.current.push(item.ident.to_string());
        if item.content.is_some() {
            self.module().file = parent_file;
            visit::visit_item_mod(self, item);
        } else {
            let stem: PathBuf = self.current.iter().collect();
            self.load(&[stem.with_extension("rs"), stem.join("mod.rs")]);
        }
        self.current.pop();
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(&[], &item.tree, !matches!(item.vis, syn::Visibility::Inherited));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.module().paths.insert(path.segments.iter().map(|it| it.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    /// `syn` does not parse the arguments of a macro, so their text is searched for paths.
    fn visit_macro(&mut self, call: &syn::Macro) {
        let text = call.tokens.to_string().replace(" :: ", "::");
        let words = text.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
        self.module().paths.extend(words.map(|it| it.split("::").map(str::to_owned).collect()));
        visit::visit_macro(self, call);
    }

    /// `pub(super)` and `pub(crate)` import nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

fn join(path: &[String], last: &str) -> Segments {
    [path, &[last.to_owned()]].concat()
}

fn imports(read: &dyn Fn(&Path) -> Option<String>) -> Imports {
    let mut modules = Modules { read, by_path: BTreeMap::new(), current: Vec::new() };
    modules.load(&["lib.rs".into()]);
    let mut imports = Imports::new();
    for (from, Module { file, uses, paths, .. }) in &modules.by_path {
        let sources = imports.entry(file.clone()).or_default();
        // A re-export is an import only if the module's own code uses the name too.
        let uses = uses.iter().filter(|it| !it.is_public || paths.iter().any(|p| p[0] == it.name));
        for path in uses.map(|it| &it.path).chain(paths) {
            let Some(home) = modules.resolve(from, path, 8) else { continue };
            let source = &modules.by_path[&home].file;
            if source != file {
                sources.entry(source.clone()).or_default().extend(path.last().cloned());
            }
        }
    }
    imports
}

/// Lists each group of files that all reach each other, with the imports within the group.
fn describe_cycles(imports: &Imports) -> String {
    let reachable_from = |start| {
        let (mut reached, mut pending) = (BTreeSet::new(), vec![start]);
        while let Some(file) = pending.pop() {
            pending.extend(imports[file].keys().filter(|&source| reached.insert(source)));
        }
        reached
    };
    let reach: BTreeMap<_, _> = imports.keys().map(|file| (file, reachable_from(file))).collect();
    let groups = reach.iter().map(|(file, reached)| {
        reached.iter().copied().filter(|other| reach[other].contains(file)).collect::<Vec<_>>()
    });
    let mut lines = Vec::new();
    for group in groups.filter(|group| !group.is_empty()).collect::<BTreeSet<_>>() {
        lines.push(format!("a cycle of {} files:", group.len()));
        for &file in &group {
            for (source, names) in imports[file].iter().filter(|(it, _)| group.contains(it)) {
                lines.push(format!("    {} -> {} {names:?}", file.display(), source.display()));
            }
        }
    }
    lines.join("\n")
}
