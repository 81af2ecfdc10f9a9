//! Who may ask. Host keeps out a name that was rebound to loopback, Origin keeps out other pages,
//! and the token, which no route ever serves, keeps out other programs on this machine.

use std::io;

use axum::http::Method;
use axum::http::request::Parts;
use proofrun_receipt::digest;

pub(crate) struct Guard {
    pub port: u16,
    pub token: Option<String>,
}

impl Guard {
    pub fn new(port: u16, may_answer: bool) -> io::Result<Self> {
        let random = || getrandom::u64().map_err(io::Error::other);
        let token = format!("{:016x}{:016x}", random()?, random()?);
        Ok(Self { port, token: may_answer.then_some(token) })
    }

    pub fn objection(&self, request: &Parts) -> Option<&'static str> {
        let header = |name| request.headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()));
        // Any port will do, so that a forwarded one works.
        let name = |host: &'_ str| host.rsplit_once(':').map_or(host, |(name, _)| name).to_owned();
        let Some(host) =
            header("Host").filter(|host| ["127.0.0.1", "localhost"].contains(&name(host).as_str()))
        else {
            return Some("the dashboard answers only as 127.0.0.1 or localhost");
        };
        if header("Origin").is_some_and(|origin| origin.strip_prefix("http://") != Some(&host)) {
            return Some("the dashboard answers only its own page");
        }
        // Digests are compared first, so that the time taken says nothing of the token.
        let given = header("X-Proofrun-Token").zip(self.token.as_deref());
        let known = given.is_some_and(|(given, token)| digest(&*given) == digest(token) && given == token);
        (request.method != Method::GET && !known)
            .then_some("to answer, open the address that `proofrun serve` printed in your own terminal")
    }
}
