//! Ties each imported name to the variable that another file exports.

use super::walk::Walker;
use super::{Binding, VariableKind, errors};
use crate::el::syntax::ast::{Block, Import, Statement};

impl<'a> Walker<'a> {
    pub(super) fn module(&mut self, body: &'a Block) {
        self.scopes.module = Some(self.modules.len());
        self.block(&[], body);
        self.scopes.module = None;
        let variable = |statement: &'a Statement| {
            let name = statement.declared_name()?;
            let &Binding::Variable(id) = self.scopes.resolution.bindings.get(&name.span.start)? else {
                return None;
            };
            Some((name.text.as_str(), (id, statement.is_exported)))
        };
        self.modules.push(body.iter().filter_map(variable).collect());
    }

    pub(super) fn import(&mut self, import: &'a Import) {
        for imported in &import.names {
            let (name, local) = (&imported.name, imported.local());
            let module = import.module.and_then(|index| self.modules.get(index));
            if let Some(&(id, true)) = module.and_then(|module| module.get(&*name.text)) {
                self.scopes.bind(name, Binding::Variable(id));
                if let Err(earlier) = self.scopes.import(local, id) {
                    self.errors.push(errors::duplicate_import(local, earlier));
                }
                continue;
            }
            if let Some(module) = module {
                let hidden =
                    module.get(&*name.text).map(|&(id, _)| self.scopes.resolution.variable(id).declared_at);
                let shown = self.next_error_is_shown();
                let exports =
                    module.iter().take_while(|_| shown).filter(|(_, (_, is_exported))| *is_exported);
                self.errors.push(errors::not_exported(
                    name,
                    &import.path,
                    hidden,
                    exports.map(|(name, _)| *name).collect(),
                ));
            }
            // Its uses are then no errors too.
            _ = self.scopes.declare(local, VariableKind::Parameter);
        }
    }
}
