#!/bin/bash
# limits.sh PROGRAM_DIR: hostile files are refused under a cap on memory and processor time.
set -u
PATH=$1:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
failed=0

# refused CAUSE COMMAND...
refused() {
    local output status
    output=$(ulimit -v 262144 -t 10 && "${@:2}" 2>&1)
    status=$?
    [[ $status == 1 && $output == *"$1"* && $output != *$'\n'* ]] && return
    echo "'${*:2}' exited $status, and did not say '$1' in one line: $output"
    failed=1
}

# One disk of plain files, so that no command could reach a real one.
mkdir -p root/sys/block/sda/device root/dev/disk/by-id
echo naa.01 >root/sys/block/sda/device/wwid
ln -s ../../sda "root/dev/disk/by-id/$(printf 'a%.0s' {1..100})!"
here=(--sysroot root --state-dir state --sysconfig /dev/null)

for option in --cluster-conf --corosync-conf --sysconfig; do
    refused "larger than the limit" scsi_reserve key "${here[@]}" $option /dev/zero
    refused "Is a directory" scsi_reserve key "${here[@]}" $option /
    refused "larger than the limit" fence_scsi -n node2 "${here[@]}" $option /dev/zero
done
refused "larger than the limit" fence_scsi </dev/zero

printf '<a>%.0s' {1..200000} >deep.xml
printf 'a {\n%.0s' {1..200000} >deep.conf
{
    echo '<!DOCTYPE cluster [<!ENTITY e0 "xxxxxxxx">'
    for n in {1..30}; do echo "<!ENTITY e$n \"&e$((n - 1));&e$((n - 1));\">"; done
    echo ']><cluster name="&e30;"/>'
} >entities.xml
echo '<!DOCTYPE cluster [<!ENTITY % outside SYSTEM "file:///dev/zero"> %outside;]><cluster/>' >external.xml
refused "nest deeper" scsi_reserve key "${here[@]}" --corosync-conf deep.conf
for reader in "scsi_reserve key ${here[*]} --cluster-conf" "recovery_plan plan"; do
    read -ra command <<<"$reader"
    refused "declares the entity" "${command[@]}" entities.xml
    refused "declares the entity" "${command[@]}" external.xml
done
refused "nest deeper" scsi_reserve key "${here[@]}" --cluster-conf deep.xml
refused "malformed XML" recovery_plan plan /dev/zero
mkdir folder && refused "no cib.xml" recovery_plan plan folder
refused "too much work" scsi_reserve devices "${here[@]}" --devices '/dev/disk/by-id/(a+)+\d'
exit $failed
