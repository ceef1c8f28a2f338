# Sourced by the other scripts. It finds Python, and makes the virtual environment on first use.
# PYTHON names the interpreter to use, and ARCHIVER_VENV another place for the environment.

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)
venv=${ARCHIVER_VENV:-$root/.venv}

find_python() {
  local candidate
  for candidate in ${PYTHON:+"$PYTHON"} python3 python python3.{14,13,12,11}; do
    if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$candidate"
      return
    fi
  done
  echo "archiver needs Python 3.11 or later. Install it, or name it: PYTHON=/path/to/python" >&2
  return 1
}

# prepare [EXTRA]: install the checkout, unless that was done since it moved or its requirements changed.
prepare() {
  local extra=${1:-} python wanted
  local stamp=$venv/installed${extra:+-$extra}
  wanted=$({ echo "$root"; cat "$root/pyproject.toml" "$root/constraints.txt"; } | cksum)
  if [[ -x $venv/bin/python && -f $stamp && $(<"$stamp") == "$wanted" ]]; then
    return
  fi
  echo "Installing archiver and its dependencies in $venv ..." >&2
  if ! "$venv/bin/python" -m pip --version >/dev/null 2>&1; then
    python=$(find_python)
    "$python" -m venv "$venv" >&2
  fi
  (cd "$root" && "$venv/bin/python" -m pip install --quiet --disable-pip-version-check \
    --constraint constraints.txt --editable ".${extra:+[$extra]}" >&2 </dev/null)
  echo "$wanted" >"$stamp"
}
