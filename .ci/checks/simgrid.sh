#!/usr/bin/env bash
# SimGrid runs and traces a program. The replay, on the imported platform, takes as long or says what was lost.
set -euo pipefail
root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
smpicc -O2 -Wall -Wextra -Werror -o traced "$root/tests/recording/traced.c"
printf 'n%d\n' {0..7} > hosts
# SimGrid without its TCP corrections, and with tests that return soon.
plain=(--cfg={network/{model:CM02,crosstraffic:0,TCP-gamma:0},smpi/{simulate-computation:no,display-timing:yes}}
  --cfg=smpi/{test:2e-6,reduce_scatter:mpich_pair})
cat > s.toml <<'END'
kernel = { name = "recording", input = "trace.txt" }
[cluster]
model = "model.toml"
collectives = { gather = "linear", alltoall = "linear", scan = "linear", reduce_scatter = "pairwise" }
END

platform() {
  printf '<?xml version="1.0"?>\n<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1"><zone id="all" routing="Full">%s</zone></platform>\n' "$*" > platform.xml
  "$SUPERSTEP" calibrate platform.xml > log 2>&1 || { cat log && exit 1; }
}
trace() {
  smpirun -np 8 -platform platform.xml -hostfile hosts -trace-ti -trace-file trace.txt "${plain[@]}" \
    ./traced "$1" > log 2>&1 || { cat log && exit 1; }
}
agrees() {
  trace "$1"
  "$SUPERSTEP" simulate s.toml --json > results 2> errors || { cat errors && exit 1; }
  python3 -c 'import json, re, sys
ours = json.load(open("results"))["runs"][0]["measured_s"]
theirs = float(re.findall(r"Simulated time: (\S+)", open("log").read())[0])
print(f"{sys.argv[1]:30} superstep {ours:.4f} s, SimGrid {theirs:.4f} s")
sys.exit(abs(ours / theirs - 1) > 0.05)' "$*"
}
refused() {
  trace "$1"
  if "$SUPERSTEP" simulate s.toml > log 2>&1 || ! grep -q "$2" log; then echo "$1:" && cat log && exit 1; fi
}

hosts='prefix="n" suffix="" speed="1Gf" bw="100MBps" lat="10us"'
platform "<cluster id='c' radical='0-7' $hosts/>"
for mode in test testall testany waitany any-source open-ends mixed-sendrecv start farm gather block scan alltoall; do
  agrees "$mode"
done
refused waitsome MPI_Waitsome
refused open-sendrecv MPI_PROC_NULL
refused startall MPI_Startall
refused groups "only some ranks"

for shape in "FLAT'" "TORUS' topo_parameters='4,2'" "FAT_TREE' topo_parameters='2;4,2;1,2;1,1'" \
  "DRAGONFLY' topo_parameters='2,1;1,1;2,1;2'"; do
  platform "<cluster id='c' radical='0-7' $hosts limiter_link='120MBps' topology='$shape/>"
  agrees alltoall "${shape%%\'*}, limited"
done
for link in 50MBps 1GBps; do
  platform "<zone id='a' routing='Cluster'><cabinet id='a1' radical='0-2' $hosts/><cabinet id='a2' radical='3-4' $hosts/>
    <router id='ra'/><backbone id='ba' bandwidth='200MBps' latency='5us'/></zone>
    <cluster id='b' radical='5-7' $hosts bb_bw='200MBps' bb_lat='5us' router_id='rb'/>
    <link id='l' bandwidth='$link' latency='5us'/>
    <zoneRoute src='a' dst='b' gw_src='ra' gw_dst='rb'><link_ctn id='l'/></zoneRoute>"
  agrees alltoall "racks over $link"
done
