//! The TextMate grammar keeps up with the language.

use std::collections::BTreeSet;

use regex_lite::Regex;
use serde_json::Value;

use super::client::Client;
use crate::support::{project_path, text_of};

/// The protocol's number for a completion that is a keyword.
const KEYWORD: u32 = 14;

#[test]
fn the_grammar_colours_exactly_the_keywords_that_the_server_offers() {
    let items = Client::start(&[]).ask("completion", "");
    let offered = items.as_array().unwrap().iter().filter(|item| item["kind"] == KEYWORD);
    let keywords: BTreeSet<_> = offered.map(|item| item["label"].as_str().unwrap()).chain(["from"]).collect();

    let grammar: Value = serde_json::from_str(&text_of(&project_path("editors/el.tmLanguage.json"))).unwrap();
    let rules = ["keywords", "declarations"]
        .map(|group| grammar["repository"][group]["patterns"].as_array().unwrap());
    let first_words = Regex::new(r"^\\b\(?([a-z|]+)").unwrap();
    let coloured: BTreeSet<_> = (rules.into_iter().flatten())
        .map(|rule| first_words.captures(rule["match"].as_str().unwrap()).unwrap())
        .flat_map(|found| found.get(1).unwrap().as_str().split('|'))
        .collect();
    assert_eq!(coloured, keywords);
}
