<?xml version="1.0"?>
<!-- Names that would break a careless trace, summary or page. -->
<platform version="4.1">
  <zone id="world" routing="Full">
    <cluster id="a &quot;b&quot;, c" prefix="&lt;/script&gt;&lt;img src=x onerror=&quot;y&quot;&gt;&#10;é " suffix=""
             radical="0-2" speed="1Gf" bw="1GBps" lat="5us">
      <prop id="storage/servers" value="2"/>
    </cluster>
  </zone>
</platform>
