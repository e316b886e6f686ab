//! `sprag serve` over HTTP. The page itself is tested in `tests/browser`.

mod access;
mod board;
mod memory;

use std::io::{BufRead, BufReader};
use std::process::Child;

use serde_json::Value;
use ureq::http::{HeaderMap, Request};

use crate::env::{SPRAG, TestEnv};

/// A server on a free loopback port, which ends when this is dropped.
pub struct Served {
    child: Child,
    /// With the token and a closing slash; empty if there is no board.
    board: String,
    base: String,
    key: String,
}

#[derive(Debug)]
struct Reply {
    status: u16,
    headers: HeaderMap,
    text: String,
}

impl Served {
    pub fn start(env: &TestEnv) -> Self {
        Self::with_flags(env, &[])
    }

    fn with_flags(env: &TestEnv, flags: &[&str]) -> Self {
        let args = [&["--json", "serve", "--port", "0"], flags].concat();
        let mut child = env.command(SPRAG, &args).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let said: Value = serde_json::from_str(&line).unwrap();
        let text = |key: &str| said[key].as_str().unwrap_or_default().to_owned();
        Self { child, board: text("url"), base: text("memory_url"), key: text("memory_key") }
    }

    #[track_caller]
    pub fn read(&self, route: &str) -> Value {
        get(&format!("{}api/{route}", self.board), &[]).json(200)
    }

    /// Does something that must succeed.
    #[track_caller]
    pub fn perform(&self, action: Value) {
        self.act(action).json(200);
    }

    /// Whether it was done.
    pub fn attempt(&self, action: Value) -> bool {
        self.act(action).status == 200
    }

    fn act(&self, action: Value) -> Reply {
        post(&format!("{}api/actions", self.board), &[], &action.to_string())
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Reply {
    #[track_caller]
    fn json(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        serde_json::from_str(&self.text).unwrap()
    }

    #[track_caller]
    fn fails(&self, status: u16, code: &str) {
        assert_eq!(self.json(status)["error"]["code"], code, "{}", self.text);
    }
}

fn get(url: &str, headers: &[(&str, &str)]) -> Reply {
    send("GET", url, headers, "")
}

fn post(url: &str, headers: &[(&str, &str)], body: &str) -> Reply {
    send("POST", url, &[&[("Content-Type", "application/json")], headers].concat(), body)
}

fn send(method: &str, url: &str, headers: &[(&str, &str)], body: &str) -> Reply {
    let request = Request::builder().method(method).uri(url);
    let request =
        headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
    let settings = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
    let agent = settings.build().new_agent();
    let response = match method {
        "GET" => agent.run(request.body(()).unwrap()),
        _ => agent.run(request.body(body).unwrap()),
    };
    let (head, mut body) = response.unwrap().into_parts();
    Reply {
        status: head.status.as_u16(),
        headers: head.headers,
        text: body.read_to_string().unwrap(),
    }
}
