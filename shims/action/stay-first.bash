# shellcheck shell=bash disable=SC1090
# bash reads this at the start of each step, as BASH_ENV. What the step starts does not.
tfshim_home=$(cd "${BASH_SOURCE[0]%/*}" && pwd)
BASH_ENV=$(< "$tfshim_home/earlier-bash-env")
if [ -f "$BASH_ENV" ]; then . "$BASH_ENV"; else unset BASH_ENV; fi
[ "${PATH%%:*}" = "$tfshim_home/bin" ] || PATH=$tfshim_home/bin:$PATH
unset tfshim_home
