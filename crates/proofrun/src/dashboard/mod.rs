//! The dashboard: one embedded page, and the routes that feed it from the journals.
//!
//! The routes serve only that page, and may change in any release.

mod api;
mod guard;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use proofrun_engine::{Error, Misuse, Store};
use proofrun_receipt::Actor;
use serde_json::json;

use self::guard::Guard;

const MOST_BODY: usize = 256 << 10;
const WORKERS: usize = 4;
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; \
                      base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const PAGE: &[(&str, &str, &str)] = &[
    ("", "text/html", include_str!("../../page/index.html")),
    ("style.css", "text/css", include_str!("../../page/style.css")),
    ("app.js", "text/javascript", include_str!("../../page/app.js")),
    ("change.js", "text/javascript", include_str!("../../page/change.js")),
    ("dom.js", "text/javascript", include_str!("../../page/dom.js")),
    ("graph.js", "text/javascript", include_str!("../../page/graph.js")),
    ("list.js", "text/javascript", include_str!("../../page/list.js")),
    ("output.js", "text/javascript", include_str!("../../page/output.js")),
    ("run.js", "text/javascript", include_str!("../../page/run.js")),
];

pub struct Dashboard {
    listener: TcpListener,
    store: Store,
    guard: Guard,
    /// Who started it, and so who gives its answers.
    actor: Actor,
}

impl Dashboard {
    /// Listens on loopback. One that an agent started has no token, and so takes no answer.
    pub fn bind(store: Store, port: u16, actor: Actor) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let guard = Guard::new(listener.local_addr()?.port(), actor != Actor::Agent)?;
        Ok(Self { listener, store, guard, actor })
    }

    /// The address to open. The token is in its fragment, which a browser sends to nobody.
    pub fn url(&self, run: Option<&str>) -> String {
        let parts = [
            run.map(|id| format!("run={id}")),
            self.guard.token.as_ref().map(|token| format!("token={token}")),
        ];
        let fragment = parts.into_iter().flatten().collect::<Vec<_>>().join("&");
        format!("http://127.0.0.1:{}/#{fragment}", self.guard.port).trim_end_matches('#').to_owned()
    }

    /// Answers requests until the process ends.
    pub fn serve(self) -> io::Result<()> {
        let listener = self.listener.try_clone()?;
        listener.set_nonblocking(true)?;
        let dashboard = Arc::new(self);
        let answer = move |request: Parts, body: Bytes| async move {
            let response = tokio::task::spawn_blocking(move || dashboard.respond(&request, &body)).await;
            response.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
        };
        let routes = Router::new().fallback(answer).layer(DefaultBodyLimit::max(MOST_BODY));
        let runtime = tokio::runtime::Builder::new_current_thread()
            .max_blocking_threads(WORKERS)
            .enable_all()
            .build()?;
        runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await })
    }

    fn respond(&self, request: &Parts, body: &[u8]) -> Response {
        let failure =
            |status, message: String| (status, "application/json", json!({"error": message}).to_string());
        let (status, kind, body) = match self.guard.objection(request) {
            Some(objection) => failure(StatusCode::FORBIDDEN, objection.into()),
            None => match self.route(request, body) {
                Ok(Some((kind, body))) => (StatusCode::OK, kind, body),
                Ok(None) => failure(StatusCode::NOT_FOUND, "there is no such page".into()),
                Err(error @ Error::Usage(_)) => failure(StatusCode::BAD_REQUEST, error.to_string()),
                Err(error) => failure(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()),
            },
        };
        let kind = format!("{kind}; charset=utf-8");
        let headers = [
            ("content-type", kind.as_str()),
            ("content-security-policy", POLICY),
            ("x-content-type-options", "nosniff"),
            ("cache-control", "no-store"),
        ];
        (status, headers, body).into_response()
    }

    /// The content type and the body. Ids need no decoding: a node's `/` travels as `~`.
    fn route(&self, request: &Parts, body: &[u8]) -> Result<Option<(&'static str, String)>, Error> {
        let path: Vec<_> = request.uri.path().split('/').skip(1).collect();
        let number =
            |text: &str| text.parse::<u32>().map_err(|_| Misuse::Request("that is not a number".into()));
        let value = match (&request.method, &path[..]) {
            (&Method::GET, [name]) => {
                return Ok(PAGE
                    .iter()
                    .find(|file| file.0 == *name)
                    .map(|(_, kind, text)| (*kind, (*text).to_owned())));
            }
            (&Method::GET, ["api", "runs"]) => api::runs(&self.store),
            (&Method::GET, ["api", "runs", run]) => api::run(&self.store.find(run)?)?,
            (&Method::GET, ["api", "runs", run, "patch"]) => api::patch(&self.store.find(run)?)?,
            (&Method::GET, ["api", "runs", run, "output", node, attempt, from]) => api::output(
                &self.store.find(run)?,
                &node.replace('~', "/"),
                number(attempt)?,
                from.parse().ok(),
            )?,
            (&Method::POST, ["api", "runs", run, "answer"]) => {
                let reply = serde_json::from_slice(body);
                api::answer(
                    &self.store.find(run)?,
                    reply.map_err(|error| Misuse::Request(error.to_string()))?,
                    self.actor,
                )?
            }
            _ => return Ok(None),
        };
        Ok(Some(("application/json", value.to_string())))
    }
}
