//! Loads a page in the Chromium or Chrome that `PYSTATS_BROWSER` names.

use std::process::Command;

use serde_json::Value;

use crate::support::Scratch;

/// What `script` returns, given the `page` and its `view` in a frame of this width.
pub fn ask(page: &str, width: u32, script: &str) -> Value {
    let scratch = Scratch::new();
    scratch.write("page.html", page);
    // The page's own policy allows no script from outside, so the questions come from a frame around it.
    let outer = format!(
        r#"<!DOCTYPE html><iframe src="page.html" width="{width}" height="800"></iframe><pre></pre><script>
        onload = () => {{
          const view = frames[0], page = view.document;
          document.querySelector('pre').textContent = JSON.stringify((() => {{ {script} }})());
        }};</script>"#
    );
    let output = Command::new(std::env::var_os("PYSTATS_BROWSER").unwrap())
        .args(["--headless", "--no-sandbox", "--allow-file-access-from-files", "--dump-dom"])
        .args(["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"])
        .arg(format!("--user-data-dir={}", scratch.path("profile")))
        .arg(format!("file://{}", scratch.write("outer.html", outer)))
        .output()
        .unwrap();
    let dom = String::from_utf8(output.stdout).unwrap();
    let answer = dom.split_once("<pre>").and_then(|(_, rest)| rest.split_once("</pre>"));
    let answer = answer.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr))).0;
    serde_json::from_str(answer).unwrap()
}
