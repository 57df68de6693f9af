# shellcheck shell=bash
# What a one-guest test script sources. It defines functions named test_*, then calls run_tests.
# Each starts with blank LUNs and freshly booted nodes. ONLY=REGEX picks some.
#
#   expect STATUS COMMAND...   runs it, and keeps its output in $OUTPUT and its duration in $MILLISECONDS
#   says TEXT                  that output holds TEXT
#   writes N [L...]            node N can write through every path to these LUNs (default: all)
#   locked_out N [L...]        through none
#   has_keys L KEY...          LUN L lists exactly these

# shellcheck source=tests/lab/guest/san.sh
. "$LAB/guest/san.sh"
# shellcheck source=tests/lab/guest/faults.sh
. "$LAB/guest/faults.sh"
# shellcheck source=tests/lab/guest/nodes.sh
. "$LAB/guest/nodes.sh"

remove_cluster_files() {
    rm -f /etc/cluster/cluster.conf /etc/corosync/corosync.conf /etc/{sysconfig,default}/cluster \
        /var/lib/pacemaker/cib/cib.xml
}

# The guest sees the host's /etc.
remove_cluster_files
rm -f /etc/multipath.conf
mkdir -p /etc/sysconfig /etc/corosync

die() {
    echo "    $*" >&2
    exit 1
}

expect() {
    local status=0 start=${EPOCHREALTIME/./}
    OUTPUT=$("${@:2}" 2>&1) || status=$?
    export MILLISECONDS=$(((${EPOCHREALTIME/./} - start) / 1000))
    [ "$status" = "$1" ] || die "'${*:2}' exited $status, not $1: $OUTPUT"
}

says() {
    [[ $OUTPUT == *"$1"* ]] || die "no '$1' in: $OUTPUT"
}

same() {
    [ "$1" = "$2" ] || die "got '$1', not '$2'"
}

paths_of() {
    local lun
    [ $# -gt 1 ] || set -- "$1" '*'
    for lun in "${@:2}"; do compgen -G "/dev/san/node$1/lun${lun}p*" || echo "no-path-to-lun-$lun"; done
}

writes() {
    local path
    for path in $(paths_of "$@"); do can_write "$path" || die "$path cannot write"; done
}

# The read shows that it is the reservation that refuses, not a broken path.
locked_out() {
    local path
    for path in $(paths_of "$@"); do
        ! can_write "$path" || die "$path can write"
        dd if="$path" of=/dev/null bs=4096 count=1 iflag=direct status=none || die "$path cannot even read"
    done
}

has_keys() {
    same "$(keys "/dev/san/node1/lun$1p0" | xargs)" "${*:2}"
}

start_nodes() {
    local n
    for n; do expect 0 node "$n" scsi_reserve start; done
}

# fence_as_fenced BY VICTIM [LINE...]
fence_as_fenced() {
    printf '%s\n' agent=fence_scsi "nodename=node$2" "${@:3}" | node "$1" fence_scsi
}

# A script may define its own.
before_each() { :; }

run_tests() {
    local name passed=0 failed=0
    for name in $(compgen -A function test_ | grep -E "${ONLY:-.}"); do
        san_clear >/dev/null
        nodes_reboot
        remove_cluster_files
        before_each
        # Not as a condition, which would turn off set -e.
        (
            set -e
            "$name"
        )
        case $? in
            0) echo "ok     $name" && passed=$((passed + 1)) ;;
            *) echo "FAILED $name" && failed=$((failed + 1)) ;;
        esac
    done
    echo "$passed passed, $failed failed"
    [ "$failed" = 0 ] && [ "$passed" -gt 0 ]
}
