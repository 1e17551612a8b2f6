#!/bin/bash
# The game container's first process.

# The maps are copied, because a mount there would leave its parent folders owned by root, and the image could
# then not install the game.
downloads=$(dirname "$0")/workshop
if [ -d "$downloads" ]; then
  maps=$STEAMAPPDIR/game/bin/linuxsteamrt64/steamapps/workshop/content/730
  mkdir -p "$maps" && cp -R "$downloads/." "$maps" || exit
fi

# The image's entry.sh starts Valve's cs2.sh, which starts the game, and neither passes a signal on. So they run in
# a process group of their own, and SIGTERM goes to the whole group.
set -m
bash entry.sh &
group=$!
set +m
trap : TERM
wait "$group" # This also returns when SIGTERM arrives.
status=$?
kill -TERM -- "-$group" 2>/dev/null

# The container ends with this script, so wait for the game. Kubernetes ends the wait after the grace period.
while kill -0 -- "-$group" 2>/dev/null; do sleep 0.1; done
exit "$status"
