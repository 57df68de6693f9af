<cib><configuration><nodes><node id="1" uname="a"/><node id="r" uname="r" type="remote"/></nodes><resources>
<template id="t" class="stonith" type="fence_mpath"><instance_attributes id="s" score="1"><nvpair id="d" name="devices" value="/dev/sdb"/></instance_attributes></template>
<primitive id="f" template="t"><instance_attributes id-ref="s"/><instance_attributes><nvpair name="pcmk_host_map" value="a:1;r=2,3"/><nvpair name="pcmk_host_list" value="a r"/></instance_attributes></primitive>
</resources></configuration></cib>
