//! A static host on loopback that keeps the site under a sub-path, as a course would.

use std::fs;
use std::path::{Component, Path};
use std::sync::Arc;
use std::thread;

use tiny_http::{Header, Response, ResponseBox};

const SUB_PATH: &str = "/courses/kubernetes/lab/";

/// Serves `dist/` until it is dropped.
pub struct Server {
    http: Arc<tiny_http::Server>,
}

impl Server {
    pub fn start() -> Server {
        let site = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../dist");
        assert!(site.join("index.html").is_file(), "there is no site: run `cargo xtask dist`");
        let http = Arc::new(tiny_http::Server::http("127.0.0.1:0").expect("a free port"));
        let listener = Arc::clone(&http);
        thread::spawn(move || {
            for request in listener.incoming_requests() {
                let response = file(&site, request.url());
                // The browser may have left already.
                request.respond(response.unwrap_or_else(|| Response::empty(404).boxed())).ok();
            }
        });
        Server { http }
    }

    /// The site's address, which ends in a slash.
    pub fn url(&self) -> String {
        format!("http://{}{SUB_PATH}", self.http.server_addr())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.http.unblock();
    }
}

fn file(site: &Path, url: &str) -> Option<ResponseBox> {
    let name = url.split('?').next()?.strip_prefix(SUB_PATH)?;
    let name = Path::new(if name.is_empty() { "index.html" } else { name });
    if !name.components().all(|part| matches!(part, Component::Normal(_))) {
        return None;
    }
    let media_type = match name.extension()?.to_str()? {
        "css" => "text/css",
        "html" => "text/html; charset=utf-8",
        "js" => "text/javascript",
        "svg" => "image/svg+xml",
        "wasm" => "application/wasm",
        _ => "application/octet-stream",
    };
    let header = Header::from_bytes("Content-Type", media_type).ok()?;
    Some(Response::from_data(fs::read(site.join(name)).ok()?).with_header(header).boxed())
}
