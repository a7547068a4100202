//! The OpenAPI document, from the table of routes.

use serde_json::{Map, Value, json};

use crate::routes::{ROUTES, Route, TOOL};

fn content(schema: &str) -> Value {
    match schema {
        "" | "Policy" => json!({ "text/plain": { "schema": { "type": "string" } } }),
        _ => {
            json!({ "application/json": { "schema": { "$ref": format!("#/components/schemas/{schema}") } } })
        }
    }
}

fn responses(gives: &str) -> Value {
    json!({
        "200": { "description": "Done", "content": content(gives) },
        "default": { "description": "Not done, with the cause", "content": content("Problem") },
    })
}

fn operation(route: &Route) -> Value {
    let parameter = |name: &str, place: &str| json!({ "name": name, "in": place, "required": place == "path", "schema": { "type": "string" } });
    let id = route.path.contains("{id}").then(|| parameter("id", "path"));
    let mut operation = json!({
        "summary": route.summary, "description": format!("The token's role must be at least `{}`.", route.role.as_str()),
        "parameters": Value::from_iter(id.into_iter().chain(route.query.iter().map(|name| parameter(name, "query")))),
        "responses": responses(route.gives),
    });
    if let Some((fields, (schema, limit @ 1..))) = operation.as_object_mut().zip(route.takes) {
        fields.insert("requestBody".to_owned(), json!({ "required": true, "description": format!("At most {limit} bytes."), "content": content(schema) }));
    }
    operation
}

pub fn document() -> serde_json::Result<Value> {
    let mut paths = Map::from_iter([
        (
            "/healthz".to_owned(),
            json!({ "get": { "summary": "Tell whether the database answers", "security": [], "responses": responses("Object") } }),
        ),
        (
            "/v1/sign-in".to_owned(),
            json!({ "post": {
            "summary": "Check a token", "security": [], "requestBody": { "required": true, "content": content("SignIn") }, "responses": responses("Identity"),
        } }),
        ),
    ]);
    for (path, summary) in [
        ("/mcp", "Speak MCP, with `decide` and the process tools"),
        ("/mcp/process", "Speak MCP, with the process tools alone"),
        (TOOL, "Call a process tool; the reply is its envelope"),
    ] {
        let tool = (path == TOOL).then(
            || json!({ "name": "tool", "in": "path", "required": true, "schema": { "type": "string" } }),
        );
        let body = json!({ "required": true, "content": content("Object") });
        let post = json!({ "summary": summary, "parameters": Value::from_iter(tool), "requestBody": body, "responses": responses("Object") });
        paths.insert(path.to_owned(), json!({ "post": post }));
    }
    for route in &ROUTES {
        if let Value::Object(methods) = paths.entry(route.path).or_insert(json!({})) {
            methods.insert(route.method.as_str().to_lowercase(), operation(route));
        }
    }
    let mut schemas: Map<String, Value> = serde_json::from_str(include_str!("../schemas.json"))?;
    schemas
        .insert("Request".to_owned(), serde_json::from_str(include_str!("../../../schemas/request.json"))?);
    schemas
        .insert("Verdict".to_owned(), serde_json::from_str(include_str!("../../../schemas/verdict.json"))?);
    Ok(json!({
        "openapi": "3.1.0", "info": { "title": "Sayso", "version": env!("CARGO_PKG_VERSION") }, "security": [{ "token": [] }], "paths": paths,
        "components": {
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
            "schemas": schemas,
        },
    }))
}
