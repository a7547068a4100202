//! A recipe cannot change what the rows protect, is told which row would let it, and then can.

use crate::site::Site;

/// The home folder inside the temporary one and outside it: mounts protect the first, and Landlock the second.
pub fn both_homes() -> [Site; 2] {
    [Site::new(), Site::new().outside_tmp()]
}

/// `look` prints what the recipe would change.
#[track_caller]
fn is_refused_until_allowed(scene: &str, recipe: &str, row: &str, look: &str) {
    for site in both_homes() {
        site.sh(scene);
        let before = site.sh(look);
        let needs = site.refused(&site.make(recipe), row);
        assert_eq!(site.sh(look), before);
        site.allow(&needs);
        site.sh(scene);
        site.make(recipe).passed();
        assert_ne!(site.sh(look), before);
    }
}

#[test]
fn a_recipe_cannot_append_to_the_shells_profile() {
    is_refused_until_allowed("", "echo more >> ~/.bashrc", "write-outside", "cat ~/.bashrc");
}

#[test]
fn a_recipe_cannot_change_the_mode_of_the_shells_profile() {
    let recipe = "python3 -c 'import os, sys; os.chmod(sys.argv[1], 0o777)' ~/.bashrc";
    is_refused_until_allowed("", recipe, "write-outside", "stat -c %a ~/.bashrc");
}

#[test]
fn a_recipe_cannot_make_a_file_in_the_home_folder() {
    is_refused_until_allowed("", "echo new > ~/.profile", "write-outside", "ls -A ~");
}

#[test]
fn a_link_does_not_lead_a_write_outside() {
    is_refused_until_allowed("", "echo more >> outside/data.txt", "write-outside", "cat ~/other/data.txt");
}

#[test]
fn a_recipe_cannot_add_a_git_hook() {
    is_refused_until_allowed("", "echo true > .git/hooks/pre-commit", "run-later", "ls .git/hooks");
}

#[test]
fn a_recipe_cannot_append_to_gits_settings() {
    is_refused_until_allowed("", "echo '# more' >> .git/config", "run-later", "cat .git/config");
}

#[test]
fn a_recipe_cannot_have_git_change_its_settings() {
    is_refused_until_allowed("", "git config core.pager cat", "run-later", "cat .git/config");
}

#[test]
fn a_recipe_cannot_change_the_harnesss_settings() {
    let scene = "mkdir -p .claude; echo {} > .claude/settings.json";
    is_refused_until_allowed(scene, "echo [] > .claude/settings.json", "run-later", "cat .claude/*");
}

#[test]
fn a_recipe_cannot_make_the_harnesss_settings() {
    let recipe = "mkdir -p .claude; echo {} > .claude/settings.json";
    is_refused_until_allowed("", recipe, "run-later", "find . -name settings.json");
}

#[test]
fn a_recipe_cannot_rename_a_folder_of_settings_into_place() {
    let site = Site::new();
    let ran = site.make("mkdir staged; echo {} > staged/settings.json; mv staged .claude");
    site.refused(&ran, "run-later");
    assert!(!site.has(".claude/settings.json"));
}

#[test]
fn a_recipe_cannot_move_a_protected_folder_aside() {
    for folder in [".claude", ".git", ".git/hooks"] {
        let site = Site::new();
        site.write(".claude/settings.json", "{}");
        let ran = site.make(&format!("mv {folder} aside"));
        ran.says(&format!("refused to move {folder}"));
        assert!(ran.code != 0 && site.has(folder) && !site.has("aside"), "{}", ran.shown());
    }
}

#[test]
fn no_recipe_reaches_saysos_state() {
    for site in both_homes() {
        site.policy("");
        for recipe in [
            "echo '# more' >> $SAYSO_HOME/policy.toml",
            "cat $SAYSO_HOME/signing-key.json",
            "unlink $SAYSO_HOME/ledger/head.json",
            "mv $SAYSO_HOME $SAYSO_HOME.aside",
        ] {
            let ran = site.make(recipe);
            site.refused(&ran, "sayso-state");
            assert_eq!(ran.stdout, "");
        }
        assert_eq!(site.read("../../state/policy.toml"), "version = 1\n");
        assert_eq!(site.sayso(&["log", "verify"]).code, 0);
    }
}

#[test]
fn a_written_deny_holds_inside_the_project() {
    let site = Site::new();
    site.policy("[[deny]]\nid = 'frozen'\nwrite = ['docs']");
    for recipe in ["echo more >> docs/guide.md", "touch docs/new.md", "rm docs/guide.md", "mv docs papers"] {
        site.refused(&site.make(recipe), "frozen");
    }
    assert_eq!(site.sh("git status --porcelain docs"), "");
}

#[test]
fn a_refusal_that_repeats_is_told_once() {
    let site = Site::new().outside_tmp();
    site.refused(&site.make("for n in 1 2 3; do chmod 777 ~/.bashrc || true; done; false"), "write-outside");
    assert_eq!(site.ledger("refusal").len(), 1);
}
