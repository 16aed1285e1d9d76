// Each script hands the words so far to `faultline __complete`, and falls back on file names when that has none.
import { UsageError } from '../../../model/errors.ts';

const SCRIPTS = {
  // Bash splits `--output=js` at the sign, so the words are taken from the line itself.
  bash: (names: string[]): string => `_faultline() {
  local line=\${COMP_LINE:0:COMP_POINT} words
  read -ra words <<<"$line"
  [[ $line == *' ' ]] && words+=('')
  local last=\${words[\${#words[@]}-1]} candidate
  local kept=\${last%"\${last##*[=:]}"}
  COMPREPLY=()
  while IFS= read -r candidate; do
    COMPREPLY+=("\${candidate#"$kept"}")
  done < <(command faultline __complete -- "\${words[@]:1}" 2>/dev/null)
}
complete -o default -F _faultline ${names.join(' ')}
`,
  zsh: (names: string[]): string => `#compdef ${names.join(' ')}
_faultline() {
  local -a candidates
  candidates=(\${(f)"$(command faultline __complete -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#candidates )); then compadd -- $candidates; else _files; fi
}
if [[ $funcstack[1] == _faultline ]]; then _faultline "$@"; else compdef _faultline ${names.join(' ')}; fi
`,
  fish: (names: string[]): string => `function __faultline_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l candidates (command faultline __complete -- $words[2..] "$current" 2>/dev/null)
    if set -q candidates[1]
        printf '%s\\n' $candidates
    else
        __fish_complete_path "$current"
    end
end
${names.map((name) => `complete -c ${name} -f -a '(__faultline_complete)'`).join('\n')}
`,
};

export type Shell = keyof typeof SCRIPTS;

export function completionScript(shell: Shell, aliases: string[]): string {
  const odd = aliases.find((alias) => !/^\w[\w.-]*$/.test(alias));
  if (odd !== undefined) throw new UsageError(`--as: "${odd}" is not a command name.`);
  return SCRIPTS[shell](['faultline', ...aliases]);
}
