# shellcheck shell=bash
# Completion of mpitop for bash-completion. mpitop itself knows the words.
_mpitop() {
    # shellcheck disable=SC2034 # _init_completion sets prev
    local cur prev words cword lines kind first
    _init_completion -n =: || return
    mapfile -t lines < <("${words[0]/#\~/$HOME}" complete -- "${words[@]:1:cword}" 2>/dev/null)
    read -r kind first <<<"${lines[0]-}"
    [[ $cur == --*=* ]] && cur=${cur#*=}
    case $kind in
    files) _filedir ;;
    words)
        lines=("${lines[@]:1}")
        COMPREPLY=("${lines[@]%%$'\t'*}")
        ;;
    command)
        # The shell's own list of words is also split at = and :, so it may be longer.
        local offset=$first
        while ((offset < COMP_CWORD)) && [[ ${COMP_WORDS[offset]} != "${words[first]}" ]]; do
            ((offset++))
        done
        _command_offset "$offset"
        ;;
    esac
}
complete -F _mpitop mpitop
