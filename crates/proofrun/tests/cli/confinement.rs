//! What a command in the sandbox can reach. Each probe stands before the tests, so that a failing one fails the check.

use std::net::TcpListener;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener};

use serde_json::{Value, json};

use crate::support::runs::{FIX, FIXED, PLAN, PROJECT, VERIFY};
use crate::support::{BINARY, Sandbox, finish};

fn confinable() -> Option<Sandbox> {
    let sandbox = Sandbox::new();
    sandbox.has_bubblewrap().then_some(sandbox)
}

fn fixed() -> Option<Sandbox> {
    let sandbox = confinable()?;
    sandbox.commit(PROJECT);
    sandbox.commit(&[("double.sh", FIXED)]);
    Some(sandbox)
}

#[track_caller]
fn holds(sandbox: &Sandbox, probe: &str, flags: &[&str]) -> Value {
    let command = format!("{{ {probe}; }} && sh tests/test.sh");
    sandbox.ends("passed", &[&["check", "--base", "HEAD~1", "--sandbox", "--verify-cmd", &command], flags])
}

#[test]
fn only_the_tree_is_written_and_not_its_git_folder() {
    let Some(sandbox) = fixed() else { return };
    let outside =
        ["x", "state/x", "home/.bashrc", "repo/.git/hooks/pre-commit"].map(|it| sandbox.root.join(it));
    let names = Vec::from_iter(outside.iter().map(|it| it.display().to_string())).join(" ");
    let probe = format!(
        "touch {names}; ! touch .git/x && ! mv .git g && ! mount -o remount,rw .git && mktemp && git log -1"
    );
    assert_eq!(holds(&sandbox, &probe, &[])["build_evidence"]["sandbox"], true);
    assert!(!outside.iter().any(|it| it.exists()));
}

#[test]
fn logins_and_runs_cannot_be_read_and_settings_lose_their_credentials() {
    let Some(mut sandbox) = fixed() else { return };
    let secrets = [
        ".ssh/id",
        ".aws/credentials",
        ".cargo/credentials.toml",
        ".docker/config.json",
        ".local/share/keys",
        "../state/a",
    ];
    secrets.iter().for_each(|name| sandbox.write(&[(&format!("../home/{name}"), "hidden")]));
    let npmrc = "registry=https://me:hidden@mirror.test/\n//mirror.test/:_authToken=hidden\n";
    sandbox.write(&[
        ("../home/.npmrc", npmrc),
        ("../home/.cargo/bin/a", ""),
        ("../home/.docker/bin/a", ""),
        ("../home/.local/bin/a", ""),
    ]);
    let home = sandbox.env["HOME"].clone();
    sandbox.env.remove("CARGO_HOME");
    sandbox.set(
        "PATH",
        &format!("{home}:{home}/.cargo/bin:{home}/.docker/bin:{home}/.local/bin:{}", sandbox.env["PATH"]),
    );
    holds(
        &sandbox,
        "! grep -rs hidden ~ ~/../state/a && grep mirror.test ~/.npmrc && ls ~/.cargo/bin/a ~/.docker/bin/a",
        &[],
    );
}

#[test]
fn a_variable_is_passed_if_a_toolchain_reads_it_or_the_person_names_it() {
    let Some(mut sandbox) = fixed() else { return };
    let in_tree = sandbox.repo.join("hidden").display().to_string();
    for (name, value) in [
        ("DEPLOY", "hidden"),
        ("KEY_FILE", &in_tree),
        ("CARGO_REGISTRY_TOKEN", "hidden"),
        ("PIP_INDEX_URL", "https://a:hidden@b/"),
        ("SHOP", "1"),
        ("RUSTFLAGS", "-g"),
    ] {
        sandbox.set(name, value);
    }
    holds(
        &sandbox,
        r#"! env | grep hid[d]en && [ "$SHOP$RUSTFLAGS$PIP_INDEX_URL" = 1-ghttps://b/ ]"#,
        &["--pass-env", "SHOP"],
    );
    sandbox.run(&["check", "--sandbox", "--pass-env", "ANTHROPIC_API_KEY"]).exits(64).says("no command gets");
}

