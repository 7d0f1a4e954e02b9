//! Errors that point into the source, and how they are drawn.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::source::{Sources, Span};

/// How many errors [`render`] draws before it only counts the rest.
pub(crate) const MOST_SHOWN: usize = 20;

/// How many characters of a line are kept around a mark, and within it.
const CONTEXT_CHARACTERS: usize = 70;

#[derive(Debug, Clone)]
pub(crate) struct Diagnostic {
    pub message: String,
    pub span: Span,
    pub is_warning: bool,
    label: Option<String>,
    secondary: Vec<(Span, String)>,
    footers: Vec<(Level<'static>, String)>,
}

impl Diagnostic {
    pub fn new(message: impl Into<String>, span: Span) -> Self {
        let (label, secondary, footers) = Default::default();
        Self { message: message.into(), span, is_warning: false, label, secondary, footers }
    }

    /// For something that is allowed, but is most likely a mistake.
    pub fn warning(message: impl Into<String>, span: Span) -> Self {
        Self { is_warning: true, ..Self::new(message, span) }
    }

    /// Sets the words beside the caret.
    pub fn label(mut self, text: impl Into<String>) -> Self {
        self.label = Some(text.into());
        self
    }

    /// Marks another place that bears on the error.
    pub fn also(mut self, span: Span, text: impl Into<String>) -> Self {
        self.secondary.push((span, text.into()));
        self
    }

    /// Adds a fact below the source, and above any advice.
    pub fn note(mut self, text: impl Into<String>) -> Self {
        let before_advice = self.footers.partition_point(|(level, _)| *level == Level::NOTE);
        self.footers.insert(before_advice, (Level::NOTE, text.into()));
        self
    }

    pub fn has_hint(&self) -> bool {
        self.footers.iter().any(|(level, _)| *level == Level::HELP)
    }

    pub fn other_places(&self) -> impl Iterator<Item = (Span, &str)> {
        self.secondary.iter().map(|(span, text)| (*span, text.as_str()))
    }

    /// The label, the notes and the advice, each as a line of plain text.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        let footers = self
            .footers
            .iter()
            .map(|(level, text)| format!("{}: {text}", if *level == Level::HELP { "help" } else { "note" }));
        self.label.iter().cloned().chain(footers)
    }

    /// Adds advice below the source.
    pub fn hint(mut self, text: impl Into<String>) -> Self {
        self.footers.push((Level::HELP, text.into()));
        self
    }
}

/// Draws errors with a blank line between them. Each ends in a line break.
pub(crate) fn render(diagnostics: &[Diagnostic], sources: &Sources, colour: bool) -> String {
    let renderer = renderer(colour);
    let mut groups: Vec<_> = diagnostics.iter().take(MOST_SHOWN).map(|each| group(each, sources)).collect();
    let hidden = diagnostics.len() - groups.len();
    if hidden > 0 {
        let kind = if diagnostics[0].is_warning { "warning" } else { "error" };
        let rest = if hidden == 1 { format!("{kind} is") } else { format!("{kind}s are") };
        groups.push(Group::with_title(Level::NOTE.primary_title(format!("{hidden} more {rest} not shown"))));
    }
    groups.into_iter().map(|group| draw(group, &renderer)).collect::<Vec<_>>().join("\n")
}

/// Draws an error that has no place in any source.
pub(crate) fn render_plain(message: &str, colour: bool) -> String {
    draw(Group::with_title(Level::ERROR.primary_title(message)), &renderer(colour))
}

