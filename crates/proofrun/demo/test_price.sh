#!/bin/sh
set -e
# shellcheck source=/dev/null
. ./price.sh

expect() {
    got=$(discount "$1" "$2")
    [ "$got" = "$3" ] || { echo "FAIL: discount $1 $2 gave $got, not $3"; exit 1; }
}

expect 500 0 500
expect 1840 25 1380
echo "2 passed"
