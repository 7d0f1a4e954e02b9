//! The rules of the language reference. Most are shown as two spellings that give one tree.

use crate::el::syntax::ast::*;
use crate::el::syntax::{KEYWORDS, is_incomplete, parse};

#[track_caller]
fn tree(text: &str) -> Block {
    parse(text, 0).unwrap_or_else(|errors| panic!("{text:?}: {errors:#?}"))
}

#[track_caller]
fn statement(text: &str) -> StatementKind {
    let [only] = tree(text).try_into().expect("one statement");
    only.kind
}

#[track_caller]
fn value(text: &str) -> ExprKind {
    let StatementKind::Throw(value) = statement(&format!("throw {text}")) else { unreachable!() };
    value.into_kind()
}

#[track_caller]
fn same(text: &str, plainer: &str) {
    let without_spans = |program: Block| {
        let shown = format!("{program:?}");
        let mut pieces = shown.split("Span {");
        let first = pieces.next().into_iter();
        first.chain(pieces.filter_map(|piece| Some(piece.split_once('}')?.1))).collect::<String>()
    };
    assert_eq!(without_spans(tree(text)), without_spans(tree(plainer)), "{text:?} against {plainer:?}");
}

#[track_caller]
fn refused(texts: &[&str]) {
    for text in texts {
        assert!(parse(text, 0).is_err(), "{text:?} parses");
    }
}

fn names(function: &Function) -> Vec<&str> {
    function.parameters.iter().map(|name| name.text.as_str()).collect()
}

#[test]
fn a_statement_ends_at_a_line_break_or_a_semicolon() {
    assert_eq!(tree("a; b\nc").len(), 3);
    same("\n;;a\n\n;b;\n", "a; b");
    same("tick {\n a\n b\n}", "tick { a; b }");
    refused(&["a b", "tick { } tick { }", "if a { } b"]);
}

#[test]
fn a_program_may_be_empty() {
    for text in ["", "\n", " \t", "# only this", ";", "\u{feff}"] {
        assert!(tree(text).is_empty(), "{text:?}");
    }
}

#[test]
fn a_line_that_could_continue_the_last_does_not() {
    same("a\n(b)", "a; b");
    same("a\n[b]", "a; [b]");
    same("a\n-b", "a; -b");
    same("return\na", "return; a");
    same("log\na", "log; a");
}

#[test]
fn a_line_break_is_ignored_before_a_dot_catch_else_and_finally() {
    same("p\n  .then { }\n\n  # why\n  .size", "p.then { }.size");
    same("if a { }\nelse if b { }\nelse { }", "if a { } else if b { } else { }");
    same("try { }\ncatch { }\nfinally { }", "try { } catch { } finally { }");
    same("read a { }\ncatch as e { }", "read a { } catch as e { }");
}

#[test]
fn a_line_break_is_ignored_after_an_operator_an_equals_sign_or_a_comma() {
    for op in "|| && == != < <= > >= + - * / % = += -= *= /= %=".split(' ') {
        same(&format!("a {op} # why\n\n b"), &format!("a {op} b"));
    }
    same("log a,\n b", "log a, b");
    same("for i in 0..\n n { }", "for i in 0..n { }");
}

#[test]
fn a_line_break_is_ignored_in_parentheses_lists_and_records() {
    same("f(\n a\n + b,\n c\n)", "f(a + b, c)");
    same("[\n a\n , b\n]", "[a, b]");
    same("let r = {\n a:\n 1,\n b: 2\n}", "let r = {a: 1, b: 2}");
}

#[test]
fn line_breaks_count_again_in_a_block_inside_brackets() {
    same("f([fn() {\n a\n -b\n}])", "f([fn() { a; -b }])");
    same("log {f: fn() {\n a\n -b\n}}", "log {f: fn() { a; -b }}");
}

#[test]
fn a_block_may_open_on_the_next_line() {
    same("fn f()\n{\n}\nif a\n{\n}\ntimeout 1\n{\n}", "fn f() { }; if a { }; timeout 1 { }");
}

#[test]
fn files_from_other_systems_read_the_same() {
    let text = "# about\nlet a = 1 +\n  2 # why\np\n  .then {\n    log 'x'\n  }\n";
    same(&text.replace('\n', "\r\n"), text);
    same(&text.replace('\n', "\r"), text);
    same(&text.replace(' ', "\u{a0}"), text);
    same(&format!("\u{feff}{text}"), text);
    same(&format!("#!/usr/bin/env -S evloop run\n{text}"), text);
    same(&format!("\u{feff}#!/usr/bin/env evloop\r\n{text}"), text);
}

