#!/bin/sh
# Writes the settings that docker-compose.yml needs, with fresh secrets, to .env in the current folder.
set -eu

if [ $# -ne 1 ] || [ -z "$1" ]; then
  echo "usage: infra/make-env.sh PREFIX[,PREFIX...]   (the repositories that may be fetched)" >&2
  exit 2
fi
if [ -e .env ]; then
  echo ".env exists. It holds the secrets of a fleet, so it is left as it is." >&2
  exit 2
fi

secret() {
  od -An -N24 -tx1 /dev/urandom | tr -d ' \n'
}

umask 077
cat > .env <<EOF
VETO_ALLOWED_REPOS='$1'
VETO_TOKEN=$(secret)
VETO_REDIS_PASSWORD=$(secret)
VETO_STORE_SECRET=$(secret)
GRAFANA_PASSWORD=$(secret)
EOF
echo "Wrote .env. VETO_TOKEN in it is the operator's token."
