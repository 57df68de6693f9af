# shellcheck shell=bash
# Completes scsi_reserve and fence_scsi from their own --help, so it cannot fall behind them.

_sharedroot_scsi() {
    local word=$2 previous=$3 words='' each commands
    case $previous in
        --cluster-conf | --corosync-conf | --sysconfig | --state-dir | --sysroot | --devices | -d | --logfile | \
            --debug-file | add-path | drill)
            return
            ;;
        -o | --action) words='on off status monitor metadata validate-all' ;;
        *)
            if [[ $word == -* || $1 != *scsi_reserve ]]; then
                words=$("$1" --help 2>/dev/null | grep -E '^ {1,8}-' | grep -oE -- '--[a-z][a-z0-9_-]*')
            else
                commands=$("$1" --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([a-z-]*\) .*/\1/p')
                words=$commands
                for each in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
                    [[ $'\n'$commands$'\n' != *$'\n'"$each"$'\n'* ]] || words=''
                done
            fi
            ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _sharedroot_scsi scsi_reserve fence_scsi
