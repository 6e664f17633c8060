orrery_room(coll USES room_datatype room_p2p)
