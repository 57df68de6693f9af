# shellcheck shell=bash
# For lab tests with several guests: one serves the LUNs, and the others reach them through QEMU's iSCSI
# client, over this machine's loopback. A script defines functions named test_*, then calls run_tests.
# ONLY=REGEX picks some. Consoles are kept in $WORK, as NAME.out.
#
#   target_up LUNS, on_target COMMAND...    start the serving guest; run a function of target.sh in it
#   attach LUN INITIATOR                    add a path to OPTIONS, the QEMU options of the next guest
#   prepare LUN INITIATOR                   add one that appears at `plug_in NAME LUN INITIATOR`
#   boot NAME IMAGE ARGUMENTS [OPTION...]   start a guest from an initrd
#   await NAME REGEX                        wait until its console says this, after the last match
#   monitor NAME COMMAND, keyboard NAME LINE, power_off NAME

set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
LAB=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
export BUILD=${BUILD:-$(realpath "$LAB/../../build")}
WORK=$BUILD/lab/$(basename "$(dirname "$(realpath "$0")")")
PATIENCE=${PATIENCE:-400}
OPTIONS=()
rm -rf "$WORK"
mkdir -p "$WORK/target"

# shellcheck source=tests/lab/machines/image.sh
. "$LAB/machines/image.sh"

die() {
    echo "    $*" >&2
    exit 1
}

free_port() {
    python3 -c 'import socket, sys
s = socket.socket(type=getattr(socket, sys.argv[1]))
s.bind(("127.0.0.1", 0))
print(s.getsockname()[1])' "SOCK_$1"
}

# guest_options NAME: sets GUEST to the QEMU options that let this script steer it.
guest_options() {
    rm -f "$WORK/$1".*
    mkfifo "$WORK/$1.in" "$WORK/$1.monitor.in"
    touch "$WORK/$1.out" "$WORK/$1.monitor.out"
    echo 0 >"$WORK/$1.seen"
    GUEST=(-pidfile "$WORK/$1.pid" -chardev "pipe,id=monitor,path=$WORK/$1.monitor" -mon monitor -device virtio-scsi-pci)
}

# run_in_guest NAME SCRIPT [OPTION...]: as `vm` does, in the background.
run_in_guest() {
    guest_options "$1"
    VM_CPUS=1 VM_TIMEOUT=7200 "$LAB/vm" "$2" "${GUEST[@]}" "${@:3}" >"$WORK/$1.out" 2>&1 &
    echo $! >"$WORK/$1.job"
}

boot() {
    # For a slow emulator. Zeroing pages that once held the initrd's code is very slow there.
    local quick='no_timer_check init_on_alloc=0 mitigations=off cryptomgr.notests'
    guest_options "$1"
    timeout 3600 qemu-system-x86_64 -accel tcg -cpu qemu64 -m 768 -nodefaults -no-reboot -display none "${GUEST[@]}" \
        -serial "pipe:$WORK/$1" -kernel "$KERNEL"/boot/vmlinuz-* -initrd "$WORK/$2.img" \
        -append "console=ttyS0 loglevel=5 panic=-1 $quick systemd.show_status=error $3" \
        "${@:4}" </dev/null 2>"$WORK/$1.errors" &
    echo $! >"$WORK/$1.job"
}

is_running() { kill -0 "$(<"$WORK/$1.job")" 2>/dev/null; }
monitor() { echo "$2" 1<>"$WORK/$1.monitor.in"; }
keyboard() { echo "$2" 1<>"$WORK/$1.in"; }

power_off() {
    while is_running "$1"; do monitor "$1" quit && sleep 0.5; done
    rm "$WORK/$1.job"
}

