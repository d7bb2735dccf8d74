#compdef vnet
# Completion for zsh. Commands and flags come from the program's own help.

local -a choices
case $words[CURRENT-1] in
  --backend | --device) compadd cpu blas cuda ;;
  --task) compadd classification regression reconstruction ;;
  --format) compadd csv tsv jsonl ;;
  --precision) compadd double float int8 ;;
  --direction) compadd up down ;;
  --bad-cells) compadd error missing ;;
  --unknown-labels) compadd error wrong ;;
  *)
    if [[ $PREFIX == -* ]]; then
      choices=(${(fu)"$($words[1] ${words[2]:#-*} --help 2>/dev/null | grep -E '^ +-' | grep -oE -- '--[a-z-]+')"})
      compadd -a choices
    elif ((CURRENT == 2)); then
      choices=(${(f)"$($words[1] --help | sed -n '/^Subcommands:/I,/^$/s/^  \([a-z]\+\)  */\1:/p')"})
      _describe command choices
    else
      _files
    fi
    ;;
esac
