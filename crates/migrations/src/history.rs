//! The tables as the base's migrations leave them.

use sayso_core::change::Snapshot;

use crate::added;
use crate::files::{self, Names, Role};
use crate::step::Step;
use crate::tables::Tables;

/// Whether any step's weight depends on the old tables.
pub fn is_needed(steps: &[(&str, Step)]) -> bool {
    let mut may_be_old = false;
    steps.iter().any(|(_, step)| match step {
        Step::Retype { .. } | Step::DropTable { .. } => true,
        Step::Insert { columns, source, .. } => columns.is_empty() || source.star.is_some(),
        Step::CreateTable { is_sure, .. } | Step::AddColumn { is_sure, .. } => {
            may_be_old |= !is_sure;
            false
        }
        Step::Update { .. } | Step::DropColumn { .. } | Step::Remove { .. } => may_be_old,
        _ => false,
    })
}

/// `place` is a folder of migrations, or a dump.
pub fn replay(base: &dyn Snapshot, names: &Names<'_>, place: &str) -> Tables {
    let above = files::parent(place);
    let near = base.paths().iter().filter(|path| path.starts_with(above));
    let mut files: Vec<_> = near
        .filter_map(|path| Some((path, names.role(path)?)))
        .filter(|(path, role)| match role {
            Role::Down => false,
            Role::Dump => *path == place || [place, above].contains(&files::parent(path)),
            _ => files::folder(path) == place,
        })
        .collect();
    // Whether a dump shows the first state or the last, the migrations lead from it to the last.
    files.sort_by_cached_key(|(path, role)| (*role != Role::Dump, files::natural_order(path)));

    let mut tables = Tables::default();
    let mut is_whole = true;
    for (path, role) in files {
        let Some(text) = base.text(path).filter(|text| text.is_whole && role != Role::Foreign) else {
            // It may have changed any table.
            (tables, is_whole) = (Tables::default(), false);
            continue;
        };
        is_whole &= role != Role::Code;
        for statement in added::statements(path, &text, role).0 {
            statement.steps.iter().for_each(|step| tables.apply(step));
        }
    }
    tables.into_old(is_whole)
}
