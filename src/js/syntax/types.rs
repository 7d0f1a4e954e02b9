//! Makes JavaScript of TypeScript as Node does: each type becomes spaces, so every line and column stays.
//!
//! Enums and parameter properties, which Node refuses, are written out as `tsc` does.

use oxc_ast::ast::{
    AccessorProperty, ArrowFunctionExpression, BindingPattern, Class, ClassElement, Declaration, Decorator,
    ExportSpecifier, Expression, FormalParameter, ImportSpecifier, MethodDefinition, Program,
    PropertyDefinition, Statement, TSAsExpression, TSEnumDeclaration, TSExportAssignment,
    TSImportEqualsDeclaration, TSModuleDeclaration, TSModuleDeclarationBody, TSNonNullExpression,
    TSSatisfiesExpression, TSThisParameter, TSTypeAnnotation, TSTypeAssertion, TSTypeParameterDeclaration,
    TSTypeParameterInstantiation, VariableDeclarator,
};
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span as Range};

use super::edits::Edits;

const MODIFIERS: [&str; 6] = ["public", "private", "protected", "readonly", "override", "abstract"];

/// Fails with the first piece that has no plain JavaScript form, and a name for it.
pub(super) fn strip(program: &Program<'_>, edits: &mut Edits) -> Result<(), (Range, &'static str)> {
    let mut stripper = Stripper { text: program.source_text, edits, refused: None };
    stripper.visit_program(program);
    stripper.refused.map_or(Ok(()), Err)
}

struct Stripper<'a, 'e> {
    text: &'a str,
    edits: &'e mut Edits,
    refused: Option<(Range, &'static str)>,
}

fn declares_only_types(declaration: &Declaration<'_>) -> bool {
    match declaration {
        _ if declaration.declare() => true,
        Declaration::TSTypeAliasDeclaration(_) | Declaration::TSInterfaceDeclaration(_) => true,
        Declaration::FunctionDeclaration(function) => function.body.is_none(),
        Declaration::TSImportEqualsDeclaration(import) => import.import_kind.is_type(),
        Declaration::TSModuleDeclaration(module) => {
            matches!(&module.body, Some(TSModuleDeclarationBody::TSModuleBlock(block)) if block.body.iter().all(is_only_types))
        }
        _ => false,
    }
}

fn is_only_types(statement: &Statement<'_>) -> bool {
    match statement {
        Statement::ImportDeclaration(import) => import.import_kind.is_type(),
        Statement::ExportAllDeclaration(export) => export.export_kind.is_type(),
        Statement::ExportDefaultDeclaration(export) => {
            use oxc_ast::ast::ExportDefaultDeclarationKind::{FunctionDeclaration, TSInterfaceDeclaration};
            matches!(&export.declaration, TSInterfaceDeclaration(_))
                || matches!(&export.declaration, FunctionDeclaration(function) if function.body.is_none())
        }
        Statement::ExportNamedDeclaration(export) => {
            export.declaration.as_ref().map_or(export.export_kind.is_type(), declares_only_types)
        }
        Statement::TSNamespaceExportDeclaration(_) => true,
        _ => statement.as_declaration().is_some_and(declares_only_types),
    }
}

impl Stripper<'_, '_> {
    /// The semicolon keeps its neighbours from running together.
    fn remove_statement(&mut self, range: Range) {
        self.edits.blank(range);
        self.edits.replace(range.start, b';');
    }

    fn remove_with_comma(&mut self, range: Range) {
        self.edits.blank(range);
        self.remove_next(range.end, &[',']);
    }

    fn remove_next(&mut self, from: u32, marks: &[char]) {
        let rest = self.text[from as usize..].trim_start();
        if rest.starts_with(marks) {
            self.edits.replace((self.text.len() - rest.len()) as u32, b' ');
        }
    }

    fn remove_previous(&mut self, before: u32, marks: &[char]) {
        let rest = self.text[..before as usize].trim_end();
        if rest.ends_with(marks) {
            self.edits.replace(rest.len() as u32 - 1, b' ');
        }
    }

    fn remove_words(&mut self, start: u32, end: u32, words: &[&str]) {
        let range = &self.text[start as usize..end as usize];
        for (offset, word) in words.iter().flat_map(|word| range.match_indices(word)) {
            self.edits.blank(Range::sized(start + offset as u32, word.len() as u32));
        }
    }