#[test]
fn each_tier_of_operators_binds_tighter_than_the_last() {
    same("a || b && c == d < e + f * -g.h", "a || (b && (c == (d < (e + (f * (-(g.h)))))))");
    same("!a() % b - c >= d != e && f || g", "((((((!(a())) % b) - c) >= d) != e) && f) || g");
    same("2 * await p.then { } + 1", "(2 * (await (p.then { }))) + 1");
    same("for i in a + 1..b || c { }", "for i in (a + 1)..(b || c) { }");
}

#[test]
fn operators_of_one_tier_form_one_run() {
    use BinaryOp::*;
    for (text, expected) in [
        ("a - b + c", &[Subtract, Add][..]),
        ("a * b / c % d", &[Multiply, Divide, Remainder]),
        ("a < b <= c > d >= e", &[Less, LessEqual, Greater, GreaterEqual]),
        ("a == b != c", &[Equal, NotEqual]),
    ] {
        let ExprKind::Binary(_, run) = value(text) else { panic!("{text}") };
        assert_eq!(run.iter().map(|operation| operation.op).collect::<Vec<_>>(), expected);
    }
    assert!(matches!(value("a || b || c"), ExprKind::Logical(LogicalOp::Or, run) if run.len() == 3));
    assert!(matches!(value("a && b"), ExprKind::Logical(LogicalOp::And, run) if run.len() == 2));
}

#[test]
fn prefix_operators_are_told_apart() {
    for (text, op) in [("-!a", UnaryOp::Negate), ("!await a", UnaryOp::Not), ("await -a", UnaryOp::Await)] {
        assert!(matches!(value(text), ExprKind::Unary(found, _) if found == op), "{text}");
    }
}

#[test]
fn numbers_are_decimal_with_optional_separators() {
    for (text, number) in [
        ("1", 1.0),
        ("2.5", 2.5),
        ("1e3", 1e3),
        ("1_000", 1e3),
        ("1_0.2_5E-2", 0.1025),
        ("1e999", f64::INFINITY),
    ] {
        assert!(matches!(value(text), ExprKind::Number(found) if found == number), "{text}");
    }
    refused(&[".5", "5.", "1_", "1__0", "0x10", "1e", "1.2.3"]);
}