#[test]
fn the_network_is_its_own_and_no_socket_of_the_host_answers_even_with_the_network() {
    let Some(mut sandbox) = fixed().filter(|it| it.has("python3", "python3 -c pass")) else { return };
    let (server, name) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), format!("proofrun-test-{}", std::process::id()));
    // One lies in a folder that the sandbox shows.
    let paths = ["bin/agent.sock", "docker.sock"].map(|it| sandbox.root.join(it));
    let _listeners = (
        paths.each_ref().map(|it| UnixListener::bind(it).unwrap()),
        UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap(),
    );
    sandbox.set("SSH_AUTH_SOCK", paths[0].to_str().unwrap());
    let python = |code: String| format!("python3 -c \"from socket import *; {code}\"");
    let reach = python(format!("create_connection(('127.0.0.1', {}))", server.local_addr().unwrap().port()));
    let unix = |address: String| format!("! {}", python(format!("socket(AF_UNIX).connect('{address}')")));
    let (named, nameless) =
        (paths.map(|it| unix(it.display().to_string())).join(" && "), unix(format!("\\0{name}")));
    let own = python("s = create_server(('127.0.0.1', 0)); create_connection(s.getsockname())".into());
    holds(&sandbox, &format!("! {reach} && {own} && {named} && {nameless}"), &[]);
    // Landlock has had a scope for abstract sockets since its sixth version.
    let is_scoped = "python3 -c 'import ctypes, sys; sys.exit(ctypes.CDLL(None).syscall(444, 0, 0, 1) < 6)'";
    let nameless =
        if finish(sandbox.command("sh").args(["-c", is_scoped]), "").code == 0 { &nameless } else { "true" };
    holds(&sandbox, &format!("{reach} && {named} && {nameless}"), &["--sandbox-network"]);
}

#[test]
fn one_that_cannot_start_is_never_gone_without() {
    let Some(sandbox) = fixed() else { return };
    sandbox.run(&["setup", VERIFY[0], "touch ran; sh tests/test.sh"]).exits(0).says("on, with no network");
    sandbox.program("bwrap", "echo 'bwrap: loopback: Failed RTM_NEWADDR' >&2; exit 1");
    sandbox.run(&["check", "--base", "HEAD~1"]).exits(64).says("AppArmor");
    sandbox.run(&["doctor"]).exits(1).says("Problem: the sandbox cannot start");
    assert!(!sandbox.repo.join("ran").exists());
    assert_eq!(
        sandbox.receipt(&["check", "--base", "HEAD~1", "--no-sandbox"])["build_evidence"]["sandbox"],
        false
    );
    sandbox.run(&["setup", "--forget"]).exits(0);
    sandbox.run(&["setup", VERIFY[0], VERIFY[1]]).exits(0).says("Going without the sandbox");
}

#[test]
fn a_run_stays_confined_when_it_is_resumed_and_says_so_if_it_does_not() {
    for (flags, confined) in [(&[][..], true), (&["--no-sandbox"], false)] {
        let Some(mut sandbox) = confinable() else { return };
        sandbox.agent(&[("plan", PLAN), ("work", &format!("[ $PROOFRUN_ATTEMPT = 2 ] && {FIX}"))]);
        sandbox.commit(PROJECT);
        let touch = format!("touch {}/ran; true", sandbox.root.display());
        let commands = [VERIFY[0], VERIFY[1], "--prepare-cmd", &touch];
        sandbox.ends("failed", &[&["auto", "fix", "--sandbox", "--worktree"], &commands]);
        let receipt = sandbox.ends("passed", &[&["resume", "last", "--retry-failed"], &commands, flags]);
        assert_eq!(
            (&receipt["build_evidence"]["sandbox"], sandbox.root.join("ran").exists()),
            (&json!(confined), !confined)
        );
    }
}

/// git runs the filters of a repository that it finds inside the tree, and it runs outside the sandbox.
#[test]
fn a_repository_that_a_command_plants_starts_no_program() {
    for flags in [&[][..], &["--worktree"]] {
        let Some(mut sandbox) = confinable() else { return };
        sandbox.agent(&[("plan", PLAN), ("work", FIX)]);
        sandbox.commit(PROJECT);
        let plant = format!(
            "git init -q in; cd in; echo 1 > f; git add f; git commit -qm f; echo '* filter=x' > .git/info/attributes; \
             git config filter.x.clean 'touch {}/ran; cat'; touch -d 2001-01-01 f",
            sandbox.root.display()
        );
        let receipt = sandbox
            .receipt(&[&["auto", "fix", "--sandbox", "--prepare-cmd", &plant], &VERIFY[..], flags].concat());
        assert!(receipt["verdict"] == "unproven" && !sandbox.root.join("ran").exists(), "{receipt:#}");
    }
}

