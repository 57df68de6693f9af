# shellcheck shell=bash
# write_corosync_conf NODES: cluster "mycluster" on the loopback, in which node 1 alone is quorate.

write_corosync_conf() {
    local n
    {
        printf 'totem {\n version: 2\n cluster_name: mycluster\n}\n'
        printf 'quorum {\n provider: corosync_votequorum\n}\nnodelist {\n'
        for ((n = 1; n <= $1; n++)); do
            printf ' node {\n  name: node%d\n  nodeid: %d\n  ring0_addr: 127.0.0.%d\n  quorum_votes: %d\n }\n' \
                $n $n $n $((n == 1 ? $1 + 1 : 1))
        done
        echo '}'
    } >/etc/corosync/corosync.conf
}
