//! Anthropic's Messages API.

use serde_json::{Value, json};

use crate::model::{Call, Protocol, Told, call_id, items, named_events};

pub const MESSAGES: Protocol = Protocol { path: "/v1/messages", results, reply };

fn results(request: &Value) -> Vec<(String, Told)> {
    items(&request["messages"])
        .flat_map(|message| items(&message["content"]))
        .filter_map(|block| {
            let text = match &block["content"] {
                Value::String(text) => text.clone(),
                parts => items(parts).filter_map(|part| part["text"].as_str()).collect(),
            };
            Some((
                block["tool_use_id"].as_str()?.to_owned(),
                Told { is_error: block["is_error"] == true, text },
            ))
        })
        .collect()
}

/// One streamed message: the call, or else a last word.
fn reply(request: &Value, turn: usize, call: Option<&Call>) -> String {
    let (block, delta, stop_reason) = match call {
        Some(call) => (
            json!({ "type": "tool_use", "id": call_id(turn), "name": call.tool, "input": {} }),
            json!({ "type": "input_json_delta", "partial_json": call.input.to_string() }),
            "tool_use",
        ),
        None => (
            json!({ "type": "text", "text": "" }),
            json!({ "type": "text_delta", "text": "Done." }),
            "end_turn",
        ),
    };
    let usage = json!({ "input_tokens": 1, "output_tokens": 1 });
    let message = json!({
        "type": "message", "id": format!("msg_{turn}"), "role": "assistant", "model": request["model"], "content": [],
        "usage": usage,
    });
    let events = [
        json!({ "type": "message_start", "message": message }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": stop_reason }, "usage": usage }),
        json!({ "type": "message_stop" }),
    ];
    named_events(&events)
}
