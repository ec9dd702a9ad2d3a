# Completion of gpuadm for fish. Load it with: gpuadm completion fish | source

function __gpuadm_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct | string unescape)
    set -l program (string replace -r '^~/' "$HOME/" -- $words[1])
    command -q -- $program; or set program gpuadm
    set -e words[1]
    set -l answers (command $program __complete -- $words "$typed" 2>/dev/null)
    set -l directives $answers[-1]
    set -e answers[-1]
    set -l lead (string match -r -- '^-[^=]*=' "$typed")
    if test "$directives" = :0
        set answers (__fish_complete_path (string replace -r -- '^-[^=]*=' '' "$typed"))
    end
    string join \n -- "$lead"$answers
end

complete -c gpuadm -e
complete -c gpuadm -f -a '(__gpuadm_complete)'
