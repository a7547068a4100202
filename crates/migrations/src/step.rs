//! What a statement does, whatever its dialect. Names are in lower case, apart from `Column::spelled`.

use crate::types::Type;

#[derive(Debug, Clone)]
pub struct Column {
    pub name: String,
    /// With its letter case, which parts the words of `firstName`.
    pub spelled: String,
    pub kind: Option<Type>,
}

impl Column {
    pub fn new(spelled: &str, kind: Option<Type>) -> Self {
        Self { name: spelled.to_lowercase(), spelled: spelled.to_owned(), kind }
    }
}

/// Where the rows of an `INSERT … SELECT` come from.
#[derive(Debug, Clone, Default)]
pub struct Source {
    /// The names in the select list.
    pub reads: Vec<String>,
    /// The table that a `*` stands for.
    pub star: Option<String>,
    /// Set if every row of one table is taken. With it, each selected item that is just a column.
    pub whole: Option<(String, Vec<Option<String>>)>,
}

#[derive(Debug, Clone)]
pub enum Step {
    /// `is_sure` is false under `IF NOT EXISTS` or a condition, where the thing may be an old one.
    CreateTable {
        table: String,
        columns: Vec<Column>,
        is_listed: bool,
        is_sure: bool,
        is_temporary: bool,
    },
    DropTable {
        table: String,
    },
    RenameTable {
        table: String,
        to: String,
    },
    AddColumn {
        table: String,
        column: Column,
        is_sure: bool,
    },
    DropColumn {
        table: String,
        column: Column,
    },
    RenameColumn {
        table: String,
        column: Column,
        to: Column,
    },
    /// `is_computed` if the new values are more than a cast of the old.
    Retype {
        table: String,
        column: Column,
        is_computed: bool,
    },
    /// Changes a column's default or the like, or names it in code.
    Touch {
        table: String,
        column: Column,
    },
    Insert {
        table: String,
        columns: Vec<Column>,
        rows: Option<u64>,
        source: Source,
    },
    /// With no columns, whole rows are replaced. `is_counted` if an insert has given the number of rows.
    Update {
        table: String,
        columns: Vec<Column>,
        reads: Vec<String>,
        is_counted: bool,
    },
    /// Loses something unless the table is new. `what` is a whole clause.
    Remove {
        table: String,
        what: String,
    },
    /// Of a schema, a sequence or the like, named as in "sequence ids".
    Create {
        object: String,
    },
    Drop {
        object: String,
    },
    /// A loss whatever the tables hold.
    Loss {
        what: String,
    },
    /// Nothing that was known of `table` can be trusted afterwards.
    Unreadable {
        start: String,
        table: Option<String>,
    },
}

impl Step {
    /// The tables, and the columns of tables, whose shape this changes.
    pub fn subjects(&self) -> Vec<(String, Option<String>)> {
        let of = |table: &String, column: &Column| (table.clone(), Some(column.name.clone()));
        match self {
            Self::CreateTable { table, .. } | Self::DropTable { table } => vec![(table.clone(), None)],
            Self::RenameTable { table, to } => vec![(table.clone(), None), (to.clone(), None)],
            Self::AddColumn { table, column, .. }
            | Self::DropColumn { table, column }
            | Self::Retype { table, column, .. } => vec![of(table, column)],
            Self::RenameColumn { table, column, to } => vec![of(table, column), of(table, to)],
            _ => Vec::new(),
        }
    }
}