/// A program's text with its control characters spelled out, so that it cannot steer a terminal.
pub(crate) fn harmless(text: &str) -> String {
    let is_harmful = |c: char| {
        (c.is_control() && c != '\t') || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.chars().map(|c| if is_harmful(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

fn renderer(colour: bool) -> Renderer {
    // Lines are trimmed here, before the renderer has to measure them.
    if colour { Renderer::styled() } else { Renderer::plain() }.term_width(10_000)
}

fn draw(group: Group, renderer: &Renderer) -> String {
    // An excerpt has no path, or the renderer would count its column from where the line was cut.
    // So it is taken for another file, and gets a header that names none.
    let is_empty_header = |line: &str| anstream::adapter::strip_str(line).to_string().trim() == ":::";
    (renderer.render(&[group]) + "\n").split_inclusive('\n').filter(|line| !is_empty_header(line)).collect()
}

/// The candidate that `name` is most likely a misspelling of.
pub(crate) fn did_you_mean<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let length = name.chars().count();
    // The distance takes quadratic time, and nobody types a name this long.
    if length > 64 {
        return None;
    }
    let most_edits = length / 3;
    let lowercase = name.to_lowercase();
    candidates
        .filter(|&candidate| candidate != name && candidate.chars().count().abs_diff(length) <= most_edits)
        .map(|candidate| (strsim::osa_distance(&lowercase, &candidate.to_lowercase()), candidate))
        .filter(|&(edits, candidate)| edits <= most_edits && !is_another_word(&lowercase, candidate))
        .min()
        .map(|(_, candidate)| candidate)
}

/// Short words such as `pow` and `now` often differ in one letter. That is a slip only if the keys touch.
fn is_another_word(name: &str, candidate: &str) -> bool {
    const ROWS: [&str; 4] = ["1234567890", "qwertyuiop", "asdfghjkl", "zxcvbnm"];
    // Each row starts half a key to the right of the one above it.
    let place = |key| ROWS.iter().enumerate().find_map(|(row, keys)| Some((row, 2 * keys.find(key)? + row)));
    let length = name.chars().count();
    let pairs = name.chars().zip(candidate.chars().map(|letter| letter.to_ascii_lowercase()));
    match pairs.enumerate().filter(|(_, (typed, meant))| typed != meant).collect::<Vec<_>>()[..] {
        [(index, (typed, meant))]
            if length == candidate.chars().count() && length <= 3 + usize::from(index == 0) =>
        {
            place(typed)
                .zip(place(meant))
                .is_some_and(|(a, b)| a.0.abs_diff(b.0) > 1 || a.1.abs_diff(b.1) > 2)
        }
        _ => false,
    }
}

/// A piece of the program in backticks, cut short if it would swamp a message.
pub(crate) fn quote(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((cut, _)) => format!("`{}...`", &text[..cut]),
        None => format!("`{text}`"),
    }
}

fn group<'a>(diagnostic: &'a Diagnostic, sources: &'a Sources) -> Group<'a> {
    let origin = |offset| {
        let location = sources.locate(offset);
        let path = printable(sources.name(location.file));
        Origin::path(path).line(location.line as usize).char_column(location.column as usize)
    };
    let file_of = |span: Span| sources.locate(span.start).file;
    let home = file_of(diagnostic.span);

    let mut marks = vec![(diagnostic.span, AnnotationKind::Primary, diagnostic.label.as_deref())];
    marks.extend(
        diagnostic.secondary.iter().map(|(span, text)| (*span, AnnotationKind::Context, Some(&**text))),
    );
    marks.sort_by_key(|&(span, ..)| (file_of(span) != home, span.start));

    let level = if diagnostic.is_warning { Level::WARNING } else { Level::ERROR };
    let title = level.primary_title(printable(&diagnostic.message));
    let mut group = Group::with_title(title).element(origin(diagnostic.span.start));
    let mut file = home;
    let mut marks = marks.into_iter().peekable();
    while let Some(&(first, ..)) = marks.peek() {
        if file_of(first) != file {
            file = file_of(first);
            group = group.element(origin(first.start));
        }
        let excerpt = Excerpt::around(first, sources);
        let line = sources.locate(first.start).line as usize;
        let mut snippet = Snippet::source(excerpt.shown()).line_start(line);
        while let Some((span, kind, label)) =
            marks.next_if(|&(span, ..)| span == first || excerpt.holds(span))
        {
            snippet = snippet.annotation(kind.span(excerpt.range(span)).label(label.map(printable)));
        }
        group = group.element(snippet);
    }
    group.elements(diagnostic.footers.iter().map(|(level, text)| level.clone().message(printable(text))))
}

/// The part of one line that is drawn. A span of several lines is marked on its first.
struct Excerpt<'a> {
    text: &'a str,
    start: u32,
    lead: &'static str,
    trail: &'static str,
}

impl<'a> Excerpt<'a> {
    fn around(span: Span, sources: &'a Sources) -> Self {
        let line_span = sources.line_around(span.start);
        let line = sources.text(line_span);
        let (before, after) = line.split_at(boundary(line, span.start.saturating_sub(line_span.start)));
        let start = before.char_indices().nth_back(CONTEXT_CHARACTERS).map_or(0, |(at, _)| at);
        let kept = 2 * CONTEXT_CHARACTERS - before[start..].chars().count();
        let end = after.char_indices().nth(kept).map_or(line.len(), |(at, _)| before.len() + at);
        Self {
            text: &line[start..end],
            start: line_span.start + start as u32,
            lead: if start > 0 { "..." } else { "" },
            trail: if end < line.len() { "..." } else { "" },
        }
    }

    fn shown(&self) -> String {
        format!("{}{}{}", self.lead, printable(self.text), self.trail)
    }

    fn holds(&self, span: Span) -> bool {
        span.start.checked_sub(self.start).is_some_and(|at| at as usize <= self.text.len())
    }

    /// Where `span` lies in [`Self::shown`].
    fn range(&self, span: Span) -> Range<usize> {
        let position = |offset: u32| {
            let before = &self.text[..boundary(self.text, offset.saturating_sub(self.start))];
            self.lead.len() + printable(before).len()
        };
        position(span.start)..position(span.end.max(span.start))
    }
}

/// The last character boundary of `text` that is not past `at`.
fn boundary(text: &str, at: u32) -> usize {
    (0..=text.len().min(at as usize)).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0)
}

/// Replaces the characters that a terminal would obey rather than show.
fn printable(text: &str) -> String {
    let visible = |character: char| match character {
        '\t' | '\n' => character,
        // Unicode has a picture for each of these, in the same order.
        '\0'..='\x1f' => char::from_u32(0x2400 + character as u32).unwrap_or(char::REPLACEMENT_CHARACTER),
        '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    text.chars().map(visible).collect()
}
