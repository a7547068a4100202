//! The web page's files. They hold no data, so they are served to anyone: they are the sign-in form.

use axum::Router;
use axum::http::header;
use axum::routing::get;

const SCRIPT: &str = "text/javascript; charset=utf-8";
const STYLE: &str = "text/css; charset=utf-8";
const IMAGE: &str = "image/svg+xml";

macro_rules! embedded {
    ($name:literal, $kind:expr) => {
        (concat!("/page/", $name), $kind, include_str!(concat!("../page/", $name)))
    };
}

/// Each file's path, type and text.
const FILES: &[(&str, &str, &str)] = &[
    ("/", "text/html; charset=utf-8", include_str!("../page/index.html")),
    embedded!("action.js", SCRIPT),
    embedded!("api.js", SCRIPT),
    embedded!("bars.js", SCRIPT),
    embedded!("base.css", STYLE),
    embedded!("card.js", SCRIPT),
    embedded!("chart.js", SCRIPT),
    embedded!("dom.js", SCRIPT),
    embedded!("form.js", SCRIPT),
    embedded!("frame.js", SCRIPT),
    embedded!("icon.svg", IMAGE),
    embedded!("inbox.css", STYLE),
    embedded!("inbox.js", SCRIPT),
    embedded!("keys.js", SCRIPT),
    embedded!("layers.js", SCRIPT),
    embedded!("ledger.js", SCRIPT),
    embedded!("main.js", SCRIPT),
    embedded!("map.js", SCRIPT),
    embedded!("matter.js", SCRIPT),
    embedded!("parts.js", SCRIPT),
    embedded!("policy.js", SCRIPT),
    embedded!("poll.js", SCRIPT),
    embedded!("processes.css", STYLE),
    embedded!("processes.js", SCRIPT),
    embedded!("reports.css", STYLE),
    embedded!("sign-in.js", SCRIPT),
    embedded!("skills.js", SCRIPT),
    embedded!("step.js", SCRIPT),
    embedded!("text.js", SCRIPT),
];

pub fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES.iter().fold(Router::new(), |router, &(path, kind, text)| {
        router.route(path, get(async move || ([(header::CONTENT_TYPE, kind)], text)))
    })
}
