//! Holds the modules to the order in which `lib.rs` declares them, and the table in CONTRIBUTING.md to that order.

use std::fs;
use std::path::{Path, PathBuf};

const ROOT: &str = include_str!("lib.rs");

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

fn layers() -> Vec<&'static str> {
    let declared = ROOT.lines().filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod "));
    declared.map(|name| name.trim_end_matches(';')).filter(|&name| name != "layers").collect()
}

/// The layer that a name at the crate's root is, or that it is exported from.
fn layer_of(name: &str) -> Option<usize> {
    let mut exports =
        ROOT.split("\npub use ").skip(1).filter_map(|rest| rest.split(';').next()?.split_once("::"));
    let export = exports.find(|(_, names)| words(names).any(|word| word == name));
    layers().iter().position(|&layer| layer == export.map_or(name, |(module, _)| module))
}

/// The names that follow `crate::` in a file, apart from its comments and its tests.
fn names_used(source: &str) -> Vec<String> {
    let product = source.split("#[cfg(test)]\nmod tests {").next().unwrap_or_default();
    let code =
        product.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join(" ");
    let mut names = Vec::new();
    for path in code.split("crate::").skip(1) {
        let group = path.strip_prefix('{').and_then(|group| group.split(';').next()).unwrap_or_default();
        names.extend(group.split(',').chain([path]).filter_map(|item| words(item).next()).map(String::from));
    }
    names
}

/// The files at or below a path that are not tests.
fn files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        _ if path.file_stem().is_some_and(|stem| stem.to_string_lossy().ends_with("tests")) => Vec::new(),
        Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

#[test]
fn a_module_uses_only_those_above_it() {
    let reached = |source| names_used(source).iter().filter_map(|name| layer_of(name)).max();
    assert_eq!(reached("use crate::{Error, Plan};"), Some(layer_of("job").unwrap()));
    for (own, layer) in layers().into_iter().enumerate() {
        for file in files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer)) {
            for name in names_used(&fs::read_to_string(&file).unwrap()) {
                assert!(layer_of(&name) <= Some(own), "{} reaches down to {name}", file.display());
            }
        }
    }
}

#[test]
fn the_guide_lists_the_modules_in_order() {
    let guide = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../CONTRIBUTING.md")).unwrap();
    let rows = guide.lines().skip_while(|line| !line.starts_with("| Module |")).skip(2);
    let listed = rows.map_while(|row| row.split('|').nth(1)).flat_map(words);
    assert_eq!(listed.collect::<Vec<_>>(), layers());
}
