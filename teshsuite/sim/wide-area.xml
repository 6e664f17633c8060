<platform version="4.1">
  <zone id="world" routing="Full">
    <cluster id="east" prefix="e" suffix="" radical="0-5" speed="1Gf" bw="125MBps" lat="50us" sharing_policy="SHARED"
             bb_bw="300MBps" bb_lat="100us"/>
    <cluster id="west" prefix="w" suffix="" radical="0-5" speed="1Gf" bw="60MBps" lat="20us"
             bb_bw="10GBps" bb_lat="10us" bb_sharing_policy="FATPIPE" limiter_link="100MBps"/>
    <link id="cable" bandwidth="40MBps" latency="5ms"/>
    <zoneRoute src="east" dst="west" gw_src="eeast_router" gw_dst="wwest_router"><link_ctn id="cable"/></zoneRoute>
  </zone>
</platform>
