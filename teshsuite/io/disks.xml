<platform version="4.1">
  <zone id="world" routing="Floyd">
    <host id="alice" speed="1Gf">
      <disk id="Disk1" read_bw="100MBps" write_bw="40MBps">
        <prop id="size" value="1kB"/>
        <prop id="mount" value="/home/"/>
      </disk>
    </host>
    <host id="bob" speed="1Gf">
      <prop id="remote_disk" value="/mnt:Disk1:alice"/>
    </host>
    <host id="server" speed="1Gf">
      <prop id="role" value="storage"/>
      <disk id="one" read_bw="1GBps" write_bw="1GBps"><prop id="mount" value="/scratch"/></disk>
      <disk id="two" read_bw="1GBps" write_bw="1GBps"><prop id="mount" value="/scratch"/></disk>
    </host>
    <link id="wire" bandwidth="1GBps" latency="10us"/>
    <route src="alice" dst="server"><link_ctn id="wire"/></route>
    <route src="bob" dst="server"><link_ctn id="wire"/></route>
  </zone>
</platform>
