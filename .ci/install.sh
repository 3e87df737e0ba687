#!/usr/bin/env bash
# Installs the ready-made programs that the linters and the ignored tests need.
set -euo pipefail
cd "$(dirname "$0")/.."
venv=${1:?name the folder for the Python packages}
conda=${2:?name the folder for the conda-forge packages}

packages=(
  ethereal-chess fairy-stockfish fairymax gnuchess-book gnugo grhino hoichess phalanx stockfish
  cmake default-jdk-headless g++ ghc git lua5.4 make nodejs perl ruby
  gcc-mingw-w64-x86-64-win32 wine wine64
  chromium
  iproute2 mount util-linux
  munge slurm-client slurmctld slurmd
  binutils cron openssh-client openssh-server openssl procps strace sudo systemd
  python3-venv
  shellcheck
)
if ! dpkg --status "${packages[@]}" >/dev/null 2>&1; then
  apt-get update -qq
  (
    # Debian starts a server when it installs one, unless this file forbids it.
    # The tests start their own servers.
    policy=/usr/sbin/policy-rc.d
    if [[ ! -e $policy ]]; then
      trap 'rm "$policy"' EXIT
      printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$policy"
    fi
    # --no-upgrade leaves the C compiler and the linker alone, since cargo is using them by now.
    DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends --no-upgrade "${packages[@]}"
  )
fi

python3 -m venv "$venv"
"$venv/bin/pip" install --quiet --requirement .ci/requirements.txt
# The test of examples/course fetches its packages from this folder.
"$venv/bin/pip" download --quiet --only-binary=:all: --dest "$venv/wheels" \
  --requirement examples/course/python/requirements.txt
micromamba create --quiet --yes --prefix "$conda" --channel conda-forge \
  buf docker-compose etcd grpcurl kubernetes-client kubernetes-server \
  dotnet-sdk=8 go-nocgo
npm --prefix tests/browser ci --no-audit --no-fund
