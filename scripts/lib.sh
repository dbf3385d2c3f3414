# Shared by the scripts beside it, which run from the top of the checkout.

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# need PROGRAM:DEBIAN_PACKAGE...
need() {
    local missing=() pair
    for pair in "$@"; do
        PATH="$PATH:/usr/sbin" command -v "${pair%%:*}" >/dev/null || missing+=("${pair#*:}")
    done
    [ ${#missing[@]} = 0 ] || debian_install "${missing[@]}"
}

debian_install() {
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

new_environment() {
    python3 -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Hearthwatch needs Python 3.11 or later")'
    python3 -c 'import ensurepip' 2>/dev/null || debian_install python3-venv
    python3 -m venv "$1"
}

# environment FOLDER EXTRA: this checkout, installed in place. Quick when nothing has changed.
environment() {
    local wanted
    wanted=$( (pwd; cat pyproject.toml constraints.txt) | sha256sum)
    [ "$(cat "$1/installed-$2" 2>/dev/null)" != "$wanted" ] || return 0
    echo "Installing into $1 ..." >&2
    new_environment "$1"
    "$1/bin/python" -m pip install --quiet --no-compile --constraint constraints.txt --editable ".[$2]"
    echo "$wanted" >"$1/installed-$2"
}
