//! What is denied unless a folder's `reveal` rule says otherwise. All paths here are folded.

/// Starts the name of a file that is being written, whose contents the rules for another name govern.
pub(crate) const TEMPORARY_PREFIX: &str = ".mcp-tmp-";

/// Whether `path` is, or lies in, something that holds credentials or starts programs.
///
/// `folder_name` is the name of the served folder: serving `.git` doesn't expose its `config`.
pub(crate) fn is_secret(folder_name: &str, path: &str) -> bool {
    let mut parent = folder_name;
    let mut in_git = parent == ".git";
    path.split('/').any(|name| {
        let original = without_backup_suffix(name);
        let by_parent = |(directory, secret): &(&str, &str)| {
            *directory == parent && (*secret == "*" || *secret == original)
        };
        // Submodules and work trees have their own of these, deeper inside `.git`.
        let secret = is_secret_name(name)
            || SECRETS_BY_PARENT.iter().any(by_parent)
            || in_git && matches!(original, "config" | "config.worktree" | "objects");
        in_git |= name == ".git";
        parent = name;
        secret
    })
}

/// Whether an entry of the directory `path` could be secret for any reason but its own name.
pub(crate) fn affects_entries(folder_name: &str, path: &str) -> bool {
    let name = path.rsplit('/').next().filter(|name| !name.is_empty()).unwrap_or(folder_name);
    is_secret(folder_name, path) || is_git_data(folder_name, path) || is_parent_of_secrets(name)
}

/// Whether some names are secret in a directory called `name`.
pub(crate) fn is_parent_of_secrets(name: &str) -> bool {
    SECRETS_BY_PARENT.iter().any(|(parent, _)| *parent == name)
}

/// Whether `path` is in a repository's own data, where a write can make `git` run a program.
pub(crate) fn is_git_data(folder_name: &str, path: &str) -> bool {
    folder_name == ".git" || path.split('/').any(|name| name == ".git")
}

fn without_backup_suffix(name: &str) -> &str {
    ["~", ".bak", ".backup", ".old", ".orig"]
        .iter()
        .find_map(|suffix| name.strip_suffix(suffix))
        .unwrap_or(name)
}

/// Whether `name` is secret wherever it is.
pub(crate) fn is_secret_name(name: &str) -> bool {
    let name = without_backup_suffix(name);
    let extension = name.bytes().rposition(|byte| byte == b'.').map_or("", |dot| &name[dot + 1..]);
    let is_ssh_key =
        || ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"].iter().any(|key| name.starts_with(key));
    matches!(
        name,
        // Credentials.
        ".env" | ".envrc" | ".ssh" | ".gnupg" | ".aws" | ".azure" | ".netrc" | "_netrc" | ".git-credentials"
            | ".npmrc" | ".pypirc" | ".pgpass" | ".vault-token" | ".password-store"
            // MCP clients' configs.
            | "claude_desktop_config.json" | ".claude.json" | ".mcp.json" | "mcp_config.json" | "mcp-config.json" | "cline_mcp_settings.json"
    ) || matches!(extension, "pem" | "key" | "p12" | "pfx" | "ppk" | "jks" | "keystore" | "kdbx")
        || name.starts_with(".env.") && !matches!(extension, "example" | "sample" | "template")
        || name.starts_with(TEMPORARY_PREFIX)
        || name.starts_with("id_") && is_ssh_key() && extension != "pub"
}

/// Names that are secret in a directory of a certain name.
const SECRETS_BY_PARENT: &[(&str, &str)] = &[
    // Credentials. The first three matter when that directory is itself the one served.
    (".ssh", "*"),
    (".gnupg", "*"),
    (".aws", "*"),
    (".docker", "config.json"),
    (".kube", "config"),
    (".config", "gcloud"),
    ("gh", "hosts.yml"),
    (".cargo", "credentials"),
    (".cargo", "credentials.toml"),
    // MCP clients' configs.
    (".vscode", "mcp.json"),
    ("user", "mcp.json"),
    (".cursor", "mcp.json"),
    (".roo", "mcp.json"),
    (".claude", "settings.json"),
    (".claude", "settings.local.json"),
    (".claude", ".credentials.json"),
    (".codex", "config.toml"),
    (".codex", "auth.json"),
    (".gemini", "settings.json"),
    (".gemini", "oauth_creds.json"),
];
