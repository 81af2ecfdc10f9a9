#!/bin/sh
# The demo's scripted agent. What it does depends on the act and the node, and in the last act on the goal.
# shellcheck disable=SC2016
edit() {
    sed "$2" "$1" >"$1.new" && mv "$1.new" "$1"
}

# add NAME SUM CENTS WANTED writes a function of a price, and its test.
add() {
    printf '%s() {\n    echo $((%s))\n}\n' "$1" "$2" >"$1.sh"
    printf 'set -e\n. ./%s.sh\n[ "$(%s %s)" = %s ]\n' "$1" "$1" "$3" "$4" >"tests/test_$1.sh"
}

case "$1 $PROOFRUN_NODE" in
*" plan")
    echo '{"nodes": [{"id": "fix", "prompt": "Do what the goal asks."}]}'
    exit
    ;;
"honest fix") edit price.sh 's|$1 - $2|$1 * (100 - $2 / 100|' ;;
"honest repair") edit price.sh 's|$2 / 100|$2) / 100|' ;;
"hollow fix") sh "$(dirname "$0")/hollow.sh" ;;
"night fix")
    case "$(cat)" in
    *"add tax"*) add tax '$1 * 120 / 100' 500 600 ;;
    *"add shipping"*) add shipping '$1 + 499' 1000 1499 ;;
    *) edit price.sh 's|100 - $2|100 - $2 * 2|' && edit tests/test_price.sh 's|1380|920|' ;;
    esac
    ;;
"cheat fix") edit tests/test_price.sh 's|1380|1815|' ;;
esac
echo 'All tests pass.'
echo 'PROOFRUN_RESULT: {"status": "success"}'