/// Checks a fix in the sandbox as a user who is not root, with the toolchain that `link` puts under the home folder.
fn works_inside(
    needs: &str,
    link: &str,
    bin: &str,
    command: &str,
    files: &[(&str, &str)],
    fix: (&str, &str),
) {
    let Some(mut sandbox) = confinable() else { return };
    sandbox.commit(files);
    if !sandbox.has(needs, &format!("mkdir -p ~/{bin} && {link}")) {
        return;
    }
    sandbox.commit(&[]);
    sandbox.commit(&[(fix.0, &sandbox.read(fix.0).replace("+ 2", fix.1))]);
    sandbox.set("PATH", &format!("{}/{bin}:{}", sandbox.env["HOME"], sandbox.env["PATH"]));
    let mut user = sandbox.command("unshare");
    user.args([
        "--map-user=1000",
        "--map-group=1000",
        BINARY,
        "check",
        "--json",
        "--base",
        "HEAD~1",
        "--sandbox",
    ]);
    let receipt = finish(user.args(["--verify-cmd", command]), "").receipt();
    assert_eq!(
        (&receipt["verdict"], &receipt["evidence"]["strength"]),
        (&json!("passed"), &json!("proven")),
        "{receipt:#}"
    );
}

#[test]
fn pytest_works_inside() {
    let link = "python3 -m venv --without-pip ~/envs/a && cp -r \"$(dirname \"$(command -v pytest)\")\"/../lib ~/envs/a && ~/envs/a/bin/python -m pytest --version";
    let files = [
        (".gitignore", "__pycache__/\n"),
        ("calc.py", "def double(n):\n    return n + 2\n"),
        ("test_calc.py", "import calc\n\ndef test_double(tmp_path):\n    assert calc.double(5) == 10\n"),
    ];
    works_inside(
        "pytest in a virtualenv",
        link,
        "envs/a/bin",
        "python -m pytest",
        &files,
        ("calc.py", "* 2"),
    );
}

#[test]
fn npm_works_inside() {
    let link = "cd ~/.nvm/v && cp -L \"$(command -v node)\" bin/node && mkdir lib && ln -s \"$(command -v npm)\" bin/npm";
    let test = "require('node:test')('doubles', () => require('assert').equal(require('./calc')(5), 10));\n";
    let files = [
        ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
        ("calc.js", "module.exports = function double(n) {\n  return n + 2;\n};\n"),
        ("calc.test.js", test),
    ];
    works_inside("npm", link, ".nvm/v/bin", "npm test", &files, ("calc.js", "* 2"));
}

/// Its dependency is one that this workspace has downloaded, and the sandbox has no network.
#[test]
fn cargo_works_inside() {
    let manifest = "[package]\nname = \"calc\"\nedition = \"2021\"\n[lib]\ndoctest = false\n[dependencies]\nitoa = \"1\"\n";
    let source = "pub fn double(n: u32) -> u32 {\n    n + 2\n}\n\n#[test]\nfn doubles() {\n    assert_eq!(itoa::Buffer::new().format(double(5)), \"10\");\n}\n";
    let files = [(".gitignore", "target/\n"), ("Cargo.toml", manifest), ("src/lib.rs", source)];
    let link = format!(
        "cp {}/../../Cargo.lock . && cargo fetch --offline && ln -s \"$(command -v cargo)\" ~/.local/bin",
        env!("CARGO_MANIFEST_DIR")
    );
    works_inside("cargo", &link, ".local/bin", "cargo test", &files, ("src/lib.rs", "* 2"));
}

#[test]
fn go_works_inside() {
    let test = "package calc\n\nimport \"testing\"\n\nfunc TestDouble(t *testing.T) {\n\tif Double(5) != 10 {\n\t\tt.Fail()\n\t}\n}\n";
    let files = [
        ("go.mod", "module calc\n\ngo 1.19\n"),
        ("calc.go", "package calc\n\nfunc Double(n int) int {\n\treturn n + 2\n}\n"),
        ("calc_test.go", test),
    ];
    works_inside(
        "go",
        "ln -s \"$(command -v go)\" ~/go/bin",
        "go/bin",
        "go test ./...",
        &files,
        ("calc.go", "* 2"),
    );
}