    /// Its modifiers, and a `?` or a `!` after its key.
    fn strip_member(&mut self, start: u32, key: Range, is_computed: bool) {
        self.remove_words(start, key.start, &MODIFIERS);
        // With a modifier gone, a bracket could continue the line before.
        if is_computed
            && !self.text[start as usize..].starts_with(['[', '*'])
            && MODIFIERS.iter().any(|word| self.text[start as usize..].starts_with(word))
        {
            self.edits.replace(start, b';');
        }
        let bracket = self.text[key.end as usize..]
            .find(']')
            .filter(|_| is_computed)
            .map_or(0, |offset| offset as u32 + 1);
        self.remove_next(key.end + bracket, &['?', '!']);
    }

    fn refuse(&mut self, range: Range, what: &'static str) {
        self.refused.get_or_insert((range, what));
    }
}

impl<'a> Visit<'a> for Stripper<'_, '_> {
    fn visit_statement(&mut self, statement: &Statement<'a>) {
        if is_only_types(statement) {
            self.remove_statement(statement.span())
        } else {
            walk::walk_statement(self, statement)
        }
    }

    fn visit_ts_type_annotation(&mut self, annotation: &TSTypeAnnotation<'a>) {
        self.edits.blank(annotation.span);
    }

    fn visit_ts_type_parameter_declaration(&mut self, parameters: &TSTypeParameterDeclaration<'a>) {
        self.edits.blank(parameters.span);
    }

    fn visit_ts_type_parameter_instantiation(&mut self, arguments: &TSTypeParameterInstantiation<'a>) {
        self.edits.blank(arguments.span);
    }

    fn visit_ts_this_parameter(&mut self, parameter: &TSThisParameter<'a>) {
        self.remove_with_comma(parameter.span);
    }

    fn visit_ts_as_expression(&mut self, cast: &TSAsExpression<'a>) {
        self.edits.blank(Range::new(cast.expression.span().end, cast.span.end));
        self.visit_expression(&cast.expression);
    }

    fn visit_ts_satisfies_expression(&mut self, check: &TSSatisfiesExpression<'a>) {
        self.edits.blank(Range::new(check.expression.span().end, check.span.end));
        self.visit_expression(&check.expression);
    }

    fn visit_ts_non_null_expression(&mut self, assertion: &TSNonNullExpression<'a>) {
        self.edits.replace(assertion.span.end - 1, b' ');
        self.visit_expression(&assertion.expression);
    }

    fn visit_ts_type_assertion(&mut self, cast: &TSTypeAssertion<'a>) {
        self.edits.blank(Range::new(cast.span.start, cast.expression.span().start));
        self.visit_expression(&cast.expression);
    }

    fn visit_binding_pattern(&mut self, pattern: &BindingPattern<'a>) {
        if pattern.optional {
            let end = pattern
                .type_annotation
                .as_ref()
                .map_or(pattern.span().end, |annotation| annotation.span.start);
            self.remove_previous(end, &['?']);
            self.remove_next(end, &['?']);
        }
        walk::walk_binding_pattern(self, pattern);
    }

    fn visit_variable_declarator(&mut self, declarator: &VariableDeclarator<'a>) {
        if let Some(annotation) = declarator.id.type_annotation.as_ref().filter(|_| declarator.definite) {
            self.remove_previous(annotation.span.start, &['!']);
        }
        walk::walk_variable_declarator(self, declarator);
    }

    fn visit_arrow_function_expression(&mut self, arrow: &ArrowFunctionExpression<'a>) {
        // No line may end between the parameters and the arrow, or between `async` or `return` and them.
        if let Some(result) = &arrow.return_type {
            self.edits.replace(arrow.params.span.end - 1, b' ');
            self.edits.blank(result.span);
            self.edits.replace(result.span.end - 1, b')');
        }
        if let Some(parameters) = &arrow.type_parameters {
            self.edits.replace(parameters.span.start, b'(');
            self.edits.replace(arrow.params.span.start, b' ');
        }
        walk::walk_arrow_function_expression(self, arrow);
    }

    fn visit_import_specifier(&mut self, specifier: &ImportSpecifier<'a>) {
        if specifier.import_kind.is_type() {
            self.remove_with_comma(specifier.span);
        }
    }

    fn visit_export_specifier(&mut self, specifier: &ExportSpecifier<'a>) {
        if specifier.export_kind.is_type() {
            self.remove_with_comma(specifier.span);
        }
    }

