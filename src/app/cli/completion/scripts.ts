// Each asks skilltop for candidates, a line each, and hands them to the shell as plain values that it then quotes.
export const SCRIPTS: Record<string, string> = {
  bash: `_skilltop() {
  local words line=\${COMP_LINE:0:COMP_POINT} candidate typed replaced
  # Without -r, read takes the backslashes out. COMP_WORDS would split a ref at its colons.
  read -a words <<< "$line"
  [[ $line == *[^\\\\]' ' ]] && words+=('')
  typed=\${words[\${#words[@]}-1]}
  # Bash replaces only $2, the part after the last word break.
  IFS= read replaced <<< "$2"
  local kept=\${typed%"$replaced"}
  COMPREPLY=()
  while IFS= read -r candidate; do
    printf -v candidate %q "\${candidate#"$kept"}"
    COMPREPLY+=("$candidate")
  done < <(skilltop complete -- "\${words[@]:1}" 2>/dev/null)
}
complete -o default -F _skilltop skilltop
`,
  zsh: `#compdef skilltop
_skilltop() {
  local -a candidates
  candidates=(\${(f)"$(skilltop complete -- "\${(@Q)words[2,CURRENT-1]}" "\${(Q)PREFIX}" 2>/dev/null)"})
  compadd -a candidates || _files
}
if [[ $funcstack[1] == _skilltop ]]; then _skilltop; else compdef _skilltop skilltop; fi
`,
  fish: `function __skilltop
    set -l words (commandline -opc)
    set -e words[1]
    set -l typed (commandline -ct | string unescape)
    skilltop complete -- $words "$typed" 2>/dev/null; or __fish_complete_path "$typed"
end
complete -c skilltop -f -a '(__skilltop)'
`,
};
