#!/bin/sh
# home.sh PROGRAM FOLDER SCRIPT: runs SCRIPT in /home/user/project, with FOLDER as /home/user and PROGRAM as `sayso`.
# The state holds absolute paths, so it is written and read at the same place, in a namespace of its own.
set -eu
top=$(mktemp -d)
trap 'rm -r "$top"' EXIT
mkdir -p "$top/user" "$top/bin" "$2/project"
touch "$top/bin/sayso"
# shellcheck disable=SC2016 # The inner shell expands them.
unshare -rm sh -ec '
    mount --bind "$1" "$0/bin/sayso"; mount --bind "$2" "$0/user"; mount --rbind "$0" /home; cd /home/user/project
    exec env -i HOME=/home/user PATH=/home/bin:/usr/local/bin:/usr/bin:/bin sh -ec "$3"
' "$top" "$@"
