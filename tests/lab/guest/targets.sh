# shellcheck shell=bash
# Other targets for the SAN of san.sh, all on the guest's loopback. The *_up functions take san_up's arguments.
#
#   alua_up              Linux's target, with a port and an ALUA group for each path
#   alua_state P STATE   optimized, standby, unavailable or transitioning
#   tgt_up, istgt_up     two targets in user space

alua_up() {
    local l p
    lio_luns "$1"
    for ((p = 0; p < $3; p++)); do
        lio_port $p "$1"
        for ((l = 0; l < $1; l++)); do
            mkdir "$SAN_CORE/lun$l/alua/port$p"
            echo $((p + 1)) >"$SAN_CORE/lun$l/alua/port$p/tg_pt_gp_id"
            echo "port$p" >"$SAN_TARGET/tpgt_$((p + 1))/lun/lun_$l/alua_tg_pt_gp"
        done
    done
    SAN_PORT_EACH=1 san_login "$@"
}

alua_state() {
    local -A code=([optimized]=0 [standby]=2 [unavailable]=3 [transitioning]=15)
    local group
    for group in "$SAN_CORE"/lun*/alua/port"$1"; do echo "${code[$2]}" >"$group/alua_access_state"; done
}

backing_files() {
    local l
    mkdir -p /run/san
    for ((l = 0; l < $1; l++)); do truncate -s "$SAN_LUN_BYTES" "/run/san/lun$l"; done
}

await_target() {
    until grep -q "0100007F:$(printf %04X 3260) 00000000:0000 0A" /proc/net/tcp; do sleep 0.1; done
}

# tgt keeps LUN 0 for its controller.
tgt_up() {
    local l admin=(tgtadm --lld iscsi)
    backing_files "$1"
    tgtd --iscsi portal=127.0.0.1:3260 2>/dev/null
    await_target
    until "${admin[@]}" -m target -o new -t 1 -T "$SAN_IQN" 2>/dev/null; do sleep 0.1; done
    for ((l = 0; l < $1; l++)); do
        "${admin[@]}" -m logicalunit -o new -t 1 -l $((l + 1)) -b "/run/san/lun$l"
    done
    "${admin[@]}" -m target -o bind -t 1 -I 127.0.0.1
    SAN_FIRST_LUN=1 san_login "$@"
}

istgt_up() {
    local l
    backing_files "$1"
    : >/run/san/auth.conf
    cat >/run/san/istgt.conf <<CONF
[Global]
  NodeBase "${SAN_IQN%:*}"
  PidFile /run/san/istgt.pid
  AuthFile /run/san/auth.conf
  MediaDirectory /run/san
  DiscoveryAuthMethod None
  MaxSessions 64
  MaxConnections 1
[UnitControl]
  AuthMethod None
  Portal UC1 127.0.0.1:3259
  Netmask 127.0.0.1
[PortalGroup1]
  Portal DA1 127.0.0.1:3260
[InitiatorGroup1]
  InitiatorName "ALL"
  Netmask 127.0.0.1
[LogicalUnit1]
  TargetName $SAN_IQN
  Mapping PortalGroup1 InitiatorGroup1
  AuthMethod None
  UnitType Disk
CONF
    for ((l = 0; l < $1; l++)); do echo "  LUN$l Storage /run/san/lun$l Auto"; done >>/run/san/istgt.conf
    istgt -c /run/san/istgt.conf >/run/san/istgt.log 2>&1
    await_target
    san_login "$@"
}
