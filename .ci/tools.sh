# shellcheck shell=bash
# Installs the outside programs that checks and benchmarks need, on Debian. Source it from bash.
# Everything but Debian's packages goes under $TOOLS, and is installed once.

TOOLS=${TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/local-mcp-server-tools}
mkdir -p "$TOOLS"

# step COMMAND...: runs it under a heading with the time so far.
step() {
    printf '\n== %dm%02ds: %s\n' $((SECONDS / 60)) $((SECONDS % 60)) "$*"
    "$@"
}

# debian PACKAGE...
debian() {
    dpkg -s "$@" >/dev/null 2>&1 && return
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}

# conda_forge NAME SPEC...: installs into $TOOLS/NAME and puts its programs on the path.
conda_forge() {
    local prefix=$TOOLS/$1
    shift
    if [ "$(cat "$prefix.done" 2>/dev/null)" != "$*" ]; then
        command -v micromamba >/dev/null || { echo "micromamba is needed to install $*" >&2; return 1; }
        rm -rf "$prefix"
        micromamba create -q -y -p "$prefix" -c conda-forge "$@" >/dev/null
        echo "$*" >"$prefix.done"
    fi
    PATH=$prefix/bin:$PATH
}

# Node 26 or later: the one on the path, if it will do.
node_26() {
    node -e 'process.exit(parseInt(process.versions.node) >= 26 ? 0 : 1)' 2>/dev/null || conda_forge node nodejs=26
}

# Node and Python, with the official clients that tests/clients pins.
clients() {
    node_26
    (cd tests/clients && npm ci --silent --no-audit --no-fund)
    python3 -c 'import ensurepip' 2>/dev/null || debian python3-venv
    [ -x "$TOOLS/python/bin/pip" ] || python3 -m venv "$TOOLS/python"
    "$TOOLS/python/bin/pip" install -q -r tests/clients/requirements.txt
    PATH=$TOOLS/python/bin:$PWD/tests/clients/node_modules/.bin:$PATH
}

# Unpacks Debian's Linux source as $LINUX_TREE: 78,600 files and 1.3 GB.
linux_tree() {
    LINUX_TREE=$TOOLS/linux-source-6.1
    [ -e "$LINUX_TREE.done" ] && return
    debian linux-source-6.1 xz-utils
    tar -xf /usr/src/linux-source-6.1.tar.xz -C "$TOOLS"
    # Debian appends a rule that ignores everything.
    sed -i '/Debian packaging/,$d' "$LINUX_TREE/.gitignore"
    touch "$LINUX_TREE.done"
}
