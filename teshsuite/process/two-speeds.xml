<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <zone id="pair" routing="Full">
    <host id="fast" speed="4Gf"/>
    <host id="slow" speed="1Gf"/>
    <link id="wire" bandwidth="1GBps" latency="1us"/>
    <route src="fast" dst="slow"><link_ctn id="wire"/></route>
  </zone>
</platform>
