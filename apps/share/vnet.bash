# Completion for bash. Commands and flags come from the program's own help.
# shellcheck shell=bash

_vnet() {
  local word=${COMP_WORDS[COMP_CWORD]} choices
  case ${COMP_WORDS[COMP_CWORD - 1]} in
    --backend | --device) choices='cpu blas cuda' ;;
    --task) choices='classification regression reconstruction' ;;
    --format) choices='csv tsv jsonl' ;;
    --precision) choices='double float int8' ;;
    --direction) choices='up down' ;;
    --bad-cells) choices='error missing' ;;
    --unknown-labels) choices='error wrong' ;;
    *)
      if [[ $word == -* ]]; then
        choices=$("$1" "${COMP_WORDS[@]:1:COMP_CWORD>1}" --help 2>/dev/null | grep -E '^ +-' | grep -oE -- '--[a-z-]+' | sort -u)
      elif ((COMP_CWORD == 1)); then
        choices=$("$1" --help | sed -n '/^Subcommands:/I,/^$/s/^  \([a-z]\+\) .*/\1/p')
      fi
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "${choices-}" -- "$word")
}

complete -o default -F _vnet vnet
