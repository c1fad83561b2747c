# Bash completion for traceloom. Commands, options and formats come from the program's own help.

_traceloom() {
    local word=${COMP_WORDS[COMP_CWORD]} choices=
    case ${COMP_WORDS[COMP_CWORD - 1]} in
    --format) choices=$("$1" export --help | sed -n '/^Formats:/,/^$/s/^  \([a-z]*\) .*/\1/p') ;;
    --by) choices="function thread process binary line" ;;
    --framing) choices="none frames tpiu dstream" ;;
    --source) choices="etmv4 ete etmv3 ptm mtb itm stm" ;;
    *)
        if [[ $word == -* ]]; then
            choices=$({ "$1" "${COMP_WORDS[1]}" --help || "$1" --help; } 2>/dev/null |
                grep -oE -e '--[a-z][a-z-]+' | sort -u)
        elif ((COMP_CWORD == 1)); then
            choices=$("$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _traceloom traceloom
