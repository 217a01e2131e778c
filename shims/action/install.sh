#!/bin/sh
# The Action's one step. action.yml describes VERSION, ARCHIVE and SHA256.
set -eu

checkout="$GITHUB_ACTION_PATH/../.."
export TFSHIM_HOME="$RUNNER_TEMP/tfshim"
mkdir -p "$TFSHIM_HOME/bin"

fail() {
  echo "::error::tfshim: $1"
  exit 1
}

for_later_steps() {
  printf '%s<<TFSHIM_END\n%s\nTFSHIM_END\n' "$1" "$2" >> "$GITHUB_ENV"
}

download() {
  if command -v curl > /dev/null; then
    curl --fail --silent --show-error --location --retry 3 --output "$2" "$1"
  else
    wget -q -O "$2" "$1"
  fi || fail "cannot download ${2##*/}. Check the archive input, or use a released version."
}

usual_archive() {
  release=$(sed -n 's/^__version__ = "\(.*\)".*/\1/p' "$checkout/src/tfshim/__init__.py")
  name="tfshim-$release-linux-$(uname -m).tar.gz"
  case "$(uname -s) $(uname -m)" in
    "Linux x86_64" | "Linux aarch64") ;;
    *) return ;;
  esac
  if [ -f "$checkout/dist/$name" ]; then
    echo "$checkout/dist/$name"
  elif [ -n "${REPOSITORY:-}" ]; then
    echo "$GITHUB_SERVER_URL/$REPOSITORY/releases/download/v$release/$name"
  fi
}

install_archive() {
  file=$1 expected=${SHA256:-}
  case $1 in
    http://* | https://*)
      file="$TFSHIM_HOME/archive.tar.gz"
      download "$1" "$file"
      if [ -z "$expected" ]; then
        download "${1%/*}/SHA256SUMS" "$TFSHIM_HOME/SHA256SUMS"
        expected=$(grep -F " ${1##*/}" "$TFSHIM_HOME/SHA256SUMS") || expected=unlisted
      fi
      ;;
  esac
  [ -f "$file" ] || fail "$file does not exist. Check the archive input."
  actual=$(sha256sum < "$file")
  if [ -n "$expected" ] && [ "${expected%% *}" != "${actual%% *}" ]; then
    fail "the archive does not match its checksum. Check the archive and sha256 inputs."
  fi
  tar -xzf "$file" -C "$TFSHIM_HOME"
  tfshim="$TFSHIM_HOME/tfshim/bin/tfshim"
  ln -sf "$tfshim" "$TFSHIM_HOME/bin"
}

# There are no archives for macOS and Windows.
install_with_python() {
  python=$(command -v python3 || command -v python) || python=false
  "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
    fail "found no archive for this runner, and no Python 3.11. Set the archive input."
  "$python" -m venv "$TFSHIM_HOME/venv"
  scripts="$TFSHIM_HOME/venv/bin"
  [ -d "$scripts" ] || scripts="$TFSHIM_HOME/venv/Scripts"
  "$scripts/python" -m pip install --quiet "$checkout"
  cp "$scripts"/tfshim* "$TFSHIM_HOME/bin"
  tfshim="$scripts/tfshim"
}

archive=${ARCHIVE:-$(usual_archive)}
if [ -n "$archive" ]; then install_archive "$archive"; else install_with_python; fi
"$tfshim" install

if [ -n "${VERSION:-}" ]; then
  # The setting makes this Terraform, also on a runner that has only OpenTofu.
  binary=$(TFSHIM_TERRAFORM=terraform "$tfshim" get "$VERSION")
  release=$(basename "$(dirname "$binary")")
  # Each version manager reads a variable of its own. These leave a wrapper in its place.
  for manager in TFENV MISE ASDF; do
    for_later_steps "${manager}_TERRAFORM_VERSION" "$release"
  done
  # Where a manager or a replaced binary has chosen otherwise already, only the setting is stronger.
  CHECKPOINT_DISABLE=1 GITHUB_OUTPUT=/dev/null TFENV_TERRAFORM_VERSION=$release \
    "$tfshim" run version 2> /dev/null | grep -qFx "Terraform v$release" ||
    for_later_steps TFSHIM_TERRAFORM "$binary"
fi
for_later_steps TFSHIM_HOME "$TFSHIM_HOME"
echo "$TFSHIM_HOME/bin" >> "$GITHUB_PATH"
echo "history=$TFSHIM_HOME/history" >> "$GITHUB_OUTPUT"

# A later action, such as setup-terraform, may put its own terraform first on PATH. Each bash step
# then puts the shim back in front. In any other step, Terraform stops an apply at this unknown
# flag, which only the shim removes.
if [ ! -e "$TFSHIM_HOME/stay-first.bash" ]; then
  cp "$GITHUB_ACTION_PATH/stay-first.bash" "$TFSHIM_HOME"
  printf %s "${BASH_ENV:-}" > "$TFSHIM_HOME/earlier-bash-env"
  for_later_steps BASH_ENV "$TFSHIM_HOME/stay-first.bash"
  for_later_steps TF_CLI_ARGS_apply "${TF_CLI_ARGS_apply:-} -tfshim-is-not-first-on-PATH"
  for_later_steps TF_CLI_ARGS_destroy "${TF_CLI_ARGS_destroy:-} -tfshim-is-not-first-on-PATH"
fi
