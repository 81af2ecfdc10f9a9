//! What each host's settings mean, by their dotted path.

use crate::grant::{GrantKind, Host};

pub enum Meaning {
    /// A map of MCP servers by name.
    Servers,
    /// A list of permission rules.
    Rules(GrantKind),
    /// A map from a pattern to whether it is approved without asking.
    Approvals,
    /// A map from an event to its handlers.
    Hooks,
    /// A command that the host runs by itself.
    Command,
    /// Values from the tightest to the loosest, and the one in force when the key is absent.
    Ladder(&'static [&'static str], &'static str),
    /// A list in which each entry opens something.
    Openings,
    /// A list in which each entry closes something.
    Closings,
    /// OpenCode's ordered rules.
    Ordered,
    Inert,
}

const OFF: Meaning = Meaning::Ladder(&["false", "true"], "false");
const ON: Meaning = Meaning::Ladder(&["false", "true"], "true");
const GUARD_OFF: Meaning = Meaning::Ladder(&["true", "false"], "false");

pub fn meaning(host: Host, key: &str) -> Option<Meaning> {
    use GrantKind::{Allow, Ask, Deny};
    use Meaning::*;
    // A Codex profile holds the same keys as the top level.
    let in_profile = key.strip_prefix("profiles.").and_then(|rest| rest.split_once('.'));
    let key = in_profile.filter(|_| host == Host::Codex).map_or(key, |(_, key)| key);
    Some(match (host, key) {
        (_, "$schema" | "version") => Inert,
        (_, "mcpServers") | (Host::Codex, "mcp_servers") | (Host::Opencode, "mcp") => Servers,
        (Host::VsCode | Host::ClaudeCode | Host::Cursor, "servers") | (Host::VsCode, "mcp.servers") => {
            Servers
        }
        (_, "hooks") => Hooks,
        (Host::ClaudeCode | Host::Cursor, "permissions.allow") => Rules(Allow),
        (Host::ClaudeCode, "permissions.ask") => Rules(Ask),
        (Host::ClaudeCode | Host::Cursor, "permissions.deny") => Rules(Deny),

        (Host::ClaudeCode, "permissions.defaultMode") => {
            Ladder(&["plan", "dontAsk", "default", "acceptEdits", "auto", "bypassPermissions"], "default")
        }
        (Host::ClaudeCode, "permissions.disableBypassPermissionsMode") => Ladder(&["disable", ""], ""),
        (Host::ClaudeCode, "sandbox.enabled" | "sandbox.failIfUnavailable") => GUARD_OFF,
        (Host::ClaudeCode, "sandbox.allowUnsandboxedCommands" | "sandbox.autoAllowBashIfSandboxed") => ON,
        (
            Host::ClaudeCode,
            "enableAllProjectMcpServers"
            | "skipDangerousModePermissionPrompt"
            | "sandbox.enableWeakerNestedSandbox"
            | "sandbox.network.allowAllUnixSockets"
            | "sandbox.network.allowLocalBinding",
        ) => OFF,
        (
            Host::ClaudeCode,
            "permissions.additionalDirectories"
            | "sandbox.excludedCommands"
            | "sandbox.network.allowedDomains"
            | "sandbox.network.allowUnixSockets"
            | "sandbox.filesystem.allowWrite",
        ) => Openings,
        (
            Host::ClaudeCode,
            "sandbox.filesystem.denyRead" | "sandbox.filesystem.denyWrite" | "sandbox.network.deniedDomains",
        ) => Closings,
        (Host::ClaudeCode, "statusLine" | "apiKeyHelper" | "disableAllHooks") | (Host::Codex, "notify") => {
            Command
        }

        (Host::Codex, "sandbox_mode") => {
            // Unset, the mode depends on the person's own settings.
            Ladder(&["read-only", "", "workspace-write", "danger-full-access"], "")
        }
        (Host::Codex, "approval_policy") => {
            Ladder(&["untrusted", "on-request", "on-failure", "never"], "on-request")
        }
        (Host::Codex, "web_search") => Ladder(&["disabled", "cached", "indexed", "live"], "cached"),
        (Host::Codex, "sandbox_workspace_write.network_access") => OFF,
        (
            Host::Codex,
            "sandbox_workspace_write.exclude_slash_tmp" | "sandbox_workspace_write.exclude_tmpdir_env_var",
        ) => GUARD_OFF,
        (Host::Codex, "sandbox_workspace_write.writable_roots") => Openings,

        (Host::Gemini, "tools.allowed" | "allowedTools") => Rules(Allow),
        (Host::Gemini, "tools.exclude" | "excludeTools") => Rules(Deny),
        (Host::Gemini, "tools.sandbox" | "sandbox") => {
            Ladder(&["docker", "podman", "sandbox-exec", "true", "false"], "false")
        }
        (Host::Gemini, "general.defaultApprovalMode" | "tools.approvalMode") => {
            Ladder(&["plan", "default", "auto_edit", "yolo"], "default")
        }
        (Host::Gemini, "tools.autoAccept" | "autoAccept") => OFF,
        (Host::Gemini, "security.disableYoloMode") => GUARD_OFF,
        (Host::Gemini, "context.includeDirectories") => Openings,
        (Host::Gemini, "tools.discoveryCommand" | "tools.callCommand") => Command,

        (Host::Opencode, "permission" | "permissions") => Ordered,

        (Host::Cursor, "approvalMode") => Ladder(&["allowlist", "auto-review", "unrestricted"], "allowlist"),
        (Host::Cursor, "sandbox.mode") => Ladder(&["enabled", "disabled"], "disabled"),
        (Host::Cursor, "type") => {
            Ladder(&["workspace_readonly", "workspace_readwrite", "insecure_none"], "workspace_readwrite")
        }
        (Host::Cursor, "networkPolicy.default") => Ladder(&["deny", "allow"], "deny"),
        (Host::Cursor, "disableTmpWrite") => GUARD_OFF,
        (Host::Cursor, "additionalReadwritePaths" | "additionalReadonlyPaths" | "networkPolicy.allow") => {
            Openings
        }
        (Host::Cursor, "networkPolicy.deny") => Closings,

        (Host::VsCode, "chat.tools.autoApprove" | "chat.tools.global.autoApprove") => OFF,
        (Host::VsCode, "chat.permissions.default") => {
            Ladder(&["default", "autoApprove", "autopilot"], "default")
        }
        (Host::VsCode, "chat.agent.sandbox.enabled") => {
            Ladder(&["on", "true", "allowNetwork", "false", "off"], "off")
        }
        (
            Host::VsCode,
            "chat.tools.terminal.enableAutoApprove" | "chat.agent.sandbox.allowUnsandboxedCommands",
        ) => ON,
        (
            Host::VsCode,
            "chat.tools.terminal.autoApprove"
            | "chat.tools.edits.autoApprove"
            | "chat.tools.urls.autoApprove",
        ) => Approvals,
        _ => return None,
    })
}

/// Most of an editor's settings have nothing to do with its agent.
pub fn concerns_agent(path: &str, key: &str) -> bool {
    let is_editor = proofrun_lang::paths::ends_with(path, ".vscode/settings.json");
    !is_editor
        || ["chat", "github.copilot", "mcp", "claude", "cursor", "gemini", "security.workspace"]
            .iter()
            .any(|start| key.starts_with(start))
}
