//! Migrations written in Ruby, Python, JavaScript or PHP: their plainly destructive calls, and their SQL strings.

use crate::sql::{self, Statement};
use crate::step::{Column, Step};

/// Of Rails, Alembic, Django, Knex, Sequelize, TypeORM and Laravel. A leading dot asks for a method call.
const CALLS: &[(&str, &str)] = &[
    (
        "drops a table",
        "drop_table drop_join_table DeleteModel dropTable dropTableIfExists dropAllTables dropSchema dropIfExists .drop",
    ),
    (
        "drops a column",
        "remove_column remove_columns remove_reference remove_belongs_to remove_timestamps .remove .remove_references \
         drop_column RemoveField dropColumn dropColumns removeColumn dropTimestamps dropSoftDeletes dropMorphs \
         dropConstrainedForeignId",
    ),
    ("may narrow a column", "change_column .change type_ AlterField .alter changeColumn changeColumns"),
    ("deletes rows", ".delete .del .delete_all .destroy .destroy_all .truncate bulkDelete clearTable"),
    ("overwrites rows", ".update .update_all .update_column .update_columns bulkUpdate"),
    ("runs code that could lose data", "RunPython"),
];
const VERBS: &str =
    "alter begin call create delete do drop insert lock merge replace set truncate update with";

pub fn read(text: &str, path: &str) -> Vec<Statement> {
    let comment = if path.ends_with(".rb") || path.ends_with(".py") { "#" } else { "//" };
    let mut statements = Vec::new();
    let (mut rest, mut line_start) = (text, text);
    // The line so far without its strings and comments, and the strings that could name a column.
    let (mut code, mut names) = (String::new(), Vec::new());
    loop {
        if let Some((string, after)) = string(rest) {
            if is_sql(string) && !code.trim_end_matches([' ', '=', '[', '(']).ends_with("reverse_sql") {
                statements.extend(sql::read(&unescape(string), true));
            }
            names.push(string);
            code.push('"');
            rest = after;
        } else if rest.starts_with(comment) {
            rest = rest.trim_start_matches(|char| char != '\n');
        } else if comment == "//" && rest.starts_with("/*") {
            rest = rest.split_once("*/").map_or("", |(_, after)| after);
        } else {
            let mut chars = rest.chars();
            let char = chars.next();
            rest = chars.as_str();
            code.extend(char);
            if char.is_none_or(|char| char == '\n') {
                let line = line_start.strip_suffix(rest).unwrap_or_default().trim();
                statements.push(Statement { key: line.to_owned(), steps: steps(code.trim(), line, &names) });
                (code, names, line_start) = (String::new(), Vec::new(), rest);
            }
            if char.is_none() {
                return statements;
            }
        }
    }
}

/// The string or Ruby heredoc that opens `text`, and what follows it.
fn string(text: &str) -> Option<(&str, &str)> {
    if let Some(rest) =
        text.strip_prefix("<<~").or_else(|| text.strip_prefix("<<-")).or_else(|| text.strip_prefix("<<<"))
    {
        let (head, body) = rest.split_once('\n').unwrap_or((rest, ""));
        let tag = head.trim_start_matches(['\'', '"']).split(|char| !is_name(char)).next();
        let tag = tag.filter(|tag| tag.starts_with(char::is_alphabetic))?;
        let lines = body
            .split_inclusive('\n')
            .take_while(|line| line.trim().trim_end_matches([';', ')', ',']) != tag);
        return body.split_at_checked(lines.map(str::len).sum());
    }
    let quote = ["\"\"\"", "'''", "\"", "'", "`"].into_iter().find(|quote| text.starts_with(quote))?;
    let body = text.strip_prefix(quote)?;
    let mut chars = body.char_indices();
    while let Some((at, char)) = chars.next() {
        let (inside, rest) = body.split_at_checked(at)?;
        if let Some(after) = rest.strip_prefix(quote) {
            return Some((inside, after));
        }
        match char {
            '\\' => drop(chars.next()),
            // A stray quote, as in a regular expression, must not swallow the calls below it.
            '\n' if matches!(quote, "'" | "\"") && !is_sql(inside.get(..64).unwrap_or(inside)) => {
                return Some((inside, rest));
            }
            _ => {}
        }
    }
    Some((body, ""))
}

fn is_sql(string: &str) -> bool {
    let lines = string.lines().filter(|line| !line.trim_start().starts_with("--"));
    let mut words = lines.flat_map(str::split_whitespace);
    // Prose opens with "Update" or "Drop", and SQL hardly ever does.
    let is_verb = |word: &str| {
        VERBS.split(' ').any(|verb| word == verb || word.trim_end_matches(';') == verb.to_uppercase())
    };
    let (first, second) = (words.next().unwrap_or_default(), words.next().map(str::to_lowercase));
    let has_object = matches!(second.as_deref(), Some("table" | "from" | "into"));
    (is_verb(first) || has_object && is_verb(&first.to_lowercase()))
        && (second.is_some() || string.ends_with(' '))
}

fn unescape(string: &str) -> String {
    string.replace("\\`", "`").replace("\\\"", "\"").replace("\\'", "'").replace("\\n", "\n")
}

fn steps(code: &str, line: &str, strings: &[&str]) -> Vec<Step> {
    let code = code.replace("->", ".").replace("::", ".");
    let mut steps = Vec::new();
    // Alembic's `type_` also names a kind of constraint, and Rails's `:text` holds anything.
    let is_harmless = code.starts_with("op.drop_constraint")
        || code.starts_with("change_column") && code.ends_with(", :text");
    let mut is_method = false;
    for piece in code.split_inclusive(|char| !is_name(char)) {
        let word = piece.trim_end_matches(|char| !is_name(char));
        let is_call = |call: &str| call.strip_prefix('.').filter(|_| is_method).unwrap_or(call) == word;
        let found = CALLS.iter().find(|(_, calls)| calls.split(' ').any(is_call));
        if let Some((does, _)) = found.filter(|_| steps.is_empty() && !is_harmless) {
            steps.push(Step::Loss { what: format!("{does}: {line}") });
        }
        is_method = piece.ends_with('.');
    }
    let lower = code.to_lowercase();
    let has = |marks: &[&str]| marks.iter().any(|mark| lower.contains(mark));
    let is_column =
        has(&["column", "field(", "table."]) || lower.starts_with("t.") || lower.starts_with("name=");
    if is_column
        && !has(&["_index", "index(", ".index", "unique(", "bool", "references", "foreign"])
        && !line.contains("boolean")
    {
        let symbols = code.split(':').skip(1).filter_map(|rest| rest.split(|char| !is_name(char)).next());
        let names = symbols.chain(strings.iter().copied());
        let mut names =
            names.filter(|name| name.starts_with(char::is_lowercase) && name.chars().all(is_name));
        // Rails and Alembic name the table first.
        let table = has(&["_column ", "_column("]).then(|| names.next()).flatten().unwrap_or_default();
        steps.extend(
            names.map(|name| Step::Touch { table: table.to_owned(), column: Column::new(name, None) }),
        );
    }
    steps
}

fn is_name(char: char) -> bool {
    char.is_alphanumeric() || char == '_'
}
