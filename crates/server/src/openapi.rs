//! The OpenAPI document, from the table of routes.

use serde_json::{Map, Value, json};

use crate::routes::{ROUTES, Route, TOOL};

fn content(schema: &str) -> Value {
    match schema {
        "Text" => json!({ "text/plain": { "schema": { "type": "string" } } }),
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

fn parameter(name: &str, place: &str) -> Value {
    json!({ "name": name, "in": place, "required": place == "path", "schema": { "type": "string" } })
}

fn operation(route: &Route) -> Value {
    let id = route.path.contains("{id}").then(|| parameter("id", "path"));
    let query = route.query.iter().map(|name| parameter(name, "query"));
    let mut operation = json!({
        "summary": route.summary,
        "description": format!("The token's role must be at least `{}`.", route.role.as_str()),
        "parameters": Value::from_iter(id.into_iter().chain(query)),
        "responses": responses(route.gives),
    });
    if let Some((fields, (schema, limit))) = operation.as_object_mut().zip(route.takes) {
        let description = format!("At most {limit} bytes.");
        let body = json!({ "required": true, "description": description, "content": content(schema) });
        fields.insert("requestBody".to_owned(), body);
    }
    operation
}

/// Those of the routes that are not in the table.
fn other_paths() -> Map<String, Value> {
    let body = |schema| json!({ "required": true, "content": content(schema) });
    let health = json!({ "get": {
        "summary": "Tell whether the database answers", "security": [], "responses": responses("Object"),
    } });
    let sign_in = json!({ "post": {
        "summary": "Check a token", "security": [], "requestBody": body("SignIn"),
        "responses": responses("Identity"),
    } });
    let tools = |summary: &str, parameters: &[Value]| {
        json!({ "post": {
            "summary": summary, "parameters": parameters, "requestBody": body("Object"),
            "responses": responses("Object"),
        } })
    };
    let paths = [
        ("/healthz", health),
        ("/v1/sign-in", sign_in),
        ("/mcp", tools("Speak MCP, with `decide` and the process tools", &[])),
        ("/mcp/process", tools("Speak MCP, with the process tools alone", &[])),
        (TOOL, tools("Call a process tool; the reply is its envelope", &[parameter("tool", "path")])),
    ];
    paths.into_iter().map(|(path, methods)| (path.to_owned(), methods)).collect()
}

pub fn document() -> serde_json::Result<Value> {
    let mut paths = other_paths();
    for route in &ROUTES {
        if let Value::Object(methods) = paths.entry(route.path).or_insert(json!({})) {
            methods.insert(route.method.name().to_owned(), operation(route));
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
