#!/usr/bin/env bash
# The first process in the namespaces that slurm_cluster.py makes: starts the daemons that are configured in the current
# folder. It ends when its input closes, and the kernel then ends every other process in there.
set -euo pipefail
[[ $$ == 1 ]] # Anywhere else, what follows would change the machine itself.

ip link set lo up
# The resolver gives no IPv4 address while 127.0.0.1 is the only one.
ip address add 127.0.0.2/8 dev lo
mount --bind hosts /etc/hosts
# Killed ranks leave their shared memory behind.
mount -t tmpfs tmpfs /dev/shm

mungekey --create --keyfile=munge.key
munged --force --key-file="$PWD/munge.key" --socket="$PWD/munge.socket" --pid-file="$PWD/munge.pid" \
    --seed-file="$PWD/munge.seed" --log-file="$PWD/munge.log"
slurmctld
for node in "$@"; do
    # With a host name of its own, it is another node to MPI and Drove too.
    unshare --uts sh -c "hostname $node && slurmd -N $node"
done
read -r || true
