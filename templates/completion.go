package templates

// Completion is the script that makes a shell ask `tiergate __complete`.
func Completion(shell string) string { return completions[shell] }

var completions = map[string]string{
	"bash": `_tiergate() {
  local word typed=${COMP_WORDS[COMP_CWORD]}
  [[ $typed == = ]] && typed=
  COMPREPLY=()
  while IFS=$'\t' read -r word _; do
    COMPREPLY+=("$word")
  done < <("$1" __complete "${COMP_WORDS[@]:1:COMP_CWORD-1}" "$typed" 2>/dev/null)
}
complete -o default -F _tiergate tiergate
`,
	"zsh": `#compdef tiergate
_tiergate() {
  local -a found
  found=(${(f)"$(${words[1]} __complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then
    found=("${(@)found/$'\t'/:}")
    _describe tiergate found
  else
    compset -P '--*='
    _files
  fi
}
if [[ $funcstack[1] == _tiergate ]]; then _tiergate; else compdef _tiergate tiergate; fi
`,
	"fish": `function __tiergate_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l found ($words[1] __complete $words[2..] "$typed" 2>/dev/null)
    if set -q found[1]
        printf '%s\n' $found
    else
        __fish_complete_path "$typed"
    end
end
complete -c tiergate -f -a '(__tiergate_complete)'
`,
}
