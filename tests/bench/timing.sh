# shellcheck shell=bash
# shellcheck source=tests/lab/guest/testing.sh
. "$LAB/guest/testing.sh"

victim_returns() {
    node 2 scsi_reserve start --force --key a0002 --devices '/dev/sd.*' --timeout 600 >/dev/null
}

# median RUNS PREPARATION COMMAND...: milliseconds on node 1, without the cost of getting there.
median() {
    local run times=()
    for ((run = 0; run < $1; run++)); do
        $2
        # shellcheck disable=SC2016
        times+=("$(node 1 bash -c 'start=${EPOCHREALTIME/./}
            "$@" >/tmp/output 2>&1 && echo $(((${EPOCHREALTIME/./} - start) / 1000))' - "${@:3}")") ||
            die "'${*:3:4}' failed: $(</tmp/output)"
    done
    printf '%s\n' "${times[@]}" | sort -n | sed -n "$((($1 + 1) / 2))p"
}

# ratio THEIRS OURS
ratio() {
    echo "$(($1 / $2)).$((10 * $1 / $2 % 10))x"
}
