use super::format;
use super::pieces::Pieces;

#[track_caller]
fn check(messy: &str, expected: &str) {
    assert_eq!(format(messy).unwrap(), expected);
    assert_eq!(format(expected).unwrap(), expected, "the second time");
}

#[track_caller]
fn check_unchanged(text: &str) {
    check(text, text);
}

#[test]
fn operators_have_a_space_on_each_side_and_brackets_none_inside() {
    check("let x=( 1+2 )*f ( a , b ) [ 0 ] . y", "let x = (1 + 2) * f(a, b)[0].y\n");
    check("x+=a?{ b :c?1:2 }:[ ]", "x += a ? {b: c ? 1 : 2} : []\n");
    check("for k,v in{ 'a-b':1 }{}", "for k, v in {'a-b': 1} { }\n");
    check("for i in 0 .. n{log(i),[i]}", "for i in 0..n { log (i), [i] }\n");
    check("let f=async fn ( a ){return{ }} ( )", "let f = async fn(a) { return {} }()\n");
}

#[test]
fn a_prefix_clings_to_its_operand() {
    check("log - 1,a-1,a- - b,! ! a,- - a,f()-1", "log -1, a - 1, a - -b, !!a, - -a, f() - 1\n");
    check("if a { }\n- 1", "if a { }\n-1\n");
}

#[test]
fn a_keyword_that_names_a_field_is_spaced_as_a_name() {
    check("a . log (1) . if [0] - {fn :1}.else", "a.log(1).if[0] - {fn: 1}.else\n");
}

#[test]
fn modules_and_tests_have_the_style_of_the_other_statements() {
    check("import{a,b as c}from'./a.el'", "import { a, b as c } from './a.el'\n");
    check("import {a,\nb,\n} from './a.el'", "import {\n  a,\n  b,\n} from './a.el'\n");
    check("export  fn f(){}\ntest'a'{\nf()}", "export fn f() { }\ntest 'a' {\n  f()\n}\n");
    check("test (1);import [0]=export -1", "test(1); import[0] = export - 1\n");
}

#[test]
fn a_semicolon_stays_only_between_two_statements_of_a_line() {
    check(";a ;; b;\n;c; # d\ntick {;e;};", "a; b\nc # d\ntick { e }\n");
}

#[test]
fn a_block_is_on_one_line_or_has_its_braces_apart_from_its_contents() {
    check("tick { a\nb }", "tick {\n  a\n  b\n}\n");
    check("tick { tick { a\n} }", "tick {\n  tick {\n    a\n  }\n}\n");
    check("tick { log `a\nb` }", "tick {\n  log `a\nb`\n}\n");
    check("tick { tick\n{\n\n} }", "tick { tick { } }\n");
}

#[test]
fn braces_and_the_words_after_them_join_the_line_above() {
    check("if a\n{\nb\n}\n\nelse if c\n{ d }\nelse { }", "if a {\n  b\n} else if c { d } else { }\n");
    check("try { }\ncatch as e { }\nfinally { }", "try { } catch as e { } finally { }\n");
}

#[test]
fn a_list_that_breaks_at_one_bracket_breaks_at_both() {
    check("f(\na, b)", "f(\n  a, b\n)\n");
    check("x = [1,\n2\n]", "x = [\n  1,\n  2\n]\n");
    check_unchanged("f(a,\n  b)\nmap(list, fn(x) {\n  return x\n})\n");
}

#[test]
fn the_rest_of_a_statement_is_indented_once() {
    check_unchanged("p\n  .then as x {\n    log x,\n      1 +\n      2\n  }\n  .catch { }\n");
    check_unchanged("x = {\n  a: b\n    ? 1\n    : 2,\n  c: f(1 +\n    2),\n}\n");
    check_unchanged("if a &&\n  b {\n  c\n} else if d ||\n  e {\n  f\n}\n");
}

#[test]
fn blank_lines_are_single_and_only_between_statements_or_items() {
    check("\n\na\n \n\t\ntick {\n\nb\n\n}\n\n\n", "a\n\ntick {\n  b\n}\n");
    check("x = [\n\n1,\n\n\n2 +\n\n3\n\n]", "x = [\n  1,\n\n  2 +\n    3\n]\n");
    check(" \n\n", "");
}

#[test]
fn comments_keep_their_text_and_their_place() {
    check("#!/usr/bin/env evloop\n\n\n  #a  b \nx   #c", "#!/usr/bin/env evloop\n\n#a  b\nx #c\n");
    check("tick {# a\n\n# b\n\nc\n\n# d\n\n}", "tick { # a\n  # b\n\n  c\n\n  # d\n}\n");
    check("\n\n# alone\n\n", "# alone\n");
    check_unchanged("tick {\n  if a # b\n  {\n    c\n  }\n  # d\n  else { }\n}\n");
    check_unchanged("p\n  # a\n  .then { }\nf( # b\n)\n");
}

#[test]
fn strings_and_templates_are_kept_whole() {
    check_unchanged("log 'a  ;#', `  ${ a+`${ b }` # c \n}  \r\n\n\n\t`\n");
}

#[test]
fn the_first_line_end_and_a_byte_order_mark_are_kept() {
    check("\u{feff}tick {\r\n\t時 # é\n}", "\u{feff}tick {\r\n  時 # é\r\n}\r\n");
    check("a\nb\r\nc\rd", "a\nb\nc\nd\n");
}

#[test]
fn the_deepest_program_gives_output_in_proportion() {
    let text = format!("{}{}{}", "tick {".repeat(1000), "a\n".repeat(1000), "}".repeat(1000));
    let formatted = format(&text).unwrap();
    assert_eq!(formatted.lines().count(), 3000);
    assert_eq!(formatted.lines().map(str::len).max(), Some(80 + "tick {".len()));
}

#[test]
fn the_guard_tells_programs_apart_by_tokens_statements_and_comments() {
    let same = |a, b| Pieces::read(a).say_the_same_as(&Pieces::read(b));
    assert!(same("a;b # c", "a\nb\n# c\n"));
    for other in ["a\n-c # c", "a -b # c", "a\n-b # d", "a # c\n-b", "a\n-b", "a\n-b # c\nd"] {
        assert!(!same("a\n-b # c", other), "{other}");
    }
}
