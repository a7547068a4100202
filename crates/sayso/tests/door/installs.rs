//! A package installs from a registry on loopback once its host is allowed, and not before.

use serde_json::json;

use crate::mock::Mock;
use crate::site::Site;

const MAY_INSTALL: &str = "[[allow]]\nact = ['package.install']\n";

fn registry(site: &Site) -> Mock {
    Mock::serving(&site.top().join("registry"))
}

#[track_caller]
fn installs_once_allowed(site: &Site, registry: &Mock, command: &str) {
    site.policy(MAY_INSTALL);
    let refused = site.run(command);
    assert_ne!(refused.code, 0);
    refused.says(&format!("allow connect localhost:{}", registry.port));
    assert_eq!(registry.heard(), "");

    site.policy(&format!("{MAY_INSTALL}connect = ['localhost:{}']", registry.port));
    site.run(command).passed();
}

#[test]
fn pip_installs_from_an_allowed_registry() {
    let site = Site::new().unprivileged();
    let (registry, wheel) = (registry(&site), "greeter-1.0-py3-none-any.whl");
    for (name, text) in [
        ("greeter.py", "print('installed')\n"),
        ("greeter-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: greeter\nVersion: 1.0\n"),
        ("greeter-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"),
        ("greeter-1.0.dist-info/RECORD", ""),
        ("simple/greeter", &format!("<!DOCTYPE html><a href='/{wheel}'>{wheel}</a>")),
    ] {
        site.write(&format!("../../registry/{name}"), text);
    }
    site.sh(&format!("python3 -m venv .venv; cd ../../registry; python3 -m zipfile -c {wheel} greeter*"));
    let command = format!(".venv/bin/pip install --retries 0 --index-url {}/simple greeter", registry.url());
    installs_once_allowed(&site, &registry, &command);
    assert_eq!(site.sh(".venv/bin/python -m greeter"), "installed\n");
}

#[test]
fn npm_installs_from_an_allowed_registry() {
    let site = Site::new().with_node().unprivileged();
    let registry = registry(&site);
    let version = json!({ "name": "greeter", "version": "1.0.0", "dist": { "tarball": registry.url() + "/greeter.tgz" } });
    let versions =
        json!({ "name": "greeter", "dist-tags": { "latest": "1.0.0" }, "versions": { "1.0.0": version } });
    site.write("../../registry/greeter", versions.to_string());
    site.write("../../registry/package/package.json", version.to_string());
    site.write("../../registry/package/index.js", "console.log('installed')\n");
    site.sh("cd ../../registry; tar -czf greeter.tgz package");
    let command = format!("npm install --fetch-retries=0 --registry {} greeter", registry.url());
    installs_once_allowed(&site, &registry, &command);
    assert_eq!(site.sh("node -e \"require('greeter')\""), "installed\n");
}