power_off_all_but() {
    local job
    for job in "$WORK"/*.job; do
        job=$(basename "$job" .job)
        [ "$job" = '*' ] || [ "$job" = "$1" ] || power_off "$job"
    done
}

await() {
    local seen line deadline=$((SECONDS + PATIENCE)) running=true
    seen=$(<"$WORK/$1.seen")
    while $running && ((SECONDS < deadline)); do
        is_running "$1" || running=false
        if line=$(tail -n "+$((seen + 1))" "$WORK/$1.out" | grep -anE -- "$2" | sed -n '1s/:.*//p') && [ "$line" ]; then
            echo $((seen + line)) >"$WORK/$1.seen"
            return
        fi
        sleep 0.5
    done
    tail -n 15 "$WORK/$1.out" >&2
    die "$1 never said '$2'"
}

never_said() {
    ! grep -aE -- "$2" "$WORK/$1.out" >&2 || die "$1 said '$2'"
}

target_up() {
    PORT=$(free_port STREAM)
    echo "$1" >"$WORK/target/luns"
    trap 'power_off_all_but none' EXIT
    OUT=$WORK/target run_in_guest target "$LAB/machines/target.sh" -device virtio-net-pci,netdev=n \
        -netdev "user,id=n,restrict=on,hostfwd=tcp:127.0.0.1:$PORT-:3260"
    await target '^serving'
}

on_target() {
    rm -f "$WORK/target/reply"
    printf '%s\n' "$@" >"$WORK/target/next"
    mv "$WORK/target/next" "$WORK/target/request"
    await target '^finished'
    [ -e "$WORK/target/reply" ] || die "'$*' failed: see $WORK/target.out"
    cat "$WORK/target/reply"
}

has_keys() {
    local keys
    keys=$(on_target keys_of "$1")
    [ "$keys" = "${*:2}" ] || die "LUN $1 lists '$keys', not '${*:2}'"
}

# The target derives it from the serial number that san.sh sets.
wwn() { printf '6001405%08x00004000800000000' $(($1 + 1)); }

prepare() {
    local iqn=iqn.2003-01.test.lab portal=transport=tcp,portal=127.0.0.1:$PORT
    OPTIONS+=(-blockdev "driver=iscsi,node-name=$2-$1,$portal,target=$iqn:san,lun=$1,initiator-name=$iqn:$2")
}

disk() { echo "scsi-block,drive=$2-$1,rerror=report,werror=report"; }
plug_in() { monitor "$1" "device_add $(disk "$2" "$3")"; }
attach() { prepare "$@" && OPTIONS+=(-device "$(disk "$@")"); }

# cable N: sets OPTIONS to node N's end of the link between nodes 1 and 2, with the MAC 52:54:00:00:00:0N.
cable() {
    [ "${ENDS:-}" ] || ENDS=("$(free_port DGRAM)" "$(free_port DGRAM)")
    OPTIONS=(-device "virtio-net-pci,netdev=cable,mac=52:54:00:00:00:0$1"
        -netdev "socket,id=cable,localaddr=127.0.0.1:${ENDS[$1 - 1]},udp=127.0.0.1:${ENDS[2 - $1]}")
}

# run_tests [VARIANT...]: each test, once with each variant as its argument.
run_tests() {
    local name variant passed=0 failed=0
    for name in $(compgen -A function test_); do
        for variant in "${@:-}"; do
            [[ "$name $variant" =~ ${ONLY:-.} ]] || continue
            # Not as a condition, which would turn off set -e.
            set +e
            (set -e && "$name" "$variant")
            case $? in
                0) echo "ok     $name $variant" && passed=$((passed + 1)) ;;
                *)
                    echo "FAILED $name $variant: see $WORK/$name-$variant" && failed=$((failed + 1))
                    mkdir "$WORK/$name-$variant" && cp "$WORK"/*.out "$WORK/$name-$variant" 2>/dev/null
                    ;;
            esac
            set -e
            power_off_all_but target
        done
    done
    echo "$passed passed, $failed failed"
    [ "$failed" = 0 ] && [ "$passed" -gt 0 ]
}
