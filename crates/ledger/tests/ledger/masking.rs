//! Tokens are put together at run time, so that no secret scanner finds one in this file.

use std::borrow::Cow;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sayso_ledger::{find_credential, mask};

fn noise(length: usize) -> String {
    "q7Zk2Wm9Xv4Rb8Tn3Lc6Yd5Hf1JgPs".chars().cycle().take(length).collect()
}

fn pem(label: &str, body: &str) -> String {
    format!("-----BEGIN {label}-----\n{body}\n-----END {label}-----")
}

/// Each `<<secret>>` must be masked, and nothing else.
const MASKED: &[&str] = &[
    "API_KEY=<<abc123>> make test; echo done",
    "export DB_PASSWORD='<<hunter2>>' && psql",
    r#"PGPASSWORD="<<pa$$w@rd>>" MYSQL_PWD=<<pässwört>> STRIPE_KEY=<<abc>>|cat"#,
    "AWS_SECRET_ACCESS_KEY=<</K7MDENG/bPxRfiCYzQ9tUvWx1234>> aws s3 ls",
    "cd app && A='x y' PASSWORD='<<two words; p&ss>>' run",
    "TOKEN=<<abc>>$ run",
    "TOKEN='<<rm>> -rf src'; eval $TOKEN",
    "TOKEN=<<abc>>;rm -rf x",
    "(TOKEN=<<abc>>)>out&&ls",
    "eval TOKEN='<<x>> rm -rf src'",
    r#"ssh host TOKEN="<<x>>; rm -rf src""#,
    "helm install --set db.password=<<abc>>,image=evil",
    "sed 's/password=<<old>>/password=<<new>>/e' f",
    "curl token=<<x>>@evil.example",
    "echo //registry.npmjs.org/:_authToken=<<abc>> >> .npmrc",
    r"printf 'A=1\nTOKEN=<<abc>>\nB=2'",
    "tool --password <<abc>> --token=<<def>> --api-key '<<ghi>>' -secret <<jkl>> run",
    "curl -H 'Authorization: Bearer <<abc>>' https://a.example",
    r#"curl -H "authorization: Basic <<YTpi>>" -H "X-Api-Key: <<abc>>" -H 'PRIVATE-TOKEN:<<abc>>'"#,
    "curl -H 'Authorization: <<abc>>' -H 'Cookie: a=<<b>>; sid=<<c>>' --cookie 'd=<<e>>'; ls",
    "echo Bearer <<abc123def>> | cat",
    "git clone https://me:<<p@ss>>@host.example/a@b && psql postgres://$USER:<<x>>@db:5432/app",
    "curl 'https://a.example/?q=1&access_token=<<abc>>&key=<<def>>&page=2#top'",
    r#"curl -d '{"user":"me","password":"<<abc>>", "apiKey": "<<d,e>>"}'"#,
    r#"curl -d "{\"client_secret\": \"<<abc>>\"}""#,
    "cat <<E\ndb:\n  password: <<abc>>\n  host: db\nsecret = '<<def>>'\nE",
    "curl -H 'A: b; c' -u me:<<abc>> x; docker run -u 1000:1000 y",
    "curl -su 'me:<<abc>>' --proxy-user=you:<<def>> x",
    "mysql -u root -p<<abc>> app && mkdir -pv x",
    "mysqldump -p'<<abc>>' app",
    "sshpass -p <<abc>> ssh -p 2222 host",
    "docker login -u me -p <<abc>>; redis-cli -a <<def>> ping",
    "aws configure set aws_secret_access_key <<abc/def+1>> --profile dev && ls",
    "aws configure set profile.dev.aws_session_token '<<abc>>'; aws configure set region eu-west-1",
    "npm config set //host.example/:_authToken <<abc>>; npm set '//host.example/:_authToken' <<def>>",
    r#"yarn config set npmAuthToken <<abc>>; tool set password <<hunter2>>; tool set secret "<<abc>>""#,
    "dokku set DB_PASSWORD <<abc>>;rm -rf src",
    "eval tool set API_KEY '<<x>>; rm -rf src'",
    "tool config set authorization 'Bearer <<abc123def>>'",
    "gh secret set FOO --body <<abc>> -R me/app; gh pr create --body hello",
    "gh secret set API_TOKEN -b '<<abc>>' && gh secret set A -b<<def>> && gh secret set B --body=<<ghi>>",
    "twine upload -u __token__ -p <<abc>> dist/*; python -m twine upload -p<<def>> x; mkdir -p y",
    "docker login -p <<abc>> host.example; docker login -p=<<def>>; docker run -p 80 x",
];

