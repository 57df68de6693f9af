# shellcheck shell=bash
# A script defines functions named test_*, then calls run_tests. Each runs in an empty directory, $WORK.

SOURCE=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
BUILD=${BUILD:-$SOURCE/build}
PATH=$BUILD/bin:$PATH:/usr/sbin:/sbin

fail() {
    printf '    line %s: %s\n' "${BASH_LINENO[1]}" "$1" >&2
    exit 1
}

# exits STATUS TEXT COMMAND...: and its output holds TEXT.
exits() {
    local output status=0
    output=$("${@:3}" 2>&1) || status=$?
    [[ $status == "$1" && $output == *"$2"* ]] || fail "'${*:3}' exited $status with: $output"
}

prints() {
    local output
    output=$("${@:2}" | xargs)
    [ "$output" = "$1" ] || fail "'${*:2}' printed '$output', not '$1'"
}

# cluster_conf DEVICE [FENCEDEVICE]
cluster_conf() {
    echo '<cluster name="c"><clusternodes><clusternode name="one" nodeid="1"/></clusternodes><fencedevices>'
    echo "<fencedevice name='s' agent='fence_scsi'><scsi device='$1'/></fencedevice>${2:-}</fencedevices></cluster>"
}

run_tests() {
    local name failed=0
    for name in $(compgen -A function test_); do
        WORK=$(mktemp -d)
        (set -e && cd "$WORK" && "$name")
        case $? in 0) echo "ok     $name" ;; *) echo "FAILED $name" && failed=1 ;; esac
        rm -rf "$WORK"
    done
    return $failed
}