    fn visit_class(&mut self, class: &Class<'a>) {
        if class.r#abstract {
            self.remove_words(
                class.span.start,
                class.id.as_ref().map_or(class.body.span.start, |id| id.span.start),
                &["abstract"],
            );
        }
        if let Some(first) = class.implements.first() {
            let keyword = self.text[..first.span.start as usize]
                .rfind("implements")
                .unwrap_or(first.span.start as usize);
            self.edits.blank(Range::new(keyword as u32, class.body.span.start));
        }
        walk::walk_class(self, class);
    }

    fn visit_class_element(&mut self, element: &ClassElement<'a>) {
        let is_only_a_type = match element {
            ClassElement::TSIndexSignature(_) => true,
            ClassElement::MethodDefinition(method) => method.value.body.is_none(),
            ClassElement::PropertyDefinition(property) => property.declare || property.r#type.is_abstract(),
            _ => false,
        };
        if is_only_a_type {
            self.remove_statement(element.span())
        } else {
            walk::walk_class_element(self, element)
        }
    }

    fn visit_property_definition(&mut self, property: &PropertyDefinition<'a>) {
        self.strip_member(property.span.start, property.key.span(), property.computed);
        walk::walk_property_definition(self, property);
    }

    fn visit_method_definition(&mut self, method: &MethodDefinition<'a>) {
        self.strip_member(method.span.start, method.key.span(), method.computed);
        let properties = method.value.params.items.iter().filter(|parameter| parameter.has_modifier());
        let names = properties.filter_map(|parameter| parameter.pattern.get_identifier_name());
        let assignments: String = names.map(|name| format!(";this.{name} = {name};")).collect();
        if let Some(body) = method.value.body.as_ref().filter(|_| !assignments.is_empty()) {
            let calls_super = |statement: &&Statement<'_>| matches!(statement, Statement::ExpressionStatement(call) if call.expression.is_super_call_expression());
            self.edits.insert(
                body.statements.iter().find(calls_super).map_or(body.span.start + 1, |call| call.span().end),
                &assignments,
            );
        }
        walk::walk_method_definition(self, method);
    }

    fn visit_formal_parameter(&mut self, parameter: &FormalParameter<'a>) {
        self.edits.blank(Range::new(parameter.span.start, parameter.pattern.span().start));
        walk::walk_formal_parameter(self, parameter);
    }

    fn visit_ts_enum_declaration(&mut self, declaration: &TSEnumDeclaration<'a>) {
        let name = declaration.id.name;
        let text_of = |value: &Expression<'_>| value.span().source_text(self.text);
        let members = &declaration.body.members;
        let mut code = format!("var {name} = ((all, $last = -1) => {{");
        for member in members {
            let key = member.id.static_name();
            let quoted = serde_json::Value::from(key.as_str());
            let value = member.initializer.as_ref().map_or("$last + 1", text_of);
            code += &format!(
                " all[{quoted}] = $last = {value}; if (typeof $last === 'number') all[$last] = {quoted};"
            );
            let uses_it = |value: &Expression<'_>| {
                !value.is_literal()
                    && text_of(value)
                        .split(|c: char| !c.is_alphanumeric() && c != '_')
                        .any(|word| word == key.as_str())
            };
            if members.iter().filter_map(|other| other.initializer.as_ref()).any(uses_it) {
                code += &format!(" const {key} = $last;");
            }
        }
        self.edits.blank(declaration.span);
        self.edits.insert(declaration.span.start, &format!("{code} return all; }})({name} ??= {{}});"));
    }

    fn visit_ts_module_declaration(&mut self, module: &TSModuleDeclaration<'a>) {
        self.refuse(module.id.span(), "a namespace that holds values");
    }

    fn visit_ts_import_equals_declaration(&mut self, import: &TSImportEqualsDeclaration<'a>) {
        self.refuse(import.span, "`import =`");
    }

    fn visit_ts_export_assignment(&mut self, export: &TSExportAssignment<'a>) {
        self.refuse(export.span, "`export =`");
    }

    fn visit_decorator(&mut self, decorator: &Decorator<'a>) {
        self.refuse(decorator.span, "a decorator");
    }

    fn visit_accessor_property(&mut self, property: &AccessorProperty<'a>) {
        self.refuse(property.span, "`accessor`");
    }
}
