# shellcheck shell=sh
# The gate before the root mount, for dracut and for OSR's initrd. `scsi_reserve boot` decides; this reports.

scsi_reserve_last=/run/scsi_reserve.last

# To the kernel's log as well, at a level that "quiet" lets through: a splash screen hides the console.
scsi_reserve_say() {
    printf '%s\n' "$1" | while IFS= read -r line; do
        printf '<2>scsi_reserve: %.900s\n' "${line#scsi_reserve: }" >/dev/kmsg || printf '%s\n' "$line" >&2
    done
}

# One attempt, with the status of `scsi_reserve boot`. Polling repeats no message.
scsi_reserve_try() (
    output=$(scsi_reserve boot 2>&1)
    status=$?
    if [ "$output" != "$(cat $scsi_reserve_last 2>/dev/null)" ]; then
        printf '%s\n' "$output" >$scsi_reserve_last
        scsi_reserve_say "$output"
    fi
    exit $status
)

# Tries until `scsi_reserve boot` has succeeded or given up.
scsi_reserve_await() {
    while :; do
        scsi_reserve_try && return
        [ $? = 75 ] || break
        sleep 1
    done
    scsi_reserve_say "this node is not registered, so the root file system stays unmounted.
Mend the cause and leave the shell to try again; 'scsi_reserve boot --force' lets a fenced node back in."
    return 1
}

# scsi_reserve_gate SHELL COMMAND...: returns only once registered, however often the shell is left.
scsi_reserve_gate() {
    until scsi_reserve_await; do
        "$@"
        rm -f $scsi_reserve_last
    done
}
