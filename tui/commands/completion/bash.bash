# Completion of gpuadm for bash. Load it with: source <(gpuadm completion bash)

_gpuadm() {
    local program=${1/#\~\//$HOME/} directives
    type -P -- "$program" >/dev/null || program=gpuadm
    # The answers come quoted, and are never expanded here.
    mapfile -t COMPREPLY < <(command "$program" __complete \
        --line="${COMP_LINE:0:COMP_POINT}" --replacing="$2" 2>/dev/null)
    ((${#COMPREPLY[@]})) || return 0
    directives=${COMPREPLY[-1]}
    unset 'COMPREPLY[-1]'
    case $directives in
    :0) compopt -o default ;;
    :6) compopt -o nospace ;;
    esac
}

complete -F _gpuadm gpuadm
