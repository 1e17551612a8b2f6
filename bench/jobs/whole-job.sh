#!/bin/sh
# What users write today for the job of whole-job.yaml. It makes the same requests, runs side by side all that can,
# verifies the mods and confirms the annotation. It has none of the retries, undo or masking of secrets.
set -eu
cd "$OUTPUT"
sdk=http://127.0.0.1:$AGONES_SDK_HTTP_PORT
get() { curl --silent --show-error --fail "$@"; }

until server=$(get "$sdk/gameserver"); do sleep 0.1; done
read -r uid address port <<END
$(printf %s "$server" | jq -r '"\(.object_meta.uid) \(.status.address) \(.status.ports[0].port)"')
END
key=$uid.mc.example.com

steam() {
  api=$STEAM_URL/IGameServersService
  token=$(get "$api/GetAccountList/v1/?key=$STEAM_API_KEY" |
    jq -r --arg memo "$uid" '.response.servers[]? | select(.memo == $memo).login_token')
  [ -n "$token" ] || token=$(get "$api/CreateAccount/v1/" -d "key=$STEAM_API_KEY&appid=730&memo=$uid" | jq -er .response.login_token)
  printf 'hostport %s\nsv_setsteamaccount "%s"\n' "$port" "$token" >server.cfg
  echo "export GSLT='$token'" >>agones.env
}

is_routed() { get "$PROXY_URL/routes" | jq -e --arg key "$key" --arg to "$address:$port" '.[$key].backend == $to' >/dev/null; }

proxy() {
  if ! is_routed; then
    get "$PROXY_URL/routes" -d "{\"serverAddress\":\"$key\",\"backend\":\"$address:$port\"}"
    is_routed
  fi
  connect=$key:25565/$ROUND
  get -X PUT "$sdk/metadata/annotation" -d "{\"key\":\"connect\",\"value\":\"$connect\"}" >/dev/null
  [ "$CONFIRM" = false ] || until get "$sdk/gameserver" | grep -qF "\"$connect\""; do sleep 0.02; done
}

mods() {
  get --no-progress-meter --parallel --parallel-immediate --create-dirs --output 'mods/mod-#1.jar' "$MODS_URL/mod-[0-9].jar"
  sha256sum --check --quiet "$CHECKSUMS"
}

base64url() { basenc --base64url --wrap 0 | tr -d =; }

player_tokens() {
  secret=$(openssl kdf -binary -keylen 32 -kdfopt digest:SHA256 -kdfopt "key:$PLAYER_TOKEN_KEY" \
    -kdfopt salt:agones-ts/player-tokens/v1 -kdfopt "info:$uid" HKDF | basenc --base16 | tr A-F a-f)
  echo "export PLAYER_TOKEN_SECRET='$secret'" >>agones.env
  head=$(printf '{"alg":"HS256"}' | base64url)
  expiry=$(($(date +%s) + 86400))
  for slot in 1 2 3 4 5 6 7 8 9 10; do
    body=$(printf '{"ver":1,"aud":"%s","sub":"slot-%s","exp":%s}' "$uid" "$slot" "$expiry" | base64url)
    echo "$head.$body.$(printf %s "$head.$body" | openssl dgst -sha256 -hmac "$secret" -binary | base64url)"
  done >player-tokens.txt
}

jobs=
for job in proxy steam mods player_tokens; do
  "$job" &
  jobs="$jobs $!"
done
for job in $jobs; do wait "$job"; done
