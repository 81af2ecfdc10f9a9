//! The dashboard: one embedded page, and the routes that feed it from the journals.
//!
//! The routes serve only that page, and may change in any release.

mod api;
mod guard;

use std::io::{self, Read};
use std::net::{Ipv4Addr, TcpListener};

use proofrun_engine::{Error, Misuse, Store};
use proofrun_receipt::Actor;
use serde_json::json;
use tiny_http::{Header, Method, Request, Response, Server};

use self::guard::Guard;

const MOST_BODY: u64 = 256 << 10;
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
    server: Server,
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
        Ok(Self {
            server: Server::from_listener(listener, None).map_err(io::Error::other)?,
            store,
            guard,
            actor,
        })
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
    pub fn serve(&self) {
        std::thread::scope(|scope| {
            for _ in 0..WORKERS {
                scope.spawn(|| self.server.incoming_requests().for_each(|request| self.respond(request)));
            }
        });
    }

    fn respond(&self, mut request: Request) {
        let failure =
            |status, message: String| (status, "application/json", json!({"error": message}).to_string());
        let (status, kind, body) = match self.guard.objection(&request) {
            Some(objection) => failure(403, objection.into()),
            None => match self.route(&mut request) {
                Ok(Some((kind, body))) => (200, kind, body),
                Ok(None) => failure(404, "there is no such page".into()),
                Err(error @ Error::Usage(_)) => failure(400, error.to_string()),
                Err(error) => failure(500, error.to_string()),
            },
        };
        let mut response = Response::from_string(body).with_status_code(status);
        for (name, value) in [
            ("Content-Type", format!("{kind}; charset=utf-8").as_str()),
            ("Content-Security-Policy", POLICY),
            ("X-Content-Type-Options", "nosniff"),
            ("Cache-Control", "no-store"),
        ] {
            Header::from_bytes(name, value).into_iter().for_each(|header| response.add_header(header));
        }
        let _ = request.respond(response);
    }

    /// The content type and the body. Ids need no decoding: a node's `/` travels as `~`.
    fn route(&self, request: &mut Request) -> Result<Option<(&'static str, String)>, Error> {
        let url = request.url().split('?').next().unwrap_or_default().to_owned();
        let path: Vec<_> = url.split('/').skip(1).collect();
        let number =
            |text: &str| text.parse::<u32>().map_err(|_| Misuse::Request("that is not a number".into()));
        let value = match (request.method(), &path[..]) {
            (Method::Get, [name]) => {
                return Ok(PAGE
                    .iter()
                    .find(|file| file.0 == *name)
                    .map(|(_, kind, text)| (*kind, (*text).to_owned())));
            }
            (Method::Get, ["api", "runs"]) => api::runs(&self.store),
            (Method::Get, ["api", "runs", run]) => api::run(&self.store.find(run)?)?,
            (Method::Get, ["api", "runs", run, "patch"]) => api::patch(&self.store.find(run)?)?,
            (Method::Get, ["api", "runs", run, "output", node, attempt, from]) => api::output(
                &self.store.find(run)?,
                &node.replace('~', "/"),
                number(attempt)?,
                from.parse().ok(),
            )?,
            (Method::Post, ["api", "runs", run, "answer"]) => {
                let reply = serde_json::from_reader(request.as_reader().take(MOST_BODY));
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
