//! The web page's files. They hold no data, so they are served to anyone: they are the sign-in form.

use axum::Router;
use axum::http::header;
use axum::routing::get;

const FILES: [(&str, &str, &str); 1] =
    [("/", "text/html; charset=utf-8", include_str!("../page/index.html"))];

pub fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES.into_iter().fold(Router::new(), |router, (path, kind, text)| {
        router.route(path, get(async move || ([(header::CONTENT_TYPE, kind)], text)))
    })
}
