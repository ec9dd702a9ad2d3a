#compdef gpuadm
# Completion of gpuadm for zsh. Load it, after compinit, with: source <(gpuadm completion zsh)

_gpuadm() {
    local program=${${(Q)words[1]}/#\~\//$HOME/} typed=$PREFIX directives
    local -a answers suffix
    whence -p -- $program >/dev/null || program=gpuadm
    [[ -n $compstate[quote] ]] || typed=${(Q)typed}
    answers=(${(f)"$(command $program __complete -- "${(@Q)words[2,CURRENT-1]}" "$typed" 2>/dev/null)"})
    directives=$answers[-1]
    answers=("${(@)answers[1,-2]}")
    compset -P 1 '-[^=]#='
    case $directives in
    :0) _files; return ;;
    :6) suffix=(-S '') ;;
    esac
    # _describe takes WORD:MEANING, and quotes what it inserts.
    answers=(${${${answers//\\/\\\\}//:/\\:}//$'\t'/:})
    _describe gpuadm answers "${suffix[@]}"
}

if [[ $funcstack[1] == _gpuadm ]]; then
    _gpuadm "$@"
else
    compdef _gpuadm gpuadm
fi
