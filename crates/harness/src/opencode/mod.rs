//! OpenCode. It has no command hooks, so a plugin passes each call to `sayso hook opencode`.

mod plugin;

use std::env;
use std::path::{Path, PathBuf};

use sayso_core::Request;
use serde_json::{Value, json};

use crate::payload::absolute;
use crate::skills::SkillHabits;
use crate::tools::{self, Renames};
use crate::{Answer, Call, Event, EventError, Harness, Hooks, Payload, Rewrite, SettingsError};

const PLUGIN: &str = "plugins/sayso.js";
const FILE: (&str, &[&str]) = ("file_path", &["filePath"]);

pub(crate) struct OpenCode;

impl Harness for OpenCode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn title(&self) -> &'static str {
        "OpenCode"
    }

    fn folder(&self, home: &Path) -> PathBuf {
        crate::folder_in("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config")).join("opencode")
    }

    fn hooks(&self) -> &dyn Hooks {
        &plugin::Plugin
    }

    fn user_file(&self, home: &Path) -> PathBuf {
        self.folder(home).join(PLUGIN)
    }

    fn skills(&self) -> SkillHabits {
        SkillHabits {
            places: &[".opencode/skills", ".opencode/skill", ".claude/skills", ".agents/skills"],
            loads_by_reading: false,
            runs_inline: false,
        }
    }

    fn project_files(&self, project: &Path) -> Vec<PathBuf> {
        vec![project.join(".opencode").join(PLUGIN)]
    }

    fn switched_off(&self, file: &Path, _: &Path, _: &Path) -> Result<Option<String>, SettingsError> {
        let is_pure =
            env::var("OPENCODE_PURE").is_ok_and(|value| value == "1" || value.eq_ignore_ascii_case("true"));
        if is_pure {
            return Ok(Some("OPENCODE_PURE is set, so OpenCode loads no plugin; unset it".to_owned()));
        }
        let cause = "is not as this Sayso writes it, and OpenCode skips a broken plugin in silence";
        Ok(plugin::is_altered(file)?
            .then(|| format!("{} {cause}; run `sayso install opencode` again", file.display())))
    }

    /// The payload holds the two arguments of OpenCode's callback, and what the plugin knows besides.
    fn read(&self, mut payload: Payload, _: &Path) -> Result<Event, EventError> {
        let input = payload.take("input")?;
        let session = input.optional("sessionID")?;
        let id = input.call_id(session, "callID")?;
        match payload.optional("event")? {
            Some("session.ended") => Ok(Event::session_ended(session)),
            Some("chat.message") => Ok(Event::message(
                session,
                root(&payload)?,
                Vec::from_iter(input.optional("command")?.map(str::to_owned)),
            )),
            Some("tool.execute.after") => Ok(Event::finished_unasked(id)),
            None if input.has("args") => Ok(Event::finished_unasked(id)),
            Some("tool.execute.before") | None => {
                let (tool, arguments) = (input.required("tool")?, payload.take("output")?.take("args")?);
                let root = root(&payload)?;
                let can_rewrite =
                    tool == "bash" && payload.0.get("permissions").is_some_and(|all| !names_commands(all));
                let mut request = request(tool, arguments, &payload.texts("servers"), &root)?;
                request.workspace = vec![root];
                Ok(Call {
                    rewrite: can_rewrite.then(Rewrite::default),
                    ..Call::unattended(request, session, id)
                }
                .into())
            }
            Some(_) => Err(EventError::Invalid { field: "event", expected: "one that the plugin sends" }),
        }
    }

    /// The plugin lets a call run only on an explicit allow.
    fn render(&self, answer: Answer) -> Option<Value> {
        Some(match (answer.objection(), &answer.input) {
            (Some(reason), _) => json!({ "decision": "deny", "reason": reason }),
            (None, Some(input)) => json!({ "decision": "allow", "args": input }),
            (None, None) => json!({ "decision": "allow" }),
        })
    }
}

fn root(payload: &Payload) -> Result<String, EventError> {
    let own = || env::current_dir().ok()?.into_os_string().into_string().ok();
    absolute(&payload.optional("cwd")?.map(str::to_owned).or_else(own).ok_or(EventError::Missing("cwd"))?)
}

/// Whether any `permission` setting tells commands apart. OpenCode would test it on the rewritten one.
fn names_commands(permissions: &Value) -> bool {
    let settings = permissions.as_array().into_iter().flatten().filter_map(Value::as_object).flatten();
    let for_shell = settings.filter(|(tool, _)| *tool == "bash" || tool.contains(['*', '?']));
    for_shell.filter_map(|(_, rules)| rules.as_object()).flatten().any(|(pattern, _)| pattern != "*")
}

fn request(tool: &str, input: Payload, servers: &[&str], root: &str) -> Result<Request, EventError> {
    let renamed = |tool, renames: Renames<'_>| tools::renamed(tool, &input, renames, root);
    match tool {
        "bash" => {
            let mut request = tools::command(&input, root, input.optional("workdir")?)?;
            request.shell = crate::users_zsh();
            Ok(request)
        }
        "read" | "lsp" => renamed("Read", &[FILE]),
        "write" => renamed("Write", &[FILE, ("content", &["content"])]),
        // With nothing to replace, the new text becomes the whole file.
        "edit" if input.optional("oldString")? == Some("") => {
            renamed("Write", &[FILE, ("content", &["newString"])])
        }
        "edit" => renamed("Edit", &[FILE, ("old_string", &["oldString"]), ("new_string", &["newString"])]),
        "multiedit" => renamed("Edit", &[FILE]),
        "apply_patch" | "patch" => Ok(tools::patch(input.required("patchText")?, root)),
        "list" => Ok(tools::listing(input.optional("path")?, root)),
        "glob" => renamed("Glob", &[("path", &["path"]), ("pattern", &["pattern"])]),
        "grep" => renamed("Grep", &[("path", &["path"]), ("pattern", &["pattern"]), ("glob", &["include"])]),
        "webfetch" => renamed("WebFetch", &[("url", &["url"])]),
        _ => Ok(match server_of(tool, servers) {
            Some((server, tool)) => tools::mcp(&server, tool, input, root),
            None => Request::tool(tool, input.0, root),
        }),
    }
}

/// OpenCode joins a server's name and its tool's with one underscore.
fn server_of<'a>(tool: &'a str, servers: &[&str]) -> Option<(String, &'a str)> {
    let names = servers
        .iter()
        .map(|name| name.replace(|char: char| !char.is_ascii_alphanumeric() && char != '-', "_"));
    let matching = names.filter_map(|name| Some((tool.strip_prefix(&name)?.strip_prefix('_')?, name)));
    matching.min_by_key(|(rest, _)| rest.len()).map(|(rest, name)| (name, rest))
}
