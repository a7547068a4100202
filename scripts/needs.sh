#!/bin/sh
# Functions that install what a script needs and is missing. Source this from the repository's top.

NODE_VERSION=22.20.0
OLDEST_NODE=20
UNPACKED=$PWD/target/debian

fail() {
    echo "$0: $*" >&2
    exit 1
}

# need_programs PROGRAM:DEBIAN_PACKAGES...
need_programs() {
    missing=
    for pair; do
        name=${pair%%:*}
        # An ordinary user's PATH may leave out /sbin.
        command -v "$name" >/dev/null || [ -x "/sbin/$name" ] || missing="$missing ${pair#*:}"
    done
    [ -z "$missing" ] || install_packages "$missing"
}

# install_packages " PACKAGE..."
install_packages() {
    missing=$1
    mend="install these packages, or your system's equivalents, and run this again:$missing"
    command -v apt-get >/dev/null || fail "$mend"
    install="apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends$missing"
    if [ "$(id -u)" = 0 ]; then
        sh -c "$install" || fail "$mend"
    elif command -v sudo >/dev/null && { [ -t 0 ] || sudo -n true 2>/dev/null; }; then
        echo "Using sudo to install:$missing" >&2
        sudo sh -c "$install" || fail "$mend"
    else
        unpack_packages "$missing" || fail "as root, $mend"
    fi
}

# Unpacks Debian's packages, and those that they need, under target/. That takes no privilege.
unpack_packages() {
    echo "Unpacking under target/:$1" >&2
    mkdir -p "$UNPACKED/apt/lists/partial" "$UNPACKED/apt/archives/partial"
    packages=$1
    set -- -qq -o "Dir::State::Lists=$UNPACKED/apt/lists" -o "Dir::Cache=$UNPACKED/apt" -o Debug::NoLocking=1
    # shellcheck disable=SC2086 # One argument a package.
    apt-get "$@" update && apt-get "$@" install --download-only --no-install-recommends $packages || return
    for package in "$UNPACKED"/apt/archives/*.deb; do
        dpkg-deb --extract "$package" "$UNPACKED" && rm "$package" || return
    done
    # Debian's starter looks for the browser in /usr.
    [ ! -e "$UNPACKED/usr/lib/chromium/chromium" ] || ln -sf ../lib/chromium/chromium "$UNPACKED/usr/bin/chromium"
    use_unpacked
}

use_unpacked() {
    for folder in "$UNPACKED"/usr/lib/postgresql/*/bin "$UNPACKED"/usr/bin "$UNPACKED"/usr/sbin "$UNPACKED"/bin "$UNPACKED"/sbin; do
        [ ! -d "$folder" ] || PATH=$PATH:$folder
    done
    for folder in "$UNPACKED"/lib/*-linux-gnu "$UNPACKED"/usr/lib/*-linux-gnu "$UNPACKED"/usr/lib/*-linux-gnu/pulseaudio; do
        [ ! -d "$folder" ] || export LD_LIBRARY_PATH="$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
    done
}
use_unpacked

# Puts Node and npm on PATH: the system's if they will do, or else a copy of the official build.
need_node() {
    node_folder=$PWD/target/node-$NODE_VERSION
    if command -v npm >/dev/null &&
        node -e "process.exit(parseInt(process.versions.node) < $OLDEST_NODE ? 1 : 0)" 2>/dev/null; then
        return
    fi
    [ -d "$node_folder" ] || download_node
    PATH=$node_folder/bin:$PATH
}

download_node() {
    case $(uname -m) in
    x86_64) build=node-v$NODE_VERSION-linux-x64 ;;
    aarch64) build=node-v$NODE_VERSION-linux-arm64 ;;
    *) fail "install Node $OLDEST_NODE or later, with npm, and run this again" ;;
    esac
    need_programs "curl:curl ca-certificates" tar:tar gzip:gzip
    echo "Installing Node $NODE_VERSION" >&2
    download=$node_folder.partial
    mkdir -p "$download"
    for file in SHASUMS256.txt "$build.tar.gz"; do
        curl -fsSL -o "$download/$file" "${NODEJS_ORG_MIRROR:-https://nodejs.org/dist}/v$NODE_VERSION/$file" ||
            fail "cannot download Node: set NODEJS_ORG_MIRROR, or install Node $OLDEST_NODE or later, with npm"
    done
    (cd "$download" && grep " $build.tar.gz\$" SHASUMS256.txt | sha256sum --check --quiet) ||
        fail "the download of Node does not match its checksum: run this again"
    tar -xzf "$download/$build.tar.gz" -C "$download" --no-same-owner
    mv "$download/$build" "$node_folder"
    rm -r "$download"
}

# need_npm_packages FOLDER PACKAGE@VERSION...
need_npm_packages() {
    folder=$1
    shift
    need_node
    # The stamp is written last, so an interrupted install is done again.
    [ "$(cat "$folder/installed" 2>/dev/null)" != "$*" ] || return 0
    echo "Installing $*" >&2
    rm -rf "$folder"
    mkdir -p "$folder"
    # The first package's install script is what puts its native program in place.
    printf '{ "private": true, "allowScripts": { "%s": true } }\n' "${1%@*}" >"$folder/package.json"
    npm install --prefix "$folder" --ignore-scripts=false --include=optional --no-audit --no-fund "$@"
    echo "$*" >"$folder/installed"
}
