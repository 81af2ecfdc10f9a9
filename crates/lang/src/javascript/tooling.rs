//! The builds, package scripts and caches of JavaScript and TypeScript.

use serde_json::Value;

use super::{jest, mocha, node, vitest};
use crate::code::{among, pattern};
use crate::imports::Files;
use crate::needs::{Needs, When};
use crate::paths::{Patterns, file_name, folder_of, join};
use crate::tooling::{Lead, Manifest, Parts, Tooling};

pub static TOOLING: Tooling = Tooling {
    markers: &[
        ("pnpm-lock.yaml", "Node", "pnpm test"),
        ("yarn.lock", "Node", "yarn test"),
        ("bun.lock", "Bun", "bun run test"),
        ("bun.lockb", "Bun", "bun run test"),
        ("package.json", "Node", "npm test"),
        ("deno.json", "Deno", "deno test"),
        ("deno.jsonc", "Deno", "deno test"),
    ],
    suggest: super::suggestion::suggest,
    needs: Needs {
        variables: Patterns::new(
            "NODE_* NPM_CONFIG_* PNPM_* YARN_* BUN_* DENO_* COREPACK_* NVM_* FNM_* VOLTA_HOME PLAYWRIGHT_BROWSERS_PATH",
        ),
        toolchains: "${NODE_PATH} ${NODE_EXTRA_CA_CERTS} ${VOLTA_HOME:-~/.volta} ${PLAYWRIGHT_BROWSERS_PATH} \
            ${XDG_CACHE_HOME:-~/.cache}/ms-playwright ~/.cache/puppeteer ~/.cache/Cypress \
            ${PNPM_HOME:-~/.local/share/pnpm}/.tools",
        settings: "${NPM_CONFIG_USERCONFIG:-~/.npmrc} ~/.yarnrc.yml ${XDG_CONFIG_HOME:-~/.config}/pnpm/rc",
        caches: "${npm_config_cache:-~/.npm} ${PNPM_HOME:-~/.local/share/pnpm}/store ~/.yarn/berry \
            ~/.bun/install/cache ${COREPACK_HOME} ${DENO_DIR}",
        downloads: "${COREPACK_HOME:-${XDG_CACHE_HOME:-~/.cache}/node/corepack} ~/.yarn/berry/cache",
        sets: &[
            (When::Offline, "npm_config_update_notifier", "false"),
            // pnpm puts its store inside the project when the usual one is on another mount.
            (When::With("pnpm-lock.yaml"), "npm_config_store_dir", "${PNPM_HOME:-~/.local/share/pnpm}/store"),
            (
                When::With("pnpm-lock.yaml"),
                "pnpm_config_store_dir",
                "${PNPM_HOME:-~/.local/share/pnpm}/store",
            ),
            (When::With("pnpm-lock.yaml"), "npm_config_confirm_modules_purge", "false"),
        ],
        ..Needs::NONE
    },
    manifests: &MANIFESTS,
    runners: &[&node::RUNNER, &jest::RUNNER, &vitest::RUNNER, &mocha::RUNNER],
    selects: true,
    hooks: &[("hook.cjs", include_str!("hooks/hook.cjs"))],
    uncache: |variables, _| {
        variables.set("TURBO_FORCE", "true");
        variables.set("NX_SKIP_NX_CACHE", "true");
    },
    is_replay: |output| {
        pattern!(r"(?m)^\S+:test: cache hit|^> nx run \S+:test +\[(local|remote|existing)").is_match(output)
    },
    is_unstarted: |output| {
        pattern!(r"(?im)^\W*(npm|err_pnpm).*missing script|^Error: no test specified").is_match(output)
    },
    steer: |variables, steering, _| {
        let hook = Value::from(steering.hooks.join("hook.cjs").to_string_lossy());
        variables.append("NODE_OPTIONS", " ", &format!("--require={hook}"));
    },
    launchers: Patterns::new("node tsx ts-node bun deno npx cross-env"),
    testers: &["jest", "vitest", "mocha", "--test", "npm test", "pnpm test", "yarn test", "run test"],
    type_checkers: Patterns::new("tsc tsgo vue-tsc tsd tstyche attw --typecheck"),
    follow,
    installed: Patterns::new("node_modules .yarn"),
    signposts: Patterns::new(".bin/* .modules.yaml .pnpm-workspace-state*.json"),
    caches: Patterns::new(".vite .vite-temp .vitest .next .turbo .nx .nyc_output .eslintcache *.tsbuildinfo"),
    home_caches: &[".npm", ".yarn", ".bun", ".local/share/pnpm", ".local/state/pnpm"],
    cache_variables: &["npm_config_cache", "PNPM_HOME"],
    inner_caches: Patterns::new("node_modules/.cache node_modules/.vite*"),
    ..Tooling::NONE
};

