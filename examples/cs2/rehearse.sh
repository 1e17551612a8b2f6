#!/bin/sh
# Starts and stops this example's containers in the kubelet's order, with a stand-in for the game. In this folder:
#   agones-init dev --gameserver fleet.yaml --allocate --label mode=ranked -- sh rehearse.sh
set -e
agones-init run --config init.yaml --output out --rehearse

agones-init monitor --config init.yaml --output out &
monitor=$!
# The monitor is stopped after the game has ended, and then releases what init took.
trap 'kill "$monitor"; wait' EXIT
trap 'exit 130' INT TERM

(. out/agones.env && exec node stand-in-game.mjs out/agones.json)