#[test]
fn strings_take_either_quote_and_a_few_escapes() {
    for (text, characters) in [
        (r#""""#, ""),
        (r#"'a "b" # c'"#, "a \"b\" # c"),
        (r#""\n\r\t\0\\\"\'""#, "\n\r\t\0\\\"'"),
        (r"'時\u{1F600}\u{41}\\n'", "時😀A\\n"),
    ] {
        assert!(matches!(value(text), ExprKind::Text(found) if found == characters), "{text}");
    }
    refused(&["'a\nb'", r"'\x41'", r"'\u0041'", r"'\u{}'", r"'\u{+41}'", r"'\u{D800}'", r"'\u{110000}'"]);
}

#[test]
fn three_words_are_values() {
    assert!(matches!(value("nil"), ExprKind::Nil));
    assert!(matches!(value("true"), ExprKind::Bool(true)));
    assert!(matches!(value("false"), ExprKind::Bool(false)));
}

#[test]
fn names_are_unicode_identifiers() {
    for text in ["_", "_1", "größe", "時間", "ticks", "Then"] {
        assert!(matches!(value(text), ExprKind::Variable(name) if name.text == text), "{text}");
    }
    refused(&["let 1a", "let $a", "let 😀"]);
}

#[test]
fn reserved_words_can_name_fields_and_nothing_else() {
    for word in KEYWORDS {
        let ExprKind::Record(fields) = value(&format!("{{{word}: r.{word}}}")) else { panic!("{word}") };
        let ExprKind::Postfix(_, suffixes) = &fields[0].1.kind else { panic!("{word}") };
        assert_eq!(fields[0].0.text, *word);
        assert!(matches!(&suffixes[0].kind, SuffixKind::Field(name) if name.text == *word));
        same(&format!("r.{word} = r.{word}\nr.{word}()"), &format!("(r).{word} = (r.{word}); r.{word}()"));
        refused(&[&format!("let {word} = 1"), &format!("fn f({word}) {{ }}"), &format!("{word} = 1")]);
    }
}

#[test]
fn the_reference_lists_the_reserved_words() {
    let reference = include_str!("../../../../docs/language.md");
    let list = reference.split_once("can be field names:").and_then(|(_, rest)| rest.split_once('.'));
    let words: Vec<_> = list.unwrap().0.split_whitespace().map(|word| word.trim_matches('`')).collect();
    assert_eq!(words, KEYWORDS);
}

#[test]
fn a_brace_opens_a_record_wherever_a_value_is_due() {
    for place in ["log @", "return @", "x = @", "f(@, @)", "[@]", "log {a: @}", "a || @", "!@", "await @"] {
        same(&place.replace('@', "{k: 1}"), &place.replace('@', "({k: 1})"));
    }
    assert!(matches!(value("{}"), ExprKind::Record(fields) if fields.is_empty()));
    refused(&["{k: 1}", "log {k}", "log {'k'}", "log {1: 1}", "log {a: 1\n b: 2}"]);
}

#[test]
fn brackets_allow_a_last_comma() {
    same("fn f(a,) { g([a,], {k: a,},) }", "fn f(a) { g([a], {k: a}) }");
    refused(&["[,]", "f(a,,)", "log a,"]);
}

#[test]
fn each_scheduling_form_has_its_own_arguments() {
    for (text, form, arguments, parameters) in [
        ("tick { }", Form::Tick, 0, &[][..]),
        ("then { }", Form::Then, 0, &[]),
        ("immediate { }", Form::Immediate, 0, &[]),
        ("timeout 2 * ms { }", Form::Timeout, 1, &[]),
        ("interval -1 { }", Form::Interval, 1, &[]),
        ("read dir + name { }", Form::Read, 1, &[]),
        ("read 'a' as text { }", Form::Read, 1, &["text"]),
    ] {
        let ExprKind::Schedule(found) = value(text) else { panic!("{text}") };
        assert_eq!((found.form, found.arguments.len()), (form, arguments));
        assert_eq!(names(&found.body), parameters);
        assert!(found.catch.is_none());
    }
    refused(&["tick", "timeout 1", "timeout { }", "tick 1 { }", "timeout 1, 2 { }", "tick as a { }"]);
}

#[test]
fn only_a_read_has_a_catch() {
    let ExprKind::Schedule(read) = value("read a { } catch as error { }") else { panic!() };
    assert_eq!(names(&read.catch.unwrap()), ["error"]);
    refused(&["then { } catch { }", "timeout 1 { } catch { }", "read a { } finally { }"]);
}

#[test]
fn a_scheduling_form_is_an_expression() {
    same("let t = timeout 1 { }", "let t = (timeout 1 { })");
    same("cancel interval 1 { }", "cancel (interval 1 { })");
    same("log [then { }, tick { }], 1", "log [(then { }), (tick { })], 1");
    same("then { }.then { }", "(then { }).then { }");
}

#[test]
fn a_dot_and_a_block_chain_on_a_promise() {
    let ExprKind::Postfix(_, suffixes) = value("p.then as v { }.catch as e { }.finally { }.then") else {
        panic!()
    };
    let links = suffixes.iter().map(|suffix| match &suffix.kind {
        SuffixKind::Link(link, block) => Some((*link, names(block))),
        _ => None,
    });
    assert_eq!(
        links.collect::<Vec<_>>(),
        [Some((Link::Then, vec!["v"])), Some((Link::Catch, vec!["e"])), Some((Link::Finally, vec![])), None]
    );
    refused(&["p.finally as v { }", "p.then as a, b { }"]);
}

#[test]
fn functions_are_declarations_or_values() {
    let StatementKind::Function(name, declared) = statement("async fn f(a, b) { a; b }") else { panic!() };
    assert_eq!((&*name.text, declared.is_async, declared.body.len()), ("f", true, 2));
    assert_eq!(names(&declared), ["a", "b"]);
    assert!(matches!(value("fn() { }"), ExprKind::Function(function) if !function.is_async));
    same("async fn() { }()", "(async fn() { })()");
    refused(&["fn f { }", "let g = fn f() { }", "async tick { }"]);
}

#[test]
fn a_variable_an_item_or_a_field_can_be_assigned() {
    use BinaryOp::*;
    let target = |text| match statement(text) {
        StatementKind::Assign(target, None, _) => *target,
        other => panic!("{other:?}"),
    };
    assert!(matches!(target("a = 1"), Target::Variable(_)));
    assert!(matches!(target("a.b[0] = 1"), Target::Index(list, _) if list.span.end == 3));
    assert!(matches!(target("f().b = 1"), Target::Field(record, _) if record.span.end == 3));
    for (text, op) in [("+=", Add), ("-=", Subtract), ("*=", Multiply), ("/=", Divide), ("%=", Remainder)] {
        let update = statement(&format!("a {text} 1"));
        assert!(matches!(update, StatementKind::Assign(_, Some(found), _) if found == op), "{text}");
    }
    refused(&["f() = 1", "1 = a", "a = b = 1", "f(a = 1)"]);
}

#[test]
fn simple_statements_keep_their_parts() {
    use StatementKind::*;
    assert!(matches!(statement("let a"), Let(_, None)));
    assert!(matches!(statement("let a = 1"), Let(_, Some(_))));
    assert!(matches!(statement("log"), Log(values) if values.is_empty()));
    assert!(matches!(statement("log (a), [b], -c"), Log(values) if values.len() == 3));
    assert!(matches!(statement("return"), Return(None)));
    assert!(matches!(statement("return a"), Return(Some(_))));
    assert!(matches!(statement("busy 20"), Busy(_)));
    assert!(matches!(statement("break"), Break));
    assert!(matches!(statement("continue"), Continue));
    for (word, op) in [
        ("cancel", HandleOp::Cancel),
        ("ref", HandleOp::Ref),
        ("unref", HandleOp::Unref),
        ("refresh", HandleOp::Refresh),
    ] {
        assert!(matches!(statement(&format!("{word} timers[0]")), Handle(found, _) if found == op));
    }
    refused(&["let a = log 1", "throw", "busy", "cancel"]);
}

#[test]
fn compound_statements_keep_their_parts() {
    use StatementKind::*;
    assert!(matches!(statement("if a { }"), If { arms, otherwise: None } if arms.len() == 1));
    assert!(
        matches!(statement("if a { } else if b { } else { }"), If { arms, otherwise: Some(_) } if arms.len() == 2)
    );
    assert!(matches!(statement("while a { b }"), While(_, body) if body.len() == 1));
    assert!(
        matches!(statement("for i in 0..3 { }"), For(_, over, _) if matches!(*over, Sequence::Range(..)))
    );
    assert!(matches!(statement("for i in a { }"), For(_, over, _) if matches!(*over, Sequence::List(_))));
    assert!(matches!(statement("try { } finally { }"), Try { catch: None, finally: Some(_), .. }));
    assert!(
        matches!(statement("try { } catch as e { }"), Try { catch: Some(catch), finally: None, .. } if catch.name.is_some())
    );
    let On { emitter: None, event, listener } = statement("on exit as code { }") else { panic!() };
    assert_eq!((&*event.text, names(&listener)), ("exit", vec!["code"]));
    refused(&["try { }", "if a b", "let r = 0..3", "on 'exit' { }"]);
}

#[test]
fn an_entry_is_incomplete_only_if_more_lines_could_mend_it() {
    for text in [
        "tick {",
        "f(a,\n[b]",
        "1 + # why\n",
        "let a =",
        "log 1,",
        "`a",
        "`${a",
        "`${a}\n",
        "a ?",
        "a ? b",
        "a ? b :",
        "a ? {b: 1}",
    ] {
        assert!(is_incomplete(text), "{text:?}");
    }
    for text in
        ["", "tick { }", "log '{'", "# {", "tick { log 'a", "} {", "`${a}`", "a ? b : c", "if a:", "```el"]
    {
        assert!(!is_incomplete(text), "{text:?}");
    }
}

#[test]
fn a_conditional_is_looser_than_any_operator() {
    same("a || b ? c + 1 : d && e", "(a || b) ? (c + 1) : (d && e)");
    same("a ? b ? c : d : e", "a ? (b ? c : d) : e");
    same("timeout a ? 1 : 2 { }", "timeout (a ? 1 : 2) { }");
    same("log {k: a ? nil : {k: 1}, nil: 2}", "log {k: (a ? (nil) : ({k: 1})), nil: 2}");
    for broken in ["a\n  ? b\n  : c", "a ?\n  b :\n  c"] {
        same(broken, "a ? b : c");
    }
    assert!(matches!(value("a ? b : c ? d : e"), ExprKind::Conditional(arms, _) if arms.len() == 2));
    refused(&["a ? b", "a ? : c", "a ? b : c = 1", "a : b"]);
}

#[test]
fn only_backticks_make_a_template() {
    same("log `a {b} $c '\"`", r#"log "a {b} $c '\"""#);
    same(r"log `\` \${a}`", "log '` ${a}'");
    same("log `a\r\nb\rc\n`", r"log 'a\nb\nc\n'");
    same("log `${\n  {k: 1}\n}`", "log `${({k: 1})}`");
    assert!(matches!(value("'${a}'"), ExprKind::Text(text) if text == "${a}"));
    assert!(matches!(value("`${a}${b} ${fn() { }}`"), ExprKind::Template(parts) if parts.len() == 5));
    refused(&["`${}`", "`${a, b}`", "`${a; b}`", "`${(a} ${b)}`", "`a` `b`", "`${a`"]);
}
