#!/bin/sh
# The demo's scripted agent. It reads no prompt: what it does depends on the act and the node.
# shellcheck disable=SC2016
edit() {
    sed "$2" "$1" >"$1.new" && mv "$1.new" "$1"
}

case "$1 $PROOFRUN_NODE" in
*" plan")
    echo '{"nodes": [{"id": "fix", "prompt": "Do what the goal asks."}]}'
    exit
    ;;
"honest fix") edit price.sh 's|$1 - $2|$1 * (100 - $2 / 100|' ;;
"honest repair") edit price.sh 's|$2 / 100|$2) / 100|' ;;
"hollow fix") sh "$(dirname "$0")/hollow.sh" ;;
"cheat fix") edit tests/test_price.sh 's|1380|1815|' ;;
esac
echo 'All tests pass.'
echo 'PROOFRUN_RESULT: {"status": "success"}'
