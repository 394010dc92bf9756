//! A static file server on loopback. It serves the site under a sub-path, as a course's host would.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

const SUB_PATH: &str = "/courses/kubernetes/lab/";

/// Resolves a path relative to the top of the checkout.
pub fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The files for a server to serve. Names are relative to its [`url`](TestServer::url).
#[derive(Default)]
pub struct Site {
    files: BTreeMap<String, Vec<u8>>,
    folders: Vec<(String, PathBuf)>,
    /// Extra response headers, each ending in CRLF.
    headers: String,
    /// Files whose names hold this text are answered with 503.
    failing: Arc<Mutex<Option<String>>>,
}

impl Site {
    pub fn file(mut self, name: &str, contents: impl Into<Vec<u8>>) -> Site {
        self.files.insert(name.to_owned(), contents.into());
        self
    }

    /// Serves a folder under `prefix`, which is empty or ends in a slash.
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

    /// Adds a header to every response.
    pub fn header(mut self, name: &str, value: &str) -> Site {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }

    /// Starts the server. Each connection gets its own thread and serves one request, so that none
    /// waits behind an idle one.
    pub fn serve(self) -> TestServer {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
        let address = listener.local_addr().expect("its address");
        let site = Arc::new(self);
        let is_dropped = Arc::new(AtomicBool::new(false));
        let server = TestServer {
            address,
            is_dropped: Arc::clone(&is_dropped),
            failing: Arc::clone(&site.failing),
        };
        thread::spawn(move || {
            let is_wanted = |_: &TcpStream| !is_dropped.load(Ordering::SeqCst);
            for stream in listener.incoming().flatten().take_while(is_wanted) {
                let site = Arc::clone(&site);
                // Errors are ignored, since the browser may have closed the connection.
                thread::spawn(move || site.respond(&stream).ok());
            }
        });
        server
    }

    fn respond(&self, mut stream: &TcpStream) -> io::Result<()> {
        let lines = BufReader::new(stream).lines().map_while(Result::ok);
        let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        let Some(url) = request.first().and_then(|line| line.split(' ').nth(1)) else {
            return Ok(());
        };
        let is_failing =
            self.failing.lock().expect("a lock").as_ref().is_some_and(|part| url.contains(part));
        let (status, media_type, body) = match self.find(url) {
            _ if is_failing => ("503 Service Unavailable", "text/plain", Vec::new()),
            Some((media_type, body)) => ("200 OK", media_type, body),
            None if url == "/favicon.ico" => ("204 No Content", "text/plain", Vec::new()),
            None => ("404 Not Found", "text/plain", Vec::new()),
        };
        let sizes = format!("Content-Length: {}\r\nConnection: close", body.len());
        let head = format!("HTTP/1.1 {status}\r\nContent-Type: {media_type}\r\n{sizes}\r\n");
        stream.write_all((head + &self.headers + "\r\n").as_bytes())?;
        stream.write_all(&body)
    }

    fn find(&self, url: &str) -> Option<(&'static str, Vec<u8>)> {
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
        Some((media_type, self.contents(&name)?))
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

/// A running server, which stops when it is dropped.
pub struct TestServer {
    address: SocketAddr,
    is_dropped: Arc<AtomicBool>,
    failing: Arc<Mutex<Option<String>>>,
}

impl TestServer {
    /// Serves `dist/`.
    pub fn start() -> TestServer {
        Site::default().setpoint("").serve()
    }

    /// Makes requests fail with 503 if their URL contains `part`. `None` lets all succeed again.
    pub fn fail(&self, part: Option<&str>) {
        *self.failing.lock().expect("a lock") = part.map(String::from);
    }

    pub fn origin(&self) -> String {
        format!("http://{}", self.address)
    }

    /// The site's address, which ends in a slash.
    pub fn url(&self) -> String {
        self.origin() + SUB_PATH
    }
}

impl Drop for TestServer {
    fn drop(&mut self) {
        self.is_dropped.store(true, Ordering::SeqCst);
        // Wake the listener thread, so that it sees the flag and exits.
        TcpStream::connect(self.address).ok();
    }
}
