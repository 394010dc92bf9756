//! A static host on loopback that keeps the site under a sub-path, as a course would.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::thread;

use tiny_http::{Header, Response, ResponseBox};

const SUB_PATH: &str = "/courses/kubernetes/lab/";

/// A path from the top of the checkout.
pub fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// What a server is to serve. Names are relative to its [`url`](Server::url).
#[derive(Default)]
pub struct Site {
    files: BTreeMap<String, Vec<u8>>,
    folders: Vec<(String, PathBuf)>,
    headers: Vec<(String, String)>,
}

impl Site {
    pub fn file(mut self, name: &str, contents: impl Into<Vec<u8>>) -> Site {
        self.files.insert(name.to_owned(), contents.into());
        self
    }

    /// `prefix` is empty, or ends in a slash.
    pub fn folder(mut self, prefix: &str, folder: PathBuf) -> Site {
        self.folders.push((prefix.to_owned(), folder));
        self
    }

    /// Serves `dist/` under the prefix.
    pub fn setpoint(self, prefix: &str) -> Site {
        let dist = in_checkout("dist");
        assert!(dist.join("index.html").is_file(), "there is no site: run `cargo xtask dist`");
        self.folder(prefix, dist)
    }

    /// Goes with every file.
    pub fn header(mut self, name: &str, value: &str) -> Site {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn serve(self) -> Server {
        let http = Arc::new(tiny_http::Server::http("127.0.0.1:0").expect("a free port"));
        let listener = Arc::clone(&http);
        thread::spawn(move || {
            for request in listener.incoming_requests() {
                let response = self.answer(request.url());
                // The browser may have left already.
                request.respond(response.unwrap_or_else(|| Response::empty(404).boxed())).ok();
            }
        });
        Server { http }
    }

    fn answer(&self, url: &str) -> Option<ResponseBox> {
        if url == "/favicon.ico" {
            return Some(Response::empty(204).boxed());
        }
        let mut name = url.split('?').next()?.strip_prefix(SUB_PATH)?.to_owned();
        if name.is_empty() || name.ends_with('/') {
            name += "index.html";
        }
        let media_type = match name.rsplit('.').next()? {
            "css" => "text/css",
            "html" => "text/html; charset=utf-8",
            "js" => "text/javascript",
            "svg" => "image/svg+xml",
            "wasm" => "application/wasm",
            "xml" => "application/xml",
            _ => "application/octet-stream",
        };
        let mut response = Response::from_data(self.contents(&name)?);
        response.add_header(Header::from_bytes("Content-Type", media_type).ok()?);
        for (name, value) in &self.headers {
            response.add_header(Header::from_bytes(name.as_str(), value.as_str()).ok()?);
        }
        Some(response.boxed())
    }

    fn contents(&self, name: &str) -> Option<Vec<u8>> {
        let on_disk = |(prefix, folder): &(String, PathBuf)| {
            let path = Path::new(name.strip_prefix(prefix)?);
            let is_inside = path.components().all(|part| matches!(part, Component::Normal(_)));
            is_inside.then(|| fs::read(folder.join(path)).ok())?
        };
        self.files.get(name).cloned().or_else(|| self.folders.iter().find_map(on_disk))
    }
}

/// Serves until it is dropped.
pub struct Server {
    http: Arc<tiny_http::Server>,
}

impl Server {
    /// Serves `dist/`.
    pub fn start() -> Server {
        Site::default().setpoint("").serve()
    }

    pub fn origin(&self) -> String {
        format!("http://{}", self.http.server_addr())
    }

    /// The site's address, which ends in a slash.
    pub fn url(&self) -> String {
        self.origin() + SUB_PATH
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.http.unblock();
    }
}
