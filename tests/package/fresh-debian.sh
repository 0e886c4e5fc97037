#!/usr/bin/env bash
# Proves the README's two commands, an installation from source, the .deb and the tarball, each in a
# minimal Debian that has only git and sudo, as an ordinary user. It tests the last commit. It needs
# root, debootstrap, 6 GB under TMPDIR and about a quarter of an hour, so CI does not run it.
#
# usage: tests/package/fresh-debian.sh [MIRROR [SUITE]]    by default, those that this host uses
set -euo pipefail

# shellcheck disable=SC2016 # the format is apt's
read -r mirror suite < <(apt-get indextargets --format '$(REPO_URI) $(RELEASE)' \
    'Created-By: Packages' 'Origin: Debian' 'Label: Debian' | grep -v -- '-[a-z]*$') || true
mirror=${1:-$mirror} suite=${2:-$suite}
checkout=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
work=$(mktemp -d)
trap 'rm -rf --one-file-system "$work"' EXIT

make_base() {
    local root=$work/base
    debootstrap --variant=minbase --include=git,sudo "$suite" "$root" "$mirror" >/dev/null
    chroot "$root" useradd --create-home --shell /bin/bash student
    echo 'student ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/student"
    echo '127.0.0.1 localhost fresh' >"$root/etc/hosts"
    apt-config dump | { grep -i '^Acquire::http.*Proxy' || true; } >"$root/etc/apt/apt.conf.d/proxy"
    # Installing a package starts no daemon.
    printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d"
    chmod +x "$root/usr/sbin/policy-rc.d"
    git clone --quiet --bare "$checkout" "$root/home/student/mpitop.git"
    chroot "$root" chown -R student: /home/student
}

# Its mounts and processes end with the namespaces.
enter() {
    hostname fresh
    mount --bind "$1" "$1"
    mount -t proc proc "$1/proc"
    mount --rbind /sys "$1/sys"
    mount --rbind /dev "$1/dev"
    mount -t tmpfs shm "$1/dev/shm"
    chroot "$1" su --login student --command "set -ex; $2" </dev/null
}

# What every installation must do, with mpitop on the PATH.
use_it() {
    mpitop doctor
    mpitop demo | grep Efficiency
    printf '%s\n' '#include <mpi.h>' 'int main(void)' \
        '{ MPI_Init(0, 0); MPI_Barrier(MPI_COMM_WORLD); return MPI_Finalize(); }' >app.c
    mpicc.mpich -g app.c -o app
    mpitop -o app.mpitop mpiexec.mpich -n 2 ./app
    mpitop report app.mpitop | grep 'app.c:3 *MPI_Barrier'
    mpitop lab start messages
    mpitop lab run messages | grep 'The answer is right'
    { mpitop lab check messages || true; } | grep 'does not pass: 4 of 5'
    mpitop lab check placement --solution
}

from_source() {
    git clone "file://$PWD/mpitop.git"
    cd mpitop
    ./dev demo
    ./dev test || touch ~/tests-failed
    cmake --install build --prefix ~/.local >/dev/null
    cpack --config build/CPackConfig.cmake -B ~/packages
    cd ..
    rm -rf mpitop mpitop.git
    PATH=~/.local/bin:$PATH
}

from_deb() {
    sudo apt-get update -qq
    sudo DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        /srv/mpitop_*.deb >/dev/null
}

# A cluster has an MPI and a compiler, and none of mpitop's other libraries.
from_tarball() {
    sudo apt-get update -qq
    sudo DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        mpich libmpich-dev gcc >/dev/null
    tar xf /srv/mpitop-*.tar.gz
    mv mpitop-* moved
    PATH=~/moved/bin:$PATH
}

prove() {
    echo "== $1"
    cp -a "$work/base" "$work/$1"
    unshare --mount --uts --pid --fork bash -ec "$(declare -f enter); enter \"\$@\"" enter \
        "$work/$1" "$(declare -f "$1" use_it); set -o pipefail; $1; use_it"
}

make_base
prove from_source
rm -r "$work/base/home/student/mpitop.git"
cp "$work"/from_source/home/student/packages/mpitop* "$work/base/srv"
prove from_deb
prove from_tarball
if [[ -e $work/from_source/home/student/tests-failed ]]; then
    echo "All three installations work, but ./dev test failed." >&2
    exit 1
fi
echo "The two commands and all three installations work."
