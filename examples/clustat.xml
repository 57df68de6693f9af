<?xml version="1.0"?>
<!-- What `clustat -x` says of cluster.conf while all is well. -->
<clustat version="4.1.1">
  <cluster name="example" id="10" generation="12"/>
  <quorum quorate="1" groupmember="1"/>
  <nodes>
    <node name="node1" state="1" rgmanager="1" qdisk="0" nodeid="0x00000001"/>
    <node name="node2" state="1" rgmanager="1" qdisk="0" nodeid="0x00000002"/>
    <node name="node3" state="1" rgmanager="1" qdisk="0" nodeid="0x00000003"/>
  </nodes>
  <groups>
    <group name="service:db" state="112" state_str="started" owner="node1" restarts="0"/>
    <group name="service:web" state="112" state_str="started" owner="node3" restarts="0"/>
    <group name="service:mail" state="112" state_str="started" owner="node2" restarts="0"/>
  </groups>
</clustat>
