#!/bin/sh
# write.sh PROGRAM: keeps a home folder with each kind of state that PROGRAM writes, as VERSION.tar.gz beside this file.
# Its key and its token are made here, and guard nothing.
set -eu
here=$(dirname "$(realpath "$0")")
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
cp "$here/../../door/programs/terminal.py" "$home"
cp -R "$here/../../../../../examples/processes/refund-routing" "$home"
# shellcheck disable=SC2016 # The inner shell expands them.
"$here/home.sh" "$(realpath "$1")" "$home" '
    person() { python3 ../terminal.py "" "" sayso "$@"; }
    asked() { sayso "$@" --json | jq -r "if .facts then .id else .question end"; }
    git config --global user.name Test; git config --global user.email test@example.invalid
    git init -qb main --template=; mkdir .sayso ../skill
    printf "version = 1\n[[allow]]\nconnect = [\"trusted.example\"]\n" >.sayso/policy.toml
    echo "echo changed >notes.txt" >job.sh; echo first >notes.txt; git add -A; git commit -qm Start
    printf -- "---\nname: skill\ndescription: A skill.\n---\n" >../skill/SKILL.md
    printf "version = 1\n[[allow]]\nread = [\".\"]\n" >../skill/policy.toml
    person trust; sayso decide --skill ../skill ls
    person answer "$(asked decide "curl https://learned.example")" add-row
    asked decide "curl https://open.example" >../question
    sayso decide --session s1 "touch made.txt"
    sayso run "sh job.sh"
    echo "{\"id\": \"C-1\"}" >../change.json; asked gate check ../change.json >../change; person gate approve "$(cat ../change)"
    asked decision record --decision Wait --rationale Unsure --confidence 0.1 --category testing --alternative Go >../decision
    sayso token create --role person reviewer >/dev/null
    sayso process publish ../refund-routing --role "*=reviewer"
    sayso process start refund-routing --input order=A --input amount=1.10 --input reason=late --json | jq -r .run.id >../run
    sayso log verify --json | jq .entries >../entries
'
rm -r "$home/terminal.py" "$home/refund-routing"
tar -C "$home" --owner=0 --group=0 --numeric-owner -czf "$here/$("$1" --version | cut -d ' ' -f 2).tar.gz" .
