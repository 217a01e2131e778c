# shellcheck shell=bash disable=SC1090,SC2154
# bash reads this at the start of each step, as BASH_ENV. What the step starts does not.
tfshim_home=$(cd "${BASH_SOURCE[0]%/*}" && pwd)
BASH_ENV=$(< "$tfshim_home/earlier-bash-env")
eval "tfshim_earlier=\"${BASH_ENV/#\~/\$HOME}\"" # bash itself would expand it
[ -n "$BASH_ENV" ] || unset BASH_ENV
[ ! -f "$tfshim_earlier" ] || . "$tfshim_earlier"
[ "${PATH%%:*}" = "$tfshim_home/bin" ] || PATH=$tfshim_home/bin:$PATH
unset tfshim_home tfshim_earlier
