<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <config>
    <prop id="smpi/keep-temps" value="yes"/>
  </config>
  <cluster id="c" prefix="n" suffix="" radical="1-2,10" speed="1Gf" bw="1GBps" lat="1us"/>
</platform>
