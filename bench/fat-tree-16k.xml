<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <zone id="world" routing="Full">
    <cluster id="tree" prefix="node-" suffix="" radical="0-16383" speed="10Gf" bw="100Gbps" lat="1us" sharing_policy="SPLITDUPLEX"
             topology="FAT_TREE" topo_parameters="3;32,32,16;1,16,16;1,1,1" loopback_bw="20GBps" loopback_lat="0.2us"/>
  </zone>
</platform>
