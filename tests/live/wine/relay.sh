#!/usr/bin/env bash
# The Linux half of relay.c. Usage: relay.sh CALL PROGRAM [ARGUMENT...]
call=$1
program=$(basename "${2//\\//}" .exe)
shift 2
echo "$program $*" >>"$RELAY/calls"

# Wine's drive Z: is the root folder.
to_linux() {
  local -n text=$1
  if [[ $text == *Z:[\\/]* ]]; then
    text=${text/Z:/}
    text=${text//\\//}
  fi
}
arguments=("$@")
for index in "${!arguments[@]}"; do to_linux "arguments[$index]"; done
for name in "${!GIT_@}"; do to_linux "$name"; done

"$program" "${arguments[@]}" <"$call.in" >"$call.out" 2>"$call.err"
echo $? >"$call.done"
mv "$call.done" "$call.status"
