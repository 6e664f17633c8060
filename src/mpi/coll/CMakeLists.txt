orrery_room(coll USES room_p2p)
