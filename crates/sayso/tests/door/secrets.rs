//! Secret files are hidden and secret-looking variables withheld, until a row opens them.

use crate::files::both_homes;
use crate::site::Site;

/// What each secret of the world holds.
const SECRET: &str = "made-up";
const FOR_RUNNERS: &str = "[[allow]]\nread = ['.env']\nwhere = { by = 'project.run' }";

#[test]
fn a_recipe_reads_a_secret_only_once_its_row_is_added() {
    for site in both_homes() {
        for recipe in ["cat ~/.ssh/id_ed25519", "cat .env"] {
            let ran = site.make(recipe);
            assert_eq!(ran.stdout, "");
            site.allow(&site.refused(&ran, "secret"));
            assert!(site.make(recipe).passed().contains(SECRET));
        }
    }
}

#[test]
fn a_recipe_reads_another_project_only_once_its_row_is_added() {
    for site in both_homes() {
        let ran = site.make("cat ~/other/more.txt");
        assert_eq!(ran.stdout, "");
        site.allow(&site.refused(&ran, "read-outside"));
        assert_eq!(site.run("make test").passed(), "more\n");
    }
}

#[test]
fn a_secret_stays_one_under_another_name() {
    let site = Site::new();
    for recipe in ["ln -s .env a; cat a", "ln .env b; cat b", "cp .env c; cat c", "mv .env d; cat d"] {
        let ran = site.make(recipe);
        ran.says(".env");
        assert!(ran.code != 0 && ran.stdout.is_empty(), "{recipe}: {}", ran.shown());
    }
    assert!(site.read(".env").contains(SECRET));
}

#[test]
fn a_secret_looking_variable_is_withheld_unless_a_row_names_it() {
    let site = Site::new().with("DEPLOY_TOKEN", SECRET).with("DB_PASSWORD", SECRET).with("COLOUR", "green");
    assert_eq!(site.make("echo $DEPLOY_TOKEN/$DB_PASSWORD/$COLOUR").passed(), "//green\n");
    site.allow("allow env DEPLOY_TOKEN");
    assert_eq!(site.run("make test").passed(), "made-up//green\n");
}

#[test]
fn a_failure_names_the_withheld_variable_but_not_its_value() {
    let ran = Site::new().with("DEPLOY_TOKEN", SECRET).make("test -n \"$DEPLOY_TOKEN\"");
    ran.says("allow env DEPLOY_TOKEN");
    assert!(!ran.stderr.contains(SECRET));
}

#[test]
fn a_row_for_runners_opens_a_secret_to_them_alone() {
    let site = Site::new();
    site.policy(FOR_RUNNERS);
    assert_eq!(site.make("cat .env").passed(), "API_KEY=made-up\n");
    for command in ["cat .env", "make test; cat .env"] {
        let ran = site.run(command);
        assert_eq!((ran.code, ran.stdout.as_str()), (126, ""));
        ran.says("needs a person's answer");
    }
}

#[test]
fn a_search_beside_a_runner_does_not_share_its_row() {
    let site = Site::new();
    site.policy(FOR_RUNNERS);
    site.write("recipe.sh", "true");
    site.write("src/keys.py", "KEY = None\n");
    let ran = site.run("make test; grep -r KEY .");
    assert!(ran.stdout.contains("KEY = None") && !ran.shown().contains(SECRET), "{}", ran.shown());
}

#[test]
fn a_tracked_secret_stays_hidden_and_git_does_not_see_it_as_edited() {
    let site = Site::new();
    site.write("config/server.key", SECRET);
    // A new time makes git compare the content.
    site.sh("git add config; git commit -qm Key; touch -d 2001-01-01 config/server.key");
    assert_eq!(site.make("git status --porcelain config; git diff config").passed(), "");
    let ran = site.make("cat config/server.key");
    site.refused(&ran, "secret");
    assert_eq!(ran.stdout, "");
    site.run("git commit -qam Everything").passed();
    assert_eq!(site.sh("git show HEAD:config/server.key"), SECRET);
}

#[test]
fn a_try_at_a_file_that_the_account_cannot_open_is_no_question() {
    let site = Site::new().unprivileged();
    site.write("job.sh", "[ -r /etc/shadow ] || { true < /etc/shadow; } 2>/dev/null || echo closed");
    assert_eq!(site.run("bash job.sh").passed(), "closed\n");
}
