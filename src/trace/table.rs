//! A trace as a table for a terminal.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use super::{Kind, Step, Trace, phase_name};
use crate::event_loop::process::Stream;
use crate::source::diagnostic::harmless;

const COLUMNS: usize = 9;
const HEADINGS: [&str; COLUMNS] = ["#", "lane", "turn", "phase", "ms", "callback", "line", "set at", "by"];
/// It is left out if there is only one.
const LANE: usize = 1;
const CALLBACK: usize = 5;
const LEFT_ALIGNED: [usize; 3] = [LANE, 3, CALLBACK];
const NARROWEST_TEXT: usize = 12;

pub(crate) fn draw(trace: &Trace, width: usize) -> String {
    let rows: Vec<[String; COLUMNS]> =
        trace.steps.iter().enumerate().map(|(index, step)| cells(trace, index, step)).collect();
    let mut widths: [usize; COLUMNS] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].width()).fold(HEADINGS[column].len(), usize::max)
    });
    widths[LANE] *= usize::from(!trace.lanes().is_empty());
    let gaps = 2 * widths.iter().filter(|&&width| width > 0).count();
    let room = width.saturating_sub(widths.iter().sum::<usize>() - widths[CALLBACK] + gaps);
    let pieces = trace.steps.iter().flat_map(|step| step.printed.pieces().chain(step.sent.pieces()));
    let lines = pieces.filter(|&(stream, _)| stream == Stream::Stdout).flat_map(|(_, text)| text.lines());
    let longest_output = lines.map(str::len).max().unwrap_or(0);
    widths[CALLBACK] = widths[CALLBACK]
        .min((room - longest_output.max("output".len()).min(room * 2 / 5)).max(NARROWEST_TEXT));
    let output_width = room.saturating_sub(widths[CALLBACK]).max(NARROWEST_TEXT);

    let mut text = String::new();
    write_row(&mut text, &HEADINGS, &widths, "output");
    for (row, step) in rows.iter().zip(&trace.steps) {
        write_step(&mut text, row, step, &widths, output_width);
    }
    let mut notes = Vec::new();
    if trace.steps.iter().any(|step| step.item.is_some()) {
        notes
            .push("\"set at\" is the line that scheduled it, and \"by\" the step that queued it.".to_owned());
    }
    if trace.steps.iter().any(|step| step.kind == Kind::Job && step.subject.at.is_none()) {
        notes.push("A line of ? is unknown: that job runs none of the program's code.".to_owned());
    }
    if trace.steps.iter().any(|step| step.sent.pieces().next().is_some()) {
        notes.push("Output after > goes to the parent of that worker or child.".to_owned());
    }
    notes.extend(trace.folding());
    notes.push(trace.ending());
    notes.extend(trace.kept_alive().map(|words| format!("Kept the loop alive longest: {words}.")));
    let never_ran = trace.never_ran();
    notes.extend((!never_ran.is_empty()).then(|| "Never ran:".to_owned()));
    notes.extend(never_ran.iter().map(|line| format!("  - {line}")));
    text + "\n"
        + &notes
            .iter()
            .map(|note| {
                wrap(
                    &harmless(note),
                    width.max(NARROWEST_TEXT),
                    if note.starts_with(' ') { "    " } else { "" },
                )
                .join("\n")
                    + "\n"
            })
            .collect::<String>()
}

fn write_step(
    text: &mut String,
    row: &[String; COLUMNS],
    step: &Step,
    widths: &[usize; COLUMNS],
    output_width: usize,
) {
    let names = wrap(&row[CALLBACK], widths[CALLBACK], "    ");
    let mut written = 0;
    // The callback's name is finished before anything interrupts the columns.
    let mut write_output = |text: &mut String, output: Vec<String>| {
        for line in 0..names.len().saturating_sub(written).max(output.len()) {
            let mut cells = if written == 0 { row.each_ref().map(String::as_str) } else { [""; COLUMNS] };
            cells[CALLBACK] = names.get(written).map_or("", String::as_str);
            write_row(text, &cells, widths, output.get(line).map_or("", String::as_str));
            written += 1;
        }
    };
    let sent = step.sent.pieces().flat_map(|(_, piece)| piece.lines());
    let mut output: Vec<_> =
        sent.flat_map(|line| wrap(&format!("> {}", harmless(line)), output_width, "  ")).collect();
    for (stream, piece) in step.printed.pieces() {
        if stream == Stream::Stdout {
            output.extend(piece.lines().flat_map(|line| wrap(&harmless(line), output_width, " ")));
            continue;
        }
        let errors: Vec<String> = piece.lines().map(|line| format!("! {}", harmless(line))).collect();
        if errors.iter().all(|line| line.width() <= output_width) {
            output.extend(errors);
        } else {
            // Wrapping would ruin a report that draws the source.
            write_output(text, std::mem::take(&mut output));
            text.extend(errors.iter().map(|line| format!("      {}\n", line.trim_end())));
        }
    }
    write_output(text, output);
}

fn cells(trace: &Trace, index: usize, step: &Step) -> [String; COLUMNS] {
    let unknown = || if step.kind == Kind::Job { "?" } else { "" }.to_owned();
    let queued_at =
        trace.item_of(index).map(|item| item.queued_at.map_or_else(unknown, |place| trace.line(place)));
    // A tick or a job is indented under the callback whose drain it is in.
    let what = match step.kind {
        Kind::Tick => format!("  tick: {}", step.subject.what),
        Kind::Job => format!("  job: {}", step.subject.what),
        _ => step.subject.what.to_string(),
    };
    [
        (index + 1).to_string(),
        trace.lanes().get(step.lane).map(|lane| lane.name.clone()).unwrap_or_default(),
        if step.turn == 0 { String::new() } else { step.turn.to_string() },
        phase_name(step.phase).to_owned(),
        format!("{:.1}", step.time_ms),
        harmless(&what),
        harmless(&step.subject.at.map_or_else(unknown, |place| trace.line(place))),
        harmless(&queued_at.unwrap_or_default()),
        trace.item_of(index).map(|item| format!("#{}", item.queued_by + 1)).unwrap_or_default(),
    ]
}

fn wrap(text: &str, width: usize, indent: &str) -> Vec<String> {
    if text.len() <= width {
        return vec![text.to_owned()];
    }
    textwrap::wrap(text, wrapping(width).subsequent_indent(indent)).into_iter().map(String::from).collect()
}

fn write_row(text: &mut String, cells: &[&str; COLUMNS], widths: &[usize; COLUMNS], output: &str) {
    for (column, (cell, width)) in cells.iter().zip(widths).enumerate().filter(|(_, (_, width))| **width > 0)
    {
        let gap = width.saturating_sub(cell.width());
        let (before, after) = if LEFT_ALIGNED.contains(&column) { (0, gap) } else { (gap, 0) };
        // Writing to a string cannot fail.
        _ = write!(text, "{:before$}{cell}{:after$}  ", "", "");
    }
    text.push_str(output);
    text.truncate(text.trim_end_matches(' ').len());
    text.push('\n');
}

/// Spelt out, since the defaults change with the features that other crates ask of `textwrap`.
pub(crate) fn wrapping(width: usize) -> textwrap::Options<'static> {
    let options = textwrap::Options::new(width).wrap_algorithm(textwrap::WrapAlgorithm::FirstFit);
    options.word_separator(textwrap::WordSeparator::AsciiSpace)
}
