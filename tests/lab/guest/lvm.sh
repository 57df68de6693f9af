# shellcheck shell=bash
# Volume groups written by lvm2 itself.
#
#   make_group NAME local|clustered|lvmlockd DEVICE...
#   lvm_on DEVICE... -- COMMAND...     runs an LVM command that sees only these devices

lvm_on() {
    local devices=()
    while [ "$1" != -- ]; do devices+=("$(realpath "$1")") && shift; done
    "${@:2}" --devices "$(IFS=, && echo "${devices[*]}")" --config 'devices { obtain_device_list_from_udev=0 }'
}

# lvm2 2.03 creates no clustered group, but restores one from a backup.
make_group() {
    local backup=/tmp/$1.vg
    # shellcheck disable=SC2046
    lvm_on "${@:3}" -- vgcreate -qq "$1" $(realpath "${@:3}")
    [ "$2" != local ] || return 0
    lvm_on "${@:3}" -- vgcfgbackup -qq -f "$backup" "$1"
    case $2 in
        clustered) sed -i '0,/"WRITE"/s//&, "CLUSTERED"/' "$backup" ;;
        lvmlockd) sed -i '0,/extent_size/s//lock_type = "dlm"\nlock_args = "1.0.0:lab"\n&/' "$backup" ;;
    esac
    lvm_on "${@:3}" -- vgcfgrestore -qq -f "$backup" "$1"
}
