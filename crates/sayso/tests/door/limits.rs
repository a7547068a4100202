//! Limits on memory, processes and programs, from `[limits]` and from a PBP policy.

use serde_json::{Value, json};

use crate::site::Site;
use crate::world::Ran;

/// Asks for a fixed amount of each, and touches none of the memory.
const GREEDY: &str = "import mmap, subprocess
try:
    mmap.mmap(-1, 1 << 30).close()
except OSError:
    print('no memory')
children = []
try:
    for _ in range(30):
        children.append(subprocess.Popen('cat', stdin=subprocess.PIPE))
except OSError:
    print('no process')
for child in children:
    child.communicate()
";

fn under_pbp(site: &Site, process: Value, recipe: &str) -> Ran {
    let files = json!({ "read": ["/usr", "/etc", site.world.project], "write": [site.world.project], "exec": ["/usr"] });
    let policy = json!({ "pbp": 1, "id": "test", "files": files, "network": "none", "process": process });
    site.write("../../pbp.json", policy.to_string());
    site.write("recipe.sh", recipe);
    site.sayso(&["run", "--policy", "../../pbp.json", "--", "make test"])
}

#[test]
fn a_limit_on_memory_holds_once_it_is_set() {
    let site = Site::new().unprivileged();
    assert_eq!(site.make_python(GREEDY).passed(), "");
    site.policy("[limits]\nmemory_mb = 512");
    assert_eq!(site.make_python(GREEDY).passed(), "no memory\n");
}

#[test]
fn a_limit_on_processes_is_held_or_said_not_to_be() {
    // The kernel exempts root, whatever id a namespace gives it.
    for (name, site) in [
        ("as it is", Site::new()),
        ("unprivileged", Site::new().unprivileged()),
        ("no namespaces", Site::new().without_namespaces()),
        ("mapped id", Site::new().outside_tmp()),
    ] {
        site.policy("[limits]\nprocesses = 15");
        let ran = site.make_python(GREEDY);
        let is_said = ran.stderr.contains("limit on processes is not held");
        assert_ne!(ran.stdout == "no process\n", is_said, "{name}: {}", ran.shown());
    }
}

#[test]
fn a_pbp_policys_process_limits_hold() {
    let process = json!({ "max_memory_mb": 512, "max_pids": 15 });
    let ran = under_pbp(
        &Site::new().unprivileged(),
        process,
        "grep -E 'processes|address' /proc/self/limits; grep NoNewPrivs /proc/self/status",
    );
    let words = ran.stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(
        words,
        "Max processes 15 15 processes Max address space 536870912 536870912 bytes NoNewPrivs: 1",
        "{}",
        ran.shown()
    );
}

#[test]
fn a_pbp_policy_runs_only_programs_under_its_exec_paths() {
    let (site, recipe) = (Site::new(), "cp /bin/echo own; /bin/echo listed; ./own unlisted");
    let ran = under_pbp(&site, json!({}), recipe);
    assert_eq!(ran.stdout, "listed\n", "{}", ran.shown());
    site.refused(&ran, "files.exec");
    assert_eq!(under_pbp(&Site::new().without_watch(), json!({}), recipe).stdout, "listed\n");
}