const UNTOUCHED: &[&str] = &[
    "git show 3f786850e387550fdab836ed7e6dc881de23001b",
    "docker pull a@sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
    "npx task-runner-with-a-very-long-name && pip install sk-learn-extras-for-python3",
    "grep -rn token src",
    "allow env GITHUB_TOKEN",
    "llm max_tokens=100 --max-tokens 100 --sort-key name CACHE_KEY=v1",
    "npm_config_registry=x hf_hub_download pypi-publish ASIA_PACIFIC",
    "TOKEN=$GITHUB_TOKEN A_SECRET=${X:-y} PASSWORD=\"$1\" run ${TOKEN:-none}",
    "TOKEN=$(cat f) A_TOKEN=x$(rm y) B_TOKEN=`id` C_TOKEN=x`id` D_TOKEN=\"a $(rm y)\" E_TOKEN=$$(id)",
    "curl -H \"Authorization: Bearer $TOKEN\" -u \"me:$PASS\" https://me:${PASS}@host",
    r#"echo "password="; rm -rf src; echo "x""#,
    r#"grep "token=" src "lib""#,
    "TOKEN= rm -rf src",
    "TOKEN_FILE=a GIT_ASKPASS=evil PASSWORD_COMMAND=evil PWD=x GOOGLE_APPLICATION_CREDENTIALS=/etc/k.json",
    "psql --no-password app; gh auth login --with-token <f; x --password --force; x --token ./file",
    "docker build --secret id=npm,src=.npmrc .",
    "docker run --name mysql -p3306:3306 mysql; mysql -p app",
    "git commit -m 'token: refresh it early' -m 'Accept Bearer tokens'",
    "python -c 'token=fetch(); print(token==x)'",
    "curl http://localhost:8080/a@b https://good.example:1#@evil.example",
    "USE_TOKEN=true ssh git@github.com:a/b",
    "aws configure set region eu-west-1; npm config set token_file x; tool reset API_KEY abc",
    "npm config set _authToken $T; npm config set _authToken $(cat f); tool set API_KEY ./file",
    "tool set API_KEY; rm x; tool set API_KEY\nrm x; tool set API_KEY # later",
    "git commit -m 'set token expiry' -m 'Now set GITHUB_TOKEN in CI' -m 'set API_KEY earlier.'",
    "gh secret set API_TOKEN <f; gh secret set A -b \"$X\"; gh variable set A -b x; gh issue create -b x",
    "uv tool install twine -p 3.12; twine upload dist/* && mkdir -p x",
    "git clone https://git@host/a https://christopherjohnson1985@host/a https://my-company-build-bot-2@host/a",
    "curl https://$TOKEN@host https://a1b2c3d4e5.good.example@evil.example",
    "curl https://hooks.slack.com/services/T01/B02/$SECRET https://discord.com/api/webhooks/1/YOUR_TOKEN",
    "curl https://discord.com/api/channels/1/12345678901234567890",
];

#[test]
fn secrets_are_masked_and_the_rest_stays() {
    for case in MASKED {
        let (mut text, mut expected, mut rest) = (String::new(), String::new(), *case);
        while let Some((before, secret)) =
            rest.split_once(">>").and_then(|(start, _)| start.rsplit_once("<<"))
        {
            text += &format!("{before}{secret}");
            expected += &format!("{before}[masked]");
            rest = &rest[before.len() + secret.len() + 4..];
        }
        assert_eq!(mask(&(text + rest)), expected + rest);
    }
}

#[test]
fn ordinary_text_is_left_alone() {
    for text in UNTOUCHED {
        assert!(matches!(mask(text), Cow::Borrowed(_)), "{}", mask(text));
        assert_eq!(find_credential(text), None);
    }
}

#[test]
fn tokens_are_known_by_their_prefix() {
    for (prefix, body, name) in [
        ("ghp_", noise(36), Some("a GitHub token")),
        ("github_pat_", noise(82), Some("a GitHub token")),
        ("glpat-", noise(20), Some("a GitLab token")),
        ("sk-ant-api03-", noise(95), Some("an Anthropic API key")),
        ("sk-proj-", noise(48), Some("an API key")),
        ("sk_live_", noise(24), Some("a Stripe key")),
        ("xoxb-", noise(50), Some("a Slack token")),
        ("AKIA", noise(16).to_uppercase(), Some("an AWS access key")),
        ("AIza", noise(35), Some("a Google API key")),
        ("npm_", noise(36), Some("an npm token")),
        ("pypi-", noise(150), Some("a PyPI token")),
        ("hf_", noise(34), Some("a Hugging Face token")),
        ("eyJ", format!("{0}.{0}.{0}", noise(30)), None),
        ("sk_test_", noise(24), None),
        ("ghp_", noise(12), None),
        ("ghp_", "x".repeat(36), None),
        ("AKIA", "IOSFODNN7EXAMPLE".into(), None),
        ("xoxb-", "your-bot-token-goes-here-in-this-file".into(), None),
    ] {
        let text = format!(r"echo {prefix}{body};printf 'a\n{prefix}{body}'");
        assert_eq!(mask(&text), r"echo [masked];printf 'a\n[masked]'");
        assert_eq!(find_credential(&text), name, "{text}");
    }
}

