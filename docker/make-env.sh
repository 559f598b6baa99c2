#!/bin/sh
# Prints new secrets for docker-compose.yml: (umask 077; set -C; docker/make-env.sh > .env)
set -eu

random() { od -An -tx1 -N "$1" /dev/urandom | tr -d ' \n'; }

for name in ROOKERY_SECRET_KEY POSTGRES_PASSWORD OWNER_PASSWORD API_PASSWORD VALKEY_PASSWORD \
  GARAGE_RPC_SECRET GARAGE_ADMIN_TOKEN S3_SECRET_ACCESS_KEY; do
  echo "$name=$(random 32)"
done
echo "S3_ACCESS_KEY_ID=GK$(random 12)"
