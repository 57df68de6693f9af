# shellcheck shell=bash
# The configuration of corosync and dlm_controld for two nodes at the ends of `cable`.

write_corosync_conf() {
    cat >"$WORK/etc/corosync/corosync.conf" <<END
totem {
    version: 2
    cluster_name: lab
    token: 15000
}
quorum {
    provider: corosync_votequorum
    two_node: 1
}
nodelist {
$(for n in 1 2; do printf '    node {\n name: node%s\n nodeid: %s\n ring0_addr: 192.168.7.%s\n    }\n' $n $n $n; done)
}
END
}

# write_dlm_conf AGENT. Both halves stay quorate and call it, so the delay makes node 1 the survivor.
write_dlm_conf() {
    mkdir -p "$WORK/etc/dlm"
    cat >"$WORK/etc/dlm/dlm.conf" <<END
enable_startup_fencing=0
device scsi $1
connect scsi node=1 delay=40
connect scsi node=2
END
}