static MANIFESTS: [Manifest; 3] = [
    Manifest {
        files: Patterns::new("tsconfig*.json jsconfig.json"),
        parts: Parts::Dependencies(
            "compilerOptions.target compilerOptions.lib compilerOptions.module compilerOptions.moduleResolution \
             compilerOptions.jsx compilerOptions.jsxImportSource compilerOptions.types compilerOptions.paths \
             compilerOptions.baseUrl compilerOptions.rootDir compilerOptions.resolveJsonModule \
             compilerOptions.esModuleInterop compilerOptions.allowImportingTsExtensions \
             compilerOptions.experimentalDecorators",
        ),
        versions: "",
        entry_points: |_| Vec::new(),
    },
    Manifest {
        files: Patterns::new("package.json"),
        parts: Parts::Setup(
            "scripts config +workspaces jest mocha ava tap c8 nyc babel eslintConfig eslintIgnore prettier xo standard",
        ),
        versions: "version",
        entry_points,
    },
    Manifest {
        files: Patterns::new("pnpm-workspace.yaml"),
        parts: Parts::Setup("+packages"),
        versions: "",
        entry_points: |_| Vec::new(),
    },
];

fn entry_points(manifest: &Value) -> Vec<Vec<String>> {
    // Only the older keys leave an ending out. `exports` names its files exactly.
    let endings = ["", ".js", ".json", ".node", ".d.ts", "/index.js", "/index.d.ts"];
    let keys = [("main", 7), ("module", 7), ("types", 7), ("typings", 7), ("bin", 1), ("exports", 1)];
    let mut waiting: Vec<_> = keys.iter().map(|(key, tried)| (&manifest[key], *tried)).collect();
    let mut found = Vec::new();
    while let Some((value, tried)) = waiting.pop() {
        match value {
            Value::String(path) if !path.contains('*') && !path.is_empty() => {
                found.push(endings[..tried].iter().map(|ending| format!("{path}{ending}")).collect());
            }
            Value::Object(inner) => waiting.extend(inner.values().map(|value| (value, tried))),
            Value::Array(inner) => waiting.extend(inner.iter().map(|value| (value, tried))),
            Value::String(_) | Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
    found
}

/// The package scripts that a command names: in its folder, and for a workspace in those below.
fn follow(words: &[&str], folder: &str, files: &dyn Files) -> Vec<Lead> {
    let is_manager =
        |word: &&str| among("npm pnpm yarn bun npm-run-all run-s run-p turbo lerna nx", file_name(word));
    let Some(start) = words.iter().position(is_manager) else { return Vec::new() };
    let (program, arguments) = (words[start], &words[start + 1..]);
    let prefix = arguments.windows(2).find(|pair| among("--prefix -C --cwd --dir", pair[0]));
    let Some(folder) = join(folder, prefix.map_or(".", |pair| pair[1])) else { return Vec::new() };
    let spreads = among("turbo lerna nx", program)
        || arguments
            .iter()
            .any(|word| pattern!(r"^(-r|-ws?|-F|--recursive|--filter|-*workspace)").is_match(word));
    let manifests = files.below(&folder).filter(|path| file_name(path) == "package.json");
    let mut leads = Vec::new();
    for path in manifests.filter(|path| spreads || folder_of(path) == folder) {
        let text = files.read(path);
        let package =
            text.and_then(|text| serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}')).ok());
        let scripts = package.iter().filter_map(|package| package["scripts"].as_object()).flatten();
        let is_named = |name: &str| {
            arguments.iter().any(|word| match word.split_once('*') {
                Some((start, _)) => !start.is_empty() && name.starts_with(start),
                None => ["pre", "", "post"].iter().any(|when| name.strip_prefix(when) == Some(word)),
            })
        };
        let named = scripts.filter(|(name, _)| is_named(name)).filter_map(|(_, script)| script.as_str());
        leads.extend(named.map(|script| Lead::Script(script.into(), folder_of(path).into(), path.into())));
    }
    leads
}
