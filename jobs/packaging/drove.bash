# shellcheck shell=bash
# Bash completion for drove. The program says what may come next, from the tables that it parses with.

# Set `words` to the line up to the cursor, without quotes. Bash has also split it at each = and :, which this undoes.
_drove_words() {
    local line=${COMP_LINE:0:COMP_POINT} piece blanks
    words=()
    for piece in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
        blanks=${line%%[![:space:]]*}
        line=${line:${#blanks}}
        piece=${line:0:${#piece}}
        line=${line:${#piece}}
        [[ -z $blanks && ${#words[@]} != 0 ]] || words+=("")
        words[${#words[@]} - 1]+=${piece//[\\\'\"]/}
    done
}

# $2 is the end of the last word, which is all that a reply replaces.
_drove() {
    local words kind text found=() IFS=$'\n'
    _drove_words
    local last=${words[${#words[@]} - 1]} replaced=${2//[\\\'\"]/}
    COMPREPLY=()
    while IFS=' ' read -r kind text; do
        case $kind in
        word | stem)
            [[ $kind == word ]] || compopt -o nospace
            text=${text:${#last}-${#replaced}}
            # Within quotes that are still open, a space needs no backslash.
            [[ ${COMP_LINE:0:COMP_POINT} == *[\'\"]"$2" ]] || text=${text// /\\ }
            COMPREPLY+=("$text")
            ;;
        file) mapfile -t -O ${#found[@]} found < <(compgen -d -- "$2"; compgen -f -X "!*$text" -- "$2") ;;
        folder) mapfile -t -O ${#found[@]} found < <(compgen -d -- "$2") ;;
        esac
    done < <("${1/#\~\//$HOME/}" --complete "${words[@]:1}" 2>/dev/null)
    if ((${#found[@]})); then
        compopt -o filenames
        COMPREPLY+=("${found[@]}")
    fi
}

complete -F _drove drove
