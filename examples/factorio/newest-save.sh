#!/bin/sh
# Returns the newest whole save: the one that the game wrote on SIGTERM or, after a crash, its last autosave.
cd "$AGONES_INIT_OUTPUT/saves" || exit
newest=
for file in *.zip; do
  case $file in *.tmp.zip) continue ;; esac
  [ -s "$file" ] || continue
  if [ -z "$newest" ] || [ "$file" -nt "$newest" ]; then newest=$file; fi
done
echo "file=$newest" >>"$AGONES_INIT_RESULT"
