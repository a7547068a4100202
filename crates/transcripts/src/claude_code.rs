//! Claude Code's lines: a message each, whose `tool_use` blocks are calls.

use sayso_harness::claude_code::request;
use serde_json::Value;

use crate::call::{Call, text};
use crate::transcript::Cause;

pub const MARKS: [&str; 1] = [r#""tool_use""#];

#[derive(Default)]
pub struct Session {
    began_in: Option<String>,
}

impl Session {
    pub fn read(&mut self, record: &mut Value) -> Vec<Result<Call, Cause>> {
        let Some(Value::Array(blocks)) = record.pointer_mut("/message/content").map(Value::take) else {
            return Vec::new();
        };
        let calls = blocks.into_iter().filter(|block| text(block, "type") == Some("tool_use"));
        calls.map(|block| self.call(block, record)).collect()
    }

    fn call(&mut self, mut block: Value, record: &Value) -> Result<Call, Cause> {
        let Some(Value::Object(input)) = block.get_mut("input").map(Value::take) else {
            return Err(Cause::Lacks("input"));
        };
        let tool = text(&block, "name").ok_or(Cause::Lacks("name"))?;
        let cwd = text(record, "cwd").or(self.began_in.as_deref());
        let cwd = cwd.filter(|cwd| cwd.starts_with('/')).ok_or(Cause::Lacks("cwd"))?.to_owned();
        let (mut request, _) = request(tool, input, cwd)?;
        request.session = text(record, "sessionId").map(str::to_owned);
        request.workspace = vec![self.began_in.get_or_insert_with(|| request.cwd.clone()).clone()];
        // A copy gets the new session's id and folder, and keeps these.
        Ok(Call::new(request, record, text(record, "uuid").zip(text(&block, "id"))))
    }
}
