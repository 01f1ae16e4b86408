//! Checks a whole value that did not come from the model, such as a `default`.

use super::checker::Checker;
use crate::base::kind::{Class, Container};
use crate::base::name::Name;
use crate::schema::{NodeId, Scalar, Table};
use crate::tape::View;

pub(crate) fn accepts(table: &Table, node: NodeId, value: View<'_>) -> bool {
    Checker::new(node, false).replay(table, value).is_some()
}

pub(super) fn string_or_number(value: View<'_>) -> Option<Scalar<'_>> {
    value.as_str().map(Scalar::string).or_else(|| value.num().map(Scalar::Number))
}

impl Checker {
    /// `None` as soon as the value is refused.
    fn replay(&mut self, table: &Table, value: View<'_>) -> Option<()> {
        self.begin(table, value.class());
        self.go_on()?;
        if let Class::Array | Class::Object = value.class() {
            self.enter(table, if value.class() == Class::Array { Container::Array } else { Container::Object });
            value.items().try_for_each(|item| self.replay(table, item))?;
            for (key, member) in value.members() {
                self.key(table, Name::new(key), Name::new(key).hash());
                self.go_on()?;
                self.replay(table, member)?;
            }
            self.close(table, value);
            self.go_on()?;
            self.leave(table, value);
        } else {
            if let Some(scalar) = string_or_number(value) {
                self.scalar(table, scalar);
            }
            self.end_scalar(table, value);
            self.go_on()?;
            self.keep(table, value);
        }
        Some(())
    }

    fn go_on(&self) -> Option<()> {
        (!self.refused).then_some(())
    }
}
