# shellcheck shell=bash
# For bash-completion. The command says what may come next: see apps/cli/completion.c.

_sable() {
  # shellcheck disable=SC2034 # _init_completion sets them all
  local cur prev words cword split
  _init_completion -s -n : || return

  local offers offer word=$cur
  [[ $split != true ]] || word=$prev=$cur
  mapfile -t offers < <("${words[0]/#\~\//$HOME/}" --complete "${words[@]:1:cword-1}" "$word" 2>/dev/null)
  case ${offers[0]-} in
  files) _filedir ;;
  folders) _filedir -d ;;
  words)
    for offer in "${offers[@]:1}"; do
      [[ ${offer%%:*} != "$cur"* ]] || COMPREPLY+=("${offer%%:*}")
    done
    ;;
  esac
}
complete -F _sable sable
