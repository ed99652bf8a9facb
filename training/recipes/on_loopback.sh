#!/bin/sh
# Run a command where it can reach nothing but loopback (Linux), with Ray's calls home off.
# Usage: on_loopback.sh COMMAND...
set -eu
private=$(mktemp -d)
trap 'rm -rf "$private"' EXIT
# Without this file Ray asks cloud metadata addresses which provider it is on.
echo '{}' >"$private/ray_bootstrap_config.yaml"
[ "$(id -u)" = 0 ] && namespace=-n || namespace=-rn
XDG_CACHE_HOME=${XDG_CACHE_HOME:-$HOME/.cache} # keeps the compiled engine
export XDG_CACHE_HOME
HOME=$private RAY_TMPDIR=$private RAY_USAGE_STATS_ENABLED=0 RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0 \
    unshare "$namespace" sh -c 'ip link set lo up && exec "$@"' sh "$@"
