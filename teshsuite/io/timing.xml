<platform version="4.1">
  <config>
    <prop id="network/model" value="CM02"/>
    <prop id="network/crosstraffic" value="no"/>
  </config>
  <cluster id="c" prefix="node-" suffix="" radical="0-7" speed="1Gf" bw="1GBps" lat="10us">
    <prop id="storage/servers" value="4-7"/>
    <prop id="storage/read-bandwidth" value="200MBps"/>
    <prop id="storage/write-bandwidth" value="100MBps"/>
    <prop id="storage/latency" value="1ms"/>
    <prop id="storage/metadata-time" value="2ms"/>
    <prop id="storage/lock-time" value="5ms"/>
    <prop id="storage/stripe-size" value="100kB"/>
    <prop id="storage/local-mount" value="/local"/>
    <prop id="storage/local-write-bandwidth" value="50MBps"/>
  </cluster>
</platform>