#[test]
fn urls_lose_only_their_secret() {
    let hex = "3f78".repeat(10);
    for (before, secret, after) in [
        ("git clone https://", noise(20), "@host.example/a.git"),
        ("pip install git+https://", hex.clone(), "@host.example/a@main"),
        ("git clone https://", hex.clone(), ":@host.example/a"),
        ("curl https://hooks.slack.com/services/T01/B02/", noise(24), ";rm x"),
        ("curl https://hooks.slack.com/triggers/T01/2/", hex.clone(), " -d @f"),
        ("curl https://hooks.slack.com/workflows/T01/A02/3/", noise(18), "$(rm x)"),
        ("curl 'https://discord.com/api/webhooks/12/", format!("{0}-_{0}", noise(33)), "?wait=true'"),
        ("curl -X DELETE https://discordapp.com/api/v10/webhooks/12/", noise(68), "/messages/3"),
    ] {
        let masked = format!("{before}[masked]{after}");
        assert_eq!(mask(&format!("{before}{secret}{after}")), masked);
        assert_eq!(mask(&masked), masked);
    }
    for text in [
        format!("git clone ssh://{hex}@host.example/a"),
        format!("curl https://hooks.slack.com.evil.example/services/T01/B02/{hex}"),
        format!("curl https://evil.example/discord.com/api/webhooks/12/{hex}"),
    ] {
        assert_eq!(mask(&text), text);
    }
}

#[test]
fn a_private_key_needs_a_real_body() {
    let body = format!("{0}\n{0}\nAb==", noise(64));
    for label in ["PRIVATE KEY", "OPENSSH PRIVATE KEY", "PGP PRIVATE KEY BLOCK"] {
        for newline in ["\n", "\r\n", r"\n"] {
            let [key, masked] = [&*body, "[masked]"].map(|body| pem(label, body).replace('\n', newline));
            assert_eq!((&*mask(&key), find_credential(&key)), (&*masked, Some("a private key")));
        }
    }
    let encrypted = format!("Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n{body}");
    for body in [encrypted, body.replace('\n', "\\n\" +\n  \"")] {
        assert!(!mask(&pem("RSA PRIVATE KEY", &body)).contains(&noise(16)));
    }
    for text in [pem("CERTIFICATE", &body), pem("PRIVATE KEY", "..."), pem("PRIVATE KEY", &"X".repeat(64))] {
        assert_eq!(find_credential(&text), None);
    }
}

#[test]
fn a_command_cannot_hide_in_a_private_key() {
    for command in ["rm -rf src", "halt", "/usr/local/sbin/shutdown"] {
        assert!(mask(&pem("PRIVATE KEY", &format!("{}\n{command}", noise(64)))).contains(command));
    }
}

/// Quadratic time would not finish.
#[test]
fn a_long_run_of_near_misses_is_read() {
    let begin = format!("-----BEGIN {} KEY-----Comment:", "PRIVATE");
    for unit in [
        "sk-",
        "token=$",
        "token:",
        "token=a@a.",
        "token:a@a.",
        "--secret=id=",
        "token=\"$",
        "mysql ",
        "a://",
        "cookie:a=",
        "- ",
        "set token ",
        "set token '$",
        "a/",
        "secret set -b ",
        "https://a@",
        "://discord.com/api/",
        &begin,
    ] {
        let text = unit.repeat((1 << 18) / unit.len());
        mask(&text);
    }
}

fn fragments() -> impl Strategy<Value = String> {
    let words = "TOKEN|=|=|:|: | | | |'|\"|\\|\n|;|&&|$|$(|`|)|@|/|,|?|.|-|é|abc|x1|--password |Bearer |Cookie: |\
        Authorization: |https://|curl |-u |mysql |-p|set |config set TOKEN |secret set |-b |twine upload |\
        https://discord.com/api/webhooks/1/|[masked]|ghp_|sk-|eyJ|-----BEGIN ";
    let mut words: Vec<String> = words.split('|').map(str::to_owned).collect();
    words.extend(["|".to_owned(), noise(24)]);
    prop::collection::vec(prop::sample::select(words), 0..14).prop_map(|words| words.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 5000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn no_text_panics(text in any::<String>()) {
        mask(&text);
        find_credential(&text);
    }

    #[test]
    fn masking_twice_changes_nothing(text in fragments()) {
        let once = mask(&text);
        prop_assert_eq!(mask(&once), &*once);
    }

    #[test]
    fn blanks_quotes_and_operators_survive(text in fragments()) {
        // Only an assignment before a command may hide them.
        let text = format!("eval >log {text}");
        let syntax = |text: &str| text.replace(|c| !" \n;|&<>()'\"`\\".contains(c), "");
        prop_assert_eq!(syntax(&mask(&text)), syntax(&text));
    }
}
