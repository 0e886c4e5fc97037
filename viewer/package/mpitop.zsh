#compdef mpitop
# Completion of mpitop for zsh. mpitop itself knows the words.
local -a lines offers
lines=("${(@f)$(${~words[1]} complete -- "${(@Q)words[2,CURRENT]}" 2>/dev/null)}")
case $lines[1] in
files)
    compset -P '--*='
    _files
    ;;
words)
    compset -P '--*='
    offers=("${(@)${(@)lines[2,-1]%$'\t'}/$'\t'/:}")
    _describe word offers
    ;;
command\ *)
    shift ${lines[1]#command } words
    ((CURRENT -= ${lines[1]#command }))
    _normal
    ;;
*) return 1 ;;
esac
