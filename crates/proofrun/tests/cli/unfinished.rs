//! Signs of unfinished work and the impact of a change, from git to every format.

use serde_json::json;

use crate::support::Sandbox;

const PRICE: &str = "def off(cents):\n    return cents - 1\n";
const CHECK: &[&str] = &["check", "--base", "HEAD~1", "--no-controls", "--verify-cmd"];

fn found(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    let receipt = sandbox.receipt(args);
    let findings = receipt["findings"].as_array().unwrap().iter();
    findings
        .map(|it| ["rule", "level", "source_ref"].map(|key| it[key].as_str().unwrap()).join(" "))
        .collect()
}

#[test]
fn signs_need_a_command_that_passed_and_take_their_level_from_the_policy() {
    let sandbox = Sandbox::new();
    sandbox.commit(&[(".gitignore", "local/\n"), ("proofrun.toml", "[rules]\nstub-left = \"note\"\n")]);
    sandbox.commit(&[
        ("local/vat.py", "RATE = 20\n"),
        ("tax.py", "from local.vat import RATE\n\n\ndef tax():\n    raise NotImplementedError\n"),
    ]);
    let passed = found(&sandbox, &[CHECK, &["true"]].concat());
    assert_eq!(passed, ["not-committed review tax.py:1", "stub-left note tax.py:4"]);
    assert_eq!(found(&sandbox, &[CHECK, &["false"]].concat()), [""; 0]);
}

#[test]
fn a_credential_is_found_without_a_command_and_is_in_no_format() {
    let (sandbox, secret) = (Sandbox::new(), ["Q7ZL3XWN", "5RTB2MJD"].concat());
    sandbox.commit(&[("a.py", PRICE)]);
    sandbox.commit(&[("a.py", &format!("{PRICE}KEY = 'AKIA{secret}'\n"))]);
    assert_eq!(found(&sandbox, &CHECK[..3]), ["secret-added review a.py:3"]);
    for format in ["text", "json", "markdown", "sarif", "html"] {
        let printed = sandbox.run(&[CHECK, &["cat a.py; false", "--format", format]].concat()).exits(1);
        assert!(!printed.says("secret-added").out.contains(&secret), "{format}");
    }
}

#[test]
fn impact_runs_nothing_and_the_receipt_carries_the_same_list() {
    let sandbox = Sandbox::new();
    let server = "from mcp.server.fastmcp import FastMCP\nfrom price import off\n\nopen('ran', 'w')\n\
                  mcp = FastMCP('shop')\n\n@mcp.tool()\ndef get_quote(cents: int):\n    return off(cents)\n\n\
                  @mcp.tool()\ndef get_hours():\n    return 9\n";
    let test = "import price\n\ndef test_off():\n    assert price.off(3)\n";
    sandbox.commit(&[("price.py", PRICE), ("server.py", server), ("test_price.py", test)]);
    sandbox.commit(&[("price.py", &PRICE.replace('1', "2"))]);
    let impact = ["impact", "--base", "HEAD~1", "--json"];
    let functions = &sandbox.run(&impact).exits(0).json()["functions"];
    let wanted = json!([{
        "name": "off",
        "source_ref": "price.py:1",
        "callers": [{"name": "get_quote", "source_ref": "server.py:8", "depth": 1}],
        "tests": ["test_price.py"],
        "tools": ["get_quote"],
        "unknown": "get_quote may be called without being named",
    }]);
    assert_eq!((functions, &*sandbox.git(&["status", "--porcelain"])), (&wanted, ""));
    sandbox.run(&impact[..3]).exits(0).says("Callers   get_quote (server.py:8)");
    assert_eq!(sandbox.receipt(&[CHECK, &["true"]].concat())["impact"], wanted);
    assert!(sandbox.receipt(&CHECK[..3])["impact"].is_null());
}
